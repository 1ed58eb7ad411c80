/* It does not compile: nothing declares the total. */
#include "sum.h"

#include <shmem.h>

long sum_all(long mine)
{
    shmem_long_atomic_add(&total, mine, 0);
    shmem_barrier_all();
    return total;
}
