/*
 * Vector clocks for the race check. A component counts something that only goes forward: a
 * thread's releases, the transfers that a context has completed, the writes to a flag. A clock says
 * how far along each component its holder knows things to be.
 *
 * After a barrier of all PEs everyone knows the same, and that is kept once, as an epoch. A clock
 * is its epoch plus only what it has learnt since: a few recent stamps of its own, and the older
 * ones in a trie that it shares with those it learnt them from.
 */
#ifndef SIM_CHECK_CLOCK_H
#define SIM_CHECK_CLOCK_H

#include "model/host.h"

struct stamp {
    uint32_t component, value; /* component 0 is none */
};

enum {
    RECENT_STAMPS = 8
};

/* Starts zeroed. */
struct clock {
    uint32_t epoch;
    uint32_t count;
    struct stamp recent[RECENT_STAMPS];
    struct trie *older;
};

/* What all clocks of a run share. Starts zeroed, but for the host that memory comes from. */
struct clocks {
    struct host *host;
    struct component *components;
    uint32_t component_count, component_capacity;
};

uint32_t clocks_new_component(struct clocks *clocks);
/* Makes what a clock knows a part of an epoch, and of all later ones. */
void clocks_add_to_epoch(struct clocks *clocks, uint32_t epoch, const struct clock *clock);

bool clock_knows(const struct clocks *clocks, const struct clock *clock, struct stamp stamp);
void clock_learn(struct clocks *clocks, struct clock *clock, struct stamp stamp);
void clock_join(struct clocks *clocks, struct clock *clock, const struct clock *other);
/* Forgets everything but an epoch, which also frees what it held. */
void clock_restart(struct clocks *clocks, struct clock *clock, uint32_t epoch);

#endif
