/* The report on a run that cannot move, or never stops: what each thread waits for. */
#include "model/arithmetic.h"
#include "model/collective.h"
#include "model/mkey/protocol.h"
#include "sim/check/cause.h"
#include "sim/check/check.h"
#include "sim/check/words.h"

#include <inttypes.h>

enum {
    MOST_ROWS = 12,
    MOST_NAMED_PES = 4
};

/* The members that have not reached a collective. Most threads are stuck in the same one. */
struct absentees {
    uint64_t group, sequence;
    int pes[MOST_NAMED_PES];
    int count;
};

struct report {
    struct world *world;
    struct text rows;
    struct absentees absent;
    int row_count;
    bool waits_for_key;
    bool names_fault; /* a row blames a crash or a lost message */
};

static const struct absentees *find_absentees(struct report *report, const struct thread *thread)
{
    const struct thread_activity *doing = thread_activity(thread);
    struct absentees *absent = &report->absent;
    if (absent->group == doing->group.id && absent->sequence == doing->sequence)
        return absent;
    *absent = (struct absentees){.group = doing->group.id, .sequence = doing->sequence};
    for (int rank = 0; rank < doing->group.size; rank++) {
        int pe = group_pe_at(&doing->group, rank);
        if (collective_count(pe_view(report->world, pe).runtime, doing->group.id) >=
            doing->sequence)
            continue;
        if (absent->count < MOST_NAMED_PES)
            absent->pes[absent->count] = pe;
        absent->count++;
    }
    return absent;
}

static void describe_collective(struct text *text, struct report *report,
                                const struct thread *thread)
{
    const struct absentees *absent = find_absentees(report, thread);
    if (absent->count == 0) {
        text_format(text, "waits for a message from PE %d", thread_activity(thread)->wait.peer);
        return;
    }
    text_format(text, "waits for PE%s", absent->count > 1 ? "s" : "");
    for (int i = 0; i < absent->count && i < MOST_NAMED_PES; i++)
        text_format(text, "%s %d", i > 0 ? "," : "", absent->pes[i]);
    if (absent->count > MOST_NAMED_PES)
        text_format(text, " and %d more", absent->count - MOST_NAMED_PES);
}

static void describe_watch(struct text *text, struct world *world, const struct thread *thread)
{
    const struct thread_activity *doing = thread_activity(thread);
    text_add(text, doing->wait.reason == WAIT_POLL ? "polls, and waits for " : "waits for ");
    if (!doing->watched) {
        text_add(text, "memory to change");
        return;
    }
    words_place(text, world, doing->watched);
    if (doing->watched->owner != thread->pe)
        text_format(text, " on PE %d", doing->watched->owner);
    text_add(text, " to change");
    words_element(text, world, doing->watched);
    if (doing->watched->region != NONE && !world_job(world)->program->native)
        text_format(text, " (it is %" PRId64 ")",
                    (int64_t)word_load(doing->watched->bytes, sizeof(int64_t)));
}

static void describe_wait(struct text *text, struct report *report, const struct thread *thread)
{
    const struct thread_activity *doing = thread_activity(thread);
    static const char *const plain[WAIT_REASON_COUNT] = {
        [WAIT_QUIET] = "waits for its puts and atomics to complete",
        [WAIT_REVOKE] = "waits for its peers to give up its key",
        [WAIT_FRAGMENT] = "waits for a free fragment",
        [WAIT_SLOT] = "waits for an outstanding-operation slot",
        [WAIT_MUTEX] = "waits for another of its threads",
        [WAIT_TEAM] = "waits for the threads or tasks of its OpenMP team",
        [WAIT_IDLE] = "waits for a parallel region",
        [WAIT_JOIN] = "waits for its threads to end",
        [WAIT_LOCK] = "waits for the next PE in the lock's queue to show itself",
    };
    const struct wait *wait = &doing->wait;
    if (thread_has_crashed(thread))
        text_format(text, "has crashed (fault, line %d)",
                    faults_crash_line(report->world, thread->pe));
    else if (doing->endless)
        text_add(text, "is in a loop that nothing can end");
    else if (doing->state != TASK_BLOCKED)
        text_add(text, "is still running");
    else if (wait->reason == WAIT_KEY)
        text_format(text, "waits for the %s key of PE %d",
                    segment_kind_names[thread->runtime->memheap.segments[wait->segment].kind],
                    wait->peer);
    else if (wait->reason == WAIT_REPLY)
        text_format(text, "waits for the answer of PE %d", wait->peer);
    else if (wait->reason == WAIT_LOCK && wait->peer != NONE)
        text_format(text, "waits for PE %d to pass the lock on", wait->peer);
    else if (wait->reason == WAIT_COLLECTIVE)
        describe_collective(text, report, thread);
    else if (wait->reason == WAIT_VALUE || wait->reason == WAIT_POLL)
        describe_watch(text, report->world, thread);
    else
        text_add(text, plain[wait->reason]);
}

