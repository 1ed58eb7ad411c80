/*
 * Expressions, by precedence climbing, straight into postfix code. Each level of recursion holds
 * at most one value on the evaluator's stack, so the limit on nesting bounds that stack too.
 */
#include "sim/scenario/parser.h"

enum precedence {
    PRECEDENCE_CONDITIONAL,
    PRECEDENCE_OR_ELSE,
    PRECEDENCE_AND_THEN,
    PRECEDENCE_OR,
    PRECEDENCE_XOR,
    PRECEDENCE_AND,
    PRECEDENCE_EQUALITY,
    PRECEDENCE_ORDER,
    PRECEDENCE_SHIFT,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_UNARY
};

static const struct infix {
    const char *spelling;
    const char *update; /* the assignment that applies it, or NULL */
    enum precedence precedence;
    struct instruction instruction;
} infixes[] = {
    {"||", NULL, PRECEDENCE_OR_ELSE, {OP_OR_ELSE, 0}},
    {"or", NULL, PRECEDENCE_OR_ELSE, {OP_OR_ELSE, 0}},
    {"&&", NULL, PRECEDENCE_AND_THEN, {OP_AND_THEN, 0}},
    {"and", NULL, PRECEDENCE_AND_THEN, {OP_AND_THEN, 0}},
    {"|", "|=", PRECEDENCE_OR, {OP_OR, 0}},
    {"^", "^=", PRECEDENCE_XOR, {OP_XOR, 0}},
    {"&", "&=", PRECEDENCE_AND, {OP_AND, 0}},
    {"==", NULL, PRECEDENCE_EQUALITY, {OP_COMPARE, COMPARE_EQ}},
    {"!=", NULL, PRECEDENCE_EQUALITY, {OP_COMPARE, COMPARE_NE}},
    {"<", NULL, PRECEDENCE_ORDER, {OP_COMPARE, COMPARE_LT}},
    {"<=", NULL, PRECEDENCE_ORDER, {OP_COMPARE, COMPARE_LE}},
    {">", NULL, PRECEDENCE_ORDER, {OP_COMPARE, COMPARE_GT}},
    {">=", NULL, PRECEDENCE_ORDER, {OP_COMPARE, COMPARE_GE}},
    {"<<", "<<=", PRECEDENCE_SHIFT, {OP_SHIFT_LEFT, 0}},
    {">>", ">>=", PRECEDENCE_SHIFT, {OP_SHIFT_RIGHT, 0}},
    {"+", "+=", PRECEDENCE_SUM, {OP_ADD, 0}},
    {"-", "-=", PRECEDENCE_SUM, {OP_SUBTRACT, 0}},
    {"*", "*=", PRECEDENCE_PRODUCT, {OP_MULTIPLY, 0}},
    {"/", "/=", PRECEDENCE_PRODUCT, {OP_DIVIDE, 0}},
    {"%", "%=", PRECEDENCE_PRODUCT, {OP_REMAINDER, 0}},
};

static void read_above(struct parser *parser, enum precedence lowest);

static size_t emit(struct parser *parser, enum opcode opcode, int64_t operand)
{
    *ARRAY_PUSH(parser->script->code) = (struct instruction){opcode, operand};
    return parser->script->code.count - 1;
}

/* Makes an earlier jump land here. */
static void land(struct parser *parser, size_t jump)
{
    parser->script->code.items[jump].operand = (int64_t)(parser->script->code.count - jump - 1);
}

static const struct infix *infix_at(const struct parser *parser)
{
    for (size_t i = 0; i < COUNT_OF(infixes); i++)
        if (parser_at(parser, infixes[i].spelling))
            return &infixes[i];
    return NULL;
}

static enum dimension dimension_at(const struct parser *parser)
{
    struct span unit = parser_peek(parser).span;
    return parser->token.kind == TOKEN_NUMBER
               ? quantity_dimension_of(parser->script->text + unit.offset, unit.length)
               : DIMENSION_COUNT;
}

static void read_number(struct parser *parser)
{
    const char *text = parser->script->text;
    struct span start = parser->token.span;
    bool negated = text[parser->previous.offset] == '-';
    bool bit_pattern = start.length > 2 && (text[start.offset + 1] | ' ') == 'x';
    enum dimension dimension = dimension_at(parser);
    uint64_t value = parse_quantity(parser, dimension, "a number");
    if (value > (uint64_t)INT64_MAX + negated && !bit_pattern)
        parser_fail(parser, parser_since(parser, start),
                    "this number does not fit in a signed 64-bit integer; the limit is %lld",
                    (long long)INT64_MAX);
    parser->saw_time |= dimension == DIMENSION_TIME;
    emit(parser, OP_NUMBER, (int64_t)value);
}

