#ifndef PGASIM_SYS_TYPES_H
#define PGASIM_SYS_TYPES_H

#include <stddef.h>
#include <stdint.h>

typedef long ssize_t, off_t, time_t, clock_t, suseconds_t;
typedef int pid_t, clockid_t;
typedef unsigned useconds_t;

#endif
