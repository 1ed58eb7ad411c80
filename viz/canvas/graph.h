/* A graph that Graphviz lays out itself, with labels that mix fonts. */
#ifndef VIZ_CANVAS_GRAPH_H
#define VIZ_CANVAS_GRAPH_H

#include "viz/canvas/font.h"
#include "viz/canvas/palette.h"

/* The caller adds nodes and edges, and then the closing brace. The title may be NULL. */
void graph_begin(struct text *dot, const char *title, const char *subtitle);

/* A label attribute is one or more paragraphs of any text between these two. */
void graph_begin_label(struct text *dot);
void graph_add_paragraph(struct text *dot, struct font font, double width, const char *string);
void graph_end_label(struct text *dot);

#endif
