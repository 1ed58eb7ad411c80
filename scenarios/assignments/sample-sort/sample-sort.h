#ifndef SAMPLE_SORT_H
#define SAMPLE_SORT_H

#include <stdint.h>

/*
 * Sorts the keys of all PEs, so that PE 0 gets the least, PE 1 the next, and so on. Equal keys may
 * end on different PEs. Every PE calls it, once.
 *
 * keys     This PE's own, in private memory, none negative. Every PE has `count`, at least one.
 * sorted   Symmetric, with room for the keys of all PEs.
 *
 * Returns how many keys this PE has in `sorted`, which are then final and in rising order.
 */
int sample_sort(const int32_t *keys, int count, int32_t *sorted);

#endif
