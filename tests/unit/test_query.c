/* `pgasim query`, `diff` and `sweep`. */
#include "model/arithmetic.h"
#include "tests/support/harness.h"
#include "traces/query.h"

#define GETS \
    "exchange on-demand\nheap x\nall { x = 10 + me; barrier }\npe 0 { get a = x@1; print a }\n"
#define VALUES                                                                                     \
    "SELECT 7 AS n, 'a,\"é\"' AS text, NULL AS none, x'00ff' AS blob UNION ALL SELECT 100, 'b', " \
    "1.5, NULL"

static void rows_come_as_a_table_csv_or_json(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO(GETS), 0);
    assert_string_equal(PGASIM("query", "test.db", VALUES).out, "  n  text   none  blob\n"
                                                                "  7  a,\"é\"        00ff\n"
                                                                "100  b       1.5\n");
    assert_string_equal(PGASIM("query", "test.db", VALUES, "--csv").out,
                        "n,text,none,blob\n7,\"a,\"\"é\"\"\",,00ff\n100,b,1.5,\n");
    assert_string_equal(
        PGASIM("query", "test.db", VALUES, "--json").out,
        "{\"columns\": [\"n\", \"text\", \"none\", \"blob\"], \"rows\": [\n"
        "  {\"n\": 7, \"text\": \"a,\\\"é\\\"\", \"none\": null, \"blob\": \"00ff\"},\n"
        "  {\"n\": 100, \"text\": \"b\", \"none\": 1.5, \"blob\": null}\n]}\n");
    assert_string_equal(
        SHELL("\"$0\" query test.db 'WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n"
              " LIMIT 2500) SELECT i FROM n' | sed -n '1001p;1002p;$p'")
            .out,
        "1000\n1001\n2500\n");
}

static void no_query_changes_or_makes_a_file(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO(GETS), 0);
    const char *before = SHELL("ls -A; cksum test.db").out;
    static const char *const attempts[] = {"DELETE FROM ops",
                                           "DROP TABLE ops",
                                           "PRAGMA user_version = 9",
                                           "PRAGMA journal_mode = WAL",
                                           "ATTACH 'other.db' AS other",
                                           "VACUUM INTO 'copy.db'",
                                           "CREATE TEMP TABLE t (x)",
                                           "SELECT 1; DELETE FROM ops"};
    for (size_t i = 0; i < COUNT_OF(attempts); i++)
        assert_status(PGASIM("query", "test.db", attempts[i]), 2);
    assert_string_equal(SHELL("ls -A; cksum test.db").out, before);
    assert_status(PGASIM("query", "test.db", "SELECT 1; -- a comment"), 0);
}

static void mistaken_names_get_a_suggestion(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO(GETS), 0);
    assert_contains(PGASIM("query", "test.db", "SELECT * FROM mesages").err, "mean 'messages'?");
    assert_contains(PGASIM("query", "test.db", "SELECT sent FROM messages").err, "mean 'sent_ns'?");
    assert_contains(PGASIM("query", "test.db", "slowst").err, "mean 'slowest'?");
}

static void every_stock_query_is_listed_and_runs(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO(GETS), 0);
    const char *list = PGASIM("query", "--list").out;
    for (const struct stock_query *query = stock_queries; query->name; query++) {
        assert_contains(list, query->question);
        assert_status(PGASIM("query", "test.db", query->name), 0);
    }
    assert_contains(PGASIM("query", "test.db", "messages", "--csv").out, "rkey_req,oob,1,13,0\n");
    assert_contains(PGASIM("query", "test.db", "cache", "--csv").out, "\n0,0,1,0,0\n");
}

static struct ran diff_with(const char *other, const char *setting, const char *option)
{
    assert_status(RUN_SCENARIO(GETS), 0);
    RUN_SCENARIO(other, "--set", setting, "-o", "other.db");
    return PGASIM("diff", "test.db", "other.db", option);
}

static void addresses_lines_and_notes_are_not_behaviour(void **state)
{
    (void)state;
    assert_status(diff_with("# moved\nlayout random\n" GETS "pe 0 { note \"hi\" }", "seed=9", NULL),
                  0);
}

