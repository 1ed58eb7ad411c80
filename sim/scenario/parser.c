/* Taking tokens, and failing helpfully when they are not the ones that the grammar needs. */
#include "sim/scenario/parser.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"
#define THOUSANDS_ADVICE "a number has no thousands comma, so write 1000 or 1_000"

static bool at_thousands_comma(const struct parser *parser)
{
    const char *before = parser->script->text + parser->previous.offset;
    const char *comma = parser->script->text + parser->token.span.offset;
    if (*comma != ',' || *before == '0' || before + strspn(before, DIGITS "_") != comma ||
        !isdigit((unsigned char)*before) || strspn(comma + 1, DIGITS) != 3)
        return false;
    /* In `atomic set x@1,100` it can only part the PE from the value. */
    return comma[1] == '0' || parser->previous.offset == 0 || before[-1] != '@';
}

void parser_refuse_thousands_comma(struct parser *parser)
{
    if (at_thousands_comma(parser))
        parser_fail(parser, parser->token.span, "this comma would end the condition");
}

static void warn_of_thousands_comma(struct parser *parser)
{
    if (!at_thousands_comma(parser) || parser->comma_line == parser->token.span.line)
        return;
    parser->comma_line = parser->token.span.line;
    script_warn(parser->script, parser->token.span,
                "this comma parts two values; if that is meant, put a space after it; if "
                "not, " THOUSANDS_ADVICE);
}

void parser_fail_why(struct parser *parser, struct span span)
{
    if (at_thousands_comma(parser) || (span.line > 0 && parser->comma_line == span.line))
        text_add(&parser->why, "; " THOUSANDS_ADVICE);
    script_error(parser->script, span, parser->problem, "%s", text_string(&parser->why));
    longjmp(parser->escape, 1);
}

void parser_fail(struct parser *parser, struct span span, const char *format, ...)
{
    text_clear(&parser->why);
    WITH_ARGUMENTS(format, text_vformat(&parser->why, format, arguments));
    parser_fail_why(parser, span);
}

/* Habits from other languages, and what word processors do to text. */
static const char *hint_for(const char *at)
{
    static const char *const hints[][2] = {
        {"//", "; comments start with #"},
        {"/*", "; comments start with #"},
        {"++", "; write += 1"},
        {"'", "; text goes in double quotes"},
        {"\xe2\x80\x9c", "; use straight quotes (\")"},
        {"\xe2\x80\x9e", "; use straight quotes (\")"},
        {"\xe2\x80\x93", "; use a plain minus sign (-)"},
        {"\xe2\x88\x92", "; use a plain minus sign (-)"},
        {"\xe2\x80\xa6", "; a range is written with two dots, as in 0..3"},
        {"..", "; a range can stand only in put, get, for and pe"},
    };
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (string_starts_with(at, hints[i][0]))
            return hints[i][1];
    return "";
}

void parser_fail_expected(struct parser *parser, const char *what)
{
    struct span span = parser->token.span;
    const char *at = parser->script->text + span.offset;
    if (parser->token.kind == TOKEN_OPEN_STRING)
        parser_fail(parser, span, "this string does not end on its line; add the closing \"");
    if (*at == '\0' || *at == '\n') {
        struct span last = parser->previous;
        if (last.line == span.line)
            span = (struct span){last.offset + last.length, 0, last.line};
        parser_fail(parser, span, "expected %s before the end of the %s", what,
                    *at ? "line" : "file");
    }
    const char *hint = hint_for(at);
    if (!*hint && span.offset > 0 && parser->previous.offset == span.offset - 1)
        hint = hint_for(at - 1);
    if (parser_at(parser, "=") && !*hint)
        hint = "; to compare, write ==";
    parser_fail(parser, span, "expected %s, not '%.*s'%s", what, SPELLED(parser, span), hint);
}

void parser_fail_unknown(struct parser *parser, struct span word, const char *what,
                         const struct suggestion *suggestion, const char *advice)
{
    parser_fail(parser, word, "unknown %s '%.*s'%s%s", what, SPELLED(parser, word),
                suggestion->best ? suggestion_hint(suggestion).text : "; ",
                suggestion->best ? "" : advice);
}

bool parser_spells(const struct parser *parser, struct span span, const char *word)
{
    return spelling_matches(parser->script->text + span.offset, span.length, word);
}

struct token parser_peek(const struct parser *parser)
{
    return lexer_next(parser->script->text, parser->token.span);
}

struct span parser_advance(struct parser *parser)
{
    parser->previous = parser->token.span;
    parser->token = parser_peek(parser);
    return parser->previous;
}

bool parser_token_is(const struct parser *parser, struct token token, const char *spelling)
{
    const char *at = parser->script->text + token.span.offset;
    /* To spelling_matches the word `_` is a minus sign. */
    return (token.kind == TOKEN_SIGN || (token.kind == TOKEN_WORD && *at != '_')) &&
           spelling_matches(at, token.span.length, spelling);
}

