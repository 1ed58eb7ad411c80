/* ring.c with a bug: nothing keeps the flag from overtaking the token. */
#include <assert.h>
#include <shmem.h>
#include <stdio.h>

static long token;
static int arrived;

static void pass(long value, int next)
{
    shmem_long_p(&token, value, next);
    shmem_int_atomic_set(&arrived, 1, next);
}

int main(void)
{
    shmem_init();
    int me = shmem_my_pe(), pes = shmem_n_pes();
    if (me == 0)
        pass(100, 1 % pes);

    shmem_int_wait_until(&arrived, SHMEM_CMP_EQ, 1);
    long value = token;
    assert(value >= 100);
    printf("PE %d got %ld\n", me, value);
    if (me != 0)
        pass(value + me, (me + 1) % pes);
    shmem_finalize();
    return 0;
}
