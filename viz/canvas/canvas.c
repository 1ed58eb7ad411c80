/*
 * Every shape is a pinned node, and every line an edge between two invisible ones. Graphviz paints
 * each node, and then its edges, in the order of the file. With layout=nop2 it moves nothing.
 */
#include "viz/canvas/canvas.h"

#include "viz/canvas/dot.h"
#include "viz/canvas/sketch.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    POINTS_PER_INCH = 72,
    HEAD_LENGTH = 10,
    CORNERS_PER_LINE = 500,
    STRIP_HEIGHT = 64,
    LABEL_CLEARANCE = 2
};

void canvas_tag(struct canvas *canvas, const char *name, int64_t id, bool is_main,
                const char *tooltip)
{
    if (canvas->is_sketch) {
        sketch_tag(&canvas->shapes, name, id, tooltip);
        return;
    }
    canvas_untag(canvas);
    text_format(&canvas->tag, " class=\"%s-%" PRId64 "\"", name, id);
    if (tooltip)
        dot_add_tooltip(&canvas->tag, tooltip);
    if (is_main)
        text_format(&canvas->id, " id=\"%s-%" PRId64 "\"", name, id);
}

void canvas_untag(struct canvas *canvas)
{
    text_clear(&canvas->tag);
    text_clear(&canvas->id);
}

static void end_statement(struct canvas *canvas)
{
    text_format(&canvas->shapes, "%s%s]\n", text_string(&canvas->id), text_string(&canvas->tag));
    text_clear(&canvas->id);
}

static void extend(struct canvas *canvas, struct point point)
{
    canvas->extent.x = fmax(canvas->extent.x, point.x);
    canvas->extent.y = fmax(canvas->extent.y, point.y);
}

/* DOT's y runs up. */
static void add_point(struct text *dot, struct point point)
{
    text_format(dot, "%.1f,%.1f", point.x, -point.y);
}

static void add_placement(struct text *dot, struct area area)
{
    text_add(dot, "pos=\"");
    add_point(dot, (struct point){(area.left + area.right) / 2, (area.top + area.bottom) / 2});
    text_format(dot, "\" width=%.3f height=%.3f", (area.right - area.left) / POINTS_PER_INCH,
                (area.bottom - area.top) / POINTS_PER_INCH);
}

static void begin_node(struct canvas *canvas, struct area area)
{
    extend(canvas, (struct point){area.right, area.bottom});
    text_format(&canvas->shapes, "n%zu [", ++canvas->node_count);
    add_placement(&canvas->shapes, area);
}

void canvas_shape(struct canvas *canvas, struct area area, struct paint paint)
{
    if (canvas->is_sketch) {
        sketch_shape(&canvas->shapes, area, paint);
        return;
    }
    begin_node(canvas, area);
    text_format(&canvas->shapes,
                " shape=%s fixedsize=true style=\"filled%s%s\" fillcolor=\"%s\" color=\"%s\"",
                paint.shape ? paint.shape : "box", paint.style ? "," : "",
                paint.style ? paint.style : "", paint.fill ? paint.fill : "transparent",
                paint.border ? paint.border : "transparent");
    end_statement(canvas);
}

/* It is written in xdot's language, and in many lines, since Graphviz limits their length. */
void canvas_backdrop(struct canvas *canvas, const struct point *corners, size_t count,
                     const char *fill)
{
    if (count < 3)
        return;
    text_format(&canvas->backdrop, "C %zu -%s P %zu ", strlen(fill), fill, count);
    for (size_t i = 0; i < count; i++) {
        extend(canvas, corners[i]);
        text_format(&canvas->backdrop, "%.1f %.1f %s", corners[i].x, -corners[i].y,
                    (count - i) % CORNERS_PER_LINE == 1 ? "\\\n" : "");
    }
}

static size_t add_line_end(struct canvas *canvas, struct point point)
{
    extend(canvas, point);
    text_format(&canvas->shapes, "n%zu [pos=\"", ++canvas->node_count);
    add_point(&canvas->shapes, point);
    text_add(&canvas->shapes, "\" shape=point style=invis]\n");
    return canvas->node_count;
}

void canvas_curve(struct canvas *canvas, struct point from, struct point pull, struct point to,
                  struct pen pen)
{
    if (canvas->is_sketch) {
        sketch_curve(&canvas->shapes, from, pull, to, pen);
        return;
    }
    struct text *dot = &canvas->shapes;
    size_t tail = add_line_end(canvas, from);
    size_t head = add_line_end(canvas, to);
    text_format(dot, "n%zu -> n%zu [pos=\"", tail, head);
    if (pen.head) {
        text_add(dot, "e,");
        add_point(dot, to);
        text_add(dot, " ");
        double length = fmax(hypot(to.x - pull.x, to.y - pull.y), HEAD_LENGTH);
        to = point_between(to, pull, HEAD_LENGTH / length);
    }
    const struct point bezier[] = {from, point_between(from, pull, 2.0 / 3),
                                   point_between(to, pull, 2.0 / 3), to};
    for (size_t i = 0; i < 4; i++) {
        add_point(dot, bezier[i]);
        text_add(dot, i < 3 ? " " : "\"");
    }
    text_format(dot, " color=\"%s\" penwidth=%.1f arrowhead=%s", pen.colour, pen.width,
                pen.head ? pen.head : "none");
    if (pen.dashes)
        text_format(dot, " style=%s", pen.dashes);
    end_statement(canvas);
}

void canvas_line(struct canvas *canvas, struct point from, struct point to, struct pen pen)
{
    canvas_curve(canvas, from, point_between(from, to, 0.5), to, pen);
}

