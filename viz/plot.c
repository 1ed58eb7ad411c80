#include "viz/plot.h"

#include "model/arithmetic.h"
#include "viz/canvas/legend.h"
#include "viz/canvas/scale.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    PANEL_WIDTH = 480,
    PANEL_HEIGHT = 300,
    TICK_LABEL_WIDTH = 72,
    X_INSET = 22, /* keeps the first and last points off the frame */
    MARKER_RADIUS = 5
};

static const struct font tick_font = {.size = 13, .colour = GREY};
static const struct pen ideal_pen = {.colour = SILVER, .width = 2.2, .dashes = "dashed"};

/* A panel while it is drawn. */
struct chart {
    struct canvas *canvas;
    const struct plot *plot;
    const struct plot_panel *panel;
    struct area frame;
    struct scale y;
};

/* The counts of colours, dashes and shapes have no common factor, so 60 series all differ. */
static struct pen series_pen(size_t series)
{
    static const char *const colours[] = {BLUE, ORANGE, GREEN, PURPLE, INK};
    static const char *const dashes[] = {NULL, "dashed", "dotted"};
    return (struct pen){.colour = colours[series % 5], .width = 2.2, .dashes = dashes[series % 3]};
}

static struct paint series_paint(const struct plot *plot, size_t series)
{
    static const char *const shapes[] = {"circle", "box", "triangle", "diamond"};
    static const char *const pale[] = {PALE_BLUE, PALE_ORANGE, PALE_GREEN, PALE_PURPLE, MIST};
    const char *colour = series_pen(series).colour;
    return (struct paint){.fill = series % 2 ? pale[series % 5] : colour,
                          .border = colour,
                          .shape = plot->x_values ? shapes[series % 4] : NULL};
}

static struct phrase format_value(double value, enum plot_unit unit)
{
    static const char *const suffixes[][4] = {
        [PLOT_COUNT] = {"", " k", " M", " G"}, [PLOT_NANOSECONDS] = {" ns", " us", " ms", " s"}};
    if (unit == PLOT_FACTOR || unit == PLOT_PERCENT)
        return format_phrase("%g%s", value, unit == PLOT_PERCENT ? "%" : "");
    if (unit == PLOT_BYTES)
        return format_size((uint64_t)fmax(0, fmin(value, 0x1p63)));
    size_t suffix = 0;
    for (; suffix < 3 && value >= 1000; suffix++)
        value /= 1000;
    return format_phrase("%.4g%s", value, suffixes[unit][suffix]);
}

/* Whether x is spread more evenly by ratios than by differences, as 2, 4, 8, 16 is. */
static bool x_is_logarithmic(const struct plot *plot, double low, double high)
{
    if (low <= 0 || high < low * 8)
        return false;
    size_t in_lower_half = 0;
    for (size_t i = 0; i < plot->x_count; i++)
        in_lower_half += plot->x_values[i] <= (low + high) / 2;
    return in_lower_half * 3 >= plot->x_count * 2;
}

struct x_axis {
    double low, high;
    bool logarithmic;
};

static struct x_axis x_axis_of(const struct plot *plot)
{
    struct x_axis axis = {INFINITY, -INFINITY, false};
    if (!plot->x_values)
        return axis;
    for (size_t i = 0; i < plot->x_count; i++) {
        axis.low = fmin(axis.low, plot->x_values[i]);
        axis.high = fmax(axis.high, plot->x_values[i]);
    }
    axis.logarithmic = x_is_logarithmic(plot, axis.low, axis.high);
    return axis;
}

static double slot_width(const struct chart *chart)
{
    return (chart->frame.right - chart->frame.left) / (double)chart->plot->x_count;
}

static double x_position(const struct chart *chart, struct x_axis axis, size_t index)
{
    if (!chart->plot->x_values)
        return chart->frame.left + slot_width(chart) * ((double)index + 0.5);
    double value = chart->plot->x_values[index];
    double share = 0.5;
    if (axis.logarithmic)
        share = log(value / axis.low) / log(axis.high / axis.low);
    else if (axis.high > axis.low)
        share = (value - axis.low) / (axis.high - axis.low);
    return chart->frame.left + X_INSET +
           share * (chart->frame.right - chart->frame.left - 2 * X_INSET);
}

