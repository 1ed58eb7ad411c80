#include "viz/waits/graph.h"

#include "traces/imported.h"
#include "viz/names.h"
#include "viz/waits/cycles.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PES_UNASKED = 12, /* a run with more shows only PES_OF_MANY of them */
    PES_OF_MANY = 8,
    MAX_PES_WITH_ALL_EDGES = 4, /* of a run that did not hang, where everyone waits for everyone */
    MAX_NODES = 64,
    MAX_THREADS = 6, /* described for each PE */
    MAX_CYCLE_WORDS = 8
};

struct survey {
    struct wait_graph *graph;
    struct selection selection;
    bool hung;
    ARRAY(struct arc) arcs;
    size_t *components;
    pe_list shown;
};

/* A query for pe, peer, reason, total_ns and weight. */
static const char *define_relation(const struct survey *survey)
{
    if (survey->hung)
        return "SELECT b.pe, b.peer, reason, NULL AS total_ns, (reason <> 'collective') +"
               " (kind IS NOT 'finalize') AS weight FROM blocked b LEFT JOIN ops ON id = op";
    return TRACE_FORMAT(survey->selection.trace,
                        "SELECT pe, peer, reason, total(end_ns - start_ns) AS total_ns,"
                        " total(end_ns - start_ns) AS weight FROM window_waits t"
                        " WHERE end_ns > start_ns AND reason NOT IN ('compute', 'cost') AND %s"
                        " GROUP BY 1, 2, 3",
                        sql_unfolded(&survey->selection, "t.op"));
}

/* Keeps the relation's rows in the table wait_relation, as they are read several times. */
static void store_relation(struct survey *survey)
{
    const char *sql = TRACE_FORMAT(
        survey->selection.trace,
        "CREATE TEMP TABLE wait_relation AS SELECT * FROM (%s)"
        " WHERE pe BETWEEN 0 AND %d AND coalesce(peer, 0) BETWEEN 0 AND %d",
        define_relation(survey), survey->selection.pe_count - 1, survey->selection.pe_count - 1);
    TRACE_INTEGER(survey->selection.trace, "DROP TABLE IF EXISTS temp.wait_relation");
    TRACE_INTEGER(survey->selection.trace, sql);
}

static bool on_cycle(const struct survey *survey, int from, int to)
{
    return survey->hung && to >= 0 && survey->components[from] == survey->components[to];
}

/* Follows arcs that lie on cycles until a PE comes up again. */
static void describe_cycle(const struct survey *survey)
{
    size_t pe_count = (size_t)survey->selection.pe_count;
    const struct arc **onward = alloc_zeroed(pe_count, sizeof(const struct arc *));
    size_t start = pe_count;
    for (size_t i = survey->arcs.count; i-- > 0;) {
        const struct arc *arc = &survey->arcs.items[i];
        if (on_cycle(survey, (int)arc->from, (int)arc->to))
            onward[start = arc->from] = arc;
    }
    for (size_t i = 0; start < pe_count && i < pe_count; i++)
        start = onward[start]->to;
    if (start < pe_count) {
        size_t length = 1;
        for (size_t pe = onward[start]->to, first = start; pe != first; pe = onward[pe]->to) {
            start = pe < start ? pe : start;
            length++;
        }
        for (size_t i = 0, pe = start; i < length && i < MAX_CYCLE_WORDS; i++, pe = onward[pe]->to)
            text_format(&survey->graph->cycle, "PE %zu -> ", pe);
        if (length > MAX_CYCLE_WORDS)
            text_format(&survey->graph->cycle, "%zu more -> ", length - MAX_CYCLE_WORDS);
        text_format(&survey->graph->cycle, "PE %zu", start);
    }
    free((void *)onward);
}

static void find_cycles(struct survey *survey)
{
    struct rows rows = TRACE_SELECT(survey->selection.trace,
                                    "SELECT pe, peer FROM wait_relation WHERE peer IS NOT NULL");
    while (rows_next(&rows))
        *ARRAY_PUSH(survey->arcs) =
            (struct arc){(size_t)rows_integer(&rows, 0), (size_t)rows_integer(&rows, 1)};
    survey->components =
        cycles_find(survey->arcs.items, survey->arcs.count, (size_t)survey->selection.pe_count);
    describe_cycle(survey);
}