bool parser_at(const struct parser *parser, const char *spelling)
{
    return parser_token_is(parser, parser->token, spelling);
}

bool parser_take(struct parser *parser, const char *spelling)
{
    if (!parser_at(parser, spelling))
        return false;
    warn_of_thousands_comma(parser);
    parser_advance(parser);
    return true;
}

void parser_need(struct parser *parser, const char *spelling)
{
    if (!parser_take(parser, spelling))
        parser_fail_expected(parser, format_phrase("'%s'", spelling).text);
}

struct span parser_since(const struct parser *parser, struct span start)
{
    uint32_t end = parser->previous.offset + parser->previous.length;
    return (struct span){start.offset, end > start.offset ? end - start.offset : 0, start.line};
}

const char *parser_compact(struct parser *parser, struct span span)
{
    char *copy = script_copy(parser->script, span);
    char *end = copy;
    for (const char *at = copy; *at; at++)
        if (*at != ' ' && *at != '\t')
            *end++ = *at;
    *end = '\0';
    return copy;
}

bool parser_at_statement_end(const struct parser *parser)
{
    return parser->token.kind == TOKEN_BREAK || parser->token.kind == TOKEN_END ||
           parser_at(parser, "}");
}

void parser_end_statement(struct parser *parser)
{
    /* A block needs nothing after it: `thread { } thread { }`. */
    if (!parser_at_statement_end(parser) && parser->script->text[parser->previous.offset] != '}')
        parser_fail_expected(parser, "the end of the statement");
}

void parser_skip_breaks(struct parser *parser)
{
    while (parser->token.kind == TOKEN_BREAK)
        parser_advance(parser);
}

bool parser_next_in_braces(struct parser *parser, struct span open)
{
    parser_skip_breaks(parser);
    if (parser->token.kind == TOKEN_END)
        parser_fail(parser, open, "this '{' is never closed; add a '}'");
    return !parser_take(parser, "}");
}

bool parser_take_past_breaks(struct parser *parser, const char *spelling)
{
    struct token next = parser->token;
    while (next.kind == TOKEN_BREAK)
        next = lexer_next(parser->script->text, next.span);
    if (parser_token_is(parser, next, spelling))
        parser->token = next;
    return parser_take(parser, spelling);
}

struct span parser_open_braces(struct parser *parser)
{
    if (!parser_take_past_breaks(parser, "{"))
        parser_fail_expected(parser, "'{'");
    return parser->previous;
}

static bool touches(struct span left, struct span right)
{
    return left.offset + left.length == right.offset;
}

struct span parse_dashed_word(struct parser *parser, const char *what)
{
    if (parser->token.kind != TOKEN_WORD)
        parser_fail_expected(parser, what);
    struct span start = parser_advance(parser);
    while (parser_at(parser, "-") && touches(parser->previous, parser->token.span) &&
           parser_peek(parser).kind == TOKEN_WORD &&
           touches(parser->token.span, parser_peek(parser).span)) {
        parser_advance(parser);
        parser_advance(parser);
    }
    return parser_since(parser, start);
}

size_t parse_choice(struct parser *parser, const char *what, const char *const *names, size_t count)
{
    struct span word = parse_dashed_word(parser, what);
    for (size_t i = 0; i < count; i++)
        if (parser_spells(parser, word, names[i]))
            return i;
    struct suggestion suggestion = {.word = script_copy(parser->script, word)};
    for (size_t i = 0; i < count; i++)
        suggestion_consider(&suggestion, names[i]);
    text_format(&parser->why, "'%.*s' is not %s%s", SPELLED(parser, word), what,
                suggestion_hint(&suggestion).text);
    if (!suggestion.best)
        for (size_t i = 0; i < count; i++)
            text_format(&parser->why, "%s%s", i == 0 ? "; choose from " : ", ", names[i]);
    parser_fail_why(parser, word);
}

const char *parse_string(struct parser *parser, const char *what)
{
    if (parser->token.kind != TOKEN_STRING)
        parser_fail_expected(parser, what);
    struct span span = parser_advance(parser);
    char *string = script_alloc(parser->script, span.length);
    lexer_unquote(parser->script->text, span, string);
    return string;
}

uint64_t parse_quantity(struct parser *parser, enum dimension dimension, const char *what)
{
    if (parser->token.kind != TOKEN_NUMBER)
        parser_fail_expected(parser, what);
    struct span start = parser_advance(parser);
    struct span word = parser->token.span;
    if (parser->token.kind == TOKEN_WORD &&
        (touches(start, word) ||
         (dimension != DIMENSION_COUNT && quantity_dimension_of(parser->script->text + word.offset,
                                                                word.length) != DIMENSION_COUNT)))
        parser_advance(parser);
    struct span span = parser_since(parser, start);
    uint64_t value;
    if (!quantity_parse(dimension, script_copy(parser->script, span), &value, &parser->why))
        parser_fail_why(parser, span);
    return value;
}
