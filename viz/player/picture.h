/*
 * A picture for the player's page. Graphviz's SVG repeats a few kinds of line with other numbers in
 * them, so each kind is written once. That makes a long timeline a quarter of its size.
 */
#ifndef VIZ_PLAYER_PICTURE_H
#define VIZ_PLAYER_PICTURE_H

#include "traces/support/problem.h"
#include "traces/support/text.h"

/*
 * Renders the DOT and appends {"lines": "...", "patterns": [...]}. Each of the lines ends in a
 * semicolon, and holds the number of its pattern and then a number for each tab in that pattern.
 */
void player_add_picture(struct text *json, const struct text *dot, struct problem *problem);

#endif
