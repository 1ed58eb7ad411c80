/* `pgasim audit`: each scenario in scenarios/properties/ is one property, which its first line
 * states.
 */
#include "sim/cli/cases.h"
#include "sim/cli/interrupt.h"
#include "sim/cli/load.h"
#include "sim/cli/terminal.h"
#include "sim/scenario/assignments.h"
#include "traces/support/embedded.h"
#include "traces/support/file.h"

#include <string.h>

#define FOLDER "scenarios/properties/"

enum {
    DEFAULT_MAX_SCHEDULES = 200000
};

static bool is_property(const struct embedded_file *file)
{
    return string_starts_with(file->path, FOLDER);
}

/* Runs all of its cases, and tells of the first that fails. */
static bool check_property(struct suite *suite, const struct embedded_file *file)
{
    size_t next = suite->cases.count;
    suite_run_file(suite, path_name(file->path), file->text);
    while (next < suite->cases.count && suite->cases.items[next].status == STATUS_OK)
        next++;
    bool is_kept = next == suite->cases.count;
    if (*interrupt_flag())
        return false;

    const char *title = strchr(file->text, ':') + strlen(": ");
    struct text text = {0};
    text_format(&text, "%.*s\n", (int)strcspn(title, "\n"), title);
    if (!is_kept) {
        text_add(&text, "       ");
        test_case_add_name(&text, &suite->cases.items[next]);
        text_add(&text, "\n");
        text_add_indented(&text, "       ",
                          text_string(&suite->cases.items[next].verdict.failures));
    }
    terminal_print(stdout, is_kept ? STYLE_GOOD : STYLE_BAD, is_kept ? "keeps  " : "FAILS  ");
    terminal_print_text(stdout, STYLE_PLAIN, &text);
    fflush(stdout);
    return is_kept;
}

static enum status check_all(struct suite *suite, const char *protocol, bool with_coverage)
{
    size_t kept = 0, total = 0;
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (*interrupt_flag())
            return STATUS_FAILED;
        total += is_property(file);
        kept += is_property(file) && check_property(suite, file);
    }
    struct text report = {0};
    if (with_coverage)
        coverage_report(&suite->coverage, true, &report);
    text_format(&report, "%s keeps %zu of %zu properties, in %s\n", protocol, kept, total,
                format_count(suite->cases.count, "case").text);
    if (kept < total)
        text_add(&report, "For a scenario to run or replay: pgasim lessons NAME\n");
    terminal_print_text(stdout, STYLE_PLAIN, &report);
    return kept == total ? STATUS_OK : STATUS_FAILED;
}

static enum status run_audit(const struct arguments *arguments, struct problem *problem)
{
    const char *protocol = arguments->operands.items[0];
    struct overrides overrides = {0};
    overrides_add(&overrides, "protocol", protocol);
    assignment_preload(overrides.settings.items[0], problem);
    overrides_read(&overrides, arguments);
    struct suite suite = {
        .overrides = overrides_list(&overrides),
        .engine = ENGINE_FIBERS,
        .max_schedules = option_number(arguments, "max-schedules", DEFAULT_MAX_SCHEDULES),
    };
    for (size_t i = 0; problem->status == STATUS_OK && i < suite.overrides.count; i++)
        suite_check_setting(suite.overrides.items[i], problem);
    enum status status = problem->status;
    if (status == STATUS_OK)
        status = check_all(&suite, protocol, option_given(arguments, "coverage"));
    suite_free(&suite);
    overrides_free(&overrides);
    return status;
}

static const struct command_option options[] = {
    {.name = "set", OPTION_TEXT, "KEY=VALUE", "a setting for every case; may be repeated"},
    {.name = "coverage", OPTION_FLAG, NULL, "report which of its transitions were taken"},
    {.name = "max-schedules",
     OPTION_NUMBER,
     "N",
     "fail a search that needs more (default: 200000)",
     .min = 1},
    {0},
};

const struct command audit_command = {
    .name = "audit",
    .operands = "PROTOCOL",
    .summary = "say which properties a key-exchange protocol keeps",
    .description =
        "Puts classic, hardened or a C file of your own through small scenarios that pgasim "
        "carries: each transport, the seven hazards, faults, a bounded cache and released "
        "segments. Most are searched in every order. A property is kept if all of its cases pass; "
        "a search that is not complete fails. The exit status is 1 unless all are kept.",
    .examples = "pgasim audit classic\npgasim audit ./mine.c --coverage\n",
    .options = {options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run_audit,
};
