/*
 * The profile as a picture. A row is cut into slices of time, and each slice is filled from the
 * bottom up with the shares of what was done in it. So a colour's area is true to its time, however
 * many events fall into one slice, and the picture's size does not grow with the run's.
 */
#include "traces/critical.h"
#include "viz/canvas/legend.h"
#include "viz/canvas/scale.h"
#include "viz/names.h"
#include "viz/profile/ranking.h"
#include "viz/profile/usage.h"

#include "traces/imported.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PLOT_LEFT = 124,
    PLOT_WIDTH = 1000,
    PLOT_RIGHT = PLOT_LEFT + PLOT_WIDTH,
    TOTALS_LEFT = PLOT_RIGHT + 20,
    SHEET_RIGHT = TOTALS_LEFT + 110,
    SUM_HEIGHT = 64,
    PATH_HEIGHT = 22,
    ROWS_HEIGHT = 512,
    MAX_ROW_HEIGHT = 44,
    MAX_ROWS = 256,
    SECTION_GAP = 12,
    MIN_SLICES = 250,
    MAX_CELLS = 64000,                 /* over all rows; it bounds the size of the file */
    MAX_JOINED_STEPS = PLOT_WIDTH / 4, /* a line with more would hide the rows */
    ENTRY_HEIGHT = 21
};

static const struct font axis_font = {.size = 14, .colour = INK};
static const struct pen path_pen = {.colour = INK, .width = 2.4};

struct profile_sheet {
    struct canvas canvas;
    struct usage usage;
    double rows_top, row_height;
};

static double x_at(const struct usage *usage, int64_t time_ns)
{
    return PLOT_LEFT + PLOT_WIDTH * (double)(time_ns - usage->from_ns) / (double)usage->span_ns;
}

/* Draws a label whose middle is at a height, unless another is in its way. */
static void label_at(struct canvas *canvas, const char *text, struct point at,
                     enum alignment alignment)
{
    at.y -= font_line_height(axis_font) / 2;
    canvas_try_label(canvas, (struct label){text, axis_font, at, .alignment = alignment});
}

/* The share of the pursuits up to one. Several threads of a PE divide its row between them. */
static double share_up_to(const struct time_spent *spent, int last, double room_ns)
{
    double sum = 0;
    for (int pursuit = 0; pursuit <= last; pursuit++)
        sum += spent->ns[pursuit];
    return sum / fmax(room_ns, time_spent_sum(spent));
}

/* Each layer reaches down to the row's foot, and those before it are painted over it. */
static void draw_layer(struct profile_sheet *sheet, const struct usage_row *row, int pursuit,
                       double top, double bottom)
{
    size_t count = sheet->usage.slice_count;
    double room_ns = (double)sheet->usage.span_ns * (double)row->pe_count / (double)count;
    ARRAY(struct point) outline = {0};
    double level = bottom;
    *ARRAY_PUSH(outline) = (struct point){PLOT_LEFT, bottom};
    for (size_t i = 0; i <= count; i++) {
        bool is_there = i < count && row->slices[i].ns[pursuit] > 0;
        double share = is_there ? share_up_to(&row->slices[i], pursuit, room_ns) : 0;
        double y = bottom - share * (bottom - top);
        double x = PLOT_LEFT + PLOT_WIDTH * (double)i / (double)count;
        if (fabs(y - level) < 0.05) /* finer than DOT is written */
            continue;
        *ARRAY_PUSH(outline) = (struct point){x, level};
        *ARRAY_PUSH(outline) = (struct point){x, level = y};
    }
    canvas_backdrop(&sheet->canvas, outline.items, outline.count, pursuit_looks[pursuit].colour);
    free(outline.items);
}

static void draw_row(struct profile_sheet *sheet, const struct usage_row *row, const char *name,
                     double top, double bottom)
{
    double room_ns = (double)sheet->usage.span_ns * (double)row->pe_count;
    for (int pursuit = PURSUIT_COUNT - 1; pursuit >= 0; pursuit--) {
        if (row->total.ns[pursuit] == 0)
            continue;
        draw_layer(sheet, row, pursuit, top, bottom);
        double x =
            TOTALS_LEFT + (SHEET_RIGHT - TOTALS_LEFT) * share_up_to(&row->total, pursuit, room_ns);
        const struct point bar[] = {
            {TOTALS_LEFT, top}, {x, top}, {x, bottom}, {TOTALS_LEFT, bottom}};
        canvas_backdrop(&sheet->canvas, bar, COUNT_OF(bar), pursuit_looks[pursuit].colour);
    }
    if (name)
        label_at(&sheet->canvas, name, (struct point){PLOT_LEFT - 8, (top + bottom) / 2},
                 ALIGN_RIGHT);
}

