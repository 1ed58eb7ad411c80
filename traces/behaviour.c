#include "traces/behaviour.h"

#include "model/table.h"

#include <inttypes.h>

enum {
    MAX_TRANSCRIPT_LINES = 400
};

#define OPTIONAL(before, column, after) \
    " || coalesce('" before "' || " column " || '" after "', '')"
#define BY_THE_PROGRAM \
    "coalesce((SELECT kind NOT IN ('init', 'finalize') FROM ops WHERE ops.id = op), 1)"

/* clang-format off */
const struct aspect aspects[] = {
    {"calls", "ops", "printf('%d %d', pe, thread)", "pe", "start_ns", "end_ns", "line",
     "''" OPTIONAL("thread ", "nullif(thread, 0)", ": ") " || kind" OPTIONAL(" ", "detail", "")
     OPTIONAL(" ", "symbol", "") OPTIONAL(" @", "peer", "") OPTIONAL(", ", "nullif(bytes, 0)", " B")
     OPTIONAL(", context ", "nullif(context, 0)", "") OPTIONAL(", value ", "value", "")
     " || iif(end_ns IS NULL, ' (never returns)', '')",
     "kind NOT IN ('init', 'finalize') OR end_ns IS NULL"},
    {"messages", "messages", "printf('%d %d %s', src, dst, kind)", "src", "sent_ns", "delivered_ns",
     "NULL",
     "printf('sends %s to PE %d by %s, %d B', kind, dst, channel, bytes)"
     OPTIONAL(", segment ", "segment", "") " || iif(delivered_ns IS NULL, ' (never arrives)', '')",
     "channel <> 'runtime'"},
    {"key events", "keys", "printf('%d %d %d', pe, peer, segment)", "pe", "time_ns", "NULL", "NULL",
     "'key ' || event" OPTIONAL(", PE ", "peer", "") OPTIONAL(", segment ", "segment", "")
     OPTIONAL(", ", "kind", ""),
     BY_THE_PROGRAM},
    {"transitions", "transitions", "printf('%d %s %d %d', pe, machine, peer, segment)", "pe",
     "time_ns", "NULL", "NULL", "printf('%s: %s --%s--> %s', machine, from_state, event, to_state)",
     BY_THE_PROGRAM},
    {"stores", "stores", "printf('%d %d %d', pe, segment, offset)", "pe", "time_ns", "NULL", "line",
     "printf('segment %d, offset %d becomes %d', segment, offset, value)"
     " || iif(data IS NULL, '', printf(' (%d B: %s)', bytes, lower(hex(data))))",
     "0"},
    {"faults", "faults", "printf('%d %s', pe, kind)", "pe", "time_ns", "NULL", "line",
     "'fault: ' || kind", "1"},
    {"output lines", "output", "printf('%d %d', pe, thread)", "pe", "time_ns", "NULL", "line",
     "'prints: ' || text", "1"},
    {"observations", "observations", "printf('%d %s', pe, name)", "pe", "time_ns", "NULL", "NULL",
     "printf('observes %s = %d', name, value)", "1"},
    {"findings", "findings", "printf('%d %s', pe, kind)", "pe", "time_ns", "NULL", "line",
     "'finding: ' || kind", "1"},
    {0},
};

/*
 * The steps are numbered among themselves, so that the numbers of two traces can be compared. The
 * size of a static segment is the linker's affair.
 */
