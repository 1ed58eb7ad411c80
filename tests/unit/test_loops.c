/* The rule for loops that wait (sim/core/loop.h): found, bounded, or complete. */
#include "model/arithmetic.h"
#include "tests/support/harness.h"

#include <string.h>

#define FOUND "assertion"
#define COMPLETE "\"complete\": true"
#define BOUNDED "\"incomplete_because\": \"polling\""

static void build(void)
{
    assert_status(PGASIM("cc", source_path("tests/programs/loops.c"), "-o", "program"), 0);
}

static void expect(const char *name, const char *tries, const char *verdict)
{
    struct ran ran = PGASIM("explore", "program", "--json", "--no-trace", "--", name, tries);
    assert_contains(formatted("%s %s: %s", name, tries, ran.out), verdict);
}

static void a_loop_that_gives_up_is_found(void **state)
{
    (void)state;
    static const char *const names[] = {"in_local",     "in_global",   "in_heap",      "by_goto",
                                        "by_clock",     "in_rounds",   "by_fetch_nbi", "by_trylock",
                                        "by_test_lock", "under_a_lock"};
    build();
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        expect(names[i], "7", FOUND);
        expect(names[i], "50", FOUND);
    }
    expect("in_local", "5000", FOUND);
    expect("in_rounds", "1000", FOUND);
}

static void a_loop_that_only_counts_is_bounded(void **state)
{
    (void)state;
    build();
    struct ran ran = PGASIM("explore", "program", "--json", "--turns", "2", "--set",
                            "max-steps=300000", "--", "in_local", "0");
    assert_status(ran, 0);
    assert_contains(ran.out, "\"complete\": false");
    assert_contains(ran.out, BOUNDED);
    assert_contains(ran.out, "\"bounded\": {\"extra_turns\": 2, \"long_wait\": 4096}");
}

static void spin_locks_are_complete(void **state)
{
    (void)state;
    static const char *const names[] = {"compare_swap", "look_then_swap", "ticket",
                                        "capped_back_off", "take_and_undo"};
    build();
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        expect(names[i], "0", COMPLETE);
        assert_status(PGASIM("run", "program", "--no-trace", "--", names[i], "0"), 0);
    }
}

/* The middle of its first turn is the same state as the middle of its second, yet that is no cycle.
 */
static void a_loop_that_waits_in_vain_is_a_deadlock(void **state)
{
    (void)state;
    write_file("a.c",
               "#include <shmem.h>\nlong x, y;\nint main(void) { shmem_init();\n"
               "if (shmem_my_pe() == 1) shmem_atomic_set(&y, 2L, 1);\n"
               "else while (!shmem_atomic_fetch(&x, 1) && shmem_atomic_fetch(&y, 1) != 1) {}\n"
               "shmem_finalize(); }\n");
    struct ran ran = PGASIM("explore", "a.c", "--json", "--no-trace", "--keep-going");
    assert_contains(ran.out, COMPLETE);
    assert_contains(ran.out, "\"kind\": \"deadlock\"");
    assert_null(strstr(ran.out, "livelock"));
}

static void scenarios_follow_the_same_rule(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"while f == 0 { atomic fetch f = flag@0 }", COMPLETE},
        {"while f == 0 { atomic fetch f = flag@0; n = 1 - n }; assert n < 2", COMPLETE},
        {"while f == 0 { atomic fetch f = flag@0; n += 1 }; assert n < 50", FOUND},
        {"while f == 0 { atomic fetch f = flag@0; n += 1; assert n != 7 }", FOUND},
        {"while f == 0 { atomic fetch f = flag@0; n += 1 }; assert n > 0", BOUNDED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("a.scn", formatted("heap flag\npe 0 { atomic set flag@0, 1 }\n"
                                      "pe 1 { let f = 0; let n = 0; %s }\n",
                                      cases[i][0]));
        struct ran ran = PGASIM("explore", "a.scn", "--json", "--set", "max-steps=30000");
        assert_contains(formatted("%s: %s%s", cases[i][0], ran.out, ran.err), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(a_loop_that_gives_up_is_found),
        FOLDER_TEST(a_loop_that_only_counts_is_bounded),
        FOLDER_TEST(spin_locks_are_complete),
        FOLDER_TEST(a_loop_that_waits_in_vain_is_a_deadlock),
        FOLDER_TEST(scenarios_follow_the_same_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
