/* The expectations that take a search: of every order, or of those that they ask for. */
#include "sim/scenario/ending.h"
#include "sim/suite/verdict.h"

#include <string.h>

/* One expectation that is being checked. */
struct inquiry {
    struct verdict *verdict;
    struct scenario *scenario;
    const struct expectation *expectation;
    struct explore_options options;
    struct problem *problem;
    struct explore_result result;
    struct text why_not;
};

static bool search(struct inquiry *inquiry)
{
    explore_result_free(&inquiry->result);
    return explore(&inquiry->scenario->job, &inquiry->options, &inquiry->result, inquiry->problem);
}

static void describe_finding(struct inquiry *inquiry, const struct finding *finding)
{
    text_format(&inquiry->why_not, "one order ends in %s at %s: %.*s\n",
                finding_names[finding->kind],
                job_place(&inquiry->scenario->job, finding->site).text,
                (int)strcspn(finding->message, "\n"), finding->message);
}

static void add_replay(const struct inquiry *inquiry, struct text *why_not)
{
    text_add(why_not, "to see it, run with");
    if (inquiry->scenario->variant > 0)
        text_format(why_not, " --variant %zu", inquiry->scenario->variant);
    text_format(why_not, " --replay %s\n", inquiry->result.replay);
}

/* Whether the search covered all that was asked of it. If not, says so. */
static bool check_finished(struct inquiry *inquiry)
{
    enum explore_gap gap = inquiry->result.gap;
    if (gap == GAP_NONE || gap == GAP_SAMPLED ||
        (gap == GAP_POLLING && inquiry->expectation->turns))
        return true;
    text_format(&inquiry->why_not, "the search did not cover every order (%s); %s\n",
                format_count(inquiry->result.schedules, "schedule").text,
                gap == GAP_TIME_LIMIT ? "its time ran out"
                : gap == GAP_POLLING  ? "a loop that counts while it waits got only some turns"
                                      : "`pgasim explore` says why");
    return false;
}

static struct verdict_item *conclude(struct inquiry *inquiry, bool is_decided)
{
    return verdict_add(inquiry->verdict, inquiry->expectation,
                       is_decided ? STANDING_FAILED : STANDING_UNDECIDED, &inquiry->why_not);
}

/* ---- expect explore clean, and what must hold beside it ---- */

static bool still_holds(const struct verdict_item *item)
{
    return expectation_is_about_ending(item->expectation) && item->standing == STANDING_HELD;
}

static void arm_endings(struct inquiry *inquiry, bool is_wanted)
{
    const struct verdict *verdict = inquiry->verdict;
    FOR_EACH (const struct verdict_item, item, verdict->items)
        if (expectation_is_about_ending(item->expectation))
            ending_arm(inquiry->scenario, item->expectation, is_wanted && still_holds(item));
}

/* The search's last run was that of its token. Returns whether that broke any. */
static bool fail_endings(struct inquiry *inquiry)
{
    struct verdict *verdict = inquiry->verdict;
    size_t failed = verdict->failed;
    for (size_t i = 0; i < verdict->items.count; i++) {
        const struct verdict_item *item = &verdict->items.items[i];
        struct text why = {0}, why_not = {0};
        if (still_holds(item))
            ending_check(inquiry->scenario, item->expectation, &why);
        if (why.length == 0)
            continue;
        text_format(&why_not, "it holds in the usual order, but in another %s\n", why.bytes);
        add_replay(inquiry, &why_not);
        verdict_add(verdict, item->expectation, STANDING_FAILED, &why_not)->replay =
            alloc_string(inquiry->result.replay);
        text_free(&why);
        text_free(&why_not);
    }
    return verdict->failed > failed;
}

static void leave_endings_undecided(struct inquiry *inquiry, const char *reason)
{
    struct verdict *verdict = inquiry->verdict;
    struct text why_not = {0};
    text_format(&why_not, "it holds in the usual order, but %s\n", reason);
    for (size_t i = 0; i < verdict->items.count; i++)
        if (still_holds(&verdict->items.items[i]))
            verdict_add(verdict, verdict->items.items[i].expectation, STANDING_UNDECIDED, &why_not);
    text_free(&why_not);
}