static void time_can_be_ignored(void **state)
{
    (void)state;
    struct ran ran = diff_with(GETS, "latency=3us", NULL);
    assert_status(ran, 1);
    assert_contains(ran.out, "timing");
    assert_status(diff_with(GETS, "latency=3us", "--ignore-time"), 0);
    assert_status(diff_with(GETS, "jitter=5us", "--ignore-time"), 0);
}

static void the_first_difference_is_shown(void **state)
{
    (void)state;
    struct ran ran =
        diff_with(GETS "pe 0 { compute 9us; print \"late\" }\npe 1 { print \"early\" }", "seed=1",
                  "--ignore-time");
    assert_status(ran, 1);
    assert_contains(ran.out, "has no such step");
    assert_contains(ran.out, "line 6: prints: early");
    assert_lacks(ran.out, "late");

    ran = diff_with(GETS, "exchange=allgather", "--ignore-time");
    assert_status(ran, 1);
    assert_contains(ran.out, "messages: rkey_req");
    assert_status(
        diff_with(GETS "pe 1 { barrier; x = 5 }\npe 0 { barrier }", "seed=1", "--ignore-time"), 1);
}

static void a_sweep_has_a_row_for_each_combination(void **state)
{
    (void)state;
    write_file("gets.scn", GETS "expect count rkey_req == 99\n");
    struct ran ran =
        SHELL("\"$0\" sweep gets.scn --vary exchange=allgather,on-demand --vary pes=2..3"
              " >out.csv && cut -d, -f1,2,7,10 out.csv");
    assert_status(ran, 0);
    assert_string_equal(ran.out,
                        "exchange,pes,key_misses,status\nallgather,2,0,ok\nallgather,3,0,ok\n"
                        "on-demand,2,1,ok\non-demand,3,1,ok\n");

    /* With no other cost, time is proportional to the latency. */
    ran = SHELL("\"$0\" sweep gets.scn --vary latency=1us,3us -o out.csv &&"
                " awk -F, 'NR == 2 { first = $2 } NR == 3 { print $2 / first }' out.csv");
    assert_string_equal(ran.out, "3\n");
}

static void a_sweep_is_plotted_with_a_line_per_series(void **state)
{
    (void)state;
    write_file("gets.scn", GETS);
    assert_status(PGASIM("sweep", "gets.scn", "--vary", "exchange=allgather,on-demand", "--vary",
                         "pes=2,4", "-o", "plot.dot"),
                  0);
    assert_contains(read_file("plot.dot"), "exchange=on-demand");
    assert_lacks(read_file("plot.dot"), "pes=");
}

static void a_sweep_reports_findings_and_rejects_bad_values_at_once(void **state)
{
    (void)state;
    write_file("gets.scn", GETS);
    struct ran ran = PGASIM("sweep", "gets.scn", "--vary", "pes=1,2");
    assert_status(ran, 1);
    assert_contains(ran.out, ",bad-pe\n2,");
    static const char *const bad[] = {"pes",   "pes=",     "pes=2,x",
                                      "pse=2", "pes=4..2", "seed=1..999999"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        ran = PGASIM("sweep", "gets.scn", "--vary", bad[i]);
        assert_status(ran, 2);
        assert_string_equal(ran.out, "");
    }
    assert_status(PGASIM("sweep", "gets.scn"), 2);
    assert_status(PGASIM("sweep", "gets.scn", "--vary", "pes=2", "--vary", "pes=3"), 2);
    assert_status(PGASIM("sweep", "gets.scn", "--vary", "pes=2", "-o", "gets.scn"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(rows_come_as_a_table_csv_or_json),
        FOLDER_TEST(no_query_changes_or_makes_a_file),
        FOLDER_TEST(mistaken_names_get_a_suggestion),
        FOLDER_TEST(every_stock_query_is_listed_and_runs),
        FOLDER_TEST(addresses_lines_and_notes_are_not_behaviour),
        FOLDER_TEST(time_can_be_ignored),
        FOLDER_TEST(the_first_difference_is_shown),
        FOLDER_TEST(a_sweep_has_a_row_for_each_combination),
        FOLDER_TEST(a_sweep_is_plotted_with_a_line_per_series),
        FOLDER_TEST(a_sweep_reports_findings_and_rejects_bad_values_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
