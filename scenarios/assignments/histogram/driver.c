/*
 * Makes the keys, times histogram(), and checks every bin.
 * Arguments: keys on each PE, bins on each PE, the percentage of keys that are equal, a seed.
 */
#include "histogram.h"

#include <assert.h>
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>

static int count, width, equal_percent, seed;

/* A number that looks random, and depends only on the seed and the index. */
static uint32_t draw(uint32_t index)
{
    uint64_t bits = ((uint64_t)seed << 32 | index) * 0x9e3779b97f4a7c15;
    return (uint32_t)((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9 >> 32);
}

/* The keys of all PEs are numbered through. */
static int32_t key_at(int index, int pes)
{
    int is_equal = (int)(draw(2 * index + 1) % 100) < equal_percent;
    return (int32_t)(draw(is_equal ? 0 : 2 * index + 2) % (pes * width));
}

static int count_wrong_bins(const int64_t *bins, int me, int pes)
{
    int *expected = calloc(width, sizeof *expected), wrong = 0;
    for (int i = 0; i < pes * count; i++) {
        int32_t key = key_at(i, pes);
        if (key / width == me)
            expected[key % width]++;
    }
    for (int i = 0; i < width; i++)
        if (bins[i] != expected[i] && wrong++ == 0)
            printf("the bin of key %d has %lld, not %d\n", me * width + i, (long long)bins[i],
                   expected[i]);
    free(expected);
    return wrong;
}

int main(int argc, char **argv)
{
    assert(argc == 5);
    count = atoi(argv[1]);
    width = atoi(argv[2]);
    equal_percent = atoi(argv[3]);
    seed = atoi(argv[4]);

    shmem_init();
    int me = shmem_my_pe(), pes = shmem_n_pes();
    int32_t *keys = malloc(count * sizeof *keys);
    for (int i = 0; i < count; i++)
        keys[i] = key_at(me * count + i, pes);
    int64_t *bins = shmem_calloc(width, sizeof *bins);

    shmem_pcontrol(1);
    histogram(keys, count, bins, width);
    shmem_pcontrol(0);

    int wrong_bins = count_wrong_bins(bins, me, pes);
    assert(wrong_bins == 0);
    shmem_barrier_all();
    if (me == 0)
        printf("the histogram is right\n");
    free(keys);
    shmem_finalize();
    return 0;
}
