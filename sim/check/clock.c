#include "sim/check/clock.h"

#include "model/usually.h"
#include "sim/check/trie.h"

#include <string.h>

/*
 * PEs are at most one barrier apart, and a third epoch may be forming. A thread that stayed out of
 * even more barriers is taken to know the oldest one kept, which can hide a race but not invent
 * one.
 */
enum {
    EPOCHS_KEPT = 4
};

struct component {
    struct {
        uint32_t epoch, value;
    } history[EPOCHS_KEPT]; /* newest first */
};

uint32_t clocks_new_component(struct clocks *clocks)
{
    if (++clocks->component_count >= clocks->component_capacity) {
        size_t old_bytes = clocks->component_capacity * sizeof *clocks->components;
        clocks->component_capacity = 2 * clocks->component_capacity + 16;
        clocks->components = host_enlarge(clocks->host, clocks->components, old_bytes,
                                          clocks->component_capacity * sizeof *clocks->components);
    }
    return clocks->component_count;
}

static uint32_t value_in_epoch(const struct clocks *clocks, uint32_t component, uint32_t epoch)
{
    const struct component *known = &clocks->components[component];
    int i = 0;
    while (i < EPOCHS_KEPT - 1 && known->history[i].epoch > epoch)
        i++;
    return known->history[i].value;
}

struct forming_epoch {
    struct clocks *clocks;
    uint32_t number;
};

static void add_to_epoch(void *context, uint32_t component, uint32_t value)
{
    const struct forming_epoch *epoch = context;
    struct component *known = &epoch->clocks->components[component];
    if (value <= known->history[0].value)
        return;
    if (known->history[0].epoch < epoch->number)
        memmove(&known->history[1], &known->history[0],
                (EPOCHS_KEPT - 1) * sizeof known->history[0]);
    known->history[0].epoch = epoch->number;
    known->history[0].value = value;
}

void clocks_add_to_epoch(struct clocks *clocks, uint32_t epoch, const struct clock *clock)
{
    struct forming_epoch forming = {clocks, epoch};
    for (uint32_t i = 0; i < clock->count; i++)
        add_to_epoch(&forming, clock->recent[i].component, clock->recent[i].value);
    trie_visit(clock->older, epoch, add_to_epoch, &forming);
}

/* The count, if the component is not among the recent ones. */
static uint32_t position_of(const struct clock *clock, uint32_t component)
{
    uint32_t at = 0;
    while (at < clock->count && clock->recent[at].component != component)
        at++;
    return at;
}

inline bool clock_knows(const struct clocks *clocks, const struct clock *clock, struct stamp stamp)
{
    if (stamp.component == 0)
        return false;
    uint32_t at = position_of(clock, stamp.component);
    return (at < clock->count && clock->recent[at].value >= stamp.value) ||
           value_in_epoch(clocks, stamp.component, clock->epoch) >= stamp.value ||
           (clock->older && trie_value(clock->older, stamp.component) >= stamp.value);
}

static void age_recent_stamps(struct clocks *clocks, struct clock *clock)
{
    for (; clock->count > 0; clock->count--) {
        struct stamp stamp = clock->recent[clock->count - 1];
        if (stamp.value > value_in_epoch(clocks, stamp.component, clock->epoch))
            clock->older = trie_raise(clocks->host, clock->older, stamp.component, stamp.value);
    }
}

inline void clock_learn(struct clocks *clocks, struct clock *clock, struct stamp stamp)
{
    if (stamp.component == 0 || stamp.value == 0)
        return;
    uint32_t at = position_of(clock, stamp.component);
    if (at < clock->count) {
        if (clock->recent[at].value < stamp.value)
            clock->recent[at] = stamp;
        return;
    }
    if (clock->older && trie_value(clock->older, stamp.component) >= stamp.value)
        return;
    if (clock->count == RECENT_STAMPS)
        age_recent_stamps(clocks, clock);
    clock->recent[clock->count++] = stamp;
}

inline void clock_join(struct clocks *clocks, struct clock *clock, const struct clock *other)
{
    if (clock->epoch < other->epoch)
        clock->epoch = other->epoch;
    if (RARELY(other->older))
        clock->older = trie_join(clocks->host, clock->older, other->older);
    if (clock->count == 0) {
        clock->count = other->count;
        memcpy(clock->recent, other->recent, sizeof clock->recent);
        return;
    }
    for (uint32_t i = 0; i < other->count; i++)
        clock_learn(clocks, clock, other->recent[i]);
}

void clock_restart(struct clocks *clocks, struct clock *clock, uint32_t epoch)
{
    if (RARELY(clock->older))
        trie_release(clocks->host, clock->older);
    clock->older = NULL;
    clock->count = 0;
    clock->epoch = epoch;
}
