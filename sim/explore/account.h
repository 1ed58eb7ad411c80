/* Telling a failing schedule in the program's own lines. */
#ifndef SIM_EXPLORE_ACCOUNT_H
#define SIM_EXPLORE_ACCOUNT_H

#include "sim/core/job.h"
#include "traces/support/text.h"

/* Replays a token, and adds its steps with the decisive one marked. False with a problem. */
bool account_write(struct job *job, const char *token, struct text *text, struct problem *problem);

#endif
