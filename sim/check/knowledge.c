#include "sim/check/knowledge.h"

static void add_holder(struct knowledge *knowledge, struct knower holder)
{
    if (knowledge->holder_count == MOST_HOLDERS)
        knowledge->is_too_large = true;
    else
        knowledge->holders[knowledge->holder_count++] = holder;
}

void knowledge_add_holder(struct knowledge *knowledge, uint64_t name, const struct clock *clock,
                          bool is_judged)
{
    add_holder(knowledge, (struct knower){mix_bits(name), clock, is_judged, 0});
}

void knowledge_add_flag(struct knowledge *knowledge, uint64_t name, const struct clock *clock,
                        uint32_t witness)
{
    add_holder(knowledge, (struct knower){mix_bits(name), clock, false, witness});
}

void knowledge_add_stamp(struct knowledge *knowledge, uint64_t name, struct stamp stamp)
{
    uint64_t digest = mix_bits(name);
    for (size_t i = 0; i < knowledge->holder_count; i++)
        if (clock_knows(knowledge->clocks, knowledge->holders[i].clock, stamp))
            digest += knowledge->holders[i].name;
    knowledge->digest += mix_bits(digest);
}

bool knowledge_needs(const struct knowledge *knowledge, const struct record *record)
{
    for (size_t i = 0; i < knowledge->holder_count; i++)
        if (knowledge->holders[i].is_judged &&
            !record_is_over(knowledge->clocks, record, knowledge->holders[i].clock))
            return true;
    return record->repeats != 0;
}

static uint64_t digest_of_record(const struct record *record)
{
    const uint64_t fields[] = {
        (uint64_t)record->start << 48 | (uint64_t)record->end << 32 | record->site,
        (uint64_t)record->pe << 32 | (uint32_t)record->thread,
        (uint64_t)record->domain << 32 | record->repeats,
        (uint64_t)record->use << 8 | record->signal_operator,
        (uintptr_t)record->type,
        record->value,
    };
    uint64_t digest = 0;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        digest = mix_bits(digest + fields[i]) + 1;
    return digest;
}

/* Once an access is over for a holder, it makes no difference why. */
static uint64_t progress_of(const struct clocks *clocks, const struct record *record,
                            const struct knower *holder)
{
    const struct clock *clock = holder->clock;
    if ((holder->witness && holder->witness == record->witness.component) ||
        record_is_over(clocks, record, clock))
        return 3;
    if (clock_knows(clocks, clock, record->issued))
        return 1;
    bool is_complete =
        clock_knows(clocks, clock, (struct stamp){record->context, record->serial}) ||
        clock_knows(clocks, clock, (struct stamp){record->stream, record->serial});
    return is_complete ? 2 : 0;
}

void knowledge_add_record(struct knowledge *knowledge, uint64_t name, const struct record *record)
{
    uint64_t digest = mix_bits(mix_bits(name) + digest_of_record(record));
    for (size_t i = 0; i < knowledge->holder_count; i++) {
        const struct knower *holder = &knowledge->holders[i];
        digest += holder->name * progress_of(knowledge->clocks, record, holder);
    }
    knowledge->digest += mix_bits(digest);
}
