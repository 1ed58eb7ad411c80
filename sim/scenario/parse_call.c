/* The statements that are library calls. */
#include "sim/scenario/parser.h"

static void parse_via(struct parser *parser, struct statement *statement)
{
    if (parser_take(parser, "via"))
        statement->context = parse_name_of_kind(parser, SYMBOL_CONTEXT);
}

static void parse_remote(struct parser *parser, struct statement *statement, bool allow_range)
{
    statement->target = parse_memory(parser, allow_range);
    statement->peer = parse_peer(parser);
}

static bool at_memory(const struct parser *parser)
{
    const struct symbol *symbol = parser_symbol_at(parser, parser->token.span);
    return parser->token.kind == TOKEN_WORD && symbol && symbol->kind == SYMBOL_OBJECT;
}

/* Parses `RESULT = x@P`. A variable is created last, so that the right side cannot use it. */
static void parse_fetch(struct parser *parser, struct statement *statement, bool allow_range)
{
    struct span name = {0};
    if (at_memory(parser) || parser_token_is(parser, parser_peek(parser), "["))
        statement->local = parse_memory(parser, allow_range);
    else
        name = parse_name(parser, "a variable for the result");
    if (parser_at(parser, "@"))
        parser_fail(parser, parser->token.span,
                    "the result comes first and the other PE after it, as in 'v = x@1'");
    parser_need(parser, "=");
    parse_remote(parser, statement, allow_range);
    if (name.length > 0 && statement->nonblocking)
        parser_fail(parser, name,
                    "get_nbi fills memory later, so it cannot fill a variable; declare "
                    "'private %.*s'",
                    SPELLED(parser, name));
    if (name.length > 0)
        statement->local =
            (struct reference){.kind = REFERENCE_VARIABLE,
                               .number = parser_create(parser, name, SYMBOL_VARIABLE)->number};
}

/* Memory that stands alone is the call's buffer. Within an expression it is just loaded. */
static void parse_source(struct parser *parser, struct statement *statement)
{
    struct token start = parser->token;
    if (at_memory(parser)) {
        statement->local = parse_memory(parser, true);
        if (statement->local.kind == REFERENCE_RANGE || parser_at_statement_end(parser) ||
            parser_at(parser, "via"))
            return;
        statement->local.kind = REFERENCE_NONE;
        parser->token = start;
    }
    statement->value = parse_expression(parser);
}

static void parse_put(struct parser *parser, struct statement *statement)
{
    statement->nonblocking = statement->call == CALL_PUT_NBI;
    parse_remote(parser, statement, true);
    parser_need(parser, "=");
    parse_source(parser, statement);
    parse_via(parser, statement);
}

static void parse_get(struct parser *parser, struct statement *statement)
{
    statement->nonblocking = statement->call == CALL_GET_NBI;
    parse_fetch(parser, statement, true);
    parse_via(parser, statement);
}

/* word, operation, whether it fetches */
#define ATOMICS(X)                        \
    X("set", ATOMIC_SET, false)           \
    X("add", ATOMIC_ADD, false)           \
    X("and", ATOMIC_AND, false)           \
    X("or", ATOMIC_OR, false)             \
    X("xor", ATOMIC_XOR, false)           \
    X("fetch", ATOMIC_FETCH, true)        \
    X("swap", ATOMIC_SET, true)           \
    X("cswap", ATOMIC_COMPARE_SWAP, true) \
    X("fetch_add", ATOMIC_ADD, true)      \
    X("fetch_and", ATOMIC_AND, true)      \
    X("fetch_or", ATOMIC_OR, true)        \
    X("fetch_xor", ATOMIC_XOR, true)
#define AS_WORD(word, ...) word,
#define AS_FORM(word, operation, fetches) {operation, fetches},

static struct expression parse_argument(struct parser *parser, const char *what)
{
    if (parser_at(parser, "="))
        parser_fail(parser, parser->token.span, "expected %s, as in 'atomic set x@1, 5'", what);
    if (!parser_take(parser, ","))
        parser_fail_expected(parser, what);
    return parse_expression(parser);
}

static void parse_atomic(struct parser *parser, struct statement *statement)
{
    static const char *const words[] = {ATOMICS(AS_WORD)};
    static const struct {
        enum atomic_operation operation;
        bool fetches;
    } forms[] = {ATOMICS(AS_FORM)};
    size_t form = parse_choice(parser, "an atomic operation", words, COUNT_OF(words));
    statement->detail = words[form];
    statement->operation = forms[form].operation;
    if (forms[form].fetches)
        parse_fetch(parser, statement, false);
    else
        parse_remote(parser, statement, false);
    if (statement->operation == ATOMIC_COMPARE_SWAP)
        statement->second = parse_argument(parser, "',' and the value to compare with");
    if (statement->operation != ATOMIC_FETCH)
        statement->value = parse_argument(parser, "',' and a value");
    parse_via(parser, statement);
}

