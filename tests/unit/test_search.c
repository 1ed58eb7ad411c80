/* Remembered states, cycles, and the orders that the search leaves out. */
#include "sim/core/omissions.h"
#include "tests/support/harness.h"

#include <stdlib.h>
#include <string.h>

static long json_number(const char *json, const char *key)
{
    const char *at = strstr(json, formatted("\"%s\": ", key));
    assert_non_null(at);
    return strtol(at + strlen(key) + 4, NULL, 10);
}

static struct ran search(const char *scenario)
{
    write_file("it.scn", scenario);
    return PGASIM("explore", "it.scn", "--json", "--no-trace", "--max-schedules", "50000");
}

static void a_counting_barrier_needs_one_order(void **state)
{
    (void)state;
    struct ran ran =
        PGASIM("explore", source_path("tests/bench/barrier.c"), "--pes", "8", "--json");
    assert_contains(ran.out, "\"complete\": true, \"schedules\": 1,");
}

/* Whichever increment comes first ends the wait, and only PE 0's follows the data. */
static void a_wait_may_count_either_increment(void **state)
{
    (void)state;
    struct ran ran = search("pes 3\nheap n, data\n"
                            "pe 0 { put data@2 = 1; fence; atomic add n@2, 1 }\n"
                            "pe 1 { compute 9us; atomic add n@2, 1 }\n"
                            "pe 2 { wait n >= 1; let v = data }\n");
    assert_contains(ran.out, "\"kind\": \"race\"");
}

static void a_wait_may_pass_before_a_decrement(void **state)
{
    (void)state;
    struct ran ran = search("heap n\nallow deadlock\n"
                            "pe 0 { atomic add n@1, -1 }\n"
                            "pe 1 { atomic add n@1, 1; wait n >= 1; let v = 1; observe v }\n");
    assert_contains(ran.out, "\"1.v\": 1");
    assert_contains(ran.out, "\"kind\": \"deadlock\"");
}

/* Both ways leave flag at 1 and PE 2 with the same values, but only one orders the data. */
static void a_race_is_not_hidden_by_an_equal_state(void **state)
{
    (void)state;
    struct ran ran = search("pes 3\nheap flag, data, done\n"
                            "pe 0 { put data@2 = 1; quiet; atomic set flag@2, 1; quiet }\n"
                            "pe 1 { let f = 0; while f == 0 { atomic fetch f = flag@2 }\n"
                            "       atomic set done@2, 1 }\n"
                            "pe 2 { wait done == 1; let v = data }\n");
    assert_contains(ran.out, "\"complete\": true");
    assert_status(ran, 0);
    ran = search("pes 3\nheap flag, data\n"
                 "pe 0 { put data@2 = 0; quiet; atomic set flag@2, 1 }\n"
                 "pe 1 { compute 9us; atomic set flag@2, 1 }\n"
                 "pe 2 { wait flag == 1; let v = data }\n");
    assert_contains(ran.out, "\"kind\": \"race\"");
}

/*
 * PE 1 reads the data only if it is early, and then forgets that it did. So PE 0's put follows the
 * same memory and the same threads on both ways, and races on one of them.
 */
static void a_race_with_an_atomic_read_is_not_hidden_by_an_equal_state(void **state)
{
    (void)state;
    static const char *const writes[] = {"put data@2 = 0", "put data[0..1]@2 = data[0..1]"};
    for (size_t i = 0; i < 2; i++) {
        for (int early = 0; early < 2; early++) {
            struct ran ran = search(formatted(
                "pes 3\nheap flag, data[2]\n"
                "pe 0 { atomic set flag@2, 1; for i in 1..9 { get v = data@0; put flag@0 = i; "
                "quiet }\n"
                "  %s }\n"
                "pe 1 { atomic fetch v = flag@2; if v == %d { atomic fetch v = data@2 } }\n",
                writes[i], early));
            assert_contains(ran.out, "\"kind\": \"race\"");
        }
    }
}

static void a_read_is_left_out_only_while_no_write_can_race_with_it(void **state)
{
    (void)state;
    enum {
        AS_LONG = 1,
        AS_DOUBLE
    };
    static struct omissions omissions;
    struct place first = {.offset = 0}, second = {.offset = 8}, half = {.offset = 4};
    omissions_note_write(&omissions, &first, 8, AS_LONG);
    omissions_note_write(&omissions, &second, 8, KIND_OF_ITS_OWN);
    assert_false(omissions_take_read(&omissions, &first, 8, AS_DOUBLE));
    assert_false(omissions_take_read(&omissions, &second, 8, AS_LONG));
    assert_true(omissions_take_read(&omissions, &first, 8, AS_LONG));
    omissions_note_write(&omissions, &first, 8, AS_LONG);
    omissions_note_write(&omissions, &second, 8, KIND_OF_ITS_OWN);
    assert_false(omissions.is_lost);
    omissions_note_write(&omissions, &half, 1, KIND_OF_ITS_OWN);
    assert_true(omissions.is_lost);
}

/* Six puts to one word have 6! = 720 orders, but there are only 6 * 2^5 states between them. */
static void orders_that_meet_again_are_searched_once(void **state)
{
    (void)state;
    struct ran ran = search("pes 7\nheap x\npe 1..6 { atomic set x@0, me }\n"
                            "all { barrier }\npe 0 { let v = x; observe v }\n");
    assert_contains(ran.out, "\"complete\": true");
    for (int last = 1; last <= 6; last++)
        assert_contains(ran.out, formatted("{\"0.v\": %d}", last));
    assert_true(json_number(ran.out, "schedules") < 720);
}

