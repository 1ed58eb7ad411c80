/* The expectations that one run decides. */
#include "sim/suite/verdict.h"

#include "sim/scenario/ending.h"
#include "traces/query.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void verdict_free(struct verdict *verdict)
{
    for (size_t i = 0; i < verdict->items.count; i++) {
        free(verdict->items.items[i].why_not);
        free(verdict->items.items[i].replay);
    }
    free(verdict->items.items);
    text_free(&verdict->failures);
}

/* NULL if it has not been checked. */
static struct verdict_item *verdict_find(const struct verdict *verdict,
                                         const struct expectation *expectation)
{
    for (size_t i = 0; i < verdict->items.count; i++)
        if (verdict->items.items[i].expectation == expectation)
            return &verdict->items.items[i];
    return NULL;
}

struct verdict_item *verdict_add(struct verdict *verdict, const struct expectation *expectation,
                                 enum standing standing, const struct text *why_not)
{
    struct verdict_item *item =
        expectation_is_about_ending(expectation) ? verdict_find(verdict, expectation) : NULL;
    verdict->held -= item != NULL;
    item = item ? item : ARRAY_PUSH(verdict->items);
    if (why_not->length == 0) {
        verdict->held++;
        *item = (struct verdict_item){expectation, .standing = STANDING_HELD};
        return item;
    }
    *item = (struct verdict_item){expectation, standing, alloc_string(why_not->bytes), NULL};
    if (verdict->failed == 0)
        verdict->first_failure_offset = verdict->failures.length;
    ++*(standing == STANDING_FAILED ? &verdict->failed : &verdict->undecided);
    text_format(&verdict->failures, "%s:%d: %s: %s\n", expectation->path, expectation->line,
                standing == STANDING_FAILED ? "failed" : "undecided", expectation->written);
    text_add_indented(&verdict->failures, "  ", why_not->bytes);
    return item;
}

void verdict_add_finding(struct verdict *verdict, const struct job *job,
                         const struct finding *finding)
{
    verdict->failed++;
    verdict->findings++;
    text_format(&verdict->failures, "%s: unexpected %s at %s\n", job_place(job, finding->site).text,
                finding_names[finding->kind], format_time(finding->time_ns).text);
    text_add_indented(&verdict->failures, "  ", finding->message);
}

bool expectation_names(const struct expectation *expectation, const struct finding *finding)
{
    return (expectation->kind == EXPECT_FINDING || expectation->kind == EXPECT_EXPLORE_FINDS) &&
           expectation->finding == finding->kind;
}

bool finding_is_unexpected(const struct scenario *scenario, const struct finding *finding,
                           bool with_searches)
{
    FOR_EACH (const struct expectation, expectation, scenario->expectations)
        if (expectation_names(expectation, finding) &&
            (with_searches || !expectation_needs_search(expectation)))
            return false;
    return !job_allows_finding(&scenario->job, finding);
}

bool verdict_needs_trace(const struct scenario *scenario)
{
    for (size_t i = 0; i < scenario->expectations.count; i++)
        if (scenario->expectations.items[i].kind == EXPECT_SQL)
            return true;
    return false;
}

static void check_number(const struct expectation *expectation, const char *subject, int64_t actual,
                         const char *unit, struct text *why_not)
{
    if (!expectation_accepts(expectation, actual))
        text_format(why_not, "%s %" PRId64 "%s", subject, actual, unit);
}

static void check_memory(const struct scenario *scenario, const struct simulator *simulator,
                         const struct expectation *expectation, struct text *why_not)
{
    int64_t word;
    if (scenario_read_word(scenario, simulator, expectation, &word, why_not))
        check_number(expectation, "the word is", word, "", why_not);
}

static void check_finding(const struct run_result *result, const struct expectation *expectation,
                          struct text *why_not)
{
    const struct finding *near_miss = NULL;
    FOR_EACH (const struct finding, finding, result->findings) {
        if (!expectation_names(expectation, finding))
            continue;
        if (!expectation->text || strstr(finding->message, expectation->text))
            return;
        near_miss = finding;
    }
    if (near_miss)
        text_format(why_not, "there was one, but it said: %s", near_miss->message);
    else
        text_format(why_not, "the run had no finding of kind %s",
                    finding_names[expectation->finding]);
}

static void check_answer(sqlite3_stmt *statement, const struct expectation *expectation,
                         struct text *why_not)
{
    const char *text = (const char *)sqlite3_column_text(statement, 0);
    if (!text) {
        text_add(why_not, "the query gave NULL");
        return;
    }
    /* An average such as 4000.0 is as good as the whole number. */
    char *end;
    int64_t number = strtoll(text, &end, 10);
    if (end != text && (!*end || strcmp(end, ".0") == 0))
        check_number(expectation, "the query gave", number, "", why_not);
    else
        text_format(why_not, "the query gave '%s', which is not a whole number", text);
}

static void check_sql(struct trace *trace, const struct expectation *expectation,
                      struct text *why_not, struct problem *problem)
{
    struct problem error = {0};
    sqlite3_stmt *statement = query_prepare(trace, expectation->text, &error);
    if (statement && sqlite3_column_count(statement) != 1) {
        problem_set(&error, STATUS_BAD_INPUT, "the query must give one column");
    } else if (statement && query_step(trace, statement, &error)) {
        check_answer(statement, expectation, why_not);
        if (query_step(trace, statement, &error) && why_not->length == 0)
            text_add(why_not, "the query gave more than one row");
    } else {
        bool stopped = sqlite3_errcode(trace->database) == SQLITE_INTERRUPT;
        text_add(why_not, stopped ? "the query was interrupted" : "the query gave no row");
    }
    sqlite3_finalize(statement);
    if (error.status == STATUS_OK)
        return;
    problem_set(problem, error.status, "%s:%d:1: error: %s\n%5d | %s", expectation->path,
                expectation->line, error.message, expectation->line, expectation->written);
    problem->located = true;
}

bool verdict_check_run(struct verdict *verdict, const struct scenario *scenario,
                       const struct simulator *simulator, const struct run_result *result,
                       struct trace *trace, struct problem *problem)
{
    struct text why_not = {0};
    for (size_t i = 0; i < scenario->expectations.count && problem->status == STATUS_OK; i++) {
        const struct expectation *expectation = &scenario->expectations.items[i];
        text_clear(&why_not);
        switch (expectation->kind) {
        case EXPECT_MEMORY:
            check_memory(scenario, simulator, expectation, &why_not);
            break;
        case EXPECT_GLOBAL:
        case EXPECT_OUTPUT:
            ending_check(scenario, expectation, &why_not);
            break;
        case EXPECT_COUNT:
            check_number(expectation, "the count is", result->message_counts[expectation->message],
                         "", &why_not);
            break;
        case EXPECT_TIME:
            check_number(expectation, "the run took", result->time_ns, " ns", &why_not);
            break;
        case EXPECT_SQL:
            check_sql(trace, expectation, &why_not, problem);
            break;
        case EXPECT_FINDING:
            check_finding(result, expectation, &why_not);
            break;
        default:
            continue;
        }
        verdict_add(verdict, expectation, STANDING_FAILED, &why_not);
    }
    text_free(&why_not);
    return problem->status == STATUS_OK;
}
