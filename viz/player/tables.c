#include "viz/player/tables.h"

#include "model/arithmetic.h"
#include "traces/support/quote.h"

#include <inttypes.h>

/* JavaScript's numbers are exact up to here, so this stands for "after everything". */
#define LAST_SEQ "9007199254740991"

/*
 * A folded start-up or shut-down is one step, so its rows all happen then. In these queries ?1 is
 * the last event that the player shows, ?2 and ?3 say whether start-up and shut-down are folded,
 * and ?4 is the time at which the player starts.
 */
#define FOLDED_SEQ                                           \
    "coalesce((SELECT CASE WHEN kind = 'init' AND ?2 THEN 0" \
    " WHEN kind = 'finalize' AND ?3 THEN " LAST_SEQ " END FROM main.ops WHERE ops.id = op), seq)"
/* Of the keys that start-up hands to everyone, only those of the first few peers are listed. */
#define LISTED_PEERS "16"
#define SHOWN_KEYS                                                                        \
    "(SELECT " FOLDED_SEQ " AS at, * FROM keys WHERE seq <= ?1 AND event IN ('register'," \
    " 'publish', 'unpack', 'computed', 'attach', 'free', 'deregister'))"
#define IS_BULK "(at IN (0, " LAST_SEQ ") AND peer >= " LISTED_PEERS " AND peer != pe)"
#define STORE_FIELDS \
    "time_ns, pe, segment, offset, bytes, CAST(value AS TEXT) AS value, hex(data) AS data"
#define TRANSITION_FIELDS "pe, machine, from_state, event, to_state, peer, segment"

static const struct {
    const char *name, *sql;
} tables[] = {
    {"pes", "SELECT pe, node FROM pes ORDER BY pe"},
    {"sources",
     "SELECT id, path, replace(text, char(13) || char(10), char(10)) AS text FROM sources"},
    {"segments", "SELECT pe, segment, kind, base FROM segments"},
    {"objects", "SELECT name, segment, offset, bytes, created_ns, freed_ns, offset >= (SELECT "
                "user_bytes FROM segments AS s"
                " WHERE s.pe = 0 AND s.segment = objects.segment) AS is_private,"
                " (SELECT type FROM object_types WHERE object = id) AS type FROM objects"
                " WHERE segment IS NOT NULL LIMIT 10000"},
    {"types", "SELECT id, kind, bytes, element FROM types"},
    {"members", "SELECT struct, name, offset, type FROM type_members ORDER BY struct, position"},
    {"rules", "SELECT id, machine, from_state, event, action, to_state FROM rules ORDER BY id"},
    {"merged", "SELECT seq, count FROM merged_stores"
               " WHERE seq BETWEEN (SELECT seq FROM window_stores LIMIT 1) AND ?1"},
    {"crashes", "SELECT pe, seq FROM faults WHERE kind = 'crash'"
                " UNION ALL SELECT pe, seq FROM findings WHERE kind = 'crash'"},
    {"keys", "SELECT at AS seq, pe, peer, segment, transport, event, base, bytes, kind"
             " FROM " SHOWN_KEYS " WHERE NOT " IS_BULK " ORDER BY at, id"},
    {"unlisted", "SELECT pe, count(*) AS count FROM " SHOWN_KEYS " WHERE " IS_BULK
                 " AND event = 'unpack' GROUP BY pe"},
    {"stores", "SELECT max(seq) AS seq, " STORE_FIELDS " FROM stores WHERE time_ns < ?4"
               " GROUP BY pe, segment, offset, bytes UNION ALL"
               " SELECT seq, " STORE_FIELDS " FROM window_stores WHERE seq <= ?1 ORDER BY 1"},
    {"transitions",
     "WITH folded AS (SELECT " FOLDED_SEQ " AS at, * FROM transitions WHERE seq <= ?1)"
     " SELECT at AS seq, max(id) AS id, " TRANSITION_FIELDS " FROM folded"
     " GROUP BY iif(at = 0 OR time_ns < ?4, 0, id), pe, machine ORDER BY 1, 2"},
    {"positions",
     "SELECT seq, end_seq, pe, thread, file, line, kind AS call, NULL AS wait, NULL AS "
     "wait_end_seq,"
     " symbol AS subject FROM window_ops WHERE seq <= ?1 AND NOT (kind = 'init' AND ?2)"
     " UNION ALL SELECT w.seq, iif(op IS NULL, w.end_seq, ops.end_seq), w.pe, w.thread,"
     " w.file, w.line, kind, reason, w.end_seq, NULL"
     " FROM window_waits AS w LEFT JOIN ops ON ops.id = op WHERE w.seq <= ?1"
     " AND NOT (kind IS 'init' AND ?2)"
     " UNION ALL SELECT seq, seq, pe, thread, file, line, NULL, NULL, NULL, subject FROM"
     " (SELECT seq, pe, NULL AS thread, file, line, 'store' AS subject FROM window_stores"
     " WHERE op IS NULL AND line > 0"
     " UNION ALL SELECT seq, pe, thread, file, line, 'note' FROM window_notes"
     " UNION ALL SELECT seq, pe, thread, file, line, 'output' FROM window_output)"
     " WHERE seq <= ?1 ORDER BY 1"},
    {"messages", "SELECT id, kind, src, dst, hex(payload) AS payload FROM window_messages"
                 " WHERE seq <= ?1 AND payload IS NOT NULL"},
    {"fields", "SELECT message, offset, f.bytes, name, CAST(value AS TEXT) AS value, meaning"
               " FROM window_messages CROSS JOIN message_fields AS f ON message = id"
               " WHERE seq <= ?1 AND payload IS NOT NULL ORDER BY message, offset"},
};

