#include "sim/check/record.h"

#include <string.h>

bool record_repeats(const struct record *later, const struct record *earlier)
{
    return later->use == USE_PUT && earlier->use == USE_PUT && later->stream == earlier->stream &&
           later->issued.component == earlier->issued.component && later->start == earlier->start &&
           later->end == earlier->end;
}

static bool same_word(const struct record *a, const struct record *b)
{
    return a->width_bytes > 0 && a->width_bytes == b->width_bytes && a->start == b->start;
}

bool types_agree(const char *one, const char *other)
{
    return one == other || !one || !other || strcmp(one, other) == 0;
}

static bool same_atomicity(const struct record *a, const struct record *b)
{
    if (a->signal_operator && b->signal_operator && a->signal_operator != b->signal_operator)
        return false;
    return a->domain == b->domain && types_agree(a->type, b->type);
}

static bool may_be_awaited(const struct record *write, const struct record *wait, bool strict)
{
    if (wait->use != USE_WAIT)
        return false;
    if (write->by_processor)
        return same_word(write, wait);
    return record_is_atomic(write) ? same_word(write, wait) && types_agree(write->type, wait->type)
                                   : write->use == USE_PUT && write->width_bytes > 0 && !strict;
}

bool records_conflict(const struct record *a, const struct record *b, bool strict)
{
    if ((!use_writes(a->use) && !use_writes(b->use)) || (a->by_processor && b->by_processor))
        return false;
    if (record_is_atomic(a) && record_is_atomic(b))
        return !same_word(a, b) || !same_atomicity(a, b);
    return !may_be_awaited(a, b, strict) && !may_be_awaited(b, a, strict);
}

inline bool record_is_over_with(const struct clocks *clocks, const struct record *record,
                                const struct clock *clock, struct stamp fenced)
{
    if (clock_knows(clocks, clock, record->issued) &&
        (record->context == 0 ||
         clock_knows(clocks, clock, (struct stamp){record->context, record->serial}) ||
         (record->stream && record->stream == fenced.component && record->serial <= fenced.value) ||
         clock_knows(clocks, clock, (struct stamp){record->stream, record->serial})))
        return true;
    if (!record->witness.component)
        return false;
    for (const struct observer *observer = record->observers; observer; observer = observer->next)
        if (clock_knows(clocks, clock, observer->stamp))
            return true;
    return clock_knows(clocks, clock, record->witness);
}

inline bool record_is_over(const struct clocks *clocks, const struct record *record,
                           const struct clock *clock)
{
    return record_is_over_with(clocks, record, clock, (struct stamp){0});
}

inline bool records_are_alike(const struct record *a, const struct record *b)
{
    return a->use == b->use && a->by_processor == b->by_processor &&
           (!record_is_atomic(a) || (same_word(a, b) && same_atomicity(a, b)));
}