static void parse_own_word(struct parser *parser, struct statement *statement)
{
    statement->target = parse_memory(parser, false);
    if (parser_at(parser, "@"))
        parser_fail(parser, parser->token.span, "%s names this PE's own memory; leave out the '@'",
                    statement->word);
}

static void parse_wait(struct parser *parser, struct statement *statement)
{
    parse_own_word(parser, statement);
    statement->comparison = parse_comparison(parser);
    statement->detail = script_copy(parser->script, parser->previous);
    statement->value = parse_compared(parser);
}

static void parse_moving_object(struct parser *parser, struct statement *statement)
{
    size_t object = parse_name_of_kind(parser, SYMBOL_OBJECT)->number;
    statement->target = (struct reference){.kind = REFERENCE_WORD, .number = object};
    parser->script->objects.items[object].moves = true;
}

static void parse_realloc(struct parser *parser, struct statement *statement)
{
    parse_moving_object(parser, statement);
    statement->length = parse_length(parser);
}

static void parse_malloc(struct parser *parser, struct statement *statement)
{
    struct script *script = parser->script;
    struct token token = parser->token;
    struct span name = parse_name(parser, "a name for the memory");
    const struct symbol *symbol = parser_symbol_at(parser, name);
    if (!symbol) {
        symbol = script_add_symbol(script, name, SYMBOL_OBJECT);
        script->objects.items[symbol->number].storage = STORAGE_MALLOC;
    }
    if (symbol->kind != SYMBOL_OBJECT ||
        script->objects.items[symbol->number].storage != STORAGE_MALLOC)
        parser_fail(parser, name, "'%.*s' is already declared, on line %d; choose another name",
                    SPELLED(parser, name), symbol->line);
    parser->token = token;
    parse_realloc(parser, statement);
    for (;;) {
        if (statement->second.length == 0 && parser_take(parser, "align")) {
            statement->second = parse_expression(parser);
        } else if (!statement->on_device && parser_take(parser, "hint")) {
            parser_need(parser, "device");
            statement->on_device = true;
        } else {
            return;
        }
    }
}

static void parse_query(struct parser *parser, struct statement *statement)
{
    parse_fetch(parser, statement, false);
}

static void parse_context(struct parser *parser, struct statement *statement)
{
    statement->context =
        parser_create(parser, parse_name(parser, "a name for the context"), SYMBOL_CONTEXT);
}

static void parse_destroy(struct parser *parser, struct statement *statement)
{
    statement->context = parse_name_of_kind(parser, SYMBOL_CONTEXT);
}

static void parse_segment(struct parser *parser, struct statement *statement)
{
    parse_own_word(parser, statement);
    parser->script->has_releases = true;
}

const struct statement_syntax call_syntaxes[] = {
    {"put", STATEMENT_PUT, parse_put, CALL_PUT},
    {"put_nbi", STATEMENT_PUT, parse_put, CALL_PUT_NBI},
    {"get", STATEMENT_GET, parse_get, CALL_GET},
    {"get_nbi", STATEMENT_GET, parse_get, CALL_GET_NBI},
    {"atomic", STATEMENT_ATOMIC, parse_atomic, CALL_ATOMIC},
    {"fence", STATEMENT_FENCE, parse_via, CALL_FENCE},
    {"quiet", STATEMENT_QUIET, parse_via, CALL_QUIET},
    {"barrier", STATEMENT_BARRIER, NULL, CALL_BARRIER},
    {"sync", STATEMENT_SYNC, NULL, CALL_SYNC},
    {"wait", STATEMENT_WAIT, parse_wait, CALL_WAIT},
    {"lock", STATEMENT_LOCK, parse_own_word, CALL_LOCK},
    {"unlock", STATEMENT_UNLOCK, parse_own_word, CALL_UNLOCK},
    {"malloc", STATEMENT_MALLOC, parse_malloc, CALL_MALLOC},
    {"realloc", STATEMENT_REALLOC, parse_realloc, CALL_REALLOC},
    {"free", STATEMENT_FREE, parse_moving_object, CALL_FREE},
    {"accessible", STATEMENT_ACCESSIBLE, parse_query, CALL_ACCESSIBLE},
    {"ptr", STATEMENT_PTR, parse_query, CALL_PTR},
    {"context", STATEMENT_CONTEXT, parse_context, CALL_CONTEXT},
    {"destroy", STATEMENT_DESTROY, parse_destroy, CALL_DESTROY},
    {"register", STATEMENT_REGISTER, parse_segment, CALL_REGISTER},
    {"release", STATEMENT_RELEASE, parse_segment, CALL_RELEASE},
    {0},
};
