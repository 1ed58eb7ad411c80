/* What Emscripten's C library declares, but lacks. */
#include <stdlib.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
void *reallocarray(void *block, size_t count, size_t size_bytes)
{
    size_t total_bytes;
    return __builtin_mul_overflow(count, size_bytes, &total_bytes) ? NULL
                                                                   : realloc(block, total_bytes);
}
