/* The wait-for graph, as a picture and as text. */
#include "viz/canvas/graph.h"
#include "viz/waits/graph.h"

#include <string.h>

enum {
    NODE_WIDTH = 320,
    EDGE_WIDTH = 160
};

static struct phrase name_node(const struct wait_graph *graph, int pe)
{
    if (pe == OTHER_PES)
        return format_count((uint64_t)graph->hidden_count, "other PE");
    return pe == ANY_PE ? (struct phrase){"any PE"} : format_phrase("PE %d", pe);
}

static void draw_node(struct text *dot, const struct wait_graph *graph, struct wait_node *node)
{
    text_format(dot, "n%d [margin=\"0.15,0.1\" %s", node->pe - OTHER_PES,
                node->on_cycle ? "class=cycle penwidth=2.5 color=\"" RED "\" fillcolor=\"" PALE_RED
                                 "\""
                               : "color=\"" GREY "\" fillcolor=\"" PAPER "\"");
    if (node->pe < 0)
        text_add(dot, " style=\"filled,rounded,dashed\"");
    graph_begin_label(dot);
    graph_add_paragraph(dot, (struct font){17, INK, .bold = true}, NODE_WIDTH,
                        name_node(graph, node->pe).text);
    for (char *rest = node->words.bytes; rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        size_t indent = strspn(line, " ");
        graph_add_paragraph(dot, (struct font){14, INK, .bold = indent == 0}, NODE_WIDTH,
                            line + indent);
    }
    graph_end_label(dot);
    text_add(dot, "]\n");
}

static void draw_edge(struct text *dot, const struct wait_edge *edge)
{
    text_format(dot, "n%d -> n%d [%s", edge->from - OTHER_PES, edge->to - OTHER_PES,
                edge->on_cycle ? "class=cycle penwidth=3 color=\"" RED "\""
                               : "penwidth=1.2 color=\"" GREY "\"");
    graph_begin_label(dot);
    graph_add_paragraph(dot, (struct font){14, edge->on_cycle ? RED : INK, .bold = edge->on_cycle},
                        EDGE_WIDTH, text_string(&edge->words));
    graph_end_label(dot);
    text_add(dot, "]\n");
}

void waits_draw(struct trace *trace, const struct view_options *options, struct text *dot)
{
    struct wait_graph graph = wait_graph_read(trace, options);
    if (graph.cycle.length > 0)
        text_format(&graph.subtitle, "\nThick arrows lie on a cycle: %s", graph.cycle.bytes);
    graph_begin(dot, graph.title, text_string(&graph.subtitle));
    text_format(dot, "rankdir=%s nodesep=0.45\n", graph.nodes.count <= 3 ? "LR" : "TB ranksep=0.3");
    for (size_t i = 0; i < graph.nodes.count; i++)
        draw_node(dot, &graph, &graph.nodes.items[i]);
    for (size_t i = 0; i < graph.edges.count; i++)
        draw_edge(dot, &graph.edges.items[i]);
    text_add(dot, "}\n");
    wait_graph_free(&graph);
}

void waits_write(struct trace *trace, const struct view_options *options, struct text *text)
{
    struct wait_graph graph = wait_graph_read(trace, options);
    text_format(text, "%s\n%s\n", graph.title, text_string(&graph.subtitle));
    FOR_EACH (struct wait_node, node, graph.nodes) {
        if (node->pe == ANY_PE)
            continue;
        text_format(text, "\n%s\n", name_node(&graph, node->pe).text);
        for (char *rest = node->words.bytes; rest && *rest;)
            text_format(text, "  %s\n", strsep(&rest, "\n"));
        FOR_EACH (const struct wait_edge, edge, graph.edges)
            if (edge->from == node->pe)
                text_format(text, "  -> %s: %s%s\n", name_node(&graph, edge->to).text,
                            text_string(&edge->words), edge->on_cycle ? " (on a cycle)" : "");
    }
    if (graph.cycle.length > 0)
        text_format(text, "\ncycle: %s\n", graph.cycle.bytes);
    wait_graph_free(&graph);
}
