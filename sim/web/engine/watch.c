/* Nothing can change a command's files while it runs, so no watch is ever opened. */
#include "sim/cli/watch.h"

#include <stdlib.h>

struct file_watch *watch_open(struct problem *problem)
{
    problem_set(problem, STATUS_ENVIRONMENT,
                "cannot watch files in a browser; use the native build");
    return NULL;
}

bool watch_add(struct file_watch *watch, const char *path, struct problem *problem)
{
    (void)watch, (void)path, (void)problem;
    abort();
}

bool watch_wait(struct file_watch *watch)
{
    (void)watch;
    abort();
}

void watch_close(struct file_watch *watch)
{
    (void)watch;
    abort();
}
