/* `pgasim test` */
#include "tests/support/harness.h"

#define GET "exchange on-demand\nheap x\npe 0 { get a = x@1 }\n"
#define UNFENCED                                                                        \
    "races off\nheap data\nheap flag\npe 0 { put data@1 = 42; atomic set flag@1, 1 }\n" \
    "pe 1 { wait flag == 1; let seen = data; observe seen }\n"

static struct ran test_scenario(const char *text)
{
    write_file("a.scn", text);
    return PGASIM("test", "a.scn");
}

static void write_mixed_suite(void)
{
    assert_status(SHELL("mkdir -p suite/deep suite/.hidden"), 0);
    write_file("suite/a-broken.scn", "pe 0 { <oops> }");
    write_file("suite/b # TODO.scn", GET "expect count rkey_req == 2\n");
    write_file("suite/deep/c.scn",
               GET "expect count rkey_req == 1\n"
                   "variant exchange=allgather { expect count rkey_req == 0 }\n");
    write_file("suite/.hidden/d.scn", "oops");
    write_file("suite/notes.txt", "oops");
}

static void folders_are_searched_and_a_broken_file_stops_nothing(void **state)
{
    (void)state;
    write_mixed_suite();
    struct ran ran = PGASIM("test", "suite");
    assert_status(ran, 2);
    assert_contains(ran.out, "FAIL suite/a-broken.scn\n");
    assert_contains(ran.out, "the count is 1");
    assert_contains(ran.out, "ok   suite/deep/c.scn [exchange=allgather]\n2 passed, 2 failed\n");
    assert_contains(PGASIM("test", "suite", "--fail-fast").out, "0 passed, 1 failed\n");
    assert_string_equal(PGASIM("test", "suite/deep", "--quiet").out, "2 passed, 0 failed\n");
    assert_status(PGASIM("test", "suite/b # TODO.scn"), 1);
    assert_string_equal(SHELL("ls -A").out, "suite\n");
    assert_status(PGASIM("test", "absent.scn"), 2);
    assert_status(SHELL("mkdir empty; \"$0\" test empty"), 2);
}

static void results_come_as_tap_and_junit(void **state)
{
    (void)state;
    write_mixed_suite();
    struct ran ran = PGASIM("test", "suite", "--tap", "--junit", "out.xml");
    assert_string_equal(ran.err, "2 passed, 2 failed\n");
    write_file("out.tap", ran.out);
    assert_string_equal(SHELL("grep -v '^# ' out.tap").out,
                        "TAP version 13\nnot ok 1 - suite/a-broken.scn\n"
                        "not ok 2 - suite/b \\# TODO.scn\nok 3 - suite/deep/c.scn\n"
                        "ok 4 - suite/deep/c.scn [exchange=allgather]\n1..4\n");
    assert_contains(read_file("out.xml"), "tests=\"4\" failures=\"1\" errors=\"1\"");
    assert_contains(read_file("out.xml"), "&#60;oops&#62;");
}

static void a_finding_must_be_expected_or_allowed(void **state)
{
    (void)state;
    assert_contains(test_scenario("pe 0 { assert 0 }").out, "a.scn:1: unexpected assert");
    assert_status(test_scenario("pe 0 { assert 0 }\nexpect finding assert"), 0);
    assert_status(test_scenario("pe 0 { assert 0 }\nallow assert"), 0);
    assert_status(test_scenario("pe 0 { assert 0 }\nexpect finding assert \"other words\""), 1);
    assert_status(test_scenario(GET "variant nodes=9 { expect error \"nodes\" }"), 0);
    assert_status(test_scenario(GET "variant nodes=2 { expect error \"nodes\" }"), 1);
}

static void searches_are_judged(void **state)
{
    (void)state;
    assert_status(test_scenario(UNFENCED "expect explore clean"), 0);
    assert_status(test_scenario(UNFENCED "expect explore finds assert"), 1);
    assert_status(test_scenario(UNFENCED "pe 1 { assert seen == 42 }\nexpect explore finds assert"),
                  0);
    struct ran ran = test_scenario(UNFENCED "pe 1 { assert seen == 42 }\nexpect explore clean");
    assert_status(ran, 1);
    assert_contains(ran.out, "--replay ");

    assert_status(test_scenario(UNFENCED "expect outcome 1.seen == 0\nexpect outcome 1.seen == 42"),
                  0);
    assert_status(test_scenario(UNFENCED "expect outcome 1.seen == 42"), 1);

    write_file("a.scn", UNFENCED "expect explore clean");
    assert_contains(PGASIM("test", "a.scn", "--max-schedules", "1").out,
                    "did not cover every order");
}

static void a_failing_variant_can_be_run_by_itself(void **state)
{
    (void)state;
    struct ran ran = test_scenario(GET "variant pes=3 { expect count rkey_req == 1 }\n"
                                       "variant { fault drop get; expect explore clean }");
    assert_contains(ran.out, "FAIL a.scn [variant 2]\n");
    assert_contains(ran.out, "run with --variant 2 --replay ");
    assert_contains(PGASIM("run", "a.scn", "--variant", "1").err, "3 PEs finished");
    assert_contains(PGASIM("run", "a.scn", "--variant", "2").err, "deadlock");
    assert_contains(PGASIM("explore", "a.scn", "--variant", "2").err, "a.scn --variant 2\n");
    assert_status(PGASIM("run", "a.scn", "--variant", "3"), 2);
}

