/* The bars, arrows and labels of a timeline's items. */
#include "viz/timeline/layout.h"

#include "model/arithmetic.h"
#include "viz/canvas/sketch.h"
#include "viz/timeline/sources.h"

#include <math.h>

enum {
    DOT_RADIUS = 7,
    ARROW_MARGIN = 14, /* at each end, which its label must leave free */
    CROSS_RADIUS = 6,
    UNHANDLED_OFFSET = BAR_HALF_WIDTH + 5
};

struct drawing {
    const struct timeline_layout *layout;
    struct canvas *canvas;
    bool *used;
};

struct arrow {
    struct point from, to;
    bool arrives;
};

static void tag(const struct drawing *drawing, const struct timeline_item *item, bool is_main)
{
    struct text tooltip = {0};
    if (is_main) {
        if (drawing->layout->timeline->has_times)
            text_format(&tooltip, "%s: ", format_time((uint64_t)item->at->time_ns).text);
        text_format(&tooltip, "%s", item->words[PHASE_START]);
        if (item->detail)
            text_format(&tooltip, " (%s)", item->detail);
    }
    canvas_tag(drawing->canvas, sources[item->kind].name, item->id, is_main, tooltip.bytes);
    text_free(&tooltip);
}

/* Says between which phases of an item the next shapes come about. */
static void date(const struct drawing *drawing, const struct timeline_item *item, enum phase first,
                 enum phase last)
{
    sketch_when(drawing->canvas, item->at[first].seq, item->at[last].seq);
}

static double x_of(const struct timeline_layout *layout, int pe, int thread)
{
    const struct column *column = layout_column(layout, pe);
    return lane_x(column, lane_of(thread) % column->lane_count);
}

/* What happens outside the part shown is at its top or bottom edge. */
static double y_of(const struct timeline_layout *layout, const struct timeline_item *item,
                   enum phase phase)
{
    double y = layout_place(layout, item)->y[phase];
    if (!isnan(y))
        return y;
    return timeline_is_earlier(layout->timeline, item->at[phase]) ? layout->top : layout->bottom;
}

static void draw_bar(const struct drawing *drawing, const struct timeline_item *item)
{
    const struct timeline_layout *layout = drawing->layout;
    double x = x_of(layout, item->pe, item->thread);
    double overhang = item->kind == ITEM_OP ? BAR_HALF_WIDTH : 0;
    enum drawn_look look = item->kind == ITEM_OP ? LOOK_CALL : item->look;
    struct area bar = {
        x - BAR_HALF_WIDTH, fmax(y_of(layout, item, PHASE_START) - overhang, layout->top),
        x + BAR_HALF_WIDTH, fmin(y_of(layout, item, PHASE_END) + overhang, layout->bottom)};
    bar.bottom = fmax(fmin(bar.bottom, layout_column(layout, item->pe)->end_y), bar.top + 2);
    tag(drawing, item, true);
    date(drawing, item, PHASE_START, PHASE_END);
    canvas_shape(drawing->canvas, bar, appearances[look].paint);
    drawing->used[look] = true;
}

static struct arrow arrow_of(const struct timeline_layout *layout, const struct timeline_item *item)
{
    const struct item_place *place = layout_place(layout, item);
    struct point from = {x_of(layout, item->pe, item->thread), y_of(layout, item, PHASE_START)};
    struct point to = {x_of(layout, item->peer, item->peer_thread), y_of(layout, item, PHASE_END)};
    double inset = to.x < from.x ? -BAR_HALF_WIDTH : BAR_HALF_WIDTH;
    from.x += inset;
    to.x -= inset;
    if (item->look == LOOK_LOCAL_COPY) {
        from.y = to.y;
        return item->inward ? (struct arrow){to, from, true} : (struct arrow){from, to, true};
    }
    struct arrow arrow = {from, to, !isnan(place->y[PHASE_END])};
    if (isnan(place->y[PHASE_START]))
        arrow.from.x = point_between(from, to, 0.4).x;
    if (!arrow.arrives)
        arrow.to.x = point_between(from, to, 0.7).x;
    if (item->lost)
        arrow.to.y = from.y + STUB_HEIGHT;
    return arrow;
}

static void draw_cross(struct canvas *canvas, struct point centre)
{
    struct area box = area_around(centre, CROSS_RADIUS, CROSS_RADIUS);
    struct pen pen = {.colour = RED, .width = 3};
    canvas_line(canvas, (struct point){box.left, box.top}, (struct point){box.right, box.bottom},
                pen);
    canvas_line(canvas, (struct point){box.left, box.bottom}, (struct point){box.right, box.top},
                pen);
}

static bool has_arrow(const struct timeline_layout *layout, const struct timeline_item *item)
{
    if (item->look == LOOK_LOCAL_COPY)
        return item->peer != item->pe;
    const double *y = layout_place(layout, item)->y;
    return item->kind == ITEM_MESSAGE && !(isnan(y[PHASE_START]) && isnan(y[PHASE_END]));
}

