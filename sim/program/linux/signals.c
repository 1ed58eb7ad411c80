/*
 * Running a strand so that it survives its crash. The signal handler jumps to the bottom of the
 * strand's stack, where there is room to end the run in the ordinary way.
 */
#include "model/arithmetic.h"
#include "sim/program/watch/watch.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#define GUARD_REACH_BYTES ((size_t)1 << 20)
#define USUAL_STACK_BYTES ((size_t)8 << 20)
#define MAX_STACK_BYTES ((size_t)256 << 20)

static const int caught[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
#define CAUGHT_COUNT COUNT_OF(caught)
static struct sigaction displaced[CAUGHT_COUNT];

static _Thread_local bool runs_strands;

bool crash_is_overflow(const struct strand *strand, uintptr_t address)
{
    uintptr_t reach = SIMULATOR_STACK_BYTES + GUARD_REACH_BYTES;
    return address - (strand->stack_floor - reach) < reach;
}

static void on_signal(int signal, siginfo_t *information, void *context)
{
    (void)context;
    struct strand *strand = runs_strands ? running_strand : NULL;
    uintptr_t address = (uintptr_t)information->si_addr;
    if (!strand ||
        (strand->inside && !strand->call.probing && !crash_is_overflow(strand, address))) {
        /* The fault is pgasim's own. It strikes again once this returns, unless it was sent. */
        crash_release_signals();
        if (information->si_code <= 0)
            raise(signal);
        return;
    }
    if (strand->crash.signal == 0) {
        strand->crash.signal = signal;
        strand->crash.address = information->si_code == SI_KERNEL ? UINTPTR_MAX : address;
        crash_find_calls(strand);
    }
    strand_rescue(strand);
}

__attribute__((noinline, no_sanitize("address", "undefined"))) void
crash_unless_usable(const volatile void *pointer, bool writes)
{
    volatile uint8_t *byte = (volatile uint8_t *)pointer;
    uint8_t value = *byte;
    if (writes)
        *byte = value;
}

void crash_catch_signals(void)
{
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (size_t i = 0; i < CAUGHT_COUNT; i++)
        sigaction(caught[i], &action, &displaced[i]);
}

void crash_release_signals(void)
{
    for (size_t i = 0; i < CAUGHT_COUNT; i++)
        sigaction(caught[i], &displaced[i], NULL);
}

void crash_prepare_thread(void)
{
    /* One thread runs at a time, so all can share one stack. A sanitizer brings its own. */
    static char signal_stack[128 << 10];
    if (runs_strands)
        return;
    runs_strands = true;
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < CAUGHT_COUNT; i++)
        sigaddset(&signals, caught[i]);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

/* ---- Strands ---- */

/* As much as a process would get, so that `ulimit -s` helps here too. */
size_t strand_stack_bytes(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    uint64_t size_bytes = larger(USUAL_STACK_BYTES, smaller(limit.rlim_cur, MAX_STACK_BYTES));
    return round_up(size_bytes, SIMULATOR_STACK_BYTES) + SIMULATOR_STACK_BYTES;
}

/* For a debugger's list of threads. Fibers all run on the first thread, which keeps its name. */
static void name_thread(const struct thread *thread)
{
    static _Thread_local bool seen;
    if (!seen && gettid() != getpid()) {
        char name[32];
        snprintf(name, sizeof name, thread->number ? "PE %d.%d" : "PE %d", thread->pe,
                 thread->number);
        prctl(PR_SET_NAME, name);
    }
    seen = true;
}

/* The cushion must have no red zones: it is there to be overrun. */
__attribute__((no_sanitize_address)) void strand_run(struct strand *strand, struct thread *thread,
                                                     void (*body)(struct strand *strand))
{
    strand->stack_floor = (uintptr_t)thread_stack_limit(thread) + SIMULATOR_STACK_BYTES;
    name_thread(thread);
    crash_prepare_thread();
    if (sigsetjmp(strand->rescue, 0) != 0)
        crash_report(running_strand);
    strand->stack_top = __builtin_alloca(STACK_CUSHION_BYTES);
    strand_begin(strand, thread);
    body(strand);
    abort(); /* a body ends its thread itself */
}

void strand_rescue(struct strand *strand)
{
    siglongjmp(strand->rescue, 1);
}
