/* The options that choose a part of a trace, shared by the commands that show one. */
#ifndef SIM_CLI_FILTER_H
#define SIM_CLI_FILTER_H

#include "sim/cli/command.h"
#include "viz/view.h"

extern const struct command_option filter_options[]; /* --pes, --from, --to, --unfold */

/* Sets the fields of `options` that filter_options stand for. */
bool filter_read(struct view_options *options, const struct arguments *arguments,
                 struct problem *problem);

#endif
