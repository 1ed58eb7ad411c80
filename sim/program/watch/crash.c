/*
 * A crash of the program is a finding. Whatever notices it notes where it happened, and leaves the
 * program's code by strand_rescue.
 */
#include "sim/program/guest/binding.h"
#include "sim/program/watch/watch.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
    NULL_PAGE_BYTES = 4096
};

/* On a ruined stack the unwinder itself may crash, and then the innermost call is all we have. */
void crash_find_calls(struct strand *strand)
{
    struct crash *crash = &strand->crash;
    struct stack_frame frames[MOST_CALLS];
    for (size_t capacity = 1;
         capacity <= MOST_CALLS && stack_find_frames(strand->guest, frames, capacity) == capacity;
         capacity++)
        crash->pcs[crash->pc_count++] = frames[capacity - 1].pc;
}

/* ---- Reporting ---- */

static bool is_empty_loop(const struct strand *strand)
{
    const struct image *image = &strand->guest->native->image;
    for (size_t i = 0; strand->crash.signal == SIGILL && i < image->empty_loops.count; i++)
        if (strand->crash.address ==
            (uintptr_t)strand->guest->copy->base + image->empty_loops.items[i])
            return true;
    return false;
}

static void describe_fault(const struct strand *strand, struct text *text)
{
    const struct guest *guest = strand->guest;
    uintptr_t address = strand->crash.address;
    if (crash_is_overflow(strand, address)) {
        text_format(text, "stack overflow (a thread has %s of stack; `ulimit -s` gives more)",
                    format_size(guest->native->program.stack_bytes - SIMULATOR_STACK_BYTES).text);
        return;
    }
    text_add(text, "segmentation fault");
    if (address < NULL_PAGE_BYTES)
        text_add(text, ", through a NULL pointer");
    else if (span_holds(guest->native->image.statics, address - (uintptr_t)guest->copy->base))
        text_add(text, ", on writing to a constant");
    else if (span_holds(guest->native->image.guard, address - (uintptr_t)guest->copy->base))
        text_add(text, ", past the end of its global variables");
    else if (address - (uintptr_t)guest->malloc_heap.base < guest->malloc_heap.capacity_bytes)
        text_add(text, ", past the end of what malloc gave it");
}

static void describe(const struct strand *strand, struct text *text)
{
    const struct crash *crash = &strand->crash;
    text_format(text, "PE %d crashed: ", strand->guest->pe);
    if (crash->description)
        text_add(text, crash->description);
    else if (crash->signal == SIGSEGV || crash->signal == SIGBUS)
        describe_fault(strand, text);
    else if (crash->signal == SIGFPE)
        text_add(text, "integer division by zero, or an overflowing one");
    else if (crash->signal == SIGABRT)
        text_add(text, "the C library aborted it");
    else
        text_add(text, "illegal instruction");
    for (size_t i = 1; i < crash->pc_count; i++) {
        site_t site = guest_site_of(strand->guest, crash->pcs[i]);
        if (site && crash->pcs[i] != crash->pcs[i - 1]) {
            text_add(text, "\n  called from ");
            text_add(text, native_site_words(strand->guest->native, site).text);
        }
    }
}

void crash_report(struct strand *strand)
{
    struct crash *crash = &strand->crash;
    struct thread *thread = strand->thread;
    strand->inside = true;
    if (strand->call.probing)
        host_fail(thread->host, FINDING_BAD_ARGUMENT, "%s: '%s' %s", strand->call.name,
                  strand->call.probing,
                  crash->address < NULL_PAGE_BYTES ? "is a NULL pointer"
                                                   : "reaches memory that the call cannot use");
    if (is_empty_loop(strand)) {
        strand_enter(crash->pcs[0]);
        poll_for_ever(strand);
    }
    /* The last store may be the one that failed. */
    strand->access.store.size_bytes = 0;
    strand_enter(crash->pc_count > 0 ? crash->pcs[0] : strand->access.block_pc);
    strand->guest->streams.finish(strand);
    struct text text = {0};
    describe(strand, &text);
    free(crash->description);
    crash->description = text.bytes; /* so that it is freed with the strand */
    host_fail(thread->host, FINDING_CRASH, "%s", crash->description);
}

void crash_now(const char *format, ...)
{
    struct strand *strand = running_strand;
    struct text text = {0};
    WITH_ARGUMENTS(format, text_vformat(&text, format, arguments));
    strand->crash.description = text.bytes;
    strand_leave(strand_enter(NULL)); /* a race that led to this is reported first */
    strand->crash.signal = SIGABRT;
    crash_find_calls(strand);
    strand_rescue(strand);
}

void crash_overflow(void)
{
    struct strand *strand = running_strand;
    strand->crash.signal = SIGSEGV;
    strand->crash.address = strand->stack_floor - 1;
    crash_find_calls(strand);
    strand_rescue(strand);
}

/* ---- The C library's ways to crash, and its signals ---- */

static _Noreturn void pe_abort(void)
{
    crash_now("it called abort");
}

static _Noreturn void pe_assert_fail(const char *condition)
{
    crash_now("the assertion `%s` failed", condition);
}

static _Noreturn void pe_stack_ruined(void)
{
    crash_now("it wrote past the end of an array on its stack");
}

static int pe_raise(int signal)
{
    if (signal != 0)
        crash_now("it sent itself signal %d (%s)", signal, strsignal(signal));
    return 0;
}

/* A PE knows no process but its own. */
static int pe_kill(pid_t process, int signal)
{
    (void)process;
    return pe_raise(signal);
}

static int pe_sigaction(int signal, const struct sigaction *action, struct sigaction *previous)
{
    (void)signal, (void)action;
    if (previous)
        *previous = (struct sigaction){.sa_handler = SIG_DFL};
    return 0;
}

const struct binding crash_bindings[] = {
    BIND(abort),
    BIND_AS("__assert_fail", pe_assert_fail),
    BIND_AS("__stack_chk_fail", pe_stack_ruined),
    BIND(raise),
    BIND(kill),
    BIND_AS("pthread_kill", pe_kill),
    BIND(sigaction),
    /* Signals belong to the simulator: a program's handlers and alarms are accepted, not used. */
    BIND_AS("signal", pe_succeed),
    BIND_AS("__sysv_signal", pe_succeed),
    BIND_AS("sigaltstack", pe_succeed),
    BIND_AS("sigprocmask", pe_succeed),
    BIND_AS("pthread_sigmask", pe_succeed),
    BIND_AS("alarm", pe_succeed),
    BIND_AS("setitimer", pe_succeed),
    {0},
};
