/* The timeline as text: a line for each event, with a narrow sketch of the lifelines. */
#include "viz/timeline/items.h"

#include <stdlib.h>
#include <string.h>

enum {
    TIME_WIDTH = 10
};

struct sketch {
    const struct timeline *timeline;
    struct text *text;
    size_t column_count, pitch;
    char *line;
    int *waiting, *computing; /* how many threads of each PE are */
    bool *dead;
};

static size_t sketch_width(const struct sketch *sketch)
{
    return (sketch->column_count - 1) * sketch->pitch + 1;
}

static void draw_lifelines(struct sketch *sketch)
{
    memset(sketch->line, ' ', sketch_width(sketch));
    for (size_t i = 0; i < sketch->column_count; i++) {
        char stroke = '|';
        if (sketch->dead[i])
            stroke = ' ';
        else if (sketch->computing[i] > 0)
            stroke = '#';
        else if (sketch->waiting[i] > 0)
            stroke = ':';
        sketch->line[i * sketch->pitch] = stroke;
    }
}

static void draw_arrow(struct sketch *sketch, const struct moment *moment)
{
    const struct timeline_item *item = moment->item;
    size_t from = timeline_column_of(sketch->timeline, item->inward ? item->peer : item->pe);
    size_t to = timeline_column_of(sketch->timeline, item->inward ? item->pe : item->peer);
    if (from == to || moment->phase == PHASE_HANDLED)
        return;
    size_t left = (from < to ? from : to) * sketch->pitch + 1;
    size_t right = (from < to ? to : from) * sketch->pitch - 1;
    if (moment->phase == PHASE_START)
        memset(sketch->line + left, item->kind == ITEM_MESSAGE ? '-' : '=', right - left + 1);
    const char *heads = item->lost ? "xx" : "<>";
    sketch->line[from < to ? right : left] = heads[from < to];
}

static void draw_band(struct sketch *sketch, const pe_list *pes)
{
    memset(sketch->line, '=', sketch_width(sketch));
    for (size_t i = 0; i < pes->count; i++)
        sketch->line[timeline_column_of(sketch->timeline, pes->items[i]) * sketch->pitch] = '*';
}

static void track_state(struct sketch *sketch, const struct timeline_item *item, int change)
{
    size_t column = timeline_column_of(sketch->timeline, item->pe);
    if (item->kind == ITEM_WAIT)
        (item->look == LOOK_COMPUTE ? sketch->computing : sketch->waiting)[column] += change;
    sketch->dead[column] |= item->fatal;
}

/* Lines after the first are indented to stay clear of the sketch. */
static void add_lines(struct sketch *sketch, const char *string)
{
    for (; *string; string++) {
        text_add_bytes(sketch->text, string, 1);
        if (*string == '\n') {
            draw_lifelines(sketch);
            text_format(sketch->text, "%*s  %s    ", TIME_WIDTH, "", sketch->line);
        }
    }
}

static void add_message_words(struct text *words, const struct moment *moment)
{
    const struct timeline_item *item = moment->item;
    if (moment->phase == PHASE_START)
        text_format(words, "sends %s to PE %d%s", item->words[PHASE_START], item->peer,
                    item->lost ? ", which is lost" : "");
    else
        text_format(words, "%s arrives from PE %d%s", item->words[PHASE_START], item->pe,
                    item->unhandled ? ", and lies unhandled" : "");
}

static void add_words(struct text *words, const struct moment *moment)
{
    const struct timeline_item *item = moment->item;
    if (item->kind == ITEM_MESSAGE && moment->phase != PHASE_HANDLED)
        add_message_words(words, moment);
    else if (item->caption)
        text_format(words, "%s%s", item->kind == ITEM_NOTE ? "note: " : "", item->caption);
    else if (item->words[moment->phase])
        text_add(words, item->words[moment->phase]);
    if (item->detail && !item->caption && moment->phase == PHASE_START)
        text_format(words, " (%s)", item->detail);
}

