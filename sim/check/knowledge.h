/*
 * What a search must remember of the race check. Clocks only grow, so no two runs have the same.
 * But all that matters for the future is who knows that which access is over, and that is digested.
 */
#ifndef SIM_CHECK_KNOWLEDGE_H
#define SIM_CHECK_KNOWLEDGE_H

#include "sim/check/shadow.h"

enum {
    MOST_HOLDERS = 256
};

/* Starts zeroed, but for the clocks. All holders are added before any fact. */
struct knowledge {
    const struct clocks *clocks;
    uint64_t digest;
    bool is_too_large;
    size_t holder_count;
    struct knower {
        uint64_t name;
        const struct clock *clock;
        bool is_judged;   /* accesses are yet to be checked against it; others only pass it on */
        uint32_t witness; /* of a flag: the component for its writes, which it knows to be over */
    } holders[MOST_HOLDERS];
};

/* A name must not depend on the way to the state. */
void knowledge_add_holder(struct knowledge *knowledge, uint64_t name, const struct clock *clock,
                          bool is_judged);
void knowledge_add_flag(struct knowledge *knowledge, uint64_t name, const struct clock *clock,
                        uint32_t witness);
void knowledge_add_stamp(struct knowledge *knowledge, uint64_t name, struct stamp stamp);
/* False if it is over for all that are judged, and so can be left out. */
bool knowledge_needs(const struct knowledge *knowledge, const struct record *record);
void knowledge_add_record(struct knowledge *knowledge, uint64_t name, const struct record *record);

#endif