/* Of many PEs: those that crashed, then those waiting for more than a barrier, and their peers. */
static void choose_pes(struct survey *survey)
{
    const struct selection *selection = &survey->selection;
    for (size_t i = 0; i < selection->pes.count && i < MAX_NODES; i++)
        pe_list_insert(&survey->shown, selection->pes.items[i]);
    if (selection->pes.count > 0)
        return;
    size_t limit = selection->pe_count > MAX_PES_UNASKED ? PES_OF_MANY : MAX_PES_UNASKED;
    struct rows rows =
        TRACE_SELECT(selection->trace,
                     "SELECT pe, NULL, 1e30 AS weight FROM faults WHERE kind = 'crash' UNION ALL"
                     " SELECT pe, peer, weight FROM wait_relation UNION ALL"
                     " SELECT pe, NULL, -1 FROM pes ORDER BY weight DESC, pe");
    while (survey->shown.count < limit && rows_next(&rows))
        for (int column = 0; column < 2; column++)
            if (rows_integer(&rows, column) >= 0 &&
                rows_integer(&rows, column) < selection->pe_count)
                pe_list_insert(&survey->shown, (int)rows_integer(&rows, column));
    rows_close(&rows);
}

static void describe_blocked(struct text *words, struct trace *trace, int pe)
{
    enum {
        THREAD,
        OP,
        LINE,
        REASON,
        DESCRIPTION
    };
    struct rows rows = TRACE_SELECT(trace,
                                    "SELECT thread, op, line, reason, description FROM blocked"
                                    " WHERE pe = ? GROUP BY thread LIMIT ?",
                                    pe, MAX_THREADS);
    while (rows_next(&rows)) {
        if (rows_integer(&rows, THREAD) > 0)
            text_format(words, "T%" PRId64 ": ", rows_integer(&rows, THREAD));
        if (rows_is_null(&rows, OP))
            text_add_printable(words, rows_text(&rows, REASON));
        name_call(words, trace, rows_integer(&rows, OP));
        if (!rows_is_null(&rows, LINE))
            text_format(words, " (line %" PRId64 ")", rows_integer(&rows, LINE));
        text_add(words, "\n  ");
        const char *description = rows_text(&rows, DESCRIPTION);
        size_t first = words->length;
        text_add_printable(words, description);
        for (char *newline = words->bytes + first; (newline = strchr(newline, '\n'));)
            *newline = ' ';
        text_add(words, "\n");
    }
    int64_t crash_ns =
        TRACE_INTEGER(trace, "SELECT time_ns FROM faults WHERE kind = 'crash' AND pe = ?", pe);
    if (crash_ns >= 0)
        text_format(words, "crashed at %s\n", format_time((uint64_t)crash_ns).text);
    else if (words->length == 0)
        text_add(words, "  waits for nothing\n");
}

static void describe_totals(struct text *words, struct trace *trace, int pe)
{
    struct rows rows = TRACE_SELECT(trace,
                                    "SELECT reason, total(total_ns) FROM wait_relation WHERE pe = ?"
                                    " GROUP BY reason ORDER BY 2 DESC",
                                    pe);
    while (rows_next(&rows)) {
        text_add(words, "  ");
        text_add_printable(words, rows_text(&rows, 0));
        text_format(words, ": %s\n", format_time((uint64_t)rows_integer(&rows, 1)).text);
    }
    if (words->length == 0)
        text_add(words, "  never waits\n");
}

static struct wait_node *obtain_node(struct wait_graph *graph, int pe)
{
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (graph->nodes.items[i].pe == pe)
            return &graph->nodes.items[i];
    struct wait_node *node = ARRAY_PUSH(graph->nodes);
    *node = (struct wait_node){.pe = pe};
    return node;
}

static struct wait_edge *obtain_edge(struct wait_graph *graph, int from, int to)
{
    for (size_t i = 0; i < graph->edges.count; i++)
        if (graph->edges.items[i].from == from && graph->edges.items[i].to == to)
            return &graph->edges.items[i];
    struct wait_edge *edge = ARRAY_PUSH(graph->edges);
    *edge = (struct wait_edge){.from = from, .to = to};
    return edge;
}

static int node_of(const struct survey *survey, int pe)
{
    if (pe < 0)
        return ANY_PE;
    return pe_list_find(&survey->shown, pe) < survey->shown.count ? pe : OTHER_PES;
}

