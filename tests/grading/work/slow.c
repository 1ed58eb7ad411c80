/* Right, but the PEs take turns. */
#include "sum.h"

#include <shmem.h>

static long total;

long sum_all(long mine)
{
    for (int turn = 0; turn < shmem_n_pes(); turn++) {
        if (turn == shmem_my_pe())
            shmem_long_atomic_add(&total, mine, 0);
        shmem_barrier_all();
    }
    return total;
}
