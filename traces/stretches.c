#include "traces/stretches.h"

#include <stdlib.h>

#define COLUMNS "seq, end_seq, start_ns, end_ns, pe, thread, peer, line, file"
#define WAITS_OF(table) "SELECT " COLUMNS ", op, reason FROM " table
#define CALLS_OF(table) "SELECT " COLUMNS ", id, kind FROM " table " WHERE end_ns IS NOT start_ns"

enum {
    COLUMN_OP = 9,
    COLUMN_KIND
};

static struct thread_stretch read_stretch(const struct rows *row)
{
    return (struct thread_stretch){.seq = rows_integer(row, 0),
                                   .end_seq = rows_integer(row, 1),
                                   .start_ns = rows_integer(row, 2),
                                   .end_ns = rows_integer(row, 3),
                                   .pe = (int)rows_integer(row, 4),
                                   .thread = (int)rows_integer(row, 5),
                                   .peer = (int)rows_integer(row, 6),
                                   .line = (int)rows_integer(row, 7),
                                   .file = (int)rows_integer(row, 8),
                                   .op = rows_integer(row, COLUMN_OP)};
}

static int compare_stretches(const void *first, const void *second)
{
    const struct thread_stretch *a = first, *b = second;
    return ORDER_THEN(ORDER_OF(a->pe, b->pe),
                      ORDER_THEN(ORDER_OF(a->thread, b->thread), ORDER_OF(a->seq, b->seq)));
}

size_t stretches_count_before(const stretch_list *list, int pe, int thread, int64_t seq)
{
    struct thread_stretch key = {.seq = seq, .pe = pe, .thread = thread};
    size_t i;
    BISECT(i, list->count, compare_stretches(&list->items[i], &key) < 0);
    return i;
}

/* Marks the waits of a call, and adds what lies between them to `gaps`. */
static void fill_call(stretch_list *waits, struct thread_stretch call, stretch_list *gaps)
{
    struct thread_stretch gap = call;
    for (size_t i = stretches_count_before(waits, call.pe, call.thread, call.seq);
         i < waits->count && waits->items[i].op == call.op; i++) {
        struct thread_stretch *wait = &waits->items[i];
        wait->is_edge = call.is_edge;
        gap.end_seq = wait->seq;
        gap.end_ns = wait->start_ns;
        if (gap.end_ns > gap.start_ns)
            *ARRAY_PUSH(*gaps) = gap;
        if (wait->end_seq < 0)
            return;
        gap.seq = wait->end_seq;
        gap.start_ns = wait->end_ns;
    }
    gap.end_seq = call.end_seq;
    gap.end_ns = call.end_ns;
    if (gap.end_ns > gap.start_ns)
        *ARRAY_PUSH(*gaps) = gap;
}

stretch_list stretches_read(struct trace *trace, bool in_window)
{
    stretch_list list = {0}, gaps = {0};
    struct rows row = TRACE_SELECT(trace, in_window ? WAITS_OF("window_waits") : WAITS_OF("waits"));
    while (rows_next(&row)) {
        struct thread_stretch wait = read_stretch(&row);
        wait.reason = ROWS_KIND(&row, COLUMN_KIND, wait_reason_names);
        *ARRAY_PUSH(list) = wait;
    }
    ARRAY_SORT(list, compare_stretches);

    row = TRACE_SELECT(trace, in_window ? CALLS_OF("window_ops") : CALLS_OF("ops"));
    while (rows_next(&row)) {
        struct thread_stretch call = read_stretch(&row);
        call.reason = WAIT_COST;
        call.is_sending = true;
        call.is_edge =
            KIND_AMONG(ROWS_KIND(&row, COLUMN_KIND, call_kind_names), CALL_INIT, CALL_FINALIZE);
        fill_call(&list, call, &gaps);
    }
    if (gaps.count > 0 && !trace_is_replay(trace)) {
        for (size_t i = 0; i < gaps.count; i++)
            *ARRAY_PUSH(list) = gaps.items[i];
        ARRAY_SORT(list, compare_stretches);
    }
    free(gaps.items);
    return list;
}

bool trace_is_replay(struct trace *trace)
{
    return TRACE_INTEGER(trace, "SELECT count(*) FROM run WHERE key = 'replay'") > 0;
}
