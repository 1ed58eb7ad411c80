/* One run of a job into a trace. sim/cli/report.h tells the user about it. */
#ifndef SIM_CLI_RECORDING_H
#define SIM_CLI_RECORDING_H

#include "sim/core/run.h"

struct recording_options {
    const char *trace_path; /* or NULL for no trace */
    const char *replay;     /* a token to follow, or NULL */
    enum engine_kind engine;
    bool print_output;        /* write the program's lines to stdout as they come */
    struct listener listener; /* optional */
};

struct recording {
    const struct job *job;
    struct simulator *simulator;
    const struct run_result *result;
    const char *trace_path;
};

/*
 * Runs the job, with a progress line, until its end or Ctrl-C. False, with a problem, if the run
 * or its trace could not be made. The recording must be freed either way.
 */
bool recording_make(struct recording *recording, struct job *job,
                    const struct recording_options *options, struct problem *problem);
void recording_free(struct recording *recording);

/* "NAME.db" for "some/folder/NAME.scn", for the caller to free. */
char *recording_default_path(const char *source_path);

#endif
