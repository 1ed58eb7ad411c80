/* Finding the name that a misspelt word was meant to be. */
#ifndef TRACES_SUPPORT_SUGGEST_H
#define TRACES_SUPPORT_SUGGEST_H

#include <stdbool.h>
#include <stddef.h>

/* Whether what was typed is a word: letter case does not count, and `_` is the same as `-`. */
bool spelling_matches(const char *typed, size_t length, const char *word);

/* Starts as {.word = what was typed}. */
struct suggestion {
    const char *word;
    const char *best; /* NULL while no candidate was close enough */
    size_t distance;
};

/* Letter case is ignored. Of equally close candidates, the first wins. */
void suggestion_consider(struct suggestion *suggestion, const char *candidate);

struct hint {
    char text[128];
};

/* "; did you mean 'data'?", or nothing: the end of an error message. */
struct hint suggestion_hint(const struct suggestion *suggestion);

#endif
