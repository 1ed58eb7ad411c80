/* Where the weakest order is bounded, and how tokens carry it. scenarios/litmus has the rules. */
#include "tests/support/harness.h"

#include <string.h>

/* PE 0 fills `buf` with ones and then does one thing, while PE 1 does another. */
static struct ran explore_with(int words, const char *first, const char *second, const char *races)
{
    write_file("t.scn",
               formatted("races %s\nheap x[%d], flag\nprivate buf[%d]\nall { let n = %d }\n"
                         "pe 0 { for i in 0..n { buf[i] = 1 }; %s }\npe 1 { %s }\n",
                         races, words, words, words - 1, first, second));
    return PGASIM("explore", "t.scn", "--json");
}

static const char PUT[] = "put x[0..n]@1 = buf[0..n]";
static const char COMPLETE[] = "\"complete\": true", BOUNDED[] = "\"long-transfer\"";

static void a_long_transfer_that_races_is_not_searched_completely(void **state)
{
    (void)state;
    static const char *const racing[][2] = {
        {PUT, "let a = x[3]; let b = x[4]"},
        {PUT, "x[3] = 2"},
        {"put_nbi x[0..n]@1 = buf[0..n]; buf[3] = 2", ""},
        {"get buf[0..n] = x[0..n]@1", "x[3] = 2"},
        {"get_nbi buf[0..n] = x[0..n]@1; let a = buf[3]", ""},
    };
    for (size_t i = 0; i < sizeof racing / sizeof *racing; i++) {
        assert_contains(explore_with(8, racing[i][0], racing[i][1], "off").out, COMPLETE);
        assert_contains(explore_with(9, racing[i][0], racing[i][1], "off").out, BOUNDED);
    }
}

static void a_long_transfer_that_is_left_alone_is(void **state)
{
    (void)state;
    const char *announced = formatted("%s; buf[3] = 2; fence; atomic set flag@1, 1", PUT);
    assert_contains(explore_with(1000, announced, "wait flag == 1; assert x[3] == 1", "off").out,
                    COMPLETE);
    assert_contains(explore_with(1000, "get buf[0..n] = x[0..n]@1", "let a = x[3]", "off").out,
                    COMPLETE);
}

static void the_last_word_of_a_long_put_may_land_first(void **state)
{
    (void)state;
    struct ran ran = explore_with(1000, PUT, "wait x[n] == 1; assert x[500] == 1", "off");
    assert_status(ran, 1);
    assert_contains(ran.out, "assertion failed");
}

static void a_lenient_search_assumes_that_it_does_not(void **state)
{
    (void)state;
    struct ran ran = explore_with(1000, PUT, "wait x[n] == 1; assert x[500] == 1", "lenient");
    assert_status(ran, 0);
    assert_contains(ran.out, COMPLETE);
    assert_contains(ran.out, "\"idioms\"");
}

static void a_lenient_search_tries_which_thread_puts_first(void **state)
{
    (void)state;
    write_file("t.scn", "races lenient\nallow race\nheap x, y\n"
                        "pe 0 { parallel { thread { put y@1 = 1; put x@1 = 1 }\n"
                        "                  thread { put x@1 = 2 } } }\n"
                        "all { barrier }\npe 1 { observe x }\n");
    struct ran ran = PGASIM("explore", "t.scn");
    assert_contains(ran.err, "is complete");
    assert_contains(ran.out, "1.x = 1");
    assert_contains(ran.out, "1.x = 2");
}

static void only_a_run_with_new_steps_has_a_marked_token(void **state)
{
    (void)state;
    const char *flagged = "put x@1 = 1; atomic set flag@1, 1";
    struct ran old = explore_with(1, flagged, "wait flag == 1; assert x == 1", "off");
    assert_status(old, 1);
    assert_lacks(old.out, "0v000");

    const char *own = "atomic set x@me, 1; atomic fetch v = x@me; assert v == 1";
    const char *token = strstr(explore_with(1, own, "", "on").out, "s1-0v0002");
    assert_non_null(token);
    token = formatted("%.*s", (int)strcspn(token, "\""), token);
    assert_status(PGASIM("run", "t.scn", "--replay", token), 1);
    assert_status(PGASIM("run", "t.scn", "--replay", "s1"), 0);
    assert_status(PGASIM("run", "t.scn"), 0);
}

/* The race does not stop this search, so it must find the torn put too. */
static void keep_going_tries_what_only_a_race_can_see(void **state)
{
    (void)state;
    explore_with(2, PUT, "wait x[1] == 1; assert x[0] == 1", "on");
    struct ran ran = PGASIM("explore", "t.scn", "--json", "--keep-going");
    assert_contains(ran.out, COMPLETE);
    assert_contains(ran.out, "assertion failed");
    assert_contains(ran.out, "s1-0v0003");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(a_long_transfer_that_races_is_not_searched_completely),
        FOLDER_TEST(a_long_transfer_that_is_left_alone_is),
        FOLDER_TEST(the_last_word_of_a_long_put_may_land_first),
        FOLDER_TEST(a_lenient_search_assumes_that_it_does_not),
        FOLDER_TEST(a_lenient_search_tries_which_thread_puts_first),
        FOLDER_TEST(only_a_run_with_new_steps_has_a_marked_token),
        FOLDER_TEST(keep_going_tries_what_only_a_race_can_see),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
