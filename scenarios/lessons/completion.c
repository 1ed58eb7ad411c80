/* Lesson C2: What does a fence put in order? */
#include <assert.h>
#include <shmem.h>
#include <stdio.h>

static int data, flag;

int main(void)
{
    shmem_init();
    if (shmem_my_pe() == 0) {
        shmem_int_p(&data, 42, 1);
        shmem_int_p(&data, 42, 2);
        shmem_fence();
        shmem_int_atomic_set(&flag, 1, 1);
    } else if (shmem_my_pe() == 1) {
        shmem_int_wait_until(&flag, SHMEM_CMP_EQ, 1);
        int here = data;
        int there = shmem_int_g(&data, 2);
        printf("PE 1 sees %d here and %d on PE 2\n", here, there);
        assert(here == 42);
        assert(there == 42);
    }
    shmem_finalize();
    return 0;
}
