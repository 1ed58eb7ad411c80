/*
 * A read that looks out for a write in an improper way, by polling say, is a race. But then it too
 * learns what the writer knew, so that the data behind the flag is judged as its author meant. This
 * file keeps the hints which that takes, and notes in each record what race_idiom.c asks about.
 */
#include "model/arithmetic.h"
#include "sim/check/race_state.h"

inline uint64_t hints_digest_value(const uint8_t *bytes, const struct place *place,
                                   uint64_t size_bytes)
{
    uint64_t digest = mix_bits(place->offset) + size_bytes;
    for (uint64_t at = 0; at < size_bytes; at += sizeof digest)
        digest += mix_bits(word_load(bytes + at, size_bytes - at) + at * 0x9E3779B97F4A7C15U);
    return mix_bits(digest) | 1;
}

void hints_hear_race(void *context, const struct record *earlier, const struct record *later,
                     const struct clock *clock, const struct place *place)
{
    struct race_checker *races = context;
    struct race race = {earlier, later, &races->clocks, clock, *place};
    struct reading reading = race_read(&races->reader, &race);
    race_report(&races->reporter, &race, &reading);
    races->held.is_polled |= reading.is_flag;
    if (!reading.is_flag || reading.other != later)
        return;
    struct race_thread *thread = races_thread(races, later->pe, later->thread);
    if (earlier->use == USE_STORE && !races->shadow.keeps_lines)
        clock_learn(&races->clocks, &thread->clock, earlier->issued); /* if it left no hint */
    uint64_t line = key_after(place, 0) - larger(earlier->start, later->start);
    const struct flag *flag = table_find(&races->flags, line + earlier->start);
    const struct flag *hint = table_find(&races->hints, line + smaller(earlier->end, later->end));
    if (flag)
        flag_observe(races, flag, place, &thread->clock, (struct stamp){0});
    if (hint)
        clock_join(&races->clocks, &thread->clock, &hint->clock);
}

/*
 * Any store may be taken for a flag. A hint costs memory, so it is left only if another thread is
 * likely to look or if races may pass; and by a loop that fills an array, only if both are so.
 */
static void leave_hint(struct race_checker *races, struct race_thread *thread,
                       const struct place *place, uint64_t size_bytes, const struct record *store)
{
    bool is_shared = races->held.is_polled || place->owner != store->pe ||
                     thread_next(pe_view(races->world, store->pe).threads);
    if (!is_shared && !races->shadow.keeps_lines)
        return;
    uint64_t *end = table_obtain(races->host, &thread->store_ends, store->site, sizeof *end);
    bool fills_array = *end == key_after(place, 0);
    *end = key_after(place, size_bytes);
    if (fills_array && !(is_shared && races->shadow.keeps_lines))
        return;
    struct flag *hint = table_obtain(races->host, &races->hints, *end, sizeof *hint);
    clock_restart(&races->clocks, &hint->clock, 0);
    races_pass_on(races, thread, &hint->clock);
}

void hints_check_held_store(struct race_checker *races, const struct event *stored)
{
    struct held_store held = races->held;
    const struct place *place = &held.place;
    races->held.thread = NULL;
    uint8_t bytes[sizeof(uint64_t)];
    if (stored && stored->kind == EVENT_STORED &&
        pe_peek(races->world, place->owner, place->region, place->offset, bytes, held.size_bytes))
        held.record.value = hints_digest_value(bytes, place, held.size_bytes);
    races_check(races, held.thread, place, held.size_bytes, &held.record, (struct stamp){0});
    leave_hint(races, held.thread, place, held.size_bytes, &held.record);
}

bool hints_note_access(struct race_checker *races, struct race_thread *thread,
                       const struct event *event, const struct place *place, struct record *record)
{
    uint64_t size_bytes = event->access.size_bytes;
    struct key_span span = {key_after(place, 0), key_after(place, size_bytes)};
    if (record->use == USE_WAIT) {
        bool goes_on = thread->matched.start <= span.start && span.start <= thread->matched.end;
        thread->matched = (struct key_span){goes_on ? thread->matched.start : span.start, span.end};
    }
    record->is_volatile = event->access.kind == ACCESS_VOLATILE_LOAD;
    record->follows_match = record->use == USE_LOAD && thread->matched.start <= span.start &&
                            span.end <= thread->matched.end;
    if (event->access.kind != ACCESS_STORE || size_bytes > sizeof(uint64_t))
        return false;
    races->held = (struct held_store){thread, *place, size_bytes, *record, false};
    if (place->region == NONE)
        hints_check_held_store(races, NULL);
    return true;
}
