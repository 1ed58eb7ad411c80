/* It has no race, and is right in the usual order. But a sync completes nothing. */
#include "sum.h"

#include <shmem.h>

static long total;

long sum_all(long mine)
{
    shmem_long_atomic_add(&total, mine, 0);
    shmem_sync_all();
    return shmem_my_pe() == 0 ? shmem_long_atomic_fetch(&total, 0) : 0;
}
