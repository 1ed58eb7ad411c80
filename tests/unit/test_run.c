/* `pgasim run`: the report, JSON, expectations and --watch. */
#include "model/arithmetic.h"
#include "tests/support/harness.h"

#define FIRST_GET                                                 \
    "exchange on-demand\nheap x\nall { x = 100 + me; barrier }\n" \
    "pe 0 { get a = x@1; get b = x@1; print \"read\", b }\n"

/* A value of the JSON on stdout, as SQLite's own parser reads it. */
static const char *json_value(struct ran ran, const char *path)
{
    write_file("out.json", ran.out);
    const char *literal = SHELL("sed \"s/'/''/g\" out.json").out;
    return query_text("test.db", formatted("SELECT json_extract('%s', '%s')", literal, path));
}

static void output_goes_to_stdout_and_the_report_to_stderr(void **state)
{
    (void)state;
    struct ran ran = RUN_SCENARIO(FIRST_GET);
    assert_status(ran, 0);
    assert_string_equal(ran.out, "read 101\n");
    assert_contains(ran.err, "1 key hit, 1 key miss");
    assert_contains(
        ran.err, formatted(" %s messages", query_text("test.db", "SELECT count(*) FROM messages")));
    assert_contains(ran.err, "pgasim viz test.db -o test.svg");
}

static void a_finding_is_shown_at_its_line(void **state)
{
    (void)state;
    struct ran ran = RUN_SCENARIO("heap x\npe 1 {\n  put x@7 = 1\n}\n");
    assert_status(ran, 1);
    assert_contains(ran.err, "test.scn:3: bad-pe");
    assert_contains(ran.err, "    3 |   put x@7 = 1\n");
}

static void json_is_one_object_with_the_output_in_it(void **state)
{
    (void)state;
    struct ran ran = RUN_SCENARIO("pe 1 {\n print \"it's \\\"é\\\"\"\n assert 0\n}\n", "--json");
    assert_status(ran, 1);
    assert_string_equal(json_value(ran, "$.status"), "failed");
    assert_string_equal(json_value(ran, "$.output[0]"), "it's \"é\"");
    assert_string_equal(json_value(ran, "$.findings[0].kind"), "assert");
    assert_string_equal(json_value(ran, "$.findings[0].pe"), "1");
    assert_string_equal(json_value(ran, "$.findings[0].line"), "3");
    assert_string_equal(json_value(ran, "$.time_ns"),
                        query_text("test.db", "SELECT value FROM run WHERE key = 'time_ns'"));
    assert_string_equal(json_value(RUN_SCENARIO(FIRST_GET, "--json", "--explain"), "$.status"),
                        "ok");
}

