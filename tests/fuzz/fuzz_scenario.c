/*
 * The input is a scenario. If it loads, it is run, judged by its own expectations, and searched for
 * a few schedules. Beyond not crashing: a run repeats exactly, a search's token leads to a finding,
 * and the trace of any run can be shown.
 */
#include "model/mkey/wire.h"
#include "sim/explore/replay.h"
#include "sim/suite/verdict.h"
#include "tests/fuzz/subject.h"
#include "viz/view.h"

#include <string.h>

enum {
    MOST_PES = 8,
    MOST_SEGMENT_BYTES = 4 << 20
};

static bool plan_is_small(const struct memory_plan *plan)
{
    return plan->heap_bytes <= MOST_SEGMENT_BYTES && plan->device_bytes <= MOST_SEGMENT_BYTES &&
           plan->static_bytes <= MOST_SEGMENT_BYTES;
}

static bool is_small(const struct settings *settings)
{
    for (int pe = 0; pe < settings->config.pes; pe++)
        if (pe == MOST_PES || !plan_is_small(settings_plan_of(settings, pe)))
            return false;
    return true;
}

static void check_run(struct scenario *scenario, uint32_t dice)
{
    struct problem problem = {0};
    struct recording recording;
    struct recording_options options = {.engine = ENGINE_FIBERS, .needs_trace = dice % 16 == 0};
    if (recording_make(&recording, &scenario->job, &options, &problem)) {
        if (recording.trace) {
            subject_show(recording.trace, dice / 16 % SHOWING_COUNT, &(struct view_options){0});
            REQUIRE(!strstr(problem.message, "damaged"), problem.message);
            problem = (struct problem){0};
        }
        struct verdict verdict = {0};
        struct problem ignored = {0};
        if (recording.trace || !verdict_needs_trace(scenario))
            verdict_check_run(&verdict, scenario, recording.simulator, recording.result,
                              recording.trace, &ignored);
        verdict_free(&verdict);

        struct run_result first = *recording.result;
        const struct run_result *second =
            simulator_run(recording.simulator, &(struct run_options){0}, &problem);
        REQUIRE(second, problem.message);
        REQUIRE(second->time_ns == first.time_ns && second->messages == first.messages &&
                    second->findings.count == first.findings.count,
                "a second run went differently");
    }
    recording_free(&recording);
}

static void check_token(struct job *job, const char *token)
{
    struct problem problem = {0};
    struct recording recording;
    struct recording_options options = {.engine = ENGINE_FIBERS, .replay = token};
    REQUIRE(recording_make(&recording, job, &options, &problem), problem.message);
    REQUIRE(run_failure(recording.job, recording.result), token);
    recording_free(&recording);
}

static void check_search(struct scenario *scenario, uint32_t dice)
{
    struct problem problem = {0};
    struct explore_result result;
    struct explore_options options = {
        .faults = dice % 3, .random = dice & 4, .max_schedules = 4, .engine = ENGINE_FIBERS};
    if (explore(&scenario->job, &options, &result, &problem) && result.replay)
        check_token(&scenario->job, result.replay);
    explore_result_free(&result);
}

/* A `program` line would have a compiler make native code of whatever file it names. */
static bool may_name_program(const char *text, size_t size_bytes)
{
    static const char word[] = "program";
    for (size_t i = 0; i + strlen(word) <= size_bytes; i++)
        if (strncasecmp(text + i, word, strlen(word)) == 0)
            return true;
    return false;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    subject_release_signals();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    const char *text = (const char *)bytes;
    if (may_name_program(text, size_bytes))
        return 0;
    uint32_t dice = wire_checksum(bytes, size_bytes) >> 8;
    struct problem problem = {0};
    struct scenario *scenario = subject_load(text, size_bytes, 0, &problem);
    size_t variant = scenario ? (dice >> 16) % (scenario->variants.count + 1) : 0;
    if (variant > 0) {
        scenario_free(scenario);
        scenario = subject_load(text, size_bytes, variant, &problem);
    }
    REQUIRE(scenario || problem.status == STATUS_BAD_INPUT, problem.message);
    if (scenario && is_small(&scenario->job.settings))
        (dice & 1 ? check_run : check_search)(scenario, dice >> 1);
    scenario_free(scenario);
    return 0;
}
