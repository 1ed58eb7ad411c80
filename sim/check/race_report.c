#include "sim/check/race_report.h"

#include "model/arithmetic.h"
#include "sim/check/race_advice.h"
#include "sim/check/words.h"
#include "sim/core/allowance.h"

enum {
    MOST_RACES = 100
};

const char *race_word_for(const struct record *record)
{
    switch (record->use) {
    case USE_LOAD:
        return record->by_processor ? "C atomic" : "load";
    case USE_STORE:
        return record->by_processor ? "C atomic" : "store";
    case USE_LOCK:
        return "lock routine";
    case USE_WAIT:
        return "wait";
    case USE_PUT:
    case USE_SOURCE:
        return record->nonblocking ? "put_nbi" : "put";
    case USE_GET:
        return record->nonblocking ? "get_nbi" : "get";
    case USE_RESULT:
        return record->nonblocking ? "non-blocking fetch" : "fetch";
    default:
        return "atomic";
    }
}

void race_describe(struct text *text, const struct job *job, const struct record *record)
{
    words_thread(text, record->pe, record->thread);
    text_format(text, "'s %s at ", race_word_for(record));
    words_site(text, job, record->site);
}

/* ---- One finding for each cause ---- */

static uint64_t key_of(uint64_t subject, enum cure_kind kind)
{
    return mix_bits(subject) + kind;
}

/* Whether the table has heard of this cure for the subject, or of one that includes it. */
static bool has(const struct table *table, uint64_t subject, enum cure_kind kind)
{
    return table_find(table, key_of(subject, kind)) ||
           (kind == CURE_FENCE && table_find(table, key_of(subject, CURE_QUIET)));
}

static void add(struct race_reporter *reporter, struct table *table, uint64_t subject,
                enum cure_kind kind)
{
    if (!has(table, subject, kind))
        table_insert(world_host(reporter->world, 0), table, key_of(subject, kind), reporter);
}

/* A pair of lines comes up once; or again, if the fence that it was told to add is too weak. */
static bool is_new_pair(struct race_reporter *reporter, const struct race *race, struct cure cure)
{
    site_t one = race->earlier->site, other = race->later->site;
    uint64_t pair = smaller(one, other) << 32 | larger(one, other);
    if (has(&reporter->pairs, pair, cure.kind == CURE_QUIET ? CURE_QUIET : CURE_FENCE))
        return false;
    add(reporter, &reporter->pairs, pair, cure.kind == CURE_FENCE ? CURE_FENCE : CURE_QUIET);
    return true;
}

/* One line may write many objects, each of which needs an order of its own. */
static uint64_t subject_of(const struct race_reporter *reporter, const struct race *race,
                           struct cure cure)
{
    uint64_t subject = cure.at->site;
    const char *name = words_name_of(reporter->world, &race->place);
    for (; cure.kind == CURE_ORDER && name && *name; name++)
        subject = mix_bits(subject) + (uint8_t)*name;
    return subject;
}

/* Notes a cause, and says whether it is new. */
static bool note_cause(struct race_reporter *reporter, const struct race *race,
                       const struct reading *reading, struct cure cure)
{
    uint64_t subject = subject_of(reporter, race, cure);
    uint64_t other = subject_of(reporter, race, (struct cure){CURE_ORDER, reading->other});
    if (has(&reporter->causes, subject, cure.kind) ||
        (cure.kind == CURE_ORDER && use_writes(reading->other->use) &&
         has(&reporter->causes, other, CURE_ORDER)))
        return false;
    add(reporter, &reporter->causes, subject, cure.kind);
    /* Whatever else reads a flag that is set in the wrong way, races for that reason. */
    if (cure.kind == CURE_READ_FLAG || cure.kind == CURE_SET_FLAG)
        add(reporter, &reporter->causes,
            subject_of(reporter, race, (struct cure){CURE_ORDER, reading->write}), CURE_ORDER);
    return true;
}

/* ---- The finding ---- */

static void name_idiom(struct text *text, const struct race *race, enum idiom idiom)
{
    if (race->later->repeats) {
        text_format(text, "\nThis is %s, but it is read before the next barrier.",
                    idiom_names[idiom]);
        return;
    }
    text_format(text, "\nThis is %s, a common idiom. `--set races=lenient` accepts it%s.",
                idiom_names[idiom],
                idiom == IDIOM_REPEATED_PUT ? " if nobody reads there before the next barrier"
                                            : "");
}

static void add_calls(struct text *text, const struct job *job, const struct record *record)
{
    if (!record->calls || !record->calls->site)
        return;
    race_describe(text, job, record);
    text_add(text, " is in a function ");
    words_calls(text, job, record->calls);
    text_add(text, ".\n");
}

void race_report(struct race_reporter *reporter, const struct race *race,
                 const struct reading *reading)
{
    struct world *world = reporter->world;
    const struct job *job = world_job(world);
    const struct record *earlier = race->earlier, *later = race->later;
    if (reading->idiom != IDIOM_NONE && job->settings.races == RACES_LENIENT && !later->repeats)
        return;
    struct cure cure = race_cure(race, reading);
    if (reporter->failure_count >= MOST_RACES || !is_new_pair(reporter, race, cure))
        return;

    cure = race_cure_batch(job, reporter->shadow, race, cure);

    /* An allowed race stands for no other, and does not count towards the limit. */
    struct finding finding = {FINDING_RACE, .site = later->site, .other_site = earlier->site};
    if (!allowances_cover(job, &finding)) {
        if (!note_cause(reporter, race, reading, cure))
            return;
        reporter->failure_count++;
    }

    struct text message = {0};
    race_describe(&message, job, later);
    text_add(&message, " races with ");
    race_describe(&message, job, earlier);
    text_add(&message, ", on ");
    words_place(&message, world, &race->place);
    text_format(&message, " of PE %d", race->place.owner);
    words_element(&message, world, &race->place);
    text_add(&message, "\n");
    add_calls(&message, job, later);
    add_calls(&message, job, earlier);
    text_add(&message, CURE_START);
    race_advise(&message, job, race, reading, cure);
    if (reading->idiom != IDIOM_NONE)
        name_idiom(&message, race, reading->idiom);
    text_add(&message, CURE_END);
    struct origin origin = host_origin(world_host(world, later->pe));
    origin.pe = later->pe;
    origin.site = later->site;
    world_add_paired_finding(world, FINDING_RACE, origin, earlier->site, &message);
}
