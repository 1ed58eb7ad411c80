#include "tests/support/simulation.h"

#include <inttypes.h>
#include <string.h>

static struct {
    struct scenario *scenario;
    struct simulator *simulator;
    struct problem problem;
    struct text output, finding, wrong;
} last;

__attribute__((destructor)) static void forget_last(void)
{
    if (last.simulator)
        simulator_destroy(last.simulator);
    scenario_free(last.scenario);
    text_free(&last.output);
    text_free(&last.finding);
    text_free(&last.wrong);
    last = (__typeof__(last)){0};
}

static void try_load(const char *const *words)
{
    forget_last();
    struct load_options options = {.overrides.items = words + 1};
    while (options.overrides.items[options.overrides.count])
        options.overrides.count++;
    last.scenario =
        scenario_load_text("t.scn", words[0], strlen(words[0]), &options, &last.problem);
}

struct scenario *simulation_load(const char *const *words)
{
    try_load(words);
    if (!last.scenario)
        fail_msg("%s", last.problem.message);
    return last.scenario;
}

const char *simulation_load_error(const char *const *words)
{
    try_load(words);
    if (last.scenario)
        fail_msg("this should not load: %.200s", words[0]);
    assert_int_equal(last.problem.status, STATUS_BAD_INPUT);
    return last.problem.message;
}

static void hear_output(void *output, const struct event *event)
{
    text_format(output, "%s\n", event->text);
}

static void check_word(const struct expectation *expectation)
{
    int64_t word;
    if (scenario_read_word(last.scenario, last.simulator, expectation, &word, &last.wrong) &&
        !expectation_accepts(expectation, word))
        text_format(&last.wrong, "%s, but it is %" PRId64, expectation->written, word);
}

struct simulation simulation_run(const char *const *words)
{
    struct scenario *scenario = simulation_load(words);
    last.simulator = simulator_create(&scenario->job, ENGINE_FIBERS);
    struct listener listener = {hear_output, &last.output, EVENT_BIT(EVENT_OUTPUT)};
    const struct run_result *result = simulator_run(
        last.simulator, &(struct run_options){.listeners = &listener, .listener_count = 1},
        &last.problem);
    assert_string_equal(last.problem.message, "");
    if (result->findings.count > 0) {
        const struct finding *first = result->findings.items;
        text_format(&last.finding, "%s on PE %d, line %d: %s", finding_names[first->kind],
                    first->pe, SITE_LINE(first->site), first->message);
    }
    for (size_t i = 0; i < scenario->expectations.count && last.wrong.length == 0; i++)
        if (scenario->expectations.items[i].kind == EXPECT_MEMORY)
            check_word(&scenario->expectations.items[i]);
    return (struct simulation){result, text_string(&last.output), text_string(&last.finding),
                               text_string(&last.wrong)};
}
