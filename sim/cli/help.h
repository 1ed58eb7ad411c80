/* Everything that describes the commands, made from their rows. */
#ifndef SIM_CLI_HELP_H
#define SIM_CLI_HELP_H

#include "sim/cli/command.h"
#include "traces/support/text.h"

#include <stdio.h>

#define HELP_PURPOSE \
    "pgasim simulates an OpenSHMEM job, its network and its key exchange in one process."
#define HELP_STATUSES                                                         \
    "0  all held\n"                                                           \
    "1  an unexpected finding, a failed expectation, or traces that differ\n" \
    "2  bad input or usage\n"                                                 \
    "3  the environment failed: the disk, memory or a missing tool\n"

/* "-o, --output TRACE.db" */
void help_add_option_term(struct text *term, const struct command_option *option);

void help_print_overview(FILE *stream);
void help_print_command(const struct command *command);
void help_print_man_page(void);
void help_print_bash_completion(void);
void help_print_zsh_completion(void);

#endif
