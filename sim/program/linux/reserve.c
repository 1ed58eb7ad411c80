/*
 * The address space behind each PE's malloc. It is opened as the heap grows, and costs nothing
 * unused.
 */
#include "model/arithmetic.h"
#include "sim/core/share.h"
#include "sim/program/libc/libc.h"
#include "traces/platform/pages.h"

#include <sys/mman.h>

#define ALL_HEAPS_BYTES ((size_t)4 << 40)
#define LARGEST_HEAP_BYTES ((size_t)64 << 30)
#define OPENING_STEP_BYTES ((size_t)4 << 20)
#define SMALLEST_HEAP_BYTES ((size_t)1 << 20)

/* One program runs at a time, so it takes the reserve over from any other that is still loaded. */
static struct native *holder;

struct malloc_heap malloc_heap_of(const struct native *native, int pe)
{
    size_t capacity_bytes = native->malloc_heap_bytes;
    return (struct malloc_heap){.base = native->malloc_heaps + (size_t)pe * capacity_bytes,
                                .capacity_bytes = capacity_bytes,
                                .open_bytes = pe < GUARDED_PES
                                                  ? smaller(OPENING_STEP_BYTES, capacity_bytes)
                                                  : capacity_bytes};
}

static bool try_reserve(struct native *native, size_t each_bytes)
{
    void *heaps = mmap(NULL, each_bytes * (size_t)native->pes, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (heaps == MAP_FAILED)
        return false;
    madvise(heaps, each_bytes * (size_t)native->pes, MADV_NOHUGEPAGE); /* most stay nearly empty */
    holder = native;
    native->malloc_heaps = heaps;
    native->malloc_heap_bytes = each_bytes;
    for (int pe = 0; pe < native->pes; pe++) {
        struct malloc_heap heap = malloc_heap_of(native, pe);
        if (mprotect(heap.base, heap.open_bytes, PROT_READ | PROT_WRITE) != 0) {
            malloc_heaps_release(native);
            return false;
        }
    }
    return true;
}

bool malloc_heaps_reserve(struct native *native, struct problem *problem)
{
    if (holder)
        malloc_heaps_release(holder);
    uint64_t share_bytes = share_of_each_pe(native->settings, &native->program).malloc_bytes;
    for (size_t each_bytes = smaller(LARGEST_HEAP_BYTES, share_bytes); each_bytes > 0;
         each_bytes = each_bytes / 2 / SMALLEST_HEAP_BYTES * SMALLEST_HEAP_BYTES)
        if (each_bytes * (size_t)native->pes <= ALL_HEAPS_BYTES && try_reserve(native, each_bytes))
            return true;
    return problem_set(
        problem, STATUS_ENVIRONMENT,
        "there is not enough address space for a C program on %d PEs; see `ulimit -v`",
        native->pes);
}

void malloc_heaps_release(struct native *native)
{
    if (native->malloc_heaps)
        munmap(native->malloc_heaps, native->malloc_heap_bytes * (size_t)native->pes);
    native->malloc_heaps = NULL;
    if (holder == native)
        holder = NULL;
}

void *malloc_heap_extend(struct malloc_heap *heap, size_t size_bytes)
{
    if (size_bytes > heap->capacity_bytes - heap->used_bytes)
        return NULL;
    size_t open_bytes =
        smaller(round_up(heap->used_bytes + size_bytes, OPENING_STEP_BYTES), heap->capacity_bytes);
    if (open_bytes > heap->open_bytes) {
        if (mprotect(heap->base, open_bytes, PROT_READ | PROT_WRITE) != 0)
            return NULL;
        heap->open_bytes = open_bytes;
    }
    heap->used_bytes += size_bytes;
    return heap->base + heap->used_bytes - size_bytes;
}

void malloc_heap_clear(struct guest *guest)
{
    const struct malloc_heap *heap = &guest->malloc_heap;
    size_t fresh_bytes = malloc_heap_of(guest->native, guest->pe).open_bytes;
    pages_clear(heap->base, heap->used_bytes);
    if (heap->open_bytes > fresh_bytes)
        mprotect(heap->base + fresh_bytes, heap->open_bytes - fresh_bytes, PROT_NONE);
}
