/* OpenMP from outside: refusals, the environment and a search's orders. See also programs/openmp.c.
 */
#include "model/arithmetic.h"
#include "tests/support/harness.h"

#include <stdlib.h>

static void write_program(const char *body)
{
    write_file(
        "p.c",
        formatted(
            "#include <assert.h>\n#include <omp.h>\n#include <pthread.h>\n#include <stdio.h>\n"
            "#include <stdlib.h>\n#define OMP(words) _Pragma(#words)\n"
            "int x, a[4];\nint main(int count, char **words) { %s }\n",
            body));
}

static void what_is_not_modelled_is_refused_by_name(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"OMP(omp target) x = 1;", "offloading"},
        {"OMP(omp parallel) { OMP(omp cancel parallel) }", "`cancel`"},
        {"OMP(omp taskloop reduction(+: x)) for (int i = 0; i < 4; i++) x++;", "task reductions"},
        {"omp_event_handle_t event; OMP(omp task detach(event)) x = 1;", "detach"},
        {"omp_display_env(0);", "omp_display_env: pgasim does not support"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_program(cases[i][0]);
        struct ran ran = PGASIM("cc", "-fopenmp", "p.c");
        assert_status(ran, 2);
        assert_contains(ran.err, cases[i][1]);
    }
    if (SHELL("command -v clang").status == 0)
        assert_contains(SHELL("PGASIM_CC=clang \"$0\" cc -fopenmp p.c").err, "not clang's");
}

static void a_task_may_not_outlive_a_variable_that_it_shares(void **state)
{
    (void)state;
    static const char source[] = "#define OMP(words) _Pragma(#words)\n"
                                 "void f(void) { int n = 0; %s }\n"
                                 "int main(void) { OMP(omp parallel) OMP(omp single) f(); }\n";
    static const struct {
        const char *body;
        int status;
    } cases[] = {
        {"OMP(omp task shared(n)) n++;", 1},
        {"OMP(omp task shared(n)) n++; OMP(omp taskwait)", 0},
        {"OMP(omp task firstprivate(n)) n++;", 0},
        {"OMP(omp task shared(n)) { OMP(omp task shared(n)) n++; } OMP(omp taskwait)", 1},
        {"OMP(omp taskgroup) OMP(omp task shared(n)) { OMP(omp task shared(n)) n++; }", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("p.c", formatted(source, cases[i].body));
        struct ran ran = PGASIM("explore", "p.c", "-fopenmp", "--pes", "1", "--keep-going",
                                "--max-schedules", "300");
        assert_status(ran, cases[i].status);
        assert_contains(ran.err, cases[i].status ? "the task made at line 2" : "nothing found");
    }
}

static void tasks_may_use_their_threads_specific_data(void **state)
{
    (void)state;
    write_program("pthread_key_t key; pthread_key_create(&key, 0);"
                  "OMP(omp parallel) { pthread_setspecific(key, calloc(1, 4)); OMP(omp barrier)"
                  "OMP(omp single) for (int i = 0; i < 6; i++)"
                  "OMP(omp task) ++*(int *)pthread_getspecific(key); }");
    assert_status(PGASIM("run", "p.c", "-fopenmp", "--pes", "1"), 0);
}

static void the_environment_sets_teams_and_schedules(void **state)
{
    (void)state;
    write_program("OMP(omp parallel for schedule(runtime)) for (int i = 0; i < 4; i++) a[i] = "
                  "omp_get_thread_num();"
                  "printf(\"%d%d%d%d\\n\", a[0], a[1], a[2], a[3]);");
    assert_status(SHELL("\"$0\" cc -fopenmp -c p.c && \"$0\" cc -fopenmp p.o -lgomp"), 0);
    assert_string_equal(SHELL("OMP_NUM_THREADS=3 OMP_SCHEDULE=static ./a.out").out, "0012\n");
    assert_string_equal(SHELL("OMP_NUM_THREADS=3 OMP_SCHEDULE='Static, 1' ./a.out").out, "0120\n");
    assert_contains(SHELL("OMP_NUM_THREADS=many ./a.out").err, "OMP_NUM_THREADS is ignored");
}

#define ADD(digit) "{ OMP(omp critical) x = 10 * x + " #digit "; }"

/* One thread runs all three blocks, and the program fails in just the order that it is given. */
static void a_search_tries_each_order_of_tasks_and_sections(void **state)
{
    (void)state;
    static const char *const blocks[] = {
        "{ OMP(omp task)" ADD(1) "OMP(omp task)" ADD(2) ADD(3) "}",
        "OMP(omp sections) { OMP(omp section)" ADD(1) "OMP(omp section)" ADD(
            2) "OMP(omp section)" ADD(3) "}"};
    static const char *const orders[] = {"123", "132", "213", "231", "312", "321", "111"};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        write_program(formatted("OMP(omp parallel num_threads(1)) %s assert(x != atoi(words[1]));",
                                blocks[i]));
        assert_status(PGASIM("cc", "-fopenmp", "p.c"), 0);
        for (size_t j = 0; j < COUNT_OF(orders); j++) {
            struct ran ran = SHELL(formatted("\"$0\" explore a.out --pes 1 -- %s 2>&1", orders[j]));
            assert_contains(ran.out, j + 1 < COUNT_OF(orders) ? "assertion" : "search is complete");
        }
    }
}

int main(void)
{
    setenv("PGASIM_CC", "gcc", 1);
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(what_is_not_modelled_is_refused_by_name),
        FOLDER_TEST(a_task_may_not_outlive_a_variable_that_it_shares),
        FOLDER_TEST(tasks_may_use_their_threads_specific_data),
        FOLDER_TEST(the_environment_sets_teams_and_schedules),
        FOLDER_TEST(a_search_tries_each_order_of_tasks_and_sections),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
