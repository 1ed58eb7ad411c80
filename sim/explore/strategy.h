/* A strategy makes the choices of one run after another, until it has made all that it means to. */
#ifndef SIM_EXPLORE_STRATEGY_H
#define SIM_EXPLORE_STRATEGY_H

#include "model/arithmetic.h"
#include "sim/explore/detours.h"
#include "sim/explore/explore.h"
#include "traces/platform/crew.h"

/* A search may go through the orders more than once, as it learns what the program needs. */
struct pass {
    uint64_t extra_turns; /* how many a loop may make in every order; see sim/core/loop.h */
    bool has_cycles;
    bool omits_nothing; /* from digests; see sim/core/omissions.h */
};

struct pass_report {
    bool too_deep;   /* a run was too long to be searched to its end */
    bool is_bounded; /* a loop was denied a turn */
    /* With either of these it has given up, as the pass did not reckon with that. */
    bool met_cycle, lost_omission;
    bool lacks_memory;
    uint64_t states;
    struct loop_lengths lengths;
};

static inline bool pass_gave_up(const struct pass_report *report)
{
    return report->met_cycle || report->lost_omission;
}

struct strategy {
    struct chooser chooser;
    /* Whether the run just made counts as a schedule. Of those that all shards make, one does. */
    bool (*counts_run)(const struct strategy *strategy, const struct run_result *run);
    /*
     * Told how a run ended. Prepares the next, or returns false if there is none. It may share its
     * work out with crew_fork.
     */
    bool (*advance)(struct strategy *strategy, const struct run_result *run);
    void (*destroy)(struct strategy *strategy);
    struct pass_report report;
    const struct tree *tree; /* or NULL: the path of the next run, for estimate.h */
    bool goes_past_cycles;   /* the livelock that it shows next has a way out, and it goes on */
};

/* Every order that can make a difference. The caller keeps the schedule of the current run. */
struct strategy *exhaustive_strategy(const struct explore_options *options, struct crew *crew,
                                     const struct settings *settings, struct pass pass,
                                     const struct schedule *schedule);
/* A sample of orders. */
struct strategy *random_strategy(const struct explore_options *options, struct crew *crew,
                                 uint64_t seed);

/* Whether a search can place a fault on it: a key message, or a timer to ring early. */
static inline bool action_can_fail(const struct action *action)
{
    return action->kind == ACTION_TIMER || action_allows(action, MOVE_DROP);
}

/* Four times the usual run's choices, and at least 1,000. A longer run may only be unfair. */
static inline uint64_t long_run_choices(uint64_t usual_choices)
{
    return larger(4 * usual_choices, 1000);
}

#endif
