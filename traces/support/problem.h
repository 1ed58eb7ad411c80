/* An error of input or environment, carried up to the command that prints it. */
#ifndef TRACES_SUPPORT_PROBLEM_H
#define TRACES_SUPPORT_PROBLEM_H

#include <stdbool.h>

/* The program's exit statuses. */
enum status {
    STATUS_OK = 0,
    STATUS_FAILED = 1,      /* an unexpected finding, or an expectation that did not hold */
    STATUS_BAD_INPUT = 2,   /* a wrong file or command line */
    STATUS_ENVIRONMENT = 3, /* the disk, memory or a missing tool */
};

/* Starts as {0}. */
struct problem {
    enum status status;
    bool located; /* the message starts with its own "file:line:column: error:" */
    char message[2048];
};

/* Records the problem, unless there is one. Returns false, for `return problem_set(...)`. */
__attribute__((format(printf, 3, 4))) bool problem_set(struct problem *problem, enum status status,
                                                       const char *format, ...);

/* Prints it on stderr, safely for a terminal, and returns its status. */
enum status problem_report(const struct problem *problem);

#endif
