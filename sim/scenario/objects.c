/*
 * Named memory on one PE. A scenario knows objects by name, so it can tell a range that leaves its
 * object, or a freed one, even where the address alone would look fine.
 */
#include "sim/scenario/interpreter.h"

#include <inttypes.h>
#include <stdio.h>

static const char *name_of(const struct frame *frame, size_t object)
{
    return frame->script->objects.items[object].name;
}

static void publish(struct frame *frame, size_t object, struct object_binding binding)
{
    if (frame->script->objects.items[object].moves)
        host_touch(frame->thread->host, STATE_NAME(STATE_PROGRAM, 1 + object), TOUCH_WRITE);
    frame->pe->bindings[object] = binding;
    struct object_binding *last_seen = &frame->pe->interpreter->last_seen[object];
    /* A static object may be cut short on some PEs only. */
    if (frame->script->objects.items[object].storage != STORAGE_STATIC ||
        binding.words >= last_seen->words)
        *last_seen = binding;
}

void object_bind(struct frame *frame, size_t object, uint64_t address, uint64_t words)
{
    const struct memheap *memheap = &frame->thread->runtime->memheap;
    int segment = words > 0 ? memheap_find_segment(memheap, address) : HEAP_SEGMENT;
    publish(frame, object,
            (struct object_binding){BINDING_LIVE, segment, address,
                                    address - memheap->segments[segment].base, words, NULL});
}

void object_mark_freed(struct frame *frame, size_t object)
{
    struct object_binding binding = frame->pe->bindings[object];
    binding.state = BINDING_FREED;
    publish(frame, object, binding);
}

static void create_on_heap(struct frame *frame, size_t number, const struct object *object)
{
    struct allocation allocation = {
        .size_bytes = object->words * WORD_BYTES, .zeroed = true, .name = object->name};
    uint64_t address = memheap_allocate(frame->thread->runtime, &allocation);
    if (address == 0) {
        frame->thread->site = SITE(0, object->span.line);
        memheap_fail_exhausted(frame->thread->runtime, &allocation);
    }
    object_bind(frame, number, address, object->words);
}

/* A PE with fewer or smaller static segments than the others has only what fits. */
static struct object_binding place_static(const struct frame *frame, const struct object *object)
{
    const struct memheap *memheap = &frame->thread->runtime->memheap;
    int number = memheap_first_static(memheap) + object->static_index;
    if (number >= memheap->segment_count ||
        object->offset + WORD_BYTES > memheap->segments[number].size_bytes)
        return (struct object_binding){.state = BINDING_UNALLOCATED};
    const struct segment *segment = &memheap->segments[number];
    uint64_t room = (segment->size_bytes - object->offset) / WORD_BYTES;
    return (struct object_binding){BINDING_LIVE,
                                   number,
                                   segment->base + object->offset,
                                   object->offset,
                                   room < object->words ? room : object->words,
                                   NULL};
}

static struct object_binding place_private(const struct frame *frame, const struct object *object)
{
    uint64_t address = PRIVATE_BASE + object->offset;
    uint8_t *memory = frame->pe->interpreter->private_memories[frame->thread->pe];
    return (struct object_binding){BINDING_LIVE, NONE,          address,
                                   address,      object->words, memory + object->offset};
}

void objects_create(struct frame *frame)
{
    const struct script *script = frame->script;
    struct host *host = frame->thread->host;
    if (script->private_bytes > 0)
        frame->pe->interpreter->private_memories[frame->thread->pe] =
            host_alloc(host, script->private_bytes);
    for (size_t i = 0; i < script->objects.count; i++) {
        const struct object *object = &script->objects.items[i];
        if (object->storage == STORAGE_HEAP)
            create_on_heap(frame, i, object);
        if (object->storage != STORAGE_STATIC && object->storage != STORAGE_PRIVATE)
            continue;
        struct object_binding binding =
            (object->storage == STORAGE_STATIC ? place_static : place_private)(frame, object);
        if (binding.state != BINDING_LIVE)
            continue;
        publish(frame, i, binding);
        host_emit(host, &(struct event){.kind = EVENT_OBJECT,
                                        .object = {object->name, binding.segment, binding.offset,
                                                   binding.words * WORD_BYTES, .type = NULL}});
    }
}

