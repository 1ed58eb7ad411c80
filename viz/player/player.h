/* The player: one HTML file that steps through a trace, and needs nothing else. */
#ifndef VIZ_PLAYER_PLAYER_H
#define VIZ_PLAYER_PLAYER_H

#include "traces/support/problem.h"
#include "traces/support/text.h"

struct trace;
struct view_options;

/* Appends the whole page. It runs Graphviz for the timeline and the state diagrams. */
bool player_write(struct trace *trace, const struct view_options *options, struct text *html,
                  struct problem *problem);

#endif
