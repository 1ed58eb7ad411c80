#include "sim/plugin/visit.h"

#include "sim/program/watch/watch.h"
#include "traces/support/file.h"

#include <signal.h>
#include <stdio.h>

enum {
    NULL_PAGE_BYTES = 4096,
    MOST_BLOCKS = 1 << 22 /* in one visit, between two waits */
};

_Thread_local struct visit *current_visit;

static void touch(const struct pg_runtime *pe)
{
    host_touch(pe->runtime->host, STATE_NAME(STATE_PLUGIN, 0), TOUCH_WRITE);
}

void visit_resume(struct visit *visit)
{
    crash_prepare_thread();
    touch(visit->pe);
    current_visit = visit;
}

struct visit *visit_pause(const struct pg_runtime *pe)
{
    struct visit *visit = current_visit;
    if (pe != visit->pe)
        visit_fail(visit, FINDING_BAD_ARGUMENT, "passes a runtime that is not its own");
    current_visit = NULL;
    touch(pe);
    return visit;
}

/* ---- Blame ---- */

struct phrase visit_place(const struct plugin *plugin, uintptr_t pc)
{
    const struct lines *lines = &plugin->image.lines;
    site_t site = pc ? lines_site_at(lines, pc - 1 - (uintptr_t)plugin->base) : 0;
    if (!site)
        return format_phrase("%s", plugin->protocol.name);
    return format_phrase("%s:%d", path_name(lines->files.items[SITE_FILE(site)].name),
                         SITE_LINE(site));
}

void visit_fail(struct visit *visit, enum finding_kind kind, const char *format, ...)
{
    const struct pg_runtime *pe = visit->pe;
    char words[512];
    WITH_ARGUMENTS(format, vsnprintf(words, sizeof words, format, arguments));
    current_visit = NULL;
    host_fail(pe->runtime->host, kind, "protocol %s on PE %d %s (in its `%s`, at %s)",
              pe->plugin->protocol.name, pe->runtime->me, words, visit->hook,
              visit_place(pe->plugin, visit->pc).text);
}

void visit_check_key(struct visit *visit, int peer, int segment)
{
    const struct runtime *runtime = visit->pe->runtime;
    if (peer < 0 || peer >= runtime->config->pes || peer == runtime->me)
        visit_fail(visit, FINDING_BAD_PE, "names PE %d, which is not a peer", peer);
    if (segment < 0 || segment >= MAX_SEGMENTS)
        visit_fail(visit, FINDING_BAD_ARGUMENT, "names segment %d, but the numbers are 0 to %d",
                   segment, MAX_SEGMENTS - 1);
}

/* ---- Crashes ---- */

static const int caught[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
static struct sigaction displaced[NSIG];

/* A C program's handler lies on top of this one, and lets through what is not the program's. */
static void on_signal(int signal, siginfo_t *information, void *context)
{
    (void)context;
    struct visit *visit = current_visit;
    if (visit) {
        visit->signal = signal;
        visit->address =
            information->si_code == SI_KERNEL ? UINTPTR_MAX : (uintptr_t)information->si_addr;
        siglongjmp(visit->rescue, 1);
    }
    sigaction(signal, &displaced[signal], NULL);
    if (information->si_code <= 0)
        raise(signal);
}

void visit_catch_signals(void)
{
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        sigaction(caught[i], &action, &displaced[caught[i]]);
}

static _Noreturn void fail_endless(struct visit *visit)
{
    visit_fail(visit, FINDING_LIVELOCK, "loops, and neither waits nor returns");
}

void visit_report_crash(struct visit *visit)
{
    const struct image *image = &visit->pe->plugin->image;
    uint64_t offset = visit->address - (uintptr_t)visit->pe->plugin->base;
    for (size_t i = 0; visit->signal == SIGILL && i < image->empty_loops.count; i++)
        if (offset == image->empty_loops.items[i])
            fail_endless(visit);
    const struct variable *variable = image_variable_at(image, offset);
    if (visit->signal == SIGSEGV && variable)
        visit_fail(visit, FINDING_CRASH,
                   "writes to the global variable '%s', which all PEs and all runs would share; "
                   "keep it in pg_state",
                   variable->name);
    const char *cause = "an illegal instruction, or an abort";
    if (visit->signal == SIGFPE)
        cause = "an integer division by zero";
    else if (visit->signal == SIGSEGV || visit->signal == SIGBUS)
        cause = visit->address < NULL_PAGE_BYTES ? "a NULL pointer"
                                                 : "a bad pointer, or a stack overflow";
    visit_fail(visit, FINDING_CRASH, "crashes by %s", cause);
}

static void hook_block(void)
{
    current_visit->pc = CALLED_FROM;
    current_visit->pe->runtime->key_changes++;
    if (++current_visit->blocks > MOST_BLOCKS)
        fail_endless(current_visit);
}

static _Noreturn void pe_assert_fail(const char *condition)
{
    current_visit->pc = CALLED_FROM;
    visit_fail(current_visit, FINDING_CRASH, "fails the assertion `%s`", condition);
}

static _Noreturn void pe_abort(void)
{
    current_visit->pc = CALLED_FROM;
    visit_fail(current_visit, FINDING_CRASH, "aborts");
}

const struct binding visit_bindings[] = {
    BIND_AS("__sanitizer_cov_trace_pc", hook_block),
    BIND_AS("__assert_fail", pe_assert_fail),
    BIND_AS("__stack_chk_fail", pe_abort),
    BIND_AS("exit", pe_abort),
    BIND(abort),
    {0},
};
