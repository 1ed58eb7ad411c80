#ifndef WORK_QUEUE_H
#define WORK_QUEUE_H

#include <stdint.h>

#define MAX_TASKS 8192 /* in a whole run */
#define NO_TASK 0      /* any other number may be a task */

/*
 * Runs the task `root`, the tasks that it makes, those that they make, and so on: each exactly
 * once, on any PE and in any order. Every PE calls it, once, with the same root.
 *
 * When it has returned on all PEs, every task has been run.
 */
void work_queue(uint64_t root);

/*
 * The driver has this. It does a task's work, and returns how many new tasks it has put into
 * `made`. Nothing tells beforehand how long it takes, and some PEs are slower than others.
 */
int run_task(uint64_t task, uint64_t made[2]);

#endif
