/* What a search sees of the C library, and what it says that it assumes. */
#include "model/arithmetic.h"
#include "tests/support/harness.h"

#include <string.h>

static void both_orders_of_each_kind_of_state_are_tried(void **state)
{
    (void)state;
    static const char *const cases[] = {"random",     "heap",   "environment", "tokens",
                                        "options",    "exit",   "directory",   "stream",
                                        "descriptor", "locked", "pes"};
    assert_status(PGASIM("cc", "-w", source_path("tests/programs/sharing.c"), "-o", "program"), 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *pes = strcmp(cases[i], "pes") == 0 ? "2" : "1";
        struct ran ran = PGASIM("explore", "program", "--pes", pes, "--", cases[i]);
        assert_contains(formatted("%s: %s", cases[i], ran.err), "is complete");
        assert_status(ran, 0);
        for (int first = 0; first < 2; first++) {
            ran = PGASIM("explore", "program", "--pes", pes, "--no-trace", "--", cases[i],
                         first ? "1" : "0");
            assert_contains(formatted("%s: %s", cases[i], ran.err), "other_was_first");
            assert_status(ran, 1);
        }
    }
}

static void write_program(const char *statements)
{
    write_file("a.c", formatted("#include <math.h>\n#include <pthread.h>\n#include <shmem.h>\n"
                                "#include <stdio.h>\n#include <stdlib.h>\n#include <sys/random.h>\n"
                                "#include <time.h>\n#include <unistd.h>\nlong x;\n"
                                "int main(void) { shmem_init(); int me = shmem_my_pe(); %s;\n"
                                "shmem_finalize(); }\n",
                                statements));
}

static void files_that_nobody_else_writes_add_no_schedules(void **state)
{
    (void)state;
    write_program("char name[] = {'f', '0' + me, 0};"
                  "FILE *in = fopen(\"a.c\", \"r\"), *out = fopen(name, \"w\");"
                  "for (int c; (c = getc(in)) != EOF;) putc(c, out);"
                  "fclose(out); printf(\"done\\n\")");
    struct ran ran = PGASIM("explore", "a.c", "--pes", "4", "--json");
    assert_contains(ran.out, "\"complete\": true, \"schedules\": 1,");
    assert_contains(ran.out, "\"assumes\": [\"files\"]");
    assert_string_equal(read_file("f3"), read_file("a.c"));
}

static void what_lies_outside_the_search_is_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"printf(\"%f %d\\n\", sqrt(me), rand() + abs(atoi(\"1\"))); free(malloc(1))", "[]"},
        {"clock()", "[\"clock\"]"},
        {"getrandom(&me, 1, 0)", "[\"randomness\"]"},
        {"fopen(\"/dev/urandom\", \"r\"); time(0)", "[\"clock\", \"randomness\"]"},
        {"static _Atomic int n; n++", "[]"},
        {"static _Atomic int n; if (n++) pthread_create(0, 0, 0, 0)", "[\"memory-order\"]"},
        {"localtime(&x)", "[\"library\"]"},
        {"float part; modff(me, &part)", "[\"library\"]"},
        {"lgamma(me); x = signgam", "[\"library\"]"},
        {"unsigned seed = 1; double part; modf(rand_r(&seed), &part)", "[]"},
        {"static int a[2]; shmem_int_wait_until_all(a, 2, 0, SHMEM_CMP_EQ, 0)", "[]"},
        {"static int a[2]; shmem_int_wait_until_any(a, 2, 0, SHMEM_CMP_EQ, 0)", "[\"arrays\"]"},
        {"shmem_long_broadcast(SHMEM_TEAM_WORLD, &x, &x, 1, 0)", "[\"collectives\"]"},
        {"shmem_long_sum_reduce(SHMEM_TEAM_WORLD, &x, &x, 1)", "[]"},
        {"shmem_long_sum_reduce(SHMEM_TEAM_WORLD, &x, &x, 0)", "[\"collectives\"]"},
        {"shmem_team_t t; shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, 2, 0, 0, &t)",
         "[\"collectives\"]"},
        {"shmem_realloc(shmem_malloc(8), 16)", "[\"realloc\"]"},
        {"shmem_ptr(&x, me)", "[]"},
        {"shmem_ptr(&x, 0)", "[\"pointers\"]"},
        {"static double d; shmem_double_max_reduce(SHMEM_TEAM_WORLD, &d, &d, 1)", "[]"},
        {"static double d; shmem_double_sum_reduce(SHMEM_TEAM_WORLD, &d, &d, 1)", "[\"rounding\"]"},
        {"static pthread_mutex_t m; static pthread_cond_t c; pthread_mutex_lock(&m);"
         "pthread_cond_timedwait(&c, &m, &(struct timespec){0})",
         "[\"wake-ups\"]"},
        {"int old = 0; __atomic_compare_exchange_n(&me, &old, 1, 1, 5, 5)", "[\"weak-exchange\"]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_program(cases[i][0]);
        struct ran ran = PGASIM("explore", "a.c", "--pes", "3", "--json", "-w", "-lm");
        assert_contains(ran.out, formatted("\"assumes\": %s,", cases[i][1]));
        assert_int_equal(strstr(ran.err, "it assumes that") != NULL,
                         strcmp(cases[i][1], "[]") != 0);
    }
    write_file("a.scn", "heap x\npe 0 { put x@1 = 1 }\n");
    assert_contains(PGASIM("explore", "a.scn", "--json").out, "\"assumes\": []");
    assert_contains(PGASIM("explore", "a.scn", "--json", "--set", "transport=vader").out,
                    "\"assumes\": [\"transport\"]");
}

