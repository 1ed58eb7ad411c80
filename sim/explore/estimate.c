#include "sim/explore/estimate.h"

#include "model/arithmetic.h"

struct branch_turn {
    uint64_t start;     /* the run with which the node's current branch began */
    uint64_t last_runs; /* that the branch before it took, or 0 */
};

void estimate_note_run(struct estimate *estimate, const struct tree *tree)
{
    estimate->runs++;
    if (tree->depth == 0)
        return;
    while (estimate->turns.count < tree->depth)
        *ARRAY_PUSH(estimate->turns) = (struct branch_turn){estimate->runs - 1, 0};
    estimate->turns.count = tree->depth;
    struct branch_turn *turn = &estimate->turns.items[tree->depth - 1];
    *turn = (struct branch_turn){estimate->runs, estimate->runs - turn->start};
}

double estimate_share_done(const struct estimate *estimate, const struct tree *tree)
{
    uint64_t left = 1;
    for (size_t depth = smaller(estimate->turns.count, tree->depth); depth-- > 0;) {
        const struct branch_turn *turn = &estimate->turns.items[depth];
        const struct node *node = &tree->nodes.items[depth];
        uint64_t each = turn->last_runs ? turn->last_runs : estimate->runs - turn->start;
        FOR_EACH (const struct branch, branch, node->branches)
            if (branch->state == BRANCH_WANTED || branch->state == BRANCH_COMMON)
                left += each;
    }
    return (double)estimate->runs / (double)(estimate->runs + left);
}
