/* What a search tells if it cannot finish alone: limits, departures, shards; and its outputs. */
#include "sim/explore/departures.h"
#include "sim/explore/estimate.h"
#include "tests/support/simulation.h"

#include <stdlib.h>

/* Four tickets can go to three PEs in 3^4 = 81 ways. Only what was printed tells them apart. */
static const char TICKETS[] = "#include <shmem.h>\n#include <stdio.h>\nstatic int next;\n"
                              "int main(void) { shmem_init(); int t;\n"
                              "while ((t = shmem_int_atomic_fetch_inc(&next, 0)) < 4)\n"
                              "printf(\"%d \", t);\nputs(\"done\"); shmem_finalize(); }\n";

/* 6! / (2! 2! 2!) = 90 outcomes. */
static const char PAIRS[] = "pes 4\nheap next\n"
                            "pe 1..3 { atomic fetch_add a = next@0, 1\n"
                            "atomic fetch_add b = next@0, 1; observe a; observe b }\n";

static const char *ask(const char *json, const char *columns)
{
    if (!file_exists("test.db"))
        assert_status(RUN_SCENARIO("pes 1\nall { }\n"), 0);
    return query_text("test.db",
                      formatted("WITH r(j) AS (SELECT '%s') SELECT %s FROM r", json, columns));
}

/* ---- Departures ---- */

enum {
    MOST_DEPARTURES = 3
};

/* Walks the whole tree of choices like an odometer, and counts each run's departures. */
struct odometer {
    struct chooser chooser;
    size_t digits[200], limits[200], length, position, departures;
};

static struct choice turn_wheel(struct chooser *chooser, struct world *world,
                                struct action **options, size_t count)
{
    (void)world;
    struct odometer *odometer = (struct odometer *)chooser;
    struct action *open[16];
    size_t open_count = 0, at = odometer->position++;
    for (size_t i = 0; i < count; i++)
        if (!options[i]->held)
            open[open_count++] = options[i];
    if (at == odometer->length)
        odometer->digits[odometer->length++] = 0;
    odometer->limits[at] = open_count;
    struct action *action = open[odometer->digits[at]];
    odometer->departures += action != options[choice_natural(options, count)];
    return (struct choice){action, MOVE_TAKE};
}

static void a_bound_is_claimed_once_all_its_schedules_have_run(void **state)
{
    (void)state;
    struct job *job = &LOAD("pes 2\nraces off\nheap a\nheap b\n"
                            "pe 0 { put a@1 = 1; fence; put b@1 = 1 }\npe 1 { put a@0 = 2 }\n")
                           ->job;
    struct simulator *simulator = simulator_create(job, ENGINE_FIBERS);
    struct problem problem = {0};
    uint64_t within[MOST_DEPARTURES + 1] = {0};
    struct odometer odometer = {.chooser.choose = turn_wheel};
    do {
        odometer.position = odometer.departures = 0;
        assert_non_null(simulator_run(
            simulator, &(struct run_options){.chooser = &odometer.chooser}, &problem));
        for (size_t bound = odometer.departures; bound <= MOST_DEPARTURES; bound++)
            within[bound]++;
        while (odometer.length > 0 &&
               ++odometer.digits[odometer.length - 1] == odometer.limits[odometer.length - 1])
            odometer.length--;
    } while (odometer.length > 0);
    assert_true(within[MOST_DEPARTURES] > within[MOST_DEPARTURES - 1]);

    struct departure_coverage coverage = {0};
    struct explore_options options = {0};
    struct strategy *strategy = departures_strategy(&options, &coverage);
    for (uint64_t bound = 0; bound <= MOST_DEPARTURES; bound++) {
        while (coverage.bounds == bound)
            assert_true(strategy->advance(
                strategy,
                simulator_run(simulator, &(struct run_options){.chooser = &strategy->chooser},
                              &problem)));
        assert_int_equal(coverage.schedules, within[bound]);
    }
    assert_false(coverage.is_cut);
    strategy->destroy(strategy);
    simulator_destroy(simulator);
}

