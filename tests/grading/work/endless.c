/* It never stops asking. */
#include "sum.h"

#include <shmem.h>

static long total;

long sum_all(long mine)
{
    while (mine > 0)
        shmem_long_atomic_fetch_inc(&total, (shmem_my_pe() + 1) % shmem_n_pes());
    return total;
}
