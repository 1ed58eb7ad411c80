/* Cutting a scenario's text into tokens. No word is a keyword until the parser says so. */
#ifndef SIM_SCENARIO_LEXER_H
#define SIM_SCENARIO_LEXER_H

#include "sim/scenario/script.h"

enum token_kind {
    TOKEN_WORD,
    TOKEN_NUMBER, /* without its unit, which is a word */
    TOKEN_STRING, /* with its quotes */
    TOKEN_SIGN,
    TOKEN_BREAK, /* a newline or a semicolon */
    TOKEN_END,
    TOKEN_STRAY, /* a character that has no meaning here */
    TOKEN_OPEN_STRING
};

struct token {
    enum token_kind kind;
    struct span span;
};

/* The token that follows another. The first follows the span {0, 0, 1}. */
struct token lexer_next(const char *text, struct span previous);

/* Writes what a TOKEN_STRING says into `string`, which needs as many bytes as the token has. */
void lexer_unquote(const char *text, struct span span, char *string);

#endif
