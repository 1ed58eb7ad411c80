/*
 * A protocol's state machines are tables. The code steps through them, and the state diagram and
 * the coverage report are made from the same rows.
 */
#ifndef MODEL_MACHINE_H
#define MODEL_MACHINE_H

#include "model/arithmetic.h"

#include <stddef.h>

struct runtime;

struct rule {
    int from, event, to;
    const char *description;
    void (*action)(struct runtime *runtime, void *subject); /* or NULL */
};

/* A machine starts in state 0, which its first rule leaves. */
struct machine {
    const char *name;
    const char *const *state_names;
    const char *const *event_names;
    const struct rule *rules;
    size_t rule_count;
};

/* One instance of a machine, and the key that it is about. */
struct instance {
    int state;
    int peer, segment;
};

/*
 * Enters the next state and then runs the rule's action on `subject`. An event for which the
 * current state has no rule is an `invariant` finding.
 */
void machine_step(struct runtime *runtime, const struct machine *machine, struct instance *instance,
                  int event, void *subject);

#endif
