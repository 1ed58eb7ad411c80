/* What a search has found so far: outcomes, findings, and the schedule of its first failure. */
#ifndef SIM_EXPLORE_HARVEST_H
#define SIM_EXPLORE_HARVEST_H

#include "sim/explore/strategy.h"

/* Starts as {0}, but for the result. */
struct harvest {
    struct explore_result *result;
    struct outcome scratch;
    bool failed;
    struct finding failure; /* its message is not kept */
    struct schedule schedule;
    struct pass_report report; /* of the current pass */
};

/* Adds the outcome of a run that finished. */
void harvest_outcome(struct harvest *harvest, const struct observation *observations, size_t count);
void harvest_finding(struct harvest *harvest, const struct finding *finding);
/* Keeps the shortest failure; but a cycle only until there is any other. */
void harvest_failure(struct harvest *harvest, const struct finding *finding,
                     const struct schedule *schedule);

/* From a worker to the leader. The names of observations are at the same address in both. */
void harvest_pack(const struct harvest *harvest, const struct problem *problem,
                  struct text *report);
void harvest_merge(struct harvest *harvest, const char *report, struct problem *problem);

/* Frees all but the result. */
void harvest_free(struct harvest *harvest);

#endif
