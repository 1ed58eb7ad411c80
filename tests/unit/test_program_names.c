/* A C program's own names, types and calls, in findings and from the trace alone. */
#include "tests/support/harness.h"

static const char *const compilers[] = {"cc", "clang"};

/* False if that compiler is not installed. The source is gone afterwards. */
static bool run_with(const char *compiler, const char *source, struct ran *ran)
{
    if (SHELL(formatted("command -v %s", compiler)).status != 0)
        return false;
    write_file("a.c", formatted("#include <shmem.h>\n#include <stdlib.h>\n%s", source));
    *ran = SHELL(formatted("PGASIM_CC=%s \"$0\" run a.c; s=$?; rm a.c; exit $s", compiler));
    return true;
}

#define FOR_EACH_COMPILER(source, ran)                                   \
    for (size_t at = 0; at < sizeof compilers / sizeof *compilers; at++) \
        if (run_with(compilers[at], source, &(ran)))

static void values_have_the_names_and_types_of_the_source(void **state)
{
    (void)state;
    static const char source[] =
        "typedef struct { int id; float mass; struct { unsigned char tag; }; } body;\n"
        "body grid[3][2];\n"
        "short level;\n"
        "int main(void) {\n"
        "    shmem_init();\n"
        "    double *heat = shmem_malloc(16 * sizeof *heat), pair[2] = {0};\n"
        "    if (shmem_my_pe() == 0) {\n"
        "        grid[2][1].mass = 1.5f;\n"
        "        shmem_putmem(&heat[9], &(double){1000}, 8, 1);\n"
        "        grid[0][1].tag = 200;\n"
        "        shmem_double_put(&heat[2], pair, 2, 1);\n"
        "        level = -2;\n"
        "    }\n"
        "    shmem_finalize();\n"
        "}\n";
    struct ran ran;
    FOR_EACH_COMPILER(source, ran)
    {
        assert_status(ran, 0);
        const char *timeline = PGASIM("viz", "a.db").out;
        assert_contains(timeline, "grid[2][1].mass = 1.5");
        assert_contains(timeline, "heat[9] = 1000");
        assert_contains(timeline, "grid[0][1].tag = 200");
        assert_contains(timeline, "heat[2..3]@1");
        assert_contains(timeline, "level = -2");
        assert_contains(PGASIM("explain", "a.db").out, "heat[9] is now 1000");
    }
}

static void small_elements_are_not_shown_as_one_number(void **state)
{
    (void)state;
    static const char source[] = "int pair[2], apart[4];\n"
                                 "float halves[2];\n"
                                 "struct { short a, b; float c; } mixed;\n"
                                 "int main(void) {\n"
                                 "    shmem_init();\n"
                                 "    int from[2] = {1, -2};\n"
                                 "    __typeof__(mixed) whole = {3, 4, 0.5f};\n"
                                 "    if (shmem_my_pe() == 0) {\n"
                                 "        shmem_int_put(pair, from, 2, 1);\n"
                                 "        shmem_float_put(halves, (float[]){1.5f, 2.5f}, 2, 1);\n"
                                 "        shmem_putmem(&mixed, &whole, sizeof whole, 1);\n"
                                 "        shmem_int_iput(apart, from, 2, 1, 2, 1);\n"
                                 "    }\n"
                                 "    shmem_finalize();\n"
                                 "}\n";
    struct ran ran;
    FOR_EACH_COMPILER(source, ran)
    {
        assert_status(ran, 0);
        const char *story = PGASIM("explain", "a.db").out;
        assert_contains(story, "pair[0..1] is now {1, -2}.");
        assert_contains(story, "halves[0..1] is now {1.5, 2.5}.");
        assert_contains(story, "mixed is now {3, 4, 0.5}.");
        assert_contains(story, "strided put apart[0]@1");
        assert_lacks(story, "apart[0..1]");
    }
}

static void a_row_is_not_named_as_if_it_were_its_table(void **state)
{
    (void)state;
    static const char source[] = "int main(void) {\n"
                                 "    shmem_init();\n"
                                 "    long *rows[2];\n"
                                 "    for (int i = 0; i < 2; i++)\n"
                                 "        rows[i] = shmem_calloc(4, sizeof(long));\n"
                                 "    rows[1][2] = 5;\n"
                                 "    shmem_finalize();\n"
                                 "}\n";
    struct ran ran;
    FOR_EACH_COMPILER(source, ran)
    {
        assert_status(ran, 0);
        assert_contains(PGASIM("viz", "a.db").out, "rows[][2] = 5");
    }
}

