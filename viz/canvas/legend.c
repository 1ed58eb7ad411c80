#include "viz/canvas/legend.h"

enum {
    ROW_HEIGHT = 22,
    LINE_LENGTH = 36,
    SHAPE_SIZE = 12,
    SAMPLE_GAP = 7,
    ENTRY_GAP = 14
};

static const struct font legend_font = {.size = 13, .colour = INK};

void legend_add(struct legend *legend, const struct pen *pen, const struct paint *paint,
                const char *meaning)
{
    double sample_width = pen ? LINE_LENGTH : SHAPE_SIZE;
    double indent = sample_width + SAMPLE_GAP;
    struct text line = {0};
    meaning = font_wrap(legend_font, meaning, legend->right - CANVAS_MARGIN - indent, 1, &line);
    if (legend->at.x + indent + font_width(legend_font, meaning) > legend->right)
        legend->at = (struct point){CANVAS_MARGIN, legend_bottom(legend)};

    struct point start = {legend->at.x, legend->at.y + font_line_height(legend_font) / 2};
    struct point end = {start.x + sample_width, start.y};
    if (pen)
        canvas_line(legend->canvas, start, end, *pen);
    if (paint)
        canvas_shape(
            legend->canvas,
            area_around(point_between(start, end, 0.5), SHAPE_SIZE / 2.0, SHAPE_SIZE / 2.0),
            *paint);
    struct label label = {
        .text = meaning, .font = legend_font, .at = {start.x + indent, legend->at.y}};
    legend->at.x = canvas_label(legend->canvas, label).right + ENTRY_GAP;
    text_free(&line);
}

double legend_bottom(const struct legend *legend)
{
    return legend->at.y + (legend->at.x > CANVAS_MARGIN ? ROW_HEIGHT : 0);
}
