/*
 * Allocation from the user, device and private heaps. The allocator picks addresses. The list of
 * blocks kept here is what a real runtime lacks: it lets a wrong address be named for what it is.
 */
#include "model/arithmetic.h"
#include "model/memheap/allocator.h"
#include "model/runtime.h"

#include <inttypes.h>
#include <string.h>

enum {
    DEFAULT_ALIGNMENT = 8
};

void memheap_start_allocator(struct runtime *runtime)
{
    struct memheap *memheap = &runtime->memheap;
    const struct allocator *allocator = runtime->config->allocator;
    const struct segment *heap = &memheap->segments[HEAP_SEGMENT];
    const struct segment *next = heap + 1;
    memheap->heaps[HEAP_USER] = allocator->open(runtime->host, heap->base, heap->user_bytes);
    memheap->heaps[HEAP_PRIVATE] =
        allocator->open(runtime->host, heap->base + heap->user_bytes, PRIVATE_HEAP_BYTES);
    if (next->kind == SEGMENT_DEVICE)
        memheap->heaps[HEAP_DEVICE] = allocator->open(runtime->host, next->base, next->user_bytes);
}

void memheap_stop_allocator(struct runtime *runtime)
{
    struct memheap *memheap = &runtime->memheap;
    for (int heap = 0; heap < HEAP_COUNT; heap++) {
        if (memheap->heaps[heap])
            runtime->config->allocator->close(memheap->heaps[heap]);
        memheap->heaps[heap] = NULL;
    }
    host_free(runtime->host, memheap->blocks, memheap->block_capacity * sizeof *memheap->blocks);
    memheap->blocks = NULL;
    memheap->block_count = memheap->block_capacity = 0;
}

