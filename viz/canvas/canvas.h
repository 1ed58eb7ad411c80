/*
 * A sheet on which the caller places every shape, written as DOT with all positions pinned.
 * Lengths are points; x runs right and y down from the top left corner. Later shapes cover earlier
 * ones. The sheet grows to hold what is drawn.
 */
#ifndef VIZ_CANVAS_CANVAS_H
#define VIZ_CANVAS_CANVAS_H

#include "traces/support/alloc.h"
#include "viz/canvas/font.h"
#include "viz/canvas/palette.h"

enum {
    CANVAS_MARGIN = 24
};

struct point {
    double x, y;
};

struct area {
    double left, top, right, bottom;
};

enum alignment {
    ALIGN_LEFT,
    ALIGN_CENTRE,
    ALIGN_RIGHT
};

struct pen {
    const char *colour;
    double width;
    const char *dashes; /* "dashed", "dotted", or NULL */
    const char *head;   /* one of Graphviz's arrow shapes, or NULL */
};

struct paint {
    const char *fill, *border; /* either may be NULL */
    const char *style;         /* "rounded", "dashed", or NULL */
    const char *shape;         /* one of Graphviz's; NULL is a box */
};

struct label {
    const char *text; /* printable; may have several lines */
    struct font font;
    struct point at; /* the top of its left edge, middle or right edge */
    enum alignment alignment;
    const char *fill; /* or NULL */
    double padding;   /* on each side of a centred label */
};

typedef ARRAY(struct area) area_list;

/* Starts as {0}. */
struct canvas {
    bool is_sketch; /* it is written as in sketch.h, not as DOT, and has no backdrop */
    struct text shapes, backdrop;
    size_t node_count;
    struct point extent;
    struct text tag, id;
    ARRAY(area_list) strips; /* the labels in each horizontal strip of the sheet */
};

/*
 * Until canvas_untag, shapes get the SVG class NAME-ID and the tooltip, which may be NULL. If
 * `is_main`, the next shape gets it as its id too.
 */
void canvas_tag(struct canvas *canvas, const char *name, int64_t id, bool is_main,
                const char *tooltip);
void canvas_untag(struct canvas *canvas);

void canvas_shape(struct canvas *canvas, struct area area, struct paint paint);
/* A filled polygon that lies under all shapes. It has no tag, and costs Graphviz far less. */
void canvas_backdrop(struct canvas *canvas, const struct point *corners, size_t count,
                     const char *fill);
void canvas_line(struct canvas *canvas, struct point from, struct point to, struct pen pen);
/* A curve that is drawn towards `pull` without reaching it. */
void canvas_curve(struct canvas *canvas, struct point from, struct point pull, struct point to,
                  struct pen pen);

struct area label_area(struct label label);
struct area canvas_label(struct canvas *canvas, struct label label);
/* Keeps canvas_try_label out of an area, as every label does for its own. */
void canvas_reserve(struct canvas *canvas, struct area area);
/* Draws the label unless it would touch an earlier one. */
bool canvas_try_label(struct canvas *canvas, struct label label);
/* Draws any text, wrapped to `width`. */
struct area canvas_paragraph(struct canvas *canvas, struct label label, double width,
                             int max_lines);

/* Draws a title and subtitle, either of which may be NULL, and returns the y below them. */
double canvas_heading(struct canvas *canvas, const char *title, const char *subtitle, double right);

/* Appends the DOT or the sketch, and frees the canvas. */
void canvas_finish(struct canvas *canvas, struct text *dot);

static inline struct area area_around(struct point centre, double half_width, double half_height)
{
    return (struct area){centre.x - half_width, centre.y - half_height, centre.x + half_width,
                         centre.y + half_height};
}

static inline struct point point_between(struct point from, struct point to, double share)
{
    return (struct point){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

#endif
