/*
 * The timeline: a lifeline per PE, time running down. It is loaded from a trace once, and then
 * drawn as DOT or written as text.
 *
 * In SVG, every shape and label of a row of the trace has the class NAME-ID, where NAME is op,
 * message, wait, key, store, mark, transition, fault, note, output, observation or finding, and ID
 * is the row's id. Its main shape has it as its id too.
 */
#ifndef VIZ_TIMELINE_TIMELINE_H
#define VIZ_TIMELINE_TIMELINE_H

#include "traces/support/alloc.h"
#include "viz/view.h"

struct timeline;

/* Where an event was drawn: in points from the picture's top, which are the units of its SVG. */
struct timeline_anchor {
    int64_t seq;
    double y;
};
typedef ARRAY(struct timeline_anchor) timeline_anchors;

/* NULL if the trace has a problem, which may be a wrong option. */
struct timeline *timeline_load(struct trace *trace, const struct view_options *options);
void timeline_free(struct timeline *timeline);

/* What was left out for size and how to see it, a sentence a line; "" if nothing was. */
const char *timeline_advice(const struct timeline *timeline);

/*
 * Appends the DOT; or for a bare timeline a sketch (viz/canvas/sketch.h), with the layers heading,
 * ground, axis, events and legend. `anchors`, if not NULL, gets the drawn events in rising order of
 * seq. Within one instant, y rises only for each PE.
 */
void timeline_draw(const struct timeline *timeline, struct text *dot, timeline_anchors *anchors);

void timeline_write(const struct timeline *timeline, struct text *text);

#endif
