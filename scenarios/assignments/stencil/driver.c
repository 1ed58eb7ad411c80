/*
 * Makes a grid, times stencil(), and checks every cell against the same steps on one PE.
 * Arguments: rows on each PE, columns, steps, a seed.
 */
#include "stencil.h"

#include <assert.h>
#include <math.h>
#include <shmem.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int seed;

/* A number that looks random, and depends only on the seed and the index. */
static uint32_t draw(uint32_t index)
{
    uint64_t bits = ((uint64_t)seed << 32 | index) * 0x9e3779b97f4a7c15;
    return (uint32_t)((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9 >> 32);
}

static void fill(double *cells, size_t first, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cells[i] = draw(first + i) % 1000;
}

/* Left and right, the plate is joined into a tube. */
void relax(double *next, const double *above, const double *row, const double *below, int columns)
{
    for (int c = 0; c < columns; c++)
        next[c] =
            (above[c] + below[c] + row[(c + columns - 1) % columns] + row[(c + 1) % columns]) / 4;
}

/* The whole grid after all steps, between two rows of zeros. */
static double *solve_alone(int rows, int columns, int steps)
{
    size_t width = columns;
    double *now = calloc((rows + 2) * width, sizeof *now);
    double *next = calloc((rows + 2) * width, sizeof *next);
    fill(now + width, 0, rows * width);
    for (int step = 0; step < steps; step++) {
        for (size_t at = width; at <= rows * width; at += width)
            relax(&next[at], &now[at - width], &now[at], &now[at + width], columns);
        double *old = now;
        now = next;
        next = old;
    }
    free(next);
    return now;
}

static int count_wrong_cells(const double *result, int rows, int columns, int steps)
{
    int pes = shmem_n_pes(), cells = rows * columns, wrong = 0;
    double *whole = solve_alone(pes * rows, columns, steps);
    double *found = malloc(cells * sizeof *found);
    for (int pe = 0; pe < pes; pe++) {
        shmem_double_get(found, result, cells, pe);
        const double *expected = &whole[columns + pe * cells];
        for (int i = 0; i < cells; i++)
            if (!(fabs(found[i] - expected[i]) < 1e-9) && wrong++ == 0)
                printf("PE %d: row %d, column %d is %.12g, not %.12g\n", pe, i / columns,
                       i % columns, found[i], expected[i]);
    }
    free(found);
    free(whole);
    return wrong;
}

int main(int argc, char **argv)
{
    assert(argc == 5);
    int rows = atoi(argv[1]), columns = atoi(argv[2]), steps = atoi(argv[3]);
    seed = atoi(argv[4]);

    shmem_init();
    size_t cells = (size_t)rows * columns;
    double *grid = shmem_malloc(2 * cells * sizeof *grid), *result = grid + cells;
    fill(grid, shmem_my_pe() * cells, cells);
    shmem_barrier_all();

    shmem_pcontrol(1);
    stencil(grid, rows, columns, steps);
    shmem_pcontrol(0);

    memcpy(result, grid, cells * sizeof *grid);
    shmem_barrier_all();
    if (shmem_my_pe() == 0) {
        int wrong_cells = count_wrong_cells(result, rows, columns, steps);
        assert(wrong_cells == 0);
        printf("the grid is right\n");
    }
    shmem_finalize();
    return 0;
}
