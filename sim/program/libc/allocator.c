/*
 * The program's malloc. Each PE has a heap of its own, so a program that overruns a block harms
 * only itself, sees the same contents in every run, and leaves nothing behind.
 *
 * Chunks come in four sizes for each power of two, and a freed one waits for a request of its size.
 */
#include "model/arithmetic.h"
#include "sim/program/guest/binding.h"
#include "sim/program/libc/libc.h"
#include "traces/platform/pages.h"

#include <errno.h>
#include <malloc.h>
#include <unistd.h>

enum {
    ALIGNMENT = 16,
    SMALLEST_BYTES = 64,
    LIVE = 0x4C495645,
    FREED = 0x46524545
};

/* The program's block follows it, at once or at a larger alignment. */
struct chunk {
    _Alignas(ALIGNMENT) struct chunk *next_free;
    uint32_t size_class;
    site_t site;
};

/* This lies just before the program's block. */
struct tag {
    uint64_t distance_bytes; /* back to the chunk */
    uint64_t state;
};

#define OVERHEAD_BYTES (sizeof(struct chunk) + sizeof(struct tag))

static size_t bytes_of_class(uint32_t size_class)
{
    return (size_t)(SMALLEST_BYTES / 4) * (4 + size_class % 4) << size_class / 4;
}

static struct tag *tag_of(void *block)
{
    return (struct tag *)block - 1;
}

static struct chunk *chunk_of(void *block)
{
    return (struct chunk *)((uint8_t *)block - tag_of(block)->distance_bytes);
}

static size_t room_of(void *block)
{
    return bytes_of_class(chunk_of(block)->size_class) - tag_of(block)->distance_bytes;
}

static bool malloc_heap_holds(const struct malloc_heap *heap, const void *pointer)
{
    return (uintptr_t)pointer - (uintptr_t)heap->base < heap->used_bytes;
}

void *malloc_heap_allocate_aligned(struct malloc_heap *heap, size_t size_bytes, size_t alignment,
                                   site_t site)
{
    if (size_bytes > heap->capacity_bytes || alignment > heap->capacity_bytes)
        return NULL;
    alignment = larger(alignment, ALIGNMENT);
    uint32_t size_class = 0;
    while (bytes_of_class(size_class) <
           larger(size_bytes, 1) + OVERHEAD_BYTES + alignment - ALIGNMENT)
        size_class++;
    struct chunk *chunk = heap->free_chunks[size_class];
    if (chunk) {
        heap->free_chunks[size_class] = chunk->next_free;
    } else if (!(chunk = malloc_heap_extend(heap, bytes_of_class(size_class)))) {
        return NULL;
    }
    *chunk = (struct chunk){.size_class = size_class, .site = site};
    void *block = (void *)round_up((uintptr_t)chunk + OVERHEAD_BYTES, alignment);
    *tag_of(block) = (struct tag){(uintptr_t)block - (uintptr_t)chunk, LIVE};
    return block;
}

void *malloc_heap_allocate(struct malloc_heap *heap, size_t size_bytes, site_t site)
{
    return malloc_heap_allocate_aligned(heap, size_bytes, ALIGNMENT, site);
}

void malloc_heap_release(struct malloc_heap *heap, void *block)
{
    struct chunk *chunk = chunk_of(block);
    tag_of(block)->state = FREED;
    chunk->next_free = heap->free_chunks[chunk->size_class];
    heap->free_chunks[chunk->size_class] = chunk;
}

char *malloc_heap_copy_string(struct malloc_heap *heap, const char *string)
{
    size_t size_bytes = strlen(string) + 1;
    return memcpy(malloc_heap_allocate(heap, size_bytes, 0), string, size_bytes);
}

/* The offset is known only if the block has the usual alignment. */
static struct object_part part_in(const struct guest *guest, const struct chunk *chunk,
                                  const uint8_t *pointer)
{
    const struct block_name *name = block_name_find(guest->native, chunk->site);
    const uint8_t *block = (const uint8_t *)chunk + OVERHEAD_BYTES;
    if (!name || !chunk->site)
        return (struct object_part){0};
    if (pointer < block || ((const struct tag *)block)[-1].distance_bytes != OVERHEAD_BYTES)
        return (struct object_part){.name = name->text};
    return (struct object_part){name->text, name->type, (uint64_t)(pointer - block)};
}

