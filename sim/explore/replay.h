/* Running the one schedule that a token names. */
#ifndef SIM_EXPLORE_REPLAY_H
#define SIM_EXPLORE_REPLAY_H

#include "sim/core/run.h"

/*
 * A chooser for run_options, good for one run. NULL, with a problem, if the token is malformed. If
 * it does not fit the job, simulator_run fails with a problem that says where.
 */
struct chooser *replay_open(const char *token, struct problem *problem);
void replay_close(struct chooser *chooser);

#endif
