/* OpenSHMEM programs in C: from source files, or from what `pgasim cc` made, to a job. */
#ifndef SIM_PROGRAM_PROGRAM_H
#define SIM_PROGRAM_PROGRAM_H

#include "sim/core/job.h"
#include "sim/program/build/request.h"

/*
 * Whether a file is for program_load, and so no scenario: by its ending (.c, .o, .a, and those of
 * C++ and Fortran, which get an explanation), or by the first bytes of an executable.
 */
bool program_recognizes(const char *path);

/*
 * Builds and checks the program; the compiler's messages go to stderr. Call it once the settings
 * are final. It sets job->program, appends the sources to job->sources, and fills in the static
 * segments and heap size of settings.plan and of every settings.pe_plans.
 */
bool program_load(struct job *job, const struct program_request *request, struct problem *problem);

#endif
