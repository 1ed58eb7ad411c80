/*
 * Makes the keys, times sample_sort(), and checks that the same keys come back in order.
 * Arguments: keys on each PE, the percentage of keys that are equal, a seed.
 */
#include "sample-sort.h"

#include <assert.h>
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>

static int equal_percent, seed;

/* What PE 0 needs to know of each PE's result. A print is a sum that does not depend on order. */
static struct summary {
    int32_t count, least, greatest;
    uint32_t print_before, print_after;
} summary;

/* A number that looks random, and depends only on the seed and the index. */
static uint32_t draw(uint32_t index)
{
    uint64_t bits = ((uint64_t)seed << 32 | index) * 0x9e3779b97f4a7c15;
    return (uint32_t)((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9 >> 32);
}

/* Small keys are far more common than large ones, and each PE has a range of its own. */
static int32_t key_at(int index, int pe)
{
    if ((int)(draw(2 * index + 1) % 100) < equal_percent)
        return (int32_t)(draw(0) >> 12);
    uint32_t bits = draw(2 * index + 2);
    return (int32_t)(bits >> (1 + draw(~pe) % 8 + bits % 8));
}

static uint32_t print_of(const int32_t *keys, int count)
{
    uint32_t print = 0;
    for (int i = 0; i < count; i++)
        print += draw(keys[i]);
    return print;
}

static void summarize(const int32_t *sorted, int count)
{
    for (int i = 1; i < count; i++)
        assert(sorted[i - 1] <= sorted[i]);
    summary.count = count;
    summary.print_after = print_of(sorted, count);
    if (count > 0) {
        summary.least = sorted[0];
        summary.greatest = sorted[count - 1];
    }
}

static void judge(int count, int pes)
{
    int total = 0, most = 0;
    int32_t greatest_so_far = 0;
    uint32_t keys_changed = 0;
    for (int pe = 0; pe < pes; pe++) {
        struct summary next;
        shmem_getmem(&next, &summary, sizeof next, pe);
        total += next.count;
        most = next.count > most ? next.count : most;
        keys_changed += next.print_after - next.print_before;
        if (next.count == 0)
            continue;
        printf("PE %d has %d keys, from %d to %d\n", pe, next.count, next.least, next.greatest);
        assert(next.least >= greatest_so_far);
        greatest_so_far = next.greatest;
    }
    assert(total == pes * count);
    assert(!keys_changed);
    printf("the keys are sorted\n");
    if (most <= 2 * count)
        printf("no PE has more than twice its share\n");
}

int main(int argc, char **argv)
{
    assert(argc == 4);
    int count = atoi(argv[1]);
    equal_percent = atoi(argv[2]);
    seed = atoi(argv[3]);

    shmem_init();
    int me = shmem_my_pe(), pes = shmem_n_pes();
    int32_t *keys = malloc(count * sizeof *keys);
    for (int i = 0; i < count; i++)
        keys[i] = key_at(me * count + i, me);
    uint32_t print_before = print_of(keys, count);
    int32_t *sorted = shmem_malloc((size_t)pes * count * sizeof *sorted);

    shmem_pcontrol(1);
    int kept = sample_sort(keys, count, sorted);
    shmem_pcontrol(0);

    assert(kept >= 0 && kept <= pes * count);
    summary.print_before = print_before;
    summarize(sorted, kept);
    shmem_barrier_all();
    if (me == 0)
        judge(count, pes);
    free(keys);
    shmem_finalize();
    return 0;
}
