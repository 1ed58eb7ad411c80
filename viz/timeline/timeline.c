/* Choosing what a timeline shows, and saying what it leaves out. */
#include "viz/names.h"
#include "viz/timeline/read.h"

#include "traces/imported.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    DEFAULT_MAX_EVENTS = 400,
    MAX_PES_UNASKED = 10, /* a run with more shows only PES_OF_MANY of them */
    MAX_BARE_PES = 32,    /* likewise for the player, which scrolls to the PE that acts */
    PES_OF_MANY = 6,
    CALLS_SURVEYED = 2000, /* for choosing them, besides a few calls of each PE */
    MAX_COLUMNS = 128
};

/* The query gives pairs of PEs. Its parameters, if any, are the ids of the window's early calls. */
static void add_pes(struct timeline *timeline, const struct selection *selection, const char *sql)
{
    int64_t first = trace_first_id_from(selection->trace, "ops", selection->window.from_ns);
    struct rows rows = TRACE_SELECT(selection->trace, sql, first,
                                    first + 4 * selection->pe_count + CALLS_SURVEYED);
    while (timeline->pes.count < PES_OF_MANY && rows_next(&rows))
        for (int column = 0; column < 2 && timeline->pes.count < PES_OF_MANY; column++) {
            int64_t pe = rows_integer(&rows, column);
            if (pe >= 0 && pe < selection->pe_count)
                pe_list_insert(&timeline->pes, (int)pe);
        }
    rows_close(&rows);
}

/* Of many PEs, those with a finding or a fault, then the first to speak, then the lowest. */
static bool choose_pes(struct timeline *timeline, const struct selection *selection)
{
    if (selection->pes.count > MAX_COLUMNS)
        return problem_set(selection->trace->problem, STATUS_BAD_INPUT,
                           "a timeline has room for %d PEs, and --pes names %zu; --view traffic "
                           "shows any number",
                           MAX_COLUMNS, selection->pes.count);
    for (size_t i = 0; i < selection->pes.count; i++)
        pe_list_insert(&timeline->pes, selection->pes.items[i]);
    if (selection->pes.count > 0)
        return true;
    if (selection->pe_count <= (timeline->bare ? MAX_BARE_PES : MAX_PES_UNASKED)) {
        for (int pe = 0; pe < selection->pe_count; pe++)
            pe_list_insert(&timeline->pes, pe);
        return true;
    }
    add_pes(timeline, selection,
            "SELECT pe, (SELECT peer FROM ops WHERE id = f.op) FROM findings f"
            " UNION ALL SELECT pe, NULL FROM faults UNION ALL SELECT pe, NULL FROM notes");
    add_pes(timeline, selection,
            "SELECT pe, peer FROM ops WHERE id BETWEEN ? AND ? AND peer <> pe ORDER BY pe");
    add_pes(timeline, selection, "SELECT pe, NULL FROM pes");
    text_format(&timeline->advice,
                "This shows %zu of %d PEs. Choose others with --pes, such as "
                "--pes 0,%d..%d, or see all with --view traffic.\n",
                timeline->pes.count, selection->pe_count, selection->pe_count - 3,
                selection->pe_count - 1);
    return true;
}

/* The start of the last call before an event, from which on a window is sure to hold it. */
static int64_t time_before(struct trace *trace, int64_t seq)
{
    int64_t low = 0;
    for (int64_t high = TRACE_INTEGER(trace, "SELECT max(id) FROM ops"); low < high;) {
        int64_t middle = high - (high - low) / 2;
        if (TRACE_INTEGER(trace, "SELECT seq FROM ops WHERE id = ?", middle) <= seq)
            low = middle;
        else
            high = middle - 1;
    }
    return TRACE_INTEGER(trace, "SELECT start_ns FROM ops WHERE id = ?", low);
}

/* Whether it holds anything but PEs entering a folded shut-down. */
static bool has_substance(const struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->items.count; i++)
        if (timeline->items.items[i].kind != ITEM_OP || timeline->items.items[i].look != LOOK_ASIDE)
            return true;
    return timeline->cut.seq != 0;
}

static void describe_start(struct timeline *timeline, const struct selection *selection)
{
    if (timeline->items.count == 0)
        text_add(&timeline->before, "nothing that was asked for happens here");
    else if (timeline_starts_late(timeline))
        text_add(&timeline->before, "earlier events are not shown");
    else if (selection->folds_start)
        text_format(&timeline->before, "start-up%s%s",
                    TRACE_INTEGER(selection->trace, "SELECT value = 'allgather' FROM run"
                                                    " WHERE key = 'exchange'") == 1
                        ? ", in which all keys are exchanged"
                        : "",
                    timeline->bare ? "" : ": --unfold shows it");
}

static void advise_from(struct text *advice, int64_t time_ns)
{
    bool is_round = time_ns % 1000 == 0;
    text_format(advice, "--from %" PRId64 "%s", is_round ? time_ns / 1000 : time_ns,
                is_round ? "us" : "ns");
}

/* Half a picture's worth of time before a finding is likely to fit into one picture with it. */
static void advise_on_finding(struct timeline *timeline)
{
    if (timeline->later_findings.count == 0 || timeline->moments.count == 0)
        return;
    const struct timeline_item *finding = timeline->later_findings.items;
    int64_t lead_ns = (timeline->cut.time_ns - timeline->moments.items->at.time_ns) / 2;
    if (lead_ns < 0 || finding->at->time_ns - lead_ns <= timeline->cut.time_ns)
        return;
    text_add(&timeline->advice, "See what leads up to the finding with ");
    advise_from(&timeline->advice, finding->at->time_ns - lead_ns);
    text_add(&timeline->advice, ".\n");
}

