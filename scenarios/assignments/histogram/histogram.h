#ifndef HISTOGRAM_H
#define HISTOGRAM_H

#include <stdint.h>

/*
 * Counts how often each key occurs among the keys of all PEs. Every PE calls it, once.
 *
 * keys   This PE's own, in private memory. Every PE has `count` of them, at least one.
 * bins   Symmetric, `width` long, and all zero on every PE. The bin of key k is
 *        bins[k % width] on PE k / width.
 *
 * When it returns on a PE, that PE's bins are final.
 */
void histogram(const int32_t *keys, int count, int64_t *bins, int width);

#endif
