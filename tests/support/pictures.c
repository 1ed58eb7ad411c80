#include "tests/support/pictures.h"

#include "model/arithmetic.h"
#include "traces/support/alloc.h"
#include "traces/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *picture_viz(const char *const *words)
{
    struct ran ran = run_program(NULL, words);
    assert_status(ran, 0);
    return ran.out;
}

size_t count_occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

struct box {
    double x, y, width, height;
    const char *label;
};

/* Graphviz widens a node whose text needs more room than was planned, so this sees real fonts. */
size_t assert_labels_apart(const char *dot_path)
{
    struct ran plain = run_program(NULL, (const char *const[]){"dot", "-Tplain", dot_path, NULL});
    assert_status(plain, 0);
    assert_string_equal(plain.err, "");
    ARRAY(struct box) boxes = {0};
    for (const char *line = plain.out; (line = strstr(line, "\nnode ")); line++) {
        char *rest = strchr(line + strlen("\nnode "), ' ');
        struct box box;
        box.x = strtod(rest, &rest);
        box.y = strtod(rest, &rest);
        box.width = strtod(rest, &rest);
        box.height = strtod(rest, &rest);
        box.label = rest;
        if (strncmp(rest, " \"\" ", 4) != 0)
            *ARRAY_PUSH(boxes) = box;
    }
    const double rounding_inches = 0.5 / 72;
    for (size_t i = 0; i < boxes.count; i++)
        for (size_t k = 0; k < i; k++) {
            struct box a = boxes.items[i];
            struct box b = boxes.items[k];
            if (fabs(a.x - b.x) < (a.width + b.width) / 2 - rounding_inches &&
                fabs(a.y - b.y) < (a.height + b.height) / 2 - rounding_inches)
                fail_msg("%s:%.50s overlaps%.50s", dot_path, a.label, b.label);
        }
    free(boxes.items);
    return boxes.count;
}

/* Adds one character of XML text, and returns what follows it. */
static const char *read_character(const char *xml, struct text *text)
{
    static const char *const entities[][2] = {{"&amp;", "&"},   {"&lt;", "<"},  {"&gt;", ">"},
                                              {"&quot;", "\""}, {"&#39;", "'"}, {"&#45;", "-"},
                                              {"&#160;", " "},  {"&#10;", "\n"}};
    for (size_t i = 0; i < COUNT_OF(entities); i++)
        if (strncmp(xml, entities[i][0], strlen(entities[i][0])) == 0) {
            text_add(text, entities[i][1]);
            return xml + strlen(entities[i][0]);
        }
    uint32_t code_point;
    size_t length = utf8_decode(xml, &code_point);
    if (length == 0 || *xml == '&' || *xml == '<' || (code_point < ' ' && *xml != '\n'))
        fail_msg("not allowed in XML: %.30s", xml);
    text_add_bytes(text, xml, length);
    return xml + length;
}

/* Returns the tag's closing bracket. */
static const char *skip_attributes(const char *xml)
{
    struct text values = {0};
    for (; *xml != '>'; xml++) {
        assert_true(*xml && *xml != '<');
        if (*xml == '"')
            for (xml++; *xml != '"';)
                xml = read_character(xml, &values);
    }
    text_free(&values);
    return xml;
}

const char *svg_shown_text(const char *svg)
{
    const char *open[16] = {0};
    size_t depth = 0;
    struct text shown = {0};
    const char *xml = strstr(svg, "<svg");
    assert_non_null(xml);
    do {
        if (*xml != '<') {
            xml = *xml == '\n' ? xml + 1 : read_character(xml, &shown);
            continue;
        }
        assert_false(strncmp(xml, "<script", strlen("<script")) == 0);
        if (strncmp(xml, "</text>", strlen("</text>")) == 0)
            text_add(&shown, "\n");
        const char *name = xml + 1 + (xml[1] == '/');
        const char *end = skip_attributes(name);
        if (xml[1] == '/')
            assert_true(depth > 0 && strncmp(open[--depth], name, (size_t)(end - name)) == 0);
        else if (end[-1] != '/' && xml[1] != '!' && depth < 16)
            open[depth++] = name;
        xml = end + 1;
    } while (depth > 0);
    const char *result = formatted("%s", text_string(&shown));
    text_free(&shown);
    return result;
}
