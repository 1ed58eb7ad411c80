/* The lines that shape the world: settings, links and faults. */
#include "sim/core/additions.h"
#include "sim/scenario/assignments.h"
#include "sim/scenario/parser.h"

enum {
    MAX_LISTED = 4096 /* settings, links or faults in one file or variant */
};

static void check_room(struct parser *parser, size_t count, struct span span, const char *what)
{
    if (count >= MAX_LISTED)
        parser_fail(parser, span, "too many %s: the limit is %d", what, MAX_LISTED);
}

/* In `variant latency=1 us pes=3`, a word after a space is still the value unless `=` follows. */
static bool at_next_key(struct parser *parser)
{
    if (parser->token.kind != TOKEN_WORD ||
        parser->token.span.offset == parser->previous.offset + parser->previous.length)
        return false;
    struct token token = parser->token;
    struct span previous = parser->previous;
    parse_dashed_word(parser, "a setting");
    bool is_key = parser_at(parser, "=") || parser_at(parser, "@");
    parser->token = token;
    parser->previous = previous;
    return is_key;
}

static bool at_value_end(struct parser *parser, bool in_heading)
{
    return parser_at_statement_end(parser) ||
           (in_heading &&
            (parser_at(parser, "{") || parser_at(parser, ",") || at_next_key(parser)));
}

static void parse_value(struct parser *parser, struct assignment *assignment, bool in_heading)
{
    struct span start = parser->token.span;
    const char *value;
    bool is_prose = assignment->setting->offset == offsetof(struct settings, title);
    if (parser->token.kind == TOKEN_STRING || is_prose) {
        value = parse_string(parser, "text in double quotes");
    } else {
        if (at_value_end(parser, in_heading))
            parser_fail_expected(parser, "a value");
        while (!at_value_end(parser, in_heading))
            parser_advance(parser);
        value = script_copy(parser->script, parser_since(parser, start));
    }
    if (!assignment_read_value(assignment, value, parser->script->path, &parser->why))
        parser_fail_why(parser, parser_since(parser, start));
}

void parse_setting(struct parser *parser, struct section *section, struct span key, bool in_heading)
{
    if (parser_take(parser, "@"))
        parse_quantity(parser, DIMENSION_COUNT, "the number of a PE");
    key = parser_since(parser, key);
    struct assignment assignment;
    if (!assignment_parse_key(&assignment, parser_compact(parser, key), &parser->why))
        parser_fail_why(parser, key);
    check_room(parser, section->settings.count, key, "settings");
    FOR_EACH (const struct setting_line, earlier, section->settings)
        if (earlier->assignment.setting == assignment.setting &&
            earlier->assignment.pe == assignment.pe)
            parser_fail(parser, key,
                        "'%.*s' is set twice: it was already given on line %d; remove one",
                        SPELLED(parser, key), earlier->span.line);
    if (in_heading)
        parser_need(parser, "=");
    else if (!parser_take(parser, "="))
        parser_take(parser, ":");
    parse_value(parser, &assignment, in_heading);
    *ARRAY_PUSH(section->settings) = (struct setting_line){assignment, parser_since(parser, key)};
}

static uint64_t parse_time(struct parser *parser)
{
    struct span start = parser->token.span;
    uint64_t time_ns = parse_quantity(parser, DIMENSION_TIME, "a time such as 5us");
    if (time_ns > MAX_SETTING_NS)
        parser_fail(parser, parser_since(parser, start), "this time is too long: the limit is %s",
                    quantity_format(DIMENSION_TIME, MAX_SETTING_NS).text);
    return time_ns;
}

void parse_link(struct parser *parser, struct section *section)
{
    struct link_line link = {.span = parser->previous};
    check_room(parser, section->links.count, link.span, "links");
    link.from = parse_constant(parser, parse_operand);
    link.to = parse_constant(parser, parse_operand);
    link.span = parser_since(parser, link.span);
    parser_need(parser, "latency");
    parser_take(parser, "=");
    link.latency_ns = parse_time(parser);
    *ARRAY_PUSH(section->links) = link;
}

enum clause {
    CLAUSE_FROM,
    CLAUSE_TO,
    CLAUSE_PE,
    CLAUSE_NTH,
    CLAUSE_BYTE,
    CLAUSE_BY,
    CLAUSE_AT,
    CLAUSE_COUNT
};
#define HAS(clause) (1U << CLAUSE_##clause)
#define MATCHING (HAS(FROM) | HAS(TO) | HAS(NTH))

