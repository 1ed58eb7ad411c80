#include "sim/cli/grading.h"

#include "sim/cli/interrupt.h"
#include "sim/cli/marking.h"
#include "sim/cli/outputs.h"
#include "sim/cli/terminal.h"
#include "sim/core/quantity.h"
#include "sim/suite/feedback.h"
#include "traces/support/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define USUAL_TIME_LIMIT_NS ((uint64_t)60 * 1000000000)
#define USUAL_MEMORY_LIMIT_BYTES ((uint64_t)2 << 30)
#define MAX_INPUT_BYTES ((size_t)256 << 20)

enum {
    MAX_JOBS = 1024,
    MAX_PAGE_NAME_BYTES = 200
};

const struct command_option grading_options[] = {
    {.name = "against",
     OPTION_PATH,
     "KEY.scn",
     "grade each submission under this key, and print a CSV row for it"},
    {.name = "feedback", OPTION_TEXT, "DIR", "grading: also write a page for each submission here"},
    {.name = "time-limit",
     OPTION_TEXT,
     "TIME",
     "grading: processor time for each submission (default: the key's, or 60s)"},
    {.name = "memory-limit",
     OPTION_TEXT,
     "SIZE",
     "grading: memory for each submission (default: the key's, or 2GiB)"},
    {.name = "jobs",
     OPTION_NUMBER,
     "N",
     "grading: judge N at once (default: one for each core)",
     'j',
     .min = 1,
     .max = MAX_JOBS},
    {0},
};

struct grading {
    const struct arguments *arguments;
    struct problem *problem;
    struct suite *suite;
    struct grading_key key;
    struct roster roster;
    struct marking_rules rules;
    struct isolation isolation;
    struct text *junit;
    ARRAY(char *) pages; /* the path for each submission, if there is to be feedback */
    size_t counts[GRADE_RESULT_COUNT], concluded;
};

/* ---- Feedback ---- */

/* Some file systems ignore letter case. */
static bool is_page_taken(const struct grading *grading, const char *path)
{
    for (size_t i = 0; i < grading->pages.count; i++)
        if (strcasecmp(grading->pages.items[i], path) == 0)
            return true;
    return false;
}

static char *name_page(const struct grading *grading, const char *folder, const char *student)
{
    struct text name = {0}, path = {0};
    text_add_printable(&name, *student ? student : "_");
    if (name.length > MAX_PAGE_NAME_BYTES)
        name.bytes[utf8_cut(name.bytes, MAX_PAGE_NAME_BYTES)] = '\0';
    for (char *at = name.bytes; *at; at++)
        if (strchr("\\:*?\"<>|\t\n", *at) || (at == name.bytes && *at == '.'))
            *at = '_';
    text_format(&path, "%s/%s.html", folder, name.bytes);
    for (int number = 2; is_page_taken(grading, path.bytes); number++) {
        text_clear(&path);
        text_format(&path, "%s/%s-%d.html", folder, name.bytes, number);
    }
    text_free(&name);
    return path.bytes;
}

static bool plan_pages(struct grading *grading, const char *folder)
{
    if (mkdir(folder, 0777) != 0 && (errno != EEXIST || !path_is_folder(folder)))
        return problem_set(grading->problem, STATUS_ENVIRONMENT, "cannot make the folder '%s': %s",
                           folder, strerror(errno));
    for (size_t i = 0; i < grading->roster.submissions.count; i++) {
        char *path = name_page(grading, folder, grading->roster.submissions.items[i].student);
        *ARRAY_PUSH(grading->pages) = path;
        if (!output_check(path, FILE_OTHER, grading->arguments, NULL, grading->problem))
            return false;
    }
    return true;
}

static void write_page(struct grading *grading, size_t number, const struct grade *grade)
{
    struct text html = {0};
    feedback_write(&html, &grading->roster.submissions.items[number], grade);
    file_write(grading->pages.items[number], html.bytes, html.length, grading->problem);
    text_free(&html);
}

/* ---- Each submission ---- */

static void judge(void *context, size_t number, struct reporter *reporter)
{
    struct grading *grading = context;
    marking_judge(&grading->roster.submissions.items[number], &grading->rules, grading->suite,
                  reporter);
}

static void note_end(const struct grading *grading, const struct submission *submission,
                     struct grade *grade, enum isolated_end end)
{
    struct test_case test = {
        submission->path, .status = end == ISOLATED_CRASHED ? STATUS_ENVIRONMENT : STATUS_FAILED};
    grade_cut_short(grade, end, &grading->isolation, &test.verdict.failures);
    results_add_junit_case(&grade->junit, &test);
    feedback_add_text(&grade->page, "Stopped", test.verdict.failures.bytes);
    verdict_free(&test.verdict);
}

