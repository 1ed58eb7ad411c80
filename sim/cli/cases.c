#include "sim/cli/cases.h"

#include "sim/cli/interrupt.h"
#include "sim/cli/recording.h"
#include "sim/cli/terminal.h"
#include "sim/scenario/assignments.h"
#include "sim/scenario/script.h"
#include "sim/suite/golden.h"
#include "traces/behaviour.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct file_run {
    struct suite *suite;
    const char *path;
    const char *text; /* NULL if it is on disk */
    struct golden golden;
    bool checks_golden;
};

static bool parse_setting(struct assignment *assignment, const char *written, struct text *why)
{
    const char *equals = strchr(written, '=');
    if (!equals) {
        text_add(why, "a setting is written KEY=VALUE");
        return false;
    }
    struct text key = {0};
    text_add_bytes(&key, written, (size_t)(equals - written));
    bool ok = assignment_parse_key(assignment, text_string(&key), why) &&
              assignment_read_value(assignment, equals + 1, "", why);
    text_free(&key);
    return ok;
}

bool suite_check_setting(const char *assignment, struct problem *problem)
{
    struct assignment parsed;
    struct text why = {0};
    bool ok = parse_setting(&parsed, assignment, &why) ||
              problem_set(problem, STATUS_BAD_INPUT, "in '%s': %s", assignment, text_string(&why));
    text_free(&why);
    return ok;
}

/* A setting already has a value if assigning it changes nothing. */
static bool has_setting(const struct settings *settings, const char *written)
{
    struct assignment assignment;
    struct settings assigned;
    struct text why = {0};
    settings_init(&assigned);
    bool has = parse_setting(&assignment, written, &why);
    if (has && assignment.setting->type == SETTING_TEXT) {
        const char *text = *(char *const *)((const char *)settings + assignment.setting->offset);
        has = text && spelling_matches(text, strlen(text), assignment.text);
    } else if (has) {
        size_t offset = assignment.setting->offset;
        settings_assign(&assigned, &assignment);
        has = memcmp((const char *)settings + offset, (char *)&assigned + offset,
                     assignment.setting->size_bytes) == 0;
    }
    settings_free(&assigned);
    text_free(&why);
    return has;
}

static struct load_options load_options_of(struct suite *suite, size_t variant)
{
    return (struct load_options){.overrides = suite->overrides,
                                 .variant = variant,
                                 .key_path = suite->key_path,
                                 .handed_in = suite->handed_in,
                                 .built = &suite->built,
                                 .messages = suite->messages,
                                 .input = suite->input};
}

struct scenario *suite_load(struct suite *suite, const char *path, size_t variant,
                            struct problem *problem)
{
    struct load_options options = load_options_of(suite, variant);
    return scenario_load(path, &options, problem);
}

static bool meets_conditions(const struct file_run *file, size_t variant)
{
    const struct suite *suite = file->suite;
    if (suite->conditions.count == 0)
        return true;
    struct problem problem = {0};
    struct load_options options = load_options_of(file->suite, variant);
    options.overrides.count = 0;
    struct scenario *scenario = scenario_load(file->path, &options, &problem);
    bool meets = true;
    for (size_t i = 0; scenario && i < suite->conditions.count; i++)
        meets = meets && has_setting(&scenario->job.settings, suite->conditions.items[i]);
    scenario_free(scenario);
    return meets;
}

static struct scenario *load_case(const struct file_run *file, size_t variant,
                                  struct problem *problem)
{
    struct load_options options = load_options_of(file->suite, variant);
    return file->text
               ? scenario_load_text(file->path, file->text, strlen(file->text), &options, problem)
               : scenario_load(file->path, &options, problem);
}

static bool show_search(void *test, const struct search_progress *progress)
{
    progress_show("%s: %" PRIu64 " schedules", ((struct test_case *)test)->path,
                  progress->schedules);
    return true;
}

static void judge_run(struct file_run *file, struct scenario *scenario, size_t variant,
                      struct test_case *test, const struct recording *recording,
                      struct problem *problem)
{
    const struct run_result *result = recording->result;
    for (size_t i = 0; i < result->findings.count; i++)
        if (finding_is_unexpected(scenario, &result->findings.items[i], true))
            verdict_add_finding(&test->verdict, &scenario->job, &result->findings.items[i]);
    verdict_check_run(&test->verdict, scenario, recording->simulator, result, recording->trace,
                      problem);
    if (file->checks_golden || file->suite->update)
        behaviour_add_transcript(recording->trace, &file->golden.fresh);
    if (file->checks_golden)
        golden_check_section(&file->golden, variant, &test->verdict);
}

