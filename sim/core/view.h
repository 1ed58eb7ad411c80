/*
 * A run as the checkers and the search see it: they can listen, look at PEs and threads, and
 * object. They cannot change what happens, and the kernel keeps nothing for them.
 */
#ifndef SIM_CORE_VIEW_H
#define SIM_CORE_VIEW_H

#include "model/shmem/shmem.h"
#include "sim/core/choice.h"
#include "sim/core/run.h"
#include "sim/core/thread.h"
#include "traces/support/text.h"

/* ---- The run ---- */

const struct job *world_job(const struct world *world);
/* For host_alloc, whose blocks last until the next run, and host_fail. */
struct host *world_host(const struct world *world, int pe);
int world_live_threads(const struct world *world);
/* Under a chooser, how many steps are over. */
uint32_t world_step_index(const struct world *world);
/* The extra turns that a loop has come to in the latest long wait. */
uint64_t world_linger_turns(const struct world *world);
/* Whether a chooser must try what only a program with a race can see. */
bool world_goes_past_races(const struct world *world);
/* Between steps, under a chooser that has a `rename`. 0 if it would cost too much. */
uint64_t world_digest(struct world *world);
/* How many loops the threads are known to be in. It is no part of the digest; see loop.h. */
size_t world_known_loops(struct world *world);
/* The chooser's, or NULL; see omissions.h. */
struct omissions *world_omissions(const struct world *world);

/* Of a timed run; see lockstep.h. */
struct lock_step {
    int pes; /* 0 if none were in step when last watched */
    uint64_t period_ns;
    bool is_endless;
};

struct lock_step world_lock_step(const struct world *world);

void world_listen(struct world *world, struct listener listener);
/*
 * For the one checker whose findings depend on the way to a state. Its digest becomes part of
 * world_digest; it may be 0 if that would cost too much.
 */
void world_add_digest(struct world *world, uint64_t (*digest)(void *context), void *context);
/* Something that a checker will ask about has now happened. Call it once a run for each fact. */
void world_add_fact(struct world *world, uint64_t fact);
/* Emits an event in the name of a PE's thread, or call, other than the current one. */
void world_emit(struct world *world, struct event *event, int pe, int thread, struct origin origin);
/* Frees the message. */
void world_add_finding(struct world *world, enum finding_kind kind, struct origin origin,
                       struct text *message);
/* The same, for one that is about two lines. */
void world_add_paired_finding(struct world *world, enum finding_kind kind, struct origin origin,
                              site_t other_site, struct text *message);
/* Ends the run, and goes back to the caller of simulator_run. */
_Noreturn void world_stop(struct world *world, enum run_end end);
/* The same, for a problem that is no fault of the simulated program. */
__attribute__((format(printf, 3, 4))) _Noreturn void
world_abort(struct world *world, enum status status, const char *format, ...);

/* ---- PEs ---- */

struct pe_view {
    const struct runtime *runtime;
    const struct thread *threads; /* the main thread; thread_next gives the others */
    bool crashed;
    bool listening; /* one of its threads stands still inside the library */
};

struct pe_view pe_view(const struct world *world, int pe);
/* The simulated address at which a PE has one of its regions. */
uint64_t pe_region_base(const struct world *world, int pe, int region);
/* Reads a PE's symmetric memory. False if the range is not there. */
bool pe_peek(const struct world *world, int pe, int segment, uint64_t offset, void *bytes,
             uint64_t size_bytes);

/* A name for this moment of whoever is running, which does not depend on the way here. */
uint64_t host_digest(struct host *host);
struct origin host_origin(const struct host *host);
/* Like host_locate, but private memory is a place too, of region NONE, if it can be raced on. */
bool host_locate_shared(struct host *host, uint64_t address, uint64_t size_bytes,
                        struct place *place);

/* ---- Threads ---- */

enum task_state {
    TASK_READY, /* running, or on the agenda */
    TASK_BLOCKED,
    TASK_DONE
};

/* What a thread is doing. */
struct thread_activity {
    enum task_state state;
    struct wait wait; /* why it last stood still */

    uint64_t op; /* the call that it is in, or 0 */
    enum call_kind call_kind;
    const char *call_detail;
    struct group group; /* of the collective that it last entered */
    uint64_t sequence;

    struct wait_test test; /* the latest, made of this word and in this call */
    struct place tested;
    uint64_t tested_op;

    const struct place *watched; /* the first place whose change it waits for, or NULL */
    bool endless;                /* see thread_loop_for_ever */
};

const struct thread_activity *thread_activity(const struct thread *thread);
static inline bool thread_has_crashed(const struct thread *thread)
{
    return pe_view(thread->world, thread->pe).crashed;
}
/* The next of its PE, or NULL. */
const struct thread *thread_next(const struct thread *thread);
/* The thread whose turn an action is, or NULL. */
const struct thread *action_thread(const struct action *action);

/* If a chooser has cut its transfer into pieces, the first byte of this one; otherwise NONE. */
int64_t message_piece_start(const struct message *message);

/* ---- Faults ---- */

/* The message that was being handled when another was made. */
struct prompt {
    bool exists;
    enum message_kind kind;
    uint64_t arrived_ns;
};

/* A message that will never arrive. */
struct loss {
    struct loss *next;
    enum message_kind kind;
    int src, dst;
    uint64_t op;
    int fault_line; /* 0 if a chooser dropped it; NONE if its target had crashed */
    struct prompt prompt;
};

/* The newest first. */
const struct loss *world_losses(const struct world *world);
/* Adds a line that names the scripted faults that have struck, if any: a finding's likely cause. */
void faults_describe(struct text *text, const struct world *world, const char *indent);
/* The line of the fault that crashes a PE. */
int faults_crash_line(const struct world *world, int pe);

/* What findings call a message: "RKEY_REQ", "put", ... */
const char *words_message(enum message_kind kind);

#endif
