/*
 * The reduced search against one that tries every order, on seeded random programs. Set
 * PGASIM_PROGRAMS to a larger number for a longer test.
 */
#include "sim/explore/replay.h"
#include "sim/scenario/scenario.h"
#include "tests/support/harness.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    USUAL_PROGRAMS = 150,
    MOST_REDUCED_SCHEDULES = 8,
    MOST_UNREDUCED_SCHEDULES = 2500,
    SAMPLES = 300
};

struct generator {
    uint64_t seed;
    struct text source;
    int pes, variables;
    bool is_large;
    uint64_t faults;
};

static int below(struct generator *generator, int bound)
{
    return (int)(mix_bits(++generator->seed) % (uint64_t)bound);
}

#define PICK(generator, ...)                   \
    ((const char *const[]){__VA_ARGS__}[below( \
        generator, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))])

static void add_statement(struct generator *generator)
{
    struct text *source = &generator->source;
    const char *name = PICK(generator, "x", "x", "x", "y");
    int peer = below(generator, generator->pes);
    int value = 1 + below(generator, 2);
    int v = generator->variables++;
    switch (below(generator, 16)) {
    case 0:
    case 1:
        text_format(source, "put %s@%d = %d\n", name, peer, value);
        break;
    case 2:
    case 3:
        text_format(source, "get v%d = %s@%d; observe v%d\n", v, name, peer, v);
        break;
    case 4:
        text_format(source, "atomic add %s@%d, %d\n", name, peer, value);
        break;
    case 5:
        text_format(source, "atomic cswap v%d = %s@%d, 0, %d; observe v%d\n", v, name, peer, value,
                    v);
        break;
    case 6:
        text_format(source, "%s = %d\n", name, value);
        break;
    case 7:
    case 8:
        text_format(source, "let v%d = %s; observe v%d\n", v, name, v);
        break;
    case 9:
        text_format(source, "put %s@%d = 3; %s; put y@%d = 4\n", name, peer,
                    PICK(generator, "fence", "quiet"), peer);
        break;
    case 10:
        text_format(source, "wait %s != 0\n", name);
        break;
    case 11:
        text_format(source, "while %s == 0 { }\n", name);
        break;
    case 12:
        text_format(source, "get_nbi b = %s@%d; let v%d = b; observe v%d\n", name, peer, v, v);
        break;
    case 13:
        text_format(source, "put_nbi %s@%d = b; b = 5\n", name, peer);
        break;
    case 14:
        text_format(source, "accessible v%d = %s@%d; observe v%d\n", v, name, peer, v);
        break;
    default:
        text_format(source, "assert %s != %d\n", name, value);
    }
}