static void read_index(struct parser *parser)
{
    if (parser_take(parser, "[")) {
        read_above(parser, PRECEDENCE_CONDITIONAL);
        parser_need(parser, "]");
    } else {
        emit(parser, OP_NUMBER, 0);
    }
}

static void read_name(struct parser *parser)
{
    struct symbol *symbol = parse_known_name(parser, "a value");
    struct span name = parser->previous;
    if (symbol->kind == SYMBOL_OBJECT) {
        read_index(parser);
        emit(parser, OP_LOAD, (int64_t)symbol->number);
        if (parser_at(parser, "@"))
            parser_fail(parser, parser->token.span,
                        "an expression cannot read another PE; fetch the value first with 'get'");
        return;
    }
    if (parser_at(parser, "["))
        parser_fail(parser, name,
                    "'%.*s' is a variable, so it has no elements; declare an array "
                    "with 'private'",
                    SPELLED(parser, name));
    parser->saw_time |= symbol->holds_time;
    parser_note_use(parser, symbol, false);
    emit(parser, OP_VARIABLE, (int64_t)symbol->number);
}

/* What has a value only while a PE runs. */
static void read_running_value(struct parser *parser)
{
    if (parser->token.kind != TOKEN_WORD && !parser_at(parser, "*") && !parser_at(parser, "&"))
        parser_fail_expected(parser, "a value");
    if (parser->constant)
        parser_fail(parser, parser->token.span,
                    "'%.*s' has no value outside a block; use numbers and npes here",
                    SPELLED(parser, parser->token.span));
    if (parser_take(parser, "me")) {
        emit(parser, OP_ME, 0);
    } else if (parser_take(parser, "*")) {
        read_above(parser, PRECEDENCE_UNARY);
        emit(parser, OP_DEREFERENCE, 0);
    } else if (parser_take(parser, "&")) {
        size_t object = parse_name_of_kind(parser, SYMBOL_OBJECT)->number;
        read_index(parser);
        emit(parser, OP_ADDRESS, (int64_t)object);
    } else {
        read_name(parser);
    }
}

static void read_unary(struct parser *parser)
{
    /* `not a == b` denies the comparison, as the words say; `!` binds as in C. */
    static const struct {
        const char *spelling;
        enum precedence operand;
        enum opcode opcode;
    } prefixes[] = {{"-", PRECEDENCE_UNARY, OP_NEGATE},
                    {"~", PRECEDENCE_UNARY, OP_COMPLEMENT},
                    {"!", PRECEDENCE_UNARY, OP_NOT},
                    {"not", PRECEDENCE_OR, OP_NOT}};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (parser_take(parser, prefixes[i].spelling)) {
            read_above(parser, prefixes[i].operand);
            emit(parser, prefixes[i].opcode, 0);
            return;
        }
    if (parser->token.kind == TOKEN_NUMBER) {
        read_number(parser);
    } else if (parser_take(parser, "+")) {
        read_above(parser, PRECEDENCE_UNARY);
    } else if (parser_take(parser, "(")) {
        read_above(parser, PRECEDENCE_CONDITIONAL);
        parser_need(parser, ")");
    } else if (parser_take(parser, "npes")) {
        emit(parser, OP_NPES, 0);
    } else {
        read_running_value(parser);
    }
}

static void read_right_side(struct parser *parser, const struct infix *infix)
{
    enum opcode opcode = infix->instruction.opcode;
    bool lazy = opcode == OP_AND_THEN || opcode == OP_OR_ELSE;
    size_t jump = lazy ? emit(parser, opcode, 0) : 0;
    read_above(parser, infix->precedence + 1);
    if (lazy)
        land(parser, jump);
    emit(parser, lazy ? OP_TRUTH : opcode, infix->instruction.operand);
}

static void read_alternatives(struct parser *parser)
{
    size_t to_second = emit(parser, OP_JUMP_UNLESS, 0);
    read_above(parser, PRECEDENCE_CONDITIONAL);
    parser_need(parser, ":");
    size_t to_end = emit(parser, OP_JUMP, 0);
    land(parser, to_second);
    read_above(parser, PRECEDENCE_CONDITIONAL);
    land(parser, to_end);
}

