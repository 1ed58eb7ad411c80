/* `pgasim test --against`: a whole class, each submission in a process of its own. */
#ifndef SIM_CLI_GRADING_H
#define SIM_CLI_GRADING_H

#include "sim/cli/cases.h"
#include "sim/cli/command.h"

extern const struct command_option grading_options[];

/* The submissions are the operands. Prints the rows, and adds a testcase element for each case. */
enum status grading_run(const struct arguments *arguments, struct suite *suite, struct text *junit,
                        struct problem *problem);

#endif