/* True if the search stopped only because an order broke other expectations. */
static bool weigh_findings(struct inquiry *inquiry)
{
    bool broke_endings = false;
    FOR_EACH (const struct finding, finding, inquiry->result.findings)
        if (finding->kind == FINDING_EXPECTATION)
            broke_endings = inquiry->result.replay && fail_endings(inquiry);
        else if (!job_allows_finding(&inquiry->scenario->job, finding))
            describe_finding(inquiry, finding);
    return broke_endings && inquiry->why_not.length == 0;
}

static void check_clean(struct inquiry *inquiry)
{
    do
        arm_endings(inquiry, true);
    while (search(inquiry) && weigh_findings(inquiry));
    if (inquiry->problem->status != STATUS_OK)
        return;
    if (inquiry->why_not.length > 0 && inquiry->result.replay) {
        add_replay(inquiry, &inquiry->why_not);
        conclude(inquiry, true)->replay = alloc_string(inquiry->result.replay);
        leave_endings_undecided(inquiry, "the search stopped at a finding");
    } else if (!check_finished(inquiry)) {
        conclude(inquiry, false);
        leave_endings_undecided(inquiry, "the search did not finish");
    } else {
        conclude(inquiry, true);
        if (inquiry->scenario->ending && ending_was_cut_short(inquiry->scenario))
            leave_endings_undecided(inquiry, "shmem_global_exit stops the other PEs wherever they "
                                             "are, and the search does not vary that");
    }
    arm_endings(inquiry, false);
}

/* ---- The others ---- */

static bool has_found(const struct inquiry *inquiry)
{
    const struct expectation *expectation = inquiry->expectation;
    FOR_EACH (const struct finding, finding, inquiry->result.findings)
        if (expectation_names(expectation, finding) &&
            (!expectation->text || strstr(finding->message, expectation->text)))
            return true;
    return false;
}

static void check_finds(struct inquiry *inquiry)
{
    if (!search(inquiry))
        return;
    /* A search stops at its first finding, which may hide the one that is asked about. */
    inquiry->options.keep_going = true;
    if (inquiry->result.gap == GAP_FINDING && !has_found(inquiry) && !search(inquiry))
        return;
    if (has_found(inquiry)) {
        conclude(inquiry, true);
        return;
    }
    text_format(&inquiry->why_not, "no such finding in %s\n",
                format_count(inquiry->result.schedules, "schedule").text);
    for (size_t i = 0; i < inquiry->result.findings.count; i++)
        describe_finding(inquiry, &inquiry->result.findings.items[i]);
    conclude(inquiry, check_finished(inquiry));
}

static void check_outcomes(struct inquiry *inquiry)
{
    inquiry->options.keep_going = true;
    if (!search(inquiry))
        return;
    for (size_t i = 0; i < inquiry->result.findings.count; i++)
        if (finding_is_unexpected(inquiry->scenario, &inquiry->result.findings.items[i], true))
            describe_finding(inquiry, &inquiry->result.findings.items[i]);
    bool is_decided = inquiry->why_not.length > 0;
    is_decided |= check_finished(inquiry);
    is_decided |= scenario_compare_outcomes(inquiry->scenario, &inquiry->result, &inquiry->why_not);
    conclude(inquiry, is_decided);
}

bool verdict_check_searches(struct verdict *verdict, struct scenario *scenario,
                            const struct explore_options *options, struct problem *problem)
{
    for (size_t i = 0; i < scenario->expectations.count && problem->status == STATUS_OK; i++) {
        const struct expectation *expectation = &scenario->expectations.items[i];
        struct inquiry inquiry = {verdict, scenario, expectation, *options, .problem = problem};
        inquiry.options.faults = expectation->faults;
        inquiry.options.random = expectation->random;
        inquiry.options.departures = expectation->departures;
        inquiry.options.extra_turns = expectation->turns;
        if (expectation->kind == EXPECT_EXPLORE_CLEAN)
            check_clean(&inquiry);
        else if (expectation->kind == EXPECT_EXPLORE_FINDS)
            check_finds(&inquiry);
        else if (expectation->kind == EXPECT_OUTCOMES)
            check_outcomes(&inquiry);
        text_free(&inquiry.why_not);
        explore_result_free(&inquiry.result);
    }
    return problem->status == STATUS_OK;
}
