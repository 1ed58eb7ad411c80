/* Only PE 0 waits, and nobody tells it to go on. */
#include "sum.h"

#include <shmem.h>

static long total;

long sum_all(long mine)
{
    if (shmem_my_pe() == 0)
        shmem_long_wait_until(&total, SHMEM_CMP_GT, mine);
    return total;
}
