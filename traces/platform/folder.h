/* Folders for files that are soon thrown away. Only the Linux side of the seam uses them. */
#ifndef TRACES_PLATFORM_FOLDER_H
#define TRACES_PLATFORM_FOLDER_H

#include "traces/support/problem.h"

/* Makes one inside `parent`, or with NULL where TMPDIR says. NULL, with a problem, if it cannot. */
char *folder_make_temporary(const char *parent, struct problem *problem);
/* Removes it with all that it holds, and frees the path. */
void folder_remove(char *path);

#endif
