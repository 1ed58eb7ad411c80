#include "viz/canvas/graph.h"

#include "traces/support/quote.h"

#include <string.h>

enum {
    TITLE_WIDTH = 900,
    MAX_PARAGRAPH_LINES = 6
};

void graph_begin_label(struct text *dot)
{
    text_add(dot, " label=<<table border=\"0\" cellspacing=\"0\" cellpadding=\"1\">");
}

/* Graphviz expands \N and the like even here, and rejects a font that holds nothing. */
static void add_markup(struct text *dot, const char *line)
{
    struct text escaped = {0};
    quote_xml(&escaped, *line ? line : " ");
    for (const char *rest = text_string(&escaped); *rest; rest++)
        text_format(dot, *rest == '\\' ? "\\%c" : "%c", *rest);
    text_free(&escaped);
}

void graph_add_paragraph(struct text *dot, struct font font, double width, const char *string)
{
    struct text lines = {0};
    font_wrap(font, *string ? string : " ", width, MAX_PARAGRAPH_LINES, &lines);
    for (char *rest = lines.bytes; rest;) {
        const char *line = strsep(&rest, "\n");
        /* A Graphviz with no fonts at hand, as in a browser, would guess too small a width. */
        text_format(dot, "<tr><td align=\"left\" width=\"%.0f\">", font_width(font, line));
        text_format(dot, "<font face=\"%s\" point-size=\"%g\" color=\"%s\">", font_name(font),
                    font.size, font.colour);
        add_markup(dot, line);
        text_add(dot, "</font></td></tr>");
    }
    text_free(&lines);
}

void graph_end_label(struct text *dot)
{
    text_add(dot, "</table>>");
}

void graph_begin(struct text *dot, const char *title, const char *subtitle)
{
    text_add(dot, "digraph pgasim {\npad=0.25 fontname=Helvetica labelloc=t labeljust=l\n"
                  "node [fontname=Helvetica shape=box style=\"filled,rounded\"]\n"
                  "edge [fontname=Helvetica]\n");
    if (!title)
        return;
    graph_begin_label(dot);
    graph_add_paragraph(dot, (struct font){24, INK, .bold = true}, TITLE_WIDTH, title);
    graph_add_paragraph(dot, (struct font){.size = 14, .colour = GREY}, TITLE_WIDTH, subtitle);
    graph_add_paragraph(dot, (struct font){.size = 8, .colour = GREY}, TITLE_WIDTH, "");
    graph_end_label(dot);
    text_add(dot, "\n");
}
