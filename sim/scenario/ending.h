/*
 * Expectations about how a run ends: the lines that it has printed, and a C program's variables.
 * They can be checked after any run. While one is *armed*, a run that breaks it ends in a finding,
 * so a search looks for such an order, shrinks it and tells it as it would any other.
 */
#ifndef SIM_SCENARIO_ENDING_H
#define SIM_SCENARIO_ENDING_H

#include "sim/scenario/scenario.h"

static inline bool expectation_is_about_ending(const struct expectation *expectation)
{
    return expectation->kind == EXPECT_OUTPUT || expectation->kind == EXPECT_GLOBAL;
}

/* Adds to the job's checks, if the scenario has such expectations. */
void ending_attach(struct scenario *scenario);
void ending_free(struct ending *ending);

/* Adds nothing if the job's last run met the expectation, which is one of the scenario's. */
void ending_check(const struct scenario *scenario, const struct expectation *expectation,
                  struct text *why_not);
void ending_arm(struct scenario *scenario, const struct expectation *expectation, bool is_armed);
/*
 * Whether shmem_global_exit has cut a run short since an expectation was last armed. A search does
 * not vary how far the other PEs had come by then.
 */
bool ending_was_cut_short(const struct scenario *scenario);

#endif
