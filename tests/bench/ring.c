/* The loop of ring.scn as an OpenSHMEM program. */
#include <shmem.h>

static long x;

int main(void)
{
    shmem_init();
    int right = (shmem_my_pe() + 1) % shmem_n_pes();
    for (long i = 1; i <= 1000; i++) {
        shmem_long_p(&x, i, right);
        shmem_quiet();
        if (shmem_long_g(&x, right) != i)
            shmem_global_exit(1);
    }
    shmem_finalize();
    return 0;
}
