/*
 * Each table is read until it alone has filled the timeline, and later tables only up to there.
 * The events of all tables are then merged by seq, and cut once more.
 */
#include "viz/timeline/read.h"

#include "model/arithmetic.h"
#include "viz/timeline/fold.h"
#include "viz/timeline/sources.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_RUN = 4, /* rows of key events or stores in a row; the last then stands for the rest */
    MAX_LATER_FINDINGS = 3,
    UNDER_WAY_PER_EVENT = 16 /* bounds the rows that are read for having begun earlier */
};

struct timeline_reading {
    struct timeline *timeline;
    const struct selection *selection;
    size_t max_events;
    struct instant cut; /* nothing is shown from here on */
};

/* Like rows that follow each other. */
struct like_rows {
    int64_t pe, time_ns, op, last_seq, length;
    int64_t folded; /* how many the last item stands for */
    enum key_event event;
};

static void item_free(struct timeline_item *item)
{
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        free(item->words[phase]);
    free(item->detail);
    free(item->caption);
    free(item->calls.pes.items);
}

static struct rows select_rows(const struct timeline_reading *reading, enum item_kind kind,
                               bool windowed)
{
    const struct item_source *source = &sources[kind];
    const struct selection *selection = reading->selection;
    const char *word = source->word ? source->word : "''";
    const char *pe = kind == ITEM_MESSAGE ? "src" : "pe";
    struct text sql = {0};
    text_format(&sql, "SELECT id, seq, %s, %s, %s FROM %s%s t WHERE coalesce(%s >= ?, 1)", pe, word,
                source->columns, windowed ? "window_" : "", source->table,
                source->last_seq ? source->last_seq : "seq");
    if (kind != ITEM_FINDING)
        text_format(&sql, " AND %s AND (%s OR %s)", sql_of_kind(selection, word, source->category),
                    sql_among(selection->trace, pe, &reading->timeline->pes),
                    sql_among(selection->trace, kind == ITEM_MESSAGE ? "dst" : pe,
                              &reading->timeline->pes));
    if (source->foldable)
        text_format(&sql, " AND %s", sql_unfolded(selection, source->foldable));
    struct rows rows = TRACE_SELECT(selection->trace, sql.bytes,
                                    windowed ? reading->timeline->from.seq : reading->cut.seq);
    text_free(&sql);
    return rows;
}

static char *printable_words(const struct timeline_item *item, const char *words)
{
    struct text text = {0};
    if (item->thread > 0 && item->kind != ITEM_MESSAGE)
        text_format(&text, "T%d: ", item->thread);
    text_add_printable(&text, words);
    return text.bytes ? text.bytes : alloc_string("");
}

static bool read_item(const struct timeline_reading *reading, enum item_kind kind,
                      const struct rows *row, struct timeline_item *item)
{
    *item = (struct timeline_item){
        .kind = kind,
        .id = rows_integer(row, COLUMN_ID),
        .pe = (int)rows_integer(row, COLUMN_PE),
        .thread = (int)rows_integer(row, COLUMN_THREAD),
        .peer = NOBODY,
        .at = {{rows_integer(row, COLUMN_SEQ), rows_integer(row, COLUMN_TIME)},
               {NEVER, 0},
               {NEVER, 0}}};
    if (item->at->seq < 0 || item->at->time_ns < 0)
        return trace_damaged(row->trace, "an event has no time");
    struct text words = {0};
    bool is_shown = sources[kind].describe(reading->selection, row, item, &words);
    item->words[PHASE_START] = printable_words(item, text_string(&words));
    text_free(&words);
    char *outcome = item->words[PHASE_END];
    if (outcome)
        item->words[PHASE_END] = printable_words(item, outcome);
    free(outcome);
    if (!is_shown)
        item_free(item);
    return is_shown;
}

/* Returns whether the row has become part of the latest item. */
static bool joins_run(struct like_rows *run, struct timeline *timeline, enum item_kind kind,
                      const struct rows *row)
{
    if (kind != ITEM_KEY && kind != ITEM_STORE)
        return false;
    enum key_event event = ROWS_KIND(row, COLUMN_WORD, key_event_names);
    int64_t seq = rows_integer(row, COLUMN_SEQ);
    bool follows = run->pe == rows_integer(row, COLUMN_PE) &&
                   run->time_ns == rows_integer(row, COLUMN_TIME) &&
                   run->op == rows_integer(row, COLUMN_OP) && run->event == event &&
                   (kind == ITEM_KEY || run->last_seq == seq - 1);
    if (!follows) {
        *run = (struct like_rows){rows_integer(row, COLUMN_PE), rows_integer(row, COLUMN_TIME),
                                  rows_integer(row, COLUMN_OP), .event = event};
    }
    run->last_seq = seq;
    int64_t merged =
        kind == ITEM_STORE
            ? TRACE_INTEGER(row->trace, "SELECT count FROM merged_stores WHERE seq = ?", seq)
            : -1;
    int64_t count = merged > 0 && merged <= INT64_MAX / 2 - run->folded ? merged : 1;
    run->folded = run->length < MAX_RUN ? count : run->folded + count;
    if (run->length < MAX_RUN)
        return false;
    struct timeline_item *last = &timeline->items.items[timeline->items.count - 1];
    free(last->words[PHASE_START]);
    last->words[PHASE_START] = string_format("and %" PRId64 " more like that", run->folded);
    return true;
}

