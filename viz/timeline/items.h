/* A loaded timeline: rows of the trace in words, and the order in which they happen. */
#ifndef VIZ_TIMELINE_ITEMS_H
#define VIZ_TIMELINE_ITEMS_H

#include "viz/looks.h"
#include "viz/selection.h"
#include "viz/timeline/timeline.h"

enum item_kind {
    ITEM_OP,
    ITEM_MESSAGE,
    ITEM_WAIT,
    ITEM_KEY,
    ITEM_STORE,
    ITEM_MARK,
    ITEM_TRANSITION,
    ITEM_FAULT,
    ITEM_NOTE,
    ITEM_OUTPUT,
    ITEM_OBSERVATION,
    ITEM_FINDING,
    ITEM_KIND_COUNT
};

/* A message ends when it arrives. It is handled later only if its target was busy. */
enum phase {
    PHASE_START,
    PHASE_END,
    PHASE_HANDLED,
    PHASE_COUNT
};

enum {
    NEVER = -1, /* as a seq */
    NOBODY = -1 /* as a PE */
};

struct instant {
    int64_t seq, time_ns;
};

/* The calls that a band stands for. */
struct folded_calls {
    pe_list pes;
    int64_t first_start_ns;
};

struct timeline_item {
    enum item_kind kind;
    enum drawn_look look;
    int64_t id;
    int pe, thread;
    int peer, peer_thread; /* where its arrow ends */
    struct instant at[PHASE_COUNT];
    char *words[PHASE_COUNT];  /* printable; NULL where there is nothing to say */
    char *detail;              /* printable or NULL: more about its start, where there is room */
    char *caption;             /* a note's, a band's or a finding's whole text */
    struct folded_calls calls; /* with LOOK_FOLDED */
    bool lost, unhandled;      /* of a message */
    bool fetches;              /* a call ends with a value */
    bool inward;               /* a local copy reads from the peer */
    bool fatal;                /* a fault silences the PE */
    bool folded;               /* a call stands for a shut-down that is not shown */
};

struct moment {
    struct instant at;
    const struct timeline_item *item;
    enum phase phase;
};

struct timeline {
    const char *title, *subtitle; /* kept by the trace */
    struct text before, after;    /* what lies outside the part shown, in a few words */
    struct text advice;
    bool bare;
    bool has_times; /* or only order */

    pe_list pes;
    bool has_others; /* an arrow leads to a PE that is not shown */
    ARRAY(struct timeline_item) items;
    ARRAY(struct moment) moments; /* by seq. An item may start before the first, or have none. */
    ARRAY(struct timeline_item) later_findings;
    struct instant from; /* the part shown starts at both its seq and its time */
    struct instant cut;  /* the first event that there was no room for; or {0} */
};

/* The PE's place in `pes`. All others share the place after the last. */
static inline size_t timeline_column_of(const struct timeline *timeline, int pe)
{
    return pe_list_find(&timeline->pes, pe);
}

static inline bool timeline_starts_late(const struct timeline *timeline)
{
    return timeline->from.seq > 0 || timeline->from.time_ns > 0;
}

static inline bool timeline_is_earlier(const struct timeline *timeline, struct instant at)
{
    return at.seq != NEVER && (at.seq < timeline->from.seq || at.time_ns < timeline->from.time_ns);
}

static inline int moment_pe(const struct moment *moment)
{
    bool at_target = moment->item->kind == ITEM_MESSAGE && moment->phase != PHASE_START;
    return at_target ? moment->item->peer : moment->item->pe;
}

#endif
