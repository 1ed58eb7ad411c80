#include "sim/explore/effects.h"

#include "model/arithmetic.h"
#include "model/shmem/wait.h"

enum {
    WORD_BYTES = sizeof(uint64_t)
};

static struct named_word name_word(const struct effects *effects, struct named_word word)
{
    for (size_t i = 0; !word.name && i < effects->inspector.objects.count; i++) {
        const struct known_object *object = &effects->inspector.objects.items[i];
        if (object->segment != word.place.region ||
            word.place.offset - object->offset >= object->size_bytes)
            continue;
        word.name = object->name;
        word.offset = word.place.offset - object->offset;
        word.is_whole = word.size_bytes == object->size_bytes;
    }
    return word;
}

static struct named_word find_word(const struct effects *effects, struct place place,
                                   uint64_t size_bytes, const char *type)
{
    return name_word(effects, values_find(effects->world, place, size_bytes, type));
}

static void add_value(struct effect *effect, const char *before, uint64_t bits)
{
    text_add(&effect->words, before);
    values_add(&effect->words, &effect->word, bits);
}

/* "reads head on PE 0" */
static void begin(const struct effects *effects, struct effect *effect, const char *verb, int pe)
{
    const struct named_word *word = &effect->word;
    text_format(&effect->words, "%s ", verb);
    if (word->size_bytes > WORD_BYTES)
        text_format(&effect->words, "%s at ", format_size(word->size_bytes).text);
    values_add_name(&effect->words, effects->world, word);
    if (word->place.owner != pe)
        text_format(&effect->words, "@%d", word->place.owner);
}

static void tell_read(const struct effects *effects, struct effect *effect, const char *verb,
                      int pe)
{
    uint64_t bits;
    begin(effects, effect, verb, pe);
    if (values_peek(effects->world, &effect->word, &bits))
        add_value(effect, " = ", bits);
}

static bool is_compare_swap(const struct request *request)
{
    return request->kind == TRANSFER_ATOMIC && request->atomic.operation == ATOMIC_COMPARE_SWAP;
}

static bool hear_performed(struct effects *effects, const struct event *event, int pe,
                           struct effect *effect)
{
    const struct request *request = event->performed.request;
    struct place place = {event->performed.owner, event->performed.segment, event->performed.offset,
                          NULL};
    effect->word = find_word(effects, place, request->size_bytes, request->atomic.type);
    effects->is_writing = event->performed.changed;
    effects->request = *request;
    values_peek(effects->world, &effect->word, &effects->old);
    if (effects->is_writing)
        return false;
    tell_read(effects, effect, is_compare_swap(request) ? "compares" : "reads", pe);
    if (is_compare_swap(request))
        add_value(effect, " with ", request->atomic.compare);
    if (request->kind == TRANSFER_ATOMIC && request->atomic.operation != ATOMIC_FETCH)
        text_add(&effect->words, ", and leaves it");
    return true;
}

static void hear_store(struct effects *effects, const struct event *event, int pe,
                       struct effect *effect)
{
    const struct request *request = &effects->request;
    bool is_atomic = effects->is_writing && request->kind == TRANSFER_ATOMIC;
    struct place place = {event->store.owner, event->store.segment, event->store.offset, NULL};
    effects->is_writing = false;
    effect->writes = true;
    effect->word =
        find_word(effects, place, event->store.size_bytes, is_atomic ? request->atomic.type : NULL);
    begin(effects, effect,
          !is_atomic                 ? "writes"
          : is_compare_swap(request) ? "compares"
                                     : "changes",
          pe);
    if (event->store.size_bytes > WORD_BYTES)
        return;
    if (is_atomic)
        add_value(effect, is_compare_swap(request) ? " = " : " from ", effects->old);
    if (is_atomic && is_compare_swap(request)) {
        add_value(effect, " with ", request->atomic.compare);
        text_add(&effect->words, ", and sets it");
    }
    add_value(effect, is_atomic ? " to " : " = ",
              word_load(event->store.bytes, event->store.size_bytes));
}

/* A store to symmetric memory is told once it is made. */
static bool hear_access(struct effects *effects, const struct event *event, int pe,
                        struct effect *effect)
{
    enum access_kind kind = event->access.kind;
    struct place place = {event->access.owner, event->access.segment, event->access.offset, NULL};
    effect->writes = kind == ACCESS_STORE || kind == ACCESS_ATOMIC_STORE;
    if (kind == ACCESS_LOCK || event->access.size_bytes == 0 ||
        (effect->writes && place.region != NONE))
        return false;
    effect->word = find_word(effects, place, event->access.size_bytes, event->access.type);
    tell_read(effects, effect,
              effect->writes        ? "writes"
              : kind == ACCESS_WAIT ? "sees"
                                    : "reads",
              pe);
    return true;
}

/* Only a test that passes is an access. */
static bool hear_test(struct effects *effects, const struct event *event, struct effect *effect)
{
    const struct thread *thread = pe_view(effects->world, event->pe).threads;
    while (thread->number != event->thread)
        thread = thread_next(thread);
    const struct thread_activity *doing = thread_activity(thread);
    bool waits = event->kind == EVENT_WAIT_BEGIN;
    uint64_t bits = 0;
    if (doing->tested_op != doing->op ||
        (waits ? event->wait->reason != WAIT_VALUE : doing->call_kind != CALL_TEST))
        return false;
    effect->word = name_word(effects, values_find_tested(thread));
    if (values_peek(effects->world, &effect->word, &bits) && wait_would_pass(&doing->test, &bits))
        return false;
    values_add_test(&effect->words, thread, &effect->word, waits ? "waits" : "tests");
    return true;
}

bool effects_hear(struct effects *effects, const struct event *event, int pe, struct effect *effect)
{
    bool has_effect = true;
    *effect = (struct effect){0};
    if (event->kind == EVENT_PERFORMED)
        has_effect = hear_performed(effects, event, pe, effect);
    else if (event->kind == EVENT_STORE)
        hear_store(effects, event, pe, effect);
    else if (event->kind == EVENT_ACCESS)
        has_effect = hear_access(effects, event, pe, effect);
    else
        has_effect = hear_test(effects, event, effect);
    if (!effect->word.name)
        text_clear(&effect->words);
    return has_effect;
}
