#include "sim/core/agenda.h"

#include "sim/core/settings.h"

#include <stdlib.h>

/* A rank is a kind, a PE and a serial number, from the top. */
enum {
    KIND_SHIFT = 60,
    PE_SHIFT = 42
};
_Static_assert(MAX_PES <= 1 << (KIND_SHIFT - PE_SHIFT), "a PE's number fits into a rank");

/* The order among actions that are due at one time, but for their age. */
static uint64_t rank_of(const struct action *action)
{
    return (uint64_t)action->kind << KIND_SHIFT |
           (action->kind == ACTION_THREAD ? (uint64_t)action->pe << PE_SHIFT : 0);
}

static bool is_earlier(const struct action *a, const struct action *b)
{
    return a->due_ns != b->due_ns ? a->due_ns < b->due_ns : a->rank < b->rank;
}

/* No action at all comes last. */
static bool comes_before(const struct action *a, const struct action *b)
{
    return a && (!b || is_earlier(a, b));
}

static void heap_add(struct agenda *agenda, struct action *action)
{
    size_t index = agenda->heap.count;
    *ARRAY_PUSH(agenda->heap) = action;
    struct action **heap = agenda->heap.items;
    for (; index > 0 && is_earlier(action, heap[(index - 1) / 2]); index = (index - 1) / 2)
        heap[index] = heap[(index - 1) / 2];
    heap[index] = action;
}

static struct action *heap_take(struct agenda *agenda)
{
    struct action **heap = agenda->heap.items;
    struct action *earliest = heap[0];
    size_t count = --agenda->heap.count;
    size_t index = 0;
    for (size_t child = 1; child < count; child = 2 * index + 1) {
        if (child + 1 < count && is_earlier(heap[child + 1], heap[child]))
            child++;
        if (!is_earlier(heap[child], heap[count]))
            break;
        heap[index] = heap[child];
        index = child;
    }
    heap[index] = heap[count];
    return earliest;
}

static inline void add_to_queue(struct agenda *agenda, struct action_queue *queue,
                                struct action *action)
{
    action->next = NULL;
    if (queue->first && is_earlier(action, queue->last)) {
        heap_add(agenda, action);
        return;
    }
    *(queue->first ? &queue->last->next : &queue->first) = action;
    queue->last = action;
}

inline void agenda_add_timed(struct agenda *agenda, struct action *action)
{
    action->rank = rank_of(action) | agenda->serial++;
    if (action->kind == ACTION_DELIVER)
        add_to_queue(agenda, &agenda->deliveries, action);
    else if (action->kind == ACTION_THREAD)
        add_to_queue(agenda, &agenda->turns, action);
    else
        heap_add(agenda, action);
}

uint64_t agenda_serial_of(const struct action *action)
{
    return action->rank & (((uint64_t)1 << PE_SHIFT) - 1);
}

inline struct action *agenda_take_earliest(struct agenda *agenda)
{
    struct action_queue *queue = comes_before(agenda->turns.first, agenda->deliveries.first)
                                     ? &agenda->turns
                                     : &agenda->deliveries;
    struct action *earliest = queue->first;
    if (agenda->heap.count > 0 && comes_before(agenda->heap.items[0], earliest))
        return heap_take(agenda);
    if (earliest)
        queue->first = earliest->next;
    return earliest;
}

void agenda_add_option(struct agenda *agenda, struct action *action)
{
    size_t index = agenda->options.count;
    *ARRAY_PUSH(agenda->options) = action;
    struct action **options = agenda->options.items;
    for (; index > 0; index--) {
        const struct action *before = options[index - 1];
        if (before->due_ns != action->due_ns ? before->due_ns < action->due_ns
                                             : rank_of(before) <= rank_of(action))
            break;
        options[index] = options[index - 1];
    }
    options[index] = action;
}

void agenda_remove_option(struct agenda *agenda, const struct action *action)
{
    struct action **options = agenda->options.items;
    size_t index = 0;
    while (options[index] != action)
        index++;
    for (agenda->options.count--; index < agenda->options.count; index++)
        options[index] = options[index + 1];
}

struct action *agenda_take_silent(struct agenda *agenda)
{
    if (agenda->silent_taken < agenda->silent.count)
        return agenda->silent.items[agenda->silent_taken++];
    agenda->silent_taken = agenda->silent.count = 0;
    return NULL;
}

void agenda_clear(struct agenda *agenda)
{
    agenda->heap.count = agenda->options.count = agenda->silent.count = agenda->silent_taken = 0;
    agenda->serial = 0;
    agenda->deliveries.first = agenda->turns.first = NULL;
}

void agenda_free(struct agenda *agenda)
{
    free(agenda->heap.items);
    free(agenda->options.items);
    free(agenda->silent.items);
}
