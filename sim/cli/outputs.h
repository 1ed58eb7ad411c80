/*
 * The one rule for every file that a command writes. An output never replaces one of the command's
 * inputs, nor a scenario, source, program, transcript or trace with another kind of file; and a
 * trace replaces nothing but a trace. Links make no difference.
 */
#ifndef SIM_CLI_OUTPUTS_H
#define SIM_CLI_OUTPUTS_H

#include "sim/cli/command.h"

struct job;

/*
 * False, with a problem, if a file of that kind may not be written there. The inputs are the files
 * that the arguments or their scenarios name, stdin and the job's sources; the job may be NULL.
 */
bool output_check(const char *path, enum file_kind kind, const struct arguments *arguments,
                  const struct job *job, struct problem *problem);
/* The same for each OPTION_OUTPUT that was given. Every command does so before it starts. */
bool outputs_check_given(const struct arguments *arguments, const struct job *job,
                         struct problem *problem);
/* For a command that writes two files. Either path may be NULL. */
bool outputs_check_distinct(const char *one, const char *other, struct problem *problem);

#endif
