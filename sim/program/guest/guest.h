/*
 * A running C program. Each PE is a guest, which stands for a process, and each of its POSIX
 * threads is a strand, which runs on a simulated thread.
 */
#ifndef SIM_PROGRAM_GUEST_GUEST_H
#define SIM_PROGRAM_GUEST_GUEST_H

#include "sim/core/job.h"
#include "sim/core/thread.h"
#include "sim/program/guest/libc_state.h"
#include "sim/program/guest/library.h"
#include "sim/program/guest/watch_state.h"
#include "sim/program/image/image.h"

#include <setjmp.h>

/* One PE's own code and variables. Starts as {0}. */
struct copy {
    void *handle;
    int descriptor; /* of its file, or -1 once that is closed */
    uint8_t *base;
    uint8_t *initial; /* the image's `initialized` part, as it was once loaded */
};

/* Linux allows a process some 65,000 mappings, so only this many PEs get guard pages. */
enum {
    GUARDED_PES = 1024
};

/* What lasts from run to run. */
struct native {
    struct program program;
    struct image image;
    ARRAY(char *) arguments;
    int first_source;
    ARRAY(const char *) texts; /* of image.lines.files; the job owns them */
    void *block_names;         /* a tsearch tree */
    struct known_chain no_calls;
    ARRAY(struct known_chain *) chains;
    struct text input;    /* what any run has read from the real stdin */
    bool is_input_whole;  /* it was given beforehand, so there is no more */
    bool is_handed_in;    /* see build/submission.h */
    bool makes_tasks;     /* of OpenMP */
    bool quiets_by_peer;  /* it may call shmem_pe_quiet */
    unsigned assumptions; /* see unseen_assumptions */

    const struct job *job;
    const struct settings *settings;
    int pes;
    struct copy *copies;
    struct guest *guests;
    long mappings_before_sample;
    uint8_t *malloc_heaps;
    size_t malloc_heap_bytes; /* each */
};

/* Host memory that has simulated addresses. */
struct mapping {
    uintptr_t start;
    uint64_t size_bytes;
    uint64_t address;
    int owner;
};

static inline bool mapping_holds(const struct mapping *mapping, const void *pointer)
{
    return (uintptr_t)pointer - mapping->start < mapping->size_bytes;
}

static inline uint64_t mapping_address_of(const struct mapping *mapping, const void *pointer)
{
    return mapping->address + ((uintptr_t)pointer - mapping->start);
}

struct guest {
    struct native *native;
    const struct copy *copy;
    int pe;
    ARRAY(struct strand *) strands; /* in the order of their creation */
    struct ordered_set stacks;      /* the strand that last ran on each */

    /* These are empty outside the time from shmem_init to shmem_finalize. */
    struct mapping statics, heap;
    ARRAY(struct mapping) others; /* the device segment, and what shmem_ptr gave */

    struct table block_names; /* only PE 0's is used: for symmetric blocks, by where they start */

    struct library library;
    struct malloc_heap malloc_heap;
    struct streams streams;
    struct options options;
    struct randomness randomness;
    ARRAY(struct exit_handler) exit_handlers;
    ARRAY(char *) environment; /* the program's own changes: "NAME=VALUE", or "NAME" if unset */
    ARRAY(struct thread_key) keys;
    struct table primitives; /* its mutexes and the like, by address */
    struct table borrowers;  /* the unfinished OpenMP tasks that have loans, by name */
    struct table
        atomic_writers; /* for each word, the threads that wrote it from its last store on */
    char *token_rest;   /* strtok's */
    int directory;      /* a descriptor for its working directory, or 0 if it never changed it */
    bool exiting;
};

struct strand {
    struct guest *guest;
    size_t number; /* its place in the guest's strands */
    struct thread *thread;
    struct access_state access;
    struct poll_state poll;
    struct pace_state pace;
    struct stall_state stall;
    struct loans loans;
    struct call_stack stack;
    ARRAY(struct unnamed_block) unnamed;

    bool inside; /* the simulator's code is running, and not the program's */
    int saved_errno;
    struct call_state call;

    const uint8_t *stack_top;
    uintptr_t stack_floor; /* a frame below this is an overflow */
    sigjmp_buf rescue;     /* where a signal handler takes it */
    struct crash crash;

    void *(*start)(void *);
    void *argument, *result;
    bool is_daemon; /* nobody waits for it to end */
    bool released;  /* joined or detached */
    uint8_t *thread_locals;
    ARRAY(void *) specifics;
    void (*on_thread_local)(void); /* called before each use of one, or NULL */
    uint64_t allocation_count;
    struct openmp_thread *openmp; /* NULL until it uses OpenMP */
    struct clock_state clock;
};

/* ---- Pointers and addresses (addresses.c) ---- */

