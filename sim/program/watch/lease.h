/*
 * A call for each access and each basic block is what makes an optimized loop slow. So where the
 * compiler allows, a few instructions go before each call (see include/pgasim/leases.s), and the
 * hook may give them a lease: go on without me, for so many blocks or while you go straight on.
 * What they did meanwhile is counted when the lease ends, which is before anything else looks. A
 * run is the same with or without.
 */
#ifndef SIM_PROGRAM_WATCH_LEASE_H
#define SIM_PROGRAM_WATCH_LEASE_H

#include "sim/program/watch/merge.h"

/* Each instruction has a word in the program's memory: where its streak goes on, or this. */
#define NO_LEASE UINTPTR_MAX

/* All that are out are the running strand's. */
struct leases {
    struct access_state *holder;
    int64_t *blocks_left; /* in the program's memory, which counts it down; or NULL */
    int64_t blocks_granted;
    uintptr_t *of_streak[STREAK_COUNT];
    uint32_t streaks[STREAK_COUNT], streak_count; /* where that is not NULL */
};

extern struct leases leases;

static inline void lease_grant_streak(struct access_state *holder, const struct streak *streak,
                                      uintptr_t *lease)
{
    uint32_t index = (uint32_t)(streak - merge_streaks);
    if (!leases.of_streak[index])
        leases.streaks[leases.streak_count++] = index;
    leases.of_streak[index] = lease;
    leases.holder = holder;
}

static inline void lease_grant_blocks(struct access_state *holder, int64_t *blocks_left,
                                      int64_t count)
{
    leases.holder = holder;
    leases.blocks_left = blocks_left;
    *blocks_left = leases.blocks_granted = count;
}

/* Brings a streak up to date, if it has a lease, and ends that. */
static inline void lease_end_streak(struct streak *streak)
{
    uintptr_t *lease = leases.of_streak[streak - merge_streaks];
    if (!lease || *lease == NO_LEASE)
        return;
    uint64_t steps = (*lease - streak->end) >> __builtin_ctzll(streak->step_bytes);
    leases.holder->words += steps * ((streak->step_bytes + 7) / 8);
    streak->end = *lease;
    *lease = NO_LEASE;
}

static inline void leases_end_streaks(void)
{
    while (leases.streak_count > 0) {
        uint32_t index = leases.streaks[--leases.streak_count];
        lease_end_streak(&merge_streaks[index]);
        leases.of_streak[index] = NULL;
    }
}

static inline void leases_end_blocks(void)
{
    if (!leases.blocks_left)
        return;
    leases.holder->blocks += (uint64_t)(leases.blocks_granted - *leases.blocks_left);
    *leases.blocks_left = 0;
    leases.blocks_left = NULL;
}

static inline void leases_end(void)
{
    leases_end_streaks();
    leases_end_blocks();
}

#endif
