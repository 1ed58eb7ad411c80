/* Finding the scenario files that a list of paths names. */
#ifndef SIM_SUITE_DISCOVER_H
#define SIM_SUITE_DISCOVER_H

#include "traces/support/alloc.h"
#include "traces/support/problem.h"

/* Starts as {0}. */
struct discovered {
    ARRAY(char *) paths;
};

/*
 * Adds a file, or every .scn file in and below a folder in the order of their names. Hidden files
 * are left out of folders, and so is `unwanted` (or NULL). A folder with none is a problem.
 */
bool discover(struct discovered *found, const char *path, const char *unwanted,
              struct problem *problem);
void discovered_free(struct discovered *found);

#endif
