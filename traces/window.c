#include "traces/window.h"

#include "traces/format.h"
#include "traces/support/text.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

static const struct timed_table {
    const char *name, *start;
    const char *end; /* for rows that last: an expression that is NULL if they never ended */
} tables[] = {
    {"ops", "start_ns", "end_ns"},
    {"messages", "sent_ns",
     "CASE WHEN delivered_ns IS NULL AND (id IN (SELECT message FROM faults WHERE kind = 'drop')"
     " OR dst IN (SELECT pe FROM faults WHERE kind = 'crash')) THEN sent_ns ELSE handled_ns END"},
    {"waits", "start_ns", "end_ns"},
    {"keys", "time_ns", NULL},
    {"transitions", "time_ns", NULL},
    {"stores", "time_ns", NULL},
    {"marks", "time_ns", NULL},
    {"faults", "time_ns", NULL},
    {"notes", "time_ns", NULL},
    {"output", "time_ns", NULL},
    {"observations", "time_ns", NULL},
    {"findings", "time_ns", NULL},
    {0},
};

/* Far above any real id, and low enough to compute with. */
#define MAX_ID ((int64_t)1 << 40)

/* The first id that starts after a time. */
static int64_t first_id_after(struct trace *trace, const struct timed_table *table, int64_t time_ns)
{
    int64_t last = TRACE_INTEGER(trace, TRACE_FORMAT(trace, "SELECT max(id) FROM %s", table->name));
    if (last > MAX_ID)
        trace_damaged(trace, "an id is out of range");

    const char *sql = TRACE_FORMAT(trace, "SELECT %s FROM %s WHERE id > ? ORDER BY id LIMIT 1",
                                   table->start, table->name);
    int64_t id;
    BISECT(id, last > 0 && last <= MAX_ID ? last : 0, TRACE_INTEGER(trace, sql, id) <= time_ns);
    return id + 1;
}

int64_t trace_first_id_from(struct trace *trace, const char *table, int64_t time_ns)
{
    const struct timed_table *found = tables;
    while (found->name && strcmp(found->name, table) != 0)
        found++;
    assert(found->name);
    return time_ns > 0 ? first_id_after(trace, found, time_ns - 1) : 1;
}

/* The rows before `first` that may still be open: the last few, and long ones within reach. */
static void add_earlier_ids(struct text *sql, const struct timed_table *table, int64_t first)
{
    text_format(sql,
                "WITH RECURSIVE reaches(bits) AS"
                " (SELECT %d UNION ALL SELECT bits + 1 FROM reaches WHERE bits < 62)"
                " SELECT id FROM %s WHERE id BETWEEN %" PRId64 " AND %" PRId64 " UNION ALL"
                " SELECT id FROM reaches CROSS JOIN long_rows ON name = '%s' AND reach = bits"
                " AND id BETWEEN %" PRId64 " - (1 << bits) AND %" PRId64,
                SHORT_REACH, table->name, first - (1 << SHORT_REACH), first - 1, table->name, first,
                first - 1);
}

static void add_rows_by_id(struct text *sql, struct trace *trace, const struct timed_table *table,
                           struct window window)
{
    int64_t first = trace_first_id_from(trace, table->name, window.from_ns);
    int64_t last = first_id_after(trace, table, window.to_ns) - 1;
    if (table->end && first > 1) {
        text_format(sql, "SELECT * FROM %s WHERE id IN (", table->name);
        add_earlier_ids(sql, table, first);
        text_format(sql, ") AND coalesce(%s >= %" PRId64 ", 1) UNION ALL ", table->end,
                    window.from_ns);
    }
    text_format(sql, "SELECT * FROM %s WHERE id BETWEEN %" PRId64 " AND %" PRId64, table->name,
                first, last);
}

/* A folded table (see writer/folds.h) has no index of its ids, but skips whole runs by their time.
 */
static void make_view(struct trace *trace, const struct timed_table *table, struct window window)
{
    const char *is_view = TRACE_FORMAT(
        trace, "SELECT 1 FROM sqlite_master WHERE name = '%s' AND type = 'view'", table->name);
    bool is_folded = TRACE_INTEGER(trace, is_view) == 1;
    TRACE_INTEGER(trace, TRACE_FORMAT(trace, "DROP VIEW IF EXISTS temp.window_%s", table->name));

    struct text sql = {0};
    text_format(&sql, "CREATE TEMP VIEW window_%s AS ", table->name);
    if (is_folded)
        text_format(&sql, "SELECT * FROM %s WHERE time_ns BETWEEN %" PRId64 " AND %" PRId64,
                    table->name, window.from_ns, window.to_ns);
    else
        add_rows_by_id(&sql, trace, table, window);
    TRACE_INTEGER(trace, sql.bytes);
    text_free(&sql);
}

void trace_set_window(struct trace *trace, struct window window)
{
    for (const struct timed_table *table = tables; table->name; table++)
        make_view(trace, table, window);
}

bool trace_window_of_op(struct trace *trace, int64_t op, struct window *window)
{
    window->from_ns = TRACE_INTEGER(trace, "SELECT start_ns FROM ops WHERE id = ?", op);
    if (window->from_ns < 0)
        return false;
    int64_t reached_ns =
        TRACE_INTEGER(trace, "SELECT coalesce(end_ns, ?2) FROM ops WHERE id = ?1", op, INT64_MAX);
    /* Handling one of its messages may send another, so follow them until no more appear. */
    int64_t first = trace_first_id_from(trace, "messages", window->from_ns);
    do {
        window->to_ns = reached_ns;
        if (reached_ns == INT64_MAX)
            break;
        int64_t beyond = trace_first_id_from(trace, "messages", reached_ns + 1);
        reached_ns = TRACE_INTEGER(trace,
                                   "SELECT max(coalesce(handled_ns, delivered_ns)) FROM messages"
                                   " WHERE id >= ? AND id < ? AND op = ?",
                                   first, beyond, op);
        first = beyond;
    } while (reached_ns > window->to_ns);
    return true;
}