/* Whichever compiler builds it, the race is either found or the verdict says why it may not be. */
static void a_struct_passed_by_value_is_seen_or_assumed(void **state)
{
    (void)state;
    write_file("a.c", "#include <shmem.h>\nstruct body { long x, y, z; } body;\n"
                      "long sum(struct body it) { return it.x + it.y + it.z; }\n"
                      "int main(void) { shmem_init();\n"
                      "if (shmem_my_pe() == 0) shmem_long_p(&body.y, 1, 1); else sum(body);\n"
                      "shmem_finalize(); }\n");
    struct ran ran = PGASIM("explore", "a.c", "--json", "--no-trace");
    assert_contains(ran.out, ran.status == 0 ? "\"assumes\": [\"structs\"]" : "\"kind\": \"race\"");
}

/* One order in 120 reads the clock, so it may well be a worker that meets it. */
static void workers_report_their_assumptions(void **state)
{
    (void)state;
    write_program("static long wrong; shmem_long_atomic_add(&wrong,"
                  "shmem_long_atomic_fetch_inc(&x, 0) != 4 - me, me); shmem_barrier_all();"
                  "long sum = 0; for (int i = 0; i < 5; i++) sum += shmem_long_g(&wrong, i);"
                  "if (sum == 0) clock()");
    struct ran ran = PGASIM("explore", "a.c", "--pes", "5", "--jobs", "4", "--json");
    assert_contains(ran.out, "\"complete\": true");
    assert_contains(ran.out, "\"assumes\": [\"clock\"]");
}

static void a_second_result_or_a_seed_can_race(void **state)
{
    (void)state;
    static const char *const calls[] = {"modf(me, (double *)&x)", "frexp(me, (int *)&x)",
                                        "rand_r((unsigned *)&x)"};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        write_program(formatted("if (me) %s; else shmem_long_g(&x, 1)", calls[i]));
        assert_contains(PGASIM("run", "a.c", "-w", "-lm").err, "PE 1's store");
    }
}

/* The loop reads a word that it changes itself, where pgasim cannot see that. */
static void an_unseen_write_does_not_starve_what_a_loop_waits_for(void **state)
{
    (void)state;
    write_program("static float n; if (!me) shmem_long_atomic_set(&x, 1, 1);"
                  "else while (!shmem_long_test(&x, SHMEM_CMP_EQ, 1)) modff(n + 1, &n)");
    assert_status(PGASIM("run", "a.c", "-lm", "--no-trace", "--set", "max-steps=1000"), 0);
    struct ran ran =
        PGASIM("explore", "a.c", "-lm", "--max-schedules", "3", "--set", "max-steps=100000");
    assert_contains(ran.err, "nothing found");
}

/* A sleeper gives the clock somewhere to go, and the players then sleep longer than it does. */
static void threads_that_wake_each_other_take_no_time(void **state)
{
    (void)state;
    write_file(
        "a.c",
        "#include <pthread.h>\n#include <unistd.h>\nvolatile int turn;\n"
        "void *play(void *side) { long spins = 0;\n"
        "    for (int i = 0; i < 20; i++) { while (turn != !!side) spins++; turn = !side; }\n"
        "    usleep(200); return (void *)spins; }\n"
        "void *doze(void *unused) { usleep(100); return unused; }\n"
        "int main(void) { pthread_t t, u; pthread_create(&u, 0, doze, 0);\n"
        "    pthread_create(&t, 0, play, &t); play(0); pthread_join(t, 0); }\n");
    assert_contains(PGASIM("run", "a.c", "--pes", "1", "--set", "races=off").err,
                    "finished at 200.000 us");
}

static void a_loop_may_wait_for_a_file(void **state)
{
    (void)state;
    write_program(
        "if (me) while (!fopen(\"go\", \"r\")) {} else { usleep(5); fopen(\"go\", \"w\"); }");
    assert_status(PGASIM("run", "a.c", "--set", "max-steps=5000"), 0);
}

/* Three PEs have 3! orders, and each run leaves 30 open. */
static void descriptors_that_a_run_leaves_open_are_closed(void **state)
{
    (void)state;
    write_program(
        "for (int i = 0; i < 10; i++) if (dup(1) < 0) abort(); shmem_long_atomic_fetch_inc(&x, 0)");
    assert_status(SHELL("ulimit -n 80 && \"$0\" explore a.c --pes 3"), 0);
}

static void a_string_that_the_library_reads_can_race(void **state)
{
    (void)state;
    write_program("static char text[8] = \"12\";"
                  "if (me == 0) shmem_char_p(&text[1], '3', 1); else x = atoi(text)");
    struct ran ran = PGASIM("run", "a.c");
    assert_status(ran, 1);
    assert_contains(ran.err, "race");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(both_orders_of_each_kind_of_state_are_tried),
        FOLDER_TEST(files_that_nobody_else_writes_add_no_schedules),
        FOLDER_TEST(what_lies_outside_the_search_is_named),
        FOLDER_TEST(a_struct_passed_by_value_is_seen_or_assumed),
        FOLDER_TEST(workers_report_their_assumptions),
        FOLDER_TEST(a_second_result_or_a_seed_can_race),
        FOLDER_TEST(an_unseen_write_does_not_starve_what_a_loop_waits_for),
        FOLDER_TEST(threads_that_wake_each_other_take_no_time),
        FOLDER_TEST(a_loop_may_wait_for_a_file),
        FOLDER_TEST(descriptors_that_a_run_leaves_open_are_closed),
        FOLDER_TEST(a_string_that_the_library_reads_can_race),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
