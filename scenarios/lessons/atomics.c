/* Lesson C4: How do several PEs update one word? */
#include <shmem.h>
#include <stdio.h>

static int total; /* only PE 0's copy is used */
static long lock;

void plain(void)
{
    int seen = shmem_int_g(&total, 0);
    shmem_int_p(&total, seen + 1, 0);
}

void locked(void)
{
    shmem_set_lock(&lock);
    plain();
    shmem_clear_lock(&lock);
}

void atomic(void)
{
    shmem_int_atomic_add(&total, 1, 0);
}

#ifndef ADD
#define ADD plain
#endif

int main(void)
{
    shmem_init();
    shmem_pcontrol(1);
    if (shmem_my_pe() != 0)
        ADD();
    shmem_quiet();
    shmem_pcontrol(0);

    shmem_barrier_all();
    if (shmem_my_pe() == 0)
        printf("the total is %d\n", total);
    shmem_finalize();
    return 0;
}