static const struct fault_syntax {
    unsigned optional, required;
    const char *usage;
} fault_syntaxes[] = {
    [FAULT_DROP] = {MATCHING, 0, "KIND [from P] [to P] [nth N]"},
    [FAULT_DUPLICATE] = {MATCHING, 0, "KIND [from P] [to P] [nth N]"},
    [FAULT_CORRUPT] = {MATCHING | HAS(BYTE), 0, "KIND [from P] [to P] [nth N] [byte N]"},
    [FAULT_DELAY] = {MATCHING, HAS(BY), "KIND [from P] [to P] [nth N] by T"},
    [FAULT_REFUSE] = {HAS(NTH), HAS(PE), "pe P [nth N]"},
    [FAULT_CRASH] = {0, HAS(PE) | HAS(AT), "pe P at T"},
    [FAULT_ATTACH] = {HAS(NTH), HAS(PE), "pe P [nth N]"},
    [FAULT_REGISTER] = {HAS(NTH), HAS(PE), "pe P [nth N]"},
};

static void parse_clause(struct parser *parser, struct fault_line *line, enum clause clause)
{
    struct expression *const pes[] = {
        [CLAUSE_FROM] = &line->from, [CLAUSE_TO] = &line->to, [CLAUSE_PE] = &line->pe};
    if (clause <= CLAUSE_PE) {
        if (clause != CLAUSE_PE)
            parser_take(parser, "pe");
        *pes[clause] = parse_constant(parser, parse_expression);
    } else if (clause == CLAUSE_NTH) {
        line->fault.nth = parse_quantity(parser, DIMENSION_COUNT, "a number");
        if (line->fault.nth == 0)
            parser_fail(parser, parser->previous,
                        "nth counts from 1; leave it out to hit every match");
    } else if (clause == CLAUSE_BYTE) {
        line->fault.byte = (int64_t)parse_quantity(parser, DIMENSION_COUNT, "a byte's offset");
        if (line->fault.byte < 0)
            parser_fail(parser, parser->previous, "no message is that long");
    } else {
        line->fault.time_ns = parse_time(parser);
    }
}

enum message_kind parse_message_kind(struct parser *parser)
{
    /* The wire format's name for it, which reports and pictures show. */
    if (parser_take(parser, "rkey_resp_fail"))
        return MESSAGE_RKEY_FAIL;
    const char *names[MESSAGE_KIND_COUNT + MAX_ADDED_KINDS + 1];
    size_t count = 0;
    while ((names[count] = additions_kind_name((enum message_kind)count)))
        count++;
    return parse_choice(parser, "a kind of message", names, count);
}

void parse_fault(struct parser *parser, struct section *section)
{
    static const char *const clause_words[CLAUSE_COUNT] = {"from", "to", "pe", "nth",
                                                           "byte", "by", "at"};
    struct span start = parser->previous;
    check_room(parser, section->faults.count, start, "faults");
    struct fault_line line = {
        .fault = {.from = NONE, .to = NONE, .pe = NONE, .byte = NONE, .line = start.line}};
    line.fault.kind =
        parse_choice(parser, "a kind of fault", fault_kind_names, COUNT_OF(fault_syntaxes));
    const struct fault_syntax *syntax = &fault_syntaxes[line.fault.kind];
    const char *name = fault_kind_names[line.fault.kind];
    if (!(syntax->required & HAS(PE)))
        line.fault.message = parse_message_kind(parser);

    unsigned seen = 0;
    while (!parser_at_statement_end(parser)) {
        unsigned clause = 0;
        while (clause < CLAUSE_COUNT && !parser_at(parser, clause_words[clause]))
            clause++;
        if (!((syntax->optional | syntax->required) & ~seen & 1U << clause))
            parser_fail(parser, parser->token.span, "unexpected '%.*s'; write: fault %s %s",
                        SPELLED(parser, parser->token.span), name, syntax->usage);
        parser_advance(parser);
        seen |= 1U << clause;
        parse_clause(parser, &line, clause);
    }
    if (syntax->required & ~seen)
        parser_fail(parser, parser_since(parser, start),
                    "this fault is incomplete; write: fault %s %s", name, syntax->usage);
    *ARRAY_PUSH(section->faults) = line;
}
