#include "traces/writer/spans.h"

#include <stdlib.h>

enum {
    REACH_OF_THE_UNENDED = 62
};

void spans_init(struct spans *spans, struct sink *sink, enum trace_table table, size_t columns)
{
    *spans = (struct spans){.sink = sink, .table = table, .columns = columns};
    spans->ring = alloc_resize(NULL, SPAN_RING_ROWS * columns, sizeof *spans->ring);
}

static struct cell *ring_row(const struct spans *spans, uint64_t id)
{
    return spans->ring + id % SPAN_RING_ROWS * spans->columns;
}

static bool is_in_ring(const struct spans *spans, uint64_t id)
{
    return id > 0 && spans->last_id - id < SPAN_RING_ROWS;
}

static void write_row(struct spans *spans, struct cell *row)
{
    uint64_t id = row[0].integer;
    if (id == spans->highest_written_id + 1)
        row[0] = cell_next_id();
    if (id > spans->highest_written_id)
        spans->highest_written_id = id;
    sink_add(spans->sink, spans->table, row, spans->columns);
    for (size_t i = 0; i < spans->columns; i++)
        if (row[i].type == CELL_BLOB)
            free((char *)row[i].bytes);
}

static void leave_ring(struct spans *spans, uint64_t id)
{
    struct cell *row = ring_row(spans, id);
    if (!spans->is_open[id % SPAN_RING_ROWS]) {
        write_row(spans, row);
        return;
    }
    struct cell *copy = alloc_resize(NULL, spans->columns, sizeof *row);
    memcpy(copy, row, spans->columns * sizeof *row);
    *ARRAY_PUSH(spans->long_spans) = (struct long_span){(int64_t)id, copy};
}

struct cell *spans_begin(struct spans *spans)
{
    uint64_t id = ++spans->last_id;
    if (id > SPAN_RING_ROWS)
        leave_ring(spans, id - SPAN_RING_ROWS);
    struct cell *row = memset(ring_row(spans, id), 0, spans->columns * sizeof *row);
    row[0] = cell_id(id);
    spans->is_open[id % SPAN_RING_ROWS] = true;
    return row;
}

static struct long_span *find_long_span(const struct spans *spans, uint64_t id)
{
    return ARRAY_FIND(spans->long_spans, &id, compare_first_numbers);
}

struct cell *spans_find(struct spans *spans, uint64_t id)
{
    if (is_in_ring(spans, id))
        return spans->is_open[id % SPAN_RING_ROWS] ? ring_row(spans, id) : NULL;
    const struct long_span *span = find_long_span(spans, id);
    return span ? span->row : NULL;
}

static void write_long_span(struct spans *spans, struct long_span *span, int reach)
{
    SINK_ADD(spans->sink, TABLE_LONG_ROWS, cell_name(trace_table_names[spans->table]),
             cell_integer(reach), cell_id(span->id));
    write_row(spans, span->row);
    free(span->row);
    span->row = NULL;
}

static void forget_ended_long_spans(struct spans *spans)
{
    size_t kept = 0;
    for (size_t i = 0; i < spans->long_spans.count; i++)
        if (spans->long_spans.items[i].row)
            spans->long_spans.items[kept++] = spans->long_spans.items[i];
    spans->long_spans.count = kept;
    spans->ended_long_spans = 0;
}

void spans_end(struct spans *spans, uint64_t id)
{
    if (is_in_ring(spans, id)) {
        spans->is_open[id % SPAN_RING_ROWS] = false;
        return;
    }
    struct long_span *span = find_long_span(spans, id);
    if (!span || !span->row)
        return;
    int reach = SHORT_REACH;
    while ((spans->last_id - id) >> reach)
        reach++;
    write_long_span(spans, span, reach);
    if (++spans->ended_long_spans > spans->long_spans.count / 2)
        forget_ended_long_spans(spans);
}

void spans_finish(struct spans *spans)
{
    for (size_t i = 0; i < spans->long_spans.count; i++)
        if (spans->long_spans.items[i].row)
            write_long_span(spans, &spans->long_spans.items[i], REACH_OF_THE_UNENDED);
    uint64_t first = spans->last_id > SPAN_RING_ROWS ? spans->last_id - SPAN_RING_ROWS + 1 : 1;
    for (uint64_t id = first; id <= spans->last_id; id++)
        write_row(spans, ring_row(spans, id));
    free(spans->long_spans.items);
    free(spans->ring);
}
