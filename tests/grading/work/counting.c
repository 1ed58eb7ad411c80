/* Right, but its loop counts while it waits, so no search can give it every turn. */
#include "sum.h"

#include <shmem.h>

static long total, arrived;
long tries;

long sum_all(long mine)
{
    shmem_long_atomic_add(&total, mine, 0);
    shmem_fence();
    shmem_long_atomic_inc(&arrived, 0);
    while (shmem_my_pe() == 0 && !shmem_long_test(&arrived, SHMEM_CMP_EQ, shmem_n_pes()))
        tries++;
    return shmem_my_pe() == 0 ? shmem_long_atomic_fetch(&total, 0) : 0;
}
