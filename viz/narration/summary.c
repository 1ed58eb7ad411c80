/* The figures that close an explanation. */
#include "viz/narration/narration.h"

#include "traces/imported.h"
#include "viz/names.h"
#include "viz/narration/split.h"

#include <inttypes.h>

enum {
    MAX_LINES_LISTED = 8
};

static struct phrase count_of(int64_t count, const char *noun)
{
    return format_count(count < 0 ? 0 : (uint64_t)count, noun);
}

static struct phrase duration_in(const struct rows *rows, int column)
{
    int64_t time_ns = rows_integer(rows, column);
    return format_time(time_ns < 0 ? 0 : (uint64_t)time_ns);
}

/* Runs "BEFORE WHERE COLUMN is a selected PE AFTER", in which ?1 is the end of the run. */
static struct rows select_for_pes(const struct narration *narration, const char *before,
                                  const char *column, const char *after)
{
    struct trace *trace = narration->chronicle.trace;
    const char *among = sql_among(trace, column, &narration->scope.selection.pes);
    return TRACE_SELECT(trace, TRACE_FORMAT(trace, "%s WHERE %s %s", before, among, after),
                        narration->chronicle.end_ns);
}

static void add_look_ups(const struct narration *narration, struct text *out)
{
    struct rows rows = select_for_pes(narration,
                                      "SELECT sum(key = 'hit'), sum(key = 'miss'),"
                                      " sum(key = 'computed') FROM window_ops",
                                      "pe", "AND key IN ('hit', 'miss', 'computed')");
    while (rows_next(&rows) && !rows_is_null(&rows, 0)) {
        text_format(out, "  Key look-ups, one for each call: %s, %" PRId64 " miss%s",
                    count_of(rows_integer(&rows, 0), "hit").text, rows_integer(&rows, 1),
                    rows_integer(&rows, 1) == 1 ? "" : "es");
        if (rows_integer(&rows, 2) > 0)
            text_format(out, ", %" PRId64 " computed", rows_integer(&rows, 2));
        text_add(out, ".\n");
    }
    rows_close(&rows);
}

static void add_held_messages(const struct narration *narration, struct text *out)
{
    struct rows rows = select_for_pes(
        narration,
        "SELECT count(*), max(coalesce(handled_ns, ?1) - delivered_ns), dst, op FROM "
        "window_messages",
        "dst", "AND channel != 'runtime' AND coalesce(handled_ns, ?1) > delivered_ns");
    while (rows_next(&rows) && rows_integer(&rows, 0) > 0) {
        text_format(out, "  Busy targets: %s", count_of(rows_integer(&rows, 0), "message").text);
        text_format(out,
                    " had to wait for progress; the longest wait was %s, at PE %" PRId64
                    " (op %" PRId64 ").\n",
                    duration_in(&rows, 1).text, rows_integer(&rows, 2), rows_integer(&rows, 3));
    }
    rows_close(&rows);
}

/* Returns the slowest call of all, or 0 if none took any time. */
static int64_t add_costly_lines(const struct narration *narration, struct text *out)
{
    enum {
        LINE,
        KIND,
        CALLS,
        TOTAL,
        SLOWEST,
        OP
    };
    struct rows rows = select_for_pes(
        narration,
        "SELECT line, kind, count(*),"
        " CAST(total(coalesce(end_ns, ?1) - start_ns) AS INTEGER) AS sum,"
        " max(coalesce(end_ns, ?1) - start_ns), id FROM window_ops",
        "pe",
        "AND kind NOT IN ('init', 'finalize') GROUP BY file, line, kind HAVING sum > 0"
        " ORDER BY sum DESC, file, line, kind");
    int64_t slowest_op = 0, slowest_ns = 0;
    for (int i = 0; i < MAX_LINES_LISTED && rows_next(&rows); i++) {
        if (i == 0)
            text_format(out, "\n  %4s  %-12s %8s %14s %12s\n", "line", "call", "times",
                        "time in all", "slowest");
        text_format(out, "  %4" PRId64 "  %-12s %8" PRId64 " %14s %12s (op %" PRId64 ")\n",
                    rows_integer(&rows, LINE), rows_text(&rows, KIND), rows_integer(&rows, CALLS),
                    duration_in(&rows, TOTAL).text, duration_in(&rows, SLOWEST).text,
                    rows_integer(&rows, OP));
        if (rows_integer(&rows, SLOWEST) > slowest_ns) {
            slowest_ns = rows_integer(&rows, SLOWEST);
            slowest_op = rows_integer(&rows, OP);
        }
    }
    rows_close(&rows);
    return slowest_op;
}

void summarize_run(const struct narration *narration, struct text *out)
{
    struct trace *trace = narration->chronicle.trace;
    trace_set_window(trace, narration->scope.selection.window);
    text_add(out, "Summary\n");
    if (trace_is_imported(trace))
        text_add(out, "  The log has no times. It shows a run");
    else
        text_format(out, "  The whole run took %s,",
                    format_time(chronicle_elapsed_ns(&narration->chronicle, 0, -1)).text);
    text_format(out, " with %s and %s.\n",
                count_of(TRACE_INTEGER(trace, "SELECT count(*) FROM messages"), "message").text,
                count_of(TRACE_INTEGER(trace, "SELECT count(*) FROM findings"), "finding").text);
    add_look_ups(narration, out);
    add_held_messages(narration, out);
    int64_t op = add_costly_lines(narration, out);
    if (op > 0)
        text_format(out, "\nTo see where one call's time went, add --op, as in --op %" PRId64 ".\n",
                    op);
}

void summarize_call(const struct narration *narration, struct text *out)
{
    const struct call_row *call = chronicle_call(&narration->chronicle, narration->scope.op);
    if (!call)
        return;
    struct time_split split = split_call(&narration->chronicle, call);
    text_format(out, "Op %" PRId64 ", ", call->id);
    name_call(out, narration->chronicle.trace, call->id);
    text_format(out, " on PE %" PRId64, call->pe);
    if (call->line > 0)
        text_format(out, " (line %" PRId64 ")", call->line);
    text_format(out,
                call->end_ns < 0 ? ", never returned. The run ended after %s:\n" : ", took %s:\n",
                format_time(split.total_ns).text);

    for (int part = 0; part < PART_COUNT; part++) {
        if (part > PART_WIRE && !split.part_ns[part])
            continue;
        text_format(out, "  %-28s %12s", time_part_names[part],
                    format_time(split.part_ns[part]).text);
        if (part == PART_TARGET && split.target_for_key_ns == split.part_ns[part] &&
            split.target_for_key_ns)
            text_add(out, "  (before it answered the key request)");
        else if (part == PART_TARGET && split.target_for_key_ns)
            text_format(out, "  (%s of it before it answered the key request)",
                        format_time(split.target_for_key_ns).text);
        text_add(out, "\n");
    }
}
