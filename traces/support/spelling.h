/* Matching what a user typed against known words, and guessing what a misspelling meant. */
#ifndef TRACES_SUPPORT_SPELLING_H
#define TRACES_SUPPORT_SPELLING_H

#include "traces/support/text.h"

#include <stdbool.h>

/* Letter case does not count, and `_` is the same as `-`. */
bool spelling_matches(const char *typed, size_t length, const char *word);

/* Set `typed` and `length`, zero the rest, and offer each word that could have been meant. */
struct guess {
    const char *typed;
    size_t length;
    const char *best; /* NULL until a word is near enough */
    size_t distance;
};

void guess_offer(struct guess *guess, const char *word);
/* Adds "; did you mean 'word'?" if there is a guess, and says whether there was. */
bool guess_add(const struct guess *guess, struct text *text);

#endif
