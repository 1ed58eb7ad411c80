/*
 * An allocator hands out offsets within one stretch of a segment. It is deterministic, so PEs that
 * make the same calls get the same offsets: that is all that makes the heap symmetric.
 */
#ifndef MODEL_MEMHEAP_ALLOCATOR_H
#define MODEL_MEMHEAP_ALLOCATOR_H

#include <stdbool.h>
#include <stdint.h>

struct host;

/* Bases are aligned to this, so it is the largest alignment that equal offsets can give. */
#define HEAP_ALIGNMENT ((uint64_t)2 << 20)

struct allocator {
    const char *name;
    void *(*open)(struct host *host, uint64_t base, uint64_t size_bytes);
    void (*close)(void *heap);
    /* Returns an address, or 0 if nothing fits. `alignment` is a power of two. */
    uint64_t (*allocate)(void *heap, uint64_t size_bytes, uint64_t alignment);
    /* Tries to give a live block another size where it is. */
    bool (*resize)(void *heap, uint64_t address, uint64_t size_bytes);
    void (*release)(void *heap, uint64_t address);
    /* The most that one allocation could get now. */
    uint64_t (*largest_free)(void *heap);
};

extern const struct allocator ptmalloc_allocator, buddy_allocator;

/* The default comes first; NULL ends the list. */
extern const struct allocator *const allocators[];

#endif