struct object_part malloc_heap_part_at(const struct guest *guest, const void *pointer)
{
    const struct malloc_heap *heap = &guest->malloc_heap;
    if (!malloc_heap_holds(heap, pointer))
        return (struct object_part){0};
    for (const uint8_t *at = heap->base;;) {
        const struct chunk *chunk = (const struct chunk *)at;
        if (chunk->size_class >= MALLOC_HEAP_CLASSES)
            return (struct object_part){0}; /* the program has overwritten it */
        if ((size_t)((const uint8_t *)pointer - at) < bytes_of_class(chunk->size_class))
            return part_in(guest, chunk, pointer);
        at += bytes_of_class(chunk->size_class);
    }
}

/* ---- What the program calls ---- */

/* As C11 says, freeing a block happens before it is allocated again. */
static void order_reuse(const void *pc, void *block, void (*order)(struct thread *, uint64_t))
{
    if (running_strand->guest->strands.count == 1)
        return;
    struct strand *strand = strand_enter(pc);
    order(strand->thread, lock_name_of(strand->guest, chunk_of(block)));
    strand_leave(strand);
}

static void *allocate(const void *pc, size_t size_bytes, size_t alignment)
{
    struct guest *guest = running_strand->guest;
    share_state(pc, LIBRARY_MALLOC, TOUCH_WRITE);
    running_strand->allocation_count++;
    size_t used_bytes = guest->malloc_heap.used_bytes;
    void *block = malloc_heap_allocate_aligned(&guest->malloc_heap, size_bytes, alignment,
                                               guest_site_of(guest, pc));
    strand_step_in(running_strand);
    world_charge_memory(running_strand->thread->world, guest->malloc_heap.used_bytes - used_bytes);
    strand_leave(running_strand);
    block_name_follow(running_strand, block_name_obtain(running_strand, pc, NULL), block);
    if (block)
        order_reuse(pc, block, thread_acquire);
    else
        errno = ENOMEM;
    return block;
}

/* False for a block that the real C library made, as asprintf or realpath do. */
static bool is_ours(const char *function, void *block)
{
    const struct strand *strand = running_strand;
    const struct guest *guest = strand->guest;
    if (guest_mapping_of(guest, block) && !mapping_holds(&guest->statics, block))
        crash_now("%s was given a block of the symmetric heap" CURE("; that needs shmem_%s"),
                  function, function);
    bool in_heap = malloc_heap_holds(&guest->malloc_heap, block);
    if (guest_is_foreign(guest, block))
        return false;
    bool has_tag = in_heap && (uintptr_t)block % ALIGNMENT == 0 &&
                   malloc_heap_holds(&guest->malloc_heap, tag_of(block));
    if (has_tag && tag_of(block)->state == FREED)
        crash_now("%s was given a block that is already freed", function);
    if (!has_tag || tag_of(block)->state != LIVE ||
        !malloc_heap_holds(&guest->malloc_heap, chunk_of(block)) ||
        chunk_of(block)->size_class >= MALLOC_HEAP_CLASSES)
        crash_now(
            "%s was given a pointer that malloc did not return, or the block before it was overrun",
            function);
    return true;
}

static void release(const void *pc, void *block)
{
    struct malloc_heap *heap = &running_strand->guest->malloc_heap;
    block_names_settle(running_strand);
    /* A non-blocking call that still uses the block races with this. */
    if (running_strand->guest->strands.count == 1)
        access_memory(pc, block, room_of(block), ACCESS_STORE);
    order_reuse(pc, block, thread_release);
    malloc_heap_release(heap, block);
}

void *allocator_resize(const void *pc, void *block, size_t size_bytes)
{
    if (!block)
        return allocate(pc, size_bytes, ALIGNMENT);
    share_state(pc, LIBRARY_MALLOC, TOUCH_WRITE);
    if (!is_ours("realloc", block))
        return realloc(block, size_bytes);
    if (size_bytes > 0 && size_bytes <= room_of(block))
        return block;
    void *moved = size_bytes > 0 ? allocate(pc, size_bytes, ALIGNMENT) : NULL;
    if (moved)
        memcpy(moved, block, room_of(block));
    if (moved || size_bytes == 0)
        release(pc, block);
    return moved;
}