static double y_position(const struct chart *chart, double value)
{
    return chart->frame.bottom -
           scale_share(&chart->y, value) * (chart->frame.bottom - chart->frame.top);
}

static void draw_y_axis(const struct chart *chart)
{
    struct area frame = chart->frame;
    for (size_t i = 0; i < chart->y.tick_count; i++) {
        double y = y_position(chart, chart->y.ticks[i]);
        struct phrase value = format_value(chart->y.ticks[i], chart->panel->unit);
        canvas_line(chart->canvas, (struct point){frame.left, y}, (struct point){frame.right, y},
                    (struct pen){.colour = i == 0 ? GREY : MIST, .width = 1});
        canvas_label(chart->canvas,
                     (struct label){.text = chart->y.ticks[i] > 0 ? value.text : "0",
                                    .font = tick_font,
                                    .at = {frame.left - 6, y - font_line_height(tick_font) / 2},
                                    .alignment = ALIGN_RIGHT});
    }
}

static void draw_titles(const struct chart *chart, struct x_axis axis)
{
    struct area frame = chart->frame;
    struct text title = {0};
    text_format(&title, "%s%s", chart->panel->title, chart->y.logarithmic ? " (log scale)" : "");
    canvas_paragraph(chart->canvas,
                     (struct label){.text = text_string(&title),
                                    .font = {16, INK, .bold = true},
                                    .at = {frame.left, frame.top - 40}},
                     frame.right - frame.left, 1);
    text_clear(&title);
    text_format(&title, "%s%s", chart->plot->x_title, axis.logarithmic ? " (log scale)" : "");
    canvas_paragraph(chart->canvas,
                     (struct label){.text = text_string(&title),
                                    .font = {.size = 14, .colour = INK},
                                    .at = {(frame.left + frame.right) / 2, frame.bottom + 26},
                                    .alignment = ALIGN_CENTRE},
                     frame.right - frame.left, 1);
    text_free(&title);
}

static void draw_x_axis(const struct chart *chart, struct x_axis axis)
{
    struct text line = {0};
    double room = chart->plot->x_values ? 90 : fmax(slot_width(chart), 70) - 3;
    for (size_t i = 0; i < chart->plot->x_count; i++) {
        struct point foot = {x_position(chart, axis, i), chart->frame.bottom};
        canvas_line(chart->canvas, foot, (struct point){foot.x, foot.y + 4},
                    (struct pen){.colour = GREY, .width = 1});
        canvas_try_label(
            chart->canvas,
            (struct label){.text = font_wrap(tick_font, chart->plot->x_labels[i], room, 1, &line),
                           .font = tick_font,
                           .at = {foot.x, foot.y + 9},
                           .alignment = ALIGN_CENTRE});
    }
    text_free(&line);
}

static int compare_x(const void *first, const void *second)
{
    const struct point *a = first;
    const struct point *b = second;
    return ORDER_OF(a->x, b->x);
}

/* `marker` may be NULL. */
static void draw_points(const struct chart *chart, struct x_axis axis, const double *values,
                        struct pen pen, const struct paint *marker)
{
    size_t count = chart->plot->x_count;
    struct point *points = alloc_zeroed(count, sizeof *points);
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        points[i] = (struct point){x_position(chart, axis, i),
                                   isfinite(value) ? y_position(chart, value) : NAN};
    }
    qsort(points, count, sizeof *points, compare_x);
    for (size_t i = 1; i < count; i++)
        if (!isnan(points[i - 1].y) && !isnan(points[i].y))
            canvas_line(chart->canvas, points[i - 1], points[i], pen);
    for (size_t i = 0; marker && i < count; i++)
        if (!isnan(points[i].y))
            canvas_shape(chart->canvas, area_around(points[i], MARKER_RADIUS, MARKER_RADIUS),
                         *marker);
    free(points);
}

static void draw_curve(const struct chart *chart, struct x_axis axis, size_t series)
{
    struct paint marker = series_paint(chart->plot, series);
    draw_points(chart, axis, chart->panel->values + series * chart->plot->x_count,
                series_pen(series), &marker);
}

