#include "viz/traffic/tally.h"

#include "viz/names.h"

#include <stdlib.h>

static void add_load(struct load *sum, struct load load)
{
    sum->messages += load.messages;
    sum->bytes += load.bytes;
}

static void rank_pair(struct tally *tally, struct pair pair)
{
    tally->pair_count += pair.load.messages > 0;
    for (size_t i = 0; i < BUSIEST_PAIRS; i++) {
        struct pair rival = tally->busiest[i];
        if (pair.load.messages <= rival.load.messages)
            continue;
        for (size_t k = BUSIEST_PAIRS - 1; k > i; k--)
            tally->busiest[k] = tally->busiest[k - 1];
        tally->busiest[i] = pair;
        return;
    }
}

static struct rows select_totals(const struct selection *selection)
{
    const char *unfolded = sql_unfolded(selection, "t.op");
    const char *sql = TRACE_FORMAT(
        selection->trace,
        "SELECT src, dst, kind, count(*), total(bytes) FROM (SELECT src, dst, kind, bytes"
        " FROM window_messages t WHERE sent_ns >= ? AND %s UNION ALL"
        " SELECT iif(inward, peer, pe), iif(inward, pe, peer), kind, amount FROM (SELECT *,"
        " %s AS inward FROM window_marks t WHERE kind = 'local_copy' AND %s)) GROUP BY 1, 2, 3",
        unfolded, SQL_COPY_IS_INWARD, unfolded);
    return TRACE_SELECT(selection->trace, sql, selection->window.from_ns);
}

static void count_messages(struct tally *tally, const struct selection *selection)
{
    struct pair pair = {0};
    struct rows rows = select_totals(selection);
    while (rows_next(&rows)) {
        int src = (int)rows_integer(&rows, 0);
        int dst = (int)rows_integer(&rows, 1);
        const char *kind = rows_text(&rows, 2);
        struct load load = {(uint64_t)rows_integer(&rows, 3), (uint64_t)rows_integer(&rows, 4)};
        size_t row = pe_list_find(&tally->pes, src);
        size_t column = pe_list_find(&tally->pes, dst);
        if (row == tally->pes.count || column == tally->pes.count ||
            !selection_has_kind(selection, "message", kind))
            continue;
        if (src != pair.src || dst != pair.dst) {
            rank_pair(tally, pair);
            pair = (struct pair){.src = src, .dst = dst};
        }
        enum drawn_look look =
            kind_named(kind, mark_names, MARK_COUNT) == MARK_LOCAL_COPY
                ? LOOK_LOCAL_COPY
                : look_of_message(kind_named(kind, message_kind_names, MESSAGE_KIND_COUNT));
        struct traffic_cell *cell =
            &tally->cells[row / tally->group_size * tally->side + column / tally->group_size];
        cell->messages[look] += load.messages;
        add_load(&cell->total, load);
        add_load(&pair.load, load);
        add_load(&tally->kinds[look], load);
        add_load(&tally->total, load);
    }
    rank_pair(tally, pair);
}

static void describe(struct tally *tally, const struct selection *selection)
{
    struct text *subtitle = &tally->subtitle;
    tally->title = name_run(selection->trace);
    text_format(subtitle, "%s\n%s with %s, along %s", name_settings(selection->trace),
                format_count(tally->total.messages, "message").text,
                format_size(tally->total.bytes).text,
                format_count(tally->pair_count, "route").text);
    if (selection->folds_start || selection->folds_end)
        text_format(subtitle, "; --unfold adds %s%s%s", selection->folds_start ? "start-up" : "",
                    selection->folds_start && selection->folds_end ? " and " : "",
                    selection->folds_end ? "shut-down" : "");
}

struct tally tally_read(struct trace *trace, const struct view_options *options, size_t max_side)
{
    struct tally tally = {.title = "", .group_size = 1};
    struct selection selection;
    if (selection_make(&selection, trace, options)) {
        for (int pe = 0; pe < selection.pe_count; pe++)
            if (selection_has_pe(&selection, pe))
                *ARRAY_PUSH(tally.pes) = pe;
        while (tally.pes.count > tally.group_size * max_side)
            tally.group_size *= 2;
        tally.side = (tally.pes.count + tally.group_size - 1) / tally.group_size;
        tally.cells = alloc_zeroed(tally.side * tally.side, sizeof *tally.cells);
        count_messages(&tally, &selection);
        if (tally.total.messages == 0) {
            selection.folds_start = selection.folds_end = false;
            count_messages(&tally, &selection);
        }
        describe(&tally, &selection);
    }
    return tally;
}

void tally_free(struct tally *tally)
{
    text_free(&tally->subtitle);
    free(tally->pes.items);
    free(tally->cells);
}
