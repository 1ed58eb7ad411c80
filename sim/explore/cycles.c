#include "sim/explore/cycles.h"

#include <stdlib.h>

#define NO_EDGE SIZE_MAX

/* The part of a graph that is being searched, with its states numbered from 0. */
struct cycle_group {
    const struct edge *edges;
    size_t edge_count, first, state_count;
    size_t *first_edge, *next_edge; /* a list of the edges from each state */
    size_t *came_by, *queue;
};

static size_t first_edge_from(const struct graph *graph, size_t first)
{
    size_t index = graph->edges.count;
    while (index > 0 && graph->edges.items[index - 1].from >= first)
        index--;
    return index;
}

void graph_drop(struct graph *graph, size_t first)
{
    graph->edges.count = first_edge_from(graph, first);
}

size_t graph_bytes(const struct graph *graph)
{
    return graph->edges.capacity * sizeof(struct edge);
}

static bool has_mover(const struct cycle_group *component, uint64_t mover)
{
    for (size_t i = 0; i < component->edge_count; i++)
        if (component->edges[i].mover == mover)
            return true;
    return false;
}

/* Breadth first, to the nearest step of a mover; or with none, the nearest into the first state. */
static size_t find_edge(const struct cycle_group *component, size_t start, const uint64_t *mover)
{
    for (size_t i = 0; i < component->state_count; i++)
        component->came_by[i] = NO_EDGE;
    component->queue[0] = start;
    for (size_t taken = 0, count = 1; taken < count; taken++) {
        for (size_t index = component->first_edge[component->queue[taken]]; index != NO_EDGE;
             index = component->next_edge[index]) {
            size_t to = component->edges[index].to - component->first;
            if (mover ? component->edges[index].mover == *mover : to == 0)
                return index;
            if (to != start && component->came_by[to] == NO_EDGE) {
                component->came_by[to] = index;
                component->queue[count++] = to;
            }
        }
    }
    abort(); /* every state reaches every edge */
}

/* Appends the way that find_edge found, and strikes the movers on it out. */
static size_t follow(const struct cycle_group *component, size_t last, const uint64_t *movers,
                     bool *have_moved, size_t mover_count, struct walk *walk)
{
    size_t length = 0;
    for (size_t index = last; index != NO_EDGE;
         index = component->came_by[component->edges[index].from - component->first])
        component->queue[length++] = index;
    while (length-- > 0) {
        const struct edge *edge = &component->edges[component->queue[length]];
        *ARRAY_PUSH(walk->actions) = edge->action;
        for (size_t i = 0; i < mover_count; i++)
            have_moved[i] |= movers[i] == edge->mover;
    }
    return component->edges[last].to - component->first;
}

bool graph_find_fair_walk(const struct graph *graph, size_t first, size_t end,
                          const uint64_t *movers, size_t mover_count, struct walk *walk)
{
    size_t start = first_edge_from(graph, first), state_count = end - first;
    struct cycle_group it = {graph->edges.items + start, graph->edges.count - start, first,
                             .state_count = state_count};
    for (size_t i = 0; i < mover_count; i++)
        if (!has_mover(&it, movers[i]))
            return false;

    it.first_edge = alloc_zeroed(3 * state_count + it.edge_count, sizeof(size_t));
    it.came_by = it.first_edge + state_count;
    it.queue = it.came_by + state_count;
    it.next_edge = it.queue + state_count;
    for (size_t i = 0; i < state_count; i++)
        it.first_edge[i] = NO_EDGE;
    for (size_t i = 0; i < it.edge_count; i++) {
        it.next_edge[i] = it.first_edge[it.edges[i].from - first];
        it.first_edge[it.edges[i].from - first] = i;
    }

    bool *have_moved = alloc_zeroed(mover_count, sizeof *have_moved);
    size_t at = 0;
    for (size_t i = 0; i < mover_count; i++)
        if (!have_moved[i])
            at = follow(&it, find_edge(&it, at, &movers[i]), movers, have_moved, mover_count, walk);
    if (at != 0)
        follow(&it, find_edge(&it, at, NULL), movers, have_moved, mover_count, walk);
    free(have_moved);
    free(it.first_edge);
    return true;
}
