/*
 * The protocol's state tables as a diagram, with the steps that a run took.
 *
 * In SVG a rule has the id rule-ID, with its id in the table `rules`, and a state has the id
 * state-MACHINE-STATE. Both have the class `taken` or `untaken`.
 */
#ifndef VIZ_STATES_H
#define VIZ_STATES_H

#include "traces/support/problem.h"
#include "traces/support/text.h"

struct trace;

/* Appends the DOT. `bare` leaves out the title and the counts. */
bool states_draw(struct trace *trace, bool bare, struct text *dot, struct problem *problem);

bool states_write(struct trace *trace, struct text *text, struct problem *problem);

#endif
