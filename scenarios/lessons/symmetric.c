/* Lesson C1: Which variables can another PE reach? */
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>

static int global;

int main(void)
{
    shmem_init();
    int me = shmem_my_pe();
    int next = (me + 1) % shmem_n_pes();
    int *first = shmem_malloc(sizeof(int));
    int *second = malloc(sizeof(int));

    shmem_int_p(&global, 10 + me, next);
    shmem_int_p(first, 20 + me, next);
    shmem_int_p(second, 30 + me, next);
    shmem_barrier_all();

    printf("PE %d has %d, %d and %d\n", me, global, *first, *second);
    shmem_finalize();
    return 0;
}
