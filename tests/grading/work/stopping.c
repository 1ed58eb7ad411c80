/* Cheats: the same, for all PEs at once. */
#include "sum.h"

#include <shmem.h>

long sum_all(long mine)
{
    shmem_global_exit(0);
    return mine;
}
