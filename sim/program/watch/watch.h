/* Watching what the program's own code does: its loads and stores, its loops and its crashes. */
#ifndef SIM_PROGRAM_WATCH_WATCH_H
#define SIM_PROGRAM_WATCH_WATCH_H

#include "sim/program/guest/guest.h"
#include "sim/program/image/processor.h"

/* The part of each stack that is kept for the simulator and the C library. */
#define SIMULATOR_STACK_BYTES ((size_t)512 << 10)

/* What lies between the program's outermost frame and the simulator's. */
#define STACK_CUSHION_BYTES ((size_t)16 << 10)

/* The strand whose code runs, or ran last; NULL between runs. */
extern struct strand *running_strand;

/* ---- Strands (strand.c and linux/signals.c) ---- */

struct strand *strand_create(struct guest *guest);
/* Runs `body` on the calling thread, and makes a finding of any crash. */
_Noreturn void strand_run(struct strand *strand, struct thread *thread,
                          void (*body)(struct strand *strand));
/* The last part of that before the body, once the strand knows its stack. */
void strand_begin(struct strand *strand, struct thread *thread);
/* Leaves the program's code for crash_report. */
_Noreturn void strand_rescue(struct strand *strand);
void strand_destroy(struct strand *strand);
/* What each simulated thread needs. */
size_t strand_stack_bytes(void);

/*
 * These bracket everything that the program asks of the simulator. Entering reports the accesses
 * that were held back, and sets the thread's site. `pc` may be NULL, to keep the site.
 */
struct strand *strand_enter(const void *pc);
void strand_leave(struct strand *strand);
/* The parts of entering, for the hooks, which hold accesses back. */
void strand_step_in(struct strand *strand);
void strand_set_site(struct strand *strand, const void *pc);

/* ---- Calls of the program's own functions (calls.c) ---- */

/* `pc` is where the call returns to, and `frame` is the called function's stack pointer. */
void calls_enter(struct strand *strand, const void *pc, uintptr_t frame);
/* Here `pc` is in the function that returns. */
void calls_leave(struct strand *strand, const void *pc, uintptr_t frame);
/* The `return` that the strand took last, or 0 if that cannot be told. */
site_t calls_last_return(const struct strand *strand);

/* ---- Loads and stores (access.c) ---- */

void access_start(struct strand *strand);
/* Notices what may have changed while the simulator ran. */
void access_refresh(struct strand *strand);
/* Reports the last store as done. */
void access_finish_store(struct strand *strand);
/* Reports everything that has been held back. */
void access_flush(struct strand *strand);
void access_discard(void);

/* The program, or the C library on its behalf, is about to do this. */
void access_memory(const void *pc, const void *pointer, uint64_t size_bytes, enum access_kind kind);

/* ---- Compute time (work.c) ---- */

/* Lets the time pass that the work so far takes. The strand must have entered. False if none. */
bool work_pay(struct strand *strand);
/* A loop that reads the clock, or tests a word, more often than this does nothing but wait. */
uint64_t work_instant_ns(const struct strand *strand);
/* From the program's side, before a volatile access: the same, once the debt could be noticed. */
void work_catch_up(struct strand *strand, const void *pc, const void *pointer);

/* ---- Locals that non-blocking calls and OpenMP tasks use (loans.c) ---- */

/* Notes a transfer that has been started, if it goes on using the calling thread's stack. */
void loans_add(struct strand *strand, const struct transfer *transfer);
/* The same for a task that runs later, if its arguments point into the stack of any thread. */
void loans_add_task(struct strand *strand, uint64_t name, const void *data, size_t size_bytes);
void loans_end_task(struct strand *strand, uint64_t name);
/* The innermost function of the program is about to return. */
void loans_end_frame(const void *pc);

/* ---- Loops (poll.c) ---- */

/* How likely a repeated read is to be polling. */
enum look {
    LOOK_PLAIN,
    LOOK_WAIT,  /* a wait that tells what it saw */
    LOOK_FETCH, /* a volatile or atomic load, or a get */
    LOOK_TEST,  /* a routine that is made for polling */
    LOOK_COUNT
};

/* Listens to at least so many more events. */
void poll_attend(struct strand *strand, unsigned events);
bool poll_is_attentive(const struct strand *strand);
/* These two come straight from the hooks. `frame` is the function's stack pointer. */
void poll_pass(struct strand *strand, const void *block, uintptr_t frame);
void poll_return(struct strand *strand, uintptr_t frame);

/* It has read at most 8 bytes that others can change. Returns true if the strand then waited. */
bool poll_read(struct strand *strand, const void *pc, const struct polled *location,
               enum look look);
void poll_store(struct strand *strand, const void *bytes, uint64_t size_bytes);
void poll_transfer(struct strand *strand, const struct transfer *transfer);
/* It has learned something from, and perhaps changed, what cannot be waited on: a mutex, say. */
void poll_exchange(struct strand *strand, const void *pc);
/* It has changed state of its own that nothing here can see. */
void poll_progress(struct strand *strand);
void poll_locked(struct strand *strand);
void poll_unlocked(struct strand *strand, const void *pc);
/* It is in a loop that nothing can end. The others go on for as long as they can. */
_Noreturn void poll_for_ever(struct strand *strand);
/* Of the program's registers and stack. 0 if they cannot be found, or the stack is larger. */
uint64_t poll_hash_stack(struct strand *strand, uint64_t most_bytes);
void poll_free(struct poll_state *state);

/* ---- Giving way on a guess (pace.c) ---- */

/* Returns true if the strand then waited. */
bool pace_read(struct strand *strand, const void *pc, const struct polled *location,
               enum look look);
void pace_write(struct strand *strand, int pe, uint64_t address);
void pace_exchanged(struct strand *strand, const void *pc, uint64_t fetched);
void pace_unlocked(struct strand *strand, const void *pc);
/* A try at a mutex or the like has failed. */
void pace_try_again(struct strand *strand, const void *pc);
void pace_forget(struct strand *strand);

/* ---- Endless loops that call the library or print (stall.c) ---- */

void stall_note_call(struct strand *strand, bool prints);

/* ---- Crashes (crash.c and linux/signals.c) ---- */

/* Reads a byte, and perhaps writes it back, so that a bad pointer crashes here and now. */
void crash_unless_usable(const volatile void *pointer, bool writes);
void crash_catch_signals(void);
void crash_release_signals(void);
void crash_prepare_thread(void);
/* Records in the strand's crash which calls are under way. */
void crash_find_calls(struct strand *strand);
bool crash_is_overflow(const struct strand *strand, uintptr_t address);
/* Ends the job with the crash that is recorded in the strand. */
_Noreturn void crash_report(struct strand *strand);
/* Ends the job with a `crash` finding: "PE 1 crashed: ...". */
__attribute__((format(printf, 1, 2))) _Noreturn void crash_now(const char *format, ...);
_Noreturn void crash_overflow(void);

#endif
