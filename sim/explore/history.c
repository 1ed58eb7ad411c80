#include "sim/explore/history.h"

#include "model/arithmetic.h"
#include "model/table.h"

#include <stdlib.h>

enum {
    WORD_BITS = 64
};

static bool is_addition(enum touch touch)
{
    return touch == TOUCH_ADD || touch == TOUCH_INCREMENT;
}

static bool is_threshold(enum touch touch)
{
    return touch >= TOUCH_BELOW && touch <= TOUCH_ABOVE;
}

bool access_is_same_word(const struct access *a, const struct access *b)
{
    return a->space == b->space && a->first == b->first && a->last == b->last;
}

/* A wait could tell an increment from any other addition. */
static bool commute(const struct access *a, const struct access *b)
{
    return a->space != b->space || a->first > b->last || b->first > a->last ||
           (!touch_writes(a->touch) && !touch_writes(b->touch)) ||
           (is_addition(a->touch) && a->touch == b->touch && access_is_same_word(a, b));
}

bool accesses_commute(const struct access *a, size_t a_count, const struct access *b,
                      size_t b_count)
{
    for (size_t i = 0; i < a_count; i++)
        for (size_t j = 0; j < b_count; j++)
            if (!commute(&a[i], &b[j]))
                return false;
    return true;
}

/*
 * An increment after a wait for a threshold would change nothing by coming before it, except that
 * the waiter would know more, which can only hide races.
 */
bool access_conflicts(const struct access *earlier, const struct access *later)
{
    bool is_harmless = (is_threshold(earlier->touch) && later->touch == TOUCH_INCREMENT) ||
                       (earlier->touch == TOUCH_INCREMENT && later->touch == TOUCH_BELOW);
    return !commute(earlier, later) && !(is_harmless && access_is_same_word(earlier, later));
}

/* Whether a wait has counted an increment since. Then another could have been counted instead. */
static bool is_counted(const struct history *history, const struct access *increment)
{
    const struct access *end =
        history->accesses.items + history->steps.items[history->steps.count - 1].first_access;
    for (const struct access *access = increment; access < end; access++)
        if ((access->touch == TOUCH_AT || access->touch == TOUCH_ABOVE) &&
            access_is_same_word(access, increment))
            return true;
    return false;
}

enum relation {
    INDEPENDENT,
    NEEDED, /* the later step could not have gone on without the earlier */
    RACING
};

static enum relation relation_of_accesses(const struct history *history,
                                          const struct access *earlier, const struct access *later)
{
    if (earlier->touch == TOUCH_INCREMENT && access_is_same_word(earlier, later)) {
        if (later->touch == TOUCH_AT)
            return NEEDED;
        if (later->touch == TOUCH_INCREMENT && is_counted(history, earlier))
            return RACING;
    }
    return access_conflicts(earlier, later) ? RACING : INDEPENDENT;
}

static enum relation relation_of(const struct history *history, const struct past_step *earlier,
                                 const struct past_step *later)
{
    if (!(earlier->written & (later->read | later->written)) && !(earlier->read & later->written))
        return INDEPENDENT;
    const struct access *accesses = history->accesses.items;
    enum relation relation = INDEPENDENT;
    for (size_t i = 0; i < earlier->access_count; i++)
        for (size_t j = 0; j < later->access_count; j++)
            relation =
                larger(relation, relation_of_accesses(history, &accesses[earlier->first_access + i],
                                                      &accesses[later->first_access + j]));
    return relation;
}

/* The step comes after another, and so after all that that one comes after. */
static void put_after(struct history *history, struct past_step *step, size_t earlier)
{
    uint64_t *mine = history->words.items + step->first_word;
    const uint64_t *theirs = history->words.items + history->steps.items[earlier].first_word;
    for (size_t word = 0; word <= earlier / WORD_BITS; word++)
        mine[word] |= theirs[word];
    mine[earlier / WORD_BITS] |= (uint64_t)1 << earlier % WORD_BITS;
    if (step->last_before < (int64_t)earlier)
        step->last_before = (int64_t)earlier;
}

bool history_follows(const struct history *history, size_t later, size_t earlier)
{
    if (later <= earlier || later >= history->steps.count)
        return later == earlier;
    const uint64_t *before = history->words.items + history->steps.items[later].first_word;
    return before[earlier / WORD_BITS] >> earlier % WORD_BITS & 1;
}

/* The starters are the later steps that needed nothing from `earlier` on, newest first. */
void history_report_race(struct history *history, size_t earlier, race_handler *on_race,
                         void *context)
{
    history->starters.count = 0;
    for (size_t later = history->steps.count; --later > earlier;)
        if (history->steps.items[later].last_before < (int64_t)earlier)
            *ARRAY_PUSH(history->starters) = history->steps.items[later].name;
    on_race(context, &history->steps.items[earlier], history->starters.items,
            history->starters.count);
}

static void find_races(struct history *history, race_handler *on_race, void *context)
{
    size_t index = history->steps.count - 1;
    struct past_step *step = &history->steps.items[index];
    const uint64_t *before = history->words.items + step->first_word;
    for (size_t word = index / WORD_BITS + 1; word-- > 0;) {
        uint64_t unordered =
            word == index / WORD_BITS ? ((uint64_t)1 << index % WORD_BITS) - 1 : UINT64_MAX;
        while ((unordered &= ~before[word])) {
            size_t bit = WORD_BITS - 1 - (size_t)__builtin_clzll(unordered);
            size_t earlier = word * WORD_BITS + bit;
            unordered &= ~((uint64_t)1 << bit);
            enum relation relation = relation_of(history, &history->steps.items[earlier], step);
            if (relation == RACING)
                history_report_race(history, earlier, on_race, context);
            if (relation != INDEPENDENT)
                put_after(history, step, earlier);
        }
    }
}

void history_add(struct history *history, const struct step *step, uint64_t name, size_t node,
                 bool after_all, race_handler *on_race, void *context)
{
    size_t index = history->steps.count;
    struct past_step *past = ARRAY_PUSH(history->steps);
    *past = (struct past_step){name,
                               node,
                               -1,
                               history->accesses.count,
                               step->accesses.count,
                               .first_word = history->words.count,
                               .agent = step->agent,
                               .by_thread = step->by_thread};
    for (size_t word = 0; word <= index / WORD_BITS; word++)
        *ARRAY_PUSH(history->words) = 0;
    FOR_EACH (const struct access, access, step->accesses) {
        *ARRAY_PUSH(history->accesses) = *access;
        *(touch_writes(access->touch) ? &past->written : &past->read) |=
            (uint64_t)1 << mix_bits(access->space) % WORD_BITS;
    }

    for (size_t i = 0; i < step->causes.count; i++)
        put_after(history, past, step->causes.items[i]);
    for (size_t earlier = 0; after_all && earlier < index; earlier++)
        put_after(history, past, earlier);
    if (past->access_count > 0)
        find_races(history, on_race, context);
}

void history_truncate(struct history *history, size_t step_count)
{
    if (step_count >= history->steps.count)
        return;
    history->steps.count = step_count;
    history->accesses.count = history->steps.items[step_count].first_access;
    history->words.count = history->steps.items[step_count].first_word;
}

void history_free(struct history *history)
{
    free(history->steps.items);
    free(history->accesses.items);
    free(history->words.items);
    free(history->starters.items);
}
