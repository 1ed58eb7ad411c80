/* `explore`, `step` and `--replay`, through the program. */
#include "model/arithmetic.h"
#include "tests/support/harness.h"

#include <string.h>

/* Three PEs take two tickets each: 6! / (2! 2! 2!) = 90 ways to deal them. */
static const char TICKETS[] =
    "pes 4\nheap next\n"
    "pe 1..3 { atomic fetch_add a = next@0, 1; atomic fetch_add b = next@0, 1\n"
    "          observe a; observe b }\n";

static const char OVERTAKEN[] = "races off\nheap data\nheap flag\n"
                                "pe 0 {\n  put data@1 = 42\n  atomic set flag@1, 1\n}\n"
                                "pe 1 {\n  wait flag == 1\n  assert data == 42\n}\n";

static const char FIRST_GET[] = "exchange on-demand\nheap x\npe 0 { get v = x@1 }\n";

static const char *field(const char *json, const char *path)
{
    write_file("empty.scn", "pes 1\nall { }\n");
    if (!file_exists("empty.db"))
        assert_status(PGASIM("run", "empty.scn"), 0);
    const char *quoted = "";
    for (size_t length; *json; json += length + (json[length] != '\0')) {
        length = strcspn(json, "'");
        quoted = formatted("%s%.*s", quoted, (int)length, json);
    }
    return query_text("empty.db",
                      formatted("WITH r(j) AS (SELECT '%s') SELECT %s FROM r", quoted, path));
}

static const char *summary(struct ran ran)
{
    return field(ran.out, "j ->> 'complete', json_array_length(j, '$.outcomes')");
}

static void every_outcome_is_found_once(void **state)
{
    (void)state;
    write_file("t.scn", TICKETS);
    struct ran ran = PGASIM("explore", "t.scn", "--json");
    assert_status(ran, 0);
    assert_string_equal(summary(ran), "1|90");
    assert_string_equal(field(ran.out, "j ->> 'schedules', j ->> 'replay'"), "90|");
    assert_false(file_exists("t.db"));
}

static void a_limit_or_a_sample_is_not_complete(void **state)
{
    (void)state;
    write_file("t.scn", TICKETS);
    assert_string_equal(summary(PGASIM("explore", "t.scn", "--json", "--max-schedules", "89")),
                        "0|89");
    assert_string_equal(summary(PGASIM("explore", "t.scn", "--json", "--max-schedules", "90")),
                        "1|90");
    struct ran sample = PGASIM("explore", "t.scn", "--json", "--random", "300");
    assert_string_equal(field(sample.out, "j ->> 'complete', j ->> 'schedules'"), "0|300");
    assert_string_equal(sample.out,
                        PGASIM("explore", "t.scn", "--json", "--random", "300", "--jobs", "3").out);
    assert_contains(PGASIM("explore", "t.scn", "--random", "5").err, "not complete");
}

/* Four PEs with two tickets each: 8! / 2^4 = 2,520. */
static void workers_and_shards_cover_the_same_outcomes(void **state)
{
    (void)state;
    write_file("t.scn", "pes 5\nheap next\npe 1..4 { atomic fetch_add a = next@0, 1\n"
                        "atomic fetch_add b = next@0, 1; observe a; observe b }\n");
    assert_string_equal(summary(PGASIM("explore", "t.scn", "--json", "--jobs", "3")), "1|2520");
    struct ran shards = SHELL("for i in 1 2 3; do \"$0\" explore t.scn --shard $i/3 >out$i; done; "
                              "grep -h = out? | sort -u | wc -l; grep -c = out? | grep -c ':0$'");
    assert_string_equal(shards.out, "2520\n0\n");
    assert_status(PGASIM("explore", "t.scn", "--shard", "4/3"), 2);
}

static void a_failure_is_shrunk_told_and_replayed(void **state)
{
    (void)state;
    write_file("o.scn", OVERTAKEN);
    assert_status(PGASIM("run", "o.scn"), 0);
    static const char *const modes[][2] = {{"--jobs", "1"}, {"--random", "500"}};
    for (size_t i = 0; i < 2; i++) {
        struct ran ran =
            PGASIM("explore", "o.scn", "--json", "-o", "found.db", modes[i][0], modes[i][1]);
        assert_status(ran, 1);
        assert_string_equal(
            field(ran.out, "j ->> '$.findings[0].kind', j ->> '$.findings[0].line'"), "assert|10");
        assert_contains(ran.err, "PE 1  gets PE 0's atomic (line 6)  -- changes flag from 0 to 1\n"
                                 "        ^ the decisive step");
        assert_lacks(ran.err, "gets PE 0's put");

        const char *token = field(ran.out, "j ->> 'replay'");
        assert_ptr_equal(strchr(token, '-'), strrchr(token, '-')); /* one departure is enough */
        assert_status(PGASIM("run", "o.scn", "--replay", token, "-o", "again.db"), 1);
        assert_status(PGASIM("diff", "found.db", "again.db"), 0);
    }
}

static void a_wrong_token_is_an_error(void **state)
{
    (void)state;
    write_file("o.scn", OVERTAKEN);
    static const char *const tokens[] = {
        "",          "nonsense",    "s1-", "s1-3t", "s1-99999999999999999999t0000",
        "s1-0tzzzz", "s1-5000tzzzz"};
    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        struct ran ran = PGASIM("run", "o.scn", formatted("--replay=%s", tokens[i]));
        assert_status(ran, 2);
        assert_contains(ran.err, "replay");
        assert_false(file_exists("o.db"));
    }
}

