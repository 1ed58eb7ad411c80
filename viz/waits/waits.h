/* Who waits for whom: at the end of a run that hung, or else over the whole run. */
#ifndef VIZ_WAITS_WAITS_H
#define VIZ_WAITS_WAITS_H

#include "viz/view.h"

void waits_draw(struct trace *trace, const struct view_options *options, struct text *dot);
void waits_write(struct trace *trace, const struct view_options *options, struct text *text);

#endif
