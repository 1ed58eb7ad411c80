/* The wait-for graph of a trace, cut down to as many PEs as one can take in. */
#ifndef VIZ_WAITS_GRAPH_H
#define VIZ_WAITS_GRAPH_H

#include "traces/kinds.h"
#include "viz/selection.h"

/* Nodes that are no single PE. */
enum {
    ANY_PE = -1,
    OTHER_PES = -2
};

struct wait_node {
    int pe;
    bool on_cycle;
    struct text words; /* printable lines; those that are indented explain the one before */
};

struct wait_edge {
    int from, to;
    bool on_cycle;
    bool has_reason[WAIT_REASON_COUNT + 1];
    struct text words;
};

struct wait_graph {
    const char *title;
    struct text subtitle;
    struct text cycle; /* one of them, in words; empty if there is none */
    int hidden_count;
    ARRAY(struct wait_node) nodes;
    ARRAY(struct wait_edge) edges;
};

struct wait_graph wait_graph_read(struct trace *trace, const struct view_options *options);
void wait_graph_free(struct wait_graph *graph);

#endif