/* The 12! / 3!^4 orders of the tickets come after the race, so a deep search turns it round last.
 */
static void an_early_departure_is_tried_before_the_deep_ones(void **state)
{
    (void)state;
    write_file("t.scn", "pes 5\nraces off\nheap data\nheap flag\nheap next\n"
                        "pe 0 { put data@1 = 1; atomic set flag@1, 1 }\n"
                        "pe 1 { wait flag == 1; assert data == 1 }\nall { barrier }\n"
                        "pe 1..4 { atomic fetch_add a = next@0, 1; atomic fetch_add b = next@0, 1\n"
                        "atomic fetch_add c = next@0, 1 }\n");
    assert_status(PGASIM("explore", "t.scn", "--max-schedules", "63"), 0);
    assert_status(PGASIM("explore", "t.scn", "--max-schedules", "65"), 1);

    write_file("t.scn", PAIRS);
    assert_contains(PGASIM("explore", "t.scn", "--max-schedules", "70").err,
                    "it covered every schedule with up to 1 departure from the usual order\n");
    assert_contains(PGASIM("explore", "t.scn", "--max-schedules", "9", "--json").out,
                    "\"departures\": null");
}

/* ---- Limits ---- */

static void a_time_limit_stops_even_one_long_run(void **state)
{
    (void)state;
    write_file("t.scn",
               "pes 1\nmax-steps 1000000000000\nall { for i in 0..100000000000 { quiet } }\n");
    struct ran ran = PGASIM("explore", "t.scn", "--time-limit", "50ms", "--json");
    assert_status(ran, 0);
    assert_string_equal(ask(ran.out, "j ->> 'complete', j ->> 'incomplete_because'"),
                        "0|time-limit");
    write_file("t.scn", PAIRS);
    assert_contains(PGASIM("explore", "t.scn", "--time-limit", "1000 s").err, "is complete");
    assert_contains(PGASIM("explore", "t.scn", "--time-limit", "30").err, "needs a unit");
    assert_status(PGASIM("explore", "t.scn", "--time-limit", "0s"), 2);
}

/* One of a node's four branches is done, in one run. */
static void the_estimate_counts_branches_that_wait(void **state)
{
    (void)state;
    struct tree tree = {0};
    struct estimate estimate = {0};
    struct node *node = tree_push(&tree, NODE_STEP, 0);
    for (int i = 0; i < 4; i++)
        *ARRAY_PUSH(node->branches) =
            (struct branch){.state = i < 2 ? BRANCH_TRIED : BRANCH_WANTED};
    estimate_note_run(&estimate, &tree);
    assert_int_equal(100 * estimate_share_done(&estimate, &tree), 25);
    free(estimate.turns.items);
    tree_free(&tree);
}

/* ---- Outputs and shards ---- */

static void outputs_are_told_apart_by_workers_and_shards(void **state)
{
    (void)state;
    const char *summary =
        "j ->> 'complete', json_array_length(j, '$.outputs'), j ->> 'more_outputs'";
    write_file("q.c", TICKETS);
    assert_status(PGASIM("cc", "q.c", "-o", "q"), 0);
    assert_contains(PGASIM("explore", "q", "--pes", "2").out,
                    "16 outputs:\n  1. PE 0: 0 1 2 3 done\n     PE 1: done\n");
    assert_string_equal(ask(PGASIM("explore", "q", "--pes", "3", "--json", "-j2").out, summary),
                        "1|81|0");
    assert_string_equal(
        ask(PGASIM("explore", "q", "--pes", "4", "--json", "--random", "1500").out, summary),
        "0|100|1");
    SHELL("for i in 1 2; do \"$0\" explore q --pes 3 --shard $i/2 --json; done > all");
    assert_string_equal(ask(PGASIM("merge", "all", "--json").out, summary), "1|81|0");
}