static void write_event(struct sketch *sketch, const struct moment *moment, const char *time,
                        const char *words)
{
    const struct timeline_item *item = moment->item;
    int pe = moment_pe(moment);
    draw_lifelines(sketch);
    if (item->kind == ITEM_MESSAGE || item->look == LOOK_LOCAL_COPY)
        draw_arrow(sketch, moment);
    if (item->look == LOOK_FOLDED)
        draw_band(sketch, &item->calls.pes);
    if (pe != NOBODY)
        sketch->line[timeline_column_of(sketch->timeline, pe) * sketch->pitch] =
            item->look == LOOK_FINDING || item->look == LOOK_FAULT ? '!' : '*';
    text_format(sketch->text, "%*s  %s  ", TIME_WIDTH, time, sketch->line);
    if (pe != NOBODY)
        text_format(sketch->text, "PE %d: ", pe);
    add_lines(sketch, words);
    text_add(sketch->text, "\n");
}

static void write_events(struct sketch *sketch)
{
    const struct timeline *timeline = sketch->timeline;
    for (size_t i = 0; i < timeline->items.count; i++)
        if (timeline_is_earlier(timeline, timeline->items.items[i].at[PHASE_START]) &&
            !timeline_is_earlier(timeline, timeline->items.items[i].at[PHASE_END]))
            track_state(sketch, &timeline->items.items[i], 1);

    struct text words = {0};
    int64_t written_ns = -1;
    FOR_EACH (const struct moment, moment, timeline->moments) {
        track_state(sketch, moment->item, moment->phase == PHASE_START ? 1 : -1);
        text_clear(&words);
        add_words(&words, moment);
        if (words.length == 0)
            continue;
        int64_t time_ns = moment->at.time_ns;
        write_event(sketch, moment,
                    time_ns == written_ns || !timeline->has_times
                        ? ""
                        : format_time((uint64_t)time_ns).text,
                    text_string(&words));
        written_ns = time_ns;
    }
    text_free(&words);
}

static void write_header(const struct sketch *sketch)
{
    const struct timeline *timeline = sketch->timeline;
    text_format(sketch->text, "%*s", TIME_WIDTH + 2, "PE ");
    for (size_t i = 0; i < timeline->pes.count; i++)
        text_format(sketch->text, "%-*d", i + 1 < sketch->column_count ? (int)sketch->pitch : 0,
                    timeline->pes.items[i]);
    text_add(sketch->text, timeline->has_others ? "others\n" : "\n");
}

static void write_strip(struct text *text, const struct text *words)
{
    if (words->length > 0)
        text_format(text, "%*s  (%s)\n", TIME_WIDTH, "", text_string(words));
}

void timeline_write(const struct timeline *timeline, struct text *text)
{
    size_t slots = timeline->pes.count + 1;
    bool has_long_numbers = timeline->pes.items[timeline->pes.count - 1] > 999;
    struct sketch sketch = {.timeline = timeline,
                            .text = text,
                            .column_count = timeline->pes.count + timeline->has_others,
                            .pitch = timeline->pes.count <= 4 || has_long_numbers ? 6 : 4,
                            .waiting = alloc_zeroed(slots, sizeof(int)),
                            .computing = alloc_zeroed(slots, sizeof(int)),
                            .dead = alloc_zeroed(slots, sizeof(bool))};
    sketch.line = alloc_zeroed(sketch_width(&sketch) + 1, 1);

    text_format(text, "%s\n%s\n\n", timeline->title, timeline->subtitle);
    write_header(&sketch);
    write_strip(text, &timeline->before);
    write_events(&sketch);
    write_strip(text, &timeline->after);
    for (size_t i = 0; i < timeline->later_findings.count; i++)
        text_format(text, "\n%s\n", timeline->later_findings.items[i].caption);
    if (timeline->advice.length > 0)
        text_format(text, "\n%s", text_string(&timeline->advice));

    free(sketch.line);
    free(sketch.waiting);
    free(sketch.computing);
    free(sketch.dead);
}