static void describe_cut(struct timeline *timeline, int64_t end_ns)
{
    size_t count = timeline->moments.count;
    struct instant cut = timeline->cut;
    if (timeline->has_times) {
        text_format(&timeline->after, "the run goes on until %s",
                    format_time((uint64_t)end_ns).text);
        text_format(&timeline->advice, "This part ends at %s. See the next with ",
                    format_time((uint64_t)cut.time_ns).text);
    } else {
        text_add(&timeline->after, "the log goes on");
        text_add(&timeline->advice, "See the next part with ");
    }
    if (count > 0 && timeline->moments.items[count - 1].at.time_ns == cut.time_ns)
        text_format(&timeline->advice, "--from-event %" PRId64, cut.seq);
    else
        advise_from(&timeline->advice, cut.time_ns);
    text_format(&timeline->advice, ", fit in more with --max-events, or filter with --pes%s.\n",
                timeline->has_times ? ", --kinds and --to" : " and --kinds");
    advise_on_finding(timeline);
}

static void describe_end(struct timeline *timeline, const struct selection *selection)
{
    int64_t end_ns = TRACE_INTEGER(selection->trace, "SELECT value FROM run WHERE key = 'time_ns'");
    bool has_folded_end = false;
    for (size_t i = 0; i < timeline->items.count; i++)
        has_folded_end |= timeline->items.items[i].folded;
    if (timeline->cut.seq != 0)
        describe_cut(timeline, end_ns);
    else if (selection->window.to_ns < end_ns)
        text_format(&timeline->after, "the run goes on until %s",
                    format_time((uint64_t)end_ns).text);
    else if (selection->window.from_ns > end_ns)
        text_format(&timeline->after, "the run ended at %s", format_time((uint64_t)end_ns).text);
    else if (has_folded_end)
        text_add(&timeline->after, "shut-down");
}

static void find_others(struct timeline *timeline)
{
    FOR_EACH (struct timeline_item, item, timeline->items) {
        bool is_hidden = timeline_column_of(timeline, item->pe) == timeline->pes.count;
        if (item->kind == ITEM_FINDING && is_hidden)
            item->pe = NOBODY;
        else if (item->kind == ITEM_MESSAGE || item->look == LOOK_LOCAL_COPY)
            timeline->has_others |=
                is_hidden || timeline_column_of(timeline, item->peer) == timeline->pes.count;
    }
}

static bool has_band(const struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->moments.count; i++)
        if (timeline->moments.items[i].item->look == LOOK_FOLDED)
            return true;
    return false;
}

/* The player steps through every message, and a user who names kinds wants to see them. */
static bool should_fold_unasked(const struct timeline *timeline, const struct view_options *options)
{
    return options->collectives == FOLD_IF_LONG && timeline->cut.seq != 0 && !options->bare &&
           !options->unfold && !options->kinds;
}

static void fill(struct timeline *timeline, struct selection *selection,
                 const struct view_options *options)
{
    size_t max_events = options->max_events ? options->max_events : DEFAULT_MAX_EVENTS;
    selection->folds_collectives = options->collectives == FOLD_ALWAYS;
    if (timeline->from.seq > 0) {
        int64_t time_ns = time_before(selection->trace, timeline->from.seq);
        if (time_ns > selection->window.from_ns)
            selection->window.from_ns = time_ns;
    }
    timeline_read(timeline, selection, max_events);
    if (!has_substance(timeline) && (selection->folds_start || selection->folds_end)) {
        timeline_forget(timeline);
        selection->folds_start = selection->folds_end = false;
        timeline_read(timeline, selection, max_events);
    }
    if (should_fold_unasked(timeline, options)) {
        timeline_forget(timeline);
        selection->folds_collectives = true;
        timeline_read(timeline, selection, max_events);
        if (has_band(timeline))
            text_add(&timeline->advice,
                     "Collectives are folded; --collectives unfold shows their messages.\n");
    }
    find_others(timeline);
    timeline->title = name_run(selection->trace);
    timeline->subtitle = name_settings(selection->trace);
    describe_start(timeline, selection);
    describe_end(timeline, selection);
}

struct timeline *timeline_load(struct trace *trace, const struct view_options *options)
{
    struct timeline *timeline = alloc_zeroed(1, sizeof *timeline);
    timeline->bare = options->bare;
    timeline->has_times = !trace_is_imported(trace);
    timeline->from = (struct instant){options->from_seq, options->from_ns};
    struct selection selection;
    if (selection_make(&selection, trace, options) && choose_pes(timeline, &selection))
        fill(timeline, &selection, options);
    if (trace->problem->status == STATUS_OK)
        return timeline;
    timeline_free(timeline);
    return NULL;
}

void timeline_free(struct timeline *timeline)
{
    if (!timeline)
        return;
    timeline_forget(timeline);
    text_free(&timeline->before);
    text_free(&timeline->after);
    text_free(&timeline->advice);
    free(timeline->pes.items);
    free(timeline->items.items);
    free(timeline->moments.items);
    free(timeline->later_findings.items);
    free(timeline);
}

const char *timeline_advice(const struct timeline *timeline)
{
    return text_string(&timeline->advice);
}
