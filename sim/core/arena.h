/*
 * Memory that lasts for one run. A finding stops threads wherever they are, so nothing can be
 * relied on to free its own blocks: a reset takes them all back at once.
 */
#ifndef SIM_CORE_ARENA_H
#define SIM_CORE_ARENA_H

#include "model/usually.h"
#include "traces/platform/sanitizer.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    ARENA_GRAIN_BYTES = 16,
    ARENA_CLASSES = 64
};

/* Starts zeroed. */
struct arena {
    void *free_blocks[ARENA_CLASSES + 1]; /* by size, in grains */
    char *next, *end;                     /* what is left of the newest chunk */
    struct arena_piece *pieces;           /* chunks and large blocks, straight from malloc */
    char *first_chunk;                    /* survives a reset, so short runs never call malloc */
    uint64_t held_bytes, limit_bytes;
};

/* The sanitizer can watch a block only if it comes from malloc by itself. */
static inline bool arena_is_large(uint64_t size_bytes)
{
    return ADDRESS_SANITIZER || size_bytes > (uint64_t)ARENA_CLASSES * ARENA_GRAIN_BYTES;
}

static inline size_t arena_grains_in(size_t size_bytes)
{
    return size_bytes ? (size_bytes + ARENA_GRAIN_BYTES - 1) / ARENA_GRAIN_BYTES : 1;
}

/* The rare halves of the next two. */
void *arena_alloc_fresh(struct arena *arena, uint64_t size_bytes);
void arena_free_large(struct arena *arena, void *block, size_t size_bytes);

/* Zeroed. NULL if the limit or the machine does not allow it. */
static inline void *arena_alloc(struct arena *arena, uint64_t size_bytes)
{
    void *block =
        arena_is_large(size_bytes) ? NULL : arena->free_blocks[arena_grains_in(size_bytes)];
    if (RARELY(!block))
        return arena_alloc_fresh(arena, size_bytes);
    arena->free_blocks[arena_grains_in(size_bytes)] = *(void **)block;
    return memset(block, 0, size_bytes);
}

/* `block` may be NULL. */
static inline void arena_free(struct arena *arena, void *block, size_t size_bytes)
{
    if (block && arena_is_large(size_bytes)) {
        arena_free_large(arena, block, size_bytes);
    } else if (block) {
        *(void **)block = arena->free_blocks[arena_grains_in(size_bytes)];
        arena->free_blocks[arena_grains_in(size_bytes)] = block;
    }
}

void arena_reset(struct arena *arena);
void arena_destroy(struct arena *arena);

#endif