/* The index of the first block that ends after an address. */
static size_t search_blocks(const struct memheap *memheap, uint64_t address)
{
    size_t low = 0;
    size_t high = memheap->block_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (memheap->blocks[middle].address + memheap->blocks[middle].size_bytes <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct block *memheap_find_block(const struct memheap *memheap, uint64_t address)
{
    size_t index = search_blocks(memheap, address);
    bool found = index < memheap->block_count && memheap->blocks[index].address <= address;
    return found ? &memheap->blocks[index] : NULL;
}

static void tell_block(struct runtime *runtime, enum event_kind kind, const struct block *block)
{
    int segment = memheap_find_segment(&runtime->memheap, block->address);
    uint64_t offset = block->address - runtime->memheap.segments[segment].base;
    host_emit(runtime->host,
              &(struct event){kind, .object = {block->name, segment, offset, block->size_bytes}});
}

static void reserve_block(struct runtime *runtime)
{
    struct memheap *memheap = &runtime->memheap;
    if (memheap->block_count < memheap->block_capacity)
        return;
    size_t old_bytes = memheap->block_capacity * sizeof *memheap->blocks;
    memheap->block_capacity = memheap->block_capacity * 2 + 4;
    memheap->blocks = host_enlarge(runtime->host, memheap->blocks, old_bytes,
                                   memheap->block_capacity * sizeof *memheap->blocks);
}

/* Puts a live block in the list, in place of the freed ones that it covers. */
static void remember_block(struct runtime *runtime, struct block block)
{
    struct memheap *memheap = &runtime->memheap;
    reserve_block(runtime);
    size_t first = search_blocks(memheap, block.address);
    size_t end = first;
    while (end < memheap->block_count &&
           memheap->blocks[end].address < block.address + block.size_bytes)
        end++;
    memmove(&memheap->blocks[first + 1], &memheap->blocks[end],
            (memheap->block_count - end) * sizeof block);
    memheap->block_count += 1 - (end - first);
    memheap->blocks[first] = block;
    tell_block(runtime, EVENT_OBJECT, &block);
}

static void retire_block(struct runtime *runtime, uint64_t address)
{
    struct block *block = &runtime->memheap.blocks[search_blocks(&runtime->memheap, address)];
    block->live = false;
    tell_block(runtime, EVENT_OBJECT_FREED, block);
}

static uint64_t allocate_from(struct runtime *runtime, enum heap heap,
                              const struct allocation *allocation)
{
    uint64_t alignment = larger(allocation->alignment, DEFAULT_ALIGNMENT);
    if (!runtime->memheap.heaps[heap] || allocation->size_bytes == 0 || alignment > HEAP_ALIGNMENT)
        return 0;
    uint64_t address = runtime->config->allocator->allocate(runtime->memheap.heaps[heap],
                                                            allocation->size_bytes, alignment);
    if (address)
        remember_block(
            runtime, (struct block){address, allocation->size_bytes, allocation->name, heap, true});
    return address;
}

uint64_t memheap_allocate(struct runtime *runtime, const struct allocation *allocation)
{
    host_touch(runtime->host, STATE_NAME(STATE_HEAP, 0), TOUCH_WRITE);
    uint64_t address = allocate_from(runtime, allocation->heap, allocation);
    if (!address && allocation->heap == HEAP_DEVICE)
        address = allocate_from(runtime, HEAP_USER, allocation);
    if (address && allocation->zeroed)
        host_zero(runtime->host, address, allocation->size_bytes);
    return address;
}

const struct block *memheap_block_to_free(struct runtime *runtime, uint64_t address)
{
    const struct block *block = memheap_find_block(&runtime->memheap, address);
    if (!block)
        host_fail(runtime->host, FINDING_BAD_FREE,
                  "PE %d frees an address that no symmetric allocation returned", runtime->me);
    if (!block->live)
        host_fail(runtime->host, FINDING_BAD_FREE, "PE %d frees '%s', which is already free",
                  runtime->me, block->name);
    if (block->address != address)
        host_fail(runtime->host, FINDING_BAD_FREE,
                  "PE %d frees an address %" PRIu64 " bytes into '%s', not its start", runtime->me,
                  address - block->address, block->name);
    return block;
}

void memheap_release(struct runtime *runtime, uint64_t address)
{
    host_touch(runtime->host, STATE_NAME(STATE_HEAP, 0), TOUCH_WRITE);
    enum heap heap = memheap_block_to_free(runtime, address)->heap;
    runtime->config->allocator->release(runtime->memheap.heaps[heap], address);
    retire_block(runtime, address);
}

static void move_contents(struct runtime *runtime, uint64_t to, uint64_t from, uint64_t size_bytes)
{
    struct place source;
    struct place target;
    host_locate(runtime->host, from, size_bytes, &source);
    host_locate(runtime->host, to, size_bytes, &target);
    host_reading(runtime->host, &source, size_bytes);
    memcpy(target.bytes, source.bytes, size_bytes);
    host_written(runtime->host, &target, size_bytes);
}

uint64_t memheap_reallocate(struct runtime *runtime, uint64_t address,
                            const struct allocation *allocation)
{
    host_touch(runtime->host, STATE_NAME(STATE_HEAP, 0), TOUCH_WRITE);
    struct block old = *memheap_block_to_free(runtime, address);
    uint64_t size_bytes = allocation->size_bytes;
    if (size_bytes > 0 &&
        runtime->config->allocator->resize(runtime->memheap.heaps[old.heap], address, size_bytes)) {
        retire_block(runtime, address);
        remember_block(runtime,
                       (struct block){address, size_bytes, allocation->name, old.heap, true});
        if (allocation->zeroed && size_bytes > old.size_bytes)
            host_zero(runtime->host, address + old.size_bytes, size_bytes - old.size_bytes);
        return address;
    }

    struct allocation elsewhere = *allocation;
    elsewhere.heap = old.heap;
    uint64_t moved = memheap_allocate(runtime, &elsewhere);
    if (moved) {
        move_contents(runtime, moved, address, smaller(old.size_bytes, size_bytes));
        memheap_release(runtime, address);
    }
    return moved;
}

void memheap_check_range(struct runtime *runtime, uint64_t address, uint64_t size_bytes)
{
    const struct memheap *memheap = &runtime->memheap;
    int number = memheap_find_segment(memheap, address);
    if (number == NONE)
        host_fail(runtime->host, FINDING_NOT_SYMMETRIC,
                  "the address is not symmetric: it is neither in PE %d's heap nor static",
                  runtime->me);

    const struct segment *segment = &memheap->segments[number];
    if (segment->kind == SEGMENT_STATIC) {
        if (!range_inside(address, size_bytes, segment->base, segment->size_bytes))
            host_fail(runtime->host, FINDING_NOT_SYMMETRIC,
                      "%" PRIu64 " bytes from offset %" PRIu64
                      " run past the end of PE %d's static segment",
                      size_bytes, address - segment->base, runtime->me);
        return;
    }

    host_touch(runtime->host, STATE_NAME(STATE_HEAP, 0), TOUCH_READ);
    const struct block *block = memheap_find_block(memheap, address);
    if (!block || block->heap == HEAP_PRIVATE)
        host_fail(runtime->host, FINDING_NOT_SYMMETRIC,
                  "offset %" PRIu64 " of the symmetric heap is inside no allocated object",
                  address - segment->base);
    if (!block->live)
        host_fail(runtime->host, FINDING_USE_AFTER_FREE, "'%s' has been freed", block->name);
    if (!range_inside(address, size_bytes, block->address, block->size_bytes))
        host_fail(runtime->host, FINDING_NOT_SYMMETRIC,
                  "%" PRIu64 " bytes from byte %" PRIu64
                  " of '%s' run past its end: it has %" PRIu64,
                  size_bytes, address - block->address, block->name, block->size_bytes);
}

uint64_t memheap_largest_free(struct runtime *runtime)
{
    return runtime->config->allocator->largest_free(runtime->memheap.heaps[HEAP_USER]);
}

void memheap_fail_exhausted(struct runtime *runtime, const struct allocation *allocation)
{
    uint64_t heap_bytes = runtime->memheap.segments[HEAP_SEGMENT].user_bytes;
    uint64_t free_bytes = memheap_largest_free(runtime);
    if (allocation->alignment > HEAP_ALIGNMENT)
        host_fail(runtime->host, FINDING_BAD_ARGUMENT,
                  "'%s' cannot be aligned to %" PRIu64 " bytes: the most is %" PRIu64,
                  allocation->name, allocation->alignment, HEAP_ALIGNMENT);
    /* If the size alone would fit, it is the alignment that does not. */
    uint64_t needed_bytes =
        allocation->size_bytes + (allocation->size_bytes <= free_bytes ? allocation->alignment : 0);
    host_fail(runtime->host, FINDING_HEAP_EXHAUSTED,
              "'%s' needs %" PRIu64 " bytes, but the %" PRIu64 " MiB heap has at most %" PRIu64
              " free in one piece: %" PRIu64 " bytes short. Raise heap-size.",
              allocation->name, needed_bytes, heap_bytes >> 20, free_bytes,
              needed_bytes - smaller(free_bytes, needed_bytes));
}
