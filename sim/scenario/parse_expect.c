/* What a file expects of its run, and what it allows. */
#include "sim/scenario/parser.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_IN_BOUND = 4096,
    MOST_WEIGHT = 1000000
};

static enum finding_kind parse_finding_kind(struct parser *parser)
{
    return parse_choice(parser, "a kind of finding", finding_names, FINDING_KIND_COUNT);
}

void parse_allow(struct parser *parser, struct section *section)
{
    do {
        section->allowed |= 1U << parse_finding_kind(parser);
        parser_take(parser, ",");
    } while (!parser_at_statement_end(parser));
}

static void parse_test(struct parser *parser, struct expect_line *line)
{
    line->expectation.comparison = parse_comparison(parser);
    line->value = parse_constant(parser, parse_compared);
}

/* The name is looked up later, since a teacher's key speaks of a student's memory. */
static void parse_memory_test(struct parser *parser, struct expect_line *line)
{
    line->name = parser_advance(parser);
    if (parser_take(parser, "[")) {
        line->index = parse_constant(parser, parse_expression);
        parser_need(parser, "]");
    }
    line->pe = parse_constant(parser, parse_peer);
    parse_test(parser, line);
}

static void parse_time_test(struct parser *parser, struct expect_line *line)
{
    parser->saw_time = false;
    parse_test(parser, line);
    struct span span = line->value.span;
    if (!parser->saw_time && !parser_spells(parser, span, "0"))
        parser_fail(parser, span, "'%.*s' needs a unit: ns, us, ms or s", SPELLED(parser, span));
}

static uint64_t parse_bound(struct parser *parser, const char *what, uint64_t most)
{
    uint64_t bound = parse_quantity(parser, DIMENSION_COUNT, what);
    if (bound == 0 || bound > most)
        parser_fail(parser, parser->previous, "expected %s from 1 to %" PRIu64, what, most);
    return bound;
}

static void parse_search(struct parser *parser, struct expectation *expectation)
{
    static const char *const words[] = {"clean", "finds"};
    expectation->kind = EXPECT_EXPLORE_CLEAN;
    if (parse_choice(parser, "'clean' or 'finds'", words, COUNT_OF(words)) == 1) {
        expectation->kind = EXPECT_EXPLORE_FINDS;
        expectation->finding = parse_finding_kind(parser);
    }
    if (parser_take(parser, "faults"))
        expectation->faults = parse_quantity(parser, DIMENSION_COUNT, "a number of faults");
    if (parser_take(parser, "random"))
        expectation->random = parse_bound(parser, "a number of orders", UINT32_MAX);
    else if (parser_take(parser, "departures"))
        expectation->departures = parse_bound(parser, "a number of departures", MOST_IN_BOUND);
    else if (parser_take(parser, "turns"))
        expectation->turns = parse_bound(parser, "a number of turns", MOST_IN_BOUND);
    if (!expectation->faults && parser_take(parser, "faults"))
        expectation->faults = parse_quantity(parser, DIMENSION_COUNT, "a number of faults");
}

static void parse_output(struct parser *parser, struct expectation *expectation)
{
    expectation->kind = EXPECT_OUTPUT;
    expectation->text = parse_string(parser, "a line in double quotes");
    if (strchr(expectation->text, '\n'))
        parser_fail(parser, parser->previous,
                    "write one `expect output` for each line, and leave out the \\n");
    expectation->anywhere = parser_take(parser, "anywhere");
}

static uint64_t parse_weight(struct parser *parser)
{
    if (!parser_take(parser, "weight"))
        return 1;
    uint64_t weight = parse_quantity(parser, DIMENSION_COUNT, "a whole number of points");
    if (weight > MOST_WEIGHT)
        parser_fail(parser, parser->previous, "the limit on a weight is %d", MOST_WEIGHT);
    return weight;
}

