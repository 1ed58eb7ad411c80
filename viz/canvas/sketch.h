/*
 * What is drawn on a canvas, for a page that paints it by itself and so needs no Graphviz. Each
 * line is a JSON array, whose first word says what it is. Lengths are whole points.
 */
#ifndef VIZ_CANVAS_SKETCH_H
#define VIZ_CANVAS_SKETCH_H

#include "viz/canvas/canvas.h"

/* ["row", "NAME-ID", tooltip] */
void sketch_tag(struct text *lines, const char *name, int64_t id, const char *tooltip);
/* ["shape", left, top, width, height, fill, border, style, shape] */
void sketch_shape(struct text *lines, struct area area, struct paint paint);
/* ["curve", x, y, pull's x, y, end's x, y, colour, width, dashes, head] */
void sketch_curve(struct text *lines, struct point from, struct point pull, struct point to,
                  struct pen pen);
/* ["label", x, y of its middle, alignment, size, colour, bold, has a fill, text] */
void sketch_label(struct text *lines, struct label line);

/* These do nothing unless the canvas is a sketch. */
/* ["layer", name]: what follows has no row, and belongs to this part of the picture. */
void sketch_layer(struct canvas *canvas, const char *name);
/* ["when", first, last]: what follows comes about between these events. -1 is never. */
void sketch_when(struct canvas *canvas, int64_t first_seq, int64_t last_seq);

#endif
