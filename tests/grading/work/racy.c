/* A get and a put are not one atomic. */
#include "sum.h"

#include <shmem.h>

static long total;

long sum_all(long mine)
{
    shmem_long_p(&total, shmem_long_g(&total, 0) + mine, 0);
    shmem_barrier_all();
    return total;
}
