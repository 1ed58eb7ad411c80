/* The lines about a C program: what is built, what it is given, and what a student hands in. */
#include "sim/scenario/parser.h"

/* Keeps the place of a line that is over, unless there was one of its kind already. */
static void settle_once(struct parser *parser, struct span *kept, struct span word)
{
    if (kept->length > 0)
        parser_fail(parser, word, "'%.*s' is given twice: first on line %d; join the two",
                    SPELLED(parser, word), kept->line);
    *kept = parser_since(parser, word);
}

void parse_program(struct parser *parser, struct section *section)
{
    struct script *script = parser->script;
    struct span start = parser->previous;
    if (script->program_words.count > 0)
        parser_fail(parser, start,
                    "'program' is given twice: first on line %d; list several "
                    "sources on one line",
                    script->program_span.line);
    do {
        const char *word = parse_string(parser, "a file name in double quotes");
        *ARRAY_PUSH(script->program_words) = word;
    } while (parser->token.kind == TOKEN_STRING);
    script->program_span = parser_since(parser, start);
    if (parser_take(parser, "args"))
        parse_arguments(parser, section);
}

void parse_arguments(struct parser *parser, struct section *section)
{
    struct span start = parser->previous;
    while (!parser_at_statement_end(parser)) {
        const char *argument = parse_string(parser, "an argument in double quotes");
        *ARRAY_PUSH(section->arguments) = argument;
    }
    settle_once(parser, &section->arguments_span, start);
}

void parse_input(struct parser *parser, struct section *section)
{
    struct span start = parser->previous;
    section->is_input_a_file = parser_take(parser, "file");
    if (section->is_input_a_file) {
        section->input = parse_string(parser, "a file name in double quotes");
    } else {
        struct text *lines = &parser->why;
        text_clear(lines);
        do
            text_format(lines, "%s\n", parse_string(parser, "a line in double quotes, or 'file'"));
        while (!parser_at_statement_end(parser));
        section->input = *ARRAY_PUSH(parser->script->allocations) = alloc_string(lines->bytes);
        text_clear(lines);
    }
    settle_once(parser, &section->input_span, start);
}

void parse_submit(struct parser *parser, struct section *section)
{
    (void)section;
    struct span start = parser->previous;
    do {
        const char *name = parse_string(parser, "a file name in double quotes");
        *ARRAY_PUSH(parser->script->submitted) = name;
    } while (!parser_at_statement_end(parser));
    settle_once(parser, &parser->script->submit_span, start);
}

static void parse_limit(struct parser *parser, uint64_t *limit, enum dimension dimension,
                        const char *what)
{
    if (*limit)
        parser_fail(parser, parser->previous, "this limit is set twice; remove one");
    *limit = parse_quantity(parser, dimension, what);
    if (*limit == 0)
        parser_fail(parser, parser->previous, "a limit must be more than 0");
}

void parse_time_limit(struct parser *parser, struct section *section)
{
    (void)section;
    parse_limit(parser, &parser->script->time_limit_ns, DIMENSION_TIME, "a time such as 30s");
}

void parse_memory_limit(struct parser *parser, struct section *section)
{
    (void)section;
    parse_limit(parser, &parser->script->memory_limit_bytes, DIMENSION_SIZE, "a size such as 1GiB");
}
