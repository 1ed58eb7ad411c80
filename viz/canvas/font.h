/* How much room text needs. DOT is written without Graphviz, so this cannot ask a real font. */
#ifndef VIZ_CANVAS_FONT_H
#define VIZ_CANVAS_FONT_H

#include "traces/support/text.h"

#include <stdbool.h>

struct font {
    double size; /* in points, like every length in a picture */
    const char *colour;
    bool bold, mono;
};

const char *font_name(struct font font);
double font_line_height(struct font font);

/* The width of the widest line. It errs on the wide side. */
double font_width(struct font font, const char *string);
double font_height(struct font font, const char *string);

/*
 * Replaces `lines` with the string, made printable and broken into lines no wider than `width`.
 * What does not fit into `max_lines` becomes an ellipsis. Returns the text of `lines`.
 */
const char *font_wrap(struct font font, const char *string, double width, int max_lines,
                      struct text *lines);

#endif
