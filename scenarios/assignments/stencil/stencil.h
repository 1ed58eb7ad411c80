#ifndef STENCIL_H
#define STENCIL_H

/*
 * Takes a grid through `steps` steps, in each of which every row is replaced by what relax() makes
 * of it and its two neighbours as they were before that step. Every PE calls it, once.
 *
 * grid   Symmetric, and filled in on every PE: `rows` rows of `columns` cells, at least one of
 *        each. PE 0 has the top rows, PE 1 the next, and so on. Above the top row of PE 0, and
 *        below the bottom row of the last PE, all is 0.
 *
 * When it returns on a PE, that PE's rows are final.
 */
void stencil(double *grid, int rows, int columns, int steps);

/* The driver has this. `next` must not overlap the three rows that it is made from. */
void relax(double *next, const double *above, const double *row, const double *below, int columns);

#endif