/* The layout of a PE's private addresses. Stacks lie below one another. */
#define PRIVATE_IMAGE (PRIVATE_BASE + ((uint64_t)1 << 40))
#define PRIVATE_MALLOC (PRIVATE_BASE + ((uint64_t)2 << 40))
#define PRIVATE_STACKS (PRIVATE_BASE + ((uint64_t)1 << 47))
#define PRIVATE_FOREIGN (PRIVATE_BASE + ((uint64_t)1 << 48))
#define STACK_SPACING_BYTES ((uint64_t)1 << 32)

/* Under `ulimit -v`, only the start of a heap may have pointers. The run stops if a block has none.
 */
void guest_map_segments(struct guest *guest, struct runtime *runtime);
void guest_unmap_segments(struct guest *guest);
void guest_map_stack(struct strand *strand);
/* NULL if it points into no stack of the PE's. */
struct strand *guest_stack_owner(const struct guest *guest, const void *pointer);
/* The pointer for a simulated address, which may be in memory that the PE attached; 0 is NULL. */
void *guest_pointer_to(struct guest *guest, struct runtime *runtime, uint64_t address);
/* NULL for private memory. */
const struct mapping *guest_mapping_of(const struct guest *guest, const void *pointer);
/* What the checkers know it by. */
uint64_t guest_address_of(const struct guest *guest, const void *pointer);
/* Whether it is in none of the PE's variables, heaps and stacks. */
bool guest_is_foreign(const struct guest *guest, const void *pointer);
/* A stand-in for a word that points into the host, the same in every run; or else the word. */
uint64_t guest_disguise(const struct guest *guest, uint64_t word);
/* A name for host_touch and thread_acquire, which is the same in every run. */
uint64_t lock_name_of(const struct guest *guest, const void *object);

/* ---- Names and lines (names.c) ---- */

/* The site of the call that returns to `pc`, or 0. */
site_t guest_site_of(const struct guest *guest, const void *pc);
/* NULL if it is in no static variable. */
const struct variable *guest_variable_at(const struct guest *guest, const void *pointer);
/* NULL for a site that is nowhere. */
const char *native_source_text(const struct native *native, site_t site);
/* "line 12", or "grid.c:12" outside the first source. */
struct site_words {
    char text[FILENAME_MAX];
};
struct site_words native_site_words(const struct native *native, site_t site);

/* ---- The names of allocated blocks (blocks.c, holders.c) ---- */

/* A variable, or a part of one, that points to a block. */
struct holder {
    const void *place;
    const char *name;
    const struct data_type *type; /* of the block; NULL for a void pointer */
    bool is_element;              /* of an array with that name */
};

/* Starts as {0}. */
struct holders {
    ARRAY(struct holder) list;
};

void holders_find(struct holders *found, const struct guest *guest, const void *pointer);

/* For all that is allocated at one place. It lasts as long as the program. */
struct block_name {
    site_t site;
    const struct call_chain *calls; /* NULL for malloc, whose blocks remember only their site */
    uint64_t code, later_code;      /* of the call; the second is 0 for the first call of a line */
    bool shares_line;
    const char *text;
    const struct data_type *type;
    bool is_settled;
    char first_text[64], row_text[64];
};

struct unnamed_block {
    struct block_name *name;
    const void *pointer;
    struct holders stale; /* they had its address before it was allocated */
};

/* For a block of malloc's. NULL unless just one call on that line has allocated. */
const struct block_name *block_name_find(const struct native *native, site_t site);
struct block_name *block_name_obtain(struct strand *strand, const void *pc,
                                     const struct call_chain *calls);
/* The program is about to be given this block, or NULL. */
void block_name_follow(struct strand *strand, struct block_name *name, const void *pointer);
/* The strand has had time to keep its new blocks somewhere. */
void block_names_settle(struct strand *strand);
void block_names_forget(struct strand *strand);
/* For an address in a PE's symmetric heaps. */
struct object_part block_part_at(const struct guest *guest, uint64_t address);

/* ---- The stack (linux/stack.c) ---- */

struct stack_frame {
    const void *pc; /* as if a call had been made there */
    const uint8_t *stack_pointer;
    uint64_t registers_hash;
};

/* Finds the innermost frames of the program's own code on the calling thread's stack. */
size_t stack_find_frames(const struct guest *guest, struct stack_frame *frames, size_t capacity);
/* The stack pointer before the innermost of them was called, or NULL. */
uint8_t *stack_find_base(const struct guest *guest);
/* For each of the image's declarations that is in scope in those frames, the innermost first. */
typedef void local_visitor(void *argument, const struct declaration *local, const uint8_t *bytes);
void stack_visit_locals(const struct guest *guest, local_visitor *visitor, void *argument);

#endif