static bool conclude(void *context, size_t number, enum isolated_end end, const struct text *report)
{
    struct grading *grading = context;
    const struct submission *submission = &grading->roster.submissions.items[number];
    struct grade grade = {.figures.out_of = grading->key.weight};
    grade_unpack(&grade, report);
    if (grade.figures.stage != STAGE_DONE)
        note_end(grading, submission, &grade, end);
    enum grade_result result = grade.figures.result;
    if (grade.junit.length > 0) { /* or else --where left it no case */
        struct text row = {0};
        grade_add_row(&row, submission, &grade);
        terminal_print_text(stdout, STYLE_PLAIN, &row);
        fflush(stdout);
        text_add(grading->junit, grade.junit.bytes);
        grading->counts[result]++;
        if (grading->rules.wants_feedback)
            write_page(grading, number, &grade);
    }
    grade_free(&grade);
    progress_show("graded %zu of %zu", ++grading->concluded, grading->roster.submissions.count);
    return grading->problem->status == STATUS_OK &&
           (result == GRADE_PASS || !option_given(grading->arguments, "fail-fast"));
}

/* ---- The class ---- */

static uint64_t read_limit(const struct grading *grading, const char *option,
                           enum dimension dimension, uint64_t keys, uint64_t usual)
{
    uint64_t limit = keys ? keys : usual;
    if (option_quantity(grading->arguments, option, dimension, &limit, grading->problem) &&
        limit == 0)
        problem_set(grading->problem, STATUS_BAD_INPUT, "--%s: it must be more than 0", option);
    return limit;
}

static bool prepare(struct grading *grading)
{
    const struct arguments *arguments = grading->arguments;
    const struct grading_key *key = &grading->key;
    const char *folder = option_text(arguments, "feedback");
    if (!key_read(&grading->key, grading->suite->key_path, grading->problem))
        return false;
    grading->rules = (struct marking_rules){
        key,
        read_limit(grading, "time-limit", DIMENSION_TIME, key->time_limit_ns, USUAL_TIME_LIMIT_NS),
        read_limit(grading, "memory-limit", DIMENSION_SIZE, key->memory_limit_bytes,
                   USUAL_MEMORY_LIMIT_BYTES),
        folder != NULL};
    for (size_t i = 0; i < arguments->operands.count; i++)
        roster_add(&grading->roster, arguments->operands.items[i], key, grading->problem);
    for (size_t i = 0; i < grading->roster.unused_folders.count; i++)
        terminal_print(stderr, STYLE_WARNING, "note: '%s' has no .scn file, and so gets no row\n",
                       grading->roster.unused_folders.items[i]);
    if (grading->problem->status == STATUS_OK && key->own.count > 0 && !key->names_submitted)
        terminal_print(
            stderr, STYLE_WARNING,
            "note: submissions stand in for '%s'; a `submit` line in the key can name another\n",
            key->submitted.items[0]);
    return grading->problem->status == STATUS_OK && (!folder || plan_pages(grading, folder));
}

/* If stdin is a file, every submission gets all of it. */
static bool read_shared_input(struct text *input, struct problem *problem)
{
    struct stat status;
    return fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode) &&
           file_read("/dev/stdin", MAX_INPUT_BYTES, input, problem);
}

static void judge_all(struct grading *grading)
{
    const struct arguments *arguments = grading->arguments;
    struct text input = {0};
    grading->suite->input =
        !grading->key.has_blocks && read_shared_input(&input, grading->problem) ? &input : NULL;
    grading->isolation = (struct isolation){grading->roster.submissions.count,
                                            (int)option_number(arguments, "jobs", 0),
                                            grading->rules.time_limit_ns,
                                            grading->rules.memory_limit_bytes,
                                            interrupt_flag(),
                                            grading,
                                            judge,
                                            conclude};
    fputs(GRADE_HEADER, stdout);
    /* Coverage is counted in this process. */
    if (option_given(arguments, "coverage") || option_given(arguments, "require-coverage"))
        isolate_in_place(&grading->isolation);
    else if (grading->problem->status == STATUS_OK)
        isolate_run(&grading->isolation, grading->problem);
    grading->suite->input = NULL;
    text_free(&input);
}

static enum status sum_up(const struct grading *grading)
{
    const size_t *counts = grading->counts;
    size_t failed = counts[GRADE_FAIL] + counts[GRADE_ERROR];
    bool all_pass = failed + counts[GRADE_INCONCLUSIVE] == 0;
    if (*interrupt_flag() && grading->concluded < grading->roster.submissions.count) {
        terminal_print(stderr, STYLE_BAD, "interrupted in %s\n",
                       grading->roster.submissions.items[grading->concluded].path);
        return STATUS_FAILED;
    }
    terminal_print(stderr, all_pass ? STYLE_GOOD : STYLE_BAD, "%zu passed, %zu failed",
                   counts[GRADE_PASS], failed);
    if (counts[GRADE_INCONCLUSIVE] > 0)
        terminal_print(stderr, STYLE_WARNING, ", %zu inconclusive", counts[GRADE_INCONCLUSIVE]);
    terminal_print(stderr, STYLE_PLAIN, "\n");
    return all_pass ? STATUS_OK : STATUS_FAILED;
}

enum status grading_run(const struct arguments *arguments, struct suite *suite, struct text *junit,
                        struct problem *problem)
{
    struct grading grading = {arguments, problem, suite, .junit = junit};
    enum status status = STATUS_FAILED;
    if (prepare(&grading)) {
        judge_all(&grading);
        status = sum_up(&grading);
    }
    ARRAY_FREE_WITH(grading.pages, free);
    roster_free(&grading.roster);
    key_free(&grading.key);
    return status;
}
