/* hello.c with a bug: only PE 0 calls the barrier that is meant to put its greeting first. */
#include <shmem.h>
#include <stdio.h>

int main(void)
{
    shmem_init();
    printf("Hello from PE %d of %d\n", shmem_my_pe(), shmem_n_pes());
    if (shmem_my_pe() == 0)
        shmem_barrier_all();
    shmem_finalize();
    return 0;
}
