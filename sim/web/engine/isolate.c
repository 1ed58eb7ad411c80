/* A page has no processes. It stops a task that goes on too long by ending the whole worker. */
#include "traces/platform/isolate.h"

#include <time.h>

bool isolate_run(const struct isolation *isolation, struct problem *problem)
{
    (void)problem;
    isolate_in_place(isolation);
    return true;
}

uint64_t isolate_clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void isolate_claim_files(void)
{
}
