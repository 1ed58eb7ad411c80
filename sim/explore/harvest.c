#include "sim/explore/harvest.h"

#include "model/arithmetic.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const struct observation *a, const struct observation *b)
{
    if (a->pe != b->pe)
        return a->pe < b->pe ? -1 : 1;
    return a->name == b->name ? 0 : strcmp(a->name, b->name);
}

static int compare_outcomes(const struct outcome *a, const struct outcome *b)
{
    for (size_t i = 0; i < a->observations.count && i < b->observations.count; i++) {
        const struct observation *left = &a->observations.items[i];
        const struct observation *right = &b->observations.items[i];
        int order = compare_names(left, right);
        if (order != 0)
            return order;
        if (left->value != right->value)
            return left->value < right->value ? -1 : 1;
    }
    return ORDER_OF(a->observations.count, b->observations.count);
}

/* Keeps the outcome sorted. A name that is observed again has its last value. */
static void observe(struct outcome *outcome, const struct observation *observation)
{
    size_t at = outcome->observations.count;
    while (at > 0 && compare_names(&outcome->observations.items[at - 1], observation) >= 0)
        at--;
    if (at == outcome->observations.count ||
        compare_names(&outcome->observations.items[at], observation) != 0)
        ARRAY_INSERT(outcome->observations, at, *observation);
    else
        outcome->observations.items[at] = *observation;
}

void harvest_outcome(struct harvest *harvest, const struct observation *observations, size_t count)
{
    struct explore_result *result = harvest->result;
    harvest->scratch.observations.count = 0;
    for (size_t i = 0; i < count; i++)
        observe(&harvest->scratch, &observations[i]);

    size_t at, known = result->outcomes.count;
    BISECT(at, known, compare_outcomes(&result->outcomes.items[at], &harvest->scratch) < 0);
    if (at < known && compare_outcomes(&result->outcomes.items[at], &harvest->scratch) == 0)
        return;
    ARRAY_INSERT(result->outcomes, at, harvest->scratch);
    harvest->scratch = (struct outcome){0};
}

void harvest_finding(struct harvest *harvest, const struct finding *finding)
{
    struct explore_result *result = harvest->result;
    FOR_EACH (const struct finding, known, result->findings)
        if (known->pe == finding->pe && finding_is_like(known, finding))
            return;
    struct finding *kept = ARRAY_PUSH(result->findings);
    *kept = *finding;
    kept->message = alloc_string(finding->message);
}

void harvest_failure(struct harvest *harvest, const struct finding *finding,
                     const struct schedule *schedule)
{
    if (harvest->failed && !schedule_is_cycle(&harvest->schedule) &&
        (schedule_is_cycle(schedule) || harvest->schedule.picks.count <= schedule->picks.count))
        return;
    harvest->failed = true;
    harvest->failure = *finding;
    harvest->failure.message = NULL;
    schedule_copy(&harvest->schedule, schedule);
}

void explore_result_add_gap(struct explore_result *result, enum explore_gap gap)
{
    if (gap != GAP_NONE && (result->gap == GAP_NONE || gap < result->gap))
        result->gap = gap;
}

/* ---- Reports ---- */

/* A header, the picks, each outcome after its count, and each finding and printout before its text.
 */

struct report_header {
    enum explore_gap gap;
    unsigned assumptions;
    struct pass_report report;
    bool failed;
    struct finding failure;
    size_t pick_count, outcome_count, finding_count, printout_count, problem_bytes;
    bool has_more_printouts;
};