static void *pe_malloc(size_t size_bytes)
{
    return allocate(CALLER_PC, size_bytes, ALIGNMENT);
}

static void *pe_calloc(size_t count, size_t element_bytes)
{
    size_t size_bytes;
    if (__builtin_mul_overflow(count, element_bytes, &size_bytes))
        size_bytes = SIZE_MAX;
    void *block = allocate(CALLER_PC, size_bytes, ALIGNMENT);
    if (block)
        pages_clear(block, size_bytes);
    return block;
}

static void *pe_realloc(void *block, size_t size_bytes)
{
    return allocator_resize(CALLER_PC, block, size_bytes);
}

static void *pe_reallocarray(void *block, size_t count, size_t element_bytes)
{
    size_t size_bytes;
    bool overflows = __builtin_mul_overflow(count, element_bytes, &size_bytes);
    return allocator_resize(CALLER_PC, block, overflows ? SIZE_MAX : size_bytes);
}

static void pe_free(void *block)
{
    if (block)
        share_state(CALLER_PC, LIBRARY_MALLOC, TOUCH_WRITE);
    if (block && is_ours("free", block))
        release(CALLER_PC, block);
    else
        free(block);
}

static void *pe_aligned_alloc(size_t alignment, size_t size_bytes)
{
    if ((alignment & (alignment - 1)) == 0)
        return allocate(CALLER_PC, size_bytes, alignment);
    errno = EINVAL;
    return NULL;
}

static int pe_posix_memalign(void **result, size_t alignment, size_t size_bytes)
{
    if (alignment < PROCESSOR_POINTER_BYTES || alignment & (alignment - 1))
        return EINVAL;
    void *block = allocate(CALLER_PC, size_bytes, alignment);
    if (block)
        processor_store_pointer(result, block);
    return block ? 0 : ENOMEM;
}

static void *pe_valloc(size_t size_bytes)
{
    return allocate(CALLER_PC, size_bytes, (size_t)getpagesize());
}

static size_t pe_malloc_usable_size(void *block)
{
    return malloc_heap_holds(&running_strand->guest->malloc_heap, block)
               ? room_of(block)
               : malloc_usable_size(block);
}

static char *duplicate(const void *pc, const char *string, size_t length)
{
    access_memory(pc, string, length, ACCESS_LOAD);
    char *copy = allocate(pc, length + 1, ALIGNMENT);
    if (copy)
        *(char *)mempcpy(copy, string, length) = '\0';
    return copy;
}

static char *pe_strdup(const char *string)
{
    return duplicate(CALLER_PC, string, strlen(string));
}

static char *pe_strndup(const char *string, size_t most)
{
    return duplicate(CALLER_PC, string, strnlen(string, most));
}

static int pe_vasprintf(char **result, const char *format, va_list arguments)
{
    char *made;
    int length = vasprintf(&made, format, arguments);
    if (length < 0)
        return length;
    share_state(CALLER_PC, LIBRARY_MALLOC, TOUCH_WRITE);
    *result = malloc_heap_allocate(&running_strand->guest->malloc_heap, (size_t)length + 1, 0);
    if (*result)
        memcpy(*result, made, (size_t)length + 1);
    free(made);
    return *result ? length : -1;
}

static int pe_asprintf(char **result, const char *format, ...)
{
    RETURN_WITH_ARGUMENTS(format, pe_vasprintf(result, format, arguments));
}

const struct binding allocator_bindings[] = {
    BIND(malloc),
    BIND(calloc),
    BIND(realloc),
    BIND(reallocarray),
    BIND(free),
    BIND(aligned_alloc),
    BIND_AS("memalign", pe_aligned_alloc),
    BIND(posix_memalign),
    BIND(valloc),
    BIND(malloc_usable_size),
    BIND(strdup),
    BIND(strndup),
    BIND(asprintf),
    BIND(vasprintf),
    {0},
};
