/* Judging a run or a search by what its scenario expects. */
#ifndef SIM_SUITE_VERDICT_H
#define SIM_SUITE_VERDICT_H

#include "sim/scenario/scenario.h"
#include "traces/reader.h"

enum standing {
    STANDING_HELD,
    STANDING_FAILED,
    STANDING_UNDECIDED /* it takes a search, and that did not finish */
};

struct verdict_item {
    const struct expectation *expectation; /* the scenario's own */
    enum standing standing;
    char *why_not;
    char *replay; /* the order in which it fails, if that is not the usual one; or NULL */
};

/* Starts as {0}. */
struct verdict {
    size_t held, failed, undecided;
    struct text failures; /* for each, a line "FILE:LINE: ...", and indented lines of detail */
    size_t findings;      /* of those that failed, the unexpected findings; they come first */
    size_t first_failure_offset; /* in that text, past any that are undecided */
    ARRAY(struct verdict_item) items;
};

void verdict_free(struct verdict *verdict);

/*
 * Counts an expectation as held if `why_not` is empty, and otherwise with that standing. This
 * replaces an earlier word that it held.
 */
struct verdict_item *verdict_add(struct verdict *verdict, const struct expectation *expectation,
                                 enum standing standing, const struct text *why_not);
/* Fails it for a finding that should not be there. */
void verdict_add_finding(struct verdict *verdict, const struct job *job,
                         const struct finding *finding);

/* Whether it is an `expect finding` or `expect explore finds` that names this finding. */
bool expectation_names(const struct expectation *expectation, const struct finding *finding);

/* Whether a finding is neither allowed nor named by an expectation that is being checked. */
bool finding_is_unexpected(const struct scenario *scenario, const struct finding *finding,
                           bool with_searches);
/* Whether there is an `expect sql`. */
bool verdict_needs_trace(const struct scenario *scenario);

/* Checks every expectation that one run can decide. SQL that is wrong is a problem. */
bool verdict_check_run(struct verdict *verdict, const struct scenario *scenario,
                       const struct simulator *simulator, const struct run_result *result,
                       struct trace *trace, struct problem *problem);

/*
 * Checks all the others, each by a search that starts from these options. An `expect explore clean`
 * also tries, in each of its orders, what held of the run's output and C variables.
 */
bool verdict_check_searches(struct verdict *verdict, struct scenario *scenario,
                            const struct explore_options *options, struct problem *problem);

#endif
