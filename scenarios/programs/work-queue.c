/* PEs take jobs from a queue on PE 0 until it is empty. Job n is to square n. */
#include <shmem.h>
#include <stdio.h>

enum {
    JOBS = 10
};

static long lock, next_job, total;

/* Returns 0 once there are no more. */
static long take_job(void)
{
    shmem_set_lock(&lock);
    long job = shmem_long_g(&next_job, 0) + 1;
    if (job > JOBS) {
        shmem_clear_lock(&lock);
        return 0;
    }
    shmem_long_p(&next_job, job, 0);
    shmem_clear_lock(&lock); /* completes the put before the next PE gets the lock */
    return job;
}

int main(void)
{
    shmem_init();
    for (long job = take_job(); job != 0; job = take_job())
        shmem_long_atomic_add(&total, job * job, 0);
    shmem_barrier_all();
    if (shmem_my_pe() == 0)
        printf("the squares of 1 to %d add up to %ld\n", JOBS, total);
    shmem_finalize();
    return 0;
}
