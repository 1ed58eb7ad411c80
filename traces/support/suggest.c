#include "traces/support/suggest.h"

#include "model/arithmetic.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_WORD_BYTES = 64,
    MIN_PREFIX_BYTES = 3
};

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

bool spelling_matches(const char *typed, size_t length, const char *word)
{
    for (size_t i = 0; i < length; i++) {
        bool both_dashes =
            (typed[i] == '-' || typed[i] == '_') && (word[i] == '-' || word[i] == '_');
        if (word[i] == '\0' || !(both_dashes || same_letter(typed[i], word[i])))
            return false;
    }
    return word[length] == '\0';
}

/* How many insertions, deletions, replacements and swaps of neighbours turn `a` into `b`. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[MAX_WORD_BYTES + 1][MAX_WORD_BYTES + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                                  cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = smaller(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

void suggestion_consider(struct suggestion *suggestion, const char *candidate)
{
    size_t typed = strlen(suggestion->word), length = strlen(candidate);
    if (typed > MAX_WORD_BYTES || length > MAX_WORD_BYTES)
        return;
    size_t distance = edit_distance(suggestion->word, typed, candidate, length);
    bool is_close = distance <= (typed + 2) / 3 && (distance < typed || distance < length);
    bool is_prefix =
        typed >= MIN_PREFIX_BYTES && strncasecmp(suggestion->word, candidate, typed) == 0;
    if (is_prefix && distance > 1)
        distance = 1;
    if ((is_close || is_prefix) && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

struct hint suggestion_hint(const struct suggestion *suggestion)
{
    struct hint hint = {""};
    if (suggestion->best)
        snprintf(hint.text, sizeof hint.text, "; did you mean '%s'?", suggestion->best);
    return hint;
}