/* `1.v == 0` */
static struct observation parse_observation(struct parser *parser)
{
    uint64_t pe = parse_quantity(parser, DIMENSION_COUNT, "an observation such as 1.v == 0");
    if (pe >= MAX_PES)
        parser_fail(parser, parser->previous, "there is no such PE: the limit is %d PEs", MAX_PES);
    parser_need(parser, ".");
    struct span name = parse_name(parser, "the name that is observed");
    if (parser_take(parser, "[")) {
        while (!parser_at_statement_end(parser) && !parser_at(parser, "]"))
            parser_advance(parser);
        parser_need(parser, "]");
    }
    struct observation observation = {(int)pe, parser_compact(parser, parser_since(parser, name)),
                                      0};
    parser_need(parser, "==");
    bool negative = parser_take(parser, "-");
    uint64_t magnitude = parse_quantity(parser, DIMENSION_COUNT, "a number");
    observation.value = (int64_t)(negative ? -magnitude : magnitude);
    return observation;
}

static void parse_outcome(struct parser *parser, struct section *section)
{
    struct outcome *outcome = ARRAY_PUSH(section->outcomes);
    *outcome = (struct outcome){0};
    do {
        struct observation observation = parse_observation(parser);
        *ARRAY_PUSH(outcome->observations) = observation;
    } while (parser_take(parser, "and") || parser_take(parser, "&&") || parser_take(parser, ","));
}

enum subject {
    SUBJECT_COUNT,
    SUBJECT_TIME,
    SUBJECT_SQL,
    SUBJECT_FINDING,
    SUBJECT_EXPLORE,
    SUBJECT_OUTCOME,
    SUBJECT_OUTPUT,
    SUBJECT_ERROR
};

/* Returns false if the line adds no expectation of its own. */
static bool parse_subject(struct parser *parser, struct section *section, struct expect_line *line)
{
    static const char *const words[] = {"count",   "time",    "sql",    "finding",
                                        "explore", "outcome", "output", "error"};
    struct expectation *expectation = &line->expectation;
    switch ((enum subject)parse_choice(parser, "something to expect, like x@0", words,
                                       COUNT_OF(words))) {
    case SUBJECT_COUNT:
        expectation->kind = EXPECT_COUNT;
        expectation->message = parse_message_kind(parser);
        parse_test(parser, line);
        return true;
    case SUBJECT_TIME:
        expectation->kind = EXPECT_TIME;
        parse_time_test(parser, line);
        return true;
    case SUBJECT_SQL:
        expectation->kind = EXPECT_SQL;
        expectation->text = parse_string(parser, "a query in double quotes");
        parse_test(parser, line);
        return true;
    case SUBJECT_FINDING:
        expectation->kind = EXPECT_FINDING;
        expectation->finding = parse_finding_kind(parser);
        if (parser->token.kind == TOKEN_STRING)
            expectation->text = parse_string(parser, "part of the message");
        return true;
    case SUBJECT_EXPLORE:
        parse_search(parser, expectation);
        return true;
    case SUBJECT_OUTCOME:
        expectation->kind = EXPECT_OUTCOMES;
        parse_outcome(parser, section);
        return section->outcomes.count == 1;
    case SUBJECT_OUTPUT:
        parse_output(parser, expectation);
        return true;
    case SUBJECT_ERROR:
        if (section == parser->script->sections.items[0])
            parser_fail(parser, parser->previous, "only a variant can expect an error");
        section->variant.expected_error =
            parse_string(parser, "part of the error in double quotes");
        break;
    }
    return false;
}

void parse_expect(struct parser *parser, struct section *section)
{
    struct span start = parser->previous;
    struct expect_line line = {
        .expectation = {.kind = EXPECT_MEMORY, .path = parser->script->path, .line = start.line}};
    struct token next = parser_peek(parser);
    if (parser->token.kind == TOKEN_WORD &&
        (parser_token_is(parser, next, "[") || parser_token_is(parser, next, "@")))
        parse_memory_test(parser, &line);
    else if (!parse_subject(parser, section, &line))
        return;
    line.expectation.written = line.expectation.kind == EXPECT_OUTCOMES
                                   ? "expect outcome ..."
                                   : script_copy(parser->script, parser_since(parser, start));
    line.expectation.weight = parse_weight(parser);
    *ARRAY_PUSH(section->expects) = line;
}
