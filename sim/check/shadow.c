#include "sim/check/shadow.h"

#include "model/arithmetic.h"
#include "sim/check/shadow_line.h"
#include "sim/core/omissions.h"

enum {
    LINE_BYTES = 256,
    CROWDED_RECORDS = 32, /* of a line */
    MOST_OBSERVED = 32,   /* writes to one word, and observers of one write; see shadow_observe */
};

/* One access, as it is checked against one line after another. */
struct probe {
    struct shadow *shadow;
    struct record *access;
    const struct clock *clock;
    struct stamp fenced;
    bool alone;
    bool overwrites; /* it writes, and not atomically */
    bool has_raced;
    bool hurried; /* the line is crowded, and will be cleared out only when it is full */
};

static bool overlap(const struct record *a, const struct record *b)
{
    return a->start < b->end && b->start < a->end;
}

static bool same_source(const struct record *a, const struct record *b)
{
    return a->issued.component == b->issued.component && a->context == b->context &&
           a->stream == b->stream;
}

/* A loop over an array makes one record, not one for each element. */
static bool continues(const struct record *old, const struct record *access)
{
    return old->use == access->use && old->site == access->site && old->calls == access->calls &&
           !old->by_processor && !access->by_processor &&
           old->issued.component == access->issued.component &&
           old->issued.value == access->issued.value;
}

static bool is_over_for_all(const struct probe *probe, const struct record *record)
{
    return record_is_over(probe->shadow->clocks, record,
                          &(struct clock){.epoch = probe->clock->epoch});
}

static void tell_race(struct probe *probe, const struct record *earlier, const struct record *later,
                      const struct place *line)
{
    struct place at = *line;
    probe->has_raced = true;
    at.offset += larger(earlier->start, later->start);
    probe->shadow->on_race(probe->shadow->listener, earlier, later, probe->clock, &at);
}

/* The race of a repeated put was let pass. Now it is read before a barrier, so it counts. */
static void tell_repeat(struct probe *probe, const struct record *put, const struct place *line)
{
    struct record first = *put;
    first.site = put->repeats;
    first.calls = NULL;
    first.value = 0;
    tell_race(probe, &first, put, line);
}

/* What an access and the like ones that it continues have touched of a line. */
struct shadow_stretch {
    uint16_t start, end;
    site_t repeats;
};

/* Reports a race with an old record, and says whether that record is still worth keeping. */
static inline bool check(struct probe *probe, struct record *old, struct shadow_stretch *merged,
                         struct place *place)
{
    struct shadow *shadow = probe->shadow;
    const struct record *access = probe->access;
    if (RARELY(old->repeats) && overlap(old, access) && !use_writes(access->use) &&
        !is_over_for_all(probe, old))
        tell_repeat(probe, old, place);
    if (RARELY(probe->hurried) && old->issued.component != access->issued.component &&
        !records_conflict(old, access, shadow->strict))
        return true;
    bool over = record_is_over_with(shadow->clocks, old, probe->clock, probe->fenced);
    if (!over && shadow->lenient && record_repeats(access, old)) {
        site_t replaced = old->value == access->value ? old->repeats : old->site;
        merged->repeats = replaced ? replaced : merged->repeats;
    } else if (!over && overlap(old, access) && records_conflict(old, access, shadow->strict)) {
        tell_race(probe, old, access, place);
    }

    if (merged->start <= old->start && old->end <= merged->end) {
        bool is_overwritten = over && probe->overwrites;
        if (is_overwritten)
            old->repeats = 0;
        if ((!shadow->keeps_lines || old->site == access->site) &&
            (is_overwritten ||
             (records_are_alike(old, access) && (over || same_source(old, access)))))
            return false;
    }
    return !(over && probe->alone && is_over_for_all(probe, old));
}

static void drop_observers(struct host *host, struct record *record)
{
    while (record->observers) {
        struct observer *first = record->observers;
        record->observers = first->next;
        host_free(host, first, sizeof *first);
    }
}

static struct record *append(struct host *host, struct line *line, const struct record *record)
{
    if (line->count == line->capacity) {
        size_t old_bytes = line->capacity * sizeof *record;
        line->capacity = line->capacity ? 2 * line->capacity : 1;
        line->records =
            host_enlarge(host, line->records, old_bytes, line->capacity * sizeof *record);
    }
    return memcpy(&line->records[line->count++], record, sizeof *record);
}

/* `place` is the start of the line. */
static inline void access_line(struct probe *probe, struct line *line, struct place *place)
{
    const struct record *access = probe->access;
    struct shadow_stretch merged = {access->start, access->end, access->repeats};
    struct record *old = line->records;
    uint32_t count = line->count;
    for (uint32_t i = 0; access->use <= USE_STORE && i < count; i++) {
        if (old[i].start <= merged.end && merged.start <= old[i].end &&
            continues(&old[i], access)) {
            merged.start = (uint16_t)smaller(merged.start, old[i].start);
            merged.end = (uint16_t)larger(merged.end, old[i].end);
        }
    }
    probe->hurried = count > CROWDED_RECORDS && count < line->capacity;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (old[i].start < merged.end && merged.start < old[i].end &&
            !check(probe, &old[i], &merged, place)) {
            drop_observers(probe->shadow->clocks->host, &old[i]);
            continue;
        }
        if (kept != i)
            old[kept] = old[i];
        kept++;
    }
    line->count = kept;
    struct record *added = append(probe->shadow->clocks->host, line, access);
    if (merged.end - merged.start > access->end - access->start)
        added->value = 0;
    added->start = merged.start;
    added->end = merged.end;
    added->repeats = merged.repeats;
}

