/* A program holds host pointers, but the model and the trace know only simulated addresses. */
#include "model/arithmetic.h"
#include "sim/core/share.h"
#include "sim/program/guest/guest.h"
#include "sim/program/image/processor.h"

static struct mapping mapping_around(const struct guest *guest, struct runtime *runtime,
                                     uint64_t address)
{
    struct place place;
    host_locate(runtime->host, address, 1, &place);
    uint64_t base = address - place.offset;
    const struct segment *segment = &runtime->memheap.segments[place.region];
    const struct block *block = memheap_find_block(&runtime->memheap, segment->base + place.offset);
    uint64_t needed_bytes = block ? block->address + block->size_bytes - segment->base : 0;
    host_locate(runtime->host, base, larger(needed_bytes, place.offset + 1), &place);

    const struct native *native = guest->native;
    uint64_t size_bytes = segment->user_bytes;
    if (place.region == HEAP_SEGMENT)
        size_bytes =
            smaller(size_bytes, share_of_each_pe(native->settings, &native->program).heap_bytes);
    return (struct mapping){(uintptr_t)place.bytes, size_bytes, base, place.owner};
}

void guest_map_segments(struct guest *guest, struct runtime *runtime)
{
    const struct segment *segments = runtime->memheap.segments;
    guest->heap = mapping_around(guest, runtime, segments[HEAP_SEGMENT].base);
    guest->statics =
        mapping_around(guest, runtime, segments[memheap_first_static(&runtime->memheap)].base);
}

void guest_unmap_segments(struct guest *guest)
{
    guest->statics.size_bytes = guest->heap.size_bytes = 0;
    guest->others.count = 0;
}

/* The stack may have been an earlier thread's. */
void guest_map_stack(struct strand *strand)
{
    struct ordered_set *stacks = &strand->guest->stacks;
    uintptr_t floor = strand->stack_floor, top = (uintptr_t)strand->stack_top;
    for (const struct strand *old;
         (old = ordered_first_beyond(stacks, floor)) && old->stack_floor < top;)
        ordered_remove(strand->thread->host, stacks, old->stack_floor, 0);
    ordered_insert(strand->thread->host, stacks, (struct ordered_member){floor, 0, top, strand});
}

void *guest_pointer_to(struct guest *guest, struct runtime *runtime, uint64_t address)
{
    if (address == 0)
        return NULL;
    struct mapping mapping = mapping_around(guest, runtime, address);
    void *pointer = (void *)(mapping.start + (address - mapping.address));
    if (!guest_mapping_of(guest, pointer))
        *ARRAY_PUSH(guest->others) = mapping;
    return pointer;
}

const struct mapping *guest_mapping_of(const struct guest *guest, const void *pointer)
{
    if (mapping_holds(&guest->statics, pointer))
        return &guest->statics;
    if (mapping_holds(&guest->heap, pointer))
        return &guest->heap;
    for (size_t i = 0; i < guest->others.count; i++)
        if (mapping_holds(&guest->others.items[i], pointer))
            return &guest->others.items[i];
    return NULL;
}

struct strand *guest_stack_owner(const struct guest *guest, const void *pointer)
{
    struct strand *strand = ordered_first_beyond(&guest->stacks, (uintptr_t)pointer);
    return strand && (uintptr_t)pointer >= strand->stack_floor ? strand : NULL;
}

/* 0 for memory of the C library's, or that the program mapped for itself. */
static uint64_t private_address_of(const struct guest *guest, uintptr_t pointer)
{
    const struct image *image = &guest->native->image;
    uint64_t offset = pointer - (uintptr_t)guest->copy->base;
    if (offset < image->statics.offset + image->statics.size_bytes)
        return PRIVATE_IMAGE + offset;
    offset = pointer - (uintptr_t)guest->malloc_heap.base;
    if (offset <= guest->malloc_heap.used_bytes)
        return PRIVATE_MALLOC + offset;
    const struct strand *strand = guest_stack_owner(guest, (void *)pointer);
    if (!strand)
        return 0;
    return PRIVATE_STACKS - strand->number * STACK_SPACING_BYTES -
           ((uintptr_t)strand->stack_top - pointer);
}

uint64_t guest_address_of(const struct guest *guest, const void *pointer)
{
    const struct mapping *mapping = guest_mapping_of(guest, pointer);
    if (mapping)
        return mapping_address_of(mapping, pointer);
    uint64_t address = private_address_of(guest, (uintptr_t)pointer);
    return address ? address : PRIVATE_FOREIGN + (uintptr_t)pointer % HIGHEST_HOST_POINTER;
}

bool guest_is_foreign(const struct guest *guest, const void *pointer)
{
    return guest_address_of(guest, pointer) >= PRIVATE_FOREIGN;
}

uint64_t guest_disguise(const struct guest *guest, uint64_t word)
{
    if (!processor_may_point(word))
        return word;
    if (!guest_is_foreign(guest, (void *)word))
        return guest_address_of(guest, (void *)word);
    /* The room kept for malloc is so vast that plain numbers would often seem to point into it. */
    const struct native *native = guest->native;
    uint64_t offset = word - (uintptr_t)native->malloc_heaps,
             each_bytes = native->malloc_heap_bytes;
    bool is_pointer =
        offset / each_bytes < (uint64_t)native->pes
            ? offset % each_bytes <= native->guests[offset / each_bytes].malloc_heap.used_bytes
            : processor_is_mapped(word);
    return is_pointer ? PRIVATE_FOREIGN : word;
}

uint64_t lock_name_of(const struct guest *guest, const void *object)
{
    /* A static has one name before shmem_init and after it. */
    uint64_t offset = (uintptr_t)object - (uintptr_t)guest->copy->base;
    uint64_t address =
        span_holds(guest->native->image.statics, offset) ? offset : guest_address_of(guest, object);
    return STATE_NAME(STATE_PROGRAM, mix_bits(address) >> 9 << 1); /* even: some need two */
}