static void judge(struct file_run *file, struct scenario *scenario, size_t variant,
                  struct test_case *test, struct problem *problem)
{
    struct suite *suite = file->suite;
    allowances_attach(&suite->allowances, &scenario->job);
    struct recording_options options = {
        .needs_trace = file->checks_golden || suite->update || verdict_needs_trace(scenario),
        .engine = suite->engine,
        .listener = coverage_listener(&suite->coverage, scenario->job.settings.config.protocol),
    };
    struct explore_options search = {.max_schedules = suite->max_schedules,
                                     .engine = suite->engine,
                                     .listeners = &options.listener,
                                     .listener_count = 1,
                                     .interrupt = interrupt_flag(),
                                     .on_progress = show_search,
                                     .progress_context = test};
    if (suite->watcher)
        suite->watcher->before_run(suite->watcher);
    struct recording recording;
    if (recording_make(&recording, &scenario->job, &options, problem)) {
        judge_run(file, scenario, variant, test, &recording, problem);
        if (suite->watcher)
            suite->watcher->after_run(suite->watcher, scenario, test, recording.result, &search);
    }
    recording_free(&recording);
    verdict_check_searches(&test->verdict, scenario, &search, problem);
}

static void judge_error(const struct variant *variant, struct test_case *test,
                        struct problem *problem)
{
    if (problem->status == STATUS_BAD_INPUT && strstr(problem->message, variant->expected_error)) {
        test->verdict.held++;
    } else {
        test->verdict.failed++;
        text_format(&test->verdict.failures, "%s:%d: failed: expect error \"%s\"\n", test->path,
                    variant->line, variant->expected_error);
        text_add_indented(&test->verdict.failures, "  ",
                          problem->status == STATUS_OK ? "there was no error" : problem->message);
    }
    *problem = (struct problem){0};
}

static void add_case(struct suite *suite, struct test_case test, const struct problem *problem)
{
    test.status = test.verdict.failed + test.verdict.undecided > 0 ? STATUS_FAILED : STATUS_OK;
    if (problem->status != STATUS_OK) {
        test.status = problem->status;
        test.verdict.failed++;
        test.error_offset = test.verdict.failures.length;
        text_format(&test.verdict.failures, "%s%s\n",
                    problem->located ? "" : "error: ", problem->message);
    }
    *ARRAY_PUSH(suite->cases) = test;
}

static void tell_watcher(const struct suite *suite, const struct scenario *scenario, size_t variant)
{
    if (suite->watcher)
        suite->watcher->after_case(suite->watcher, scenario, variant,
                                   &suite->cases.items[suite->cases.count - 1]);
}

static void run_variant(struct file_run *file, const struct variant *variant, size_t number)
{
    golden_begin_section(&file->golden, variant->label);
    /* An expected error is about the file as written. */
    bool is_changed = file->suite->overrides.count + file->suite->conditions.count > 0;
    if (variant->expected_error ? is_changed : !meets_conditions(file, number))
        return;
    struct problem problem = {0};
    struct test_case test = {.path = file->path, .variant = alloc_string(variant->label)};
    struct scenario *scenario = load_case(file, number, &problem);
    if (variant->expected_error)
        judge_error(variant, &test, &problem);
    else if (scenario)
        judge(file, scenario, number, &test, &problem);
    add_case(file->suite, test, &problem);
    tell_watcher(file->suite, scenario, number);
    scenario_free(scenario);
}

/* Only a whole transcript of cases that otherwise pass is fit to be golden. */
static void update_golden(struct file_run *file, size_t first_case)
{
    struct suite *suite = file->suite;
    for (size_t i = first_case; i < suite->cases.count; i++)
        if (suite->cases.items[i].status != STATUS_OK)
            return;
    struct problem problem = {0};
    suite->updated_files += !*interrupt_flag() && golden_update(&file->golden, &problem);
    if (problem.status != STATUS_OK)
        add_case(suite, (struct test_case){.path = file->path}, &problem);
}

void suite_run_file(struct suite *suite, const char *path, const char *text)
{
    struct file_run file = {.suite = suite, .path = path, .text = text};
    struct problem problem = {0};
    size_t first_case = suite->cases.count;
    bool is_as_written = suite->overrides.count == 0 && !suite->key_path;
    struct scenario *scenario = text || suite->key_path || golden_open(&file.golden, path, &problem)
                                    ? load_case(&file, 0, &problem)
                                    : NULL;
    if (scenario && scenario->script->warnings.length > 0)
        terminal_print(stderr, STYLE_WARNING, "%s", text_string(&scenario->script->warnings));
    file.checks_golden = file.golden.exists && is_as_written && !suite->update;

    golden_begin_section(&file.golden, "as written");
    if (!scenario || meets_conditions(&file, 0)) {
        struct test_case test = {.path = path};
        if (scenario)
            judge(&file, scenario, 0, &test, &problem);
        add_case(suite, test, &problem);
        tell_watcher(suite, scenario, 0);
    }
    for (size_t i = 0; scenario && i < scenario->variants.count && !*interrupt_flag(); i++)
        run_variant(&file, &scenario->variants.items[i], i + 1);
    if (suite->update)
        update_golden(&file, first_case);
    scenario_free(scenario);
    if (!suite->watcher)
        text_free(&suite->built);
    golden_free(&file.golden);
}

void suite_forget_cases(struct suite *suite)
{
    for (size_t i = 0; i < suite->cases.count; i++) {
        free(suite->cases.items[i].variant);
        verdict_free(&suite->cases.items[i].verdict);
    }
    suite->cases.count = 0;
    text_free(&suite->built);
}

void suite_free(struct suite *suite)
{
    suite_forget_cases(suite);
    free(suite->cases.items);
    allowances_free(&suite->allowances);
    free(suite->coverage.taken.items);
}