/* Returns the y below them. Thin rows have no gaps, and every 2nd, 4th, ... of them has a name. */
static double draw_rows(struct profile_sheet *sheet, double top)
{
    const struct usage *usage = &sheet->usage;
    double height = fmin(MAX_ROW_HEIGHT, floor(ROWS_HEIGHT / (double)usage->row_count));
    size_t stride = 1;
    while ((double)stride * height < font_line_height(axis_font))
        stride *= 2;
    double gap = stride == 1 ? 3 : 0;
    sheet->rows_top = top;
    sheet->row_height = height;
    for (size_t i = 0; i < usage->row_count; i++, top += height) {
        struct phrase name = format_phrase("PE %s", usage_row_name(&usage->rows[i]).text);
        draw_row(sheet, &usage->rows[i], i % stride == 0 ? name.text : NULL, top + gap / 2,
                 top + height - gap / 2);
    }
    return top;
}

/* Where a step is at some time within it; y is NAN if one of its PEs is not shown. */
static struct point point_on(const struct profile_sheet *sheet, const struct path_step *step,
                             int64_t time_ns)
{
    const struct usage *usage = &sheet->usage;
    size_t from = usage_row_of(usage, step->pe), to = usage_row_of(usage, step->end_pe);
    double share = (double)(time_ns - step->start_ns) / (double)(step->end_ns - step->start_ns);
    double row = (double)from + ((double)to - (double)from) * share;
    bool is_shown = from < usage->row_count && to < usage->row_count;
    return (struct point){x_at(usage, time_ns),
                          is_shown ? sheet->rows_top + (row + 0.5) * sheet->row_height : NAN};
}

static void draw_path_line(struct profile_sheet *sheet, const struct path_step *steps, size_t count)
{
    int64_t from_ns = sheet->usage.from_ns, to_ns = from_ns + sheet->usage.span_ns;
    struct pen thin = {.colour = INK, .width = 1};
    struct point last = {0, NAN};
    for (const struct path_step *step = steps; step < steps + count; step++) {
        struct point from =
            point_on(sheet, step, step->start_ns < from_ns ? from_ns : step->start_ns);
        if (fabs(from.y - last.y) > 0) /* it passes to another PE within an instant */
            canvas_line(&sheet->canvas, last, from, thin);
        last = point_on(sheet, step, step->end_ns > to_ns ? to_ns : step->end_ns);
        if (!isnan(from.y))
            canvas_line(&sheet->canvas, from, last, step->pe == step->end_pe ? path_pen : thin);
    }
}

/* At even intervals, a dot on the PE that the path is on, or that its message comes from. */
static void draw_path_dots(struct profile_sheet *sheet, const struct path_step *step)
{
    const struct usage *usage = &sheet->usage;
    for (int i = 0; i < MAX_JOINED_STEPS; i++) {
        double time_ns =
            (double)usage->from_ns + (double)usage->span_ns * (i + 0.5) / MAX_JOINED_STEPS;
        while ((double)step->end_ns < time_ns)
            step++;
        struct point at = {PLOT_LEFT + PLOT_WIDTH * (i + 0.5) / MAX_JOINED_STEPS,
                           point_on(sheet, step, step->start_ns).y};
        if (!isnan(at.y))
            canvas_shape(&sheet->canvas, area_around(at, 2, 2),
                         (struct paint){INK, .shape = "circle"});
    }
}

/* Returns whether it is a line. */
static bool draw_path(struct profile_sheet *sheet, const path_steps *path)
{
    const struct usage *usage = &sheet->usage;
    size_t first = 0, end = path->count;
    while (first < end && path->items[first].end_ns <= usage->from_ns)
        first++;
    while (first < end && path->items[end - 1].start_ns >= usage->from_ns + usage->span_ns)
        end--;
    canvas_tag(&sheet->canvas, "critical-path", 1, false, NULL);
    if (end - first > MAX_JOINED_STEPS)
        draw_path_dots(sheet, path->items + first);
    else if (end > first)
        draw_path_line(sheet, path->items + first, end - first);
    canvas_untag(&sheet->canvas);
    return end - first <= MAX_JOINED_STEPS;
}

/* Returns the y below it. */
static double draw_axis(struct profile_sheet *sheet, double y)
{
    const struct usage *usage = &sheet->usage;
    struct pen pen = {.colour = GREY, .width = 1};
    canvas_line(&sheet->canvas, (struct point){PLOT_LEFT, y}, (struct point){PLOT_RIGHT, y}, pen);
    double half_span = (double)usage->span_ns / 2;
    uint64_t step_ns = (uint64_t)scale_cover(&half_span, 1, 1000, false).ticks[1];
    uint64_t from_ns = (uint64_t)usage->from_ns;
    for (uint64_t tick_ns = (from_ns + step_ns - 1) / step_ns * step_ns;
         tick_ns <= from_ns + (uint64_t)usage->span_ns; tick_ns += step_ns) {
        double x = x_at(usage, (int64_t)tick_ns);
        canvas_line(&sheet->canvas, (struct point){x, y}, (struct point){x, y + 5}, pen);
        label_at(&sheet->canvas, format_time(tick_ns).text, (struct point){x, y + 17},
                 ALIGN_CENTRE);
    }
    label_at(&sheet->canvas, "in all", (struct point){(TOTALS_LEFT + SHEET_RIGHT) / 2.0, y + 17},
             ALIGN_CENTRE);
    return y + 38;
}

