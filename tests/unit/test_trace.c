/* What a trace holds. The expected values follow from the latency and the wire format. */
#include "model/arithmetic.h"
#include "tests/support/harness.h"
#include "traces/window.h"
#include "traces/writer/batch.h"

#define FIRST_GET                                                                                  \
    "title \"007\"\nexchange on-demand\nlayout random\nheap x[4]\nall { x[1] = 100 + me; barrier " \
    "}\n"                                                                                          \
    "pe 0 {\n note \"cold\"\n get a = x[1]@1\n get b = x[1]@1\n print b\n observe b\n}\n"

/* Enough rows to go round the writer's rings several times, while PE 2 waits throughout. */
#define BUSY                                                                                   \
    "pes 3\nexchange on-demand\njitter 300ns\nheap x[2]\nheap done\nfault delay put nth 5 by " \
    "9ms\n"                                                                                    \
    "races off\npe 0..1 { for i in 1..1500 { put x[me]@(1 - me) = i; get v = x[me]@2 } }\n"    \
    "pe 0 { atomic set done@2, 1 }\npe 2 { wait done == 1 }\n"

static void assert_rows(const char *sql, const char *expected)
{
    assert_string_equal(query_text("test.db", sql), expected);
}

static void a_first_get_is_recorded_in_full(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO(FIRST_GET), 0);
    assert_rows(
        "SELECT pe, thread, peer, symbol, bytes, end_ns - start_ns, line, key, value, segment"
        " FROM ops WHERE kind = 'get'",
        "0|0|1|x|8|4000|8|miss|101|0\n0|0|1|x|8|2000|9|hit|101|0");
    assert_rows("SELECT DISTINCT address - a.base - offset, remote_address - b.base - offset"
                " FROM ops, objects, segments a, segments b WHERE ops.kind = 'get' AND name = 'x'"
                " AND a.segment = 0 AND b.segment = 0 AND a.pe = 0 AND b.pe = 1",
                "8|8");
    assert_rows("SELECT m.kind, src, dst, channel, sent_ns - start_ns, handled_ns - start_ns"
                " FROM messages m JOIN ops ON ops.id = op WHERE key = 'miss' ORDER BY m.id",
                "rkey_req|0|1|oob|0|1000\nrkey_resp|1|0|oob|1000|2000\n"
                "get|0|1|rdma|2000|3000\nget_reply|1|0|rdma|3000|4000");
    assert_rows("SELECT hex(payload) FROM messages WHERE kind = 'rkey_req'",
                "00000001A10000000100000000");
    assert_rows("SELECT reason, end_ns - start_ns FROM waits WHERE line = 8",
                "key|2000\nreply|2000");
    assert_rows("SELECT pe, op, value, line FROM stores ORDER BY pe", "0||100|5\n1||101|5");
    assert_rows("SELECT text, line FROM notes UNION ALL SELECT text, line FROM output"
                " UNION ALL SELECT name, value FROM observations",
                "cold|7\n101|10\nb|101");
    assert_rows("SELECT count(*) FROM transitions LEFT JOIN rules"
                " USING (machine, from_state, event, to_state) WHERE rules.id IS NULL",
                "0");
    assert_rows("SELECT key, quote(value) FROM run WHERE key IN ('file', 'pes', 'status', 'title')",
                "file|'test.scn'\npes|2\nstatus|'ok'\ntitle|'007'");
    assert_rows("SELECT value FROM run WHERE key = 'source'", FIRST_GET);
}

static void fields_cover_every_key_message_without_gaps(void **state)
{
    (void)state;
    static const char *const settings[] = {"protocol=classic", "protocol=hardened",
                                           "transport=ikrit"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        assert_status(RUN_SCENARIO(FIRST_GET, "--set", settings[i]), 0);
        assert_rows("SELECT count(*), sum(m.bytes = length(payload) AND m.bytes ="
                    " (SELECT sum(f.bytes) FROM message_fields f WHERE message = id) AND m.bytes ="
                    " (SELECT max(offset + f.bytes) FROM message_fields f WHERE message = id))"
                    " FROM messages m WHERE kind LIKE 'rkey%'",
                    "2|2");
    }
}

