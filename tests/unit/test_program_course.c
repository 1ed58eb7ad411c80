/*
 * The course in C: what the lessons' answers say, worked out from the machine's figures, and that
 * each goal of an assignment tells the solution from the attempt that it is there to catch.
 */
#include "tests/support/harness.h"

#include <stdlib.h>
#include <string.h>

/* The machine infiniband, in nanoseconds. */
enum {
    FLIGHT = 1040,
    ROUND_TRIP = 2040,
    GAP = 160,
    ATOMIC = 450,
    COPY = 10000
};

/* Copies a lesson out, and makes the edit that the answer on its page shows. */
static void follow(const char *name)
{
    assert_status(SHELL(formatted("\"$0\" lessons %s && sed -n 's/^\\$ sed /sed /p' '%s' | sh -e",
                                  name, source_path(formatted("docs/course/%s.md", name)))),
                  0);
}

static const char *lesson(const char *name)
{
    return source_path(formatted("scenarios/lessons/%s.c", name));
}

/* The time of the region in each run of a sweep, none of which may have a finding. */
static void sweep(const char *path, const char *options, long *times_ns, int count)
{
    struct ran ran =
        SHELL(formatted("\"$0\" sweep '%s' --set machine=infiniband --region %s -o times.csv"
                        " >&2 && awk -F, 'NR > 1 { print $(NF - 1) }' times.csv",
                        path, options));
    assert_status(ran, 0);
    const char *rest = ran.out;
    for (int i = 0; i < count; i++, rest = strchr(rest, '\n') + 1)
        times_ns[i] = strtol(rest, NULL, 10);
}

/* To a tenth. */
#define assert_about(found, expected) assert_in_range(found, (expected)*9 / 10, (expected)*11 / 10)

