#include "viz/canvas/dot.h"

#include "model/arithmetic.h"
#include "traces/platform/process.h"
#include "traces/support/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_STRING_BYTES = 8000, /* Graphviz rejects a quoted string of about 16 KB */
    PNG_DPI = 144,
    MAX_PNG_SIDE = 32000 /* pixels; Cairo stops at 32,767 */
};
#define MAX_PNG_PIXELS 6e7

static const char *const format_names[] = {
    [PICTURE_DOT] = "dot", [PICTURE_SVG] = "svg", [PICTURE_PNG] = "png", [PICTURE_PDF] = "pdf"};

bool picture_format_of(const char *path, enum picture_format *format)
{
    const char *ending = path_ending(path);
    for (size_t i = 0; *ending && i < COUNT_OF(format_names); i++)
        if (strcasecmp(ending + 1, format_names[i]) == 0) {
            *format = (enum picture_format)i;
            return true;
        }
    return false;
}

/* Graphviz expands both \N and &name; in a string. */
static void add_quoted(struct text *dot, const char *string, const char *ampersand,
                       const char *backslash)
{
    char *printable = string_printable(string);
    text_add(dot, "\"");
    size_t limit = dot->length + MAX_STRING_BYTES;
    for (const char *rest = printable; *rest; rest++) {
        bool starts_character = (*rest & 0xC0) != 0x80;
        if (dot->length > limit && starts_character) {
            text_add(dot, "…");
            break;
        }
        if (*rest == '"')
            text_add(dot, "\\\"");
        else if (*rest == '\\')
            text_add(dot, backslash);
        else if (*rest == '\n')
            text_add(dot, "\\n");
        else if (*rest == '&')
            text_add(dot, ampersand);
        else
            text_add_bytes(dot, rest, 1);
    }
    text_add(dot, "\"");
    free(printable);
}

void dot_add_string(struct text *dot, const char *string)
{
    add_quoted(dot, string, "&amp;", "\\\\");
}

/* Graphviz expands a tooltip twice: its backslashes, and what looks like an entity. */
void dot_add_tooltip(struct text *dot, const char *string)
{
    text_add(dot, " tooltip=");
    add_quoted(dot, string, "&amp;amp;", "\\\\\\\\");
}

/* Only pinned pictures grow large, and canvas_finish gives their size. */
static double png_dpi(const struct text *dot)
{
    static const char prefix[] = " bb=\"0,";
    const char *box = strstr(text_string(dot), prefix);
    if (!box)
        return PNG_DPI;
    char *end;
    double height_inches = fabs(strtod(box + strlen(prefix), &end)) / 72;
    double width_inches = strtod(end + 1, NULL) / 72;
    return fmin(fmin(PNG_DPI, MAX_PNG_SIDE / fmax(width_inches, height_inches)),
                sqrt(MAX_PNG_PIXELS / (width_inches * height_inches)));
}

/*
 * Graphviz gives each shape its node's name as a comment and a tooltip, which mean nothing to a
 * reader. It also uses a colour that SVG 1.1 lacks, and that slide programs paint black.
 */
static void add_tidy_svg(struct text *picture, char *svg)
{
    static const char transparent[] = "=\"transparent\"";
    for (char *line; svg && *svg;) {
        line = strsep(&svg, "\n");
        if (string_starts_with(line, "<title>") || string_starts_with(line, "<!-- n"))
            continue;
        for (char *found; (found = strstr(line, transparent)); line = found + strlen(transparent)) {
            text_add_bytes(picture, line, (size_t)(found - line));
            text_add(picture, "=\"none\"");
        }
        text_format(picture, "%s\n", line);
    }
}

bool dot_render(const struct text *dot, enum picture_format format, struct text *picture,
                struct problem *problem)
{
    if (format == PICTURE_DOT) {
        text_add(picture, text_string(dot));
        return true;
    }
    struct phrase type = format_phrase("-T%s", format_names[format]);
    struct phrase resolution = format_phrase("-Gdpi=%.3f", png_dpi(dot));
    struct text output = {0};
    struct text errors = {0};
    struct process process = {
        .arguments = (const char *const[]){"dot", type.text,
                                           format == PICTURE_PNG ? resolution.text : NULL, NULL},
        .if_missing = "install Graphviz (on Debian or Ubuntu: sudo apt-get install graphviz), or "
                      "write a .dot file, which needs none",
        .input = text_string(dot),
        .input_bytes = dot->length,
        .output = &output,
        .errors = &errors};
    bool ok = process_run(&process, problem);
    if (ok && (process.exit_status != 0 || output.length == 0))
        ok = problem_set(problem, STATUS_ENVIRONMENT,
                         "Graphviz (dot %s) drew nothing and ended with status %d%s%s", type.text,
                         process.exit_status, errors.length > 0 ? ": " : "", text_string(&errors));
    if (ok && format == PICTURE_SVG)
        add_tidy_svg(picture, output.bytes);
    else if (ok)
        text_add_bytes(picture, output.bytes, output.length);
    text_free(&output);
    text_free(&errors);
    return ok;
}

bool dot_save(const struct text *dot, const char *path, struct problem *problem)
{
    enum picture_format format;
    if (!picture_format_of(path, &format))
        return problem_set(problem, STATUS_BAD_INPUT,
                           "'%s' names no picture format; end it in .svg, .png, .pdf or .dot",
                           path);
    struct text picture = {0};
    bool ok = dot_render(dot, format, &picture, problem) &&
              file_write(path, picture.bytes, picture.length, problem);
    text_free(&picture);
    return ok;
}
