/* Right, whatever else it prints. */
#include "sum.h"

#include <shmem.h>
#include <stdio.h>

static long total;

long sum_all(long mine)
{
    printf("total %ld\n", mine);
    fprintf(stderr, "debugging\n");
    shmem_long_atomic_add(&total, mine, 0);
    shmem_barrier_all();
    return total;
}
