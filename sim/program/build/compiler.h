/* Driving the machine's C compiler, for `pgasim cc` and for `pgasim run prog.c`. */
#ifndef SIM_PROGRAM_BUILD_COMPILER_H
#define SIM_PROGRAM_BUILD_COMPILER_H

#include "sim/program/build/words.h"
#include "traces/support/text.h"

/* How every file that `pgasim cc` links begins. The shared object follows the script. */
#define LINKED_FILE_START "#!/bin/sh\n# An OpenSHMEM program, linked by `pgasim cc`.\n"

/*
 * Does what the command line asks for. If that is to link, the shared object is added to `object`
 * and no file is written.
 */
bool compiler_run(const struct command_line *line, struct text *object, struct problem *problem);

#endif
