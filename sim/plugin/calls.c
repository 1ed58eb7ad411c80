/* A plug-in's calls about its PE, the built-in protocols, waiting, timers and its machines. */
#include "model/collective.h"
#include "model/mkey/layout.h"
#include "model/mkey/modex.h"
#include "model/mkey/uses.h"
#include "sim/plugin/visit.h"

#include <string.h>

/* ---- The PE ---- */

static const struct runtime *model_of(struct pg_runtime *pe)
{
    visit_resume(visit_pause(pe));
    return pe->runtime;
}

int pg_me(struct pg_runtime *runtime)
{
    return model_of(runtime)->me;
}

int pg_pes(struct pg_runtime *runtime)
{
    return model_of(runtime)->config->pes;
}

int pg_segments(struct pg_runtime *runtime)
{
    return model_of(runtime)->memheap.segment_count;
}

void *pg_state(struct pg_runtime *runtime)
{
    model_of(runtime);
    return runtime->state;
}

static void check_own_segment(struct visit *visit, int segment)
{
    if (segment < 0 || segment >= visit->pe->runtime->memheap.segment_count)
        visit_fail(visit, FINDING_BAD_ARGUMENT, "names segment %d, which its PE lacks", segment);
}

uint64_t pg_generation(struct pg_runtime *runtime, int segment)
{
    struct visit *visit = visit_pause(runtime);
    check_own_segment(visit, segment);
    host_touch(runtime->runtime->host, STATE_NAME(STATE_REGISTRATION, 0), TOUCH_READ);
    visit_resume(visit);
    return runtime->runtime->memheap.segments[segment].generation;
}

uint64_t pg_setting(struct pg_runtime *runtime, const char *name)
{
    const char *settings =
        (const char *)model_of(runtime)->config - offsetof(struct settings, config);
    heap_probe_string(name);
    const struct setting *setting =
        setting_find_in(runtime->plugin->settings.items, name, strlen(name));
    if (!setting)
        setting = setting_find_in(settings_table, name, strlen(name));
    if (!setting || setting->type != SETTING_NUMBER)
        visit_fail(current_visit, FINDING_BAD_ARGUMENT,
                   "asks for '%.40s', which is not a setting with a number", name);
    return setting_number(setting, settings + setting->offset);
}

/* ---- Calls that may wait ---- */

static struct visit *pause_to_wait(struct pg_runtime *pe, const char *call)
{
    struct visit *visit = visit_pause(pe);
    if (!visit->may_wait)
        visit_fail(visit, FINDING_INVARIANT, "calls %s where it must not wait", call);
    visit->blocks = 0;
    return visit;
}

static struct visit *pause_at_start_up(struct pg_runtime *pe, const char *call)
{
    struct visit *visit = pause_to_wait(pe, call);
    if (strcmp(visit->hook, "exchange") != 0)
        visit_fail(visit, FINDING_INVARIANT, "calls %s after start-up", call);
    return visit;
}

/* The search takes what follows a collective's wait to matter to nobody, until the next yield. */
static void resume_after_collective(struct visit *visit)
{
    host_yield(visit->pe->runtime->host);
    visit_resume(visit);
}

void pg_exchange(struct pg_runtime *runtime)
{
    struct visit *visit = pause_at_start_up(runtime, "pg_exchange");
    struct runtime *model = runtime->runtime;
    if (runtime->has_exchanged)
        visit_fail(visit, FINDING_INVARIANT, "calls pg_exchange twice");
    runtime->has_exchanged = true;
    if (runtime->plugin->wrapped)
        runtime->plugin->wrapped->exchange(model);
    else if (model->config->exchange == EXCHANGE_ALLGATHER)
        modex_exchange(model, NULL, 0);
    else
        collective_sync(model, group_world(model), START_UP_SIGNATURE);
    resume_after_collective(visit);
}

void pg_compare_layouts(struct pg_runtime *runtime)
{
    struct visit *visit = pause_at_start_up(runtime, "pg_compare_layouts");
    layout_compare(runtime->runtime);
    resume_after_collective(visit);
}

static const struct protocol *wrapped_by(struct visit *visit)
{
    if (!visit->pe->plugin->wrapped)
        visit_fail(visit, FINDING_INVARIANT, "calls the protocol that it wraps, but wraps none");
    return visit->pe->plugin->wrapped;
}

enum pg_result pg_wrapped_fetch(struct pg_runtime *runtime, int peer, int segment)
{
    struct visit *visit = pause_to_wait(runtime, "pg_wrapped_fetch");
    visit_check_key(visit, peer, segment);
    check_own_segment(visit, segment);
    enum fetch_result result = FETCH_OK;
    /* It may be fetching ahead, and the built-in protocols count on a pin. */
    uses_count(runtime->runtime, peer, segment, USE_WANTED, 1);
    if (!cache_find(runtime->runtime, peer, segment))
        result = wrapped_by(visit)->fetch(runtime->runtime, peer, segment);
    uses_count(runtime->runtime, peer, segment, USE_WANTED, -1);
    visit->wrapped_results |= 1U << result;
    visit_resume(visit);
    return (enum pg_result)result;
}