static void read_source(struct timeline_reading *reading, enum item_kind kind)
{
    struct timeline *timeline = reading->timeline;
    struct rows rows = select_rows(reading, kind, true);
    struct like_rows run = {0};
    size_t shown = 0;
    size_t under_way = 0;
    while (rows_next(&rows) && rows_integer(&rows, COLUMN_SEQ) < reading->cut.seq) {
        struct instant start = {rows_integer(&rows, COLUMN_SEQ), rows_integer(&rows, COLUMN_TIME)};
        bool is_earlier = timeline_is_earlier(timeline, start);
        struct timeline_item item;
        if ((is_earlier && under_way++ / UNDER_WAY_PER_EVENT > reading->max_events) ||
            joins_run(&run, timeline, kind, &rows) || !read_item(reading, kind, &rows, &item))
            continue;
        if (item.look == LOOK_FOLDED && fold_call(timeline, &item)) {
            item_free(&item);
            continue;
        }
        *ARRAY_PUSH(timeline->items) = item;
        run.length++;
        if (!is_earlier && ++shown > reading->max_events)
            reading->cut = start;
    }
    rows_close(&rows);
    if (shown > reading->max_events)
        trace_set_window(rows.trace,
                         (struct window){reading->selection->window.from_ns, reading->cut.time_ns});
}

static int compare_moments(const void *first, const void *second)
{
    const struct moment *a = first;
    const struct moment *b = second;
    return ORDER_THEN(ORDER_OF(a->at.seq, b->at.seq),
                      ORDER_THEN(ORDER_OF(a->item, b->item), ORDER_OF(a->phase, b->phase)));
}

static void list_moments(const struct timeline_reading *reading)
{
    struct timeline *timeline = reading->timeline;
    timeline->moments.count = 0;
    FOR_EACH (const struct timeline_item, item, timeline->items)
        for (int phase = 0; phase < PHASE_COUNT; phase++) {
            struct instant at = item->at[phase];
            if (at.seq != NEVER && at.seq < reading->cut.seq &&
                !timeline_is_earlier(timeline, at) &&
                at.time_ns <= reading->selection->window.to_ns)
                *ARRAY_PUSH(timeline->moments) = (struct moment){at, item, (enum phase)phase};
        }
    ARRAY_SORT(timeline->moments, compare_moments);
}

size_t timeline_count_before_cut(const struct moment *moments, size_t count, int64_t next_ns)
{
    size_t end = count;
    while (end > 0 && moments[end - 1].at.time_ns == next_ns)
        end--;
    return end > count / 2 ? end : count;
}

static void choose_cut(struct timeline_reading *reading)
{
    const struct moment *moments = reading->timeline->moments.items;
    size_t count = reading->timeline->moments.count;
    if (count > reading->max_events)
        reading->cut = moments[count = reading->max_events].at;
    size_t end = timeline_count_before_cut(moments, count, reading->cut.time_ns);
    if (end < count)
        reading->cut = moments[end].at;
}

static void drop_items_beyond_cut(const struct timeline_reading *reading)
{
    struct timeline *timeline = reading->timeline;
    size_t kept = 0;
    FOR_EACH (struct timeline_item, item, timeline->items)
        if (item->at->seq < reading->cut.seq)
            timeline->items.items[kept++] = *item;
        else
            item_free(item);
    timeline->items.count = kept;
}

static void read_later_findings(const struct timeline_reading *reading)
{
    struct timeline *timeline = reading->timeline;
    struct rows rows = select_rows(reading, ITEM_FINDING, false);
    struct timeline_item item;
    while (timeline->later_findings.count < MAX_LATER_FINDINGS && rows_next(&rows))
        if (read_item(reading, ITEM_FINDING, &rows, &item))
            *ARRAY_PUSH(timeline->later_findings) = item;
    rows_close(&rows);
}

void timeline_read(struct timeline *timeline, const struct selection *selection, size_t max_events)
{
    struct timeline_reading reading = {timeline, selection, max_events, {INT64_MAX, INT64_MAX}};
    trace_set_window(selection->trace, selection->window);
    for (int kind = 0; kind < ITEM_KIND_COUNT; kind++)
        if (kind != ITEM_TRANSITION || selection_names(selection, sources[kind].category))
            read_source(&reading, (enum item_kind)kind);
    list_moments(&reading);
    choose_cut(&reading);
    drop_items_beyond_cut(&reading);
    list_moments(&reading);
    timeline->cut = reading.cut.seq == INT64_MAX ? (struct instant){0} : reading.cut;
    if (!timeline->bare)
        read_later_findings(&reading);
}

void timeline_forget(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->items.count; i++)
        item_free(&timeline->items.items[i]);
    for (size_t i = 0; i < timeline->later_findings.count; i++)
        item_free(&timeline->later_findings.items[i]);
    timeline->items.count = timeline->later_findings.count = timeline->moments.count = 0;
}
