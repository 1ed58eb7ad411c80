/* Assignment 1: A histogram whose bins are spread over the PEs */
#include "histogram.h"

#include <shmem.h>

/* This loses counts, and is slow. */
void histogram(const int32_t *keys, int count, int64_t *bins, int width)
{
    for (int i = 0; i < count; i++) {
        int owner = keys[i] / width;
        int64_t *bin = &bins[keys[i] % width];
        shmem_int64_p(bin, shmem_int64_g(bin, owner) + 1, owner);
    }
    shmem_barrier_all();
}