#define EXCHANGE_ASPECT(size)                                                                     \
    {"key exchange",                                                                              \
     "(SELECT *, row_number() OVER (ORDER BY place, strand) AS seq FROM ("                        \
     " SELECT printf('segment %9d %2d', pe, segment) AS strand, 0 AS place, pe,"                  \
     "  printf('has segment %d, %s', segment, kind) AS words,"                                    \
     "  iif(kind = 'static', NULL, bytes) AS bytes FROM segments"                                 \
     " UNION ALL SELECT printf('sends %d %s', src, iif(kind = 'rkey_req', kind, dst)), seq, src," \
     "  printf('sends %s to PE %d', kind, dst)" OPTIONAL(", segment ", "segment", "")             \
     "  || iif(handled_seq IS NULL, ' (never handled)', ''), bytes"                               \
     "  FROM messages WHERE kind LIKE 'rkey%'"                                                    \
     " UNION ALL SELECT printf('unpacks %d %d %d', pe, peer, segment), seq, pe,"                  \
     "  printf('unpacks the %s key of PE %d', kind, peer)" OPTIONAL(", segment ", "segment", "")  \
     "  , bytes FROM keys WHERE event = 'unpack'"                                                 \
     " UNION ALL SELECT printf('ends %d', pe), min(seq), pe, 'shuts down', NULL"                  \
     "  FROM keys WHERE event = 'deregister' AND segment = 0 GROUP BY pe))",                      \
     "strand", "pe", "NULL", "NULL", "NULL", "words" size, "0"}
const struct aspect exchange_aspects[] = {EXCHANGE_ASPECT(OPTIONAL(", ", "bytes", " B")), {0}};
const struct aspect sizeless_exchange_aspects[] = {EXCHANGE_ASPECT(""), {0}};
/* clang-format on */

static const char *query_of(struct trace *trace, const struct aspect *aspect)
{
    return TRACE_FORMAT(trace, "SELECT %s, seq, %s, %s, %s, %s, %s FROM %s", aspect->strand,
                        aspect->pe, aspect->start_ns, aspect->end_ns, aspect->line, aspect->text,
                        aspect->from);
}

struct rows behaviour_select(struct trace *trace, const struct aspect *aspect)
{
    return TRACE_SELECT(trace, TRACE_FORMAT(trace, "%s ORDER BY 1, 2", query_of(trace, aspect)));
}

static struct rows select_notable(struct trace *trace)
{
    struct text sql = {0};
    for (const struct aspect *aspect = aspects; aspect->name; aspect++)
        text_format(&sql, "%s WHERE %s %s ", query_of(trace, aspect), aspect->is_notable,
                    aspect[1].name ? "UNION ALL" : "ORDER BY 2");
    return TRACE_SELECT(trace, trace_keep(trace, sql.bytes));
}

static void add_step(struct text *line, const struct rows *rows)
{
    text_format(line, "%9" PRId64 "  PE %" PRId64 "  ", rows_integer(rows, STEP_START_NS),
                rows_integer(rows, STEP_PE));
    text_add_printable(line, rows_text(rows, STEP_TEXT));
    if (rows_integer(rows, STEP_END_NS) > rows_integer(rows, STEP_START_NS))
        text_format(line, ", until %" PRId64, rows_integer(rows, STEP_END_NS));
    text_add(line, "\n");
}

void behaviour_add_transcript(struct trace *trace, struct text *transcript)
{
    struct text line = {0};
    uint64_t count = 0, checksum = 0;
    struct rows rows = select_notable(trace);
    while (rows_next(&rows)) {
        text_clear(&line);
        add_step(&line, &rows);
        if (++count <= MAX_TRANSCRIPT_LINES)
            text_add(transcript, line.bytes);
        else
            for (size_t i = 0; i < line.length; i++)
                checksum = mix_bits(checksum + (unsigned char)line.bytes[i]);
    }
    text_free(&line);
    if (count > MAX_TRANSCRIPT_LINES)
        text_format(transcript, "      ...  %s, with the checksum %016" PRIx64 "\n",
                    format_count(count - MAX_TRANSCRIPT_LINES, "more line").text, checksum);
    text_format(
        transcript, "%9" PRId64 "  the end, after %s\n",
        TRACE_INTEGER(trace, "SELECT value FROM run WHERE key = 'time_ns'"),
        format_count(TRACE_INTEGER(trace, "SELECT count(*) FROM messages"), "message").text);
}
