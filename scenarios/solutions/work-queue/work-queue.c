/*
 * Solution 4: work stealing. A PE works from a stack that nobody else touches, and keeps its oldest
 * task, which is likely to lead to most work, on a shelf. Any idle PE takes that with one swap.
 *
 * To find the end, PE 0 counts the shelved tasks and the busy PEs. Taking a task turns one into the
 * other. A task is counted before it is shelved, so the count is 0 only when all is done.
 */
#include "work-queue.h"

#include <shmem.h>

static uint64_t stack[MAX_TASKS];
static uint64_t shelf;
static int unfinished = 1; /* PE 0's copy; the 1 is for the root */
static int done;

/* Runs a task and all that it leads to, but for what goes on the shelf. */
static void work(uint64_t task, int me)
{
    int oldest = 0, top = 0;
    stack[top++] = task;
    while (oldest < top) {
        if (top - oldest > 1 && shmem_uint64_atomic_fetch(&shelf, me) == NO_TASK) {
            shmem_int_atomic_fetch_inc(&unfinished, 0);
            shmem_uint64_atomic_swap(&shelf, stack[oldest++], me);
        }
        task = stack[--top];
        top += run_task(task, &stack[top]);
    }

    if (shmem_int_atomic_fetch_add(&unfinished, -1, 0) == 1)
        for (int pe = 0; pe < shmem_n_pes(); pe++)
            shmem_int_atomic_set(&done, 1, pe);
}

void work_queue(uint64_t root)
{
    int me = shmem_my_pe(), pes = shmem_n_pes();
    if (me == 0)
        work(root, me);

    for (int victim = me; !shmem_int_test(&done, SHMEM_CMP_EQ, 1); victim = (victim + 1) % pes) {
        uint64_t task = shmem_uint64_atomic_swap(&shelf, NO_TASK, victim);
        if (task != NO_TASK)
            work(task, me);
    }
}
