#include "sim/cli/marking.h"

#include "model/arithmetic.h"
#include "sim/cli/recording.h"
#include "sim/explore/account.h"
#include "sim/scenario/ending.h"
#include "sim/suite/feedback.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* The rest is for later runs, for shrinking a failure, and for the feedback. */
    SEARCH_PERCENT_OF_TIME = 75,
    SEARCH_PERCENT_OF_MEMORY = 50,
    MOST_STEPS_DRAWN = 200000
};

/* The run that the feedback shows: the first that went wrong. */
struct exhibit {
    bool exists;
    size_t variant;
    char *replay;       /* NULL for the usual order */
    size_t expectation; /* that the order breaks, by its place in the case */
};

struct marking {
    struct case_watcher watcher;
    const struct marking_rules *rules;
    struct reporter *reporter;
    struct grade grade;
    struct text messages; /* the compiler's */
    uint64_t start_ns, deadline_ns;
    struct exhibit exhibit;
};

static void report(struct marking *marking, enum grade_stage stage)
{
    struct text packed = {0};
    marking->grade.figures.stage = stage;
    grade_pack(&marking->grade, &packed);
    marking->reporter->report(marking->reporter, &packed);
    text_free(&packed);
}

/* ---- Following the cases ---- */

static void before_run(struct case_watcher *watcher)
{
    report((struct marking *)watcher, STAGE_RUN);
}

static bool has_time(void *marking, const struct search_progress *progress)
{
    (void)progress;
    return isolate_clock_ns() < ((struct marking *)marking)->deadline_ns;
}

/* What is left of the searches' time is split evenly among this case and the later ones. */
static void set_deadline(struct marking *marking, size_t variant)
{
    const struct grading_key *key = marking->rules->key;
    uint64_t sharers = 1, now_ns = isolate_clock_ns();
    for (size_t i = variant + 1; i < key->cases.count; i++)
        sharers += key->cases.items[i].has_search;
    uint64_t end_ns =
        marking->start_ns + marking->rules->time_limit_ns / 100 * SEARCH_PERCENT_OF_TIME;
    marking->deadline_ns = now_ns + (larger(end_ns, now_ns) - now_ns) / sharers;
}

static void after_run(struct case_watcher *watcher, struct scenario *scenario,
                      const struct test_case *test, const struct run_result *result,
                      struct explore_options *search)
{
    struct marking *marking = (struct marking *)watcher;
    struct grade_figures *figures = &marking->grade.figures;
    if (scenario->variant == 0 && result->end == RUN_FINISHED) {
        figures->has_run = true;
        figures->time_ns = result->time_ns;
        figures->messages = result->messages;
        figures->message_bytes = result->message_bytes;
    }
    grade_heed_case(&marking->grade, test);
    report(marking, STAGE_SEARCH);
    set_deadline(marking, scenario->variant);
    search->on_progress = has_time;
    search->progress_context = marking;
    search->departures_first = true;
    uint64_t *memory_bytes = &scenario->job.settings.max_memory_bytes;
    *memory_bytes =
        smaller(*memory_bytes, marking->rules->memory_limit_bytes / 100 * SEARCH_PERCENT_OF_MEMORY);
}

static void choose_exhibit(struct marking *marking, const struct scenario *scenario,
                           const struct test_case *test)
{
    struct exhibit *exhibit = &marking->exhibit;
    if (exhibit->exists || test->status != STATUS_FAILED || test->verdict.failed == 0)
        return;
    *exhibit = (struct exhibit){true, .variant = scenario->variant};
    for (size_t i = 0; i < test->verdict.items.count && !exhibit->replay; i++) {
        const struct verdict_item *item = &test->verdict.items.items[i];
        exhibit->replay = item->replay ? alloc_string(item->replay) : NULL;
        exhibit->expectation = (size_t)(item->expectation - scenario->expectations.items);
    }
}

/* The line that a student would look at first. */
static const char *first_complaint(const char *messages)
{
    for (const char *line = messages; *line; line = string_find_line(line, 2)) {
        static const char *const signs[] = {"error: ", "undefined reference",
                                            "multiple definition"};
        for (size_t i = 0; i < COUNT_OF(signs); i++) {
            const char *found = memmem(line, strcspn(line, "\n"), signs[i], strlen(signs[i]));
            if (found)
                return i == 0 ? line : found;
        }
    }
    return NULL;
}

static void after_case(struct case_watcher *watcher, const struct scenario *scenario,
                       size_t variant, const struct test_case *test)
{
    struct marking *marking = (struct marking *)watcher;
    const struct key_case *worth = &marking->rules->key->cases.items[variant];
    const char *complaint = scenario ? NULL : first_complaint(text_string(&marking->messages));
    if (complaint && test->status > STATUS_FAILED)
        grade_lower(&marking->grade, GRADE_ERROR, complaint);
    grade_add_case(&marking->grade, test, worth->weight);
    if (marking->rules->wants_feedback) {
        char *name = string_format("Case %zu%s%s", variant + 1, worth->label ? ": " : "",
                                   worth->label ? worth->label : "");
        feedback_add_case(&marking->grade.page, test, name);
        free(name);
    }
    if (scenario)
        choose_exhibit(marking, scenario, test);
    report(marking, STAGE_BUILD);
}

