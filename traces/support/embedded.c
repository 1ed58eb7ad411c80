#include "traces/support/embedded.h"

#include <assert.h>
#include <string.h>

const struct embedded_file *embedded_find(const char *path)
{
    const struct embedded_file *file = embedded_files;
    while (file->path && strcmp(file->path, path) != 0)
        file++;
    assert(file->path);
    return file;
}
