/* A hash table from numbers to pointers, so that per-peer state exists only for peers in use. */
#ifndef MODEL_TABLE_H
#define MODEL_TABLE_H

#include "model/usually.h"

#include <stddef.h>
#include <stdint.h>

struct host;

struct table_slot {
    uint64_t key;
    void *value; /* NULL in a free slot */
};

/* Starts zeroed. Its order depends on the keys alone, so it is the same on every machine. */
struct table {
    struct table_slot *slots;
    uint32_t count, capacity;
    struct table_slot newest; /* a copy, which spares most look-ups the hashing; or all zero */
};

static inline uint32_t table_home_of(const struct table *table, uint64_t key)
{
    return (uint32_t)((key ^ key >> 29) * 0x9E3779B97F4A7C15U >> 32) & (table->capacity - 1);
}

/* The key's slot, or the free one where it would go. */
static inline struct table_slot *table_slot_for(const struct table *table, uint64_t key)
{
    uint32_t index = table_home_of(table, key);
    while (table->slots[index].key != key && table->slots[index].value)
        index = (index + 1) & (table->capacity - 1);
    return &table->slots[index];
}

/* NULL if the key is absent. */
static inline void *table_find(const struct table *table, uint64_t key)
{
    if (USUALLY(table->newest.key == key && table->newest.value))
        return table->newest.value;
    return table->count ? table_slot_for(table, key)->value : NULL;
}

/* The key must be absent, and the value not NULL. */
void table_insert(struct host *host, struct table *table, uint64_t key, void *value);
/* Inserts and returns a zeroed value from host_alloc. */
void *table_create(struct host *host, struct table *table, uint64_t key, size_t size_bytes);

/* The key's value, which is first created if the key is absent. */
static inline void *table_obtain(struct host *host, struct table *table, uint64_t key,
                                 size_t size_bytes)
{
    void *value = table_find(table, key);
    return value ? value : table_create(host, table, key, size_bytes);
}

/* Returns the value that was removed, or NULL. */
void *table_remove(struct table *table, uint64_t key);
/* Walks the values: start `cursor` at 0, and stop at NULL. The table must not change meanwhile. */
void *table_next(const struct table *table, uint32_t *cursor);
/* Empties the table, and frees its values too unless `value_bytes` is 0. */
void table_clear(struct host *host, struct table *table, size_t value_bytes);

/* Spreads the bits of a number. No two numbers give the same result. */
static inline uint64_t mix_bits(uint64_t number)
{
    number = (number ^ number >> 30) * 0xBF58476D1CE4E5B9U;
    number = (number ^ number >> 27) * 0x94D049BB133111EBU;
    return number ^ number >> 31;
}

#endif
