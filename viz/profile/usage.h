/* How PEs spent their time: a row for each, cut into equal slices of time. */
#ifndef VIZ_PROFILE_USAGE_H
#define VIZ_PROFILE_USAGE_H

#include "viz/selection.h"

enum pursuit {
    PURSUIT_COMPUTE,
    PURSUIT_LIBRARY,
    PURSUIT_TRANSFER,
    PURSUIT_KEY,
    PURSUIT_COLLECTIVE,
    PURSUIT_VALUE,
    PURSUIT_LOCK,
    PURSUIT_STALL,
    PURSUIT_THREAD,
    PURSUIT_EDGES,
    PURSUIT_COUNT
};

extern const struct pursuit_look {
    const char *meaning, *colour;
    char letter;
} pursuit_looks[PURSUIT_COUNT];

/* Nanoseconds, summed over threads. */
struct time_spent {
    double ns[PURSUIT_COUNT];
};

struct usage_row {
    int first_pe, last_pe;
    size_t pe_count;
    struct time_spent *slices, total;
};

struct usage {
    int64_t from_ns, span_ns;
    const pe_list *pes; /* as selected */
    size_t pe_count, pes_per_row, row_count, slice_count;
    struct usage_row *rows;
    struct usage_row all;  /* the sum of the rows */
    struct usage_row path; /* the critical path, with a message as the wait for it */
};

/* With more PEs than rows, neighbours share one. The selection must outlive the result. */
struct usage usage_read(const struct selection *selection, size_t max_rows, size_t slice_count);
/* Fills in `path`, for which the whole trace is read. */
void usage_add_path(struct usage *usage, struct trace *trace);
void usage_free(struct usage *usage);

/* row_count if the PE is not shown. */
size_t usage_row_of(const struct usage *usage, int64_t pe);
/* "3", or "8..15" */
struct phrase usage_row_name(const struct usage_row *row);
double time_spent_sum(const struct time_spent *spent);

#endif