static double draw_legend(struct profile_sheet *sheet, bool is_line, double top)
{
    struct legend legend = {&sheet->canvas, {CANVAS_MARGIN, top}, SHEET_RIGHT};
    const struct time_spent *total = &sheet->usage.all.total;
    for (int pursuit = 0; pursuit < PURSUIT_COUNT; pursuit++) {
        char meaning[80];
        snprintf(meaning, sizeof meaning, "%s (%.1f%%)", pursuit_looks[pursuit].meaning,
                 100 * total->ns[pursuit] / fmax(1, time_spent_sum(total)));
        if (total->ns[pursuit] > 0 || sheet->usage.path.total.ns[pursuit] > 0)
            legend_add(&legend, NULL, &(struct paint){.fill = pursuit_looks[pursuit].colour},
                       meaning);
    }
    legend_add(&legend, is_line ? &path_pen : NULL,
               is_line ? NULL : &(struct paint){INK, .shape = "circle"},
               is_line ? "critical path" : "critical path, sampled");
    return legend_bottom(&legend);
}

static void draw_ranking(struct canvas *canvas, const struct ranking *ranking, struct area area)
{
    if (ranking->count == 0)
        return;
    const struct font font = {.size = 13, .colour = INK};
    double y = canvas_label(canvas, (struct label){ranking->title,
                                                   {16, INK, .bold = true},
                                                   .at = {area.left, area.top}})
                   .bottom +
               4;
    for (size_t i = 0; i < ranking->count; i++, y += ENTRY_HEIGHT) {
        const struct ranked *entry = &ranking->entries[i];
        struct area bar = {area.left, y, area.right, y + ENTRY_HEIGHT - 2};
        canvas_shape(canvas, bar, (struct paint){.fill = PAPER});
        bar.right = bar.left + fmax(1, (area.right - area.left) * fmin(entry->share, 1));
        canvas_shape(canvas, bar, (struct paint){.fill = PALE_BLUE});
        struct area amount = canvas_label(
            canvas,
            (struct label){entry->amount, font, {area.right - 4, y}, .alignment = ALIGN_RIGHT});
        canvas_paragraph(canvas, (struct label){entry->name, font, .at = {area.left + 4, y}},
                         amount.left - area.left - 8, 1);
    }
}

static void draw_rankings(struct profile_sheet *sheet, const struct selection *selection,
                          double top)
{
    static const double edges[] = {CANVAS_MARGIN, 490, 860, SHEET_RIGHT + 20};
    struct ranking rankings[3] = {ranking_of_path(selection->trace)};
    rankings_of_network(selection, sheet->usage.span_ns, &rankings[1], &rankings[2]);
    for (size_t i = 0; i < COUNT_OF(rankings); i++)
        draw_ranking(&sheet->canvas, &rankings[i],
                     (struct area){edges[i], top, edges[i + 1] - 20, top});
}

static void draw_body(struct profile_sheet *sheet, const struct selection *selection, double y)
{
    draw_row(sheet, &sheet->usage.all, selection->pes.count > 0 ? "these PEs" : "all PEs", y,
             y + SUM_HEIGHT);
    y = draw_rows(sheet, y + SUM_HEIGHT + SECTION_GAP) + SECTION_GAP;
    draw_row(sheet, &sheet->usage.path, "critical path", y, y + PATH_HEIGHT);
    bool is_line = draw_path(sheet, critical_path_of(selection->trace));
    y = draw_axis(sheet, y + PATH_HEIGHT + 4);
    draw_rankings(sheet, selection, draw_legend(sheet, is_line, y) + SECTION_GAP);
}

void profile_draw(struct trace *trace, const struct view_options *options, struct text *dot)
{
    struct selection selection;
    if (!trace_check_has_times(trace, "a profile") || !selection_make(&selection, trace, options))
        return;
    size_t pe_count = selection.pes.count > 0 ? selection.pes.count : (size_t)selection.pe_count;
    size_t slice_count = larger(MIN_SLICES, smaller(PLOT_WIDTH, MAX_CELLS / pe_count));
    struct profile_sheet sheet = {.usage = usage_read(&selection, MAX_ROWS, slice_count)};
    usage_add_path(&sheet.usage, trace);
    const char *subtitle = TRACE_FORMAT(trace, "%s; %s", name_settings(trace),
                                        format_time((uint64_t)sheet.usage.span_ns).text);
    double y = canvas_heading(&sheet.canvas, name_run(trace), subtitle, SHEET_RIGHT);
    if (sheet.usage.span_ns > 0)
        draw_body(&sheet, &selection, y);
    else
        label_at(&sheet.canvas, "No time passes here.",
                 (struct point){CANVAS_MARGIN, y + SECTION_GAP}, ALIGN_LEFT);
    canvas_finish(&sheet.canvas, dot);
    usage_free(&sheet.usage);
}
