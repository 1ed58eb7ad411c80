/*
 * A plug-in's malloc. No block is used twice within a run. Freed blocks, and a margin after each
 * block, are filled with one byte, so only an access that meets that byte needs a closer look.
 */
#include "sim/plugin/visit.h"

#include <string.h>

enum {
    FILLING = 0xDD,
    MARGIN_BYTES = 32
};

struct plugin_block {
    struct plugin_block *earlier;
    uint8_t *bytes;
    size_t size_bytes;
    uintptr_t freed_at; /* 0 while it is live */
};

void *heap_allocate(struct pg_runtime *pe, size_t size_bytes)
{
    struct host *host = pe->runtime->host;
    struct plugin_block *block = host_alloc(host, sizeof *block);
    *block = (struct plugin_block){pe->blocks, host_alloc(host, size_bytes + MARGIN_BYTES),
                                   size_bytes, 0};
    memset(block->bytes + size_bytes, FILLING, MARGIN_BYTES);
    pe->blocks = block;
    table_insert(host, &pe->live_blocks, (uintptr_t)block->bytes, block);
    return block->bytes;
}

static void check_filled_byte(const uint8_t *byte)
{
    struct visit *visit = current_visit;
    for (const struct plugin_block *block = visit->pe->blocks; block; block = block->earlier) {
        size_t offset = (uintptr_t)byte - (uintptr_t)block->bytes;
        if (offset >= block->size_bytes + MARGIN_BYTES)
            continue;
        if (block->freed_at)
            visit_fail(visit, FINDING_USE_AFTER_FREE, "uses memory that it freed at %s",
                       visit_place(visit->pe->plugin, block->freed_at).text);
        if (offset >= block->size_bytes)
            visit_fail(visit, FINDING_CRASH, "reaches past the end of a block of %zu bytes",
                       block->size_bytes);
        return;
    }
}

__attribute__((no_sanitize("address", "undefined"))) void heap_probe(const void *bytes,
                                                                     size_t size_bytes)
{
    const volatile uint8_t *byte = bytes;
    for (; size_bytes > 0; size_bytes--, byte++)
        if (*byte == FILLING)
            check_filled_byte((const uint8_t *)byte);
}

void heap_probe_string(const char *string)
{
    do
        heap_probe(string, 1);
    while (*string++);
}

/* ---- The C library ---- */

static void *pe_calloc(size_t count, size_t size_bytes)
{
    if (size_bytes > 0 && count > UINT32_MAX / size_bytes)
        return NULL;
    struct visit *visit = visit_pause(current_visit->pe);
    void *bytes = heap_allocate(visit->pe, count * size_bytes);
    visit_resume(visit);
    return bytes;
}

static void *pe_malloc(size_t size_bytes)
{
    return pe_calloc(1, size_bytes);
}

static struct plugin_block *block_to_free(void *bytes, uintptr_t pc)
{
    current_visit->pc = pc;
    struct plugin_block *block = table_find(&current_visit->pe->live_blocks, (uintptr_t)bytes);
    if (!block)
        visit_fail(current_visit, FINDING_BAD_FREE,
                   "frees memory that is already freed, or did not come from malloc");
    return block;
}

static void retire(struct plugin_block *block)
{
    table_remove(&current_visit->pe->live_blocks, (uintptr_t)block->bytes);
    memset(block->bytes, FILLING, block->size_bytes);
    block->freed_at = current_visit->pc;
}

static void pe_free(void *bytes)
{
    if (bytes)
        retire(block_to_free(bytes, CALLED_FROM));
}

static void *pe_realloc(void *bytes, size_t size_bytes)
{
    struct plugin_block *old = bytes ? block_to_free(bytes, CALLED_FROM) : NULL;
    void *moved = pe_malloc(size_bytes);
    if (old && moved) {
        memcpy(moved, bytes, smaller(size_bytes, old->size_bytes));
        retire(old);
    }
    return moved;
}

static void *pe_memmove(void *to, const void *from, size_t size_bytes)
{
    current_visit->pc = CALLED_FROM;
    heap_probe(from, size_bytes);
    heap_probe(to, size_bytes);
    return size_bytes > 0 ? memmove(to, from, size_bytes) : to;
}

static void *pe_memset(void *to, int byte, size_t size_bytes)
{
    current_visit->pc = CALLED_FROM;
    heap_probe(to, size_bytes);
    return size_bytes > 0 ? memset(to, byte, size_bytes) : to;
}

/* ---- The compiler's hooks, before each load and store ---- */

static void hook_range(const void *bytes, size_t size_bytes)
{
    current_visit->pc = CALLED_FROM;
    heap_probe(bytes, size_bytes);
}

static void hook_access(const void *bytes)
{
    current_visit->pc = CALLED_FROM;
    heap_probe(bytes, 1);
}

#define BIND_ACCESSES(start, size)                                                       \
    BIND_AS(start "read" #size, hook_access), BIND_AS(start "write" #size, hook_access), \
        BIND_AS(start "volatile_read" #size, hook_access),                               \
        BIND_AS(start "volatile_write" #size, hook_access)
#define BIND_SIZE(size)                                                       \
    BIND_ACCESSES("__tsan_", size), BIND_ACCESSES("__tsan_unaligned_", size), \
        BIND_AS("__asan_load" #size, hook_access), BIND_AS("__asan_store" #size, hook_access)

const struct binding heap_bindings[] = {
    BIND(malloc),
    BIND(calloc),
    BIND(realloc),
    BIND(free),
    BIND(memmove),
    BIND(memset),
    BIND_AS("memcpy", pe_memmove),
    BIND_SIZE(1),
    BIND_SIZE(2),
    BIND_SIZE(4),
    BIND_SIZE(8),
    BIND_SIZE(16),
    BIND_AS("__tsan_read_range", hook_range),
    BIND_AS("__tsan_write_range", hook_range),
    BIND_AS("__asan_loadN", hook_range),
    BIND_AS("__asan_storeN", hook_range),
    BIND_AS("__asan_handle_no_return", pe_succeed),
    BIND_AS("__tsan_init", pe_succeed),
    BIND_AS("__tsan_func_entry", pe_succeed),
    BIND_AS("__tsan_func_exit", pe_succeed),
    {0},
};
