#include "sim/check/clock.h"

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

/* Moves an array into a larger block. */
static void *enlarge(struct host *host, void *items, uint32_t *capacity, uint32_t wanted,
                     size_t item_bytes)
{
    uint32_t old = *capacity;
    *capacity = wanted > 2 * old + 4 ? wanted : 2 * old + 4;
    void *larger = host_alloc(host, *capacity * item_bytes);
    if (items)
        memcpy(larger, items, old * item_bytes);
    host_free(host, items, old * item_bytes);
    return larger;
}

uint32_t clocks_new_component(struct clocks *clocks)
{
    if (++clocks->component_count >= clocks->component_capacity)
        clocks->components = enlarge(clocks->host, clocks->components, &clocks->component_capacity,
                                     16, sizeof *clocks->components);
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

void clocks_add_to_epoch(struct clocks *clocks, uint32_t epoch, const struct clock *clock)
{
    for (uint32_t i = 0; i < clock->count; i++) {
        struct component *known = &clocks->components[clock->stamps[i].component];
        if (clock->stamps[i].value <= known->history[0].value)
            continue;
        if (known->history[0].epoch < epoch)
            memmove(&known->history[1], &known->history[0],
                    (EPOCHS_KEPT - 1) * sizeof known->history[0]);
        known->history[0].epoch = epoch;
        known->history[0].value = clock->stamps[i].value;
    }
}

/* Where the component is, or would go. */
static uint32_t position_of(const struct clock *clock, uint32_t component)
{
    uint32_t low = 0;
    uint32_t high = clock->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (clock->stamps[middle].component < component)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool clock_knows(const struct clocks *clocks, const struct clock *clock, struct stamp stamp)
{
    if (stamp.component == 0)
        return false;
    uint32_t at = position_of(clock, stamp.component);
    if (at < clock->count && clock->stamps[at].component == stamp.component &&
        clock->stamps[at].value >= stamp.value)
        return true;
    return value_in_epoch(clocks, stamp.component, clock->epoch) >= stamp.value;
}

static void reserve(struct clocks *clocks, struct clock *clock, uint32_t count)
{
    if (count > clock->capacity)
        clock->stamps =
            enlarge(clocks->host, clock->stamps, &clock->capacity, count, sizeof *clock->stamps);
}

void clock_learn(struct clocks *clocks, struct clock *clock, struct stamp stamp)
{
    if (stamp.component == 0 || stamp.value == 0)
        return;
    uint32_t at = position_of(clock, stamp.component);
    if (at < clock->count && clock->stamps[at].component == stamp.component) {
        if (clock->stamps[at].value < stamp.value)
            clock->stamps[at] = stamp;
        return;
    }
    reserve(clocks, clock, clock->count + 1);
    for (uint32_t i = clock->count++; i > at; i--)
        clock->stamps[i] = clock->stamps[i - 1];
    clock->stamps[at] = stamp;
}

static void drop_what_the_epoch_knows(const struct clocks *clocks, struct clock *clock)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < clock->count; i++)
        if (clock->stamps[i].value >
            value_in_epoch(clocks, clock->stamps[i].component, clock->epoch))
            clock->stamps[kept++] = clock->stamps[i];
    clock->count = kept;
}

/* Merges from the back, into room at the end, and then closes the gap that shared components left.
 */
static void merge(struct clocks *clocks, struct clock *clock, const struct clock *other)
{
    uint32_t end = clock->count + other->count;
    reserve(clocks, clock, end);
    struct stamp *stamps = clock->stamps;
    uint32_t mine = clock->count;
    uint32_t out = end;
    for (uint32_t theirs = other->count; theirs > 0; theirs--) {
        struct stamp next = other->stamps[theirs - 1];
        while (mine > 0 && stamps[mine - 1].component > next.component)
            stamps[--out] = stamps[--mine];
        if (mine > 0 && stamps[mine - 1].component == next.component &&
            stamps[--mine].value > next.value)
            next = stamps[mine];
        stamps[--out] = next;
    }
    if (out > mine)
        memmove(stamps + mine, stamps + out, (end - out) * sizeof *stamps);
    clock->count = mine + end - out;
}

void clock_join(struct clocks *clocks, struct clock *clock, const struct clock *other)
{
    bool same_epoch =
        clock->epoch == other->epoch || (clock->count == 0 && clock->epoch < other->epoch);
    if (other->count > 0)
        merge(clocks, clock, other);
    if (clock->epoch < other->epoch)
        clock->epoch = other->epoch;
    if (!same_epoch)
        drop_what_the_epoch_knows(clocks, clock);
}

void clock_restart(struct clock *clock, uint32_t epoch)
{
    clock->count = 0;
    clock->epoch = epoch;
}

void clock_free(struct clocks *clocks, struct clock *clock)
{
    host_free(clocks->host, clock->stamps, clock->capacity * sizeof *clock->stamps);
    *clock = (struct clock){0};
}