static void add_printable(struct text *json, const char *string)
{
    char *printable = string_printable(string);
    quote_json(json, printable);
    free(printable);
}

static void add_value(struct text *json, const struct rows *rows, int column)
{
    if (rows_is_null(rows, column))
        text_add(json, "null");
    else if (sqlite3_column_type(rows->statement, column) == SQLITE_INTEGER)
        text_format(json, "%" PRId64, rows_integer(rows, column));
    else
        add_printable(json, rows_text(rows, column));
}

/* A table has a line for each row, of which the first names the columns. */
static void add_table(struct text *lines, struct rows rows)
{
    int count = sqlite3_column_count(rows.statement);
    text_add(lines, "[");
    for (int i = 0; i < count; i++)
        text_format(lines, "%s\"%s\"", i ? "," : "", sqlite3_column_name(rows.statement, i));
    while (rows_next(&rows)) {
        text_add(lines, "]\n[");
        for (int i = 0; i < count; i++) {
            text_add(lines, i ? "," : "");
            add_value(lines, &rows, i);
        }
    }
    text_add(lines, "]\n");
}

static void add_steps(struct text *lines, const struct narration *narration)
{
    text_add(lines, "[\"seq\",\"time_ns\",\"topic\",\"pe\",\"thread\",\"peer\",\"file\",\"line\","
                    "\"row\",\"text\"]\n");
    FOR_EACH (const struct told_step, step, narration->steps) {
        if (step->seq == INT64_MAX)
            text_add(lines, "[" LAST_SEQ);
        else
            text_format(lines, "[%" PRId64, step->seq);
        text_format(lines,
                    ",%" PRId64 ",\"%s\",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64
                    ",",
                    step->time_ns, step_topic_names[step->topic], step->pe, step->thread,
                    step->peer, step->file, step->line);
        if (step->noun)
            text_format(lines, "\"%s-%" PRId64 "\",", step->noun, step->id);
        else
            text_add(lines, "\"\",");
        quote_json(lines, step->text);
        text_add(lines, "]\n");
    }
}

static void pack_table(struct text *json, struct packer *packer, const char *name,
                       struct text *lines)
{
    text_format(json, "\"%s\":", name);
    packer_add(packer, json, lines);
    text_add(json, ",\n");
    text_free(lines);
}

void player_add_tables(struct text *json, struct packer *packer, const struct narration *narration)
{
    const struct selection *selection = &narration->scope.selection;
    struct trace *trace = selection->trace;
    trace_set_window(trace, selection->window);
    /* A part of a run goes up to its last step, which may be a finding from much later. */
    int64_t last_seq =
        narration->steps.count ? narration->steps.items[narration->steps.count - 1].seq : 0;
    if (last_seq > narration->chronicle.last_seq)
        last_seq = narration->chronicle.last_seq;

    struct text lines = {0};
    add_steps(&lines, narration);
    pack_table(json, packer, "steps", &lines);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        add_table(&lines, TRACE_SELECT(trace, tables[i].sql, last_seq, selection->folds_start,
                                       selection->folds_end, selection->window.from_ns));
        pack_table(json, packer, tables[i].name, &lines);
    }
}
