/* A long timeline as a row of short ones, for which the trace is read only once. */
#ifndef VIZ_TIMELINE_PARTS_H
#define VIZ_TIMELINE_PARTS_H

#include "viz/timeline/timeline.h"

/* The part lasts only for the call. `from_seq` is its first event, or 0 for the first part. */
typedef void timeline_part_visitor(void *context, const struct timeline *part, int64_t from_seq);

/* Visits at least one part, each with up to `max_events` and whatever is under way in it. */
void timeline_visit_parts(const struct timeline *whole, size_t max_events,
                          timeline_part_visitor *visit, void *context);

#endif
