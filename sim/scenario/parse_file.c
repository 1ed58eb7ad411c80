/* The top level of a scenario: declarations, blocks, variants, and which line is which. */
#include "sim/scenario/parser.h"

#include <stdlib.h>
#include <string.h>

static const char *const storage_words[] = {
    [STORAGE_HEAP] = "heap", [STORAGE_STATIC] = "static", [STORAGE_PRIVATE] = "private"};

static void rewind_file(struct parser *parser)
{
    parser->previous = (struct span){.line = 1};
    parser->token = lexer_next(parser->script->text, parser->previous);
}

static void announce_names(struct parser *parser, enum storage storage)
{
    struct script *script = parser->script;
    for (bool at_name = true; !parser_at_statement_end(parser); parser_advance(parser)) {
        if (at_name && parser->token.kind == TOKEN_WORD &&
            !parser_symbol_at(parser, parser->token.span)) {
            size_t object = script_add_symbol(script, parser->token.span, SYMBOL_OBJECT)->number;
            script->objects.items[object].storage = storage;
        }
        at_name = parser_at(parser, ",");
    }
}

/* A first look through the file, so that a block can use memory that is declared below it. */
static void announce_objects(struct parser *parser)
{
    int depth = 0;
    bool at_start = true;
    for (rewind_file(parser); parser->token.kind != TOKEN_END; parser_advance(parser)) {
        for (size_t i = 0; at_start && depth == 0 && i < COUNT_OF(storage_words); i++)
            if (parser_take(parser, storage_words[i]))
                announce_names(parser, i);
        depth += parser_at(parser, "{") - parser_at(parser, "}");
        at_start = parser_at_statement_end(parser);
    }
}

static void parse_declaration(struct parser *parser, struct section *section)
{
    (void)section;
    do {
        struct span name = parse_name(parser, "a name for the memory");
        const struct symbol *symbol = parser_symbol_at(parser, name);
        struct object *object = symbol && symbol->kind == SYMBOL_OBJECT
                                    ? &parser->script->objects.items[symbol->number]
                                    : NULL;
        if (!object || object->span.offset != name.offset)
            parser_fail(parser, name, "'%.*s' is declared twice: first on line %d; rename one",
                        SPELLED(parser, name), symbol ? symbol->line : name.line);
        parser->constant = true;
        if (parser_at(parser, "["))
            object->length = parse_length(parser);
        if (object->storage == STORAGE_STATIC && parser_take(parser, "in"))
            object->static_number = parse_expression(parser);
        parser->constant = false;
        if (parser_at(parser, "="))
            parser_fail(parser, parser->token.span,
                        "memory starts as zero; give it a value inside a block");
    } while (parser_take(parser, ","));
}

static void add_block(struct parser *parser, struct pe_range *ranges)
{
    struct statement *body = parse_block(parser);
    *ARRAY_PUSH(parser->script->blocks) = (struct block_of_pes){ranges, body};
    parser->uses.count = 0;
}

static void parse_all(struct parser *parser, struct section *section)
{
    (void)section;
    add_block(parser, NULL);
}

static void parse_pe(struct parser *parser, struct section *section)
{
    (void)section;
    struct pe_range *ranges = NULL;
    struct pe_range **link = &ranges;
    do {
        struct pe_range *range = script_alloc(parser->script, sizeof *range);
        range->first = parse_constant(parser, parse_expression);
        range->last =
            parser_take(parser, "..") ? parse_constant(parser, parse_expression) : range->first;
        *link = range;
        link = &range->next;
    } while (parser_take(parser, ","));
    add_block(parser, ranges);
}

static struct section *add_section(struct script *script)
{
    struct section *section = script_alloc(script, sizeof *section);
    *ARRAY_PUSH(script->sections) = section;
    return section;
}

static void parse_line(struct parser *parser, struct section *section);

/* The newest variant goes by its settings, or if it has none by its number. */
static const char *variant_label(struct script *script, struct span settings)
{
    if (settings.length > 0)
        return script_copy(script, settings);
    return *ARRAY_PUSH(script->allocations) =
               string_format("variant %zu", script->sections.count - 1);
}

static void parse_variant(struct parser *parser, struct section *top)
{
    (void)top;
    struct section *section = add_section(parser->script);
    section->variant.line = parser->previous.line;
    struct span start = parser->token.span;
    while (parser->token.kind == TOKEN_WORD) {
        parse_setting(parser, section, parse_dashed_word(parser, "a setting"), true);
        parser_take(parser, ",");
    }
    section->variant.label = variant_label(parser->script, parser_since(parser, start));
    struct span open = parser_open_braces(parser);
    while (parser_next_in_braces(parser, open))
        parse_line(parser, section);
}

