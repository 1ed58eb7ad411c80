/* Who talks to whom: a matrix of senders and receivers, and totals by kind. */
#ifndef VIZ_TRAFFIC_TRAFFIC_H
#define VIZ_TRAFFIC_TRAFFIC_H

#include "viz/view.h"

void traffic_draw(struct trace *trace, const struct view_options *options, struct text *dot);
void traffic_write(struct trace *trace, const struct view_options *options, struct text *text);

#endif
