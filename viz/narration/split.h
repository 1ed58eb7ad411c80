/* Where the time of one call went. Every nanosecond belongs to exactly one part. */
#ifndef VIZ_NARRATION_SPLIT_H
#define VIZ_NARRATION_SPLIT_H

#include "traces/support/text.h"
#include "viz/narration/chronicle.h"

enum time_part {
    PART_KEY,    /* key messages travel, or the key is unpacked or attached */
    PART_TARGET, /* a message has arrived, and lies there until its target runs progress */
    PART_WIRE,   /* data or acknowledgements travel */
    PART_PEERS,  /* others have yet to reach a barrier, release a lock or write a value */
    PART_LOCAL,  /* this PE has no free fragment, slot or mutex */
    PART_COUNT
};

/* Such as "waiting for the key". */
extern const char *const time_part_names[PART_COUNT];

struct time_split {
    uint64_t part_ns[PART_COUNT], total_ns;
    uint64_t target_for_key_ns; /* the share of PART_TARGET in which a key message lay there */
};

/* A call that never returned is split up to the end of the run. */
struct time_split split_call(const struct chronicle *chronicle, const struct call_row *call);

/* "2.000 us waiting for the key and 2.000 us on the wire"; parts of no length are left out. */
void split_describe(const struct time_split *split, struct text *text);

#endif
