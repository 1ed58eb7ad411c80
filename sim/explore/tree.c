#include "sim/explore/tree.h"

#include <stdlib.h>

struct node *tree_push(struct tree *tree, enum node_kind kind, size_t steps_before)
{
    if (tree->depth == tree->nodes.count)
        *ARRAY_PUSH(tree->nodes) = (struct node){0};
    struct node *node = &tree->nodes.items[tree->depth++];
    node->kind = kind;
    node->branches.count = node->accesses.count = node->current = 0;
    node->steps_before = steps_before;
    node->claims = NULL;
    node->pending.count = node->movers.count = node->returning = node->future.word_count = 0;
    node->is_in_cycle = node->has_way_out = node->is_partial = false;
    return node;
}

static struct branch *find_branch(const struct node *node, uint64_t name)
{
    for (size_t i = 0; i < node->branches.count; i++)
        if (node->branches.items[i].name == name)
            return &node->branches.items[i];
    return NULL;
}

static const struct access *accesses_of(const struct tree *tree, const struct branch *branch)
{
    return branch->access_count
               ? tree->nodes.items[branch->holder].accesses.items + branch->first_access
               : NULL;
}

void tree_inherit_sleep(struct tree *tree)
{
    const struct node *node = &tree->nodes.items[tree->depth - 1];
    const struct node *parent = node;
    do {
        if (parent-- == tree->nodes.items)
            return;
    } while (parent->kind == NODE_FAULT);
    if (parent->kind == NODE_STILL)
        return;

    const struct branch *taken = &parent->branches.items[parent->current];
    FOR_EACH (const struct branch, other, parent->branches) {
        if (other == taken || (other->state != BRANCH_TRIED && other->state != BRANCH_ASLEEP) ||
            !accesses_commute(accesses_of(tree, other), other->access_count,
                              accesses_of(tree, taken), taken->access_count))
            continue;
        struct branch *same = find_branch(node, other->name);
        if (!same)
            continue;
        same->state = BRANCH_ASLEEP;
        same->holder = other->holder;
        same->first_access = other->first_access;
        same->access_count = other->access_count;
    }
}

void tree_remember(struct tree *tree, size_t index, const struct step *step)
{
    struct node *node = &tree->nodes.items[index];
    struct branch *branch = &node->branches.items[node->current];
    branch->holder = (uint32_t)index;
    branch->first_access = (uint32_t)node->accesses.count;
    branch->access_count = (uint32_t)step->accesses.count;
    for (size_t i = 0; i < step->accesses.count; i++)
        *ARRAY_PUSH(node->accesses) = step->accesses.items[i];
}

/* What all shards want must not depend on what this one wants by itself. */
static bool is_spare(const struct branch *branch, bool common)
{
    return branch->state == BRANCH_UNNEEDED || (common && branch->state == BRANCH_WANTED);
}

void node_want_one_of(struct node *node, const uint64_t *names, size_t count, bool common)
{
    struct branch *first = NULL;
    for (size_t i = 0; i < count; i++) {
        struct branch *branch = find_branch(node, names[i]);
        if (branch && !is_spare(branch, common))
            return;
        if (!first)
            first = branch;
    }
    if (first)
        first->state = common ? BRANCH_COMMON : BRANCH_WANTED;
}

static struct branch *first_in_state(const struct node *node, enum branch_state state)
{
    for (size_t i = 0; i < node->branches.count; i++)
        if (node->branches.items[i].state == state)
            return &node->branches.items[i];
    return NULL;
}

bool node_has_unneeded(const struct node *node)
{
    return first_in_state(node, BRANCH_UNNEEDED) != NULL;
}

void node_want_all(struct node *node)
{
    for (struct branch *branch; (branch = first_in_state(node, BRANCH_UNNEEDED));)
        branch->state = BRANCH_WANTED;
}

void node_want_another(struct node *node, bool common)
{
    enum branch_state wanted = common ? BRANCH_COMMON : BRANCH_WANTED;
    for (size_t i = 0; i < node->branches.count && !first_in_state(node, wanted); i++)
        if (is_spare(&node->branches.items[i], common))
            node->branches.items[i].state = wanted;
}

static struct branch *next_wanted(const struct node *node)
{
    struct branch *common = first_in_state(node, BRANCH_COMMON);
    return common ? common : first_in_state(node, BRANCH_WANTED);
}

bool node_take_wanted(struct node *node)
{
    for (struct branch *branch; (branch = next_wanted(node));) {
        node->current = (size_t)(branch - node->branches.items);
        node->current_is_common = branch->state == BRANCH_COMMON;
        bool taken = node->claims && atomic_exchange(&node->claims[node->current], true);
        branch->state = taken && !node->current_is_common ? BRANCH_FOREIGN : BRANCH_TRIED;
        if (branch->state == BRANCH_TRIED)
            return true;
    }
    return false;
}

static bool has_work(const struct node *node)
{
    for (size_t i = 0; i < node->branches.count; i++)
        if (node->branches.items[i].state == BRANCH_WANTED &&
            !(node->claims && atomic_load(&node->claims[i])))
            return true;
    return false;
}

/*
 * From then on both workers have the upper nodes, and each may find races that lead back to them.
 * Whoever claims a branch there first tries it. Common branches stay with the leader, in their
 * order.
 */
void tree_share(struct tree *tree, struct crew *crew)
{
    if (!crew_has_idle(crew))
        return;
    size_t depth = 0;
    while (depth < tree->depth && !has_work(&tree->nodes.items[depth]))
        depth++;
    if (depth++ == tree->depth)
        return;
    for (size_t i = 0; i < depth; i++) {
        struct node *node = &tree->nodes.items[i];
        if (!node->claims)
            node->claims = crew_alloc(crew, node->branches.count * sizeof *node->claims);
        if (!node->claims)
            return;
        node->is_partial = true;
    }
    if (!crew_fork(crew))
        return;
    tree->depth = depth;
    for (size_t i = 0; i < depth; i++)
        for (struct branch *common;
             (common = first_in_state(&tree->nodes.items[i], BRANCH_COMMON));)
            common->state = BRANCH_FOREIGN;
}

void tree_free(struct tree *tree)
{
    for (size_t i = 0; i < tree->nodes.count; i++) {
        free(tree->nodes.items[i].branches.items);
        free(tree->nodes.items[i].accesses.items);
        free(tree->nodes.items[i].pending.items);
        free(tree->nodes.items[i].movers.items);
    }
    free(tree->nodes.items);
}
