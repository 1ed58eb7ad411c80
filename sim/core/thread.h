/*
 * A simulated thread, as the program that runs on it sees it. Library calls go straight to the
 * model (model/shmem/shmem.h); this is everything else that a program can do.
 */
#ifndef SIM_CORE_THREAD_H
#define SIM_CORE_THREAD_H

#include "model/runtime.h"
#include "sim/core/assumption.h"

struct world;

/* Hears of each write to a range that a thread is watching, at once. Offsets are within the range.
 */
struct write_listener {
    void (*hear)(struct write_listener *listener, uint64_t start, uint64_t end);
};

/* How a function came to be called: from a site, in a function that has a chain of its own. */
struct call_chain {
    site_t site; /* 0 where the chain ends */
    const struct call_chain *caller;
};

struct thread {
    struct world *world;
    struct host *host;
    struct runtime *runtime;
    int pe;
    int number;  /* within its PE; the main thread is 0 */
    site_t site; /* the program keeps this current; events and findings carry it */
    const struct call_chain *calls;        /* lasting, or NULL: those that led to the site */
    void *local;                           /* the program's own */
    struct write_listener *write_listener; /* or NULL */
};

/* Private memory has addresses of the program's choosing from here up, the same in every run. */
#define PRIVATE_BASE ((uint64_t)0x7ffc << 48)

/* The thread whose stack is in use, or NULL between runs. Handlers borrow a thread's stack. */
struct thread *world_running_thread(const struct world *world);
const struct settings *world_settings(const struct world *world);
/* False under a search, a replay or `step`. */
bool world_is_timed(const struct world *world);
/* Counts memory that the program took for itself towards max-memory, and may end the run. */
void world_charge_memory(struct world *world, uint64_t size_bytes);
/* Ends the run at once, with no finding. */
_Noreturn void world_exit(struct world *world);

struct thread *thread_spawn(struct thread *parent, void (*main)(struct thread *thread),
                            void *local);
void thread_join(struct thread *thread, struct thread *other);
/* As if its main function had returned. */
_Noreturn void thread_exit(struct thread *thread);
/* Ends the other threads of its PE wherever they are, as a process's exit does. */
void thread_stop_others(struct thread *thread);
/* The lowest address of its stack, for telling an overflow from other crashes. */
const void *thread_stack_limit(const struct thread *thread);

uint64_t thread_now_ns(const struct thread *thread);
/* Spends time outside the library. */
void thread_compute(struct thread *thread, uint64_t duration_ns);
/* Counts work towards the livelock limit, and notices an interrupt. Every loop must call it. */
void thread_count_step(struct thread *thread);

/*
 * A plain load or store is about to happen, in this PE's memory or memory that it attached. Other
 * threads may run first. Returns where the bytes are, or NULL if the range is not mapped or is
 * private. After a store, call thread_stored before the thread next waits or yields.
 */
void *thread_access(struct thread *thread, uint64_t address, uint64_t size_bytes,
                    enum access_kind kind);
/* The same for one that has already been made, since the thread last waited or yielded. */
void thread_accessed(struct thread *thread, uint64_t address, uint64_t size_bytes,
                     enum access_kind kind);
void thread_stored(struct thread *thread, uint64_t address, uint64_t size_bytes);
/* The same for several stores within a range. */
void thread_stored_many(struct thread *thread, uint64_t address, uint64_t size_bytes,
                        uint64_t count);
/*
 * Whether private memory can be raced on now: the PE has several threads, or has lent a buffer to
 * a non-blocking call since it last had every context quiet. If not, thread_access can be skipped.
 */
bool thread_private_is_shared(const struct thread *thread);

/* What a thread did before a release happens before what any does after a later acquire. */
void thread_release(struct thread *thread, uint64_t name);
void thread_acquire(struct thread *thread, uint64_t name);

/*
 * For work that is concurrent though one thread does it. The first puts what the thread knows by.
 * With the second, any thread of the PE knows just that, and goes on as if it were a new one.
 */
void thread_suspend(struct thread *thread, uint64_t name);
void thread_resume(struct thread *thread, uint64_t name);
/* No later access races with those made so far to this private memory, or to a stack's dead end. */
void thread_forget(struct thread *thread, uint64_t address, uint64_t size_bytes);
void thread_forget_stack(struct thread *thread, uint64_t address, uint64_t size_bytes);
/* Goes behind the threads that can run now, even in a timed run. It takes no time. */
void thread_give_way(struct thread *thread);

/* After a host_touch that writes: the state is wholly told by this number, whatever its past. */
void thread_settle_state(struct thread *thread, uint64_t name, uint64_t value);

/* ---- Polling ---- */

/* A location that a loop keeps reading, and what it read. */
struct polled {
    int pe;              /* whose memory */
    uint64_t address;    /* as the polling thread sees the object: symmetric, attached or private */
    uint64_t size_bytes; /* at most 8 */
    uint64_t value;
    const void *private_bytes; /* where it is, if it is private */
};

enum poll_flags {
    POLL_PROGRESS = 1, /* the loop makes library calls, so its PE handles messages */
    POLL_CERTAIN = 2,  /* the loop cannot end until one of the locations changes */
    POLL_GUESSED = 4   /* it may be no wait at all, and a search does not try going on at once */
};

/*
 * Waits until one of the locations is written, unless one already differs from what was read; a
 * guessed wait is skipped for that reason only a few times in a row. A poller that is not certain
 * also continues when time has moved on a little; under a chooser it stands aside. Returns whether
 * something was written.
 */
bool thread_poll(struct thread *thread, const struct polled *locations, size_t count,
                 unsigned flags);
/* For a loop that nothing can end. It is a livelock, unless another thread ends the job. */
_Noreturn void thread_loop_for_ever(struct thread *thread, unsigned flags);
/* False in a search, a replay or `step`, where a poller should wait at once. */
bool thread_is_timed(const struct thread *thread);
/*
 * Ask just before making a step or a choice that the first release would not have made, and only
 * then. False while one of its tokens is replayed. Otherwise true, and the run's token will say so.
 */
bool thread_uses_new_rules(const struct thread *thread);
/* Like host_touch, for something that all PEs share, such as a file. */
void thread_touch_common(const struct thread *thread, uint64_t name, enum touch touch);
/* The program has come to depend on something that a search does not vary. */
void thread_assume(const struct thread *thread, enum assumption assumption);

/* ---- Telling the user. To fail, use host_fail(thread->host, ...). ---- */

void thread_print(struct thread *thread, const char *line);
void thread_print_error(struct thread *thread, const char *line);
void thread_note(struct thread *thread, const char *text);
/* The name is lasting. */
void thread_observe(struct thread *thread, const char *name, int64_t value);

#endif