void check_describe_wait(struct text *text, const struct thread *thread)
{
    describe_wait(text, &(struct report){.world = thread->world}, thread);
}

/* ---- The report ---- */

static struct origin origin_of(const struct thread *thread)
{
    return (struct origin){thread_activity(thread)->op, thread->site, thread->pe};
}

static void add_row(struct report *report, const struct thread *thread, const char *description)
{
    enum {
        WAIT_COLUMN = 40
    };
    struct text *rows = &report->rows;
    text_add(rows, "\n  ");
    size_t start = rows->length;
    words_thread(rows, thread->pe, thread->number);
    text_add(rows, "  ");
    if (thread->site) {
        words_site(rows, world_job(report->world), thread->site);
        text_add(rows, "  ");
        words_whole_source(rows, world_job(report->world), thread->site);
    } else if (thread_activity(thread)->op) {
        text_add(rows, call_kind_names[thread_activity(thread)->call_kind]);
    }
    int width = (int)(rows->length - start);
    text_format(rows, "%*s%s", width < WAIT_COLUMN - 2 ? WAIT_COLUMN - width : 2, "", description);

    struct text cause = {0};
    report->names_fault |= cause_describe(&cause, thread);
    if (cause.length > 0)
        text_format(rows, "\n        %s", text_string(&cause));
    text_free(&cause);
}

static void tell_blocked(struct report *report, const struct thread *thread,
                         const char *description)
{
    const struct thread_activity *doing = thread_activity(thread);
    bool blocked = doing->state == TASK_BLOCKED && !thread_has_crashed(thread);
    struct event event = {EVENT_BLOCKED,
                          .blocked = {blocked ? doing->wait.reason : WAIT_COMPUTE,
                                      blocked ? doing->wait.peer : NONE, description}};
    const struct absentees *absent =
        blocked && doing->wait.reason == WAIT_COLLECTIVE ? find_absentees(report, thread) : NULL;
    int count =
        absent && absent->count > 0 ? (int)smaller((uint64_t)absent->count, MOST_NAMED_PES) : 0;
    for (int i = 0; i < count || i == 0; i++) {
        if (count > 0)
            event.blocked.peer = absent->pes[i];
        world_emit(report->world, &event, thread->pe, thread->number, origin_of(thread));
    }
}

/* Threads that only wait for other threads say least about the cause. */
static int relevance_of(const struct thread *thread)
{
    const struct thread_activity *doing = thread_activity(thread);
    if (thread_has_crashed(thread))
        return 1;
    if (doing->endless)
        return 5;
    if (doing->state == TASK_BLOCKED && doing->wait.reason == WAIT_IDLE)
        return NONE; /* it is left out */
    if (doing->state != TASK_BLOCKED)
        return thread == world_running_thread(thread->world) ? 5 : 4;
    if (doing->wait.reason == WAIT_COLLECTIVE || doing->wait.reason == WAIT_JOIN ||
        doing->wait.reason == WAIT_TEAM)
        return 0;
    return doing->wait.reason == WAIT_KEY ? 3 : 2;
}