/* With one retry, it takes two lost messages or early time-outs to give up. */
static void faults_are_counted(void **state)
{
    (void)state;
    write_file("f.scn", FIRST_GET);
    assert_status(PGASIM("explore", "f.scn"), 0);
    assert_status(PGASIM("explore", "f.scn", "--faults", "1"), 1);
    write_file("h.scn",
               formatted("protocol hardened\nkey-retries 1\nallow key-refused\n%s", FIRST_GET));
    assert_status(PGASIM("explore", "h.scn", "--faults", "1"), 0);
    struct ran ran = PGASIM("explore", "h.scn", "--faults", "2");
    assert_status(ran, 1);
    assert_contains(ran.err, "key-timeout");
    assert_int_equal(query_integer("h.db", "SELECT count(*) FROM faults"), 2);
}

static void hardened_survives_two_faults_with_two_threads(void **state)
{
    (void)state;
    struct ran ran = PGASIM("explore", source_path("tests/bench/threads.scn"), "--faults", "2",
                            "--jobs", "2", "--json");
    assert_status(ran, 0);
    assert_string_equal(summary(ran), "1|0");
}

static void start_up_and_barriers_do_not_multiply_schedules(void **state)
{
    (void)state;
    write_file("b.scn", "pes 16\nheap x\nall { for i in 1..3 { put x@((me + 1) % npes) = i; "
                        "barrier; assert x == i; barrier } }\n");
    assert_string_equal(
        field(PGASIM("explore", "b.scn", "--json").out, "j ->> 'complete', j ->> 'schedules'"),
        "1|1");
}

static void a_run_too_long_to_search_is_not_called_complete(void **state)
{
    (void)state;
    write_file("l.scn", "heap x\npe 0 { for i in 1..20000 { put x@1 = i; quiet } }\n");
    assert_string_equal(
        field(PGASIM("explore", "l.scn", "--json").out, "j ->> 'incomplete_because'"), "too-deep");
}

static void step_lets_a_pipe_lose_a_message_and_go_back(void **state)
{
    (void)state;
    write_file("f.scn", FIRST_GET);
    struct ran lost = PGASIM_WITH_INPUT("run 0\ncache 0\ndeliver\ndrop\nsave token\nfinish\n",
                                        "step", "f.scn", "-o", "lost.db");
    assert_status(lost, 1);
    assert_contains(lost.out, "PE 1, segment 0 (heap): all zero");
    assert_contains(lost.err, "deadlock");
    assert_string_equal(
        query_text("lost.db", "SELECT kind FROM messages WHERE delivered_ns IS NULL"), "rkey_resp");
    assert_status(SHELL("\"$0\" run f.scn --replay \"$(cat token)\""), 1);

    struct ran saved =
        PGASIM_WITH_INPUT("run 0\ndrop\nfinish\nback 2\nduplicate\nfinish\nmemory 1\n", "step",
                          "f.scn", "-o", "twice.db");
    assert_status(saved, 0);
    assert_contains(saved.out, "x at 0xff000010 = 0");
    assert_int_equal(
        query_integer("twice.db", "SELECT count(*) FROM messages WHERE kind = 'rkey_req'"), 2);
}

static void step_gives_its_last_state_as_json(void **state)
{
    (void)state;
    write_file("f.scn", FIRST_GET);
    struct ran asked = PGASIM_WITH_INPUT("run 0\ndrop\nback\nhelp\n", "step", "f.scn", "--json");
    assert_status(asked, 0);
    assert_ptr_equal(strstr(asked.out, "{\"over\": false, "), asked.out);
    assert_string_equal(strchr(asked.out, '\n'), "\n");
    assert_contains(asked.out, "\"kind\": \"message\", \"pe\": 1, \"from\": 0");
    assert_contains(asked.out, "[\"deliver\", \"drop\", \"duplicate\", \"refuse\"]");
    assert_contains(asked.out, "\"story\": [{\"command\": 1, \"pe\": 0");
    assert_null(strstr(asked.out, "\"command\": 2"));

    struct ran lost = PGASIM_WITH_INPUT("run 0\ndrop\nfinish\n", "step", "f.scn", "--json");
    assert_status(lost, 1);
    assert_contains(lost.out, "{\"over\": true, \"options\": []");
    assert_contains(lost.out, "\"findings\": [{\"kind\": \"deadlock\"");
}

static void step_names_a_wrong_command(void **state)
{
    (void)state;
    write_file("f.scn", FIRST_GET);
    struct ran ran = PGASIM_WITH_INPUT("delivr\n99\nback\ndrop 1\nrun 7\n", "step", "f.scn");
    assert_status(ran, 2);
    assert_contains(ran.err, "try `deliver`");
    assert_contains(ran.err, "an option from 1 to 2, not '99'");
    assert_contains(ran.err, "the start of the run");
    assert_contains(ran.err, "only a key message");
    assert_contains(ran.err, "a PE from 0 to 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(every_outcome_is_found_once),
        FOLDER_TEST(a_limit_or_a_sample_is_not_complete),
        FOLDER_TEST(workers_and_shards_cover_the_same_outcomes),
        FOLDER_TEST(a_failure_is_shrunk_told_and_replayed),
        FOLDER_TEST(a_wrong_token_is_an_error),
        FOLDER_TEST(faults_are_counted),
        FOLDER_TEST(hardened_survives_two_faults_with_two_threads),
        FOLDER_TEST(start_up_and_barriers_do_not_multiply_schedules),
        FOLDER_TEST(a_run_too_long_to_search_is_not_called_complete),
        FOLDER_TEST(step_lets_a_pipe_lose_a_message_and_go_back),
        FOLDER_TEST(step_gives_its_last_state_as_json),
        FOLDER_TEST(step_names_a_wrong_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
