#include "traces/platform/folder.h"

#include "traces/support/text.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *folder_make_temporary(const char *parent, struct problem *problem)
{
    parent = parent ? parent : getenv("TMPDIR");
    parent = parent && parent[0] == '/' ? parent : "/tmp";
    char *path = string_format("%s/pgasim-XXXXXX", parent);
    if (mkdtemp(path))
        return path;
    problem_set(problem, STATUS_ENVIRONMENT, "cannot make a folder in '%s': %s", parent,
                strerror(errno));
    free(path);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void folder_remove(char *path)
{
    if (path)
        nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(path);
}
