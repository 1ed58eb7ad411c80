/* Numbers with units, as users write them in settings and in scenarios. */
#ifndef SIM_CORE_QUANTITY_H
#define SIM_CORE_QUANTITY_H

#include "traces/support/text.h"

#include <stdbool.h>

enum dimension {
    DIMENSION_COUNT,
    DIMENSION_TIME,     /* in nanoseconds */
    DIMENSION_SIZE,     /* in bytes */
    DIMENSION_BANDWIDTH /* in bits per second */
};

/* What a word is a unit of: time or size. DIMENSION_COUNT if it is neither. */
enum dimension quantity_dimension_of(const char *word, size_t length);

/* How many bytes at the start of a string are one number, such as 12, 0x1f, 1_000 or 1.5. */
size_t quantity_number_length(const char *string);

/* Reads a whole string such as "1.5 us". If it cannot, it adds the reason to `why`. */
bool quantity_parse(enum dimension dimension, const char *string, uint64_t *value,
                    struct text *why);

/* Exact, in the largest unit that keeps it whole: "1500ns", "4KiB". */
struct phrase quantity_format(enum dimension dimension, uint64_t value);

#endif