static void make_shards(void)
{
    write_file("t.scn", PAIRS);
    assert_status(
        SHELL(
            "go() { i=$1; shift; env \"$@\" \"$0\" explore t.scn --shard auto --json >$i 2>&1; }\n"
            "go a OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=3 SLURM_PROCID=0 "
            "SLURM_STEP_NUM_TASKS=1\n"
            "go b SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=3\n"
            "go c SLURM_ARRAY_TASK_ID=7 SLURM_ARRAY_TASK_MIN=5 SLURM_ARRAY_TASK_COUNT=3"),
        0);
}

static void only_all_shards_are_complete(void **state)
{
    (void)state;
    const char *summary = "j ->> 'incomplete_because', j ->> 'missing_shards'";
    make_shards();
    struct ran all = PGASIM("merge", "c", "a", "b", "a", "--json");
    assert_status(all, 0);
    assert_string_equal(ask(all.out, "j ->> 'complete', json_array_length(j, '$.outcomes')"),
                        "1|90");
    SHELL("{ printf '\\357\\273\\277{ \"job\\n'; cat a b c | sed 's/, \"/,\\n  \"/g' | sed "
          "'s/$/\\r/'; } > log");
    assert_string_equal(PGASIM("merge", "log", "--json").out, all.out);

    struct ran two = PGASIM("merge", "a", "c", "c", "--json");
    assert_status(two, 2);
    assert_string_equal(ask(two.out, summary), "missing-shard|[1]");
    SHELL("head -c 400 b > cut; \"$0\" explore t.scn --shard 1/3 --json --max-schedules 2 > short");
    assert_contains(PGASIM("merge", "a", "cut", "c").err, "'cut' has 1 result cut short");
    assert_string_equal(ask(PGASIM("merge", "a", "short", "c", "--json").out, summary),
                        "max-schedules|[]");
    assert_contains(PGASIM("merge", "a", "short", "b", "c").err, "the search is complete");
}

static void shards_of_another_search_are_refused(void **state)
{
    (void)state;
    make_shards();
    static const char *const others[][2] = {
        {"t.scn --shard 1/3 --set latency=2us", "different settings"},
        {"t.scn --shard 1/3 --faults 1", "different options"},
        {"t.scn --shard 1/4", "different numbers of shards"},
        {"u.scn --shard 1/3", "different programs"},
        {"t.scn", "without --shard"}};
    write_file("u.scn", formatted("%spe 0 { quiet }\n", PAIRS));
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        SHELL(formatted("\"$0\" explore %s --json > b", others[i][0]));
        struct ran ran = PGASIM("merge", "a", "b", "c");
        assert_status(ran, 2);
        assert_contains(ran.err, others[i][1]);
    }
    assert_contains(PGASIM("merge", "t.scn").err, "found no result");
    assert_contains(SHELL("env -i \"$0\" explore t.scn --shard auto").err,
                    "needs mpirun, srun or a Slurm array");
}

static void a_finding_of_one_shard_fails_the_merge(void **state)
{
    (void)state;
    write_file("t.scn", formatted("%spe 1 { assert b != 5 }\n", PAIRS));
    SHELL("for i in 1 2; do \"$0\" explore t.scn --shard $i/2 --json; done > all");
    struct ran ran = PGASIM("merge", "all");
    assert_status(ran, 1);
    assert_contains(ran.err, "t.scn:5: assert");
    assert_status(SHELL("\"$0\" $(\"$0\" merge all 2>&1 | sed -n 's/  replay: *pgasim//p')"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bound_is_claimed_once_all_its_schedules_have_run),
        FOLDER_TEST(an_early_departure_is_tried_before_the_deep_ones),
        FOLDER_TEST(a_time_limit_stops_even_one_long_run),
        cmocka_unit_test(the_estimate_counts_branches_that_wait),
        FOLDER_TEST(outputs_are_told_apart_by_workers_and_shards),
        FOLDER_TEST(only_all_shards_are_complete),
        FOLDER_TEST(shards_of_another_search_are_refused),
        FOLDER_TEST(a_finding_of_one_shard_fails_the_merge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