static void the_edit_mends_each_wrong_program(void **state)
{
    (void)state;
    static const struct {
        const char *name, *pes, *line;
    } cases[] = {
        {"symmetric", "3", "PE 0 has 12, 22 and 32"},
        {"completion", "3", "42 here and 42 on PE 2"},
        {"signals", "2", "value 1 is 10"},
        /* Four steps of 1 2 1 are the eighth row of Pascal's triangle. */
        {"halo", "3", "PE 1 has 56 28 8 1"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        follow(cases[i].name);
        struct ran ran = PGASIM("explore", formatted("%s.c", cases[i].name), "--pes", cases[i].pes);
        assert_status(ran, 0);
        assert_contains(ran.err, "the search is complete");
        assert_contains(ran.out, "1 output:");
        assert_contains(ran.out, cases[i].line);
    }
}

static void atomics_queue_and_lock_holders_take_turns(void **state)
{
    (void)state;
    long times[2];
    sweep(lesson("atomics"), "--pes 16 --vary-macro ADD=locked,atomic", times, 2);
    assert_about(times[1], 15 * ATOMIC + ROUND_TRIP);
    assert_about(times[0], 10 * times[1]);
}

static void a_tree_wins_with_many_bytes_or_many_pes(void **state)
{
    (void)state;
    long times[4];
    sweep(lesson("trees"), "--pes 16 --vary-macro SPREAD=flat,tree", times, 2);
    assert_about(times[0], 15 * COPY + FLIGHT);
    assert_about(times[1], 4 * (COPY + FLIGHT));
    sweep(lesson("trees"), "-DBYTES=8 --vary pes=8,64 --vary-macro SPREAD=flat,tree", times, 4);
    assert_true(times[0] < times[1] && times[2] > times[3]);
    assert_about(times[2] - times[0], (64 - 8) * 2 * GAP);
}

/* Only differences are compared, since the sums take longer with clang. */
static void aggregation_and_overlap_save_what_is_said(void **state)
{
    (void)state;
    long blocking[2], overlapped[2];
    follow("aggregation");
    sweep(lesson("aggregation"), "--vary-macro PIECE=150,15000", blocking, 2);
    sweep("aggregation.c", "--vary-macro PIECE=150,15000", overlapped, 2);
    assert_about(blocking[0] - blocking[1], 99 * ROUND_TRIP);
    assert_about(blocking[1] - overlapped[1], COPY + ROUND_TRIP);
    assert_about(overlapped[0] - overlapped[1], 100 * GAP);
}

static void a_hot_spot_begins_at_seven_pes(void **state)
{
    (void)state;
    long times[4];
    sweep(lesson("hot-spots"), "--vary pes=2,6,7,16", times, 4);
    assert_about(times[0], 32 * (ROUND_TRIP + ATOMIC));
    assert_true(times[1] < 32 * 6 * ATOMIC && times[2] > 32 * 6 * ATOMIC);
    assert_about(times[3], 32 * 15 * ATOMIC);
}

static void scaling_follows_its_formula(void **state)
{
    (void)state;
    long times[4];
    sweep(lesson("scaling"), "--vary pes=1,4,16,64", times, 4);
    for (int i = 1; i < 4; i++)
        assert_about(times[i], (times[0] >> 2 * i) + 4L * 2 * 2 * i * FLIGHT);
    assert_true(times[2] < times[1] && times[2] < times[3]);
}

/* A student's folder, in which the file to change is what a sed script makes of the solution. */
static const char *attempt(const char *name, const char *edit)
{
    if (!file_exists(name))
        assert_status(PGASIM("lessons", name), 0);
    const char *solution = source_path(formatted("scenarios/solutions/%s/%s.c", name, name));
    write_file(formatted("%s/%s.c", name, name),
               run_program(NULL, (const char *const[]){"sed", edit, solution, NULL}).out);
    return formatted("%s/check.scn", name);
}

/* The scenario suite holds the solutions to the keys, and the handouts show the starters failing.
 */
static void solutions_pass_the_students_check(void **state)
{
    (void)state;
    static const char *const names[] = {"histogram", "stencil", "sample-sort", "work-queue"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_status(PGASIM("test", attempt(names[i], "")), 0);
}

static void each_goal_catches_its_mistake(void **state)
{
    (void)state;
    static const struct {
        const char *name, *where, *edit, *complaint;
    } cases[] = {
        {"histogram", "pes=16", "s/place.key. == 0/1/; s/1 + (count < width.*/1 + count;/",
         "at most 75 us"},
        {"stencil", "pes=2", "s/arrived.step % 2./arrived[0]/; s/CMP_EQ/CMP_GE/",
         "expect explore clean"},
        {"stencil", "pes=16", "s/^    for (size_t at/shmem_sync_all();&/", "at most 140 us"},
        {"stencil", "pes=4", "s/^    for (size_t at/shmem_quiet();&/", "at most 1080 us"},
        {"sample-sort", "pes=8", "s/ | (me . count + index)//", "twice its share"},
        {"work-queue", "pes=3",
         "s/shmem_uint64_atomic_swap(&shelf, NO_TASK, victim);/"
         "shmem_uint64_atomic_fetch(\\&shelf, victim); if (task) "
         "shmem_uint64_atomic_swap(\\&shelf, 0, victim);/",
         "expect explore clean"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct ran ran =
            PGASIM("test", attempt(cases[i].name, cases[i].edit), "--where", cases[i].where);
        assert_status(ran, 1);
        assert_contains(ran.out, cases[i].complaint);
    }
}

/* The first hint of the work queue leads to this: PEs that poll under a lock for one that works. */
static void a_sample_of_orders_starves_nobody(void **state)
{
    (void)state;
    write_file("poll.c",
               "#include <shmem.h>\n"
               "static long lock; static int done, work;\n"
               "int main(void) {\n"
               "  shmem_init();\n"
               "  for (int i = 0; shmem_my_pe() == 0 && i < 4; i++) shmem_int_g(&work, 1);\n"
               "  for (int seen = 0; !seen;) {\n"
               "    shmem_set_lock(&lock);\n"
               "    seen = shmem_int_g(&done, 0) || shmem_my_pe() == 0;\n"
               "    shmem_int_p(&done, seen, 0);\n"
               "    shmem_clear_lock(&lock);\n"
               "  }\n"
               "  shmem_finalize();\n"
               "}\n");
    assert_status(
        PGASIM("explore", "poll.c", "--pes", "3", "--random", "200", "--set", "max-steps=20000"),
        0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(the_edit_mends_each_wrong_program),
        FOLDER_TEST(atomics_queue_and_lock_holders_take_turns),
        FOLDER_TEST(a_tree_wins_with_many_bytes_or_many_pes),
        FOLDER_TEST(aggregation_and_overlap_save_what_is_said),
        FOLDER_TEST(a_hot_spot_begins_at_seven_pes),
        FOLDER_TEST(scaling_follows_its_formula),
        FOLDER_TEST(solutions_pass_the_students_check),
        FOLDER_TEST(each_goal_catches_its_mistake),
        FOLDER_TEST(a_sample_of_orders_starves_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
