/*
 * Solution 3: sorting by regular sampling. Each PE sorts its keys and offers evenly spaced samples.
 * All choose the same splitters from those, and each fetches its piece of every PE's keys.
 */
#include "sample-sort.h"

#include <shmem.h>
#include <stdlib.h>
#include <string.h>

struct piece {
    int32_t first, count;
};

static int compare_keys(const void *one, const void *other)
{
    int32_t a = *(const int32_t *)one, b = *(const int32_t *)other;
    return (a > b) - (a < b);
}

static int compare_tagged(const void *one, const void *other)
{
    int64_t a = *(const int64_t *)one, b = *(const int64_t *)other;
    return (a > b) - (a < b);
}

/* A key with its place below it. No two are equal, so a splitter can fall among equal keys. */
static int64_t tagged(const int32_t *own, int count, int index, int me)
{
    return (int64_t)own[index] << 32 | (me * count + index);
}

/* Cuts this PE's sorted keys into a piece for each PE. */
static void split(const int32_t *own, int count, struct piece *pieces)
{
    int me = shmem_my_pe(), pes = shmem_n_pes();
    size_t all = (size_t)pes * pes;
    int64_t *samples = shmem_malloc((all + pes) * sizeof *samples), *offered = samples + all;
    for (int i = 0; i < pes; i++)
        offered[i] = tagged(own, count, i * count / pes, me);
    shmem_int64_fcollect(SHMEM_TEAM_WORLD, samples, offered, pes);
    qsort(samples, all, sizeof *samples, compare_tagged);

    int end = 0;
    for (int pe = 0; pe < pes; pe++) {
        int64_t splitter = pe < pes - 1 ? samples[(pe + 1) * pes + pes / 2] : INT64_MAX;
        int first = end;
        while (end < count && tagged(own, count, end, me) < splitter)
            end++;
        pieces[pe] = (struct piece){first, end - first};
    }
    shmem_free(samples);
}

int sample_sort(const int32_t *keys, int count, int32_t *sorted)
{
    int pes = shmem_n_pes();
    int32_t *own = shmem_malloc(count * sizeof *own);
    memcpy(own, keys, count * sizeof *own);
    qsort(own, count, sizeof *own, compare_keys);

    /* The barrier of this allocation also lets the others read `own`. */
    struct piece *for_them = shmem_malloc(2 * sizeof *for_them * pes), *for_me = for_them + pes;
    split(own, count, for_them);
    shmem_alltoallmem(SHMEM_TEAM_WORLD, for_me, for_them, sizeof *for_me);

    int kept = 0;
    for (int pe = 0; pe < pes; pe++) {
        if (for_me[pe].count > 0)
            shmem_int32_get_nbi(&sorted[kept], &own[for_me[pe].first], for_me[pe].count, pe);
        kept += for_me[pe].count;
    }
    shmem_quiet();
    qsort(sorted, kept, sizeof *sorted, compare_keys);

    shmem_free(for_them);
    shmem_free(own);
    return kept;
}
