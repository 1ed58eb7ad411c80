/* A trace told in plain sentences, for a terminal. */
#ifndef VIZ_NARRATION_EXPLAIN_H
#define VIZ_NARRATION_EXPLAIN_H

#include "traces/support/problem.h"
#include "traces/support/text.h"

struct trace;

/* Appends the run's story, shortened if it is long, and a summary of where the time went. */
bool explain_run(struct trace *trace, struct text *out, struct problem *problem);

#endif
