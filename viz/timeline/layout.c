#include "viz/timeline/layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MIN_WIDTH = 720,
    MAX_LABEL_LINES = 3,
    MAX_CAPTION_WIDTH = 1400,
    MAX_CAPTION_LINES = 16,
    ARROW_CLEARANCE = 7,
    ARRIVAL_GAP = 12,
    USUAL_GAP = 34,
    MIN_GAP = 8,
    MAX_GAP = 104
};

#define NO_BREAK_SPACE "\xc2\xa0"

/* A bare timeline is narrow, so that two PEs fit a phone. */
enum {
    NARROW_POINTS = 13, /* for measuring; viz/player/sketch.js fits larger type into that room */
    NARROW_WIDTH = 510,
    NARROW_LABEL_WIDTH = 120, /* and a third more with more PEs, which fit no phone anyway */
    NARROW_LABEL_LINES = 5,
    NARROW_ARROW_ROOM = 134
};

static struct font usual_font(const struct timeline_item *item, enum phase phase)
{
    if (item->kind == ITEM_OP && phase == PHASE_END && !item->fetches)
        return (struct font){.size = 13, .colour = INK};
    if (item->kind == ITEM_MESSAGE)
        return (struct font){.size = 14, .colour = appearances[LOOK_UNHANDLED].ink};
    bool is_minor = item->kind == ITEM_WAIT || item->look == LOOK_ASIDE;
    return (struct font){.size = is_minor ? 13 : 15,
                         .colour = appearances[item->look].ink,
                         .bold = item->look == LOOK_CALL || item->look == LOOK_FINDING};
}

struct font item_font(const struct timeline *timeline, const struct timeline_item *item,
                      enum phase phase)
{
    struct font font = usual_font(item, phase);
    if (timeline->bare)
        font.size = NARROW_POINTS;
    return font;
}

struct font caption_font(const struct timeline_item *item, bool is_lead)
{
    if (!is_lead)
        return (struct font){12, INK, .mono = true};
    if (item->look == LOOK_FOLDED)
        return (struct font){.size = 15, .colour = INK};
    return (struct font){.size = item->kind == ITEM_NOTE ? 16 : 15,
                         .colour = item->kind == ITEM_NOTE ? INK : RED};
}

/* ---- Across ---- */

/* The labels of arrows and of most waits go wherever they find room. */
static bool needs_row(const struct moment *moment)
{
    const struct timeline_item *item = moment->item;
    if (!item->words[moment->phase] || item->kind == ITEM_NOTE)
        return false;
    if (item->kind == ITEM_MESSAGE)
        return moment->phase == PHASE_HANDLED;
    if (item->kind == ITEM_WAIT)
        return item->look == LOOK_STALL || item->look == LOOK_COMPUTE ||
               item->at[PHASE_END].seq == NEVER;
    return true;
}

static double widest_word(struct font font, const char *words)
{
    char *lines = alloc_string(words);
    for (char *space = lines; (space = strchr(space, ' '));)
        *space = '\n';
    double width = font_width(font, lines);
    free(lines);
    return width;
}

/* "PE 1" and "2.000 us" are not to be broken. */
static void add_with_ties(struct text *tied, const char *words)
{
    for (const char *rest = words; *rest; rest++) {
        bool follows_pe = rest - words >= 2 && strncmp(rest - 2, "PE ", 3) == 0;
        if (follows_pe || string_starts_with(rest, " us") || string_starts_with(rest, " ms"))
            text_add(tied, NO_BREAK_SPACE);
        else
            text_add_bytes(tied, rest, 1);
    }
}