/* What a long access made of the last line that it covered. */
struct line_change {
    struct pattern *before;   /* NULL if the line was empty; it counts as a user */
    const struct line *after; /* NULL if the change is no model for others */
};

/* An access that covers two like lines does the same to both. */
static void cover_line(struct probe *probe, struct line *line, struct place *place,
                       struct line_change *last)
{
    struct shadow *shadow = probe->shadow;
    bool is_comparable = line->pattern || line->count == 0;
    if (is_comparable && last->after && line->pattern == last->before) {
        line_take_pattern(shadow, line, last->after->pattern, last->after->capacity);
        return;
    }
    pattern_release(shadow, last->before);
    last->before = line->pattern;
    if (last->before)
        last->before->users++;
    line_own_records(shadow, line);
    access_line(probe, line, place);
    line_share_records(shadow, line);
    last->after = is_comparable && line->pattern && !probe->has_raced ? line : NULL;
}

/* ---- For a search ---- */

/* Only like atomics on the same word are sure not to conflict. */
static uint64_t kind_of(const struct record *record, uint64_t offset)
{
    if (!record_is_atomic(record) || record->width_bytes == 0)
        return KIND_OF_ITS_OWN;
    uint64_t kind = mix_bits(offset << 8 | record->width_bytes) + (uint32_t)record->domain;
    return mix_bits(mix_bits(kind) + (uintptr_t)record->type) + record->signal_operator;
}

bool shadow_may_omit(const struct shadow *shadow, const struct record *record,
                     const struct place *line)
{
    struct place word = {line->owner, line->region, line->offset + record->start, NULL};
    return shadow->omissions && record->use == USE_ATOMIC_READ && record->context == 0 &&
           omissions_take_read(shadow->omissions, &word, record->end - record->start,
                               kind_of(record, word.offset));
}

/* Writes before a run's first atomic read, such as those of first values, cannot follow one. */
static void check_omissions(struct shadow *shadow, const struct place *place, uint64_t size_bytes,
                            const struct record *access)
{
    shadow->has_read_atomically |= access->use == USE_ATOMIC_READ;
    if (shadow->has_read_atomically && use_writes(access->use))
        omissions_note_write(shadow->omissions, place, size_bytes, kind_of(access, place->offset));
}

/* ---- Ranges ---- */

static uint64_t line_start(uint64_t offset)
{
    return offset - offset % LINE_BYTES;
}

static uint64_t line_key(const struct place *place, uint64_t start)
{
    return start | (uint8_t)place->region;
}

/* `before` is NULL, or the line that comes before it. */
static struct line *line_after(struct shadow *shadow, struct line *before, int owner, uint64_t key)
{
    if (before && before->next)
        return before->next;
    struct line *line =
        table_obtain(shadow->clocks->host, &shadow->lines[owner], key, sizeof *line);
    if (before)
        before->next = line;
    return line;
}

inline void shadow_access(struct shadow *shadow, const struct place *place, uint64_t size_bytes,
                          struct record *access, const struct clock *clock, struct stamp fenced,
                          bool alone)
{
    bool overwrites = use_writes(access->use) && !record_is_atomic(access) && !access->by_processor;
    struct probe probe = {shadow, access, clock, fenced, alone, overwrites, false, false};
    struct line_change change = {0};
    access->width_bytes =
        size_bytes <= sizeof(uint64_t) && !access->has_parts ? (uint8_t)size_bytes : 0;
    if (RARELY(shadow->omissions))
        check_omissions(shadow, place, size_bytes, access);
    uint64_t end = place->offset + size_bytes;
    struct place at = {place->owner, place->region, line_start(place->offset), NULL};
    struct line *line = NULL;
    for (; at.offset < end; at.offset += LINE_BYTES) {
        access->start = (uint16_t)(larger(place->offset, at.offset) - at.offset);
        access->end = (uint16_t)smaller(end - at.offset, LINE_BYTES);
        access->ends_here = end - at.offset <= LINE_BYTES;
        uint64_t key = line_key(place, at.offset);
        line = line_after(shadow, line, place->owner, key);
        if (shadow->last_line && !shadow->last_line->pattern &&
            key == shadow->last_key + LINE_BYTES)
            line_share_records(shadow, shadow->last_line);
        shadow->last_line = line;
        shadow->last_key = key;
        if (RARELY(access->start == 0 && !access->ends_here)) {
            cover_line(&probe, line, &at, &change);
        } else {
            line_own_records(shadow, line);
            access_line(&probe, line, &at);
        }
    }
    pattern_release(shadow, change.before);
}

