/* The checkers listen to a run's events and look at its threads. The model knows none of them. */
#ifndef SIM_CHECK_CHECK_H
#define SIM_CHECK_CHECK_H

#include "sim/core/view.h"

/* For a job's `checks`. */
extern const struct checks standard_checks;

void invariants_start(struct world *world);
void collectives_check_start(struct world *world);
void arrays_check_start(struct world *world);
void partners_check_start(struct world *world);
void races_start(struct world *world);

/* One number for one collective call of one group. */
static inline uint64_t collective_key(const struct event *event)
{
    return mix_bits(event->collective.group->id) + event->collective.sequence;
}

/* One number for all groups that have the same members. */
static inline uint64_t members_key(const struct group *group)
{
    return mix_bits(mix_bits((uint64_t)group->start << 32 | (uint32_t)group->size) +
                    (uint64_t)group->stride);
}

/* Says that two members pass different arrays in one role (model/operand.h). */
void describe_other_array(struct text *text, struct world *world, int role,
                          const struct place *place, const struct place *other, site_t other_site);

/* What a thread that stands still waits for, such as "waits for the heap key of PE 1". */
void check_describe_wait(struct text *text, const struct thread *thread);
/* Nothing is left on the agenda. Ends the job if a thread is still waiting. */
void check_deadlock(struct world *world);
/* The run has reached its limit of steps. */
_Noreturn void check_livelock(struct world *world);
/* A search has brought the run back to where it was so many steps ago. */
_Noreturn void check_cycle(struct world *world);

#endif
