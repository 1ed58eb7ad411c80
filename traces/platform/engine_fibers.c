/*
 * The fibers engine: all simulated threads share the caller's thread, and passing the baton swaps
 * stacks. On x86-64 that takes no system call; elsewhere it is swapcontext. Stacks are kept for
 * reuse, as a search starts thousands of runs a second.
 */
#include "traces/platform/engine.h"
#include "traces/platform/sanitizer.h"
#include "traces/support/alloc.h"

#include <assert.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#if ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>
#endif

#if defined(__x86_64__) && !defined(PGASIM_PORTABLE_FIBERS)
#define QUICK_SWITCH 1
#else
#define QUICK_SWITCH 0
#endif

enum {
    GUARD_BYTES = 64 << 10
};

struct coroutine {
#if QUICK_SWITCH
    void *stack_pointer;
#else
    ucontext_t context;
#endif
    char *stack; /* its lowest address */
    size_t stack_bytes;
    const uint64_t *canary; /* an untouched word below an unguarded stack, or NULL */
    void (*entry)(void *argument);
    void *argument;
    struct coroutine *came_from;
    void *fake_stack;
    struct coroutine *next_spare;
};

static void fiber_main(struct coroutine *self);

#if QUICK_SWITCH
/*
 * Saves what a call must preserve, and restores it from the other stack. The floating-point modes
 * are slow to load, and seldom differ.
 */
void fiber_switch(void **save_to, void *stack_pointer);
void fiber_start(void);
__asm__(".text\n"
        "fiber_switch:\n"
        "  pushq %rbp; pushq %rbx; pushq %r12; pushq %r13; pushq %r14; pushq %r15\n"
        "  subq $8, %rsp; stmxcsr (%rsp); fnstcw 4(%rsp)\n"
        "  movl (%rsp), %eax; movzwl 4(%rsp), %edx\n"
        "  movq %rsp, (%rdi); movq %rsi, %rsp\n"
        "  cmpl (%rsp), %eax; je 1f; ldmxcsr (%rsp)\n"
        "1:cmpw 4(%rsp), %dx; je 2f; fldcw 4(%rsp)\n"
        "2:addq $8, %rsp\n"
        "  popq %r15; popq %r14; popq %r13; popq %r12; popq %rbx; popq %rbp\n"
        "  ret\n"
        "fiber_start:\n"
        "  .cfi_startproc; .cfi_undefined rip\n"
        "  movq %r15, %rdi; callq *%r14\n"
        "  .cfi_endproc\n"
        ".globl fiber_switch, fiber_start; .hidden fiber_switch, fiber_start\n");

static void prepare(struct coroutine *fiber)
{
    /* What fiber_switch pops: default floating-point modes, six registers, where to return to. */
    const uint64_t frame[] = {0x037F00001F80,
                              (uintptr_t)fiber,
                              (uintptr_t)fiber_main,
                              0,
                              0,
                              0,
                              0,
                              (uintptr_t)fiber_start,
                              0,
                              0};
    fiber->stack_pointer =
        memcpy(fiber->stack + fiber->stack_bytes - sizeof frame, frame, sizeof frame);
}

static void switch_stacks(struct coroutine *from, struct coroutine *to)
{
    fiber_switch(&from->stack_pointer, to->stack_pointer);
}
#else
/* makecontext passes only ints. */
static void fiber_start(unsigned high, unsigned low)
{
    fiber_main((struct coroutine *)(uintptr_t)((uint64_t)high << 32 | low));
}

static void prepare(struct coroutine *fiber)
{
    getcontext(&fiber->context);
    fiber->context.uc_stack = (stack_t){.ss_sp = fiber->stack, .ss_size = fiber->stack_bytes};
    uint64_t address = (uintptr_t)fiber;
    makecontext(&fiber->context, (void (*)(void))fiber_start, 2, (unsigned)(address >> 32),
                (unsigned)address);
}

