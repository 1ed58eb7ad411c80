/* The timeline as a picture: heading, lifelines, time axis and legend around the items. */
#include "viz/canvas/legend.h"
#include "viz/canvas/sketch.h"
#include "viz/timeline/layout.h"

#include <math.h>

enum {
    HEADER_HEIGHT = 32,
    LANE_TITLE_HEIGHT = 18,
    STRIP_HEIGHT = 22,
    MAX_ADVICE_WIDTH = 1100
};

static const struct font small_font = {.size = 13, .colour = GREY};

static void draw_header(struct canvas *canvas, const struct timeline_layout *layout, size_t index,
                        double top)
{
    const struct timeline *timeline = layout->timeline;
    const struct column *column = &layout->columns[index];
    bool is_pe = index < timeline->pes.count;
    struct phrase name =
        is_pe ? format_phrase("PE %d", timeline->pes.items[index]) : (struct phrase){"other PEs"};
    struct label label = {.text = name.text,
                          .font = {17, is_pe ? WHITE : GREY, .bold = true},
                          .alignment = ALIGN_CENTRE};
    double last_lane = lane_x(column, column->lane_count - 1);
    struct point centre = {(column->x + last_lane) / 2, top + HEADER_HEIGHT / 2.0};
    double half_width =
        fmax(font_width(label.font, name.text), fabs(last_lane - column->x) + 10) / 2 + 8;
    canvas_shape(canvas, area_around(centre, half_width, HEADER_HEIGHT / 2.0),
                 (struct paint){.fill = is_pe ? INK : MIST, .style = "rounded"});
    label.at = (struct point){centre.x, centre.y - font_line_height(label.font) / 2};
    canvas_label(canvas, label);

    for (int lane = 0; column->lane_count > 1 && lane < column->lane_count; lane++)
        canvas_label(canvas, (struct label){.text = format_phrase("T%d", lane).text,
                                            .font = {.size = 12, .colour = GREY},
                                            .at = {lane_x(column, lane), top + HEADER_HEIGHT + 1},
                                            .alignment = ALIGN_CENTRE});
}

/* Returns the y below them. */
static double draw_headers(struct canvas *canvas, const struct timeline_layout *layout, double top)
{
    bool has_threads = false;
    for (size_t i = 0; i < layout->column_count; i++) {
        draw_header(canvas, layout, i, top);
        has_threads |= layout->columns[i].lane_count > 1;
    }
    return top + HEADER_HEIGHT + (has_threads ? LANE_TITLE_HEIGHT : 4);
}

/* Stands for what is not shown. Returns the y below it. */
static double draw_strip(struct canvas *canvas, const struct timeline_layout *layout,
                         const struct text *words, double top)
{
    if (words->length == 0)
        return top;
    struct area area = {CAPTION_LEFT, top, layout->right - CAPTION_PADDING, top + STRIP_HEIGHT};
    canvas_shape(canvas, area, (struct paint){.fill = WHITE, .border = SILVER, .style = "dashed"});
    canvas_paragraph(canvas,
                     (struct label){.text = text_string(words),
                                    .font = small_font,
                                    .at = {area.left + 2 * CAPTION_PADDING, top + 2}},
                     area.right - area.left - 3 * CAPTION_PADDING, 1);
    return area.bottom;
}

static void draw_jump(struct canvas *canvas, double y)
{
    canvas_shape(canvas, area_around((struct point){AXIS_X, y}, 3, 3),
                 (struct paint){.fill = WHITE});
    for (int offset = -3; offset <= 3; offset += 6)
        canvas_line(canvas, (struct point){AXIS_X - 7, y + offset + 3},
                    (struct point){AXIS_X + 7, y + offset - 3},
                    (struct pen){.colour = GREY, .width = 1.3});
}

