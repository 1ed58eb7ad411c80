/* Programs that compute much: --optimize, and the memory that they and the race check take. */
#include "tests/support/harness.h"

/* PE 1 puts into one word, while PE 0 sweeps over all but the multiples of `hole`. */
static const char sweeps[] = "#include <shmem.h>\n"
                             "#include <stdlib.h>\n"
                             "int main(int count, char **words) {\n"
                             "    shmem_init();\n"
                             "    long *cells = shmem_calloc(9000, sizeof *cells);\n"
                             "    long hole = atol(words[1]), target = atol(words[2]);\n"
                             "    for (int turn = 0; turn < 3; turn++) {\n"
                             "        shmem_barrier_all();\n"
                             "        if (shmem_my_pe() == 1 && turn == 2)\n"
                             "            shmem_long_p(&cells[target], 1, 0);\n"
                             "        for (long i = 0; shmem_my_pe() == 0 && i < 9000; i++)\n"
                             "            if (i % hole != 0) cells[i] += i;\n"
                             "    }\n"
                             "    shmem_finalize();\n"
                             "}\n";

static void a_sweep_races_on_just_the_words_that_it_touches(void **state)
{
    (void)state;
    write_file("a.c", sweeps);
    assert_status(PGASIM("cc", "a.c", "-o", "plain"), 0);
    assert_status(PGASIM("cc", "--optimize", "a.c", "-o", "quick"), 0);
    static const int holes[] = {3, 32, 1000, 4096};
    for (size_t i = 0; i < 2 * sizeof holes / sizeof *holes; i++) {
        int hole = holes[i / 2], free_word = 8192 / hole * hole;
        for (int target = free_word - 1; target <= free_word + 1; target++) {
            struct ran ran = PGASIM("run", i % 2 ? "quick" : "plain", "--no-trace", "--",
                                    formatted("%d", hole), formatted("%d", target));
            assert_status(ran, target != free_word);
            if (target != free_word)
                assert_contains(ran.err, formatted("at cells[%d]", target));
        }
    }
}

static void an_optimized_program_runs_and_polls_but_is_not_searched(void **state)
{
    (void)state;
    write_file("a.c", "#include <shmem.h>\n"
                      "#include <stdio.h>\n"
                      "long flag;\n"
                      "int main(void) {\n"
                      "    shmem_init();\n"
                      "    if (shmem_my_pe() == 1) shmem_long_atomic_set(&flag, 1, 0);\n"
                      "    while (shmem_long_atomic_fetch(&flag, 0) == 0) {}\n"
                      "#ifdef __OPTIMIZE__\n"
                      "    puts(\"quick\");\n"
                      "#endif\n"
                      "    shmem_finalize();\n"
                      "}\n");
    assert_string_equal(PGASIM("run", "a.c", "--optimize").out, "quick\nquick\n");
    assert_string_equal(PGASIM("run", "a.c", "-O2").out, "");
    assert_status(PGASIM("sweep", "a.c", "--optimize", "--vary", "pes=2,3"), 0);
    assert_status(PGASIM("cc", "--optimize", "-c", "a.c"), 0);
    struct ran ran = PGASIM("explore", "a.o");
    assert_status(ran, 2);
    assert_contains(ran.err, "only for timed runs");
}

/* Loops of each width, that overlap, stride, call and are private; and then a plain wait. */
static const char loops[] =
    "#include <shmem.h>\n"
    "#include <stdlib.h>\n"
    "long flag, longs[9000]; volatile int seen; char chars[5000]; short shorts[3000];\n"
    "struct { long a, b; } pairs[2000];\n"
    "__attribute__((noinline)) long peek(long *at) { return *at; }\n"
    "int main(int count, char **words) {\n"
    "    shmem_init();\n"
    "    int *own = malloc(40000 * sizeof *own);\n"
    "    long *heap = shmem_calloc(9000, sizeof *heap);\n"
    "    for (int turn = count; turn < 40; turn++) {\n"
    "        for (int i = 0; i < 40000; i++) own[i] = i * turn;\n"
    "        for (int i = 7 * turn; i < 8000 + turn; i++) longs[i] += own[i] + heap[i];\n"
    "        for (int i = 0; i < 5000; i++) chars[i] = i % 700 ? turn : (seen = i);\n"
    "        for (int i = 0; i < 3000; i++) shorts[i] = i % 900 ? i : peek(&longs[i]);\n"
    "        for (int i = 1; i < 2000; i++) pairs[i - 1] = pairs[i], heap[3 * i] = i;\n"
    "        if (turn % 16 == 0) shmem_barrier_all();\n"
    "    }\n"
    "    if (shmem_my_pe() == 1) shmem_long_atomic_set(&flag, 1, 0);\n"
    "    while (shmem_my_pe() == 0 && !peek(&flag)) __asm__ volatile(\"\" ::: \"memory\");\n"
    "    shmem_finalize();\n"
    "}\n";

