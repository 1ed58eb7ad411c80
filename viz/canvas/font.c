#include "viz/canvas/font.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/*
 * Hundredths of the font's size, from the space on. Each is the larger of Helvetica's width and
 * that of DejaVu Sans, which stands in on a machine with few fonts.
 */
static const unsigned char ascii_widths[95] = {
    32, 40, 46, 85, 64, 96, 78, 28, 40, 40, 51, 85, 32, 37,  32, 34, 64, 64,  64,
    64, 64, 64, 64, 64, 64, 64, 34, 34, 85, 85, 85, 56, 102, 71, 69, 73, 78,  67,
    61, 78, 76, 30, 51, 67, 56, 87, 76, 79, 67, 79, 73, 67,  61, 74, 69, 100, 69,
    67, 69, 40, 34, 40, 85, 56, 51, 62, 64, 55, 64, 62, 35,  64, 64, 28, 28,  58,
    28, 98, 64, 62, 64, 64, 40, 52, 40, 64, 60, 82, 60, 60,  53, 64, 34, 64,  85};

/* The same for other scripts: each row holds up to its code point. */
static const struct writing_system {
    uint32_t last;
    unsigned char width;
    bool is_tall; /* its fonts need more space between lines */
} scripts[] = {
    {0xA0, 32, false},     /* the space that does not break */
    {0x2FF, 80, false},    /* more Latin */
    {0x36F, 0, false},     /* accents, which sit on the letter before */
    {0x42F, 100, false},   /* Greek, Cyrillic capitals */
    {0x5FF, 85, false},    /* Cyrillic, Armenian, Hebrew */
    {0x1FFF, 125, true},   /* Arabic and the scripts of South Asia */
    {0x25FF, 105, false},  /* punctuation, arrows, mathematics */
    {0x2E7F, 135, true},   /* symbols */
    {0xD7FF, 104, true},   /* Chinese, Japanese, Korean */
    {0x10FFFF, 140, true}, /* emoji */
};

static const struct writing_system *script_of(uint32_t code_point)
{
    const struct writing_system *script = scripts;
    while (code_point > script->last)
        script++;
    return script;
}

static const char ellipsis[] = "…";

const char *font_name(struct font font)
{
    if (font.mono)
        return font.bold ? "Courier-Bold" : "Courier";
    return font.bold ? "Helvetica-Bold" : "Helvetica";
}

double font_line_height(struct font font)
{
    return ceil(font.size * 1.3);
}

/* The width of the first character; `length` gets its bytes. */
static double character_width(struct font font, const char *string, size_t *length)
{
    uint32_t code_point;
    *length = utf8_decode(string, &code_point);
    if (*length == 0)
        *length = 1;
    double width = script_of(code_point)->width;
    if (code_point >= ' ' && code_point <= '~')
        width = font.mono ? 62 : ascii_widths[code_point - ' '];
    return width * font.size / 100 * (font.bold && !font.mono ? 1.12 : 1);
}

double font_width(struct font font, const char *string)
{
    double widest = 0;
    double width = 0;
    for (size_t length; *string; string += length) {
        width += character_width(font, string, &length);
        if (*string == '\n')
            width = 0;
        widest = fmax(widest, width);
    }
    return ceil(widest);
}

double font_height(struct font font, const char *string)
{
    double above = 0;
    double line = font_line_height(font);
    for (size_t length; *string; string += length ? length : 1) {
        uint32_t code_point;
        length = utf8_decode(string, &code_point);
        if (script_of(code_point)->is_tall)
            line = ceil(font.size * 1.65);
        if (*string == '\n') {
            above += line;
            line = font_line_height(font);
        }
    }
    return above + line;
}

/* How many bytes go on this line: whole words if possible, and at least one character. */
static size_t line_length(struct font font, const char *string, double width, bool whole_words)
{
    size_t end = 0;
    size_t last_space = 0;
    for (size_t length; string[end] && string[end] != '\n'; end += length) {
        if (string[end] == ' ' && end > 0 && string[end - 1] != ' ')
            last_space = end;
        width -= character_width(font, string + end, &length);
        if (width < 0 && end > 0)
            return whole_words && last_space > 0 ? last_space : end;
    }
    return end;
}

const char *font_wrap(struct font font, const char *string, double width, int max_lines,
                      struct text *lines)
{
    char *printable = string_printable(string);
    for (char *tab = printable; (tab = strchr(tab, '\t'));)
        *tab = ' ';

    text_clear(lines);
    const char *rest = printable;
    for (int line = 1; *rest; line++) {
        if (line > 1)
            text_add(lines, "\n");
        size_t length = line_length(font, rest, width, true);
        if (line == max_lines && rest[length]) {
            length = line_length(font, rest, width - font_width(font, ellipsis), false);
            text_add_bytes(lines, rest, length);
            text_add(lines, ellipsis);
            break;
        }
        text_add_bytes(lines, rest, length);
        rest += length;
        rest += *rest == '\n' ? 1 : strspn(rest, " ");
    }
    free(printable);
    return text_string(lines);
}
