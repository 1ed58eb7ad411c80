/*
 * A map from components to values that many clocks share. Changing one copies only the path to the
 * change, and joining two skips whatever they have in common. So knowledge that passes through N
 * PEs in a chain takes N log N, where a vector for each would take N squared. NULL is the empty
 * map.
 */
#ifndef SIM_CHECK_TRIE_H
#define SIM_CHECK_TRIE_H

#include "model/host.h"

struct trie;

/* 0 if it has none. */
uint32_t trie_value(const struct trie *trie, uint32_t component);

/* These two take the caller's reference to `trie`, and return one to the result. */
struct trie *trie_raise(struct host *host, struct trie *trie, uint32_t component, uint32_t value);
struct trie *trie_join(struct host *host, struct trie *trie, struct trie *other);
void trie_release(struct host *host, struct trie *trie);

/* Visits the values, but for parts that an earlier visit with the same mark has seen. */
void trie_visit(struct trie *trie, uint32_t mark,
                void (*visit)(void *context, uint32_t component, uint32_t value), void *context);

#endif