/* Returns whether the axis has a jump. */
static bool draw_axis(struct canvas *canvas, const struct timeline_layout *layout)
{
    const struct font font = {.size = 14, .colour = GREY};
    const struct band *bands = layout->bands.items;
    for (size_t i = 0; i < layout->bands.count; i++) {
        struct phrase time = format_time((uint64_t)bands[i].time_ns);
        sketch_layer(canvas, "ground");
        canvas_shape(canvas, (struct area){AXIS_X, bands[i].top, layout->right, bands[i].bottom},
                     (struct paint){.fill = PAPER});
        sketch_layer(canvas, "axis");
        canvas_label(canvas,
                     (struct label){.text = layout->timeline->has_times ? time.text : "no times",
                                    .font = font,
                                    .at = {AXIS_X - 8, bands[i].top + 1},
                                    .alignment = ALIGN_RIGHT});
    }
    canvas_line(canvas, (struct point){AXIS_X, layout->top}, (struct point){AXIS_X, layout->bottom},
                (struct pen){SILVER, 1.2, .head = "vee"});
    bool has_jump = false;
    for (size_t i = 1; i < layout->bands.count; i++) {
        if (bands[i].after_jump)
            draw_jump(canvas, (bands[i - 1].bottom + bands[i].top) / 2);
        has_jump |= bands[i].after_jump;
    }
    return has_jump;
}

static void draw_lifelines(struct canvas *canvas, const struct timeline_layout *layout)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column *column = &layout->columns[i];
        double end = fmin(column->end_y, layout->bottom);
        for (int lane = 0; lane < column->lane_count; lane++)
            canvas_line(canvas, (struct point){lane_x(column, lane), layout->top},
                        (struct point){lane_x(column, lane), end},
                        (struct pen){.colour = SILVER, .width = lane == 0 ? 2 : 1});
    }
}

static void draw_footer(struct canvas *canvas, const struct timeline_layout *layout,
                        const bool *used, bool has_jump, double top)
{
    struct legend legend = {canvas, {CANVAS_MARGIN, top}, layout->right};
    for (int look = 0; look < LOOK_COUNT; look++) {
        const struct appearance *appearance = &appearances[look];
        if (used[look] && appearance->meaning)
            legend_add(&legend, appearance->pen.colour ? &appearance->pen : NULL,
                       appearance->paint.fill ? &appearance->paint : NULL, appearance->meaning);
    }
    const char *instant = has_jump ? "one instant; // cuts a long gap" : "one instant";
    legend_add(&legend, NULL, &(struct paint){.fill = PAPER, .border = MIST},
               layout->timeline->has_times ? instant : "order only: a log has no times");
    if (!layout->timeline->bare && layout->timeline->advice.length > 0)
        canvas_paragraph(canvas,
                         (struct label){.text = text_string(&layout->timeline->advice),
                                        .font = {.size = 14, .colour = INK},
                                        .at = {CANVAS_MARGIN, legend_bottom(&legend) + 6}},
                         fmin(layout->right, MAX_ADVICE_WIDTH) - CANVAS_MARGIN, 8);
}

static void list_anchors(const struct timeline_layout *layout, timeline_anchors *anchors)
{
    FOR_EACH (const struct moment, moment, layout->timeline->moments)
        *ARRAY_PUSH(*anchors) = (struct timeline_anchor){
            moment->at.seq, layout_place(layout, moment->item)->y[moment->phase]};
}

void timeline_draw(const struct timeline *timeline, struct text *dot, timeline_anchors *anchors)
{
    struct canvas canvas = {.is_sketch = timeline->bare};
    struct timeline_layout layout = layout_across(timeline);
    double y = timeline->bare
                   ? CANVAS_MARGIN / 2.0
                   : canvas_heading(&canvas, timeline->title, timeline->subtitle, layout.right);
    sketch_layer(&canvas, "heading");
    y = draw_headers(&canvas, &layout, y);
    sketch_layer(&canvas, "ground");
    layout_down(&layout, draw_strip(&canvas, &layout, &timeline->before, y));
    bool has_jump = draw_axis(&canvas, &layout);
    sketch_layer(&canvas, "ground");
    draw_lifelines(&canvas, &layout);

    /* The lifelines end at `bottom`; findings that lie beyond the part shown follow them. */
    double bottom = layout.bottom;
    layout.bottom = draw_strip(&canvas, &layout, &timeline->after, bottom);
    for (size_t i = 0; i < timeline->later_findings.count; i++)
        layout_add_caption(&layout, &timeline->later_findings.items[i]);
    y = layout.bottom;
    layout.bottom = bottom;

    bool used[LOOK_COUNT] = {false};
    sketch_layer(&canvas, "events");
    timeline_draw_items(&layout, &canvas, used);
    sketch_layer(&canvas, "legend");
    draw_footer(&canvas, &layout, used, has_jump, y + 14);
    if (anchors)
        list_anchors(&layout, anchors);
    canvas_finish(&canvas, dot);
    layout_free(&layout);
}
