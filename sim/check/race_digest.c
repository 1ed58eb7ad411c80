/* The race check's part of a state's digest: every clock that it has, and every live access. */
#include "sim/check/race_state.h"

enum {
    /* Of shadow memory, and of live accesses. More would cost a search more than it saves. */
    MOST_LINES = 4096,
    MOST_RECORDS = 1024
};

/* Names in different tables must differ. */
enum table_kind {
    OF_THREADS,
    OF_CONTEXTS,
    OF_RELEASES,
    OF_FLAGS,
    OF_HINTS,
    OF_LOCKS,
    OF_MEETINGS,
    OF_SUSPENDED
};

struct race_survey {
    const struct race_checker *races;
    size_t record_count;
    struct knowledge knowledge;
};

static uint64_t name_in(enum table_kind kind, uint64_t key)
{
    return mix_bits(key) + kind;
}

static void add_threads(const struct race_checker *races, struct knowledge *knowledge)
{
    for (int pe = 0; pe < world_settings(races->world)->config.pes; pe++) {
        for (const struct thread *thread = pe_view(races->world, pe).threads; thread;
             thread = thread_next(thread)) {
            static const struct clock nothing;
            uint64_t key = pair_key(pe, (uint64_t)thread->number);
            const struct race_thread *state = table_find(&races->threads, key);
            knowledge_add_holder(knowledge, name_in(OF_THREADS, key),
                                 state ? &state->clock : &nothing,
                                 thread_activity(thread)->state != TASK_DONE);
        }
    }
}

/* The values of these tables have their clock at that offset. */
static void add_table(struct knowledge *knowledge, enum table_kind kind, const struct table *table,
                      size_t offset)
{
    for (uint32_t i = 0; i < table->capacity && !knowledge->is_too_large; i++) {
        const struct table_slot *slot = &table->slots[i];
        const struct clock *clock = slot->value ? (void *)((char *)slot->value + offset) : NULL;
        if (clock && (clock->count > 0 || clock->older || clock->epoch > 0))
            knowledge_add_holder(knowledge, name_in(kind, slot->key), clock, kind == OF_SUSPENDED);
    }
}

static void add_flags(struct knowledge *knowledge, const struct table *flags)
{
    for (uint32_t i = 0; i < flags->capacity && !knowledge->is_too_large; i++) {
        const struct flag *flag = flags->slots[i].value;
        if (flag && flag->writes.component)
            knowledge_add_flag(knowledge, name_in(OF_FLAGS, flags->slots[i].key), &flag->clock,
                               flag->writes.component);
    }
}

/* What is yet to happen to a transfer: a fence may order it, and its landing may be witnessed. */
static uint64_t prospects_of(const struct race_checker *races, const struct record *record)
{
    uint64_t prospects = 0;
    const struct race_context *context;
    for (uint32_t at = 0; record->context && (context = table_next(&races->contexts, &at));)
        if (context->component == record->context)
            prospects = mix_bits(context->number) + (record->serial <= context->fenced_serial);
    const struct release *release;
    for (uint32_t at = 0; record->serial && (release = table_next(&races->releases, &at));)
        if (release->pe == record->pe &&
            (release->serial == record->serial || release->announced.serial == record->serial))
            prospects += mix_bits(release->name);
    return prospects;
}

static void add_record(void *context, const struct record *record, const struct place *place)
{
    struct race_survey *survey = context;
    if (!knowledge_needs(&survey->knowledge, record) ||
        shadow_may_omit(&survey->races->shadow, record, place) ||
        ++survey->record_count > MOST_RECORDS)
        return;
    uint64_t where = mix_bits(pair_key(place->owner, (uint8_t)place->region)) + place->offset;
    knowledge_add_record(&survey->knowledge, mix_bits(where) + prospects_of(survey->races, record),
                         record);
}

uint64_t races_digest(void *context)
{
    const struct race_checker *races = context;
    int pes = world_settings(races->world)->config.pes;
    size_t line_count = 0;
    for (int pe = 0; pe < pes; pe++)
        line_count += races->shadow.lines[pe].count;
    if (line_count > MOST_LINES)
        return 0;

    struct race_survey survey;
    struct knowledge *knowledge = &survey.knowledge;
    survey.races = races;
    knowledge->clocks = &races->clocks;
    knowledge->is_too_large = false;
    survey.record_count = knowledge->digest = knowledge->holder_count = 0;

    add_threads(races, knowledge);
    add_table(knowledge, OF_CONTEXTS, &races->contexts, offsetof(struct race_context, fetched));
    add_flags(knowledge, &races->flags);
    add_table(knowledge, OF_HINTS, &races->hints, offsetof(struct flag, clock));
    add_table(knowledge, OF_SUSPENDED, &races->suspended, 0);
    add_table(knowledge, OF_LOCKS, &races->locks, 0);
    add_table(knowledge, OF_MEETINGS, &races->meetings, offsetof(struct meeting, clock));
    struct clock forming = {.epoch = races->last_epoch};
    knowledge_add_holder(knowledge, OF_MEETINGS, &forming, false);
    const struct release *release;
    for (uint32_t at = 0; (release = table_next(&races->releases, &at));)
        knowledge_add_holder(knowledge, name_in(OF_RELEASES, release->name), &release->clock,
                             false);
    operands_add_knowledge(races->operands, knowledge);
    if (knowledge->is_too_large)
        return 0;

    turns_add_knowledge(&races->turns, knowledge);
    shadow_visit_all(&races->shadow, pes, add_record, &survey);
    return survey.record_count > MOST_RECORDS
               ? 0
               : (knowledge->digest << 2 | (uint64_t)races->shadow.has_read_atomically << 1 | 1);
}
