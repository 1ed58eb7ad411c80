/* Running a job once. A simulator can be used for many runs, and keeps stacks and mappings. */
#ifndef SIM_CORE_RUN_H
#define SIM_CORE_RUN_H

#include "sim/core/job.h"

#include <stdatomic.h>

struct chooser;
struct simulator;

enum engine_kind {
    ENGINE_THREADS,
    ENGINE_FIBERS
};

struct listener {
    void (*hear)(void *context, const struct event *event);
    void *context;
    uint64_t kinds; /* EVENT_BIT of each kind that it wants */
};
#define EVENT_BIT(kind) ((uint64_t)1 << (kind))

struct run_options {
    struct chooser *chooser; /* NULL: things happen in the order of their times */
    const struct listener *listeners;
    size_t listener_count;
    /* Optional. Any thread may set it, and the run soon ends as RUN_INTERRUPTED. */
    const atomic_bool *interrupt;
    /* Optional: called now and then during a long run. */
    void (*on_progress)(void *context, uint64_t steps, uint64_t time_ns);
    void *progress_context;
};

struct finding {
    enum finding_kind kind;
    int pe;
    site_t site;
    uint64_t time_ns;
    const char *message;
    site_t other_site; /* of a race's earlier access; otherwise 0 */
    bool ended_run;
};

/* Whatever allows the one, allows the other. */
static inline bool finding_is_like(const struct finding *one, const struct finding *other)
{
    return one->kind == other->kind && one->site == other->site &&
           one->other_site == other->other_site && one->ended_run == other->ended_run;
}

struct observation {
    int pe;
    const char *name;
    int64_t value;
};

enum run_end {
    RUN_FINISHED, /* every thread ended, or the program asked to exit */
    RUN_FAILED,   /* the last finding ended it */
    RUN_INTERRUPTED,
    RUN_ABANDONED /* the chooser had seen enough */
};

/* Valid until the simulator's next run. */
struct run_result {
    enum run_end end;
    bool cut_short;          /* some threads had not ended */
    bool ran_out_of_steps;   /* max-steps ended it */
    bool is_cycle;           /* it ended at a second MOVE_MARK */
    bool lump_disturbed;     /* words that a chooser moved as one were used meanwhile */
    bool read_clock;         /* a C program did */
    uint64_t longest_linger; /* the extra turns that a loop had come to in the last long wait */
    uint64_t time_ns, steps;
    uint64_t ops, messages, message_bytes, message_counts[MESSAGE_KIND_COUNT + MAX_ADDED_KINDS];
    uint64_t key_hits, key_misses;
    uint64_t key_wire_bytes;  /* sent in rkey_* and modex messages */
    uint64_t key_cache_bytes; /* of peers' keys, over all PEs: see docs/protocol.md */
    ARRAY(struct finding) findings;
    ARRAY(struct observation) observations; /* in the order in which they were made */
};

/* The first finding that is not allowed, or NULL. */
const struct finding *run_failure(const struct job *job, const struct run_result *result);

/* The job must outlive the simulator. */
struct simulator *simulator_create(struct job *job, enum engine_kind engine);
void simulator_destroy(struct simulator *simulator);

/* NULL, with a problem, if the machine or a limit did not allow the run. Findings are a result. */
const struct run_result *simulator_run(struct simulator *simulator,
                                       const struct run_options *options, struct problem *problem);

/* For those who look into a run, or at what the last one left; see view.h. */
struct world *simulator_world(const struct simulator *simulator);

/* Whether the settings' fault of that index struck in the last run. */
bool simulator_fault_struck(const struct simulator *simulator, size_t index);

#endif
