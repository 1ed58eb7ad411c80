#include "sim/check/shadow_line.h"

#include <string.h>

inline void pattern_release(struct shadow *shadow, struct pattern *pattern)
{
    if (!pattern || --pattern->users > 0)
        return;
    table_remove(&shadow->patterns, pattern->digest);
    host_free(shadow->clocks->host, pattern,
              sizeof *pattern + pattern->count * sizeof(struct record));
}

void line_take_pattern(struct shadow *shadow, struct line *line, struct pattern *pattern,
                       uint32_t capacity)
{
    pattern->users++;
    if (line->pattern)
        pattern_release(shadow, line->pattern);
    else
        host_free(shadow->clocks->host, line->records, line->capacity * sizeof(struct record));
    *line = (struct line){pattern->records, pattern->count, capacity, pattern, line->next};
}

void line_share_records(struct shadow *shadow, struct line *line)
{
    uint64_t digest = 0;
    size_t size_bytes = line->count * sizeof(struct record);
    for (const struct record *at = line->records; at < line->records + line->count; at++) {
        if (at->use > USE_STORE || line->pattern)
            return;
        digest =
            mix_bits(digest + ((uint64_t)at->site << 32 | (uint64_t)at->start << 16 | at->end) +
                     (at->value ^ ((uint64_t)at->issued.component << 48) ^
                      ((uint64_t)at->issued.value << 24) ^ at->ends_here));
    }
    struct pattern *pattern = table_find(&shadow->patterns, digest);
    if (!pattern) {
        pattern = host_alloc(shadow->clocks->host, sizeof *pattern + size_bytes);
        *pattern = (struct pattern){.digest = digest, .count = line->count};
        memcpy(pattern->records, line->records, size_bytes);
        table_insert(shadow->clocks->host, &shadow->patterns, digest, pattern);
    }
    /* Padding may differ, which only costs memory.
     * NOLINTNEXTLINE(bugprone-suspicious-memory-comparison) */
    if (pattern->count == line->count && memcmp(pattern->records, line->records, size_bytes) == 0)
        line_take_pattern(shadow, line, pattern, line->capacity);
}

inline void line_own_records(struct shadow *shadow, struct line *line)
{
    if (!line->pattern)
        return;
    struct record *own = host_alloc(shadow->clocks->host, line->capacity * sizeof *own);
    line->records = memcpy(own, line->records, line->count * sizeof *own);
    pattern_release(shadow, line->pattern);
    line->pattern = NULL;
}
