/* The example of docs/new-protocol.md does what the page says. */
#include "docs/examples/tagged.c" // NOLINT(bugprone-suspicious-include)
#include "sim/scenario/scenario.h"
#include "tests/support/harness.h"

/* The kind of the first finding that is not allowed, or "clean" after a complete search. */
static const char *search(uint64_t faults)
{
    struct problem problem = {0};
    struct scenario *scenario =
        scenario_load(source_path("tests/bench/threads.scn"), &(struct load_options){0}, &problem);
    if (!scenario)
        return formatted("%s", problem.message);
    scenario->job.settings.config.protocol = &tagged_protocol;
    struct explore_result result;
    assert_true(explore(&scenario->job,
                        &(struct explore_options){.faults = faults, .engine = ENGINE_FIBERS},
                        &result, &problem));
    const char *verdict = result.gap == GAP_NONE ? "clean" : "incomplete";
    if (result.replay)
        verdict = finding_names[result.findings.items[0].kind];
    explore_result_free(&result);
    scenario_free(scenario);
    return verdict;
}

static void it_is_safe_with_threads_but_hangs_on_a_lost_message(void **state)
{
    (void)state;
    assert_string_equal(search(0), "clean");
    assert_string_equal(search(1), "deadlock");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(it_is_safe_with_threads_but_hangs_on_a_lost_message)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
