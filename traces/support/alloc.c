#include "traces/support/alloc.h"

#include "model/arithmetic.h"
#include "traces/support/problem.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *alloc_checked(void *block)
{
    if (!block) {
        fputs("pgasim: error: out of memory " OUT_OF_MEMORY_ADVICE "\n", stderr);
        exit(STATUS_ENVIRONMENT);
    }
    return block;
}

void *alloc_zeroed(size_t count, size_t size_bytes)
{
    return alloc_checked(calloc(count ? count : 1, size_bytes ? size_bytes : 1));
}

void *alloc_resize(void *block, size_t count, size_t size_bytes)
{
    return alloc_checked(reallocarray(block, count ? count : 1, size_bytes ? size_bytes : 1));
}

char *alloc_string(const char *string)
{
    return alloc_checked(strdup(string));
}

int compare_first_numbers(const void *one, const void *other)
{
    return ORDER_OF(*(const int64_t *)one, *(const int64_t *)other);
}
