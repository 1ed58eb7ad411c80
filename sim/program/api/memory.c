/* The symmetric heap. A request that does not fit gives NULL and a hint, and is no finding. */
#include "model/memheap/allocator.h"
#include "sim/core/share.h"
#include "sim/program/api/call.h"

/* A program may well be searching for the largest block that fits. */
enum {
    MAX_HINTS = 3
};

/* A block has one offset on all PEs, so it is the bases that set the limit. */
static uint64_t largest_alignment(const struct strand *strand)
{
    const struct segment *heap = &strand->thread->runtime->memheap.segments[HEAP_SEGMENT];
    return heap->base == USUAL_HEAP_BASE ? share_heap_alignment(heap->user_bytes) : HEAP_ALIGNMENT;
}

static void explain_failure(struct strand *strand, const struct allocation *allocation)
{
    struct runtime *runtime = strand->thread->runtime;
    struct text hint = {0};
    text_format(&hint, "pgasim: hint: %s at %s", strand->call.name,
                native_site_words(strand->guest->native, strand->thread->site).text);
    if (allocation->alignment > largest_alignment(strand))
        text_format(
            &hint, " returns NULL: with this heap and layout, a block can be aligned to at most %s",
            format_size(largest_alignment(strand)).text);
    else if (allocation->size_bytes <= memheap_largest_free(runtime) &&
             allocation->alignment > HEAP_ALIGNMENT)
        text_format(&hint, " returns NULL: the allocator has no free place that is aligned to %s",
                    format_size(allocation->alignment).text);
    else
        text_format(&hint,
                    " returns NULL: it asks for %s, and the most that fits in the %s heap is "
                    "%s; raise it with --set heap-size=SIZE or SHMEM_SYMMETRIC_SIZE",
                    format_size(allocation->size_bytes).text,
                    format_size(runtime->memheap.segments[HEAP_SEGMENT].user_bytes).text,
                    format_size(memheap_largest_free(runtime)).text);
    thread_print_error(strand->thread, hint.bytes);
    text_free(&hint);
}

static uint64_t block_address(struct strand *strand, const void *ptr)
{
    const struct mapping *mapping = guest_mapping_of(strand->guest, ptr);
    if (!mapping || mapping == &strand->guest->statics || mapping->owner != strand->guest->pe)
        call_fail(strand, FINDING_BAD_FREE, "the pointer did not come from the symmetric heap");
    return mapping_address_of(mapping, ptr);
}

static void release(struct caller caller, void *ptr)
{
    if (!ptr)
        return;
    struct strand *strand = call_enter(caller);
    call_begin(strand, (struct call){.kind = CALL_FREE, .peer = NONE}, ptr);
    symmetric_free(strand->thread->runtime, block_address(strand, ptr));
    call_end(strand, NULL);
    poll_progress(strand);
    strand_leave(strand);
}

static bool is_valid_alignment(size_t alignment)
{
    return alignment >= PROCESSOR_POINTER_BYTES && (alignment & (alignment - 1)) == 0;
}

/* With `old`, it changes that block's size. Nothing happens for a size of 0, not even a barrier. */
static void *allocate(struct caller caller, void *old, struct allocation allocation)
{
    if (allocation.size_bytes == 0) {
        release(caller, old);
        return NULL;
    }
    struct strand *strand = call_enter(caller);
    struct runtime *runtime = strand->thread->runtime;
    struct block_name *name = block_name_obtain(strand, caller.pc, &strand->stack.chain->chain);
    allocation.name = name->text;
    allocation.has_equal_bases = allocation.alignment <= largest_alignment(strand);
    call_begin(strand,
               (struct call){.kind = CALL_MALLOC,
                             .symbol = allocation.name,
                             .peer = NONE,
                             .size_bytes = allocation.size_bytes},
               NULL);
    if (old)
        thread_assume(strand->thread, ASSUMES_REALLOC);
    uint64_t address = old ? symmetric_reallocate(runtime, block_address(strand, old), &allocation)
                           : symmetric_allocate(runtime, &allocation);
    if (!address && strand->guest->pe == 0 && strand->guest->library.hint_count++ < MAX_HINTS)
        explain_failure(strand, &allocation);
    void *pointer = guest_pointer_to(strand->guest, runtime, address);
    block_name_follow(strand, name, pointer);
    call_end(strand, &(int64_t){(int64_t)address});
    poll_progress(strand);
    strand_leave(strand);
    return pointer;
}

static void *allocate_aligned(struct caller caller, size_t alignment, size_t size)
{
    if (size > 0 && !is_valid_alignment(alignment)) {
        struct strand *strand = call_enter(caller);
        call_report(strand, FINDING_BAD_ARGUMENT,
                    "the alignment is %zu, but must be a power of two and at least "
                    "sizeof(void *), which is %zu",
                    alignment, PROCESSOR_POINTER_BYTES);
        strand_leave(strand);
        alignment = 0;
    }
    return allocate(caller, NULL, (struct allocation){.size_bytes = size, .alignment = alignment});
}

void *shmem_malloc_with_hints(size_t size, long hints)
{
    bool remote = hints & (SHMEM_MALLOC_ATOMICS_REMOTE | SHMEM_MALLOC_SIGNAL_REMOTE);
    return allocate(CALLER, NULL,
                    (struct allocation){.size_bytes = size,
                                        .heap = remote ? HEAP_DEVICE : HEAP_USER,
                                        .hints = (uint64_t)hints});
}

void *shmem_calloc(size_t count, size_t size)
{
    return allocate(
        CALLER, NULL,
        (struct allocation){.size_bytes = bytes_of(count, size), .zeroed = true, .count = count});
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_HEAP_ROUTINES(MALLOC, ALIGN, REALLOC, FREE)                      \
    void *MALLOC(size_t size)                                                   \
    {                                                                           \
        return allocate(CALLER, NULL, (struct allocation){.size_bytes = size}); \
    }                                                                           \
    void *ALIGN(size_t alignment, size_t size)                                  \
    {                                                                           \
        return allocate_aligned(CALLER, alignment, size);                       \
    }                                                                           \
    void *REALLOC(void *ptr, size_t size)                                       \
    {                                                                           \
        return allocate(CALLER, ptr, (struct allocation){.size_bytes = size});  \
    }                                                                           \
    void FREE(void *ptr)                                                        \
    {                                                                           \
        release(CALLER, ptr);                                                   \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
DEFINE_HEAP_ROUTINES(shmem_malloc, shmem_align, shmem_realloc, shmem_free)
DEFINE_HEAP_ROUTINES(shmalloc, shmemalign, shrealloc, shfree)
