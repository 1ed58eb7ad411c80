/*
 * Address space in one piece, which costs memory only where it is used. Only C programs need it: a
 * scenario's memory comes from malloc.
 */
#ifndef TRACES_PLATFORM_PAGES_H
#define TRACES_PLATFORM_PAGES_H

#include <stddef.h>
#include <stdint.h>

/* Zeroed. NULL sets errno. */
void *pages_reserve(size_t size_bytes);
/* They must be zeroed again. */
void pages_release(void *pages, size_t size_bytes);

/* Zeroes any range of private memory, and gives a long one's pages back. */
void pages_clear(uint8_t *bytes, size_t size_bytes);

/* The address space that `ulimit -v` allows, or UINT64_MAX. The answer never changes. */
uint64_t pages_limit_bytes(void);
/* For messages: what sets that limit, and the way round it. */
extern const char pages_limit_name[], pages_limit_cure[];
/* Under such a limit, keeps the C library from reserving 64 MiB for the malloc of each new thread.
 */
void pages_prepare_for_thread(void);

#endif
