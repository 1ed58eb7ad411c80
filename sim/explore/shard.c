#include "sim/explore/shard.h"

#include "model/table.h"

/* Each further departure multiplies the number of subtrees, and of runs that all shards make. */
static size_t common_departures(const struct shard *shard)
{
    return shard->count <= 16 ? 3 : 4;
}

void shard_plan_run(struct shard *shard, const struct tree *tree)
{
    shard->common_depth = 0;
    shard->owns_run = true;
    if (shard->count < 2)
        return;

    size_t departures = 0;
    uint64_t path = 0;
    for (size_t i = 0; i < tree->depth; i++) {
        const struct node *node = &tree->nodes.items[i];
        if (node->current == node->first)
            continue;
        if (!node->current_is_common)
            return;
        departures++;
        path = mix_bits(path + (i << 16 | node->current));
    }
    shard->common_depth = departures < common_departures(shard) ? SIZE_MAX : tree->depth;
    shard->owns_run = path % (uint64_t)shard->count == (uint64_t)shard->index;
}

void shard_prune(const struct shard *shard, struct tree *tree)
{
    if (!shard->owns_run && shard->common_depth < tree->depth)
        tree->depth = shard->common_depth;
}
