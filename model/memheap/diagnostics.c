/* Names a wrong address, or a request that cannot be met, for what it is. */
#include "model/arithmetic.h"
#include "model/memheap/allocator.h"
#include "model/runtime.h"

#include <inttypes.h>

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

inline void memheap_check_range(struct runtime *runtime, uint64_t address, uint64_t size_bytes)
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
              " free in one piece: %" PRIu64 " bytes short." CURE(" Raise heap-size."),
              allocation->name, needed_bytes, heap_bytes >> 20, free_bytes,
              needed_bytes - smaller(free_bytes, needed_bytes));
}
