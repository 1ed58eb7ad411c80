/*
 * Solution 2: a PE sends its outer rows, works on the inner ones, and only then waits.
 *
 * Even and odd steps have halos of their own. A neighbour sends for step s + 2 only when it has
 * our row of s + 1, which we send after reading the halo of s; so no halo is overwritten too soon.
 * They also have signals of their own, since the signal of s + 1 may overtake the row of s.
 */
#include "stencil.h"

#include <shmem.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    ABOVE,
    BELOW
};

static uint64_t arrived[2][2]; /* by the step's parity and the side: that step + 1 */

static void take_step(double *next, const double *now, double *halos, int rows, int columns,
                      int step)
{
    int me = shmem_my_pe(), last_pe = shmem_n_pes() - 1;
    size_t width = columns, bottom = (rows - 1) * width;
    double *above = &halos[2 * width * (step % 2)], *below = above + width;
    uint64_t *signal = arrived[step % 2];

    if (me > 0)
        shmem_double_put_signal(below, now, width, &signal[BELOW], step + 1, SHMEM_SIGNAL_SET,
                                me - 1);
    if (me < last_pe)
        shmem_double_put_signal(above, &now[bottom], width, &signal[ABOVE], step + 1,
                                SHMEM_SIGNAL_SET, me + 1);

    for (size_t at = width; at < bottom; at += width)
        relax(&next[at], &now[at - width], &now[at], &now[at + width], columns);

    if (me > 0)
        shmem_signal_wait_until(&signal[ABOVE], SHMEM_CMP_EQ, step + 1);
    if (me < last_pe)
        shmem_signal_wait_until(&signal[BELOW], SHMEM_CMP_EQ, step + 1);
    relax(next, above, now, rows > 1 ? &now[width] : below, columns);
    if (rows > 1)
        relax(&next[bottom], &now[bottom - width], &now[bottom], below, columns);
}

void stencil(double *grid, int rows, int columns, int steps)
{
    size_t width = columns, size = rows * width * sizeof *grid;
    double *halos = shmem_calloc(4 * width, sizeof *halos);
    double *grids[2] = {grid, malloc(size)};

    for (int step = 0; step < steps; step++)
        take_step(grids[1 - step % 2], grids[step % 2], halos, rows, columns, step);
    if (steps % 2 == 1)
        memcpy(grid, grids[1], size);

    free(grids[1]);
    shmem_free(halos);
}