static void each_kind_of_expectation_can_hold_or_fail(void **state)
{
    (void)state;
    static const struct {
        const char *holds, *fails, *reason;
    } cases[] = {
        {"x@1 == 101", "x@1 == 100", "the word is 101"},
        {"count rkey_req == 1", "count rkey_req > 1", "the count is 1"},
        {"time >= 6us", "time < 6us", "the run took"},
        {"sql \"SELECT count(*) FROM pes\" == 2", "sql \"SELECT 3\" == 2", "the query gave 3"},
        {"sql \"SELECT 2.0\" == 2", "sql \"SELECT 2.5\" == 2", "not a whole number"},
        {"sql \"SELECT 0\" == 0", "sql \"SELECT NULL\" == 0", "NULL"},
        {"sql \"SELECT 0\" == 0", "sql \"SELECT 0 WHERE 0\" == 0", "no row"},
        {"sql \"SELECT 0\" == 0", "sql \"SELECT 0 FROM pes\" == 0", "more than one row"},
        {"x@0 == 100", "finding race", "no finding of kind race"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct ran ran = RUN_SCENARIO(
            formatted(FIRST_GET "expect %s\nexpect %s\n", cases[i].holds, cases[i].fails),
            "--no-trace");
        assert_status(ran, 1);
        assert_contains(ran.err, "1 of 2 expectations failed");
        assert_contains(ran.err, formatted("test.scn:6: failed: expect %s", cases[i].fails));
        assert_contains(ran.err, cases[i].reason);
    }
    assert_string_equal(SHELL("ls -A").out, "test.scn\n");
}

static void wrong_sql_is_bad_input_and_changes_nothing(void **state)
{
    (void)state;
    struct ran ran = RUN_SCENARIO(FIRST_GET "expect sql \"SELECT count(*) FROM opz\" == 0\n");
    assert_status(ran, 2);
    assert_contains(ran.err, "test.scn:5:");
    assert_status(RUN_SCENARIO(FIRST_GET "expect sql \"DELETE FROM pes RETURNING 1\" == 1\n"), 2);
    assert_int_equal(query_integer("test.db", "SELECT count(*) FROM pes"), 2);
}

static void expectations_describe_the_file_as_written(void **state)
{
    (void)state;
    static const char wrong[] = FIRST_GET "expect count rkey_req == 9\n";
    struct ran ran = RUN_SCENARIO(wrong, "--pes", "3");
    assert_status(ran, 0);
    assert_contains(ran.err, "1 expectation skipped");
    assert_status(RUN_SCENARIO(wrong, "--set", "latency=2us"), 0);
    assert_status(RUN_SCENARIO(wrong, "--seed", "2"), 1);

    static const char expected[] = "pe 0 { assert 0 }\nexpect finding assert\n";
    assert_status(RUN_SCENARIO(expected), 0);
    assert_status(RUN_SCENARIO(expected, "--pes", "3"), 1);
    assert_status(RUN_SCENARIO("pe 0 { assert 0 }\nallow assert\n", "--pes", "3"), 0);
}

static void a_fault_that_never_strikes_is_pointed_out(void **state)
{
    (void)state;
    static const char text[] = "heap x\nfault delay rkey_resp by 1us\npe 0 { get v = x@1 }\n";
    struct ran ran = RUN_SCENARIO(text);
    assert_status(ran, 0);
    assert_contains(ran.err, "the fault on line 2 never struck (keys are asked for only with");
    assert_lacks(RUN_SCENARIO(text, "--set", "exchange=on-demand").err, "never struck");
    assert_contains(RUN_SCENARIO("fault crash pe 1 at 1s; fault drop put").err,
                    "line 1 never struck, nor did 1 more\n");
}

static void a_run_can_explain_and_draw_itself(void **state)
{
    (void)state;
    struct ran ran = RUN_SCENARIO(FIRST_GET, "--explain", "--draw", "picture.dot");
    assert_status(ran, 0);
    assert_contains(ran.out, PGASIM("explain", "test.db").out);
    assert_contains(read_file("picture.dot"), "digraph");
}

static void watch_runs_again_after_each_save_and_survives_errors(void **state)
{
    (void)state;
    write_file("w.scn", "pe 0 { print \"first\" }");
    struct ran ran = SHELL(AWAIT "\"$0\" run --watch w.scn >log 2>&1 & watcher=$!\n"
                                 "runs() { [ \"$(grep -c Watching log)\" -ge \"$1\" ]; }\n"
                                 "await runs 1; echo 'pe 0 { prnt }' >w.scn\n"
                                 "await runs 2; echo 'pe 0 { note \"third\" }' >new; mv new w.scn\n"
                                 "await grep -qs third w.svg; kill -INT $watcher; wait $watcher");
    assert_status(ran, 128 + 2);
    assert_contains(read_file("log"), "first\n");
    assert_contains(read_file("log"), "w.scn:1:");
    assert_contains(read_file("w.svg"), "third");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(output_goes_to_stdout_and_the_report_to_stderr),
        FOLDER_TEST(a_finding_is_shown_at_its_line),
        FOLDER_TEST(json_is_one_object_with_the_output_in_it),
        FOLDER_TEST(each_kind_of_expectation_can_hold_or_fail),
        FOLDER_TEST(wrong_sql_is_bad_input_and_changes_nothing),
        FOLDER_TEST(expectations_describe_the_file_as_written),
        FOLDER_TEST(a_fault_that_never_strikes_is_pointed_out),
        FOLDER_TEST(a_run_can_explain_and_draw_itself),
        FOLDER_TEST(watch_runs_again_after_each_save_and_survives_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
