/* `pgasim test` */
#include "sim/cli/cases.h"
#include "sim/cli/grading.h"
#include "sim/cli/interrupt.h"
#include "sim/cli/load.h"
#include "sim/cli/outputs.h"
#include "sim/cli/report.h"
#include "sim/cli/terminal.h"
#include "sim/suite/discover.h"
#include "sim/suite/golden.h"
#include "traces/support/file.h"

#include <stdlib.h>

/* So that one runaway submission cannot hold up a whole class. */
#define GRADING_MAX_SCHEDULES 1000000

struct session {
    const struct arguments *arguments;
    struct suite suite;
    FILE *words;       /* stdout, unless that is for TAP or CSV */
    struct text junit; /* its testcase elements */
    size_t passed, failed;
    enum status status;
};

static void print_case(const struct session *session, const struct test_case *test)
{
    bool ok = test->status == STATUS_OK;
    if (ok && option_given(session->arguments, "quiet"))
        return;
    struct text text = {0};
    test_case_add_name(&text, test);
    text_add(&text, "\n");
    text_add_indented(&text, "     ", text_string(&test->verdict.failures));
    terminal_print(stdout, ok ? STYLE_GOOD : STYLE_BAD, ok ? "ok   " : "FAIL ");
    terminal_print_text(stdout, STYLE_PLAIN, &text);
}

static void count(struct session *session, enum status status)
{
    session->passed += status == STATUS_OK;
    session->failed += status != STATUS_OK;
    if (status > session->status)
        session->status = status;
}

/* Tells of one file, whose cases start at `first`. */
static void report_file(struct session *session, size_t first)
{
    const struct suite *suite = &session->suite;
    struct text data = {0};
    for (size_t i = first; i < suite->cases.count; i++) {
        if (option_given(session->arguments, "tap"))
            results_add_tap(&data, &suite->cases.items[i], i + 1);
        else
            print_case(session, &suite->cases.items[i]);
        results_add_junit_case(&session->junit, &suite->cases.items[i]);
        count(session, suite->cases.items[i].status);
    }
    terminal_print_text(stdout, STYLE_PLAIN, &data);
    fflush(stdout);
}

static void report_coverage(struct session *session)
{
    bool required = option_given(session->arguments, "require-coverage");
    if (!required && !option_given(session->arguments, "coverage"))
        return;
    const struct suite *suite = &session->suite;
    struct text report = {0};
    bool only_used = suite->overrides.count + suite->conditions.count > 0;
    size_t missing = coverage_report(&suite->coverage, only_used, &report);
    terminal_print_text(session->words, STYLE_PLAIN, &report);
    if (!required || missing == 0)
        return;
    terminal_print(session->words, STYLE_BAD, "FAIL coverage: %s not taken\n",
                   format_count(missing, "transition").text);
    count(session, STATUS_FAILED);
}

static void write_junit(const struct session *session, struct problem *problem)
{
    const char *path = option_text(session->arguments, "junit");
    if (!path)
        return;
    struct text xml = {0};
    results_add_junit(&xml, text_string(&session->junit));
    file_write(path, xml.bytes, xml.length, problem);
    text_free(&xml);
}

static void report_all(struct session *session, struct problem *problem)
{
    if (session->junit.length == 0)
        problem_set(problem, STATUS_BAD_INPUT, "no case has the settings that --where asks for");
    write_junit(session, problem);
    report_coverage(session);
}

static void run_files(struct session *session, const struct discovered *files,
                      struct problem *problem)
{
    struct suite *suite = &session->suite;
    bool tap = option_given(session->arguments, "tap");
    fputs(tap ? "TAP version 13\n" : "", stdout);
    for (size_t i = 0; i < files->paths.count; i++) {
        size_t first = suite->cases.count;
        suite_run_file(suite, files->paths.items[i], NULL);
        if (*interrupt_flag()) {
            terminal_print(session->words, STYLE_BAD, "interrupted in %s\n", files->paths.items[i]);
            return;
        }
        report_file(session, first);
        if (session->failed > 0 && option_given(session->arguments, "fail-fast"))
            break;
    }
    if (tap)
        printf("1..%zu\n", suite->cases.count);
    report_all(session, problem);
    report_idle_allowances(&suite->allowances);
    if (suite->update)
        terminal_print(session->words, STYLE_PLAIN, "%s written\n",
                       format_count(suite->updated_files, "transcript").text);
    terminal_print(session->words, session->failed > 0 ? STYLE_BAD : STYLE_GOOD,
                   "%zu passed, %zu failed", session->passed, session->failed);
    terminal_print(session->words, STYLE_PLAIN, "\n");
}

/* A mistake in the command line would otherwise be blamed on every file. */
static bool check_request(const struct arguments *arguments, const struct suite *suite,
                          struct problem *problem)
{
    static const char *const not_with_update[] = {"against", "set", "pes", "seed", "where", NULL};
    for (const char *const *name = not_with_update; *name; name++)
        options_exclude(arguments, "update", *name, problem);
    options_exclude(arguments, "against", "tap", problem);
    for (size_t i = 0; i < suite->overrides.count; i++)
        suite_check_setting(suite->overrides.items[i], problem);
    for (size_t i = 0; i < suite->conditions.count; i++)
        suite_check_setting(suite->conditions.items[i], problem);
    for (const struct command_option *option = grading_options; option->name; option++)
        if (!suite->key_path && option_given(arguments, option->name))
            problem_set(problem, STATUS_BAD_INPUT, "--%s is for grading; add --against KEY.scn",
                        option->name);
    return problem->status == STATUS_OK;
}