const char *wrap_label(const struct timeline *timeline, struct font font, const char *words,
                       struct text *lines)
{
    double width = timeline->pes.count <= 3 ? 300 : 220;
    if (!timeline->bare)
        return font_wrap(font, words, width, MAX_LABEL_LINES, lines);
    struct text tied = {0};
    add_with_ties(&tied, words);
    double narrow = timeline->pes.count <= 2 ? NARROW_LABEL_WIDTH : NARROW_LABEL_WIDTH * 4 / 3.0;
    if (font_width(font, text_string(&tied)) > narrow)
        narrow = fmax(narrow, widest_word(font, text_string(&tied)) + 1);
    font_wrap(font, text_string(&tied), fmin(width, narrow), NARROW_LABEL_LINES, lines);
    text_free(&tied);
    return text_string(lines);
}

static void wrap_rows(struct timeline_layout *layout)
{
    const struct timeline *timeline = layout->timeline;
    struct text lines = {0};
    FOR_EACH (const struct moment, moment, timeline->moments) {
        const struct timeline_item *item = moment->item;
        bool has_row = needs_row(moment) && moment_pe(moment) != NOBODY;
        if (!has_row && !(item->kind == ITEM_WAIT && moment->phase == PHASE_START))
            continue;
        struct font font = item_font(layout->timeline, item, moment->phase);
        wrap_label(timeline, font, item->words[moment->phase], &lines);
        struct column *column = layout_column(layout, moment_pe(moment));
        column->label_width = fmax(column->label_width, font_width(font, text_string(&lines)));
        if (has_row)
            layout_place(layout, item)->row[moment->phase] = alloc_string(text_string(&lines));
    }
    text_free(&lines);
}

static void use_lane(struct timeline_layout *layout, int pe, int thread)
{
    size_t index = timeline_column_of(layout->timeline, pe);
    if (index < layout->timeline->pes.count && layout->columns[index].lane_count <= lane_of(thread))
        layout->columns[index].lane_count = lane_of(thread) + 1;
}

/* The first PE's labels lie to its left, so that between two PEs there are only arrows. */
static void space_columns(struct timeline_layout *layout)
{
    double arrow_room = layout->column_count <= 2 ? 290 : layout->column_count <= 4 ? 200 : 150;
    bool is_narrow = layout->timeline->bare;
    if (is_narrow)
        arrow_room = NARROW_ARROW_ROOM;
    double x = CAPTION_LEFT;
    for (size_t i = 0; i < layout->column_count; i++) {
        struct column *column = &layout->columns[i];
        double width = (column->lane_count - 1) * LANE_GAP + LABEL_INDENT + column->label_width;
        bool is_last = i + 1 == layout->column_count;
        column->side = i == 0 && !is_last ? -1 : 1;
        column->x = column->side < 0 ? x + fmax(width, 50) : x + (i == 0 ? 50 : 0);
        if (is_last)
            x = column->x + fmax(width, 60) + CAPTION_LEFT - AXIS_X;
        else
            x = column->x + fmax(arrow_room, column->side < 0 ? 0 : width + 2 * BAR_HALF_WIDTH);
    }
    layout->right = fmax(x, is_narrow ? NARROW_WIDTH : MIN_WIDTH);
}

struct timeline_layout layout_across(const struct timeline *timeline)
{
    struct timeline_layout layout = {.timeline = timeline,
                                     .column_count = timeline->pes.count + timeline->has_others};
    layout.columns = alloc_zeroed(timeline->pes.count + 1, sizeof *layout.columns);
    layout.places = alloc_zeroed(timeline->items.count + 1, sizeof *layout.places);
    for (size_t i = 0; i <= timeline->pes.count; i++)
        layout.columns[i] = (struct column){.lane_count = 1, .end_y = INFINITY};
    for (size_t i = 0; i < timeline->items.count; i++) {
        const struct timeline_item *item = &timeline->items.items[i];
        use_lane(&layout, item->pe, item->thread);
        use_lane(&layout, item->peer, item->peer_thread);
        for (int phase = 0; phase < PHASE_COUNT; phase++)
            layout.places[i].y[phase] = NAN;
    }
    wrap_rows(&layout);
    space_columns(&layout);
    return layout;
}

/* ---- Down ---- */

