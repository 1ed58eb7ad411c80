#include "sim/scenario/lexer.h"

#include "model/arithmetic.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Longer ones first. */
static const char *const signs[] = {
    "<<=", ">>=", "..", "==", "!=", "<=", ">=", "<<", ">>", "&&", "||", "+=", "-=", "*=", "/=",
    "%=",  "&=",  "|=", "^=", "+",  "-",  "*",  "/",  "%",  "&",  "|",  "^",  "~",  "!",  "<",
    ">",   "=",   "?",  ":",  ",",  ".",  "@",  "(",  ")",  "[",  "]",  "{",  "}"};

/* Text copied from a slide or a web page brings spaces that are not ASCII. */
static size_t space_length(const char *at)
{
    uint32_t code;
    size_t length = utf8_decode(at, &code);
    bool space = code == ' ' || code == '\t' || code == '\f' || code == '\v' || code == 0xA0 ||
                 (code >= 0x2000 && code <= 0x200B) || code == 0x202F || code == 0x3000 ||
                 code == 0xFEFF;
    return space ? length : 0;
}

/* Letters of any script count, and so does a micro sign in Latin-1. */
static size_t letter_length(const char *at)
{
    uint32_t code;
    size_t length = utf8_decode(at, &code);
    if (code < 0x80)
        return isalnum((int)code) || code == '_';
    if (code == 0xB5)
        return length > 0 ? length : 1;
    bool punctuation = code < 0xC0 || code == 0xD7 || code == 0xF7 ||
                       (code >= 0x2000 && code <= 0x303F) || code >= 0xFE00;
    return punctuation ? 0 : length;
}

static const char *skip_blanks(const char *at, int *line)
{
    for (;;) {
        if (*at == '#')
            return at + strcspn(at, "\n");
        if (at[0] == '\\' && at[1] == '\n') {
            at += 2;
            ++*line;
        } else if (space_length(at) > 0) {
            at += space_length(at);
        } else {
            return at;
        }
    }
}

static enum token_kind scan_string(const char *at, size_t *length)
{
    size_t end = 1;
    while (at[end] != '\0' && at[end] != '\n' && at[end] != '"')
        end += at[end] == '\\' && at[end + 1] != '\0' ? 2 : 1;
    *length = end + (at[end] == '"');
    return at[end] == '"' ? TOKEN_STRING : TOKEN_OPEN_STRING;
}

static enum token_kind scan(const char *at, size_t *length)
{
    *length = quantity_number_length(at);
    if (*length > 0)
        return TOKEN_NUMBER;
    while (letter_length(at + *length) > 0)
        *length += letter_length(at + *length);
    if (*length > 0)
        return TOKEN_WORD;
    if (*at == '\0')
        return TOKEN_END;
    if (*at == '"')
        return scan_string(at, length);
    *length = 1;
    if (*at == '\n' || *at == ';')
        return TOKEN_BREAK;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (*at == signs[i][0] && strncmp(at, signs[i], strlen(signs[i])) == 0) {
            *length = strlen(signs[i]);
            return TOKEN_SIGN;
        }
    uint32_t code;
    if (utf8_decode(at, &code) > 0)
        *length = utf8_decode(at, &code);
    return TOKEN_STRAY;
}

struct token lexer_next(const char *text, struct span previous)
{
    int line = previous.line;
    for (uint32_t i = 0; i < previous.length; i++)
        line += text[previous.offset + i] == '\n';
    const char *at = skip_blanks(text + previous.offset + previous.length, &line);
    size_t length;
    enum token_kind kind = scan(at, &length);
    return (struct token){kind, {(uint32_t)(at - text), (uint32_t)length, line}};
}

/* Returns how many bytes the escape after a backslash has, or 0 if it is none. */
static size_t read_escape(const char *at, char *byte)
{
    static const char letters[] = "ntr\\\"'";
    static const char meanings[] = "\n\t\r\\\"'";
    if (strchr(letters, *at)) {
        *byte = meanings[strchr(letters, *at) - letters];
        return 1;
    }
    if (*at != 'x' || !isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2]))
        return 0;
    *byte = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
    return *byte != '\0' ? 3 : 0;
}

void lexer_unquote(const char *text, struct span span, char *string)
{
    const char *end = text + span.offset + span.length - 1;
    for (const char *at = text + span.offset + 1; at < end; at++) {
        if (at[0] == '\\' && at[1] == '\n') {
            at += 1 + strspn(at + 2, " \t");
            continue;
        }
        size_t escaped = *at == '\\' ? read_escape(at + 1, string) : 0;
        if (escaped == 0)
            *string = *at;
        string++;
        at += escaped;
    }
    *string = '\0';
}
