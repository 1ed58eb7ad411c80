/* histogram.c with a bug: a get and a put are not one atomic step, so counts get lost. */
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
        long count = shmem_long_g(&counts[bin], owner);
        shmem_long_p(&counts[bin], count + 1, owner);
    }
    shmem_barrier_all();

    for (int bin = me; bin < BINS; bin += pes)
        printf("bin %d: %ld\n", bin, counts[bin]);
    shmem_finalize();
    return 0;
}
