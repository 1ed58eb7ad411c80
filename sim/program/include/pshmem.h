/*
 * The profiling interface: every routine once more, with a "p" before its name. A program may
 * define shmem_NAME itself, and call pshmem_NAME from there.
 */
#ifndef PGASIM_PSHMEM_H
#define PGASIM_PSHMEM_H

#include "shmem.h"

PGASIM_ROUTINES(pshmem)
PGASIM_UNPREFIXED_ROUTINES(p)

#endif
