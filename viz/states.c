#include "viz/canvas/graph.h"
#include "viz/names.h"
#include "viz/selection.h"
#include "viz/view.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct table_row {
    int64_t id, count;
    const char *machine, *from, *event, *action, *to; /* printable */
};

/* The rules of one machine follow each other. */
struct tables {
    ARRAY(struct table_row) rules;
    const char *title;
    struct text summary;
};

static const char *copy_column(const struct rows *rows, int column)
{
    return trace_keep(rows->trace, string_printable(rows_text(rows, column)));
}

static struct rows select_rules(const struct selection *selection)
{
    struct trace *trace = selection->trace;
    const char *sql =
        TRACE_FORMAT(trace,
                     "SELECT id, coalesce(steps, 0), machine, from_state, event, action, to_state"
                     " FROM rules r LEFT JOIN (SELECT machine, from_state, event, to_state,"
                     " count(*) AS steps FROM window_transitions WHERE %s"
                     " GROUP BY 1, 2, 3, 4) USING (machine, from_state, event, to_state)"
                     " ORDER BY (SELECT min(id) FROM rules WHERE machine = r.machine), id",
                     sql_among(trace, "pe", &selection->pes));
    return TRACE_SELECT(trace, sql);
}

static void summarize(struct tables *tables, struct trace *trace)
{
    size_t taken = 0;
    for (size_t i = 0; i < tables->rules.count; i++)
        taken += tables->rules.items[i].count > 0;
    tables->title = name_run(trace);
    text_add(&tables->summary, "Protocol ");
    text_add_printable(&tables->summary, trace_run_text(trace, "protocol"));
    text_format(&tables->summary, ": this run took %zu of %zu transitions.", taken,
                tables->rules.count);
}

static struct tables read_tables(struct trace *trace, const struct view_options *options)
{
    struct tables tables = {0};
    struct selection selection;
    struct text names = {0};
    struct rows rows = {0};
    if (selection_make(&selection, trace, options))
        rows = select_rules(&selection);
    while (rows_next(&rows)) {
        const char *name = rows_text(&rows, 2);
        if (!options->machine || strcmp(name, options->machine) == 0)
            *ARRAY_PUSH(tables.rules) = (struct table_row){
                rows_integer(&rows, 0), rows_integer(&rows, 1), copy_column(&rows, 2),
                copy_column(&rows, 3),  copy_column(&rows, 4),  copy_column(&rows, 5),
                copy_column(&rows, 6)};
        else if (!strstr(text_string(&names), name))
            text_format(&names, "%s%s", names.length > 0 ? ", " : "", name);
    }
    if (options->machine && tables.rules.count == 0)
        problem_set(trace->problem, STATUS_BAD_INPUT, "there is no machine '%s'; this run has %s",
                    options->machine, text_string(&names));
    summarize(&tables, trace);
    text_free(&names);
    return tables;
}

static void free_tables(struct tables *tables)
{
    free(tables->rules.items);
    text_free(&tables->summary);
}

struct machine_rules {
    const struct table_row *first, *end;
};

static struct machine_rules machine_at(const struct tables *tables, size_t index)
{
    const struct table_row *first = &tables->rules.items[index];
    const struct table_row *end = first;
    while (end < tables->rules.items + tables->rules.count &&
           strcmp(end->machine, first->machine) == 0)
        end++;
    return (struct machine_rules){first, end};
}

/* A state's node is named after the first rule that mentions it. */
static int64_t node_of(struct machine_rules machine, const char *state)
{
    const struct table_row *rule = machine.first;
    while (strcmp(rule->from, state) != 0 && strcmp(rule->to, state) != 0)
        rule++;
    return (rule - machine.first) * 2 + (strcmp(rule->from, state) != 0);
}

static bool was_visited(struct machine_rules machine, const char *state)
{
    for (const struct table_row *rule = machine.first; rule < machine.end; rule++)
        if (rule->count > 0 && (strcmp(rule->from, state) == 0 || strcmp(rule->to, state) == 0))
            return true;
    return false;
}

static void add_id_part(struct text *dot, const char *name)
{
    text_add(dot, "-");
    for (size_t i = 0; name[i] && i < 100; i++)
        text_format(dot, "%c", isalnum((unsigned char)name[i]) || name[i] == '-' ? name[i] : '_');
}

static void add_rule_words(struct text *dot, const struct table_row *rule, bool bare)
{
    bool taken = rule->count > 0;
    struct text event = {0};
    text_format(&event, "%s%s", strcmp(rule->from, rule->to) == 0 ? "↻ " : "", rule->event);
    if (taken && !bare)
        text_format(&event, " ×%" PRId64, rule->count);
    graph_add_paragraph(dot, (struct font){14, taken ? BLUE : GREY, .bold = true}, 220,
                        text_string(&event));
    if (*rule->action && !bare)
        graph_add_paragraph(dot, (struct font){.size = 12, .colour = taken ? INK : GREY}, 190,
                            rule->action);
    text_free(&event);
}

