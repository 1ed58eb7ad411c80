#include "viz/canvas/sketch.h"

#include "traces/support/quote.h"

#include <inttypes.h>
#include <math.h>

/* For the names of colours and styles, which need no quoting. */
static const char *or_empty(const char *word)
{
    return word ? word : "";
}

void sketch_tag(struct text *lines, const char *name, int64_t id, const char *tooltip)
{
    text_format(lines, "[\"row\",\"%s-%" PRId64 "\",", name, id);
    quote_json(lines, tooltip);
    text_add(lines, "]\n");
}

void sketch_shape(struct text *lines, struct area area, struct paint paint)
{
    text_format(lines, "[\"shape\",%ld,%ld,%ld,%ld,\"%s\",\"%s\",\"%s\",\"%s\"]\n",
                lround(area.left), lround(area.top), lround(area.right - area.left),
                lround(area.bottom - area.top), or_empty(paint.fill), or_empty(paint.border),
                or_empty(paint.style), or_empty(paint.shape));
}

void sketch_curve(struct text *lines, struct point from, struct point pull, struct point to,
                  struct pen pen)
{
    text_format(lines, "[\"curve\",%ld,%ld,%ld,%ld,%ld,%ld,\"%s\",%.1f,\"%s\",\"%s\"]\n",
                lround(from.x), lround(from.y), lround(pull.x), lround(pull.y), lround(to.x),
                lround(to.y), pen.colour, pen.width, or_empty(pen.dashes), or_empty(pen.head));
}

void sketch_label(struct text *lines, struct label line)
{
    text_format(lines, "[\"label\",%ld,%ld,%d,%ld,\"%s\",%s,%s,", lround(line.at.x),
                lround(line.at.y + font_height(line.font, line.text) / 2), (int)line.alignment,
                lround(line.font.size), line.font.colour, line.font.bold ? "true" : "false",
                line.fill ? "true" : "false");
    quote_json(lines, line.text);
    text_add(lines, "]\n");
}

void sketch_layer(struct canvas *canvas, const char *name)
{
    if (canvas->is_sketch)
        text_format(&canvas->shapes, "[\"layer\",\"%s\"]\n", name);
}

void sketch_when(struct canvas *canvas, int64_t first_seq, int64_t last_seq)
{
    if (canvas->is_sketch)
        text_format(&canvas->shapes, "[\"when\",%" PRId64 ",%" PRId64 "]\n", first_seq, last_seq);
}
