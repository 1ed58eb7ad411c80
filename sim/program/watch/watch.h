/* Watching what the program's own code does: its loads and stores, its loops and its crashes. */
#ifndef SIM_PROGRAM_WATCH_WATCH_H
#define SIM_PROGRAM_WATCH_WATCH_H

#include "sim/core/thread.h"
#include "traces/support/alloc.h"

struct strand;

/* The part of each stack that is kept for the simulator and the C library. */
#define SIMULATOR_STACK_BYTES ((size_t)512 << 10)

/* What lies between the program's outermost frame and the simulator's. */
#define STACK_CUSHION_BYTES ((size_t)16 << 10)

/* ---- Loads and stores (access.c) ---- */

struct plain_access {
    const void *pc;
    const void *pointer;
    uint64_t size_bytes;
    enum access_kind kind;
};

struct access_state {
    bool alert;          /* even private accesses need the slow path */
    bool private_shared; /* as thread_private_is_shared last said */
    bool timed;
    bool all_exact;      /* a search with no race check must try every order itself */
    unsigned exact_left; /* how many more are reported one by one */

    struct plain_access store; /* the last one, if it has yet to be told as done; else size 0 */
    uint64_t overwritten;      /* its first bytes before it */
    ARRAY(struct plain_access) runs; /* see merge_take */

    const void *block_pc;
    uint64_t blocks;
};

void access_start(struct strand *strand);
/* Notices what may have changed while the simulator ran. */
void access_refresh(struct strand *strand);
/* Reports everything that has been held back. */
void access_flush(struct strand *strand);
void access_free(struct access_state *state);

/* The program, or the C library on its behalf, is about to do this. */
void access_memory(const void *pc, const void *pointer, uint64_t size_bytes, enum access_kind kind);

/* ---- Locals that non-blocking calls use (loans.c) ---- */

struct loan {
    const uint8_t *bytes;
    uint64_t size_bytes, serial;
    int context;
    site_t site;
    bool is_fetch;
};

struct loans {
    ARRAY(struct loan) list;
    uintptr_t lowest; /* none of them starts below this */
    uintptr_t floor;  /* a function whose stack pointer is below this owns none of them */
};

/* Notes a transfer that has been started, if it goes on using the calling thread's stack. */
void loans_add(struct strand *strand, const struct transfer *transfer);
/* The innermost function of the program is about to return. */
void loans_end_frame(const void *pc);

/* ---- Merging accesses (merge.c) ---- */

enum {
    MERGE_BLOCK_BYTES = 512
};

/* False if the table is full, or the access crosses a block. There is one table for all strands. */
bool merge_add(const void *pc, uintptr_t start, uint64_t size_bytes, enum access_kind kind);
/*
 * Empties the table into strand->access.runs, as few accesses in an order that the host cannot
 * sway.
 */
void merge_take(struct strand *strand);
void merge_discard(void);

/* ---- Polling (poll.c) ---- */

/* How likely a repeated read is to be polling. */
enum look {
    LOOK_PLAIN,
    LOOK_FETCH, /* a volatile or atomic load, or a get */
    LOOK_TEST,  /* a routine that is made for polling */
    LOOK_COUNT
};

struct poll_state {
    ARRAY(struct watched) seen;
    uint16_t *index; /* a hash table of places in `seen`, plus one */
    ARRAY(struct polled) locations;
    unsigned attention;     /* how many more plain accesses and blocks to listen to */
    uint64_t clock;         /* counts what it hears */
    uint64_t novelty;       /* the clock when the loop last did something new */
    bool busy;              /* since then, it has changed something */
    unsigned fruitless;     /* polls that ended with nothing written */
    uint64_t counted_calls; /* see binding.c */
    uint64_t library_calls, library_calls_at_novelty;
    int locks_held;
    uint64_t last_unlock;
    const void *last_look; /* where it last read something shared */

    /* A state that the loop may come back to. */
    struct {
        const void *pc; /* NULL if there is none */
        uint64_t address, hash, clock, library_calls;
        int locks_held;
    } anchor;
    uint64_t next_probe; /* the clock from which another may be set */

    /* Calls in a row between which the program has learned nothing; see poll_act. */
    struct {
        uint64_t count, counted_calls, hash;
        bool informed;
    } blind;

    /* A location that is read again and again, whatever else the loop does. */
    struct {
        struct polled location;
        uint64_t time_ns;
        unsigned hits, misses;
    } favourite;
};

/*
 * The strand has read a location of at most 8 bytes; `bytes` is where it is, or NULL if it is
 * remote. Unless it is `shared`, nobody else can change it. Returns true if the strand then waited.
 */
bool poll_read(struct strand *strand, const void *pc, const struct polled *location,
               const void *bytes, bool shared, enum look look);
/* Likewise; it is about to write. */
void poll_write(struct strand *strand, const struct polled *location, const void *bytes);
/* It has reached a place in its code. */
void poll_pass(struct strand *strand, const void *pc);
/* A try at a mutex or the like has failed, and there is no location to wait on. */
void poll_try_again(struct strand *strand, const void *pc);
void poll_locked(struct strand *strand);
void poll_unlocked(struct strand *strand, const void *pc);
/*
 * It makes a library call or prints a line. A loop that does so for ever cannot be held back, since
 * others may depend on it; but once that is proved, it uses up the step limit much sooner.
 */
void poll_act(struct strand *strand, bool prints);
/* It has changed something that the detector cannot see. */
void poll_disturb(struct strand *strand);
/* It has done something that no polling loop does. */
void poll_reset(struct strand *strand);
/* It is in a loop that nothing can end. The others go on for as long as they can. */
_Noreturn void poll_for_ever(struct strand *strand);
void poll_free(struct poll_state *state);

/* ---- Crashes (crash.c) ---- */

enum {
    MOST_CALLS = 4
};

struct crash {
    int signal;
    uintptr_t address;
    const void *pcs[MOST_CALLS]; /* the innermost calls */
    size_t pc_count;
    char *description; /* or NULL, to describe the signal */
};

/* Reads a byte, and perhaps writes it back, so that a bad pointer crashes here and now. */
void crash_unless_usable(const volatile void *pointer, bool writes);
void crash_catch_signals(void);
void crash_release_signals(void);
void crash_prepare_thread(void);
/* Ends the job with the crash that is recorded in the strand. */
_Noreturn void crash_report(struct strand *strand);
/* Ends the job with a `crash` finding: "PE 1 crashed: ...". */
__attribute__((format(printf, 1, 2))) _Noreturn void crash_now(const char *format, ...);
_Noreturn void crash_overflow(void);

#endif
