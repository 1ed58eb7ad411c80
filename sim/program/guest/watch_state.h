/* What is remembered of a thread's loads and stores, its loops and its crash. */
#ifndef SIM_PROGRAM_GUEST_WATCH_STATE_H
#define SIM_PROGRAM_GUEST_WATCH_STATE_H

#include "sim/core/loop.h"
#include "sim/core/thread.h"
#include "traces/support/alloc.h"

struct known_chain {
    struct call_chain chain;
    uint64_t code; /* where in the image its innermost call returns to */
    uint64_t name; /* the same in every run */
    struct known_chain *stands_for, *first_callee, *next_sibling;
};

struct open_call {
    const void *pc;
    uintptr_t frame;
    struct known_chain *outer;
};

struct function_exit {
    const void *block_before, *last_block, *pc, *returns_to;
    uint64_t blocks; /* that the thread had run by then */
};

struct call_stack {
    struct known_chain *chain;
    ARRAY(struct open_call) calls;
    struct function_exit last_exit, exit_before;
};

struct plain_access {
    const void *pc;
    const void *pointer;
    uint64_t size_bytes;
    enum access_kind kind;
    const struct known_chain *calls;
    uint64_t count; /* of merged stores */
};

struct access_state {
    bool alert;          /* even private accesses need the slow path */
    bool private_shared; /* as thread_private_is_shared last said */
    bool timed;
    bool all_exact;      /* a search that goes on past races must try every order itself */
    unsigned exact_left; /* how many more are reported one by one */

    struct plain_access store; /* the last one, if it has yet to be told as done; else size 0 */
    uint64_t overwritten;      /* its first bytes before it */

    const void *block_pc, *block_before;
    uint64_t blocks, words; /* the work so far: basic blocks, and words loaded or stored */
    uint64_t blocks_at_flush, entries_at_window;
    uint64_t work_per_us, paid_ns; /* see work.c */
};

struct loan {
    const uint8_t *bytes;
    uint64_t size_bytes, serial;
    int context, peer; /* a task's loan has the context NONE, and the task's name as its serial */
    site_t site;
    bool is_fetch;
};

struct loans {
    ARRAY(struct loan) list;
    uintptr_t lowest; /* none of them starts below this */
    uintptr_t floor;  /* a function whose stack pointer is below this owns none of them */
};

enum {
    MERGE_BLOCK_BYTES = 512
};

enum {
    /* A turn of so many plain accesses and blocks can be shown to be idle. */
    TURN_EVENTS = 1024
};

struct poll_state {
    unsigned attention; /* how many more plain accesses and blocks to listen to */
    bool wants_name;    /* a search should hear of its state at the next block */
    bool has_gap;       /* some went unheard */
    ARRAY(struct call_level) levels;
    ARRAY(struct program_loop) loops;    /* those that may be under way, the innermost last */
    uint64_t counted_calls, noted_calls; /* see linux/bindings.c */
    uint64_t looks, unlocks;
    int locks_held;
    const void *last_look; /* where it last read something shared, or NULL */
};

struct pace_state {
    struct table places;
    uint64_t news;  /* counts new places and new values */
    uint64_t calls; /* of the library */
    bool fruitless; /* it has given way, and nothing changed */
};

struct stall_state {
    bool informed; /* the program has learned something since the last call */
    uint64_t blind_calls, counted_calls, stack_hash;
};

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

#endif
