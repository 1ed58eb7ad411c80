/* Open addressing with linear probing. The capacity is a power of two, and at most 3/4 is used. */
#include "model/table.h"

#include "model/host.h"

static void grow(struct host *host, struct table *table)
{
    struct table old = *table;
    table->capacity = old.capacity ? old.capacity * 2 : 4;
    table->slots = host_alloc(host, table->capacity * sizeof *table->slots);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value)
            *table_slot_for(table, old.slots[i].key) = old.slots[i];
    table_clear(host, &old, 0);
}

inline void table_insert(struct host *host, struct table *table, uint64_t key, void *value)
{
    if (table->count >= table->capacity / 4 * 3)
        grow(host, table);
    *table_slot_for(table, key) = (struct table_slot){key, value};
    table->newest = (struct table_slot){key, value};
    table->count++;
}

void *table_create(struct host *host, struct table *table, uint64_t key, size_t size_bytes)
{
    void *value = host_alloc(host, size_bytes);
    table_insert(host, table, key, value);
    return value;
}

inline void *table_remove(struct table *table, uint64_t key)
{
    if (!table->count)
        return NULL;
    struct table_slot *slot = table_slot_for(table, key);
    void *value = slot->value;
    if (!value)
        return NULL;

    /* Move later entries back, so that no search stops early at the hole. */
    uint32_t mask = table->capacity - 1;
    uint32_t hole = (uint32_t)(slot - table->slots);
    for (uint32_t i = (hole + 1) & mask; table->slots[i].value; i = (i + 1) & mask) {
        if (((i - table_home_of(table, table->slots[i].key)) & mask) >= ((i - hole) & mask)) {
            table->slots[hole] = table->slots[i];
            hole = i;
        }
    }
    table->slots[hole].value = NULL;
    if (table->newest.key == key)
        table->newest = (struct table_slot){0};
    table->count--;
    return value;
}

void *table_next(const struct table *table, uint32_t *cursor)
{
    while (*cursor < table->capacity) {
        void *value = table->slots[(*cursor)++].value;
        if (value)
            return value;
    }
    return NULL;
}

void table_clear(struct host *host, struct table *table, size_t value_bytes)
{
    uint32_t cursor = 0;
    for (void *value; value_bytes && (value = table_next(table, &cursor));)
        host_free(host, value, value_bytes);
    host_free(host, table->slots, table->capacity * sizeof *table->slots);
    *table = (struct table){0};
}