/* Lists the threads, those that matter most first. Returns the first that has not crashed. */
static const struct thread *list_threads(struct report *report)
{
    struct world *world = report->world;
    const struct thread *first = NULL;
    struct text description = {0};
    for (int relevance = 5; relevance >= 0; relevance--) {
        for (int pe = 0; pe < world_settings(world)->config.pes; pe++) {
            for (const struct thread *thread = pe_view(world, pe).threads; thread;
                 thread = thread_next(thread)) {
                if (thread_activity(thread)->state == TASK_DONE ||
                    relevance_of(thread) != relevance)
                    continue;
                text_clear(&description);
                describe_wait(&description, report, thread);
                tell_blocked(report, thread, text_string(&description));
                if (report->row_count++ < MOST_ROWS)
                    add_row(report, thread, text_string(&description));
                report->waits_for_key |= relevance == 3;
                if (!first && relevance != 1)
                    first = thread;
            }
        }
    }
    text_free(&description);
    if (report->row_count > MOST_ROWS)
        text_format(&report->rows, "\n  and %d more, which `viz --view waits` shows",
                    report->row_count - MOST_ROWS);
    return first ? first : pe_view(world, 0).threads;
}

static _Noreturn void fail(struct world *world, enum finding_kind kind, struct text *message,
                           const char *advice)
{
    struct report report = {.world = world};
    const struct thread *first = list_threads(&report);
    words_thread(message, first->pe, first->number);
    text_add(message, " ");
    describe_wait(message, &report, first);
    text_add(message, text_string(&report.rows));
    text_free(&report.rows);
    if (!report.names_fault)
        faults_describe(message, world, "  ");

    if (!advice && report.waits_for_key)
        advice = world_settings(world)->config.protocol->if_stuck;
    if (advice)
        text_format(message, CURE("\n  %s"), advice);
    world_add_finding(world, kind, origin_of(first), message);
    world_stop(world, RUN_FAILED);
}

void check_deadlock(struct world *world)
{
    bool stuck = false;
    for (int pe = 0; world_live_threads(world) > 0 && pe < world_settings(world)->config.pes;
         pe++) {
        for (const struct thread *thread = pe_view(world, pe).threads; thread;
             thread = thread_next(thread)) {
            if (thread_activity(thread)->state == TASK_DONE || thread_has_crashed(thread) ||
                relevance_of(thread) == NONE)
                continue;
            if (thread_activity(thread)->endless)
                fail(world, FINDING_LIVELOCK, &(struct text){0}, NULL);
            stuck = true;
        }
    }
    if (stuck) {
        struct text message = {0};
        text_add(&message, "nothing can move: ");
        fail(world, FINDING_DEADLOCK, &message, NULL);
    }
}

void check_cycle(struct world *world)
{
    struct text message = {0};
    text_add(&message, "the last steps led back to the same state, and can repeat for ever though "
                       "all that can move has its turn: ");
    fail(world, FINDING_LIVELOCK, &message,
         "Have a thread that fails wait for a change before it writes again, or let them back off "
         "for different times.");
}

#define LIMIT_ADVICE "If the program is only long, raise the limit: --set max-steps=N"
#define LOCK_STEP_ADVICE                                                                    \
    "Nothing varies in this run, so they stay in step. Jitter would break that: try --set " \
    "jitter=1us. `pgasim explore` tells which orders let them out, if any does."

void check_livelock(struct world *world)
{
    struct text message = {0};
    struct lock_step step = world_lock_step(world);
    if (step.is_endless) {
        text_format(&message,
                    "%d PEs retry in lock step for ever, and every %s all is as it was: ", step.pes,
                    format_time(step.period_ns).text);
        fail(world, FINDING_LIVELOCK, &message, LOCK_STEP_ADVICE);
    }
    text_format(&message, "no end after the limit of %" PRIu64 " steps (max-steps): ",
                world_settings(world)->max_steps);
    fail(world, FINDING_LIVELOCK, &message,
         step.pes > 0 ? "Some PEs seem to retry in lock step: when last watched, they kept doing "
                        "the same at the same times.\n  " LOCK_STEP_ADVICE "\n  " LIMIT_ADVICE
                      : LIMIT_ADVICE);
}
