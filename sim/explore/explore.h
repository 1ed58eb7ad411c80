/* Searching the orders in which a job's steps can happen. */
#ifndef SIM_EXPLORE_EXPLORE_H
#define SIM_EXPLORE_EXPLORE_H

#include "sim/core/assumption.h"
#include "sim/explore/printout.h"

enum {
    DEFAULT_EXTRA_TURNS = 3,
    DEFAULT_LONG_WAIT = 1 << 20
};

/* What has been run with few departures from the usual order; see departures.h. */
struct departure_coverage {
    uint64_t bounds;    /* every schedule with fewer departures than this has been run */
    uint64_t schedules; /* that it took, and those since */
    bool is_cut;        /* some were too long, and followed only for so many choices */
    uint64_t choices;
};

struct search_progress {
    uint64_t schedules;
    size_t outcomes;
    double share_done; /* an estimate, from 0 to 1 */
    struct departure_coverage coverage;
};

struct explore_options {
    uint64_t faults;        /* how many may be placed in one schedule */
    uint64_t random;        /* sample this many schedules; 0 to cover them all */
    uint64_t max_schedules; /* 0: no limit */
    uint64_t departures; /* unless 0: make only the runs with at most so many; see departures.h */
    /* For loops that change their state while they wait, in turns; 0 for the defaults. */
    uint64_t extra_turns, long_wait;
    int shard, shard_count; /* take part `shard`, counted from 0; a count of 0 means the whole */
    bool unreduced;         /* try every order, even of steps that share nothing */
    bool forgetful;         /* remember no states, to cross-check those that do */
    bool keep_going;        /* do not stop at a finding that is not allowed */
    bool departures_first;  /* on the side, so that a search which is stopped has covered those */
    int jobs;               /* worker processes; 0 or 1 for none. Listeners hear only this one. */
    enum engine_kind engine;

    /* These hear every schedule's events. */
    const struct listener *listeners;
    size_t listener_count;
    const atomic_bool *interrupt; /* or NULL */
    /* Optional: called now and then. Returns false if the time is up. */
    bool (*on_progress)(void *context, const struct search_progress *progress);
    void *progress_context;
};

/* What one finished run observed, sorted by PE and name. */
struct outcome {
    ARRAY(struct observation) observations;
};

/* Why a search did not cover every order. If several apply, the first is given. */
enum explore_gap {
    GAP_NONE,
    GAP_FINDING,
    GAP_MISSING_SHARD, /* only where results are merged, as is GAP_UNEVEN_SHARDS */
    GAP_INTERRUPTED,
    GAP_TIME_LIMIT,
    GAP_MAX_SCHEDULES,
    GAP_SAMPLED,
    GAP_TOO_DEEP, /* a schedule had more steps than the search can compare, or than max-steps */
    GAP_UNEVEN_SHARDS,
    GAP_POLLING,       /* a loop that changes its state while it waits was given only some turns */
    GAP_LONG_TRANSFER, /* words that were moved as one could have been seen apart */
    GAP_SHARD
};

struct explore_result {
    enum explore_gap gap;
    unsigned assumptions; /* the ASSUMPTION_BIT of each */
    uint64_t schedules, states;
    uint64_t extra_turns, longest_wait; /* the bounds of GAP_POLLING, in turns */
    bool lacks_memory;                  /* for all states, so it went on without */
    ARRAY(struct outcome) outcomes;     /* distinct, and sorted */
    ARRAY(struct finding) findings;     /* one of each kind, PE and line; allowed ones too */
    struct printouts printouts;         /* of a C program, unless it never prints */
    struct departure_coverage coverage;
    char *replay; /* a short schedule for the first finding that is not allowed, or NULL */
};

/* False only with a problem. The result is freed either way, and must not outlive the job. */
bool explore(struct job *job, const struct explore_options *options, struct explore_result *result,
             struct problem *problem);
/* Keeps whichever gap comes first in the enumeration: that is the one most worth telling. */
void explore_result_add_gap(struct explore_result *result, enum explore_gap gap);
void explore_result_free(struct explore_result *result);

#endif
