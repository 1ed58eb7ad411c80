/*
 * The protocol's state tables as a diagram, with the steps that a run took.
 *
 * In SVG a rule has the id rule-ID, with its id in the table `rules`, and a state has the id
 * state-MACHINE-STATE. Both have the class `taken` or `untaken`. A rule that stays in its state is
 * a part of that state, with no id of its own.
 */
#ifndef VIZ_STATES_H
#define VIZ_STATES_H

#include "viz/view.h"

void states_draw(struct trace *trace, const struct view_options *options, struct text *dot);
void states_write(struct trace *trace, const struct view_options *options, struct text *text);

#endif
