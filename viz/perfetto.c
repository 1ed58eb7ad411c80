/*
 * Calls, and the waits inside them, are slices that nest on their thread's track. A message is a
 * flow between two slices of 1 ns on the PEs' network tracks: bound to a long wait instead, its
 * arrow would point back to where that wait began.
 *
 * Perfetto sorts all slices of an instant before its flow events, and binds a flow to the topmost
 * slice of its track. So slices that start together on a PE each get a network track of their own.
 */
#include "viz/perfetto.h"

#include "model/arithmetic.h"
#include "traces/imported.h"
#include "traces/support/file.h"
#include "traces/support/quote.h"
#include "viz/names.h"
#include "viz/selection.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Perfetto gives 0 a meaning of its own, and wants no two processes to share a thread's id. */
enum {
    TRACKS_PER_PE = 16384,
    MAX_NETWORK_TRACKS = TRACKS_PER_PE / 2 /* they count down from the top, and threads up */
};

/* Each query gives these columns. Any others become the event's arguments. */
enum {
    NAME,
    KIND,
    PE,
    TRACK, /* -1, -2, ... for the network's */
    START,
    END, /* NULL for an instant */
    ID,
    FIRST_ARGUMENT
};

static const char number_ends[] =
    "CREATE TEMP TABLE ends AS SELECT id, is_arrival, pe,"
    " -row_number() OVER (PARTITION BY pe, time_ns ORDER BY is_arrival DESC, id) AS track FROM"
    " (SELECT id, 0 AS is_arrival, src AS pe, sent_ns AS time_ns FROM window_messages UNION ALL"
    " SELECT id, 1, dst, delivered_ns FROM window_messages WHERE delivered_ns IS NOT NULL)"
    " ORDER BY id";

#define UNTIL_END "coalesce(end_ns, max(start_ns, (SELECT value FROM run WHERE key = 'time_ns')))"
#define INSTANT(name, kind, thread) "SELECT " name ", " kind ", pe, " thread ", time_ns, NULL, id"
#define OP_THREAD "coalesce((SELECT thread FROM ops WHERE id = t.op AND pe = t.pe), 0)"

static const struct export
{
    const char *category, *query;
    const char *flow; /* the phase of the flow event that goes with each row, or NULL */
}
exports[] = {
    {"op",
     "SELECT kind, kind, pe, thread, start_ns, " UNTIL_END
     ", id, symbol, peer, bytes, line, detail,"
     " key, value FROM window_ops",
     NULL},
    {"wait",
     "SELECT iif(reason = 'compute', reason, 'wait: ' || reason), reason, pe, thread, "
     "start_ns, " UNTIL_END ", id, peer, line FROM window_waits",
     NULL},
    {"message",
     "SELECT iif(delivered_ns IS NULL, 'never arrives: ', 'send ') || kind, kind, src, track, "
     "sent_ns,"
     " sent_ns + 1, id, dst, op, channel, bytes, delivered_ns FROM ends CROSS JOIN messages USING "
     "(id) WHERE NOT is_arrival",
     "\"ph\":\"s\""},
    {"message",
     "SELECT 'receive ' || kind, kind, dst, track, delivered_ns, delivered_ns + 1, id, src, op,"
     " handled_ns, delivered_ns FROM ends CROSS JOIN messages USING (id) WHERE is_arrival",
     "\"ph\":\"f\",\"bp\":\"e\""},
    {"key", INSTANT("'key ' || event", "event", OP_THREAD) ", peer, segment FROM window_keys t",
     NULL},
    {"state",
     INSTANT("machine || ': ' || to_state", "''", OP_THREAD) ", from_state, event, peer"
                                                             " FROM window_transitions t",
     NULL},
    {"store", INSTANT("'store'", "''", "0") ", segment, offset, bytes, value FROM window_stores",
     NULL},
    {"mark", INSTANT("kind", "kind", OP_THREAD) ", peer, amount FROM window_marks t", NULL},
    {"fault", INSTANT("'fault: ' || kind", "kind", "0") ", message, line FROM window_faults", NULL},
    {"note", INSTANT("text", "''", "thread") ", line FROM window_notes", NULL},
    {"output", INSTANT("text", "''", "thread") ", line FROM window_output", NULL},
    {"output", INSTANT("'observe ' || name", "''", "0") ", value FROM window_observations", NULL},
    {"finding", INSTANT("kind", "kind", OP_THREAD) ", message, line FROM window_findings t", NULL},
};

struct exporter {
    struct selection selection;
    FILE *file;
    struct text json; /* not yet written */
};

static void flush(struct exporter *exporter)
{
    fputs(text_string(&exporter->json), exporter->file);
    text_clear(&exporter->json);
}

static void add_track(struct text *json, int64_t pe, int64_t track)
{
    uint64_t process = (uint64_t)(pe < 0 ? 0 : pe) + 1;
    text_format(json, ",\n{\"pid\":%" PRIu64 ",\"tid\":%" PRIu64, process,
                process * TRACKS_PER_PE +
                    (uint64_t)(track < 0 ? TRACKS_PER_PE - 1 + (track + 1) % MAX_NETWORK_TRACKS
                                         : track % MAX_NETWORK_TRACKS));
}

static void add_microseconds(struct text *json, const char *name, uint64_t time_ns)
{
    text_format(json, ",\"%s\":%" PRIu64 ".%03" PRIu64, name, time_ns / 1000, time_ns % 1000);
}

