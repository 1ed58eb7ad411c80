#include "viz/player/packer.h"

#include "model/table.h"
#include "traces/support/quote.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DIGITS = 15 /* JavaScript's numbers are exact up to here */
};

typedef ARRAY(int64_t) number_list;

static size_t *slot_of(const struct string_index *index, const char *string)
{
    uint64_t hash = 0;
    for (const char *rest = string; *rest; rest++)
        hash = hash * 31 + (unsigned char)*rest;
    size_t i = (size_t)(mix_bits(hash) % index->slot_count);
    while (index->slots[i] && strcmp(index->strings.items[index->slots[i] - 1], string) != 0)
        i = (i + 1) % index->slot_count;
    return &index->slots[i];
}

static size_t number_of(struct string_index *index, const char *string)
{
    if (2 * index->strings.count >= index->slot_count) {
        free(index->slots);
        index->slot_count = 4 * (index->strings.count + 1);
        index->slots = alloc_zeroed(index->slot_count, sizeof *index->slots);
        for (size_t i = 0; i < index->strings.count; i++)
            *slot_of(index, index->strings.items[i]) = i + 1;
    }
    size_t *slot = slot_of(index, string);
    if (!*slot) {
        *ARRAY_PUSH(index->strings) = alloc_string(string);
        *slot = index->strings.count;
    }
    return *slot - 1;
}

/* A number is a word of digits, less its leading zeros. Returns where the next line starts. */
static const char *split_line(const char *line, struct text *pattern, number_list *numbers)
{
    const char *copied = line;
    while (*line != '\n') {
        const char *word = line;
        while (isdigit((unsigned char)*line))
            line++;
        if (line > word && line - word <= MAX_DIGITS && !isalpha((unsigned char)*line)) {
            while (*word == '0' && word + 1 < line)
                word++;
            text_add_bytes(pattern, copied, (size_t)(word - copied));
            text_add_bytes(pattern, "\t", 1);
            *ARRAY_PUSH(*numbers) = strtoll(word, NULL, 10);
            copied = line;
        }
        while (isalnum((unsigned char)*line))
            line++;
        line += line == word;
    }
    text_add_bytes(pattern, copied, (size_t)(line - copied));
    return line + 1;
}

/* There are millions of these, and printf would take most of the time. */
static void add_number(struct text *text, int64_t number)
{
    char digits[24], *start = digits + sizeof digits;
    int64_t rest = llabs(number);
    do
        *--start = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--start = '-';
    text_add_bytes(text, start, (size_t)(digits + sizeof digits - start));
}

void packer_add(struct packer *packer, struct text *json, const struct text *lines)
{
    struct text pattern = {0}, recipe = {0};
    number_list numbers = {0};
    ARRAY(int64_t *) last_numbers = {0}; /* of each pattern */
    text_add(json, "[");
    for (const char *rest = text_string(lines); *rest;) {
        text_clear(&pattern);
        text_clear(&recipe);
        numbers.count = 0;
        rest = split_line(rest, &pattern, &numbers);
        size_t kind = number_of(&packer->patterns, text_string(&pattern));
        while (last_numbers.count <= kind)
            *ARRAY_PUSH(last_numbers) = NULL;
        if (!last_numbers.items[kind])
            last_numbers.items[kind] = alloc_zeroed(numbers.count + 1, sizeof(int64_t));
        add_number(&recipe, (int64_t)kind);
        for (size_t i = 0; i < numbers.count; i++) {
            text_add_bytes(&recipe, ",", 1);
            add_number(&recipe, numbers.items[i] - last_numbers.items[kind][i]);
            last_numbers.items[kind][i] = numbers.items[i];
        }
        add_number(json, (int64_t)number_of(&packer->recipes, recipe.bytes));
        text_add(json, *rest ? "," : "");
    }
    text_add(json, "]");
    ARRAY_FREE_WITH(last_numbers, free);
    free(numbers.items);
    text_free(&pattern);
    text_free(&recipe);
}

static void free_index(struct string_index *index)
{
    ARRAY_FREE_WITH(index->strings, free);
    free(index->slots);
}

void packer_finish(struct packer *packer, struct text *json)
{
    text_add(json, "{\"patterns\":[");
    for (size_t i = 0; i < packer->patterns.strings.count; i++) {
        text_add(json, i ? ",\n" : "");
        quote_json(json, packer->patterns.strings.items[i]);
    }
    text_add(json, "],\n\"recipes\":[");
    for (size_t i = 0; i < packer->recipes.strings.count; i++)
        text_format(json, "%s[%s]", i ? "," : "", packer->recipes.strings.items[i]);
    text_add(json, "]}");
    free_index(&packer->patterns);
    free_index(&packer->recipes);
    *packer = (struct packer){0};
}
