/* WebAssembly has one memory, and cannot give pages back. */
#include "traces/platform/pages.h"

#include <stdlib.h>
#include <string.h>

void *pages_reserve(size_t size_bytes)
{
    return calloc(1, size_bytes);
}

void pages_release(void *pages, size_t size_bytes)
{
    (void)size_bytes;
    free(pages);
}

void pages_clear(uint8_t *bytes, size_t size_bytes)
{
    memset(bytes, 0, size_bytes);
}

uint64_t pages_limit_bytes(void)
{
    return (uint64_t)2 << 30; /* MAXIMUM_MEMORY in engine.mk */
}

void pages_prepare_for_thread(void)
{
}
