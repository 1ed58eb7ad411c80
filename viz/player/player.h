/* The player: one HTML file that steps through a trace, and needs nothing else. */
#ifndef VIZ_PLAYER_PLAYER_H
#define VIZ_PLAYER_PLAYER_H

#include "viz/view.h"

/* Appends the whole page. It runs Graphviz once, for the states, if the run has key traffic. */
void player_write(struct trace *trace, const struct view_options *options, struct text *html);

#endif
