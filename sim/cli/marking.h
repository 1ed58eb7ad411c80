/* Judging one submission under a key. It starts no process but the compiler and Graphviz. */
#ifndef SIM_CLI_MARKING_H
#define SIM_CLI_MARKING_H

#include "sim/cli/cases.h"
#include "sim/suite/grade.h"

struct marking_rules {
    const struct grading_key *key;
    uint64_t time_limit_ns, memory_limit_bytes; /* its searches stop short of these */
    bool wants_feedback;
};

/* Reports the packed grade at each stage. The suite gives the options, and is left with no cases.
 */
void marking_judge(const struct submission *submission, const struct marking_rules *rules,
                   struct suite *suite, struct reporter *reporter);

#endif