/* How far a column has been filled. */
struct cursor {
    double next;         /* the top of the next row */
    double last;         /* where the latest event touched the lifeline */
    double next_arrival; /* keeps apart the heads of arrows, so that their order shows */
    int round;           /* how many notes this PE has given in this instant */
};

struct filling {
    struct timeline_layout *layout;
    struct cursor *cursors;
    int *rounds; /* for each moment */
};

static void start_rows(struct filling *filling)
{
    double y = filling->layout->bottom;
    for (size_t i = 0; i <= filling->layout->timeline->pes.count; i++)
        filling->cursors[i] = (struct cursor){.next = y, .last = y + ROW_HEIGHT / 2.0};
}

static struct cursor *cursor_of(const struct filling *filling, int pe)
{
    return &filling->cursors[timeline_column_of(filling->layout->timeline, pe)];
}

/* Whether an arrow between the two PEs runs through the labels of the first. */
static bool crosses_labels(const struct timeline_layout *layout, int pe, int peer)
{
    const struct column *column = layout_column(layout, pe);
    return column->side > 0 && column < layout_column(layout, peer);
}

/* An arrow leaves where the PE last did something, or just below that label if it is in the way. */
static double place_departure(struct filling *filling, const struct timeline_item *item)
{
    struct cursor *cursor = cursor_of(filling, item->pe);
    if (crosses_labels(filling->layout, item->pe, item->peer) && cursor->next > cursor->last) {
        cursor->last = cursor->next + 2;
        cursor->next += ARROW_CLEARANCE;
    }
    return cursor->last;
}

/* It arrives beside the label of what it brings about, or just above it. */
static double place_arrival(struct filling *filling, const struct timeline_item *item)
{
    struct cursor *cursor = cursor_of(filling, item->peer);
    double sent = layout_place(filling->layout, item)->y[PHASE_START];
    cursor->next = fmax(cursor->next, sent); /* matters only if it took no time */
    if (item->look != LOOK_COLLECTIVE && cursor != cursor_of(filling, NOBODY)) {
        cursor->next = fmax(cursor->next, cursor->next_arrival);
        cursor->next_arrival = cursor->next + ARRIVAL_GAP;
    }
    if (crosses_labels(filling->layout, item->peer, item->pe)) {
        cursor->last = fmax(cursor->last - ARROW_CLEARANCE, cursor->next + 3);
        cursor->next += ARROW_CLEARANCE;
    } else {
        cursor->last = cursor->next + ROW_HEIGHT / 2.0;
    }
    return cursor->last;
}

static void place_moment(struct filling *filling, const struct moment *moment)
{
    struct timeline_layout *layout = filling->layout;
    const struct timeline_item *item = moment->item;
    struct item_place *place = layout_place(layout, item);
    struct cursor *cursor = cursor_of(filling, moment_pe(moment));
    const char *row = place->row[moment->phase];
    if (row) {
        cursor->last = cursor->next + ROW_HEIGHT / 2.0;
        struct font font = item_font(layout->timeline, item, moment->phase);
        cursor->next += ROW_HEIGHT + font_height(font, row) - font_line_height(font);
    } else if (item->kind == ITEM_MESSAGE) {
        (moment->phase == PHASE_START ? place_departure : place_arrival)(filling, item);
    }
    place->y[moment->phase] = cursor->last;
    if (item->look == LOOK_LOCAL_COPY) {
        place->y[PHASE_END] = place_departure(filling, item);
        struct cursor *peer = cursor_of(filling, item->peer);
        peer->next = fmax(peer->next, place->y[PHASE_END] - ROW_HEIGHT / 2.0);
    }
    if (item->fatal)
        layout_column(layout, item->pe)->end_y = cursor->last;
    if (item->lost)
        layout->bottom = fmax(layout->bottom, cursor->last + STUB_HEIGHT + ARROW_CLEARANCE);
    layout->bottom = fmax(layout->bottom, fmax(cursor->next, cursor->last + ROW_HEIGHT / 2.0));
}

