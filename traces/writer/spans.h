/*
 * Rows that are filled in over time: calls, messages and waits. They pass through a ring, so that
 * they reach SQLite in the order of their ids, which it can simply append. A row that is still open
 * when its place is needed steps aside, and is listed in `long_rows` once it ends.
 */
#ifndef TRACES_WRITER_SPANS_H
#define TRACES_WRITER_SPANS_H

#include "traces/format.h"
#include "traces/writer/sink.h"

enum {
    SPAN_RING_ROWS = 1 << SHORT_REACH
};

struct long_span {
    int64_t id;
    struct cell *row; /* NULL once it has ended */
};

struct spans {
    struct sink *sink;
    enum trace_table table;
    size_t columns;
    uint64_t last_id, highest_written_id;
    struct cell *ring; /* row `id` is at id % SPAN_RING_ROWS */
    bool is_open[SPAN_RING_ROWS];
    ARRAY(struct long_span) long_spans; /* by id */
    size_t ended_long_spans;
};

void spans_init(struct spans *spans, struct sink *sink, enum trace_table table, size_t columns);

/*
 * A row of NULLs with the next id in its first cell. It is valid until the next call. A blob that
 * is put into it must come from malloc, and is freed with it.
 */
struct cell *spans_begin(struct spans *spans);
/* NULL if the row has ended. */
struct cell *spans_find(struct spans *spans, uint64_t id);
void spans_end(struct spans *spans, uint64_t id);

/* Writes all rows as they are, and frees the rest. */
void spans_finish(struct spans *spans);

#endif
