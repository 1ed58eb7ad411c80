#include "traces/support/quote.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool json_needs_number(uint32_t code_point)
{
    bool is_control = code_point < 0x20 || (code_point >= 0x7F && code_point <= 0x9F);
    return is_control || code_point == '<' || code_point == 0x2028 || code_point == 0x2029;
}

void quote_json(struct text *text, const char *string)
{
    if (!string) {
        text_add(text, "null");
        return;
    }
    text_add(text, "\"");
    while (*string) {
        uint32_t code_point;
        size_t length = utf8_decode(string, &code_point);
        if (length == 0)
            text_add(text, "\\ufffd");
        else if (code_point == '"' || code_point == '\\')
            text_format(text, "\\%c", *string);
        else if (code_point == '\n')
            text_add(text, "\\n");
        else if (json_needs_number(code_point))
            text_format(text, "\\u%04x", (unsigned)code_point);
        else
            text_add_bytes(text, string, length);
        string += length > 0 ? length : 1;
    }
    text_add(text, "\"");
}

void quote_json_member(struct text *text, const char *name, const char *string)
{
    text_format(text, ", \"%s\": ", name);
    quote_json(text, string);
}

/* Adds `string` between two marks, with `escaped` in place of each mark within it. */
static void enclose(struct text *text, const char *string, char mark, const char *escaped)
{
    text_add_bytes(text, &mark, 1);
    for (; *string; string++) {
        if (*string == mark)
            text_add(text, escaped);
        else
            text_add_bytes(text, string, 1);
    }
    text_add_bytes(text, &mark, 1);
}

void quote_csv(struct text *text, const char *string)
{
    if (strpbrk(string, ",\"\r\n"))
        enclose(text, string, '"', "\"\"");
    else
        text_add(text, string);
}

void quote_xml(struct text *text, const char *string)
{
    char *printable = string_printable(string);
    for (const char *next = printable; *next; next++) {
        if (strchr("<>&\"'", *next))
            text_format(text, "&#%d;", *next);
        else
            text_add_bytes(text, next, 1);
    }
    free(printable);
}

void quote_shell(struct text *text, const char *word)
{
    static const char harmless[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                   "0123456789_-+=.,/:@%";
    if (*word && word[strspn(word, harmless)] == '\0')
        text_add(text, word);
    else
        enclose(text, word, '\'', "'\\''");
}

void quote_shell_path(struct text *text, const char *path)
{
    if (path[0] == '-')
        text_add(text, "./");
    quote_shell(text, path);
}
