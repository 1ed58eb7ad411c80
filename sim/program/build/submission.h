/*
 * What a student's files may not do when they are built with a key: take in other sources, stand in
 * for the library under the key's code, or reach the machine. This stops cheating in plain C. It is
 * no sandbox, since the program is native code in pgasim's own process.
 */
#ifndef SIM_PROGRAM_BUILD_SUBMISSION_H
#define SIM_PROGRAM_BUILD_SUBMISSION_H

#include "sim/program/build/request.h"
#include "traces/support/problem.h"

/* Inside the build's folder. Only the student's sources look there. */
#define SUBMISSION_HEADERS "handed-in"

/* Before compiling: puts the student's headers there, under the names that they were given. */
bool submission_prepare(const struct program_request *request, const char *folder,
                        struct problem *problem);
/* Before linking, when the request's n-th file has become `folder`/n.o. */
bool submission_check_objects(const struct program_request *request, const char *folder,
                              struct problem *problem);
bool submission_check_sources(const struct program_request *request, struct text *linked,
                              struct problem *problem);

#endif