void harvest_pack(const struct harvest *harvest, const struct problem *problem, struct text *report)
{
    const struct explore_result *result = harvest->result;
    struct report_header header = {result->gap,
                                   result->assumptions,
                                   harvest->report,
                                   harvest->failed,
                                   harvest->failure,
                                   harvest->schedule.picks.count,
                                   result->outcomes.count,
                                   result->findings.count,
                                   result->printouts.kept.count,
                                   problem->status == STATUS_OK ? 0 : sizeof *problem,
                                   result->printouts.has_more};
    text_add_bytes(report, &header, sizeof header);
    text_add_bytes(report, problem, header.problem_bytes);
    text_add_bytes(report, harvest->schedule.picks.items, header.pick_count * sizeof(struct pick));
    for (size_t i = 0; i < header.outcome_count; i++) {
        size_t count = result->outcomes.items[i].observations.count;
        text_add_bytes(report, &count, sizeof count);
        text_add_bytes(report, result->outcomes.items[i].observations.items,
                       count * sizeof(struct observation));
    }
    for (size_t i = 0; i < header.finding_count; i++) {
        const struct finding *finding = &result->findings.items[i];
        text_add_bytes(report, finding, sizeof *finding);
        text_add_bytes(report, finding->message, strlen(finding->message) + 1);
    }
    for (size_t i = 0; i < header.printout_count; i++) {
        const struct printout *printout = &result->printouts.kept.items[i];
        text_add_bytes(report, printout, sizeof *printout);
        text_add_bytes(report, printout->lines, strlen(printout->lines) + 1);
    }
}

static void take(const char **cursor, void *to, size_t size_bytes)
{
    memcpy(to, *cursor, size_bytes);
    *cursor += size_bytes;
}

static void merge_report(struct pass_report *report, const struct pass_report *other)
{
    struct loop_lengths *lengths = &report->lengths;
    report->too_deep |= other->too_deep;
    report->is_bounded |= other->is_bounded;
    report->met_cycle |= other->met_cycle;
    report->lost_omission |= other->lost_omission;
    report->lacks_memory |= other->lacks_memory;
    report->states = larger(report->states, other->states);
    lengths->longest_wait = larger(lengths->longest_wait, other->lengths.longest_wait);
    lengths->longest_end = larger(lengths->longest_end, other->lengths.longest_end);
    lengths->some_go_on |= other->lengths.some_go_on;
}

void harvest_merge(struct harvest *harvest, const char *report, struct problem *problem)
{
    struct report_header header;
    take(&report, &header, sizeof header);
    take(&report, problem, header.problem_bytes);
    explore_result_add_gap(harvest->result, header.gap);
    harvest->result->assumptions |= header.assumptions;
    merge_report(&harvest->report, &header.report);

    struct schedule schedule = {0};
    for (size_t i = 0; i < header.pick_count; i++)
        take(&report, ARRAY_PUSH(schedule.picks), sizeof(struct pick));
    if (header.failed)
        harvest_failure(harvest, &header.failure, &schedule);
    schedule_free(&schedule);

    for (size_t i = 0; i < header.outcome_count; i++) {
        size_t count;
        take(&report, &count, sizeof count);
        struct observation *observations = alloc_zeroed(count, sizeof *observations);
        take(&report, observations, count * sizeof *observations);
        harvest_outcome(harvest, observations, count);
        free(observations);
    }
    for (size_t i = 0; i < header.finding_count; i++) {
        struct finding finding;
        take(&report, &finding, sizeof finding);
        finding.message = report;
        report += strlen(report) + 1;
        harvest_finding(harvest, &finding);
    }
    harvest->result->printouts.has_more |= header.has_more_printouts;
    for (size_t i = 0; i < header.printout_count; i++) {
        struct printout printout;
        take(&report, &printout, sizeof printout);
        printout.lines = (char *)report;
        report += strlen(report) + 1;
        printouts_add(&harvest->result->printouts, printout);
    }
}

void harvest_free(struct harvest *harvest)
{
    free(harvest->scratch.observations.items);
    schedule_free(&harvest->schedule);
}

void explore_result_free(struct explore_result *result)
{
    for (size_t i = 0; i < result->outcomes.count; i++)
        free(result->outcomes.items[i].observations.items);
    for (size_t i = 0; i < result->findings.count; i++)
        free((char *)result->findings.items[i].message);
    free(result->outcomes.items);
    free(result->findings.items);
    free(result->replay);
    printouts_free(&result->printouts);
    *result = (struct explore_result){0};
}
