/* The records of one line of shadow memory, which may be shared with other lines. */
#ifndef SIM_CHECK_SHADOW_LINE_H
#define SIM_CHECK_SHADOW_LINE_H

#include "sim/check/shadow.h"

/* A sweep over an array leaves the same records in line after line, so those share one copy. */
struct pattern {
    uint64_t digest, users;
    uint32_t count;
    struct record records[];
};

struct line {
    struct record *records;
    uint32_t count, capacity;
    struct pattern *pattern; /* whose records they are; NULL if they are the line's own */
    struct line *next;       /* in memory, once an access has gone on to it */
};

/* Only loads and stores are shared, as the record of a transfer can change. */
void line_share_records(struct shadow *shadow, struct line *line);
/* Before its records are changed. */
void line_own_records(struct shadow *shadow, struct line *line);
void line_take_pattern(struct shadow *shadow, struct line *line, struct pattern *pattern,
                       uint32_t capacity);
/* `pattern` may be NULL. */
void pattern_release(struct shadow *shadow, struct pattern *pattern);

#endif