void pg_wrapped_revoke(struct pg_runtime *runtime, int segment)
{
    struct visit *visit = pause_to_wait(runtime, "pg_wrapped_revoke");
    check_own_segment(visit, segment);
    if (wrapped_by(visit)->revoke)
        wrapped_by(visit)->revoke(runtime->runtime, segment);
    visit_resume(visit);
}

void pg_wait(struct pg_runtime *runtime, int peer, int segment)
{
    struct visit *visit = pause_to_wait(runtime, "pg_wait");
    bool revokes = strcmp(visit->hook, "revoke") == 0;
    if (!revokes)
        visit_check_key(visit, peer, segment);
    check_own_segment(visit, segment);
    host_wait(runtime->runtime->host, &runtime->woken, NULL,
              (struct wait){revokes ? WAIT_REVOKE : WAIT_KEY, revokes ? NONE : peer, segment,
                            .progress = true});
    visit_resume(visit);
}

void pg_wake(struct pg_runtime *runtime)
{
    struct visit *visit = visit_pause(runtime);
    host_broadcast(runtime->runtime->host, &runtime->woken);
    visit_resume(visit);
}

/* ---- Timers ---- */

void pg_timer_start(struct pg_runtime *runtime, uint64_t timer, uint64_t delay_ns)
{
    struct visit *visit = visit_pause(runtime);
    struct host *host = runtime->runtime->host;
    if (!runtime->plugin->declared->expired)
        visit_fail(visit, FINDING_INVARIANT, "starts a timer, but has no `expired`");
    struct plugin_timer *own = table_obtain(host, &runtime->timers, timer, sizeof *own);
    own->number = timer;
    own->timer.expire = hooks_expire;
    own->timer.name = STATE_NAME(STATE_PLUGIN, 0);
    host_timer_start(host, &own->timer, delay_ns);
    visit_resume(visit);
}

void pg_timer_stop(struct pg_runtime *runtime, uint64_t timer)
{
    struct visit *visit = visit_pause(runtime);
    struct plugin_timer *own = table_find(&runtime->timers, timer);
    if (own)
        host_timer_stop(runtime->runtime->host, &own->timer);
    visit_resume(visit);
}

/* ---- State machines ---- */

static const struct plugin_machine *find_machine(struct pg_runtime *pe,
                                                 const struct pg_machine *declared,
                                                 const struct pg_instance *instance,
                                                 const char *word)
{
    model_of(pe);
    heap_probe(instance, sizeof *instance);
    heap_probe_string(word);
    FOR_EACH (const struct plugin_machine, machine, pe->plugin->machines) {
        if (machine->declared != declared)
            continue;
        if ((size_t)instance->state >= machine->states.count)
            visit_fail(current_visit, FINDING_INVARIANT, "has an instance of '%s' in no state",
                       declared->name);
        return machine;
    }
    visit_fail(current_visit, FINDING_BAD_ARGUMENT, "uses a machine that is not in its `machines`");
}

void pg_step(struct pg_runtime *runtime, const struct pg_machine *machine,
             struct pg_instance *instance, const char *event, void *subject)
{
    const struct plugin_machine *own = find_machine(runtime, machine, instance, event);
    const char *state = own->states.items[instance->state];
    const struct pg_rule *rule = machine->rules;
    while (rule->from && (strcmp(rule->from, state) != 0 || strcmp(rule->event, event) != 0))
        rule++;
    if (!rule->from)
        visit_fail(current_visit, FINDING_INVARIANT,
                   "has no rule for '%.40s' in state '%s' of its %s machine", event, state,
                   machine->name);
    struct instance stepped = {instance->state, instance->peer, instance->segment};
    struct visit *visit = visit_pause(runtime);
    machine_step(runtime->runtime, &own->machine, &stepped,
                 own->rules.items[rule - machine->rules].event, NULL);
    visit_resume(visit);
    instance->state = stepped.state;
    if (rule->action)
        rule->action(runtime, subject);
}

bool pg_is(struct pg_runtime *runtime, const struct pg_machine *machine,
           const struct pg_instance *instance, const char *state)
{
    const struct plugin_machine *own = find_machine(runtime, machine, instance, state);
    for (size_t i = 0; i < own->states.count; i++)
        if (strcmp(own->states.items[i], state) == 0)
            return (size_t)instance->state == i;
    visit_fail(current_visit, FINDING_BAD_ARGUMENT, "has no state '%.40s' in its %s machine", state,
               machine->name);
}

const struct binding call_bindings[] = {
    BIND_CALL(pg_me),
    BIND_CALL(pg_pes),
    BIND_CALL(pg_segments),
    BIND_CALL(pg_state),
    BIND_CALL(pg_generation),
    BIND_CALL(pg_setting),
    BIND_CALL(pg_exchange),
    BIND_CALL(pg_compare_layouts),
    BIND_CALL(pg_wrapped_fetch),
    BIND_CALL(pg_wrapped_revoke),
    BIND_CALL(pg_wait),
    BIND_CALL(pg_wake),
    BIND_CALL(pg_timer_start),
    BIND_CALL(pg_timer_stop),
    BIND_CALL(pg_step),
    BIND_CALL(pg_is),
    {0},
};
