/* A run's messages, counted by sender, receiver and kind. A direct copy counts as one too. */
#ifndef VIZ_TRAFFIC_TALLY_H
#define VIZ_TRAFFIC_TALLY_H

#include "viz/looks.h"
#include "viz/selection.h"

enum {
    TRAFFIC_KINDS = LOOK_LOCAL_COPY + 1, /* the looks of arrows that carry something */
    BUSIEST_PAIRS = 5
};

struct load {
    uint64_t messages, bytes;
};

struct traffic_cell {
    struct load total;
    uint64_t messages[TRAFFIC_KINDS];
};

struct pair {
    int src, dst;
    struct load load;
};

struct tally {
    const char *title;
    struct text subtitle;
    pe_list pes;
    size_t side;                /* rows, and columns, of the matrix */
    size_t group_size;          /* PEs that share one */
    struct traffic_cell *cells; /* [sender * side + receiver] */
    struct load total, kinds[TRAFFIC_KINDS];
    uint64_t pair_count;
    struct pair busiest[BUSIEST_PAIRS]; /* those with no messages are unused */
};

struct tally tally_read(struct trace *trace, const struct view_options *options, size_t max_side);
void tally_free(struct tally *tally);

#endif
