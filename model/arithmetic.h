/* Small pieces of arithmetic on sizes, offsets and words. */
#ifndef MODEL_ARITHMETIC_H
#define MODEL_ARITHMETIC_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* -1, 0 or 1, as qsort wants it, for numbers of any one type. */
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* `multiple` is a power of two. */
static inline uint64_t round_up(uint64_t number, uint64_t multiple)
{
    return (number + multiple - 1) & ~(multiple - 1);
}

/* Whether a range lies wholly inside another. It cannot overflow. */
static inline bool range_inside(uint64_t start, uint64_t size, uint64_t outer_start,
                                uint64_t outer_size)
{
    return start - outer_start <= outer_size && size <= outer_size - (start - outer_start);
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are read by their low bytes");

/* Like memmove, but with no call for the usual sizes of a number. */
static inline void bytes_copy(void *to, const void *from, uint64_t size_bytes)
{
    if (size_bytes == sizeof(uint64_t))
        memmove(to, from, sizeof(uint64_t));
    else if (size_bytes == sizeof(uint32_t))
        memmove(to, from, sizeof(uint32_t));
    else
        memmove(to, from, size_bytes);
}

/* An unsigned number of at most 8 bytes, as the simulated machine holds it. */
static inline uint64_t word_load(const void *bytes, uint64_t size_bytes)
{
    uint64_t word = 0;
    uint32_t half;
    if (size_bytes >= sizeof word) {
        memcpy(&word, bytes, sizeof word);
    } else if (size_bytes == sizeof half) {
        memcpy(&half, bytes, sizeof half);
        word = half;
    } else {
        while (size_bytes-- > 0)
            word = word << 8 | ((const uint8_t *)bytes)[size_bytes];
    }
    return word;
}

static inline void word_store(void *bytes, uint64_t word, uint64_t size_bytes)
{
    bytes_copy(bytes, &word, smaller(size_bytes, sizeof word));
}

#endif