void layout_add_caption(struct timeline_layout *layout, const struct timeline_item *item)
{
    double right = fmin(layout->right, CAPTION_LEFT + MAX_CAPTION_WIDTH);
    double width = right - CAPTION_LEFT - 4 * CAPTION_PADDING;
    char *lead = alloc_string(item->caption);
    char *rest = item->kind == ITEM_FINDING ? strchr(lead, '\n') : NULL;
    if (rest)
        *rest++ = '\0';
    if (layout->timeline->bare)
        rest = NULL; /* the player's sentence has it */
    struct text lines = {0};
    struct caption caption = {.item = item};
    caption.lead = alloc_string(font_wrap(caption_font(item, true), lead, width, 8, &lines));
    caption.rest = alloc_string(
        font_wrap(caption_font(item, false), rest ? rest : "", width, MAX_CAPTION_LINES, &lines));
    double height = font_height(caption_font(item, true), caption.lead) + 2 * CAPTION_PADDING +
                    (*caption.rest ? font_height(caption_font(item, false), caption.rest) : 0);
    caption.area = (struct area){CAPTION_LEFT, layout->bottom + 4, right - CAPTION_PADDING,
                                 layout->bottom + 4 + height};
    layout->bottom = caption.area.bottom + 4;
    *ARRAY_PUSH(layout->captions) = caption;
    text_free(&lines);
    free(lead);
}

/* PEs that give the same note at the same point share one caption. */
static void place_note(struct timeline_layout *layout, const struct timeline_item *note,
                       size_t first_caption)
{
    size_t index = first_caption;
    while (index < layout->captions.count &&
           strcmp(layout->captions.items[index].item->caption, note->caption) != 0)
        index++;
    if (index == layout->captions.count)
        layout_add_caption(layout, note);
    struct area area = layout->captions.items[index].area;
    layout_place(layout, note)->y[PHASE_START] = (area.top + area.bottom) / 2;
}

static bool cuts_across(const struct timeline_item *item)
{
    return item->kind == ITEM_NOTE || item->look == LOOK_FOLDED;
}

/* A band comes after all that its PEs have done, and ends the round for each. Returns its round. */
static int assign_band(struct filling *filling, const pe_list *pes)
{
    int round = 0;
    for (size_t i = 0; i < pes->count; i++)
        if (round < cursor_of(filling, pes->items[i])->round)
            round = cursor_of(filling, pes->items[i])->round;
    for (size_t i = 0; i < pes->count; i++)
        cursor_of(filling, pes->items[i])->round = round + 1;
    return round;
}

/*
 * A caption cuts across all columns, so an instant is filled in rounds: what each PE does before
 * its first note, then those notes, and so on. Returns the number of rounds.
 */
static int assign_rounds(struct filling *filling, size_t first, size_t end)
{
    int count = 1;
    for (size_t i = first; i < end; i++) {
        const struct moment *moment = &filling->layout->timeline->moments.items[i];
        const struct timeline_item *item = moment->item;
        struct cursor *cursor = cursor_of(filling, moment_pe(moment));
        if (item->at[PHASE_START].time_ns == moment->at.time_ns &&
            cursor->round < cursor_of(filling, item->pe)->round)
            cursor->round = cursor_of(filling, item->pe)->round;
        filling->rounds[i] =
            item->look == LOOK_FOLDED ? assign_band(filling, &item->calls.pes) : cursor->round;
        cursor->round += item->kind == ITEM_NOTE;
        if (cuts_across(item) && filling->rounds[i] + 1 == count)
            count++;
    }
    return count;
}