static void add_edge(struct survey *survey, const struct rows *row)
{
    int pe = (int)rows_integer(row, 0);
    int peer = (int)rows_integer(row, 1);
    enum wait_reason reason = ROWS_KIND(row, 2, wait_reason_names);
    int from = node_of(survey, pe);
    int to = node_of(survey, peer);
    bool is_within_pe = KIND_AMONG(reason, WAIT_JOIN, WAIT_MUTEX, WAIT_TEAM, WAIT_IDLE);
    if ((from == OTHER_PES && to < 0) || (to == ANY_PE && (is_within_pe || !survey->hung)))
        return;
    bool is_cyclic = on_cycle(survey, pe, peer);
    obtain_node(survey->graph, from)->on_cycle |= is_cyclic;
    obtain_node(survey->graph, to)->on_cycle |= is_cyclic;
    struct wait_edge *edge = obtain_edge(survey->graph, from, to);
    edge->on_cycle |= is_cyclic;
    if (edge->has_reason[reason])
        return;
    edge->has_reason[reason] = true;
    text_add(&edge->words, edge->words.length > 0 ? ", " : "");
    text_add_printable(&edge->words, rows_text(row, 2));
    if (!survey->hung && from >= 0 && to >= 0)
        text_format(&edge->words, " %s", format_time((uint64_t)rows_integer(row, 3)).text);
}

static bool shows_every_edge(const struct survey *survey)
{
    return survey->hung || survey->selection.pe_count <= MAX_PES_WITH_ALL_EDGES;
}

static void add_edges(struct survey *survey)
{
    struct rows rows =
        TRACE_SELECT(survey->selection.trace,
                     "SELECT * FROM wait_relation WHERE ? OR (pe, peer) IN (SELECT pe, peer FROM"
                     " (SELECT pe, peer, max(sum_ns) FROM"
                     " (SELECT pe, peer, total(total_ns) AS sum_ns FROM wait_relation"
                     " WHERE peer IS NOT NULL GROUP BY pe, peer) GROUP BY pe)) ORDER BY pe, peer",
                     shows_every_edge(survey));
    while (rows_next(&rows))
        add_edge(survey, &rows);
}

static void describe_run(const struct survey *survey)
{
    struct wait_graph *graph = survey->graph;
    struct trace *trace = survey->selection.trace;
    graph->title = name_run(trace);
    struct rows rows = TRACE_SELECT(trace, "SELECT kind, time_ns FROM findings"
                                           " WHERE kind IN ('deadlock', 'livelock')");
    if (survey->hung && rows_next(&rows))
        text_format(&graph->subtitle, "Who waits for whom in the %s at %s.", rows_text(&rows, 0),
                    format_time((uint64_t)rows_integer(&rows, 1)).text);
    else if (!survey->hung)
        text_format(&graph->subtitle,
                    "Nothing hung. This is how long each PE waited in all, and for whom%s.",
                    shows_every_edge(survey) ? "" : " the longest");
    rows_close(&rows);
    graph->hidden_count = survey->selection.pe_count - (int)survey->shown.count;
    if (graph->hidden_count > 0)
        text_format(&graph->subtitle, " It shows %zu of %d PEs; --pes chooses others.",
                    survey->shown.count, survey->selection.pe_count);
}

struct wait_graph wait_graph_read(struct trace *trace, const struct view_options *options)
{
    struct wait_graph graph = {.title = ""};
    struct survey survey = {.graph = &graph,
                            .hung = TRACE_INTEGER(trace, "SELECT 1 FROM blocked") == 1};
    if (trace_check_has_times(trace, "the waits view") &&
        selection_make(&survey.selection, trace, options)) {
        store_relation(&survey);
        find_cycles(&survey);
        choose_pes(&survey);
        for (size_t i = 0; i < survey.shown.count; i++)
            (survey.hung ? describe_blocked : describe_totals)(
                &obtain_node(&graph, survey.shown.items[i])->words, trace, survey.shown.items[i]);
        add_edges(&survey);
        describe_run(&survey);
    }
    free(survey.arcs.items);
    free(survey.components);
    free(survey.shown.items);
    return graph;
}

void wait_graph_free(struct wait_graph *graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++)
        text_free(&graph->nodes.items[i].words);
    for (size_t i = 0; i < graph->edges.count; i++)
        text_free(&graph->edges.items[i].words);
    free(graph->nodes.items);
    free(graph->edges.items);
    text_free(&graph->subtitle);
    text_free(&graph->cycle);
}
