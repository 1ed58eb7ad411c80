/* The state that the C library would keep for a process, kept here for each PE. */
#ifndef SIM_PROGRAM_GUEST_LIBC_STATE_H
#define SIM_PROGRAM_GUEST_LIBC_STATE_H

#include "model/host.h"
#include "model/message.h"
#include "traces/support/alloc.h"
#include "traces/support/text.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MALLOC_HEAP_CLASSES = 160
};

struct malloc_heap {
    uint8_t *base;
    size_t capacity_bytes, used_bytes;
    size_t open_bytes; /* beyond these, an access is a crash */
    struct chunk *free_chunks[MALLOC_HEAP_CLASSES];
};

struct output {
    FILE *file; /* the program's variable, which it may assign */
    FILE *own;
    struct text line; /* so far */
    /* Code that a job's driver calls has a line of its own, so that it cannot spoil the driver's.
     */
    struct text submitted_line;
    site_t submitted_site;
};

struct named_descriptor {
    int descriptor;
    uint64_t number; /* of its file */
};

struct stream_lock {
    const FILE *file;
    const struct strand *owner;
    int depth;
};

struct strand;

struct streams {
    void (*finish)(struct strand *strand); /* for a crash to call */
    FILE *input, *own_input;
    size_t input_position;
    struct output output, errors;
    ARRAY(FILE *) files; /* that the program has open */
    ARRAY(struct named_descriptor) named;
    ARRAY(struct stream_lock) locks;
    struct condition unlocked;
};

struct options {
    char *argument; /* optarg */
    int index;      /* optind */
    int prints_errors;
    int letter; /* optopt */

    /* The scan so far: the arguments as they were at its start, and each call since. */
    ARRAY(char *) arguments;
    ARRAY(struct option_call) calls;
};

struct randomness {
    bool seeded;
    int32_t table[32];
#ifdef PGASIM_EMULATED
    unsigned next;
    uint64_t drand48;
#else
    struct random_data random;
    struct drand48_data drand48;
#endif
};

struct exit_handler {
    void (*plain)(void *argument);
    void (*with_status)(int status, void *argument);
    void *argument;
};

struct thread_key {
    void (*destructor)(void *value);
};

/* For noticing a loop that waits for the clock. */
struct clock_state {
    uint64_t time_ns;  /* when the thread last read it */
    uint64_t readings; /* in a row, with no time passing but what the loop itself spent */
    uint64_t spent_ns;
};

#endif