static void fill_instant(struct filling *filling, size_t first, size_t end)
{
    struct timeline_layout *layout = filling->layout;
    const struct moment *moments = layout->timeline->moments.items;
    start_rows(filling);
    int round_count = assign_rounds(filling, first, end);
    for (int round = 0; round < round_count; round++) {
        start_rows(filling);
        for (size_t i = first; i < end; i++)
            if (filling->rounds[i] == round && !cuts_across(moments[i].item))
                place_moment(filling, &moments[i]);
        size_t first_caption = layout->captions.count;
        for (size_t i = first; i < end; i++)
            if (filling->rounds[i] == round && cuts_across(moments[i].item))
                place_note(layout, moments[i].item, first_caption);
    }
    for (size_t i = first; i < end; i++)
        if (moments[i].item->kind == ITEM_FINDING)
            layout_add_caption(layout, moments[i].item);
}

/* The time that gets the usual gap: the median flight of a message, or else the median step. */
static double usual_time_ns(const struct timeline *timeline)
{
    ARRAY(int64_t) times = {0};
    FOR_EACH (const struct timeline_item, item, timeline->items)
        if (item->kind == ITEM_MESSAGE && item->at[PHASE_END].time_ns > item->at->time_ns)
            *ARRAY_PUSH(times) = item->at[PHASE_END].time_ns - item->at->time_ns;
    const struct moment *moments = timeline->moments.items;
    for (size_t i = times.count > 0 ? timeline->moments.count : 1; i < timeline->moments.count; i++)
        if (moments[i].at.time_ns > moments[i - 1].at.time_ns)
            *ARRAY_PUSH(times) = moments[i].at.time_ns - moments[i - 1].at.time_ns;
    if (times.count == 0)
        return 1;
    ARRAY_SORT(times, compare_first_numbers);
    int64_t median = times.items[(times.count - 1) / 2];
    free(times.items);
    return (double)median;
}

void layout_down(struct timeline_layout *layout, double top)
{
    const struct timeline *timeline = layout->timeline;
    const struct moment *moments = timeline->moments.items;
    struct filling filling = {layout, alloc_zeroed(timeline->pes.count + 1, sizeof(struct cursor)),
                              alloc_zeroed(timeline->moments.count + 1, sizeof(int))};
    /* Wider pictures need more height for their arrows to slope. */
    double usual_gap = USUAL_GAP + fmin(16, 3 * ((double)layout->column_count - 2));
    double points_per_ns = usual_gap / usual_time_ns(timeline);
    layout->top = layout->bottom = top;
    FOR_EACH (const struct timeline_item, item, timeline->items)
        if (item->fatal && timeline_is_earlier(timeline, *item->at))
            layout_column(layout, item->pe)->end_y = top;
    for (size_t first = 0, end = 0; first < timeline->moments.count; first = end) {
        int64_t time_ns = moments[first].at.time_ns;
        while (end < timeline->moments.count && moments[end].at.time_ns == time_ns)
            end++;
        double gap = first > 0 ? (double)(time_ns - moments[first - 1].at.time_ns) * points_per_ns
                     : timeline_starts_late(timeline) ? USUAL_GAP / 2
                                                      : 0;
        struct band band = {.time_ns = time_ns, .after_jump = gap > MAX_GAP};
        band.top = layout->bottom += round(band.after_jump ? MAX_GAP * 0.6 : fmax(gap, MIN_GAP));
        fill_instant(&filling, first, end);
        band.bottom = layout->bottom = fmax(layout->bottom, band.top + ROW_HEIGHT);
        *ARRAY_PUSH(layout->bands) = band;
    }
    layout->bottom += STUB_HEIGHT;
    free(filling.cursors);
    free(filling.rounds);
}

void layout_free(struct timeline_layout *layout)
{
    for (size_t i = 0; i < layout->timeline->items.count; i++)
        for (int phase = 0; phase < PHASE_COUNT; phase++)
            free(layout->places[i].row[phase]);
    for (size_t i = 0; i < layout->captions.count; i++) {
        free(layout->captions.items[i].lead);
        free(layout->captions.items[i].rest);
    }
    free(layout->captions.items);
    free(layout->bands.items);
    free(layout->places);
    free(layout->columns);
}