const struct object_binding *object_binding(struct frame *frame, size_t object)
{
    if (frame->script->objects.items[object].moves)
        host_touch(frame->thread->host, STATE_NAME(STATE_PROGRAM, 1 + object), TOUCH_READ);
    return &frame->pe->bindings[object];
}

inline const struct object_binding *object_live_binding(struct frame *frame, size_t object)
{
    const struct object_binding *binding = object_binding(frame, object);
    struct thread *thread = frame->thread;
    if (binding->state == BINDING_LIVE)
        return binding;
    if (binding->state == BINDING_FREED)
        host_fail(thread->host, FINDING_USE_AFTER_FREE, "'%s' is used after it was freed",
                  name_of(frame, object));
    if (frame->script->objects.items[object].storage == STORAGE_STATIC)
        host_fail(
            thread->host, FINDING_NOT_SYMMETRIC,
            "'%s' does not exist on PE %d, whose static segments are too few or too small for it",
            name_of(frame, object), thread->pe);
    host_fail(thread->host, FINDING_NOT_SYMMETRIC,
              "'%s' is not allocated on PE %d" CURE(": every PE must call its malloc first"),
              name_of(frame, object), thread->pe);
}

inline void slice_evaluate(struct frame *frame, const struct reference *reference,
                           struct slice *slice)
{
    slice->object = reference->number;
    slice->first = evaluate(frame, &reference->first);
    slice->last =
        reference->kind == REFERENCE_RANGE ? evaluate(frame, &reference->last) : slice->first;
}

uint64_t slice_bytes(const struct slice *slice)
{
    uint64_t beyond_first = (uint64_t)slice->last - (uint64_t)slice->first;
    return beyond_first < MAX_OBJECT_WORDS ? (beyond_first + 1) * WORD_BYTES : 0;
}

static _Noreturn void fail_range(struct frame *frame, const struct slice *slice, uint64_t words)
{
    struct host *host = frame->thread->host;
    const char *name = name_of(frame, slice->object);
    char range[48];
    snprintf(range, sizeof range,
             slice->first == slice->last ? "%" PRId64 : "%" PRId64 "..%" PRId64, slice->first,
             slice->last);
    if (slice->first > slice->last && (uint64_t)slice->first - (uint64_t)slice->last > 1)
        host_fail(host, FINDING_BAD_ARGUMENT, "the range %s[%s] runs backwards", name, range);
    if (words == 0)
        host_fail(host, FINDING_NOT_SYMMETRIC, "%s[%s] is outside '%s', which is empty", name,
                  range, name);
    host_fail(host, FINDING_NOT_SYMMETRIC,
              "%s[%s] is outside '%s', which has %" PRIu64 " word%s: its last is %s[%" PRIu64 "]",
              name, range, name, words, words == 1 ? "" : "s", name, words - 1);
}

static inline const struct object_binding *check_slice(struct frame *frame,
                                                       const struct slice *slice)
{
    const struct object_binding *binding = object_live_binding(frame, slice->object);
    if (slice->first < 0 || slice->last >= (int64_t)binding->words ||
        slice->last < slice->first - 1)
        fail_range(frame, slice, binding->words);
    return binding;
}

/* An empty range may start just past its object, where the runtime would not know it. */
static uint64_t offset_of(const struct slice *slice)
{
    return slice->last < slice->first ? 0 : (uint64_t)slice->first * WORD_BYTES;
}

struct buffer slice_buffer(struct frame *frame, const struct slice *slice)
{
    const struct object_binding *binding = check_slice(frame, slice);
    uint64_t address = binding->address + offset_of(slice);
    if (binding->private_bytes)
        return (struct buffer){binding->private_bytes + offset_of(slice), address};
    struct place place = {0};
    host_locate(frame->thread->host, address, slice_bytes(slice), &place);
    return (struct buffer){place.bytes, address};
}

inline uint64_t slice_symmetric_address(struct frame *frame, const struct slice *slice)
{
    if (frame->pe->bindings[slice->object].private_bytes)
        host_fail(
            frame->thread->host, FINDING_NOT_SYMMETRIC,
            "'%s' is private, so it is not symmetric" CURE(": declare it with 'heap' or 'static'"),
            name_of(frame, slice->object));
    return check_slice(frame, slice)->address + offset_of(slice);
}
