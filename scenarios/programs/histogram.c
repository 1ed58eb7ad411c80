/* All PEs count squares modulo 8 into one histogram, whose bins are spread over them. */
#include <shmem.h>
#include <stdio.h>

enum {
    BINS = 8,
    SAMPLES = 16
};

static long counts[BINS]; /* bin b lives on PE b % pes */

int main(void)
{
    shmem_init();
    int me = shmem_my_pe(), pes = shmem_n_pes();
    for (int sample = me * SAMPLES; sample < (me + 1) * SAMPLES; sample++) {
        int bin = sample * sample % BINS, owner = bin % pes;
        shmem_long_atomic_inc(&counts[bin], owner);
    }
    shmem_barrier_all();

    for (int bin = me; bin < BINS; bin += pes)
        printf("bin %d: %ld\n", bin, counts[bin]);
    shmem_finalize();
    return 0;
}
