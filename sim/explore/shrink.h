/* Making a failing schedule short enough to read. */
#ifndef SIM_EXPLORE_SHRINK_H
#define SIM_EXPLORE_SHRINK_H

#include "sim/core/run.h"
#include "sim/explore/schedule.h"

/*
 * Replaces the schedule by one with as few faults, and then as few departures from the natural
 * order, as can be found, and which still has a finding of the same kind on the same line. Returns
 * the last run of the simulator, which is of that schedule; or NULL with a problem. The optional
 * `interrupt` makes it settle for what it has.
 */
const struct run_result *shrink(struct simulator *simulator, struct schedule *schedule,
                                const struct finding *failure, const atomic_bool *interrupt,
                                struct problem *problem);

#endif
