/* What is still needed of the search tree: the path to the current run, and its side branches. */
#ifndef SIM_EXPLORE_TREE_H
#define SIM_EXPLORE_TREE_H

#include "sim/explore/futures.h"
#include "traces/platform/crew.h"

enum branch_state {
    BRANCH_UNNEEDED, /* so far, no race has called for it */
    BRANCH_WANTED,
    BRANCH_COMMON, /* wanted by every shard; see shard.h */
    BRANCH_TRIED,
    BRANCH_ASLEEP,  /* an earlier branch covers every run that would start with it */
    BRANCH_FOREIGN, /* another worker has it */
};

struct branch {
    uint64_t name;
    uint64_t digest, mover; /* see struct edge */
    uint32_t option;        /* its place among the options; at a fault node, the move */
    enum branch_state state;
    /* Once tried, or if asleep: what the step touches, in the accesses of a node. */
    uint32_t holder, first_access, access_count;
};

#define NO_NODE SIZE_MAX

enum node_kind {
    NODE_STEP,  /* which action comes next */
    NODE_STILL, /* the same, when only timers are left */
    NODE_FAULT  /* whether, and how, one new message or timer fails */
};

struct node {
    enum node_kind kind;
    ARRAY(struct branch) branches;
    ARRAY(struct access) accesses;
    size_t first, current; /* the branch that was tried first, and the one on the path */
    size_t steps_before, picks_before;
    bool current_is_common;
    atomic_bool *claims; /* one for each branch, if other workers have this node too */

    /* For states.h and retreat.h. */
    ARRAY(struct pending) pending;
    ARRAY(uint64_t) movers; /* of all that could go next, whether it has a branch or not */
    size_t open, lowest;    /* its place among the open states, and the first that it leads to */
    size_t known_loops;     /* see world_known_loops */
    size_t returning;       /* how many of its branches lead back to it */
    bool is_in_cycle, has_way_out;
    bool is_partial; /* its future is not all here: another worker has some, or it is too large */
    struct future future;
};

/* Starts as {0}. Nodes beyond the depth are kept for their memory. */
struct tree {
    ARRAY(struct node) nodes;
    size_t depth;
};

/* A node with no branches, at the end of the path. Pointers to other nodes become invalid. */
struct node *tree_push(struct tree *tree, enum node_kind kind, size_t steps_before);
/*
 * Puts the last node's branches to sleep that slept, or were tried, before a step that they commute
 * with.
 */
void tree_inherit_sleep(struct tree *tree);
/* Keeps what the step of a node's current branch touched. */
void tree_remember(struct tree *tree, size_t index, const struct step *step);

/* Makes sure that one of the named branches will be, or need not be, tried. */
void node_want_one_of(struct node *node, const uint64_t *names, size_t count, bool common);
void node_want_all(struct node *node);
bool node_has_unneeded(const struct node *node);
/* Wants one more branch, if there is none wanted and there is one to be had. */
void node_want_another(struct node *node, bool common);

/* Makes a wanted branch the current one, a common one first. False if there is none. */
bool node_take_wanted(struct node *node);
/* If a worker is idle, forks. The child keeps only the shallowest wanted branch and above. */
void tree_share(struct tree *tree, struct crew *crew);
void tree_free(struct tree *tree);

#endif