/* Reads for as long as the operators bind at least as tightly as `lowest`. */
static void read_above(struct parser *parser, enum precedence lowest)
{
    if (++parser->expression_depth > MAX_NESTING)
        parser_fail(parser, parser->token.span,
                    "this expression is nested too deeply: the limit is %d levels", MAX_NESTING);
    read_unary(parser);
    for (const struct infix *infix = infix_at(parser); infix && infix->precedence >= lowest;
         infix = infix_at(parser)) {
        parser_advance(parser);
        read_right_side(parser, infix);
    }
    if (lowest == PRECEDENCE_CONDITIONAL && parser_take(parser, "?"))
        read_alternatives(parser);
    parser->expression_depth--;
}

static struct expression parse_above(struct parser *parser, enum precedence lowest)
{
    size_t first = parser->script->code.count;
    struct span start = parser->token.span;
    read_above(parser, lowest);
    return (struct expression){(uint32_t)first, (uint32_t)(parser->script->code.count - first),
                               parser_since(parser, start)};
}

struct expression parse_expression(struct parser *parser)
{
    return parse_above(parser, PRECEDENCE_CONDITIONAL);
}

struct expression parse_compared(struct parser *parser)
{
    struct expression expression = parse_above(parser, PRECEDENCE_OR);
    if (infix_at(parser) || parser_at(parser, "?"))
        parser_fail(parser, parser->token.span,
                    "only one comparison fits here; write a statement for each");
    return expression;
}

struct expression parse_operand(struct parser *parser)
{
    return parse_above(parser, PRECEDENCE_UNARY);
}

struct expression parse_constant(struct parser *parser,
                                 struct expression (*parse)(struct parser *parser))
{
    parser->constant = true;
    struct expression expression = parse(parser);
    parser->constant = false;
    return expression;
}

static const struct infix *update_of(const struct parser *parser, struct token token)
{
    for (size_t i = 0; i < COUNT_OF(infixes); i++)
        if (infixes[i].update && parser_token_is(parser, token, infixes[i].update))
            return &infixes[i];
    return NULL;
}

bool parser_is_update(const struct parser *parser, struct token token)
{
    return update_of(parser, token) != NULL;
}

struct expression parse_update(struct parser *parser, struct token target)
{
    const struct infix *infix = update_of(parser, parser->token);
    parser->token = target;
    struct expression expression = parse_operand(parser);
    parser_advance(parser);
    expression.length += parse_expression(parser).length + 1;
    emit(parser, infix->instruction.opcode, 0);
    return expression;
}

enum comparison parse_comparison(struct parser *parser)
{
    const struct infix *infix = infix_at(parser);
    if (!infix || infix->instruction.opcode != OP_COMPARE)
        parser_fail_expected(parser, "a comparison (== != < <= > >=)");
    parser_advance(parser);
    return (enum comparison)infix->instruction.operand;
}

struct expression parse_peer(struct parser *parser)
{
    if (!parser_take(parser, "@"))
        parser_fail_expected(parser, "'@' and a PE");
    bool square = parser_take(parser, "[");
    struct expression peer = square ? parse_expression(parser) : parse_operand(parser);
    if (square)
        parser_need(parser, "]");
    if (infix_at(parser) && infix_at(parser)->update)
        parser_fail(parser, parser->token.span,
                    "a PE that is computed needs brackets, as in @(me + 1)");
    return peer;
}

struct length parse_length(struct parser *parser)
{
    parser_need(parser, "[");
    bool starts_with_size = dimension_at(parser) == DIMENSION_SIZE;
    struct expression expression = parse_expression(parser);
    parser_need(parser, "]");
    return (struct length){expression, starts_with_size && expression.length == 1};
}

struct reference parse_memory(struct parser *parser, bool allow_range)
{
    struct reference reference = {.kind = REFERENCE_WORD,
                                  .number = parse_name_of_kind(parser, SYMBOL_OBJECT)->number};
    if (!parser_take(parser, "["))
        return reference;
    reference.first = parse_expression(parser);
    if (allow_range && parser_take(parser, "..")) {
        reference.kind = REFERENCE_RANGE;
        reference.last = parse_expression(parser);
    }
    parser_need(parser, "]");
    return reference;
}