static const char undoing_lock[] = "heap lock_word, total\n"
                                   "all {\n"
                                   "  let old = 1\n"
                                   "  while old != 0 {\n"
                                   "    atomic fetch_add old = lock_word@0, 1\n"
                                   "    if old != 0 { atomic fetch_add unused = lock_word@0, -1 }\n"
                                   "  }\n"
                                   "  get v = total@0; put total@0 = v + 1; quiet\n"
                                   "  atomic fetch_add unused = lock_word@0, -1\n"
                                   "  barrier\n"
                                   "}\n"
                                   "pe 0 { assert total == npes }\n";

/* With two PEs one holds the lock. With three, the two that failed can keep each other out. */
static void a_loop_that_writes_while_it_waits_is_finished(void **state)
{
    (void)state;
    struct ran ran = search(undoing_lock);
    assert_contains(ran.out, "\"complete\": true");
    assert_status(ran, 0);

    ran = search(formatted("pes 3\n%s", undoing_lock));
    assert_contains(ran.out, "\"complete\": true");
    assert_contains(ran.out, "\"kind\": \"livelock\"");
    assert_null(strstr(ran.out, "\"kind\": \"assert\""));
    const char *token = strstr(ran.out, "\"s1") + 1;
    ran = PGASIM("run", "it.scn", "--no-trace", "--replay",
                 formatted("%.*s", (int)strcspn(token, "\""), token));
    assert_status(ran, 1);
    assert_contains(ran.err, "led back to the same state");
}

static void a_cycle_with_no_way_out_ends_the_search(void **state)
{
    (void)state;
    struct ran ran = search("heap flag, beat\n"
                            "pe 0 { while flag == 0 { put beat@1 = 1; quiet } }\n");
    assert_contains(ran.out, "\"kind\": \"livelock\"");
    assert_contains(ran.out, "\"incomplete_because\": \"finding\"");
}

static void a_cycle_that_starves_another_thread_is_no_livelock(void **state)
{
    (void)state;
    struct ran ran = search("heap flag, beat\n"
                            "pe 0 { let f = 0\n"
                            "  while f == 0 { put beat@1 = 1; quiet; atomic fetch f = flag@0 } }\n"
                            "pe 1 { atomic set flag@0, 1 }\n");
    assert_contains(ran.out, "\"complete\": true");
    assert_status(ran, 0);
}

/* The last PE can always go first, and its step races with nothing. */
static void a_cycle_is_closed_while_another_thread_could_go(void **state)
{
    (void)state;
    for (int pes = 2; pes <= 5; pes++) {
        write_file("it.scn",
                   formatted("pes %d\nheap x, y\n"
                             "pe 0 { let odd = 0; let t = 0\n"
                             "  while t == 0 { get t = x@0; odd = 1 - odd }; observe odd }\n"
                             "pe npes - 1 { atomic cswap v = y@me, 0, 1; observe v }\n"
                             "all { barrier }\n",
                             pes));
        struct ran ran = PGASIM("explore", "it.scn", "--no-trace", "--json", "--keep-going",
                                "--max-schedules", "200");
        assert_contains(ran.out, "\"kind\": \"deadlock\"");
        assert_contains(ran.out, "\"complete\": true");
    }
}

/* The assertion fails in every run, but max-steps ends each before it. */
static void a_run_that_max_steps_cuts_off_is_not_covered(void **state)
{
    (void)state;
    write_file("it.scn", "max-steps 500\nheap x\n"
                         "pe 0 { for i in 1..1000 { get v = x@1 }; assert 0 }\n");
    struct ran ran = PGASIM("explore", "it.scn", "--no-trace", "--json", "--keep-going");
    assert_contains(ran.out, "\"incomplete_because\": \"too-deep\"");
}

static void with_no_room_for_states_it_goes_on_and_says_so(void **state)
{
    (void)state;
    write_file("it.scn", "pes 4\nmax-memory 2MiB\nheap x\n"
                         "all { for i in 1..2 { atomic fetch_add v = x@0, 1 } }\n"
                         "all { for i in 1..12 { put x@me = 0; quiet; barrier } }\nraces off\n");
    struct ran ran = PGASIM("explore", "it.scn", "--no-trace", "--max-schedules", "3000");
    assert_contains(ran.err, "raise max-memory");
    assert_status(ran, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(a_counting_barrier_needs_one_order),
        FOLDER_TEST(a_wait_may_count_either_increment),
        FOLDER_TEST(a_wait_may_pass_before_a_decrement),
        FOLDER_TEST(a_race_is_not_hidden_by_an_equal_state),
        FOLDER_TEST(a_race_with_an_atomic_read_is_not_hidden_by_an_equal_state),
        cmocka_unit_test(a_read_is_left_out_only_while_no_write_can_race_with_it),
        FOLDER_TEST(orders_that_meet_again_are_searched_once),
        FOLDER_TEST(a_loop_that_writes_while_it_waits_is_finished),
        FOLDER_TEST(a_cycle_with_no_way_out_ends_the_search),
        FOLDER_TEST(a_cycle_that_starves_another_thread_is_no_livelock),
        FOLDER_TEST(a_cycle_is_closed_while_another_thread_could_go),
        FOLDER_TEST(a_run_that_max_steps_cuts_off_is_not_covered),
        FOLDER_TEST(with_no_room_for_states_it_goes_on_and_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