static void generate(struct generator *generator)
{
    struct text *source = &generator->source;
    generator->is_large = below(generator, 3) == 0;
    generator->pes = generator->is_large && below(generator, 2) ? 3 : 2;
    bool on_demand = below(generator, 2);
    generator->faults = on_demand && below(generator, 3) == 0;
    const char *transport =
        PICK(generator, "ucx", "ucx", "ucx", "ikrit", "ikrit\nnodes 1", "vader", "portals4");
    text_format(source, "pes %d\ntransport %s\n", generator->pes, transport);
    text_format(source, "exchange %s\nprotocol %s\n", on_demand ? "on-demand" : "allgather",
                PICK(generator, "classic", "hardened\nkey-retries 1"));
    text_format(source, "progress %s\nheap x\n", PICK(generator, "manual", "manual", "async"));
    text_format(source, "%s y\nprivate b\n", PICK(generator, "heap", "static"));
    for (int pe = 0; pe < generator->pes; pe++) {
        bool threads = pe == 0 && below(generator, 3) == 0;
        text_format(source, "pe %d {\n%s", pe, threads ? "parallel { thread {\n" : "");
        add_statement(generator);
        text_add(source, threads ? "} thread {\n" : "");
        for (int more = threads + generator->is_large; more > 0; more--)
            add_statement(generator);
        text_add(source, threads ? "} }\n}\n" : "}\n");
    }
    if (below(generator, 4) == 0)
        text_add(source, "all { barrier; let last = x; observe last }\n");
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/*
 * Which of two racing lines, or of several stuck PEs, a finding is filed under depends on the
 * order.
 */
static const char *summarize(const struct explore_result *result)
{
    const char *summary = "";
    for (size_t i = 0; i < result->outcomes.count; i++) {
        for (size_t j = 0; j < result->outcomes.items[i].observations.count; j++) {
            const struct observation *seen = &result->outcomes.items[i].observations.items[j];
            summary = formatted("%s%d.%s=%" PRId64 " ", summary, seen->pe, seen->name, seen->value);
        }
        summary = formatted("%s\n", summary);
    }
    const char **lines = alloc_zeroed(result->findings.count, sizeof *lines);
    for (size_t i = 0; i < result->findings.count; i++) {
        const struct finding *finding = &result->findings.items[i];
        lines[i] = formatted("%s %d\n", finding_names[finding->kind],
                             finding->kind == FINDING_RACE ? 0 : SITE_LINE(finding->site));
    }
    qsort(lines, result->findings.count, sizeof *lines, compare_strings);
    for (size_t i = 0; i < result->findings.count; i++)
        if (i == 0 || strcmp(lines[i], lines[i - 1]) != 0)
            summary = formatted("%s%s", summary, lines[i]);
    free(lines);
    return summary;
}

static void check_replay(struct job *job, const struct explore_result *result, const char *source)
{
    struct problem problem = {0};
    struct simulator *simulator = simulator_create(job, ENGINE_FIBERS);
    struct chooser *replay = replay_open(result->replay, &problem);
    const struct run_result *run =
        simulator_run(simulator, &(struct run_options){.chooser = replay}, &problem);
    if (!run || run->findings.count == 0 ||
        strcmp(run->findings.items[0].message, result->findings.items[0].message) != 0)
        fail_msg("%s does not replay its finding in:\n%s", result->replay, source);
    replay_close(replay);
    simulator_destroy(simulator);
}

static bool has_all_lines(const char *whole, const char *part)
{
    for (size_t length; *part; part += length) {
        length = strcspn(part, "\n") + 1;
        if (!strstr(formatted("\n%s", whole), formatted("\n%.*s", (int)length, part)) && length > 1)
            return false;
    }
    return true;
}

/*
 * Where trying every order is too much, a sample must at least show nothing new. Returns which it
 * was.
 */
static bool compare_searches(const struct generator *generator)
{
    const char *source = text_string(&generator->source);
    struct problem problem = {0};
    struct scenario *scenario = scenario_load_text("random.scn", source, generator->source.length,
                                                   &(struct load_options){0}, &problem);
    if (!scenario) {
        fail_msg("%s", problem.message);
        return false;
    }
    struct explore_options options = {
        .faults = generator->faults, .keep_going = true, .engine = ENGINE_FIBERS};
    struct explore_result reduced;
    assert_true(explore(&scenario->job, &options, &reduced, &problem));
    assert_int_equal(reduced.gap, GAP_NONE);
    if (reduced.replay)
        check_replay(&scenario->job, &reduced, source);

    struct explore_result other = {.gap = GAP_MAX_SCHEDULES};
    options.unreduced = true;
    options.max_schedules = MOST_UNREDUCED_SCHEDULES;
    if (reduced.schedules < MOST_REDUCED_SCHEDULES)
        assert_true(explore(&scenario->job, &options, &other, &problem));
    bool exact = other.gap == GAP_NONE;
    if (!exact) {
        explore_result_free(&other);
        options.random = SAMPLES;
        assert_true(explore(&scenario->job, &options, &other, &problem));
    }
    const char *found = summarize(&reduced);
    const char *expected = summarize(&other);
    if (exact ? strcmp(found, expected) != 0 : !has_all_lines(found, expected))
        fail_msg("with %" PRIu64 " faults:\n%s\nthe reduced search gives:\n%s\nbut the other:\n%s",
                 generator->faults, source, found, expected);
    explore_result_free(&other);
    explore_result_free(&reduced);
    scenario_free(scenario);
    return exact;
}

static void reduction_loses_no_outcome_and_no_finding(void **state)
{
    (void)state;
    const char *wanted = getenv("PGASIM_PROGRAMS");
    uint64_t count = wanted ? strtoull(wanted, NULL, 10) : USUAL_PROGRAMS;
    uint64_t compared = 0;
    for (uint64_t number = 0; number < count; number++) {
        struct generator generator = {.seed = number << 32};
        generate(&generator);
        compared += compare_searches(&generator);
        text_free(&generator.source);
    }
    print_message("%" PRIu64 " of %" PRIu64 " programs were compared exactly\n", compared, count);
    assert_true(4 * compared > count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {FOLDER_TEST(reduction_loses_no_outcome_and_no_finding)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
