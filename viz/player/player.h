/* The player: one HTML file that steps through a trace, and needs nothing else. */
#ifndef VIZ_PLAYER_PLAYER_H
#define VIZ_PLAYER_PLAYER_H

#include "viz/view.h"

/* Appends the whole page. It runs Graphviz for the timeline and the state diagrams. */
void player_write(struct trace *trace, const struct view_options *options, struct text *html);

#endif