static const struct line_syntax {
    const char *word;
    void (*parse)(struct parser *parser, struct section *section);
    bool in_variants;
} line_syntaxes[] = {
    {"heap", parse_declaration, false},
    {"static", parse_declaration, false},
    {"private", parse_declaration, false},
    {"all", parse_all, false},
    {"pe", parse_pe, false},
    {"program", parse_program, false},
    {"args", parse_arguments, true},
    {"input", parse_input, true},
    {"submit", parse_submit, false},
    {"time-limit", parse_time_limit, false},
    {"memory-limit", parse_memory_limit, false},
    {"variant", parse_variant, false},
    {"link", parse_link, true},
    {"fault", parse_fault, true},
    {"expect", parse_expect, true},
    {"allow", parse_allow, true},
};

static const struct line_syntax *find_line_syntax(const struct parser *parser, struct span word)
{
    for (size_t i = 0; i < COUNT_OF(line_syntaxes); i++)
        if (parser_spells(parser, word, line_syntaxes[i].word))
            return &line_syntaxes[i];
    return NULL;
}

bool top_level_has(const struct parser *parser, struct span word)
{
    return find_line_syntax(parser, word) ||
           setting_find(parser->script->text + word.offset, word.length);
}

static _Noreturn void fail_unknown_line(struct parser *parser, struct span word)
{
    if (statement_syntax_find(parser, word) || parser_symbol_at(parser, word))
        parser_fail(parser, word, "'%.*s' belongs inside a block, such as all { } or pe 0 { }",
                    SPELLED(parser, word));
    struct suggestion suggestion = {.word = script_copy(parser->script, word)};
    settings_suggest(&suggestion);
    for (size_t i = 0; i < COUNT_OF(line_syntaxes); i++)
        suggestion_consider(&suggestion, line_syntaxes[i].word);
    parser_fail_unknown(
        parser, word, "setting or keyword", &suggestion,
        "a line starts with a setting, or with heap, static, all, pe, fault or expect");
}

static void parse_line(struct parser *parser, struct section *section)
{
    bool in_variant = section != parser->script->sections.items[0];
    struct span word = parse_dashed_word(parser, "a setting, a declaration or a block");
    const struct line_syntax *syntax = find_line_syntax(parser, word);
    if (!top_level_has(parser, word))
        fail_unknown_line(parser, word);
    if (in_variant && !(syntax && syntax->in_variants))
        parser_fail(parser, word,
                    "a variant holds only expect, allow, fault, link, args and input lines; its "
                    "settings go before the '{', as KEY=VALUE");
    if (syntax)
        syntax->parse(parser, section);
    else
        parse_setting(parser, section, word, false);
    parser_end_statement(parser);
}

static bool parse_file(struct parser *parser)
{
    if (setjmp(parser->escape) != 0)
        return false;
    struct script *script = parser->script;
    struct section *top = add_section(script);
    announce_objects(parser);
    rewind_file(parser);
    for (parser_skip_breaks(parser); parser->token.kind != TOKEN_END; parser_skip_breaks(parser)) {
        if (parser_at(parser, "}"))
            parser_fail(parser, parser->token.span, "this '}' closes nothing; remove it");
        parse_line(parser, top);
    }
    if (script->program_words.count > 0 && script->blocks.count + script->objects.count > 0)
        parser_fail(parser, script->program_span,
                    "a scenario runs either a C program, or its own memory and blocks; remove one");
    return true;
}

static bool check_is_text(const struct script *script, const char *text, size_t size_bytes,
                          struct problem *problem)
{
    if (size_bytes == 0 || !memchr(text, '\0', size_bytes))
        return true;
    struct span span = {(uint32_t)strlen(script->text), 0,
                        1 + (int)string_count(script->text, "\n")};
    if (string_starts_with(script->text, "SQLite format"))
        return script_error(
            script, span, problem,
            "this is a database, not a scenario; a trace is for viz, explain and query");
    return script_error(script, span, problem,
                        "a NUL byte: this file is binary or UTF-16; save a scenario as UTF-8 text");
}

struct script *script_parse(const char *path, const char *text, size_t size_bytes,
                            struct problem *problem)
{
    if (size_bytes > MAX_FILE_BYTES) {
        problem_set(problem, STATUS_BAD_INPUT,
                    "%s is too large: the limit on a scenario's size is %s", path,
                    format_size(MAX_FILE_BYTES).text);
        return NULL;
    }
    struct parser parser = {.script = script_create(path, text, size_bytes), .problem = problem};
    bool parsed = check_is_text(parser.script, text, size_bytes, problem) && parse_file(&parser);
    text_free(&parser.why);
    free((void *)parser.created.items);
    free(parser.uses.items);
    if (parsed)
        return parser.script;
    script_free(parser.script);
    return NULL;
}
