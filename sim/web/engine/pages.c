/*
 * WebAssembly has one memory, which starts zeroed, costs nothing until it is written, and cannot be
 * given back. So pages are cut from its end, and those that are released wait here to be used
 * again.
 */
#include "traces/platform/pages.h"

#include "model/arithmetic.h"
#include "traces/support/alloc.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    PAGE_BYTES = 4096
};

struct spare_pages {
    uintptr_t start, end;
};

/* No two of them touch. */
static ARRAY(struct spare_pages) spares;

static void add_spare(struct spare_pages pages)
{
    for (size_t i = spares.count; i-- > 0;) {
        struct spare_pages other = spares.items[i];
        if (other.end != pages.start && other.start != pages.end)
            continue;
        pages =
            (struct spare_pages){smaller(pages.start, other.start), larger(pages.end, other.end)};
        spares.items[i] = spares.items[--spares.count];
    }
    *ARRAY_PUSH(spares) = pages;
}

void *pages_reserve(size_t size_bytes)
{
    errno = ENOMEM;
    if (size_bytes > INTPTR_MAX - 2 * PAGE_BYTES)
        return NULL;
    size_bytes = round_up(size_bytes, PAGE_BYTES);
    for (struct spare_pages *spare = spares.items; spare < spares.items + spares.count; spare++)
        if (spare->end - spare->start >= size_bytes)
            return (void *)(spare->end -= size_bytes);
    size_t gap_bytes = -(uintptr_t)sbrk(0) % PAGE_BYTES;
    char *end = sbrk((intptr_t)(gap_bytes + size_bytes));
    return end == (void *)-1 ? NULL : end + gap_bytes;
}

void pages_release(void *pages, size_t size_bytes)
{
    add_spare((struct spare_pages){(uintptr_t)pages,
                                   (uintptr_t)pages + round_up(size_bytes, PAGE_BYTES)});
}

void pages_clear(uint8_t *bytes, size_t size_bytes)
{
    memset(bytes, 0, size_bytes);
}

const char pages_limit_name[] = "the playground", pages_limit_cure[] = "use the native build";

/* Half of MAXIMUM_MEMORY in engine.mk, since a C program's stacks and the trace need room too. */
uint64_t pages_limit_bytes(void)
{
    return (uint64_t)1 << 30;
}

void pages_prepare_for_thread(void)
{
}
