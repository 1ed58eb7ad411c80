#include "sim/explore/retreat.h"

#include "model/arithmetic.h"

static struct node *last_node(const struct course *course)
{
    return course->tree.depth > 0 ? &course->tree.nodes.items[course->tree.depth - 1] : NULL;
}

/* With no starters, the race is with a step that the search has not seen in this run. */
void course_want_reversal(void *context, const struct past_step *earlier, const uint64_t *starters,
                          size_t count)
{
    struct course *course = context;
    if (earlier->node == NO_NODE)
        return;
    struct node *node = &course->tree.nodes.items[earlier->node];
    if (count > 0)
        node_want_one_of(node, starters, count, shard_is_common(&course->shard, earlier->node));
    else
        node_want_all(node);
}

/* The history ends at the node, and any step of it may race with one of the node's future. */
static void race_with_future(struct course *course, const struct node *node)
{
    struct history *history = &course->history;
    history_truncate(history, node->steps_before);
    for (size_t i = 0; i < history->steps.count; i++) {
        const struct past_step *step = &history->steps.items[i];
        if (step->node == NO_NODE || step->access_count == 0 ||
            !node_has_unneeded(&course->tree.nodes.items[step->node]))
            continue;
        if (node->is_partial || futures_may_race(&course->states.futures, history, i, &node->future,
                                                 node->pending.items, node->pending.count))
            history_report_race(history, i, course_want_reversal, course);
    }
}

/* Takes the last node off the path, and hands what it found to the one before. */
static struct node *pop(struct course *course)
{
    const struct node *node = last_node(course);
    course->tree.depth--;
    struct node *parent = last_node(course);
    if (parent) {
        future_join(&parent->future, &node->future);
        parent->is_partial |= node->is_partial;
    }
    return parent;
}

/* ---- Cycles ---- */

/* The node's current branch leads to a state from which there is a way back to it. */
static void add_edge(struct course *course, struct node *node, size_t to, size_t lowest)
{
    const struct branch *branch = &node->branches.items[node->current];
    *ARRAY_PUSH(course->states.graph.edges) =
        (struct edge){(uint32_t)node->open, (uint32_t)to, branch->digest, branch->mover};
    node->lowest = smaller(node->lowest, lowest);
    node->is_in_cycle = true;
    node->returning++;
    /* What follows is not all known yet, so only a step that races with nothing can stand alone. */
    if (!futures_is_calm(&course->states.futures, &course->history, node->steps_before, true))
        node_want_all(node);
}

/* Whether each step on the path from an open state on stands alone, so that others never run. */
static bool ignores_others(const struct course *course, size_t open)
{
    for (size_t depth = course->tree.depth; depth-- > 0;) {
        const struct node *node = &course->tree.nodes.items[depth];
        if (node->open < open ||
            !states_is_calm(&course->states, node->branches.items[node->current].digest))
            return false;
        if (node->open == open)
            return true;
    }
    return false;
}

static size_t count_tried(const struct node *node)
{
    size_t count = 0;
    for (size_t i = 0; i < node->branches.count; i++)
        count += node->branches.items[i].state == BRANCH_TRIED;
    return count;
}

/* One cycle with a way out is shown, and then only one with none. */
static void look_for_livelock(struct course *course, const struct node *first)
{
    if (course->has_trap || (course->has_livelock && first->has_way_out))
        return;
    struct walk walk = {0};
    if (!graph_find_fair_walk(&course->states.graph, first->open, course->states.open.count,
                              first->movers.items, first->movers.count, &walk))
        return;
    course->has_livelock = true;
    course->has_trap = !first->has_way_out;
    detours_add_cycle(&course->detours, course->schedule, first->picks_before, walk);
}

/* ---- Leaving nodes ---- */

void retreat_from_closed(struct course *course)
{
    race_with_future(course, last_node(course));
    pop(course);
}

void retreat_from_open(struct course *course)
{
    size_t open = last_node(course)->open;
    struct node *parent = pop(course);
    add_edge(course, parent, open, open);
    if (ignores_others(course, open))
        node_want_all(parent);
}

static void leave(struct course *course)
{
    struct node *node = last_node(course);
    node->has_way_out |= count_tried(node) > node->returning;
    if (node->lowest < node->open) {
        struct node *parent = pop(course);
        parent->has_way_out |= node->has_way_out;
        add_edge(course, parent, node->open, node->lowest);
        return;
    }
    if (node->is_in_cycle) {
        race_with_future(course, node);
        look_for_livelock(course, node);
    }
    states_close(&course->states, node);
    pop(course);
}

bool retreat(struct course *course)
{
    while (course->tree.depth > 0 && !node_take_wanted(last_node(course)))
        leave(course);
    return course->tree.depth > 0;
}