/* Rules that stay in the state are listed inside it: Graphviz piles the labels of loops up. */
static void draw_state(struct text *dot, size_t number, struct machine_rules machine,
                       const char *state, bool bare)
{
    bool visited = was_visited(machine, state);
    text_format(dot, "n%zu_%" PRId64 " [id=\"state", number, node_of(machine, state));
    add_id_part(dot, machine.first->machine);
    add_id_part(dot, state);
    text_format(dot, "\" class=%s fillcolor=\"%s\" color=\"%s\" penwidth=%d margin=\"0.16,0.08\"",
                visited ? "taken" : "untaken", visited ? PALE_BLUE : WHITE, visited ? BLUE : GREY,
                visited ? 2 : 1);
    graph_begin_label(dot);
    graph_add_paragraph(dot, (struct font){17, visited ? INK : GREY, .bold = true}, 300, state);
    for (const struct table_row *rule = machine.first; rule < machine.end; rule++)
        if (strcmp(rule->from, state) == 0 && strcmp(rule->to, state) == 0)
            add_rule_words(dot, rule, bare);
    graph_end_label(dot);
    text_add(dot, "]\n");
}

static void draw_rule(struct text *dot, size_t number, struct machine_rules machine,
                      const struct table_row *rule, bool bare)
{
    bool taken = rule->count > 0;
    text_format(dot, "n%zu_%" PRId64 " -> n%zu_%" PRId64 " [id=\"rule-%" PRId64 "\" %s", number,
                node_of(machine, rule->from), number, node_of(machine, rule->to), rule->id,
                taken ? "class=taken penwidth=2.4 color=\"" BLUE "\""
                      : "class=untaken style=dashed color=\"" GREY "\"");
    graph_begin_label(dot);
    add_rule_words(dot, rule, bare);
    graph_end_label(dot);
    text_add(dot, "]\n");
}

static void draw_machine(struct text *dot, size_t number, struct machine_rules machine, bool bare)
{
    text_format(dot, "subgraph cluster_%zu {\nstyle=filled color=\"%s\" margin=%d", number,
                bare ? WHITE : PAPER, bare ? 3 : 14);
    if (bare) {
        text_format(dot, " id=\"machine-%" PRId64 "\"", machine.first->id);
    } else {
        graph_begin_label(dot);
        graph_add_paragraph(dot, (struct font){17, INK, .bold = true}, 400, machine.first->machine);
        graph_end_label(dot);
    }
    text_format(dot,
                "\nn%zu [shape=point width=0.12 fillcolor=\"" INK "\"]\n"
                "n%zu -> n%zu_0 [color=\"" INK "\"]\n",
                number, number, number);
    for (const struct table_row *rule = machine.first; rule < machine.end; rule++) {
        int64_t own_node = (rule - machine.first) * 2;
        if (node_of(machine, rule->from) == own_node)
            draw_state(dot, number, machine, rule->from, bare);
        if (node_of(machine, rule->to) == own_node + 1)
            draw_state(dot, number, machine, rule->to, bare);
        if (strcmp(rule->from, rule->to) != 0)
            draw_rule(dot, number, machine, rule, bare);
    }
    text_add(dot, "}\n");
}

void states_draw(struct trace *trace, const struct view_options *options, struct text *dot)
{
    struct tables tables = read_tables(trace, options);
    text_add(&tables.summary, " They are blue and counted. ↻ stays in its state.");
    graph_begin(dot, options->bare ? NULL : tables.title, text_string(&tables.summary));
    text_add(dot, "rankdir=LR nodesep=0.3 ranksep=0.3\n");
    /* Graphviz stacks the machines from the bottom up. */
    const struct table_row *rules = tables.rules.items;
    for (size_t i = tables.rules.count; i-- > 0;)
        if (i == 0 || strcmp(rules[i - 1].machine, rules[i].machine) != 0)
            draw_machine(dot, i, machine_at(&tables, i), options->bare);
    text_add(dot, "}\n");
    free_tables(&tables);
}

static int wider(int width, const char *string)
{
    return (int)strlen(string) > width ? (int)strlen(string) : width;
}

static void write_machine(struct text *text, struct machine_rules machine)
{
    int state_width = wider(0, "state");
    int event_width = wider(0, "event");
    for (const struct table_row *rule = machine.first; rule < machine.end; rule++) {
        state_width = wider(wider(state_width, rule->from), rule->to);
        event_width = wider(event_width, rule->event);
    }
    text_format(text, "\n%s\n%7s  %-*s  %-*s  %-*s  action\n", machine.first->machine, "taken",
                state_width, "state", event_width, "event", state_width, "next");
    for (const struct table_row *rule = machine.first; rule < machine.end; rule++) {
        if (rule->count > 0)
            text_format(text, "%7" PRId64, rule->count);
        else
            text_format(text, "%7s", "-");
        text_format(text, "  %-*s  %-*s  %-*s  %s\n", state_width, rule->from, event_width,
                    rule->event, state_width, rule->to, rule->action);
    }
}

void states_write(struct trace *trace, const struct view_options *options, struct text *text)
{
    struct tables tables = read_tables(trace, options);
    text_format(text, "%s\n%s\n", tables.title, text_string(&tables.summary));
    for (size_t i = 0; i < tables.rules.count;) {
        struct machine_rules machine = machine_at(&tables, i);
        write_machine(text, machine);
        i += (size_t)(machine.end - machine.first);
    }
    free_tables(&tables);
}
