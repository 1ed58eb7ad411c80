/* The page is the terminal: it shows the progress line, and its Stop button is Ctrl-C. */
#include "traces/platform/console.h"

#include "sim/cli/interrupt.h"
#include "sim/web/engine/imports.h"

#include <limits.h>
#include <time.h>

static atomic_bool is_interrupted;

int console_columns(FILE *stream)
{
    return stream == stderr ? INT_MAX : 0;
}

uint64_t console_clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void web_interrupt(void)
{
    is_interrupted = true;
}

const atomic_bool *interrupt_flag(void)
{
    return &is_interrupted;
}

void interrupt_finish(void)
{
}
