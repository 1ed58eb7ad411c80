/* Finding the cycles of a directed graph. */
#ifndef VIZ_WAITS_CYCLES_H
#define VIZ_WAITS_CYCLES_H

#include <stddef.h>

struct arc {
    size_t from, to;
};

/*
 * Numbers the strongly connected components: an arc lies on a cycle if both its ends get the same
 * number. Returns one for each node, for the caller to free.
 */
size_t *cycles_find(const struct arc *arcs, size_t arc_count, size_t node_count);

#endif
