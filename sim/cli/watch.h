/* Waiting until a file is saved. */
#ifndef SIM_CLI_WATCH_H
#define SIM_CLI_WATCH_H

#include "traces/support/problem.h"

struct watch;

/* NULL with a problem. */
struct watch *watch_open(struct problem *problem);
/* Saves count from now on, also while nobody is waiting. Adding a path twice is harmless. */
bool watch_add(struct watch *watch, const char *path, struct problem *problem);
/* Returns true once a file was saved, or false after Ctrl-C. */
bool watch_wait(struct watch *watch);
void watch_close(struct watch *watch);

#endif