/* With -pipe, the assembler is not given the macros, so the hooks are called for everything. */
static void leases_change_neither_stores_nor_times(void **state)
{
    (void)state;
    write_file("a.c", loops);
    assert_status(PGASIM("cc", "--optimize", "a.c", "-o", "leasing"), 0);
    assert_status(PGASIM("cc", "--optimize", "-pipe", "a.c", "-o", "calling"), 0);
    static const char *const rates[] = {"work-rate=unlimited", "work-rate=1000"};
    static const char rows[] =
        "SELECT time_ns, pe, line, bytes, count FROM stores LEFT JOIN merged_stores USING (seq) "
        "UNION ALL SELECT start_ns, pe, line, end_ns, kind FROM ops";
    for (size_t i = 0; i < 2; i++) {
        assert_status(
            PGASIM("run", "leasing", "--set", rates[i], "--set", "races=off", "-o", "a.db"), 0);
        assert_status(
            PGASIM("run", "calling", "--set", rates[i], "--set", "races=off", "-o", "b.db"), 0);
        assert_string_equal(query_text("a.db", rows), query_text("b.db", rows));
        assert_int_equal(query_integer("a.db",
                                       "SELECT sum(coalesce(count, 1)) FROM stores LEFT JOIN "
                                       "merged_stores USING (seq) WHERE pe = 0 AND line = 14"),
                         39 * 3000);
    }
}

static void without_the_race_check_a_late_load_from_a_freed_block_is_still_found(void **state)
{
    (void)state;
    write_file("a.c",
               "#include <shmem.h>\n"
               "int main(void) {\n"
               "    shmem_init();\n"
               "    long *kept = shmem_calloc(9000, 8), *freed = shmem_calloc(9000, 8), sum = 0;\n"
               "    shmem_free(freed);\n"
               "    for (int i = 0; i < 9000; i++) sum += kept[i];\n"
               "    for (int i = 0; i < 9000; i++) sum += freed[i];\n"
               "    shmem_finalize();\n"
               "    return sum;\n"
               "}\n");
    assert_contains(PGASIM("run", "a.c", "--optimize", "--set", "races=off").err,
                    "a.c:7: use-after-free");
}

static void max_memory_bounds_malloc_but_not_its_reuse(void **state)
{
    (void)state;
    write_file("a.c", "#include <stdlib.h>\n"
                      "int main(int count, char **words) {\n"
                      "    for (int i = 0; i < 100; i++) {\n"
                      "        void *block = malloc(1 << 20);\n"
                      "        if (count > 1) free(block);\n"
                      "    }\n"
                      "}\n");
    struct ran ran = PGASIM("run", "a.c", "--set", "max-memory=50MiB");
    assert_status(ran, 3);
    assert_contains(ran.err, "malloc; raise max-memory");
    assert_status(PGASIM("run", "a.c", "--set", "max-memory=50MiB", "--", "free"), 0);
}

/* The array has 4.8 MB. */
static void the_race_check_of_an_array_of_structs_is_smaller_than_the_array(void **state)
{
    (void)state;
    assert_status(PGASIM("run", source_path("tests/bench/particles.c"), "--pes", "1", "--set",
                         "max-memory=4MiB", "--", "200000"),
                  0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(a_sweep_races_on_just_the_words_that_it_touches),
        FOLDER_TEST(an_optimized_program_runs_and_polls_but_is_not_searched),
        FOLDER_TEST(leases_change_neither_stores_nor_times),
        FOLDER_TEST(without_the_race_check_a_late_load_from_a_freed_block_is_still_found),
        FOLDER_TEST(max_memory_bounds_malloc_but_not_its_reuse),
        FOLDER_TEST(the_race_check_of_an_array_of_structs_is_smaller_than_the_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
