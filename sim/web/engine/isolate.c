/* A page has no processes. It stops a task that goes on too long by ending the whole worker. */
#include "traces/platform/isolate.h"

#include "traces/platform/console.h"

bool isolate_run(const struct isolation *isolation, struct problem *problem)
{
    (void)problem;
    isolate_in_place(isolation);
    return true;
}

uint64_t isolate_clock_ns(void)
{
    return console_clock_ns();
}

void isolate_claim_files(void)
{
}
