/* Segments: mapping them, registering them with the transport, and finding an address in them. */
#include "model/arithmetic.h"
#include "model/memheap/allocator.h"
#include "model/mkey/cache.h"
#include "model/runtime.h"
#include "model/transport/transport.h"

#include <assert.h>
#include <inttypes.h>

static void map_segment(struct runtime *runtime, enum segment_kind kind, uint64_t user_bytes,
                        uint64_t private_bytes)
{
    assert(runtime->memheap.segment_count < MAX_SEGMENTS);
    int number = runtime->memheap.segment_count++;
    uint64_t size_bytes = user_bytes + private_bytes;
    uint64_t base = host_map(runtime->host, number, kind, size_bytes);
    runtime->memheap.segments[number] = (struct segment){
        .kind = kind, .base = base, .size_bytes = size_bytes, .user_bytes = user_bytes};
    host_emit(runtime->host, &(struct event){EVENT_SEGMENT, .segment = {number, kind, base,
                                                                        size_bytes, user_bytes}});
}

void memheap_map_segments(struct runtime *runtime, const struct memory_plan *plan)
{
    map_segment(runtime, SEGMENT_HEAP, round_up(plan->heap_bytes, HEAP_ALIGNMENT),
                PRIVATE_HEAP_BYTES);
    if (plan->device_bytes > 0)
        map_segment(runtime, SEGMENT_DEVICE, plan->device_bytes, 0);
    for (int i = 0; i < plan->static_count; i++)
        map_segment(runtime, SEGMENT_STATIC, plan->static_bytes, 0);
}

static void register_segment(struct runtime *runtime, int number)
{
    const struct transport *transport = runtime->config->transport;
    struct segment *segment = &runtime->memheap.segments[number];
    struct cache_entry *own = cache_entry_create(runtime, runtime->me, number);
    segment->accepted_key = transport->register_segment(runtime, number, own->keys);
    segment->own_keys = own;
    for (int i = 0; i < transport->key_count; i++) {
        if (mkey_kind(&own->keys[i]) == MKEY_GENERIC)
            host_spend(runtime->host, runtime->config->register_cost_ns);
        cache_tell_key(runtime, KEY_REGISTER, own, i);
    }
}

void memheap_register_segments(struct runtime *runtime)
{
    for (int number = 0; number < runtime->memheap.segment_count; number++) {
        if (host_fault(runtime->host, FAULT_REGISTER)) {
            for (int earlier = 0; earlier < number; earlier++)
                memheap_deregister_segment(runtime, earlier);
            host_fail(runtime->host, FINDING_REGISTER_FAILED,
                      "PE %d could not register segment %d (%s) with %s%s", runtime->me, number,
                      segment_kind_names[runtime->memheap.segments[number].kind],
                      runtime->config->transport->name,
                      number > 0 ? "; it has deregistered the segments before it" : "");
        }
        register_segment(runtime, number);
    }
}

void memheap_deregister_segment(struct runtime *runtime, int number)
{
    struct segment *segment = &runtime->memheap.segments[number];
    if (!segment->own_keys)
        return;
    host_touch(runtime->host, STATE_NAME(STATE_REGISTRATION, 0), TOUCH_WRITE);
    for (int i = 0; i < runtime->config->transport->key_count; i++)
        cache_tell_key(runtime, KEY_DEREGISTER, segment->own_keys, i);
    cache_entry_destroy(runtime, segment->own_keys);
    segment->own_keys = NULL;
}

const struct segment *memheap_segment_unchecked(struct runtime *runtime, uint64_t number)
{
    if (number >= MAX_SEGMENTS)
        host_fail(runtime->host, FINDING_BAD_MESSAGE,
                  "PE %d is asked for segment %" PRIu64
                  " and reads past its segment table, which has room for %d",
                  runtime->me, number, MAX_SEGMENTS);
    return &runtime->memheap.segments[number];
}

int memheap_find_segment(const struct memheap *memheap, uint64_t address)
{
    for (int number = 0; number < memheap->segment_count; number++)
        if (address - memheap->segments[number].base < memheap->segments[number].size_bytes)
            return number;
    return NONE;
}

enum address_kind memheap_classify(const struct memheap *memheap, uint64_t address)
{
    int number = memheap_find_segment(memheap, address);
    if (number == NONE)
        return ADDRESS_INVALID;
    const struct segment *segment = &memheap->segments[number];
    if (segment->kind == SEGMENT_STATIC)
        return ADDRESS_STATIC;
    return address - segment->base < segment->user_bytes ? ADDRESS_USER : ADDRESS_PRIVATE;
}

int memheap_first_static(const struct memheap *memheap)
{
    return memheap->segments[1].kind == SEGMENT_DEVICE ? 2 : 1;
}
