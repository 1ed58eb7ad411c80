/*
 * Splitting a search among machines that cannot talk to each other. Which branches a search needs
 * shows only as it goes, so all shards make the same first runs: those that depart from the first
 * one in only a few places, by branches that such runs called for. Below each run that has used up
 * its departures lies a subtree, and the path to it decides which one shard goes on there.
 *
 * A race found in a shard's own subtree can call for a branch further up. That shard tries it
 * itself, after the common ones. So shards may overlap a little, but nothing is left out.
 */
#ifndef SIM_EXPLORE_SHARD_H
#define SIM_EXPLORE_SHARD_H

#include "sim/explore/tree.h"

struct shard {
    int index, count; /* a count below 2 means the whole search */

    /* Of the run that is about to be made. */
    size_t common_depth; /* all shards share the nodes above this; 0 if no other makes the run */
    bool owns_run;
};

void shard_plan_run(struct shard *shard, const struct tree *tree);
/* After the run: drops the subtree below it if that is another shard's. */
void shard_prune(const struct shard *shard, struct tree *tree);

/* Whether every shard will want a branch of this node that the current run calls for. */
static inline bool shard_is_common(const struct shard *shard, size_t node)
{
    return node < shard->common_depth;
}

#endif