/* ---- The failing run, once more ---- */

static void show_run(struct marking *marking, struct job *job)
{
    const struct exhibit *exhibit = &marking->exhibit;
    struct text *page = &marking->grade.page, account = {0};
    struct problem problem = {0};
    struct recording recording;
    struct recording_options options = {.replay = exhibit->replay, .engine = ENGINE_FIBERS};
    if (recording_make(&recording, job, &options, &problem)) {
        feedback_add_findings(page, job, recording.result);
        options.needs_trace = recording.result->steps <= MOST_STEPS_DRAWN;
    }
    recording_free(&recording);
    report(marking, STAGE_DONE);
    if (!options.needs_trace) {
        feedback_add_text(page, "The picture", "The run is too long to draw.");
        return;
    }
    if (exhibit->replay)
        account_write(job, exhibit->replay, &account, &problem);
    if (!exhibit->replay || account.length > 0)
        feedback_add_order(page, account.bytes);
    text_free(&account);
    report(marking, STAGE_DONE);
    if (recording_make(&recording, job, &options, &problem))
        feedback_add_picture(page, recording.trace);
    recording_free(&recording);
}

static void show_exhibit(struct marking *marking, struct suite *suite, const char *path)
{
    const struct exhibit *exhibit = &marking->exhibit;
    struct scenario *scenario = suite_load(suite, path, exhibit->variant, &(struct problem){0});
    if (!scenario)
        return;
    allowances_attach(&suite->allowances, &scenario->job);
    const struct expectation *broken =
        exhibit->replay ? &scenario->expectations.items[exhibit->expectation] : NULL;
    if (broken && expectation_is_about_ending(broken))
        ending_arm(scenario, broken, true);
    show_run(marking, &scenario->job);
    scenario_free(scenario);
}

/* ---- The submission ---- */

static bool builds(struct suite *suite, const char *path)
{
    struct scenario *scenario = suite_load(suite, path, 0, &(struct problem){0});
    bool is_loaded = scenario != NULL;
    scenario_free(scenario);
    text_clear(suite->messages);
    return is_loaded;
}

/* A file that the key did not ask for is used only if the program needs it. */
static void choose_sources(struct suite *suite, struct handed_in *files,
                           const struct submission *submission)
{
    if (submission->sources.count == submission->asked_count || builds(suite, submission->path))
        return;
    files->sources.count = submission->sources.count;
    if (!builds(suite, submission->path))
        files->sources.count = submission->asked_count;
}

static void refuse(struct marking *marking, const struct submission *submission)
{
    struct test_case test = {submission->path, .status = STATUS_BAD_INPUT, .verdict.failed = 1};
    text_format(&test.verdict.failures, "error: %s\n", submission->fault);
    after_case(&marking->watcher, NULL, 0, &test);
    verdict_free(&test.verdict);
}

void marking_judge(const struct submission *submission, const struct marking_rules *rules,
                   struct suite *suite, struct reporter *reporter)
{
    struct marking marking = {
        {before_run, after_run, after_case}, rules, reporter, .start_ns = isolate_clock_ns()};
    struct handed_in files = {
        {(const char *const *)submission->sources.items, submission->asked_count},
        submission->headers.items,
        submission->headers.count};
    marking.grade.figures.out_of = rules->key->weight;
    suite->handed_in = submission->sources.count > 0 ? &files : NULL;
    suite->messages = &marking.messages;
    suite->watcher = &marking.watcher;
    if (submission->fault) {
        refuse(&marking, submission);
    } else {
        choose_sources(suite, &files, submission);
        suite_run_file(suite, submission->path, NULL);
    }
    if (marking.grade.figures.result != GRADE_ERROR) /* --where may have left some cases out */
        marking.grade.figures.out_of = marking.grade.figures.weight_judged;
    if (rules->wants_feedback && marking.messages.length > 0)
        feedback_add_text(&marking.grade.page, "The compiler says", marking.messages.bytes);
    report(&marking, STAGE_DONE);
    if (rules->wants_feedback && marking.exhibit.exists) {
        show_exhibit(&marking, suite, submission->path);
        report(&marking, STAGE_DONE);
    }
    suite_forget_cases(suite);
    suite->handed_in = NULL;
    suite->messages = NULL;
    suite->watcher = NULL;
    free(marking.exhibit.replay);
    text_free(&marking.messages);
    grade_free(&marking.grade);
}
