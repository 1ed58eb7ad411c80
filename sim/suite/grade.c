#include "sim/suite/grade.h"

#include "sim/core/quantity.h"
#include "traces/support/quote.h"

#include <inttypes.h>
#include <string.h>

const char *const grade_result_names[GRADE_RESULT_COUNT] = {GRADE_RESULTS(AS_NAME)};

void grade_lower(struct grade *grade, enum grade_result result, const char *reason)
{
    if (result <= grade->figures.result)
        return;
    grade->figures.result = result;
    text_clear(&grade->reason);
    text_add_bytes(&grade->reason, reason, strcspn(reason, "\n"));
}

void grade_heed_case(struct grade *grade, const struct test_case *test)
{
    const struct verdict *verdict = &test->verdict;
    const char *failures = text_string(&verdict->failures);
    if (test->status > STATUS_FAILED)
        grade_lower(grade, GRADE_ERROR, failures + test->error_offset);
    else if (verdict->failed > 0)
        grade_lower(grade, GRADE_FAIL, failures + verdict->first_failure_offset);
    else if (verdict->undecided > 0)
        grade_lower(grade, GRADE_INCONCLUSIVE, failures);
}

static bool is_about_result(const struct verdict_item *item)
{
    enum expectation_kind kind = item->expectation->kind;
    return kind == EXPECT_MEMORY || kind == EXPECT_GLOBAL || kind == EXPECT_OUTPUT;
}

uint64_t grade_points_of(const struct test_case *test, const struct verdict_item *item)
{
    const struct verdict *verdict = &test->verdict;
    if (test->status > STATUS_FAILED || verdict->findings > 0 || item->standing == STANDING_FAILED)
        return 0;
    for (size_t i = 0; !is_about_result(item) && i < verdict->items.count; i++)
        if (is_about_result(&verdict->items.items[i]) &&
            verdict->items.items[i].standing == STANDING_FAILED)
            return 0;
    return item->expectation->weight;
}

void grade_add_case(struct grade *grade, const struct test_case *test, uint64_t weight)
{
    struct grade_figures *figures = &grade->figures;
    const struct verdict *verdict = &test->verdict;
    grade_heed_case(grade, test);
    results_add_junit_case(&grade->junit, test);
    figures->passed += verdict->held;
    figures->failed += verdict->failed;
    figures->weight_judged += weight;
    if (test->status == STATUS_OK) {
        figures->score += weight;
        return;
    }
    FOR_EACH (const struct verdict_item, item, verdict->items)
        *(item->standing == STANDING_HELD ? &figures->score : &figures->undecided) +=
            grade_points_of(test, item);
}

void grade_cut_short(struct grade *grade, enum isolated_end end, const struct isolation *limits,
                     struct text *why)
{
    static const struct {
        const char *subject;
        enum grade_result result;
    } stages[] = {[STAGE_BUILD] = {"building it", GRADE_ERROR},
                  [STAGE_RUN] = {"its run", GRADE_FAIL},
                  [STAGE_SEARCH] = {"the search", GRADE_INCONCLUSIVE}};
    struct grade_figures *figures = &grade->figures;
    enum grade_result result =
        end == ISOLATED_CRASHED ? GRADE_ERROR : stages[figures->stage].result;
    text_add(why, stages[figures->stage].subject);
    if (end == ISOLATED_CRASHED)
        text_add(why, " brought down the process that was judging it");
    else if (end == ISOLATED_OUT_OF_TIME)
        text_format(why, " did not end within the time limit of %s",
                    quantity_format(DIMENSION_TIME, limits->time_limit_ns).text);
    else
        text_format(why, " outgrew the memory limit of %s",
                    format_size(limits->memory_limit_bytes).text);
    grade_lower(grade, result, why->bytes);
    if (result == GRADE_INCONCLUSIVE)
        figures->undecided += figures->out_of - figures->weight_judged;
    else
        figures->failed++;
}

/* ---- Packing: the figures, and then each text with its NUL ---- */

void grade_pack(const struct grade *grade, struct text *packed)
{
    const struct text *texts[] = {&grade->reason, &grade->junit, &grade->page};
    text_add_bytes(packed, &grade->figures, sizeof grade->figures);
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++)
        text_add_bytes(packed, text_string(texts[i]), texts[i]->length + 1);
}

void grade_unpack(struct grade *grade, const struct text *packed)
{
    struct text *texts[] = {&grade->reason, &grade->junit, &grade->page};
    struct grade_figures figures;
    if (packed->length < sizeof figures)
        return;
    memcpy(&figures, packed->bytes, sizeof figures);
    if (figures.result >= GRADE_RESULT_COUNT || figures.stage > STAGE_DONE)
        return;
    grade->figures = figures;
    size_t at = sizeof figures;
    for (size_t i = 0; i < sizeof texts / sizeof texts[0] && at < packed->length; i++) {
        text_add(texts[i], packed->bytes + at);
        at += texts[i]->length + 1;
    }
}

void grade_free(struct grade *grade)
{
    text_free(&grade->reason);
    text_free(&grade->junit);
    text_free(&grade->page);
}

/* ---- The row ---- */

/*
 * Students name their own files, and a spreadsheet would run a cell that starts with "=". One that
 * is set up for another country may also start a cell after a semicolon or a tab.
 */
static void add_cell(struct text *csv, const char *string)
{
    struct text printable = {0}, cell = {0};
    text_add_printable(&printable, string);
    for (const char *part = text_string(&printable); *part;) {
        size_t length = strcspn(part, ";\t\n");
        length += part[length] != '\0';
        char first = part[strspn(part, " \"")];
        text_add(&cell, first && strchr("=+-@", first) ? "./" : "");
        text_add_bytes(&cell, part, length);
        part += length;
    }
    quote_csv(csv, text_string(&cell));
    text_free(&printable);
    text_free(&cell);
}

void grade_add_row(struct text *csv, const struct submission *submission, const struct grade *grade)
{
    const struct grade_figures *figures = &grade->figures;
    add_cell(csv, submission->path);
    text_format(csv, ",%s,%" PRIu64 ",%" PRIu64 ",", grade_result_names[figures->result],
                figures->passed, figures->failed);
    add_cell(csv, text_string(&grade->reason));
    text_format(csv, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",", figures->score, figures->out_of,
                figures->undecided);
    if (figures->has_run)
        text_format(csv, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",", figures->time_ns,
                    figures->messages, figures->message_bytes);
    else
        text_add(csv, ",,,");
    add_cell(csv, submission->student);
    text_add(csv, "\n");
}
