/* The event stream: stamping events, findings and calls, and handing them to listeners. */
#include "sim/core/network.h"
#include "sim/core/world.h"
#include "traces/support/text.h"

#include <assert.h>
#include <string.h>

void world_listen(struct world *world, struct listener listener)
{
    assert(world->listener_count < MAX_LISTENERS);
    for (uint64_t kinds = listener.kinds; kinds; kinds &= kinds - 1)
        world->audiences[__builtin_ctzll(kinds)] |= 1U << world->listener_count;
    world->listeners[world->listener_count++] = listener;
}

struct origin host_origin(const struct host *host)
{
    const struct world *world = host->world;
    if (world->handler)
        return *world->handler;
    if (world->acting)
        return (struct origin){world->acting->activity.op, world->acting->thread.site,
                               host_pe(host)};
    return (struct origin){.pe = host_pe(host)};
}

inline void world_emit(struct world *world, struct event *event, int pe, int thread,
                       struct origin origin)
{
    event->pe = pe;
    event->thread = thread;
    event->time_ns = world->now_ns;
    event->origin = origin;
    event->calls = world->acting && !world->handler ? world->acting->thread.calls : NULL;
    for (unsigned audience = world->audiences[event->kind]; audience; audience &= audience - 1) {
        const struct listener *listener = &world->listeners[__builtin_ctz(audience)];
        listener->hear(listener->context, event);
    }
}

static inline void tell_listeners(struct host *host, struct event *event)
{
    struct world *world = host->world;
    world_emit(world, event, host_pe(host), world_thread_number(world), host_origin(host));
}

inline void host_emit(struct host *host, struct event *event)
{
    host_tally(host, event);
    if (host->world->audiences[event->kind])
        tell_listeners(host, event);
}

/* ---- Findings ---- */

/* Copies a message without the marks around its cures; or without the cures too. */
static void copy_message(char *copy, const char *message, enum cures cures)
{
    char *end = copy;
    bool is_hidden = false;
    while (*message) {
        bool starts = string_starts_with(message, CURE_START);
        if (starts || string_starts_with(message, CURE_END)) {
            is_hidden = starts && cures == CURES_OFF;
            message += strlen(starts ? CURE_START : CURE_END);
            if (is_hidden && end > copy && end[-1] == '\n')
                end--;
        } else if (is_hidden) {
            message++;
        } else {
            *end++ = *message++;
        }
    }
    *end = '\0';
}

void world_add_finding(struct world *world, enum finding_kind kind, struct origin origin,
                       struct text *message)
{
    world_add_paired_finding(world, kind, origin, 0, message);
}

void world_add_paired_finding(struct world *world, enum finding_kind kind, struct origin origin,
                              site_t other_site, struct text *message)
{
    char *kept = host_alloc(&world->hosts[origin.pe], message->length + 1);
    copy_message(kept, text_string(message), world->settings->cures);
    text_free(message);
    *ARRAY_PUSH(world->result.findings) =
        (struct finding){kind, origin.pe, origin.site, world->now_ns, kept, other_site, false};
    world_emit(
        world,
        &(struct event){EVENT_FINDING,
                        .finding = {kind, kept, world->acting && !world->handler, other_site}},
        origin.pe, world_thread_number(world), origin);
}

void host_fail(struct host *host, enum finding_kind kind, const char *format, ...)
{
    struct text message = {0};
    WITH_ARGUMENTS(format, text_vformat(&message, format, arguments));
    faults_describe(&message, host->world, "");
    world_add_finding(host->world, kind, host_origin(host), &message);
    world_stop(host->world, RUN_FAILED);
}

void host_report(struct host *host, enum finding_kind kind, const char *format, ...)
{
    struct text message = {0};
    WITH_ARGUMENTS(format, text_vformat(&message, format, arguments));
    world_add_finding(host->world, kind, host_origin(host), &message);
}

/* ---- Calls ---- */

/* A call made within another is part of it. */
inline void host_call_begin(struct host *host, const struct call *call)
{
    struct task *task = host_task(host);
    if (task->call_depth++ > 0)
        return;
    digest_learn(host->world, 0);
    task->activity.op = ++host->world->result.ops;
    task->activity.call_kind = call->kind;
    task->activity.call_detail = call->detail;
    if (world_wants(host->world, EVENT_CALL_BEGIN))
        host_emit(host, &(struct event){EVENT_CALL_BEGIN, .call = call});
}

inline void host_call_end(struct host *host, const int64_t *value)
{
    struct task *task = host_task(host);
    if (--task->call_depth > 0)
        return;
    if (world_wants(host->world, EVENT_CALL_END))
        host_emit(host,
                  &(struct event){EVENT_CALL_END, .result = {value != NULL, value ? *value : 0}});
    task->activity.op = 0;
}

/* ---- What the program says ---- */

void thread_print(struct thread *thread, const char *line)
{
    host_emit(thread->host, &(struct event){EVENT_OUTPUT, .text = line});
}

void thread_print_error(struct thread *thread, const char *line)
{
    host_emit(thread->host, &(struct event){EVENT_ERROR_OUTPUT, .text = line});
}

void thread_note(struct thread *thread, const char *text)
{
    host_emit(thread->host, &(struct event){EVENT_NOTE, .text = text});
}

void thread_observe(struct thread *thread, const char *name, int64_t value)
{
    /* If two threads observe one name, the last one counts. */
    if (thread->host->task_count > 1)
        host_touch(thread->host, STATE_NAME(STATE_THREADS, UINT32_MAX), TOUCH_WRITE);
    *ARRAY_PUSH(thread->world->result.observations) = (struct observation){thread->pe, name, value};
    host_emit(thread->host, &(struct event){EVENT_OBSERVE, .observation = {name, value}});
}
