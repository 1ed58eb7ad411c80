/*
 * What every view of a trace shares: the part of the run that the user asks to see. A view appends
 * DOT with VIEW_draw and text with VIEW_write, and leaves any error in the trace's problem.
 */
#ifndef VIZ_VIEW_H
#define VIZ_VIEW_H

#include "traces/reader.h"
#include "traces/support/text.h"

#include <stdbool.h>

/* Whether the timeline shows a collective as one band. In the order of --collectives' choices. */
enum collective_folding {
    FOLD_IF_LONG,
    FOLD_ALWAYS,
    FOLD_NEVER
};

/* Starts as {0}, which gives the whole run as far as it makes a readable picture. */
struct view_options {
    const char *pes;   /* such as "0,4..7", or NULL */
    const char *kinds; /* such as "key,get", or NULL */
    int64_t from_ns, to_ns;
    bool has_to;
    int64_t from_seq; /* the timeline starts at this event */
    bool unfold;      /* shows start-up and shut-down */
    enum collective_folding collectives;
    size_t max_events;   /* of the timeline; 0 for the default */
    int64_t op;          /* the call whose address the memory view translates, or 0 */
    const char *machine; /* the one state machine to show, or NULL */
    bool bare;           /* for embedding: no title, no counts, no advice on seeing the rest */
};

typedef void view_function(struct trace *trace, const struct view_options *options,
                           struct text *text);

/* Each PE's segments and objects, and how one address is translated to a peer. */
view_function memory_draw, memory_write;
/* Who talks to whom: a matrix of senders and receivers, and totals by kind. */
view_function traffic_draw, traffic_write;
/* Who waits for whom: at the end of a run that hung, or else over the whole run. */
view_function waits_draw, waits_write;
/* Where the time went: each PE at true scale, the critical path, and the busiest hardware. */
view_function profile_draw, profile_write;

/*
 * The protocol's state tables as a diagram, with the steps that a run took.
 *
 * In SVG a rule has the id rule-ID, with its id in the table `rules`, and a state has the id
 * state-MACHINE-STATE. Both have the class `taken` or `untaken`. A rule that stays in its state is
 * a part of that state, with no id of its own.
 */
view_function states_draw, states_write;
/*
 * The player: one HTML page that steps through a trace, and needs nothing else. It runs Graphviz
 * once, for the states, if the run has key traffic.
 */
view_function player_write;

#endif