static void a_golden_transcript_notices_behaviour_but_not_comments(void **state)
{
    (void)state;
    write_file("a.scn", GET "variant protocol=hardened { expect count rkey_req == 1 }\n");
    assert_contains(PGASIM("test", "--update", "a.scn").out, "1 transcript written");
    assert_contains(PGASIM("test", "--update", "a.scn").out, "0 transcripts written");
    const char *golden = read_file("a.golden");
    assert_contains(golden, "sends rkey_req to PE 1 by oob, 13 B");
    assert_contains(golden, "== protocol=hardened\n");

    assert_status(
        test_scenario("# more\n" GET "variant protocol=hardened { expect count get == 1 }"), 0);
    assert_status(PGASIM("test", "a.scn", "--set", "latency=2us"), 0);
    struct ran ran = test_scenario("latency 2us\n" GET);
    assert_status(ran, 1);
    assert_contains(ran.out, "a.golden:2: the transcript differs");

    write_file("a.scn", GET "expect count get == 2");
    assert_status(PGASIM("test", "--update", "a.scn"), 1);
    assert_string_equal(read_file("a.golden"), golden);
}

static void the_tail_of_a_long_transcript_still_counts(void **state)
{
    (void)state;
    write_file("a.scn", "pe 0 { for i in 1..999 { print i }; print 1 }");
    assert_status(PGASIM("test", "--update", "a.scn"), 0);
    assert_status(test_scenario("pe 0 { for i in 1..999 { print i }; print 2 }"), 1);
}

static void coverage_names_the_transitions_that_were_not_taken(void **state)
{
    (void)state;
    write_file("a.scn", GET);
    struct ran ran = PGASIM("test", "a.scn", "--coverage");
    assert_status(ran, 0);
    assert_contains(ran.out, "--> refused\n");
    assert_lacks(ran.out, "not taken: responder: posted");
    assert_contains(ran.out, "coverage of hardened: 0 of");
    assert_status(PGASIM("test", "a.scn", "--require-coverage"), 1);
}

static void cases_can_be_chosen_and_run_under_other_settings(void **state)
{
    (void)state;
    write_file("a.scn", GET "variant protocol=hardened { expect count get == 2 }\n");
    assert_string_equal(PGASIM("test", "a.scn", "--where", "protocol=classic").out,
                        "ok   a.scn\n1 passed, 0 failed\n");
    assert_status(PGASIM("test", "a.scn", "--where", "protocol=hardened"), 1);
    assert_status(
        PGASIM("test", "a.scn", "--where", "protocol=classic", "--set", "flaw=no-slow-path"), 1);
    assert_status(PGASIM("test", "a.scn", "--where", "transport=vader"), 2);
    assert_string_equal(PGASIM("test", "a.scn", "--set", "flaw=unheard-of").out, "");
}

static void editing_the_rules_away_earns_nothing(void **state)
{
    (void)state;
    assert_status(SHELL("mkdir class"), 0);
    write_file("class/key.scn", GET "expect count rkey_req == 1\nexpect count get == 2\n");
    write_file("class/1.scn", "heap x\npe 0 { get a = x@1; get b = x@1 }");
    write_file("class/2,a.scn", "exchange allgather\nheap x\nexpect count get == 0");
    write_file("class/3.scn", "heap x\npe 0 { get a = x@1; get b = x@1; assert 0 }\nallow assert");
    write_file("class/4.scn", "oops");
    struct ran ran = PGASIM("test", "--against", "class/key.scn", "class");
    assert_status(ran, 1);
    assert_contains(ran.out, "submission,result,passed,failed,reason,");
    assert_contains(ran.out, "\nclass/1.scn,pass,2,0,,2,2,0,");
    assert_contains(ran.out, "\n\"class/2,a.scn\",fail,0,2,");
    assert_contains(ran.out, "\nclass/3.scn,fail,2,1,");
    assert_contains(ran.out, "\nclass/4.scn,error,0,1,");
    assert_string_equal(ran.err, "1 passed, 3 failed\n");
    assert_status(PGASIM("test", "--against", "class/4.scn", "class"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(folders_are_searched_and_a_broken_file_stops_nothing),
        FOLDER_TEST(results_come_as_tap_and_junit),
        FOLDER_TEST(a_finding_must_be_expected_or_allowed),
        FOLDER_TEST(searches_are_judged),
        FOLDER_TEST(a_failing_variant_can_be_run_by_itself),
        FOLDER_TEST(a_golden_transcript_notices_behaviour_but_not_comments),
        FOLDER_TEST(the_tail_of_a_long_transcript_still_counts),
        FOLDER_TEST(coverage_names_the_transitions_that_were_not_taken),
        FOLDER_TEST(cases_can_be_chosen_and_run_under_other_settings),
        FOLDER_TEST(editing_the_rules_away_earns_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
