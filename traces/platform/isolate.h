/*
 * Tasks that cannot be trusted to end, or to leave memory whole. On Linux each runs in a process of
 * its own, several at once, and is killed at a limit. A port may just run them one after another.
 */
#ifndef TRACES_PLATFORM_ISOLATE_H
#define TRACES_PLATFORM_ISOLATE_H

#include "traces/support/problem.h"
#include "traces/support/text.h"

#include <stdatomic.h>

enum {
    MAX_ISOLATED_REPORT_BYTES = 32 << 20
};

enum isolated_end {
    ISOLATED_RETURNED,
    ISOLATED_OUT_OF_TIME,
    ISOLATED_OUT_OF_MEMORY,
    ISOLATED_CRASHED
};

/* How a task tells what it has so far. Each report replaces the last; one too long is ignored. */
struct reporter {
    void (*report)(struct reporter *reporter, const struct text *text);
};

struct isolation {
    size_t task_count;
    int jobs; /* 0: one for each core */
    /* Of each task with its children. One that stands still for that long is out of time too. */
    uint64_t time_limit_ns, memory_limit_bytes;
    const atomic_bool *interrupt;

    void *context;
    /* What it changes in memory, and what it prints, may be lost. */
    void (*work)(void *context, size_t task, struct reporter *reporter);
    /* In the caller's process, in the order of the tasks, with the last report. False stops all. */
    bool (*conclude)(void *context, size_t task, enum isolated_end end, const struct text *report);
};

bool isolate_run(const struct isolation *isolation, struct problem *problem);

/* For a task: the processor time that it has used, give or take a constant. */
uint64_t isolate_clock_ns(void);
/* For a task that is about to write a file: waits until no other that has done so is running. */
void isolate_claim_files(void);

/* With no isolation and no limits (in_place.c, which is portable). A port's isolate_run can be
 * this. */
void isolate_in_place(const struct isolation *isolation);

#endif
