/* How a failure reads: values, folding, long waits, cycles and deadlocks. */
#include "tests/support/harness.h"

#include <string.h>

static const char *account_of(const char *name, const char *text)
{
    write_file(name, text);
    struct ran ran = PGASIM("explore", name, "--no-trace");
    assert_status(ran, 1);
    return ran.err;
}

/* Each part comes after the one before. */
#define assert_in_order(text, ...) check_order(text, (const char *const[]){__VA_ARGS__, NULL})
static void check_order(const char *text, const char *const *parts)
{
    for (; *parts; parts++) {
        assert_contains(text, *parts);
        text = strstr(text, *parts) + strlen(*parts);
    }
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

/* Between the read and the swap that trusts it, PE 2 changes the word and changes it back. */
static void the_steps_that_matter_survive_a_long_run(void **state)
{
    (void)state;
    const char *account = account_of(
        "t.scn",
        "pes 3\nraces off\nheap top\nheap moved\nheap own[900]\n"
        "pe 1 {\n atomic fetch old = top@0\n atomic fetch before = moved@0\n"
        " atomic cswap seen = top@0, old, 9\n atomic fetch after = moved@0\n"
        " for i in 0..899 { own[i] = i }\n assert seen != old || before != 0 || after != 7\n}\n"
        "pe 2 {\n atomic swap a = top@0, 5\n for i in 0..899 { own[i] = i }\n"
        " atomic swap b = top@0, a\n if a == 0 { atomic swap c = moved@0, 7 }\n}\n");
    assert_in_order(account, "from 0 to 5", "steps on memory that is not shared", "from 5 to 0",
                    " = 0 with 0, and sets it to 9");
    assert_true(count_lines(account) < 50);
}

static void values_have_their_types_and_places(void **state)
{
    (void)state;
    assert_in_order(
        account_of("t.c", "#include <shmem.h>\n#include <assert.h>\n"
                          "static double d; static int before, a[4]; static unsigned u;\n"
                          "int main(void) {\nshmem_init();\nif (shmem_my_pe() == 1) {\n"
                          "shmem_double_atomic_swap(&d, 1.5, 0); /* a long line is not cut */\n"
                          "shmem_int_atomic_fetch_add(&a[2], -3, 0);\n"
                          "shmem_uint_atomic_compare_swap(&u, -1U, 1, 0);\n"
                          "shmem_int_test(&a[1], SHMEM_CMP_GT, 4);\n"
                          "assert(before); }\nshmem_finalize(); }\n"),
        "is not cut */  -- changes d@0 from 0 to 1.5\n", "changes a[2]@0 from 0 to -3\n",
        "compares u@0 = 0 with 4294967295, and leaves it\n",
        "a[1] is 0, and it tests for more than 4\n", "reads before = 0\n");
}

static void a_long_wait_is_one_row(void **state)
{
    (void)state;
    const char *account = account_of(
        "t.scn", "heap flag\npe 0 { atomic set flag@1, 1 }\n"
                 "pe 1 {\n let n = 0\n let got = 0\n while got == 0 {\n"
                 "  atomic fetch got = flag@1\n  n = n + 1\n  assert n < 50000\n }\n}\n");
    assert_contains(account, "goes round its loop 499");
    assert_true(count_lines(account) < 30);
}

static void what_repeats_is_said_once(void **state)
{
    (void)state;
    const char *account =
        account_of("t.scn", "pes 2\nheap x\npe 1 {\n for i in 1..100 {\n"
                            "  atomic swap a = x@0, 1\n  atomic swap b = x@0, 0\n }\n"
                            " atomic fetch c = x@0\n assert c == 1\n}\n");
    assert_in_order(account, "   2  PE 1", "steps 1 to 2 come 99 times more\n", " 201  PE 1");
}

/* PE 0 never gives the lock up, and the others add and take back for ever. */
static void a_cycle_is_framed(void **state)
{
    (void)state;
    const char *account = account_of(
        "t.scn", "pes 2\nheap lock\npe 0 { atomic swap a = lock@0, 1 }\nall { barrier }\n"
                 "pe 1 {\n let v = 1\n while v != 0 {\n  atomic fetch_add v = lock@0, 1\n"
                 "  atomic fetch_add w = lock@0, -1\n }\n}\n");
    const char *cycle = strstr(account, "+------ the cycle:\n|");
    assert_non_null(cycle);
    assert_in_order(cycle, "from 1 to 2", "+------ all is now as it was before step");
    assert_in_order(cycle, "from 2 to 1", "+------ all is now as it was before step");
    assert_lacks(account, "decisive");
}

static void a_deadlock_gives_both_values(void **state)
{
    (void)state;
    assert_contains(
        RUN_SCENARIO("heap flag[2]\npe 0 { put flag[0]@1 = 2 }\npe 1 { wait flag[0] == 1 }\n").err,
        "flag[0] is 2, and it waits for 1\n");
    write_file(
        "t.c",
        "#include <shmem.h>\nstatic short flag[3] = {0, 0, -2};\n"
        "int main(void) { shmem_init();\nshmem_short_wait_until(&flag[2], SHMEM_CMP_GE, 7); }\n");
    assert_contains(PGASIM("run", "t.c").err, "flag[2] is -2, and it waits for at least 7\n");
}

static void step_tells_of_a_thread_that_stands_aside(void **state)
{
    (void)state;
    write_file("t.scn",
               "heap flag\npe 0 { atomic set flag@1, 1 }\npe 1 {\n let n = 0\n let got = 0\n"
               " while got == 0 { atomic fetch got = flag@1; n = n + 1 }\n observe n\n}\n");
    assert_contains(PGASIM_WITH_INPUT("run 1\n", "step", "t.scn").out,
                    "let PE 1 go round its loop again, though nothing that it read has changed");
}

static void explain_gives_the_result_of_an_atomic_on_oneself(void **state)
{
    (void)state;
    assert_status(
        RUN_SCENARIO("pes 1\nheap x\npe 0 { atomic add x@0, 41; atomic fetch_add v = x@0, 1 }\n"),
        0);
    const char *told = PGASIM("explain", "test.db").out,
               *result = strstr(told, " returns 41 at once");
    assert_non_null(result);
    assert_lacks(result + 1, " returns 41");
}

/* PE 0 frees the lock when each of the others adds just before the other takes its own back. */
static struct ran retry(const char *condition, const char *setting)
{
    write_file(
        "t.c",
        formatted("#include <shmem.h>\n#include <unistd.h>\nstatic int lock = 1;\n"
                  "int main(void) { shmem_init(); int me = shmem_my_pe(), n = 0;\n"
                  "if (me == 2) usleep(3);\nif (me == 0) usleep(10);\n"
                  "while (me && shmem_int_atomic_fetch_inc(&lock, 0) && %s)\n"
                  "{ usleep(2); shmem_int_atomic_fetch_add(&lock, -1, 0); }\n"
                  "shmem_int_atomic_fetch_add(&lock, -1, 0); shmem_finalize(); return n < 0; }\n",
                  condition));
    return PGASIM("run", "t.c", "--pes", "3", "--no-trace", "--set", "max-steps=300000", "--set",
                  setting);
}

static void retries_in_lock_step_are_named(void **state)
{
    (void)state;
    /* A turn is two round trips of 2 us, and a sleep of 2 us. */
    assert_in_order(retry("1", "jitter=0").err,
                    "2 PEs retry in lock step for ever, and every 6.000 us", "Jitter");
    assert_status(retry("1", "jitter=1us"), 0);
    assert_status(retry("++n < 5000", "jitter=0"), 0);
    assert_in_order(retry("++n", "jitter=0").err, "(max-steps)", "seem to retry in lock step");
}

static void a_pointer_is_read_as_it_was_written(void **state)
{
    (void)state;
    write_file("a.c", "#include <shmem.h>\n#include <stdlib.h>\nlong *block;\n"
                      "int main(void) { shmem_init();\nblock = malloc(8);\nreturn block != 0; }\n");
    struct ran ran = PGASIM("explore", "a.c", "--pes", "1", "--no-trace");
    const char *written = strstr(ran.err, "writes block = 0x");
    assert_non_null(written);
    written += strlen("writes ");
    assert_contains(ran.err, formatted("reads %.*s", (int)strcspn(written, "\n"), written));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(a_pointer_is_read_as_it_was_written),
        FOLDER_TEST(the_steps_that_matter_survive_a_long_run),
        FOLDER_TEST(values_have_their_types_and_places),
        FOLDER_TEST(a_long_wait_is_one_row),
        FOLDER_TEST(what_repeats_is_said_once),
        FOLDER_TEST(a_cycle_is_framed),
        FOLDER_TEST(retries_in_lock_step_are_named),
        FOLDER_TEST(explain_gives_the_result_of_an_atomic_on_oneself),
        FOLDER_TEST(a_deadlock_gives_both_values),
        FOLDER_TEST(step_tells_of_a_thread_that_stands_aside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
