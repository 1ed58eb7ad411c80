/* Files of the source tree that the build copies into the program, so that it stands alone. */
#ifndef TRACES_SUPPORT_EMBEDDED_H
#define TRACES_SUPPORT_EMBEDDED_H

#include <stddef.h>

struct embedded_file {
    const char *path; /* from the top of the tree, such as "traces/schema.sql" */
    const char *text; /* with a NUL after its last byte */
    size_t size_bytes;
};

/* Ends with an entry whose path is NULL. */
extern const struct embedded_file embedded_files[];

/* The file must be one that the Makefile embeds. */
const struct embedded_file *embedded_find(const char *path);

#endif
