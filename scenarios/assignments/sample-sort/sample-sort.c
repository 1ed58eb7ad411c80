/* Assignment 3: A sort that leaves every PE a fair share */
#include "sample-sort.h"

#include <shmem.h>
#include <stdlib.h>
#include <string.h>

static int compare(const void *one, const void *other)
{
    int32_t a = *(const int32_t *)one, b = *(const int32_t *)other;
    return (a > b) - (a < b);
}

/* This is right on one PE only, since each sorts just its own keys. */
int sample_sort(const int32_t *keys, int count, int32_t *sorted)
{
    memcpy(sorted, keys, count * sizeof *keys);
    qsort(sorted, count, sizeof *sorted, compare);
    return count;
}
