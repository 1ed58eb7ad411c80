#include "sim/explore/inspect.h"

#include "model/arithmetic.h"
#include "model/mkey/cache.h"
#include "model/transport.h"
#include "sim/check/check.h"
#include "sim/check/words.h"

#include <inttypes.h>

enum {
    MOST_WORDS = 16,
    MOST_KEY_BYTES = 8,
    WORD_BYTES = 8
};

static void hear(void *context, const struct event *event)
{
    struct inspector *inspector = context;
    int segment = event->object.segment;
    if (segment == NONE)
        return;
    size_t kept = 0;
    FOR_EACH (const struct known_object, object, inspector->objects)
        if (object->segment != segment || object->offset != event->object.offset)
            inspector->objects.items[kept++] = *object;
    inspector->objects.count = kept;
    if (event->kind == EVENT_OBJECT)
        *ARRAY_PUSH(inspector->objects) = (struct known_object){
            event->object.name, segment, event->object.offset, event->object.size_bytes};
}

struct listener inspector_listener(struct inspector *inspector)
{
    return (struct listener){hear, inspector,
                             EVENT_BIT(EVENT_OBJECT) | EVENT_BIT(EVENT_OBJECT_FREED)};
}

static void add_key(struct text *text, const struct mkey *key)
{
    if (key->va_base == 0 && key->len == 0 && key->id == 0) {
        text_add(text, "all zero");
        return;
    }
    text_format(text, "%s key, base 0x%" PRIx64, mkey_kind_names[mkey_kind(key)], key->va_base);
    if (key->len > 0)
        text_format(text, ", %d bytes ", key->len);
    for (size_t i = 0; i < smaller(key->len, MOST_KEY_BYTES); i++)
        text_format(text, "%02x", key->bytes[i]);
    if (key->len > MOST_KEY_BYTES)
        text_add(text, "...");
}

void inspect_cache(struct text *text, const struct world *world, int pe)
{
    const struct runtime *runtime = pe_view(world, pe).runtime;
    text_format(text, "PE %d's mkeys_cache%s\n", pe,
                runtime->mkeys_cache.count > 0 ? ":" : " is empty");
    for (int peer = 0; runtime->mkeys_cache.count > 0 && peer < runtime->config->pes; peer++) {
        for (int segment = 0; segment < runtime->memheap.segment_count; segment++) {
            const struct cache_entry *entry =
                table_find(&runtime->mkeys_cache, cache_index(peer, segment));
            for (int i = 0; entry && i < runtime->config->transport->key_count; i++) {
                text_format(text, "  PE %d, segment %d (%s): ", peer, segment,
                            segment_kind_names[runtime->memheap.segments[segment].kind]);
                add_key(text, &entry->keys[i]);
                text_add(text, "\n");
            }
        }
    }
}

static void add_object(struct text *text, const struct known_object *object,
                       const struct world *world, int pe)
{
    text_format(text, "  %s at 0x%" PRIx64 " =", object->name,
                pe_region_base(world, pe, object->segment) + object->offset);
    uint64_t done = 0;
    for (; done < smaller(object->size_bytes, (uint64_t)MOST_WORDS * WORD_BYTES);
         done += WORD_BYTES) {
        uint8_t word[WORD_BYTES] = {0};
        pe_peek(world, pe, object->segment, object->offset + done, word,
                smaller(object->size_bytes - done, WORD_BYTES));
        text_format(text, " %" PRId64, (int64_t)word_load(word, WORD_BYTES));
    }
    text_add(text, done < object->size_bytes ? " ...\n" : "\n");
}

void inspect_memory(struct text *text, const struct inspector *inspector, const struct world *world,
                    int pe)
{
    text_format(text, "PE %d's symmetric memory:\n", pe);
    FOR_EACH (const struct known_object, object, inspector->objects) {
        const struct segment *segment =
            &pe_view(world, pe).runtime->memheap.segments[object->segment];
        if (range_inside(object->offset, object->size_bytes, 0, segment->user_bytes))
            add_object(text, object, world, pe);
    }
}

void inspect_threads(struct text *text, struct world *world, int pe)
{
    for (const struct thread *thread = pe_view(world, pe).threads; thread;
         thread = thread_next(thread)) {
        if (thread_activity(thread)->state == TASK_DONE && thread->number > 0)
            continue;
        words_thread(text, pe, thread->number);
        if (thread_activity(thread)->state != TASK_DONE && thread->site) {
            text_add(text, ", at ");
            words_site(text, world_job(world), thread->site);
            text_add(text, ",");
        }
        text_add(text, " ");
        if (thread_activity(thread)->state == TASK_BLOCKED || thread_has_crashed(thread))
            check_describe_wait(text, thread);
        else
            text_add(text,
                     thread_activity(thread)->state == TASK_DONE ? "has finished" : "can run");
        text_add(text, "\n");
    }
}
