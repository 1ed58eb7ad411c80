/* Finding the scenario files that a list of paths names. */
#ifndef SIM_SUITE_DISCOVER_H
#define SIM_SUITE_DISCOVER_H

#include "traces/support/alloc.h"
#include "traces/support/problem.h"

/* Starts as {0}; ARRAY_FREE_WITH(found.paths, free) ends it. */
struct discovered {
    ARRAY(char *) paths;
};

/* Adds the files in and below a folder in the order of their names, but for hidden ones. */
void discover_files(struct discovered *found, const char *folder);
/* Adds a file, or those of a folder's that end in .scn. A folder with none is a problem. */
bool discover(struct discovered *found, const char *path, struct problem *problem);

#endif
