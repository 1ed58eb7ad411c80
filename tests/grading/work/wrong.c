/* It leaves out PE 0. */
#include "sum.h"

#include <shmem.h>

static long total;

long sum_all(long mine)
{
    shmem_long_atomic_add(&total, mine, 0);
    shmem_barrier_all();
    return total - mine;
}
