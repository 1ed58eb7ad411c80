#include "model/machine.h"

#include "model/runtime.h"

static const struct rule *find_rule(const struct machine *machine, int state, int event)
{
    for (size_t i = 0; i < machine->rule_count; i++)
        if (machine->rules[i].from == state && machine->rules[i].event == event)
            return &machine->rules[i];
    return NULL;
}

void machine_step(struct runtime *runtime, const struct machine *machine, struct instance *instance,
                  int event, void *subject)
{
    const struct rule *rule = find_rule(machine, instance->state, event);
    if (!rule)
        host_fail(runtime->host, FINDING_INVARIANT,
                  "PE %d's %s machine has no rule for '%s' in state '%s'", runtime->me,
                  machine->name, machine->event_names[event],
                  machine->state_names[instance->state]);

    instance->state = rule->to;
    host_emit(runtime->host,
              &(struct event){EVENT_TRANSITION,
                              .transition = {machine, rule, instance->peer, instance->segment}});
    if (rule->action)
        rule->action(runtime, subject);
}