static void draw_arrow(const struct drawing *drawing, const struct timeline_item *item)
{
    struct arrow arrow = arrow_of(drawing->layout, item);
    struct pen pen = appearances[item->look].pen;
    struct point pull = point_between(arrow.from, arrow.to, 0.5);
    if (item->peer == item->pe)
        pull.x -= 60 * layout_column(drawing->layout, item->pe)->side;
    if (!arrow.arrives)
        pen.head = NULL;
    tag(drawing, item, true);
    date(drawing, item, PHASE_START,
         item->lost || item->look == LOOK_LOCAL_COPY ? PHASE_START : PHASE_END);
    canvas_curve(drawing->canvas, arrow.from, pull, arrow.to, pen);
    if (item->lost) {
        /* The fault is the event after the sending. */
        int64_t fault_seq = item->at->seq + (item->at->seq < INT64_MAX);
        sketch_when(drawing->canvas, fault_seq, fault_seq);
        draw_cross(drawing->canvas, arrow.to);
    }
    drawing->used[item->look] = true;
}

/* From where a message arrived down to where it was handled. */
static void draw_unhandled(const struct drawing *drawing, const struct timeline_item *item)
{
    const struct timeline_layout *layout = drawing->layout;
    double x = x_of(layout, item->peer, item->peer_thread);
    x += x_of(layout, item->pe, item->thread) < x ? -UNHANDLED_OFFSET : UNHANDLED_OFFSET;
    struct point from = {x, y_of(layout, item, PHASE_END)};
    struct point to = {x, y_of(layout, item, PHASE_HANDLED)};
    if (to.y <= from.y)
        return;
    tag(drawing, item, false);
    date(drawing, item, PHASE_END, PHASE_HANDLED);
    canvas_line(drawing->canvas, from, to, appearances[LOOK_UNHANDLED].pen);
    drawing->used[LOOK_UNHANDLED] = true;
}

static struct label label_beside(const struct timeline_layout *layout, int pe, double y,
                                 struct font font)
{
    const struct column *column = layout_column(layout, pe);
    bool is_among_arrows = column->side > 0 && column + 1 < layout->columns + layout->column_count;
    return (struct label){.font = font,
                          .fill = is_among_arrows ? VEIL : NULL,
                          .at = {label_x(column), y - font_line_height(font) / 2},
                          .alignment = column->side < 0 ? ALIGN_RIGHT : ALIGN_LEFT};
}

static void draw_row(const struct drawing *drawing, const struct moment *moment)
{
    const struct timeline_layout *layout = drawing->layout;
    const struct timeline_item *item = moment->item;
    const struct item_place *place = layout_place(layout, item);
    struct point centre = {x_of(layout, item->pe, item->thread), place->y[moment->phase]};
    struct paint dot = appearances[item->look].paint;
    tag(drawing, item,
        item->kind > ITEM_WAIT && item->kind != ITEM_FINDING && !has_arrow(layout, item));
    date(drawing, item, moment->phase, moment->phase);
    struct label label = label_beside(layout, moment_pe(moment), centre.y,
                                      item_font(layout->timeline, item, moment->phase));
    label.text = place->row[moment->phase];
    canvas_label(drawing->canvas, label);
    if (dot.shape) {
        canvas_shape(drawing->canvas, area_around(centre, DOT_RADIUS, DOT_RADIUS), dot);
        drawing->used[item->look] = true;
    }
}

static void draw_caption(const struct drawing *drawing, const struct caption *caption)
{
    const struct timeline_item *item = caption->item;
    struct area area = caption->area;
    bool is_note = item->kind == ITEM_NOTE;
    canvas_tag(drawing->canvas, sources[item->kind].name, item->id, true, item->caption);
    date(drawing, item, PHASE_START, PHASE_START);
    struct paint paint = {.fill = is_note ? PALE_YELLOW : PALE_RED,
                          .border = is_note ? "#e3cf7a" : RED};
    drawing->used[LOOK_FOLDED] |= item->look == LOOK_FOLDED;
    canvas_shape(drawing->canvas, area,
                 item->look == LOOK_FOLDED ? appearances[LOOK_FOLDED].paint : paint);
    tag(drawing, item, false);
    canvas_reserve(drawing->canvas, area);
    struct label label = {.text = caption->lead,
                          .font = caption_font(item, true),
                          .at = {area.left + 2 * CAPTION_PADDING, area.top + CAPTION_PADDING}};
    label.at.y = canvas_label(drawing->canvas, label).bottom;
    label.text = caption->rest;
    label.font = caption_font(item, false);
    if (*caption->rest)
        canvas_label(drawing->canvas, label);
}

/* Where along an arrow or a bar to try its label. */
static const double shares[] = {0.5, 0.25, 0.75, 0.4, 0.6, 0.15, 0.85, 0.32, 0.68};

static bool covers_a_lifeline(const struct timeline_layout *layout, struct area area)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column *column = &layout->columns[i];
        double last_lane = lane_x(column, column->lane_count - 1);
        if (area.right > fmin(column->x, last_lane) - ARROW_MARGIN &&
            area.left < fmax(column->x, last_lane) + ARROW_MARGIN)
            return true;
    }
    return false;
}

