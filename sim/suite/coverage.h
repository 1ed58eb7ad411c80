/* Which rules of the protocols' state tables a suite has taken. */
#ifndef SIM_SUITE_COVERAGE_H
#define SIM_SUITE_COVERAGE_H

#include "model/mkey/protocol.h"
#include "sim/core/run.h"
#include "traces/support/text.h"

struct taken_rule {
    const struct protocol *protocol; /* two protocols may share a machine */
    const struct rule *rule;
};

/* Starts as {0}; free(coverage.taken.items) ends it. */
struct coverage {
    const struct protocol *protocol; /* of the run at hand */
    ARRAY(struct taken_rule) taken;
};

/* For the next runs, which use that protocol. */
struct listener coverage_listener(struct coverage *coverage, const struct protocol *protocol);

/*
 * Adds a line for each protocol and each rule that was not taken, and returns how many those are.
 * With `only_used`, a protocol that took no rule at all is left out.
 */
size_t coverage_report(const struct coverage *coverage, bool only_used, struct text *report);

#endif
