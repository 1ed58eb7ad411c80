/* The names that course web sites give to what students hand in. */
#ifndef SIM_SUITE_EXPORT_NAMES_H
#define SIM_SUITE_EXPORT_NAMES_H

#include "traces/support/text.h"

/* Starts as {0}. */
struct export_name {
    size_t owner_length; /* so much of its start is the same for all files of one submission */
    struct text student;
    struct text file; /* as the student called it; empty for a folder or a receipt */
};

/* False, adding nothing, unless a file or folder has such a name. */
bool export_name_read(struct export_name *read, const char *name);
void export_name_free(struct export_name *name);

#endif
