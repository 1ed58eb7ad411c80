#include "traces/support/spelling.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_GUESSED_BYTES = 40
};

static int fold(char letter)
{
    return letter == '_' ? '-' : tolower((unsigned char)letter);
}

bool spelling_matches(const char *typed, size_t length, const char *word)
{
    for (size_t i = 0; i < length; i++)
        if (word[i] == '\0' || fold(typed[i]) != fold(word[i]))
            return false;
    return word[length] == '\0';
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* How many letters must be added, dropped, changed or swapped with a neighbour. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[MAX_GUESSED_BYTES + 1][MAX_GUESSED_BYTES + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1]))
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[a_length][b_length];
}

void guess_offer(struct guess *guess, const char *word)
{
    size_t length = strlen(word);
    if (length > MAX_GUESSED_BYTES || guess->length > MAX_GUESSED_BYTES)
        return;
    size_t distance = edit_distance(guess->typed, guess->length, word, length);
    size_t longer = length > guess->length ? length : guess->length;
    if (distance * 3 <= longer && (!guess->best || distance < guess->distance)) {
        guess->best = word;
        guess->distance = distance;
    }
}

bool guess_add(const struct guess *guess, struct text *text)
{
    if (guess->best)
        text_format(text, "; did you mean '%s'?", guess->best);
    return guess->best != NULL;
}