static void an_object_has_one_row_however_many_pes_make_it(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO("pes 5\njitter 1us\nstatic s\nprivate p[2]\n"
                               "all { malloc a[4]; free a; malloc b[4] }\n"),
                  0);
    assert_rows("SELECT name, segment, bytes, freed_ns > created_ns FROM objects"
                " WHERE length(name) = 1 ORDER BY name",
                "a|0|32|1\nb|0|32|\np||16|\ns|1|8|");
}

static void a_trace_is_complete_after_a_finding(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO(FIRST_GET "fault drop rkey_resp\n"), 1);
    assert_rows("SELECT value FROM run WHERE key = 'status'", "failed");
    assert_rows("SELECT kind FROM findings", "deadlock");
    assert_rows("SELECT pe, kind FROM ops WHERE end_ns IS NULL ORDER BY pe", "0|get\n1|finalize");
    assert_rows("SELECT reason, peer FROM waits WHERE end_ns IS NULL AND pe = 0", "key|1");
    assert_rows("SELECT m.kind, f.kind, line FROM messages m JOIN faults f ON message = m.id"
                " WHERE delivered_ns IS NULL",
                "rkey_resp|drop|13");
    assert_rows("SELECT pe, peer FROM blocked ORDER BY pe", "0|1\n1|0");
}

static const char *all_rows(const char *path)
{
    const char *rows = "";
    for (size_t table = 0; table < TABLE_KEY_PATTERNS; table++)
        rows = formatted("%s\n%s", rows,
                         query_text(path, formatted("SELECT * FROM %s", trace_table_names[table])));
    return rows;
}

static void seed_and_input_fix_every_row(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO(BUSY, "--engine", "threads"), 0);
    assert_status(SHELL("\"$0\" run \"$PWD/test.scn\" --engine fibers -o fibers.db"), 0);
    assert_status(RUN_SCENARIO(BUSY, "--seed", "2", "-o", "other.db"), 0);
    assert_int_equal(strcmp(all_rows("test.db"), all_rows("fibers.db")), 0);
    assert_status(SHELL("cmp test.db fibers.db"), 0);
    assert_status(PGASIM("diff", "test.db", "other.db"), 1);
}

static void no_row_is_lost_and_ids_rise_with_time(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO(BUSY), 0);
    assert_rows("PRAGMA integrity_check", "ok");
    assert_rows("SELECT kind, count(*) FROM ops WHERE kind IN ('put', 'get') GROUP BY 1",
                "get|3000\nput|3000");
    static const char *const tables[][2] = {
        {"ops", "start_ns"}, {"messages", "sent_ns"}, {"waits", "start_ns"}, {"stores", "time_ns"}};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const char *table = tables[i][0], *time = tables[i][1];
        assert_rows(formatted("SELECT count(*) = max(id) FROM %s", table), "1");
        assert_rows(formatted("SELECT count(*) FROM %s a JOIN %s b ON b.id = a.id + 1"
                              " WHERE b.%s < a.%s OR b.seq <= a.seq",
                              table, table, time, time),
                    "0");
    }
}

static void assert_window_is_exact(struct trace *trace, const char *table, const char *start,
                                   const char *end, struct window window)
{
    const char *scan = formatted("SELECT count(*) * 1000000007 + total(id) FROM %s"
                                 " WHERE %s <= ?2 AND %s >= ?1",
                                 table, start, end);
    const char *found = formatted("SELECT count(*) * 1000000007 + total(id) FROM window_%s", table);
    assert_int_equal(TRACE_INTEGER(trace, found),
                     TRACE_INTEGER(trace, scan, window.from_ns, window.to_ns));
}

static void a_window_finds_what_a_scan_finds(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO(BUSY), 0);
    assert_rows("SELECT DISTINCT name FROM long_rows", "messages\nops\nwaits");
    struct problem problem = {0};
    struct trace *trace = trace_open("test.db", &problem);
    int64_t end_ns = TRACE_INTEGER(trace, "SELECT max(end_ns) FROM ops");
    for (int64_t part = 0; part <= 21; part++) {
        /* Each starts exactly when some call ends. */
        int64_t from_ns =
            TRACE_INTEGER(trace, "SELECT coalesce(min(end_ns), ?1) FROM ops WHERE end_ns >= ?1",
                          end_ns * part / 20);
        struct window window = {from_ns, from_ns + part % 3 * 2500};
        trace_set_window(trace, window);
        assert_window_is_exact(trace, "ops", "start_ns", "end_ns", window);
        assert_window_is_exact(trace, "waits", "start_ns", "end_ns", window);
        assert_window_is_exact(trace, "messages", "sent_ns", "handled_ns", window);
        assert_window_is_exact(trace, "stores", "time_ns", "time_ns", window);
    }
    assert_true(trace_close(trace));
}