static void begin_event(struct text *json, const struct export *export, const struct rows *row,
                        int name_column)
{
    add_track(json, rows_integer(row, PE), rows_integer(row, TRACK));
    add_microseconds(json, "ts", (uint64_t)rows_integer(row, START));
    text_format(json, ",\"cat\":\"%s\",\"name\":", export->category);
    quote_json(json, rows_text(row, name_column));
}

static void add_event(struct text *json, const struct export *export, const struct rows *row)
{
    begin_event(json, export, row, NAME);
    text_add(json, rows_is_null(row, END) ? ",\"ph\":\"i\",\"s\":\"t\"" : ",\"ph\":\"X\"");
    if (!rows_is_null(row, END))
        add_microseconds(json, "dur",
                         (uint64_t)rows_integer(row, END) - (uint64_t)rows_integer(row, START));
    text_format(json, ",\"args\":{\"id\":%" PRId64, rows_integer(row, ID));
    for (int column = FIRST_ARGUMENT; column < sqlite3_column_count(row->statement); column++) {
        int type = sqlite3_column_type(row->statement, column);
        if (type != SQLITE_NULL)
            text_format(json, ",\"%s\":", sqlite3_column_name(row->statement, column));
        if (type == SQLITE_INTEGER)
            text_add(json, rows_text(row, column));
        else if (type != SQLITE_NULL)
            quote_json(json, rows_text(row, column));
    }
    text_add(json, "}}");
}

/* A flow needs both its ends. A message's first argument is the other PE, its last the arrival. */
static bool has_flow(const struct exporter *exporter, const struct rows *row)
{
    return selection_has_pe(&exporter->selection, rows_integer(row, FIRST_ARGUMENT)) &&
           !rows_is_null(row, sqlite3_column_count(row->statement) - 1);
}

static void export_rows(struct exporter *exporter, const struct export *export)
{
    struct rows rows = TRACE_SELECT(exporter->selection.trace, export->query);
    while (!ferror(exporter->file) && rows_next(&rows)) {
        if (!selection_has_pe(&exporter->selection, rows_integer(&rows, PE)) ||
            !selection_has_kind(&exporter->selection, export->category, rows_text(&rows, KIND)))
            continue;
        add_event(&exporter->json, export, &rows);
        if (export->flow && has_flow(exporter, &rows)) {
            begin_event(&exporter->json, export, &rows, KIND);
            text_format(&exporter->json, ",%s,\"id\":%" PRId64 "}", export->flow,
                        rows_integer(&rows, ID));
        }
        flush(exporter);
    }
    rows_close(&rows);
}

static void export_tracks(struct exporter *exporter)
{
    struct rows rows = TRACE_SELECT(exporter->selection.trace,
                                    "SELECT pe, 0, 'process_name', 'PE ' || pe FROM pes UNION ALL"
                                    " SELECT pe, -1, 'thread_name', 'network' FROM pes UNION ALL"
                                    " SELECT DISTINCT pe, track, 'thread_name', 'network ' || "
                                    "-track FROM ends WHERE track < -1 UNION ALL"
                                    " SELECT pe, thread, 'thread_name', 'thread ' || thread FROM "
                                    "(SELECT pe, 0 AS thread FROM pes"
                                    " UNION SELECT pe, thread FROM window_ops WHERE thread > 0"
                                    " UNION SELECT pe, thread FROM window_waits WHERE thread > 0)");
    while (rows_next(&rows)) {
        if (!selection_has_pe(&exporter->selection, rows_integer(&rows, 0)))
            continue;
        add_track(&exporter->json, rows_integer(&rows, 0), rows_integer(&rows, 1));
        text_format(&exporter->json,
                    ",\"ph\":\"M\",\"name\":\"%s\",\"args\":{\"name\":", rows_text(&rows, 2));
        quote_json(&exporter->json, rows_text(&rows, 3));
        text_add(&exporter->json, "}}");
    }
}

static void export_all(struct exporter *exporter)
{
    const char *title = name_run(exporter->selection.trace);
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", exporter->file);
    TRACE_INTEGER(exporter->selection.trace, number_ends);
    export_tracks(exporter);
    if (exporter->json.length > 0)
        exporter->json.bytes[0] = ' '; /* no comma comes before the first event */
    for (size_t i = 0; i < COUNT_OF(exports); i++)
        export_rows(exporter, &exports[i]);
    TRACE_INTEGER(exporter->selection.trace, "DROP TABLE temp.ends");
    text_add(&exporter->json, "\n],\"otherData\":{\"title\":");
    quote_json(&exporter->json, title);
    text_add(&exporter->json, "}}\n");
    flush(exporter);
}

static bool write_draft(struct exporter *exporter, const struct draft *draft)
{
    struct problem *problem = exporter->selection.trace->problem;
    exporter->file = fopen(draft->path, "we");
    bool ok = exporter->file != NULL;
    if (ok) {
        export_all(exporter);
        ok = !ferror(exporter->file);
        ok = fclose(exporter->file) == 0 && ok;
    }
    if (!ok)
        problem_set(problem, STATUS_ENVIRONMENT, "cannot write '%s': %s", draft->name,
                    strerror(errno));
    return problem->status == STATUS_OK;
}

void perfetto_save(struct trace *trace, const struct view_options *options, const char *path)
{
    struct exporter exporter = {0};
    struct draft draft;
    if (trace_check_has_times(trace, "Perfetto") &&
        selection_make(&exporter.selection, trace, options) &&
        draft_open(&draft, path, trace->problem)) {
        if (write_draft(&exporter, &draft))
            draft_publish(&draft, trace->problem);
        else
            draft_discard(&draft);
    }
    text_free(&exporter.json);
}
