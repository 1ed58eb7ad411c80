#include "sim/check/values.h"

#include "model/arithmetic.h"
#include "sim/check/words.h"
#include "traces/types.h"

#include <inttypes.h>
#include <string.h>

enum {
    WORD_BYTES = sizeof(uint64_t)
};

struct named_word values_find(struct world *world, struct place place, uint64_t size_bytes,
                              const char *type)
{
    struct object_part part = words_part_at(world, &place);
    struct named_word word = {place, size_bytes, type, part.name, part.type, part.offset, false};
    if (part.type || place.region == NONE)
        return word;
    uint64_t address = pe_region_base(world, place.owner, place.region) + place.offset;
    const struct block *block =
        memheap_find_block(&pe_view(world, place.owner).runtime->memheap, address);
    if (block) {
        word.offset = address - block->address;
        word.is_whole = block->size_bytes <= size_bytes;
    }
    return word;
}

static struct typed_range range_of(const struct named_word *word)
{
    return (struct typed_range){word->object_type, word->offset, word->size_bytes};
}

void values_add_name(struct text *text, const struct world *world, const struct named_word *word)
{
    if (!word->name) {
        text_format(text, "offset %" PRIu64 " of segment %d", word->place.offset,
                    word->place.region);
        return;
    }
    text_add(text, word->name);
    if (word->object_type) {
        type_add_path(text, range_of(word));
        return;
    }
    uint64_t unit_bytes = world_job(world)->program->native ? word->size_bytes : WORD_BYTES;
    if (word->is_whole)
        return;
    if (unit_bytes > WORD_BYTES || word->offset % unit_bytes != 0)
        text_format(text, "+%" PRIu64, word->offset);
    else if (word->size_bytes > unit_bytes)
        text_format(text, "[%" PRIu64 "..%" PRIu64 "]", word->offset / unit_bytes,
                    (word->offset + word->size_bytes - 1) / unit_bytes);
    else
        text_format(text, "[%" PRIu64 "]", word->offset / unit_bytes);
}

void values_add(struct text *text, const struct named_word *word, uint64_t bits)
{
    const char *type = word->type ? word->type : "";
    uint64_t sign = (uint64_t)1 << ((8 * word->size_bytes - 1) % 64);
    bits &= 2 * sign - 1;
    if (type_add_value(text, range_of(word), bits))
        return;
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } number = {bits};
    if (strcmp(type, "double") == 0 || strcmp(type, "float") == 0)
        text_format(text, "%g", word->size_bytes == sizeof(double) ? number.wide : number.narrow);
    else if (string_starts_with(type, "unsigned"))
        text_format(text, "%" PRIu64, bits);
    else
        text_format(text, "%" PRId64, (int64_t)((bits ^ sign) - sign));
}

bool values_peek(const struct world *world, const struct named_word *word, uint64_t *bits)
{
    const struct place *place = &word->place;
    uint8_t bytes[WORD_BYTES];
    if (word->size_bytes > WORD_BYTES ||
        !pe_peek(world, place->owner, place->region, place->offset, bytes, word->size_bytes))
        return false;
    struct program *program = world_job(world)->program;
    *bits = word_load(bytes, word->size_bytes);
    if (program->disguise)
        *bits = program->disguise(program, place->owner, *bits);
    return true;
}

struct named_word values_find_tested(const struct thread *thread)
{
    const struct thread_activity *doing = thread_activity(thread);
    return values_find(thread->world, doing->tested, doing->test.size_bytes,
                       doing->test.is_signed ? NULL : "unsigned");
}

void values_add_test(struct text *text, const struct thread *thread, const struct named_word *word,
                     const char *verb)
{
    static const char *const comparisons[] = {
        [COMPARE_EQ] = "",          [COMPARE_NE] = "anything but ", [COMPARE_GT] = "more than ",
        [COMPARE_GE] = "at least ", [COMPARE_LT] = "less than ",    [COMPARE_LE] = "at most "};
    const struct wait_test *test = &thread_activity(thread)->test;
    uint64_t bits = 0;
    values_peek(thread->world, word, &bits);
    values_add_name(text, thread->world, word);
    text_add(text, " is ");
    values_add(text, word, bits);
    text_format(text, ", and it %s for %s", verb, comparisons[test->comparison]);
    values_add(text, word, test->value);
}