struct area label_area(struct label label)
{
    double width = font_width(label.font, label.text) + 2 * label.padding;
    double left = label.at.x - width * label.alignment / ALIGN_RIGHT;
    return (struct area){left, label.at.y, left + width,
                         label.at.y + font_height(label.font, label.text)};
}

static size_t strip_at(double y)
{
    return (size_t)fmax(0, y / STRIP_HEIGHT);
}

void canvas_reserve(struct canvas *canvas, struct area area)
{
    while (canvas->strips.count <= strip_at(area.bottom))
        *ARRAY_PUSH(canvas->strips) = (area_list){0};
    for (size_t i = strip_at(area.top); i <= strip_at(area.bottom); i++)
        *ARRAY_PUSH(canvas->strips.items[i]) = area;
}

static bool is_occupied(const struct canvas *canvas, struct area area)
{
    for (size_t i = strip_at(area.top); i <= strip_at(area.bottom) && i < canvas->strips.count; i++)
        for (size_t k = 0; k < canvas->strips.items[i].count; k++) {
            struct area other = canvas->strips.items[i].items[k];
            if (area.left < other.right + LABEL_CLEARANCE && area.top < other.bottom &&
                other.left < area.right + LABEL_CLEARANCE && other.top < area.bottom)
                return true;
        }
    return false;
}

static void add_text_line(struct canvas *canvas, struct label line)
{
    static const char *const endings[] = {
        [ALIGN_LEFT] = "\\l\"", [ALIGN_CENTRE] = "\"", [ALIGN_RIGHT] = "\\r\""};
    struct text *dot = &canvas->shapes;
    struct area area = label_area(line);
    /* Graphviz sets text a little high, and its rounding must not make neighbours touch. */
    area.top += 2;
    begin_node(canvas, area);
    text_add(dot, " label=");
    dot_add_string(dot, line.text);
    dot->length--;
    text_format(dot, "%s fontsize=%g fontcolor=\"%s\"", endings[line.alignment], line.font.size,
                line.font.colour);
    if (line.font.bold || line.font.mono)
        text_format(dot, " fontname=\"%s\"", font_name(line.font));
    if (line.fill)
        text_format(dot, " style=filled fillcolor=\"%s\"", line.fill);
    end_statement(canvas);
}

/* Each line is a node, since Graphviz's own line spacing differs between versions. */
struct area canvas_label(struct canvas *canvas, struct label label)
{
    struct area area = label_area(label);
    canvas_reserve(canvas, area);
    char *lines = alloc_string(label.text);
    for (char *rest = lines; rest; label.at.y += font_height(label.font, label.text)) {
        label.text = strsep(&rest, "\n");
        if (*label.text && canvas->is_sketch)
            sketch_label(&canvas->shapes, label);
        else if (*label.text)
            add_text_line(canvas, label);
    }
    free(lines);
    return area;
}

bool canvas_try_label(struct canvas *canvas, struct label label)
{
    struct area area = label_area(label);
    if (area.left < 0 || is_occupied(canvas, area))
        return false;
    canvas_label(canvas, label);
    return true;
}

struct area canvas_paragraph(struct canvas *canvas, struct label label, double width, int max_lines)
{
    struct text lines = {0};
    label.text = font_wrap(label.font, label.text, width, max_lines, &lines);
    struct area area = canvas_label(canvas, label);
    text_free(&lines);
    return area;
}

double canvas_heading(struct canvas *canvas, const char *title, const char *subtitle, double right)
{
    const struct label parts[] = {{.text = title, .font = {24, INK, .bold = true}},
                                  {.text = subtitle, .font = {.size = 14, .colour = GREY}}};
    double y = CANVAS_MARGIN - 6;
    for (size_t i = 0; i < 2; i++) {
        struct label label = parts[i];
        label.at = (struct point){CANVAS_MARGIN, y};
        if (label.text)
            y = canvas_paragraph(canvas, label, right - CANVAS_MARGIN, 3).bottom;
    }
    return y + 14;
}

static void add_graph(const struct canvas *canvas, struct text *dot)
{
    struct area sheet = {0, 0, ceil(canvas->extent.x + CANVAS_MARGIN),
                         ceil(canvas->extent.y + CANVAS_MARGIN)};
    text_format(dot,
                "digraph pgasim {\n"
                "layout=nop2 splines=line pad=0 bb=\"0,%.0f,%.0f,0\"\n"
                "node [shape=plaintext label=\"\" margin=0 width=0 height=0 fontname=Helvetica]\n"
                "n0 [shape=box style=invis ",
                -sheet.bottom, sheet.right);
    add_placement(dot, sheet);
    text_add(dot, "]\n");
    if (canvas->backdrop.length > 0)
        text_format(dot, "notranslate=true _background=\"c 9 -#00000000 %s\"\n",
                    canvas->backdrop.bytes);
    text_format(dot, "%s}\n", text_string(&canvas->shapes));
}

void canvas_finish(struct canvas *canvas, struct text *dot)
{
    if (canvas->is_sketch)
        text_add_bytes(dot, canvas->shapes.bytes, canvas->shapes.length);
    else
        add_graph(canvas, dot);
    for (size_t i = 0; i < canvas->strips.count; i++)
        free(canvas->strips.items[i].items);
    free(canvas->strips.items);
    text_free(&canvas->shapes);
    text_free(&canvas->backdrop);
    text_free(&canvas->tag);
    text_free(&canvas->id);
    *canvas = (struct canvas){0};
}