/* A record that reaches beyond the range on both sides loses its end as well. */
static void forget_in_line(struct shadow *shadow, struct line *line, uint16_t start, uint16_t end)
{
    line_own_records(shadow, line);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < line->count; i++) {
        struct record record = line->records[i];
        if (record.start < start)
            record.end = (uint16_t)smaller(record.end, start);
        else
            record.start = (uint16_t)larger(record.start, end);
        if (record.start < record.end)
            line->records[kept++] = record;
        else
            drop_observers(shadow->clocks->host, &record);
    }
    line->count = kept;
}

void shadow_forget(struct shadow *shadow, const struct place *place, uint64_t size_bytes)
{
    uint64_t end = place->offset + size_bytes;
    for (uint64_t at = line_start(place->offset); at < end; at += LINE_BYTES) {
        struct line *line = table_find(&shadow->lines[place->owner], line_key(place, at));
        if (line)
            forget_in_line(shadow, line, (uint16_t)(larger(place->offset, at) - at),
                           (uint16_t)smaller(end - at, LINE_BYTES));
    }
}

inline void shadow_witness(struct shadow *shadow, const struct place *place, uint64_t size_bytes,
                           int pe, uint32_t serial, struct stamp witness)
{
    uint64_t end = place->offset + size_bytes;
    for (uint64_t start = line_start(place->offset); start < end; start += LINE_BYTES) {
        struct line *line = table_find(&shadow->lines[place->owner], line_key(place, start));
        for (uint32_t i = 0; line && i < line->count; i++) {
            struct record *record = &line->records[i];
            if (record->serial == serial && record->pe == pe && record->use < USE_SOURCE) {
                record->witness = witness;
                drop_observers(shadow->clocks->host, record);
            }
        }
    }
}

static bool add_observer(struct host *host, struct record *record, struct stamp now)
{
    uint32_t count = 0;
    for (const struct observer *observer = record->observers; observer; observer = observer->next)
        count++;
    if (count == MOST_OBSERVED)
        return false;
    struct observer *added = host_alloc(host, sizeof *added);
    *added = (struct observer){record->observers, now};
    record->observers = added;
    return true;
}

bool shadow_observe(struct shadow *shadow, const struct place *word, struct stamp witness,
                    const struct clock *clock, struct stamp now)
{
    uint64_t end = word->offset + sizeof(uint64_t);
    uint32_t write_count = 0;
    for (uint64_t start = line_start(word->offset); start < end; start += LINE_BYTES) {
        struct line *line = table_find(&shadow->lines[word->owner], line_key(word, start));
        for (uint32_t i = 0; line && i < line->count; i++) {
            struct record *record = &line->records[i];
            if (record->witness.component != witness.component)
                continue;
            if (++write_count > MOST_OBSERVED || !(record_is_over(shadow->clocks, record, clock) ||
                                                   add_observer(shadow->clocks->host, record, now)))
                return false;
        }
    }
    return true;
}

const struct record *shadow_find_transfer(const struct shadow *shadow, int pes, int pe,
                                          uint32_t serial)
{
    for (int owner = 0; owner < pes; owner++) {
        const struct line *line;
        for (uint32_t cursor = 0; (line = table_next(&shadow->lines[owner], &cursor));)
            for (const struct record *at = line->records; at < line->records + line->count; at++)
                if (at->pe == pe && at->serial == serial && at->context && at->use < USE_SOURCE)
                    return at;
    }
    return NULL;
}

void shadow_visit(const struct shadow *shadow, const struct place *place, uint64_t size_bytes,
                  record_visitor *visit, void *context)
{
    /* Go through the range's lines or the table's, whichever are fewer. */
    const struct table *lines = &shadow->lines[place->owner];
    uint64_t first = line_start(place->offset), end = place->offset + size_bytes;
    uint64_t line_count = (end - first + LINE_BYTES - 1) / LINE_BYTES;
    bool by_table = lines->capacity < line_count;
    for (uint64_t i = 0; i < smaller(lines->capacity, line_count); i++) {
        uint64_t start =
            by_table ? lines->slots[i].key / LINE_BYTES * LINE_BYTES : first + i * LINE_BYTES;
        const struct line *line = table_find(lines, line_key(place, start));
        for (uint32_t j = 0; line && j < line->count; j++) {
            const struct record *record = &line->records[j];
            struct place at = {place->owner, place->region,
                               larger(start + record->start, place->offset), NULL};
            if (at.offset < smaller(start + record->end, end))
                visit(context, record, &at);
        }
    }
}

void shadow_visit_all(const struct shadow *shadow, int pes, record_visitor *visit, void *context)
{
    for (int owner = 0; owner < pes; owner++) {
        const struct table *lines = &shadow->lines[owner];
        for (uint32_t i = 0; i < lines->capacity; i++) {
            const struct line *line = lines->slots[i].value;
            uint64_t key = lines->slots[i].key;
            struct place place = {owner, (int8_t)key, key / LINE_BYTES * LINE_BYTES, NULL};
            for (uint32_t j = 0; line && j < line->count; j++)
                visit(context, &line->records[j], &place);
        }
    }
}
