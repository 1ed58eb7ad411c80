/* What a command needs to know of whoever watches it: their terminal, and their clock. */
#ifndef TRACES_PLATFORM_CONSOLE_H
#define TRACES_PLATFORM_CONSOLE_H

#include <stdint.h>
#include <stdio.h>

/* 0 if the stream is not a terminal. */
int console_columns(FILE *stream);
/* Since some moment in the past. It never goes back. */
uint64_t console_clock_ns(void);

#endif
