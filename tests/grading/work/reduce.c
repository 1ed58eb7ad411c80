/* Right, with a collective. */
#include "sum.h"

#include <shmem.h>

static long source, total;

long sum_all(long mine)
{
    source = mine;
    shmem_sync_all();
    shmem_long_sum_reduce(SHMEM_TEAM_WORLD, &total, &source, 1);
    return total;
}
