/* A legend: samples with their meanings, flowing from left to right. */
#ifndef VIZ_CANVAS_LEGEND_H
#define VIZ_CANVAS_LEGEND_H

#include "viz/canvas/canvas.h"

struct legend {
    struct canvas *canvas;
    struct point at; /* where the next entry goes; start at (CANVAS_MARGIN, top) */
    double right;
};

/* The sample is a line, a shape, or a shape on a line: either may be NULL. */
void legend_add(struct legend *legend, const struct pen *pen, const struct paint *paint,
                const char *meaning);

/* The y below the last entry. */
double legend_bottom(const struct legend *legend);

#endif
