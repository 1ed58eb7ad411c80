/* Assignment 4: A queue of tasks that make more tasks */
#include "work-queue.h"

#include <shmem.h>

static uint64_t stack[MAX_TASKS];

/* This is right on one PE only, since each runs every task. */
void work_queue(uint64_t root)
{
    int count = 0;
    stack[count++] = root;
    while (count > 0) {
        uint64_t task = stack[--count];
        count += run_task(task, &stack[count]);
    }
}
