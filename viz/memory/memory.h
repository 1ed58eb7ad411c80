/* Each PE's segments and objects, and how one address is translated to a peer. */
#ifndef VIZ_MEMORY_MEMORY_H
#define VIZ_MEMORY_MEMORY_H

#include "viz/view.h"

void memory_draw(struct trace *trace, const struct view_options *options, struct text *dot);
void memory_write(struct trace *trace, const struct view_options *options, struct text *text);

#endif
