/* Plain loads and stores: by name, or through a pointer. They run no progress. */
#include "model/arithmetic.h"
#include "sim/scenario/interpreter.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

/* A word that is known to exist. */
struct memory_word {
    int owner;
    uint64_t address;
    void *bytes;
};

static struct memory_word named_word(struct frame *frame, size_t object, int64_t index)
{
    struct buffer buffer = slice_buffer(frame, &(struct slice){object, index, index});
    return (struct memory_word){frame->thread->pe, buffer.address, buffer.bytes};
}

/* A pointer must land in an object; an object has the same segment and offset on every PE. */
static struct memory_word pointed_word(struct frame *frame, uint64_t address)
{
    struct thread *thread = frame->thread;
    struct place place = {.owner = thread->pe, .region = NONE, .offset = address};
    if (address == 0)
        host_fail(thread->host, FINDING_CRASH,
                  "a null pointer is followed; 'ptr' gives 0 where it cannot reach the other PE's "
                  "memory");
    if (address - PRIVATE_BASE >= frame->script->private_bytes &&
        !host_locate(thread->host, address, WORD_BYTES, &place))
        host_fail(thread->host, FINDING_CRASH,
                  "nothing is mapped at address 0x%" PRIx64 " on PE %d", address, thread->pe);
    if (address % WORD_BYTES != 0)
        host_fail(thread->host, FINDING_BAD_ARGUMENT,
                  "address 0x%" PRIx64 " is not aligned: addresses count bytes, and a word has 8",
                  address);

    const char *freed = NULL;
    for (size_t i = 0; i < frame->script->objects.count; i++) {
        const struct object_binding *binding = object_binding(frame, i);
        uint64_t offset = place.offset - binding->offset;
        if (binding->segment != place.region || offset >= binding->words * WORD_BYTES)
            continue;
        if (binding->state == BINDING_LIVE)
            return (struct memory_word){place.owner, address,
                                        binding->private_bytes ? binding->private_bytes + offset
                                                               : place.bytes};
        freed = frame->script->objects.items[i].name;
    }
    if (freed)
        host_fail(thread->host, FINDING_USE_AFTER_FREE,
                  "a pointer into '%s' is used after it was freed", freed);
    host_fail(thread->host, FINDING_NOT_SYMMETRIC, "address 0x%" PRIx64 " is outside every object",
              address);
}

static bool is_watched(const struct frame *frame, struct memory_word word)
{
    return word.address < PRIVATE_BASE || thread_private_is_shared(frame->thread);
}

/* Others may run first, and symmetric memory may move meanwhile. */
static void begin_access(struct frame *frame, struct memory_word *word, enum access_kind kind)
{
    void *bytes = thread_access(frame->thread, word->address, WORD_BYTES, kind);
    if (bytes)
        word->bytes = bytes;
}

static void note_read(struct frame *frame, const struct memory_word *word, bool incidental)
{
    if (frame->loop_depth > 0)
        loop_note_read(frame->thread,
                       &(struct polled){word->owner, word->address, WORD_BYTES,
                                        word_load(word->bytes, WORD_BYTES),
                                        word->address >= PRIVATE_BASE ? word->bytes : NULL},
                       incidental);
}

/* To store what is there already changes nothing, for as long as nobody else writes the word. */
static void note_store(struct frame *frame, const struct memory_word *word, int64_t value)
{
    if (memcmp(word->bytes, &value, WORD_BYTES) != 0) {
        frame->deeds++;
        loop_note_write(frame->thread);
        loop_note_store(frame->thread, word->address, word->bytes, WORD_BYTES);
    } else if (!thread_is_timed(frame->thread)) {
        note_read(frame, word, true);
    }
}

static int64_t load(struct frame *frame, struct memory_word word)
{
    if (is_watched(frame, word))
        begin_access(frame, &word, ACCESS_LOAD);
    uint64_t value;
    memcpy(&value, word.bytes, WORD_BYTES);
    if (is_watched(frame, word))
        host_learn(frame->thread->host, &value, WORD_BYTES);
    note_read(frame, &word, false);
    return (int64_t)value;
}

int64_t load_word(struct frame *frame, size_t object, int64_t index)
{
    return load(frame, named_word(frame, object, index));
}

int64_t load_pointed(struct frame *frame, uint64_t address)
{
    return load(frame, pointed_word(frame, address));
}

void store(struct frame *frame, const struct reference *reference, int64_t value)
{
    if (reference->kind == REFERENCE_VARIABLE) {
        frame->slots[reference->number] = value;
        return;
    }
    int64_t where = evaluate(frame, &reference->first);
    struct memory_word word = reference->kind == REFERENCE_POINTER
                                  ? pointed_word(frame, (uint64_t)where)
                                  : named_word(frame, reference->number, where);
    assert(word.bytes);
    bool watched = is_watched(frame, word);
    if (watched)
        begin_access(frame, &word, ACCESS_STORE);
    if (frame->loop_depth > 0)
        note_store(frame, &word, value);
    memcpy(word.bytes, &value, WORD_BYTES);
    if (watched)
        thread_stored(frame->thread, word.address, WORD_BYTES);
}
