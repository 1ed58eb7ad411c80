/*
 * The state of one run, private to the kernel. The model sees only host.h, programs thread.h,
 * commands run.h, and the checkers and the search view.h and choice.h.
 */
#ifndef SIM_CORE_WORLD_H
#define SIM_CORE_WORLD_H

#include "model/shmem/progress.h"
#include "sim/core/agenda.h"
#include "sim/core/arena.h"
#include "sim/core/digest.h"
#include "sim/core/space.h"
#include "sim/core/view.h"
#include "traces/platform/engine.h"

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

enum {
    MAX_THREADS_PER_PE = 1024,
    MAX_LISTENERS = 32
};

#define NEVER_NS UINT64_MAX

/* A thread as a sender; see sender.c. */
struct sender {
    uint64_t busy_until_ns;
    uint64_t sent_count, sent_ns; /* when the last of them leaves, once that is known */
    bool is_sending, awaits_sending;
};

/* A simulated thread. */
struct task {
    struct thread thread;
    struct action action;
    struct coroutine *coroutine;
    void (*main)(struct thread *thread);
    struct task *next; /* in its PE */
    struct task *joiner;
    struct thread_activity activity;
    bool listening; /* it stands still inside the library, so its PE handles messages */
    int runtime_mutexes;
    int call_depth;

    struct alarm *nudge; /* ends a poll that is not certain */
    uint64_t patience_ns;
    unsigned skipped_waits;  /* guessed ones in a row, since what it had read had changed already */
    struct journal *journal; /* or NULL */
    uint64_t digest, mail;   /* of what it has learned, and of what has come for it since */

    uint32_t last_step, step_count;

    struct sender sender;
    uint64_t charged_ns; /* for counted work, and for sending */
};

/* One PE. */
struct host {
    struct world *world;
    struct region *regions;
    struct task *tasks, *last_task;
    int task_count, live_tasks, listening_tasks;
    bool crashed, may_crash;

    uint64_t unhandled; /* messages, while there are digests */
    bool needs_progress, progress_planned;
    uint64_t busy_until_ns; /* time spent by handlers, which its threads must sit out */

    struct watch *watches;
    struct table routes;    /* the network's state, by destination and lane */
    uint64_t lent_contexts; /* bit n: context n may be using a private buffer */

    struct runtime runtime;

    struct action progress;
    struct table attachments; /* how often each base is attached */
    uint32_t sent_counts[MESSAGE_KIND_COUNT + 1], timer_count;
    struct table streams; /* see fabric.c */
    uint64_t gap_until_ns;
};

/* Besides its regions, a PE has these spaces in which steps can collide. */
enum {
    SPACE_PRIVATE = POOL_REGION + 1,
    SPACE_STATE,
    SPACE_LISTENING, /* by thread */
    SPACE_INBOX,
    SPACE_LANE,
    SPACE_ALIVE,
    SPACE_FAULT,
    SPACES_PER_PE
};

struct world {
    struct job *job;
    const struct settings *settings;
    struct settings untimed; /* what `settings` points to under a chooser, if there is a machine */
    const struct engine *engine;
    struct coroutine *home;
    struct arena arena;
    struct space space;
    struct agenda agenda;
    struct step step;
    struct run_result result;
    struct host *hosts;

    /* From here on, each run starts from zero. */
    const struct run_options *options;
    struct chooser *chooser; /* NULL in a timed run */
    bool recording;          /* the chooser wants to know what each step touched */
    bool digesting;
    struct digests digests;
    bool has_cycle_start; /* there has been a MOVE_MARK */
    struct problem *problem;
    struct listener listeners[MAX_LISTENERS];
    size_t listener_count;
    uint32_t audiences[EVENT_KIND_COUNT]; /* a bit for each listener that wants the kind */

    uint64_t now_ns;
    uint64_t cached_key_bytes;
    uint64_t next_checkpoint; /* in steps */
    int live_tasks;
    bool started;
    bool has_links;      /* that differ or fill up; see route.c */
    bool has_lumps;      /* see pieces.c */
    bool step_open;      /* a step has begun and is not yet recorded */
    bool step_transfers; /* it delivers a message that is no key message */
    bool step_acted;     /* it has done something whose order matters */

    struct task *running;         /* whose stack is in use */
    struct task *acting;          /* on whose behalf; NULL between threads */
    const struct origin *handler; /* on whose behalf a handler runs; otherwise NULL */

