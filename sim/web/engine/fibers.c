/*
 * Fibers for WebAssembly, which cannot switch stacks. Binaryen's Asyncify pass rewrites functions
 * so that they can *unwind*, saving their locals as they return, and later *rewind* to where they
 * were. The home calls one fiber after another, and each unwinds to pass the baton on.
 *
 * The home gets the baton back only when a run is over, so that is a longjmp. Thus only code that
 * can wait needs rewriting, and not a checker that ends the run: see asyncify.sh.
 */
#include "traces/platform/engine.h"
#include "traces/support/alloc.h"

#include <setjmp.h>
#include <stdlib.h>

/* The pass replaces these imports. It leaves alone the functions that call them. */
#ifdef __wasm__
#define ASYNCIFY(name) __attribute__((import_module("asyncify"), import_name(name)))
#else
#define ASYNCIFY(name)
#endif

struct saved_locals {
    char *next, *end;
};

ASYNCIFY("start_unwind") void asyncify_start_unwind(struct saved_locals *locals);
ASYNCIFY("stop_unwind") void asyncify_stop_unwind(void);
ASYNCIFY("start_rewind") void asyncify_start_rewind(struct saved_locals *locals);
ASYNCIFY("stop_rewind") void asyncify_stop_rewind(void);

/* Emscripten's, for the stack that holds what has an address. */
char *stackSave(void);
void stackRestore(char *stack_pointer);

enum {
    STACK_ALIGNMENT_BYTES = 16
};

/* Saved locals fill its memory from below, and the stack from above. */
struct coroutine {
    struct home *home;
    char *memory;
    struct saved_locals locals; /* they end at the stack pointer */
    bool is_unwound;
    void (*entry)(void *argument);
    void *argument;
    struct coroutine *next_spare;
};

struct home {
    struct coroutine coroutine;
    size_t stack_bytes, stack_count;
    struct coroutine *spares, *holder;
    jmp_buf run_over;
};

__attribute__((noinline)) static void call_holders(struct home *home)
{
    for (;;) {
        struct coroutine *fiber = home->holder;
        stackRestore(fiber->locals.end);
        if (fiber->is_unwound)
            asyncify_start_rewind(&fiber->locals);
        fiber->entry(fiber->argument);
        asyncify_stop_unwind();
    }
}

__attribute__((noinline)) static void leave_home(struct home *home)
{
    if (setjmp(home->run_over) == 0)
        call_holders(home);
}

/* A fiber calls this twice for each wait: to unwind, and as the last step of rewinding. */
static void fibers_pass(struct coroutine *from, struct coroutine *to)
{
    if (from->is_unwound) {
        from->is_unwound = false;
        asyncify_stop_rewind();
        return;
    }
    struct home *home = from->home;
    home->holder = to;
    if (from == &home->coroutine) {
        leave_home(home);
    } else if (to == &home->coroutine) {
        longjmp(home->run_over, 1);
    } else {
        from->is_unwound = true;
        from->locals = (struct saved_locals){from->memory, stackSave()};
        asyncify_start_unwind(&from->locals);
    }
}

static struct coroutine *new_fiber(struct home *home, struct problem *problem)
{
    char *memory = aligned_alloc(STACK_ALIGNMENT_BYTES, home->stack_bytes);
    if (!memory) {
        problem_set(problem, STATUS_ENVIRONMENT,
                    "out of memory for the stack of thread %zu; use fewer PEs, or the native build",
                    home->stack_count + 1);
        return NULL;
    }
    struct coroutine *fiber = alloc_zeroed(1, sizeof *fiber);
    fiber->memory = memory;
    home->stack_count++;
    return fiber;
}

static struct coroutine *fibers_create(struct coroutine *base, void (*entry)(void *argument),
                                       void *argument, struct problem *problem)
{
    struct home *home = base->home;
    struct coroutine *fiber = home->spares ? home->spares : new_fiber(home, problem);
    if (!fiber)
        return NULL;
    home->spares = fiber->next_spare;
    *fiber =
        (struct coroutine){home, fiber->memory, .locals.end = fiber->memory + home->stack_bytes,
                           .entry = entry, .argument = argument};
    return fiber;
}

static void fibers_destroy(struct coroutine *base, struct coroutine *fiber)
{
    fiber->next_spare = base->home->spares;
    base->home->spares = fiber;
}

static struct coroutine *fibers_open(size_t stack_bytes)
{
    struct home *home = alloc_zeroed(1, sizeof *home);
    home->coroutine.home = home;
    home->stack_bytes = stack_bytes / STACK_ALIGNMENT_BYTES * STACK_ALIGNMENT_BYTES;
    return &home->coroutine;
}

static void fibers_close(struct coroutine *base)
{
    struct home *home = base->home;
    while (home->spares) {
        struct coroutine *fiber = home->spares;
        home->spares = fiber->next_spare;
        free(fiber->memory);
        free(fiber);
    }
    free(home);
}

static const void *fibers_stack_limit(const struct coroutine *fiber)
{
    return fiber->memory;
}

const struct engine fibers_engine = {
    .open = fibers_open,
    .close = fibers_close,
    .create = fibers_create,
    .destroy = fibers_destroy,
    .pass = fibers_pass,
    .stack_limit = fibers_stack_limit,
};

/* A page that any host can serve has no threads. */
extern const struct engine threads_engine __attribute__((weak, alias("fibers_engine")));
