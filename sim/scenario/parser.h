/*
 * What the parts of the recursive-descent parser share. The first error ends the parse with a
 * longjmp, so everything that is allocated meanwhile belongs to the script or to the parser.
 */
#ifndef SIM_SCENARIO_PARSER_H
#define SIM_SCENARIO_PARSER_H

#include "model/arithmetic.h"
#include "sim/scenario/lexer.h"

#include <setjmp.h>

struct variable_use {
    struct symbol *symbol;
    bool writes;
};

struct parser {
    struct script *script;
    struct problem *problem;
    jmp_buf escape;
    struct text why; /* for putting an error together */

    struct token token;   /* the next one */
    struct span previous; /* of the last one taken */
    int comma_line;       /* the last one with what may be a thousands comma */
    int block_depth, expression_depth;

    bool constant;                  /* the expression being read is evaluated before the run */
    bool saw_time;                  /* it mentioned a time, since this was last cleared */
    ARRAY(struct symbol *) created; /* the variables and contexts that are visible, in order */
    ARRAY(struct variable_use) uses;
    size_t loop_count;
};

/* The arguments for printing a span with "%.*s". A very long one is cut short. */
#define SPELLED(parser, span) \
    (int)((span).length < 60 ? (span).length : 60), (parser)->script->text + (span).offset

/* ---- Tokens (parser.c) ---- */

__attribute__((format(printf, 3, 4))) _Noreturn void
parser_fail(struct parser *parser, struct span span, const char *format, ...);
/* Fails with what is in parser->why. */
_Noreturn void parser_fail_why(struct parser *parser, struct span span);
/* Fails at the next token: "expected WHAT, not ...". */
_Noreturn void parser_fail_expected(struct parser *parser, const char *what);
/* "unknown WHAT 'word'", and then the suggestion, or the advice if there is none. */
_Noreturn void parser_fail_unknown(struct parser *parser, struct span word, const char *what,
                                   const struct suggestion *suggestion, const char *advice);

bool parser_spells(const struct parser *parser, struct span span, const char *word);
struct span parser_advance(struct parser *parser);
struct token parser_peek(const struct parser *parser);
/* Whether a token is this sign, or this word in any letter case. */
bool parser_token_is(const struct parser *parser, struct token token, const char *spelling);
bool parser_at(const struct parser *parser, const char *spelling);
bool parser_take(struct parser *parser, const char *spelling);
void parser_need(struct parser *parser, const char *spelling);
/* Fails if the next token is the comma of a number such as 1,000. Taking one only warns. */
void parser_refuse_thousands_comma(struct parser *parser);
/* From the start of a span to the end of the last token taken. */
struct span parser_since(const struct parser *parser, struct span start);
/* A copy of the text without its spaces. */
const char *parser_compact(struct parser *parser, struct span span);

bool parser_at_statement_end(const struct parser *parser);
void parser_end_statement(struct parser *parser);
void parser_skip_breaks(struct parser *parser);
/* Skips to the next statement inside the braces opened at `open`; false if it takes their end. */
bool parser_next_in_braces(struct parser *parser, struct span open);
/* Takes it even from a later line, as `else` and `{` may be. */
bool parser_take_past_breaks(struct parser *parser, const char *spelling);
struct span parser_open_braces(struct parser *parser);

/* A word that may have dashes in it, such as on-demand. */
struct span parse_dashed_word(struct parser *parser, const char *what);
/* One of `names`, by its number. */
size_t parse_choice(struct parser *parser, const char *what, const char *const *names,
                    size_t count);
const char *parse_string(struct parser *parser, const char *what);
/* A number with its unit. */
uint64_t parse_quantity(struct parser *parser, enum dimension dimension, const char *what);

/* ---- Names (parse_names.c) ---- */

/* Takes a word that may be a name. */
struct span parse_name(struct parser *parser, const char *what);
/* NULL unless the token is a name that is known. */
struct symbol *parser_symbol_at(const struct parser *parser, struct span name);
/* Takes a name that must be usable here. */
struct symbol *parse_known_name(struct parser *parser, const char *what);
struct symbol *parse_name_of_kind(struct parser *parser, enum symbol_kind kind);
/* The symbol of that name and kind, which is made if need be, and is visible from here on. */
struct symbol *parser_create(struct parser *parser, struct span name, enum symbol_kind kind);
void parser_note_use(struct parser *parser, struct symbol *symbol, bool writes);

/* ---- Expressions (parse_expression.c) ---- */

struct expression parse_expression(struct parser *parser);
/* The right side of a comparison, which stops before `and`, `or` and `?`. */
struct expression parse_compared(struct parser *parser);
/* A number, a name or a bracketed expression. */
struct expression parse_operand(struct parser *parser);
/* The same for expressions that may use only numbers and npes. */
struct expression parse_constant(struct parser *parser,
                                 struct expression (*parse)(struct parser *parser));
/* Takes `+= E` or the like after the target that starts at `target`, as `target + (E)`. */
struct expression parse_update(struct parser *parser, struct token target);
bool parser_is_update(const struct parser *parser, struct token token);
enum comparison parse_comparison(struct parser *parser);
/* `@P` */
struct expression parse_peer(struct parser *parser);
/* `[E]` */
struct length parse_length(struct parser *parser);
/* x, x[E], or where ranges are allowed x[E..E] */
struct reference parse_memory(struct parser *parser, bool allow_range);

/* ---- Statements (parse_statement.c, parse_call.c, parse_loop.c) ---- */

struct statement_syntax {
    const char *word; /* NULL ends a list */
    enum statement_kind kind;
    void (*parse)(struct parser *parser, struct statement *statement); /* or NULL */
    enum call_kind call;
};

extern const struct statement_syntax call_syntaxes[];

struct statement *parse_block(struct parser *parser);
/* For a `while` that has just been read, whose uses of variables start at `first_use`. */
void parser_study_loop(struct parser *parser, struct statement *loop, size_t first_use);
/* NULL unless the word starts a statement. */
const struct statement_syntax *statement_syntax_find(const struct parser *parser, struct span word);

/* ---- The top level (parse_file.c, parse_settings.c, parse_expect.c, parse_program.c) ---- */

/* Whether the word starts a line of the top level. */
bool top_level_has(const struct parser *parser, struct span word);

/* `key` has been taken. In a variant's heading, the next KEY=VALUE or `{` ends the value. */
void parse_setting(struct parser *parser, struct section *section, struct span key,
                   bool in_heading);
void parse_link(struct parser *parser, struct section *section);
enum message_kind parse_message_kind(struct parser *parser);
void parse_fault(struct parser *parser, struct section *section);
void parse_expect(struct parser *parser, struct section *section);
void parse_allow(struct parser *parser, struct section *section);
void parse_program(struct parser *parser, struct section *section);
void parse_arguments(struct parser *parser, struct section *section);
void parse_input(struct parser *parser, struct section *section);
void parse_submit(struct parser *parser, struct section *section);
void parse_time_limit(struct parser *parser, struct section *section);
void parse_memory_limit(struct parser *parser, struct section *section);

#endif
