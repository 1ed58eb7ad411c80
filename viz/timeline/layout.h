/*
 * Where everything on a timeline goes.
 *
 * Much can happen within one nanosecond, so each instant is a band as tall as its busiest PE needs.
 * Within a band each PE's events take rows of their own, which is why labels cannot overlap. The
 * space between bands is in proportion to the time between them, within limits.
 */
#ifndef VIZ_TIMELINE_LAYOUT_H
#define VIZ_TIMELINE_LAYOUT_H

#include "viz/timeline/items.h"

enum {
    AXIS_X = 108,
    CAPTION_LEFT = AXIS_X + 12,
    CAPTION_PADDING = 6,
    ROW_HEIGHT = 21,
    BAR_HALF_WIDTH = 6,
    LANE_GAP = 24,
    LABEL_INDENT = 14,
    MAX_LANES = 9,   /* a PE's threads share lanes beyond this */
    STUB_HEIGHT = 22 /* of the arrow of a message that never arrives */
};

/* A PE: the lifeline of its main thread, a lane for each other thread, and then its labels. */
struct column {
    double x;
    int side; /* -1 if its lanes and labels lie to the left, else 1 */
    int lane_count;
    double label_width;
    double end_y; /* where the PE crashed, or INFINITY */
};

struct band {
    int64_t time_ns;
    double top, bottom;
    bool after_jump; /* the time since the band before is drawn too short */
};

/* Text across all columns. */
struct caption {
    const struct timeline_item *item;
    struct area area;
    char *lead, *rest; /* wrapped; the rest is set in a fixed width, and may be "" */
};

/* Where an item's phases are; NAN for one that is outside the part shown. */
struct item_place {
    double y[PHASE_COUNT];
    char *row[PHASE_COUNT]; /* the wrapped label, if the phase has a row of its own */
};

struct timeline_layout {
    const struct timeline *timeline;
    struct column *columns;
    size_t column_count;
    double right, top, bottom;
    struct item_place *places; /* one for each item */
    ARRAY(struct band) bands;
    ARRAY(struct caption) captions;
};

/* Sets the columns and `right`. */
struct timeline_layout layout_across(const struct timeline *timeline);
/* Sets the rest, from `top` down. */
void layout_down(struct timeline_layout *layout, double top);
/* Adds a caption at `bottom`, and moves that down. */
void layout_add_caption(struct timeline_layout *layout, const struct timeline_item *item);
void layout_free(struct timeline_layout *layout);

struct font item_font(const struct timeline *timeline, const struct timeline_item *item,
                      enum phase phase);
/* A label broken into lines, no wider than the labels of this timeline may be. */
const char *wrap_label(const struct timeline *timeline, struct font font, const char *words,
                       struct text *lines);
struct font caption_font(const struct timeline_item *item, bool is_lead);

static inline struct item_place *layout_place(const struct timeline_layout *layout,
                                              const struct timeline_item *item)
{
    return &layout->places[item - layout->timeline->items.items];
}

static inline struct column *layout_column(const struct timeline_layout *layout, int pe)
{
    return &layout->columns[timeline_column_of(layout->timeline, pe)];
}

static inline int lane_of(int thread)
{
    return thread <= 0 ? 0 : 1 + (thread - 1) % (MAX_LANES - 1);
}

static inline double lane_x(const struct column *column, int lane)
{
    return column->x + column->side * lane * LANE_GAP;
}

/* The edge of a column's labels that is nearest to its lifeline. */
static inline double label_x(const struct column *column)
{
    return lane_x(column, column->lane_count - 1) + column->side * LABEL_INDENT;
}

/* Draws the items where they are laid out, and sets `used` for each look that it draws. */
void timeline_draw_items(const struct timeline_layout *layout, struct canvas *canvas,
                         bool used[LOOK_COUNT]);

#endif