/* Each of 128 PEs unpacks the two keys of each other, and takes a step for each. */
static void a_large_allgather_is_folded_and_loses_no_row(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO("pes 128\nexchange allgather\nheap x\n"), 0);
    assert_rows(
        "SELECT count(DISTINCT pe * 1000 + peer * 2 + keys.segment), count(*) FROM keys JOIN"
        " (SELECT pe AS peer, segment, base FROM segments) USING (peer, segment, base)"
        " WHERE event = 'unpack' AND pe != peer",
        "32512|32512");
    assert_rows(
        "SELECT count(*) FROM keys k JOIN transitions t USING (pe, peer, segment, op, time_ns)"
        " WHERE k.event = 'unpack' AND t.seq = k.seq + 1 AND to_state = 'cached'",
        "32512");
    assert_rows("SELECT count(*) FROM (SELECT id, row_number() OVER () AS place,"
                " seq - lag(seq) OVER () AS step FROM keys) WHERE id != place OR step <= 0",
                "0");
    assert_in_range(query_integer("test.db", "SELECT count(*) FROM key_runs"), 128, 128 * 20);
    struct problem problem = {0};
    struct trace *trace = trace_open("test.db", &problem);
    int64_t unpacked_ns = TRACE_INTEGER(trace, "SELECT time_ns FROM keys WHERE event = 'unpack'");
    for (int64_t from_ns = unpacked_ns; from_ns <= unpacked_ns + 1; from_ns++) {
        struct window window = {from_ns, from_ns};
        trace_set_window(trace, window);
        assert_window_is_exact(trace, "keys", "time_ns", "time_ns", window);
    }
    assert_true(trace_close(trace));
}

static void the_window_of_a_put_reaches_its_last_message(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO("heap x\npe 0 { put x@1 = 1; compute 9us }\n"), 0);
    struct problem problem = {0};
    struct trace *trace = trace_open("test.db", &problem);
    struct window window;
    assert_true(trace_window_of_op(
        trace, TRACE_INTEGER(trace, "SELECT id FROM ops WHERE kind = 'put'"), &window));
    assert_int_equal(window.to_ns - window.from_ns, 2000);
    assert_false(trace_window_of_op(trace, 99, &window));
    assert_true(trace_close(trace));
}

static void a_trace_of_format_version_1_stays_readable(void **state)
{
    (void)state;
    const char *old = source_path("tests/fixtures/format-1.db");
    assert_int_equal(query_integer(old, "PRAGMA user_version"), 1);
    assert_string_equal(query_text(old, "SELECT end_ns - start_ns FROM ops WHERE kind = 'get'"),
                        "4000\n2000");
    assert_contains(PGASIM("explain", old).out, "RKEY_REQ");
    assert_status(PGASIM("viz", old, "-o", "old.html"), 0);
    assert_status(PGASIM("diff", old, old), 0);

    /* A change to the schema needs a new format version. */
    assert_status(RUN_SCENARIO(FIRST_GET), 0);
    static const char columns[] =
        "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c";
    if (query_integer("test.db", "PRAGMA user_version") == 1)
        assert_rows(columns, query_text(old, columns));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(a_first_get_is_recorded_in_full),
        FOLDER_TEST(fields_cover_every_key_message_without_gaps),
        FOLDER_TEST(an_object_has_one_row_however_many_pes_make_it),
        FOLDER_TEST(a_trace_is_complete_after_a_finding),
        FOLDER_TEST(seed_and_input_fix_every_row),
        FOLDER_TEST(no_row_is_lost_and_ids_rise_with_time),
        FOLDER_TEST(a_window_finds_what_a_scan_finds),
        FOLDER_TEST(a_large_allgather_is_folded_and_loses_no_row),
        FOLDER_TEST(the_window_of_a_put_reaches_its_last_message),
        FOLDER_TEST(a_trace_of_format_version_1_stays_readable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