static void switch_stacks(struct coroutine *from, struct coroutine *to)
{
    swapcontext(&from->context, &to->context);
}
#endif

static void before_switch(struct coroutine *from, struct coroutine *to)
{
    assert(!from->canary || *from->canary == 0);
    to->came_from = from;
#if ADDRESS_SANITIZER
    __sanitizer_start_switch_fiber(&from->fake_stack, to->stack, to->stack_bytes);
#endif
}

static void after_switch(struct coroutine *self)
{
#if ADDRESS_SANITIZER
    /* This is also how the home learns where its own stack is. */
    __sanitizer_finish_switch_fiber(self->fake_stack, (const void **)&self->came_from->stack,
                                    &self->came_from->stack_bytes);
#endif
    (void)self;
}

static void fiber_main(struct coroutine *self)
{
    after_switch(self);
    self->entry(self->argument);
    abort();
}

static void fibers_pass(struct coroutine *from, struct coroutine *to)
{
    before_switch(from, to);
    switch_stacks(from, to);
    after_switch(from);
}

/* The caller's own context, and what it keeps for making fibers. */
struct home {
    struct coroutine coroutine;
    size_t stack_bytes, stack_count;
    struct coroutine *spares;
};

static struct coroutine *new_fiber(struct home *home, struct problem *problem)
{
    char *mapping = mmap(NULL, GUARD_BYTES + home->stack_bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED) {
        problem_set(problem, STATUS_ENVIRONMENT,
                    "cannot reserve a stack for thread %zu: %s; use fewer PEs, or see `ulimit -v`",
                    home->stack_count + 1, strerror(errno));
        return NULL;
    }
    madvise(mapping, GUARD_BYTES + home->stack_bytes, MADV_NOHUGEPAGE);
    struct coroutine *fiber = alloc_zeroed(1, sizeof *fiber);
    fiber->stack = mapping + GUARD_BYTES;
    fiber->stack_bytes = home->stack_bytes;
    if (home->stack_count++ >= MOST_GUARDED_STACKS ||
        mprotect(mapping, GUARD_BYTES, PROT_NONE) != 0)
        fiber->canary = (const uint64_t *)fiber->stack - 1;
    return fiber;
}

static struct coroutine *fibers_create(struct coroutine *base, void (*entry)(void *argument),
                                       void *argument, struct problem *problem)
{
    struct home *home = (struct home *)base;
    struct coroutine *fiber = home->spares;
    if (fiber)
        home->spares = fiber->next_spare;
    else
        fiber = new_fiber(home, problem);
    if (!fiber)
        return NULL;
    fiber->entry = entry;
    fiber->argument = argument;
    prepare(fiber);
    return fiber;
}

static void fibers_destroy(struct coroutine *base, struct coroutine *fiber)
{
    struct home *home = (struct home *)base;
#if ADDRESS_SANITIZER
    __asan_unpoison_memory_region(fiber->stack, fiber->stack_bytes);
#endif
    fiber->next_spare = home->spares;
    home->spares = fiber;
}

static struct coroutine *fibers_open(size_t stack_bytes)
{
    struct home *home = alloc_zeroed(1, sizeof *home);
    home->stack_bytes = stack_bytes;
    return &home->coroutine;
}

static void fibers_close(struct coroutine *base)
{
    struct home *home = (struct home *)base;
    while (home->spares) {
        struct coroutine *fiber = home->spares;
        home->spares = fiber->next_spare;
        munmap(fiber->stack - GUARD_BYTES, GUARD_BYTES + fiber->stack_bytes);
        free(fiber);
    }
    free(home);
}

static const void *fibers_stack_limit(const struct coroutine *fiber)
{
    return fiber->stack;
}

const struct engine fibers_engine = {
    .open = fibers_open,
    .close = fibers_close,
    .create = fibers_create,
    .destroy = fibers_destroy,
    .pass = fibers_pass,
    .stack_limit = fibers_stack_limit,
};