/* An arrow that finds no room for its label is still told by its look and its tooltip. */
static void label_arrow(const struct drawing *drawing, const struct timeline_item *item)
{
    struct arrow arrow = arrow_of(drawing->layout, item);
    struct label label = {.text = item->words[PHASE_START],
                          .font = {.size = 14, .colour = appearances[item->look].ink},
                          .alignment = ALIGN_CENTRE,
                          .fill = WHITE,
                          .padding = 3};
    if (item->look == LOOK_COLLECTIVE || item->look == LOOK_ACK)
        label.font.size = 12;
    tag(drawing, item, false);
    date(drawing, item, PHASE_START, PHASE_END);
    /* The messages of a barrier cross half way. */
    for (size_t i = item->look == LOOK_COLLECTIVE; i < COUNT_OF(shares); i++) {
        label.at = point_between(arrow.from, arrow.to, shares[i]);
        label.at.y -= font_line_height(label.font) / 2;
        struct area area = label_area(label);
        bool hides_an_end = area.left < fmin(arrow.from.x, arrow.to.x) + ARROW_MARGIN ||
                            area.right > fmax(arrow.from.x, arrow.to.x) - ARROW_MARGIN;
        if (!hides_an_end && !covers_a_lifeline(drawing->layout, area) &&
            area.top >= drawing->layout->top && area.bottom <= drawing->layout->bottom &&
            canvas_try_label(drawing->canvas, label))
            return;
    }
}

static void label_wait(const struct drawing *drawing, const struct timeline_item *item)
{
    const struct timeline_layout *layout = drawing->layout;
    double top = y_of(layout, item, PHASE_START);
    double bottom = y_of(layout, item, PHASE_END);
    if (bottom - top < ROW_HEIGHT || layout_place(layout, item)->row[PHASE_START])
        return;
    struct font font = item_font(layout->timeline, item, PHASE_START);
    double room = layout_column(layout, item->pe)->label_width;
    struct text lines = {0};
    const char *words = item->words[PHASE_START];
    if (layout->timeline->bare)
        words = wrap_label(layout->timeline, font, words, &lines);
    tag(drawing, item, false);
    date(drawing, item, PHASE_START, PHASE_END);
    for (size_t i = 0; font_width(font, words) <= room && i < COUNT_OF(shares); i++) {
        struct label label = label_beside(layout, item->pe, top + (bottom - top) * shares[i], font);
        label.text = words;
        label.at.y -= (font_height(font, words) - font_line_height(font)) / 2;
        if (canvas_try_label(drawing->canvas, label))
            break;
    }
    text_free(&lines);
}

/* Labels with rows of their own come first, then the others from the most telling down. */
static void draw_labels(const struct drawing *drawing)
{
    const struct timeline_layout *layout = drawing->layout;
    const struct timeline *timeline = layout->timeline;
    FOR_EACH (const struct moment, moment, timeline->moments)
        if (layout_place(layout, moment->item)->row[moment->phase])
            draw_row(drawing, moment);
    for (size_t i = 0; i < layout->captions.count; i++)
        draw_caption(drawing, &layout->captions.items[i]);

    /* Among many lifelines, routine labels would only be clutter. */
    static const struct {
        enum drawn_look look;
        size_t max_columns;
    } order[] = {{LOOK_KEY_MESSAGE, 16}, {LOOK_PUT, 16},       {LOOK_GET, 16},
                 {LOOK_ATOMIC, 16},      {LOOK_COST, 16},      {LOOK_THREAD_WAIT, 16},
                 {LOOK_KEY_WAIT, 4},     {LOOK_REPLY_WAIT, 4}, {LOOK_PEER_WAIT, 2},
                 {LOOK_ACK, 4},          {LOOK_COLLECTIVE, 2}};
    for (size_t rank = 0; rank < COUNT_OF(order); rank++)
        FOR_EACH (const struct timeline_item, item, timeline->items) {
            if (item->look != order[rank].look || layout->column_count > order[rank].max_columns)
                continue;
            if (item->kind == ITEM_WAIT)
                label_wait(drawing, item);
            else if (has_arrow(layout, item))
                label_arrow(drawing, item);
        }
}

void timeline_draw_items(const struct timeline_layout *layout, struct canvas *canvas,
                         bool used[LOOK_COUNT])
{
    struct drawing drawing = {layout, canvas, NULL};
    drawing.used = used;
    const struct timeline_item *items = layout->timeline->items.items;
    size_t count = layout->timeline->items.count;
    for (size_t i = 0; i < count; i++)
        if (items[i].kind == ITEM_OP && items[i].look != LOOK_FOLDED)
            draw_bar(&drawing, &items[i]);
    for (size_t i = 0; i < count; i++)
        if (items[i].kind == ITEM_WAIT)
            draw_bar(&drawing, &items[i]);
    for (size_t i = 0; i < count; i++) {
        if (has_arrow(layout, &items[i]))
            draw_arrow(&drawing, &items[i]);
        if (items[i].unhandled)
            draw_unhandled(&drawing, &items[i]);
    }
    draw_labels(&drawing);
    canvas_untag(canvas);
}
