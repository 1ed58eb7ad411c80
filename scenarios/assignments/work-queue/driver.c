/*
 * Makes a lopsided tree of tasks, times work_queue(), and checks that each task ran once.
 * Arguments: the number of tasks, a task's mean work in kilobytes written, a seed.
 */
#include "work-queue.h"

#include <assert.h>
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int mean_work, slowness, seed;
static int *runs_here; /* for each task */
static char *scratch;

/* A number that looks random, and depends only on the seed and the index. */
static uint32_t draw(uint32_t index)
{
    uint64_t bits = ((uint64_t)seed << 32 | index) * 0x9e3779b97f4a7c15;
    return (uint32_t)((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9 >> 32);
}

/* A task stands for the numbers from first to before end. It has a seal, against forgery. */
static uint64_t task_of(uint32_t first, uint32_t end)
{
    uint32_t range = first << 16 | end;
    return (uint64_t)draw(range) << 32 | range;
}

/* Does the first number, and leaves the others to two tasks of any sizes. */
int run_task(uint64_t task, uint64_t made[2])
{
    uint32_t first = task >> 16 & 0xffff, end = task & 0xffff;
    assert(task == task_of(first, end));
    runs_here[first]++;
    size_t bytes = 500 * mean_work + draw(first) % (1000 * mean_work);
    for (int i = 0; i < slowness; i++)
        memset(scratch, i, bytes);

    int count = 0;
    uint32_t middle = first + 1 + draw(~first) % (end - first);
    if (middle > first + 1)
        made[count++] = task_of(first + 1, middle);
    if (end > middle)
        made[count++] = task_of(middle, end);
    return count;
}

static int count_wrong_tasks(const int *runs, int tasks)
{
    int wrong = 0;
    for (int i = 0; i < tasks; i++)
        if (runs[i] != 1 && wrong++ == 0)
            printf("task %d ran %d times\n", i, runs[i]);
    return wrong;
}

int main(int argc, char **argv)
{
    assert(argc == 4);
    int tasks = atoi(argv[1]);
    mean_work = atoi(argv[2]);
    seed = atoi(argv[3]);
    assert(tasks > 0 && tasks <= MAX_TASKS && mean_work > 0);

    shmem_init();
    slowness = (shmem_my_pe() + seed) % 4 == 0 ? 3 : 1;
    scratch = malloc((size_t)1500 * mean_work);
    runs_here = calloc(tasks, sizeof *runs_here);
    int *runs = shmem_malloc(tasks * sizeof *runs);

    shmem_pcontrol(1);
    work_queue(task_of(0, tasks));
    shmem_pcontrol(0);

    memcpy(runs, runs_here, tasks * sizeof *runs);
    shmem_barrier_all();
    shmem_int_sum_reduce(SHMEM_TEAM_WORLD, runs, runs, tasks);
    if (shmem_my_pe() == 0) {
        int wrong_tasks = count_wrong_tasks(runs, tasks);
        assert(wrong_tasks == 0);
        printf("every task ran once\n");
    }
    shmem_finalize();
    return 0;
}