static bool check_transcripts(const struct arguments *arguments, const struct discovered *files,
                              struct problem *problem)
{
    bool ok = true;
    for (size_t i = 0; ok && option_given(arguments, "update") && i < files->paths.count; i++) {
        char *path = golden_path_of(files->paths.items[i]);
        ok = output_check(path, FILE_TRANSCRIPT, arguments, NULL, problem) &&
             outputs_check_distinct(path, option_text(arguments, "junit"), problem);
        free(path);
    }
    return ok;
}

static void test_files(struct session *session, struct problem *problem)
{
    const struct arguments *arguments = session->arguments;
    struct discovered files = {0};
    for (size_t i = 0; i < arguments->operands.count; i++)
        discover(&files, arguments->operands.items[i], problem);
    struct arguments unfolded = *arguments;
    unfolded.operands.items = (const char **)files.paths.items;
    unfolded.operands.count = files.paths.count;
    if (problem->status == STATUS_OK && outputs_check_given(&unfolded, NULL, problem) &&
        check_transcripts(arguments, &files, problem))
        run_files(session, &files, problem);
    ARRAY_FREE_WITH(files.paths, free);
}

static void grade_files(struct session *session, struct problem *problem)
{
    session->status = grading_run(session->arguments, &session->suite, &session->junit, problem);
    if (problem->status == STATUS_OK && !*interrupt_flag())
        report_all(session, problem);
}

static enum status run_test(const struct arguments *arguments, struct problem *problem)
{
    struct overrides overrides = {0}, conditions = {0};
    overrides_read(&overrides, arguments);
    const char *condition, *key_path = option_text(arguments, "against");
    for (size_t cursor = 0; (condition = option_next(arguments, "where", &cursor));)
        *ARRAY_PUSH(conditions.settings) = alloc_string(condition);
    struct session session = {
        .arguments = arguments,
        .suite = {.overrides = overrides_list(&overrides),
                  .conditions = overrides_list(&conditions),
                  .key_path = key_path,
                  .engine = load_engine(arguments, ENGINE_FIBERS),
                  .max_schedules = option_number(arguments, "max-schedules",
                                                 key_path ? GRADING_MAX_SCHEDULES : 0),
                  .update = option_given(arguments, "update")},
        .words = key_path || option_given(arguments, "tap") ? stderr : stdout,
    };
    load_allowances(arguments, &session.suite.allowances, problem);
    if (check_request(arguments, &session.suite, problem))
        (key_path ? grade_files : test_files)(&session, problem);
    suite_free(&session.suite);
    text_free(&session.junit);
    overrides_free(&overrides);
    overrides_free(&conditions);
    return session.status;
}

static const struct command_option options[] = {
    {.name = "quiet", OPTION_FLAG, NULL, "list only the cases that fail", 'q'},
    {.name = "fail-fast", OPTION_FLAG, NULL, "stop after the first file that fails"},
    {.name = "update", OPTION_FLAG, NULL, "write each file's golden transcript, NAME.golden"},
    {.name = "tap", OPTION_FLAG, NULL, "print the results in the Test Anything Protocol"},
    {.name = "junit", OPTION_OUTPUT, "OUT.xml", "also write the results as JUnit XML"},
    {.name = "coverage",
     OPTION_FLAG,
     NULL,
     "report which of the protocols' transitions were taken"},
    {.name = "require-coverage", OPTION_FLAG, NULL, "the same, and fail unless all were"},
    {.name = "where",
     OPTION_TEXT,
     "KEY=VALUE",
     "run only the cases that have this setting before any --set; may be repeated"},
    {.name = "max-schedules",
     OPTION_NUMBER,
     "N",
     "give up a search that needs more (default: no limit; a million with --against)",
     .min = 1},
    {0},
};

const struct command test_command = {
    .name = "test",
    .operands = "PATH...",
    .summary = "run scenarios and check what they expect",
    .description =
        "Runs each file, and each .scn file in or below each folder. The file as written and each "
        "of its variants is one case. A case passes if its `expect` lines hold, it has no "
        "unexpected finding, and it matches its golden transcript, if it has one.\n"
        "Under --set, --pes or --seed the expectations still apply, but transcripts are not "
        "compared.\n"
        "With --against, each path is a submission or a class's folder, which may hold C files, "
        "and "
        "a folder for each student. The key gives the settings, the expectations, and any driver, "
        "arguments and input.",
    .examples = "pgasim test scenarios/bugs --coverage\n"
                "pgasim test scenarios/bugs --where flaw=none --set flaw=double-lock\n"
                "pgasim test --against key.scn submissions --feedback pages > grades.csv\n",
    .options = {options, grading_options, setting_options, allow_options, engine_options},
    .min_operands = 1,
    .max_operands = MANY_OPERANDS,
    .run = run_test,
};
