/* Everything that describes the commands, made from their rows. */
#ifndef SIM_CLI_HELP_H
#define SIM_CLI_HELP_H

#include "sim/cli/command.h"

#include <stdio.h>

void help_print_overview(FILE *stream);
void help_print_command(const struct command *command);

#endif
