/*
 * Makes lines of text small, by what is particular to a run: it says the same few things again and
 * again, with numbers that rise evenly. viz/player/unpack.js undoes it.
 *
 * A line's *pattern* is the line with a tab in place of each number. Its *recipe* is the number of
 * its pattern, and how much each of its numbers has grown since the last line of that pattern. A
 * packed line is the number of its recipe.
 */
#ifndef VIZ_PLAYER_PACKER_H
#define VIZ_PLAYER_PACKER_H

#include "traces/support/alloc.h"
#include "traces/support/text.h"

/* Strings, numbered in the order in which they were first seen. */
struct string_index {
    ARRAY(char *) strings;
    size_t *slots; /* a hash table of those numbers plus one */
    size_t slot_count;
};

/* Starts as {0}. */
struct packer {
    struct string_index patterns, recipes;
};

/*
 * Appends a JSON array of packed lines, which can be unpacked without those of other calls. Each of
 * the lines ends in a newline, and has no tab.
 */
void packer_add(struct packer *packer, struct text *json, const struct text *lines);
/* Appends {"patterns": [...], "recipes": [[...], ...]}, and frees the packer. */
void packer_finish(struct packer *packer, struct text *json);

#endif