static void a_block_takes_the_name_of_the_pointer_that_keeps_it(void **state)
{
    (void)state;
    static const char source[] = "struct world { int n; float *field; };\n"
                                 "long *global;\n"
                                 "static void *obtain(size_t size) {\n"
                                 "    void *any = shmem_malloc(size);\n"
                                 "    return any;\n"
                                 "}\n"
                                 "int main(void) {\n"
                                 "    shmem_init();\n"
                                 "    int *first = obtain(8), *second;\n"
                                 "    shmem_free(first);\n"
                                 "    second =\n"
                                 "        obtain(8);\n"
                                 "    struct world *world = malloc(sizeof *world);\n"
                                 "    world->field = obtain(16);\n"
                                 "    global = obtain(8);\n"
                                 "    char *text = shmem_malloc(8); first = shmem_malloc(8);\n"
                                 "    world->field[3] = 0.25f;\n"
                                 "    shmem_finalize();\n"
                                 "}\n";
    struct ran ran;
    FOR_EACH_COMPILER(source, ran)
    {
        assert_status(ran, 0);
        assert_string_equal(
            query_text("a.db", "SELECT symbol FROM ops WHERE kind = 'malloc' AND pe = 1"),
            "first\nsecond\nfield\nglobal\ntext\nfirst");
        assert_contains(PGASIM("explain", "a.db").out, "stores 0.25 in its own field[3]");
    }
}

static void a_race_shows_the_element_and_the_calls_of_both_accesses(void **state)
{
    (void)state;
    static const char source[] = "long cells[200];\n"
                                 "static void set(long *to) { *to = 1; }\n"
                                 "static void send(long *to) { shmem_long_p(to, 2, 0); }\n"
                                 "static void relay(void) { send(&cells[150]); }\n"
                                 "int main(void) {\n"
                                 "    shmem_init();\n"
                                 "    for (int i = 0; i < 100; i++) set(&cells[i]);\n"
                                 "    if (shmem_my_pe() == 0)\n"
                                 "        for (int i = 100; i < 200; i++) set(&cells[i]);\n"
                                 "    else relay();\n"
                                 "    shmem_finalize();\n"
                                 "}\n";
    struct ran ran;
    FOR_EACH_COMPILER(source, ran)
    {
        assert_contains(ran.err, "on 'cells' of PE 0, at cells[150]");
        assert_contains(ran.err,
                        "put at line 5 is in a function called from line 6, from line 12.");
        assert_contains(ran.err, "store at line 4 is in a function called from line 11.");
    }
}

static void an_exit_finding_is_at_the_return_that_was_taken(void **state)
{
    (void)state;
    static const char several[] = "static int twice(int n) { return n ? 2 * n : 0; }\n"
                                  "int main(int count, char **words) {\n"
                                  "    if (count > 5)\n"
                                  "        return 1;\n"
                                  "    if (count == 1) {\n"
                                  "        count = twice(count);\n"
                                  "        return *(int[]){count};\n"
                                  "    }\n"
                                  "    return 3;\n"
                                  "}\n";
    static const char one[] = "int main(int count, char **words) {\n"
                              "    if (count > 5)\n"
                              "        count = 7;\n"
                              "    return count;\n"
                              "}\n";
    struct ran ran;
    FOR_EACH_COMPILER(several, ran)
    assert_contains(ran.err, "a.c:9: exit");
    FOR_EACH_COMPILER(one, ran)
    assert_contains(ran.err, "a.c:6: exit");
}

static void a_timeline_counts_the_stores_that_it_leaves_out(void **state)
{
    (void)state;
    struct ran ran;
    run_with("cc",
             "int cells[1024];\n"
             "int main(void) {\n"
             "    shmem_init();\n"
             "    for (int i = 0; i < 512; i++) cells[2 * i] = i;\n"
             "    shmem_finalize();\n"
             "}\n",
             &ran);
    const char *timeline = PGASIM("viz", "a.db").out;
    assert_contains(timeline, "cells[4] = 2");
    assert_contains(timeline, "and 509 more");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(values_have_the_names_and_types_of_the_source),
        FOLDER_TEST(small_elements_are_not_shown_as_one_number),
        FOLDER_TEST(a_row_is_not_named_as_if_it_were_its_table),
        FOLDER_TEST(a_block_takes_the_name_of_the_pointer_that_keeps_it),
        FOLDER_TEST(a_race_shows_the_element_and_the_calls_of_both_accesses),
        FOLDER_TEST(an_exit_finding_is_at_the_return_that_was_taken),
        FOLDER_TEST(a_timeline_counts_the_stores_that_it_leaves_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
