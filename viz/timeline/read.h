/* Reading the first so many events of a selection, without touching the rest of the trace. */
#ifndef VIZ_TIMELINE_READ_H
#define VIZ_TIMELINE_READ_H

#include "viz/timeline/items.h"

/* Sets the items, the moments, the later findings and `cut`. It needs `pes` and `from`. */
void timeline_read(struct timeline *timeline, const struct selection *selection, size_t max_events);

/* Undoes timeline_read. */
void timeline_forget(struct timeline *timeline);

/*
 * How many of the moments to keep, if the one after them is at `next_ns`. The cut falls between two
 * instants, unless that would waste over half of the picture.
 */
size_t timeline_count_before_cut(const struct moment *moments, size_t count, int64_t next_ns);

#endif