static void draw_bars(const struct chart *chart, struct x_axis axis, size_t series)
{
    const struct plot *plot = chart->plot;
    const struct font font = {.size = 11, .colour = INK};
    double width = fmin(56, slot_width(chart) * 0.8 / (double)plot->series_count);
    for (size_t i = 0; i < plot->x_count; i++) {
        double value = chart->panel->values[series * plot->x_count + i];
        if (!isfinite(value))
            continue;
        double left =
            x_position(chart, axis, i) + width * ((double)series - (double)plot->series_count / 2);
        double top = fmin(y_position(chart, value), chart->frame.bottom - 1);
        canvas_shape(chart->canvas, (struct area){left, top, left + width, chart->frame.bottom},
                     series_paint(plot, series));
        struct phrase amount = format_value(value, chart->panel->unit);
        if (font_width(font, amount.text) <= width * 1.25)
            canvas_try_label(chart->canvas,
                             (struct label){.text = amount.text,
                                            .font = font,
                                            .at = {left + width / 2, top - font_line_height(font)},
                                            .alignment = ALIGN_CENTRE});
    }
}

static struct scale y_scale_of(const struct plot *plot, const struct plot_panel *panel)
{
    size_t count = plot->series_count * plot->x_count;
    double *values = alloc_zeroed(count + plot->x_count, sizeof *values);
    memcpy(values, panel->values, count * sizeof *values);
    for (size_t i = 0; panel->ideal && i < plot->x_count; i++)
        values[count++] = panel->ideal[i];
    /* A bar's length must be in proportion to its value. */
    bool allow_log = plot->x_values && panel->unit != PLOT_PERCENT && panel->unit != PLOT_FACTOR;
    struct scale scale =
        panel->unit == PLOT_FACTOR && x_axis_of(plot).logarithmic
            ? scale_cover_doublings(values, count)
            : scale_cover(values, count, panel->unit == PLOT_BYTES ? 1024 : 1000, allow_log);
    free(values);
    return scale;
}

static void draw_panel(struct canvas *canvas, const struct plot *plot,
                       const struct plot_panel *panel, struct point corner)
{
    struct chart chart = {.canvas = canvas,
                          .plot = plot,
                          .panel = panel,
                          .frame = {corner.x + TICK_LABEL_WIDTH, corner.y + 46,
                                    corner.x + PANEL_WIDTH - 28, corner.y + PANEL_HEIGHT - 56},
                          .y = y_scale_of(plot, panel)};
    struct x_axis axis = x_axis_of(plot);
    draw_titles(&chart, axis);
    draw_y_axis(&chart);
    draw_x_axis(&chart, axis);
    if (panel->ideal)
        draw_points(&chart, axis, panel->ideal, ideal_pen, NULL);
    for (size_t series = 0; series < plot->series_count; series++)
        (plot->x_values ? draw_curve : draw_bars)(&chart, axis, series);
}

void plot_draw(const struct plot *plot, struct text *dot)
{
    struct canvas canvas = {0};
    size_t across = plot->panel_count <= 3 ? plot->panel_count : 2;
    double right = CANVAS_MARGIN + PANEL_WIDTH * (double)across;
    struct legend legend = {
        &canvas,
        {CANVAS_MARGIN, canvas_heading(&canvas, plot->title, plot->subtitle, right)},
        right};
    for (size_t series = 0; plot->series_names && series < plot->series_count; series++) {
        struct pen pen = series_pen(series);
        struct paint paint = series_paint(plot, series);
        legend_add(&legend, plot->x_values ? &pen : NULL, &paint, plot->series_names[series]);
    }
    bool has_ideal = false;
    for (size_t i = 0; i < plot->panel_count; i++)
        has_ideal |= plot->panels[i].ideal != NULL;
    if (has_ideal)
        legend_add(&legend, &ideal_pen, NULL, "perfect scaling");
    for (size_t i = 0; i < plot->panel_count; i++) {
        size_t row = i / across;
        draw_panel(&canvas, plot, &plot->panels[i],
                   (struct point){CANVAS_MARGIN + (double)(i % across * PANEL_WIDTH),
                                  legend_bottom(&legend) + (double)(row * PANEL_HEIGHT)});
    }
    canvas_finish(&canvas, dot);
}