    const struct costs *costs; /* NULL if there are none, as under any chooser */
    struct table servers;      /* when each link and the like is free; see fabric.c */

    struct envelope *handling;
    struct fault_tally *fault_tallies; /* for each scripted fault */
    struct lockstep *lockstep;         /* or NULL */
    struct loss *losses;               /* see world_losses */
};

/* What a command holds on to. */
struct simulator {
    struct world world;
};

static inline struct task *task_of(const struct thread *thread)
{
    return (struct task *)thread;
}

static inline int host_pe(const struct host *host)
{
    return host->runtime.me;
}

/* A time some while from now. Time stops at MAX_TIME_NS, and does not wrap. */
static inline uint64_t time_after(uint64_t time_ns, uint64_t delay_ns)
{
    return delay_ns < MAX_TIME_NS - time_ns ? time_ns + delay_ns : MAX_TIME_NS;
}

/* ---- scheduler.c ---- */

/* Puts an action on the agenda. Its kind, PE, time and name must be set. */
void world_plan(struct world *world, struct action *action, bool silent);
/* Runs the agenda on this task's stack, and returns when the task's own turn has come. */
void world_schedule(struct task *task);
void world_count_step(struct world *world);

/* Lets a PE handle its messages if it is listening, now or as soon as it is. */
void host_want_progress(struct host *host);
void host_offer_progress(struct host *host);

/* ---- step.c ---- */

void step_begin(struct world *world, const struct action *action, bool silent);
void step_end(struct world *world);
/* See thread_uses_new_rules. */
bool world_uses_new_rules(struct world *world);
void step_add_cause(struct world *world, uint32_t step);
void step_add_access(struct world *world, int pe, int space, uint64_t first, uint64_t last,
                     enum touch touch);

static inline void world_touch(struct world *world, int pe, int space, uint64_t first,
                               uint64_t last, enum touch touch)
{
    if (RARELY(world->chooser))
        step_add_access(world, pe, space, first, last, touch);
}

/* ---- task.c ---- */

/* NULL with a problem. It is put on the agenda. */
struct task *task_create(struct host *host, void (*main)(struct thread *thread), void *local);
/* Stands still until task_wake. If `ready`, it has nothing to wait for but its turn. */
void task_wait(struct task *task, struct wait why, bool ready);
/* Before it waits: a chooser may let it go on all the same, though that is the last in line. */
void task_stand_aside(struct task *task);
/* Does nothing unless the task is blocked. */
void task_wake(struct task *task);
/* It is busy inside a call, which is no wait: until that time, or with NEVER_NS until woken. */
void task_stay(struct task *task, uint64_t until_ns);
void task_wake_at(struct task *task, uint64_t time_ns);
/* The thread on whose behalf the model is running, which must not be a handler. */
struct task *host_task(const struct host *host);

/* ---- events.c and tally.c ---- */

void host_tally(struct host *host, const struct event *event);

/* A handler counts as thread 0. */
static inline int world_thread_number(const struct world *world)
{
    return world->acting && !world->handler ? world->acting->thread.number : 0;
}

static inline bool world_wants(const struct world *world, enum event_kind kind)
{
    return RARELY(world->audiences[kind] != 0);
}

/* ---- memory.c, access.c and watch.c ---- */

/* Like host_locate, but a private address is a place too, of region NONE. */
bool host_locate_any(struct host *host, uint64_t address, uint64_t size_bytes, struct place *place);
/* Fills in the bytes of a place that is inside a region. */
void place_find_bytes(struct world *world, struct place *place, uint64_t size_bytes);
void place_touch(struct world *world, const struct place *place, uint64_t size_bytes,
                 enum touch touch);
void watches_notify(struct host *owner, const struct place *place, uint64_t size_bytes);

/* ---- pieces.c ---- */

void lumps_notice(struct world *world, const struct place *place, uint64_t size_bytes,
                  enum touch touch);

/* ---- timer.c ---- */

/* A timer, or the limit on a poller's patience. */
struct alarm {
    struct action action;
    struct timer *timer; /* it may be gone once the alarm is cancelled */
    uint64_t timer_name;
    struct task *poller;
    struct origin origin;
};

struct alarm *alarm_set(struct host *host, enum action_kind kind, uint64_t delay_ns);
void alarm_cancel(struct world *world, struct alarm *alarm);
void alarm_ring(struct world *world, struct alarm *alarm);

#endif
