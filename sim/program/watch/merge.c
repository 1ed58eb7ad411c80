/*
 * The accesses of a long computation, kept as one bit for each byte that an instruction has
 * touched, or as a range where it went straight on. A loop over an array then costs the checkers
 * and the trace one event.
 */
#include "sim/program/watch/merge.h"

#include "model/arithmetic.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_ENTRIES = 1 << 18,
    FEWEST_SLOTS = 1 << 8,
    MASK_WORDS = MERGE_BLOCK_BYTES / 64
};

struct merged_access {
    const void *pc;
    const struct known_chain *calls;
    uintptr_t block; /* its start, plus the kind of access */
    uint64_t mask[MASK_WORDS];
    uint64_t count;
    uintptr_t reach; /* from the end of the block up to here, all bytes were touched too */
    uint32_t slot;
};

static struct merged_access entries[MAX_ENTRIES];
static size_t entry_count;
static uint32_t slots[2 * MAX_ENTRIES];    /* a place in `entries` plus one, or 0 */
static uint32_t slot_count = FEWEST_SLOTS; /* no more than are needed, to stay in the cache */

struct streak merge_streaks[STREAK_COUNT];
static struct streak *used_streaks[STREAK_COUNT];
static size_t used_streak_count;

/* The entry's slot, or the free one where it would go. */
static uint32_t slot_for(const void *pc, const struct known_chain *calls, uintptr_t block)
{
    /* Eight blocks in a row get slots in a row, which a strided sweep then finds in the cache. */
    uint64_t number = block / MERGE_BLOCK_BYTES;
    uint64_t mixed = (number / 8 + ((uintptr_t)pc << 24) + calls->name) * 0x9E3779B97F4A7C15U;
    uint32_t slot = (uint32_t)((mixed >> 32) * slot_count >> 32 ^ number % 8);
    for (; slots[slot]; slot = (slot + 9) & (slot_count - 1)) {
        const struct merged_access *entry = &entries[slots[slot] - 1];
        if (entry->block == block && entry->pc == pc && entry->calls == calls)
            break;
    }
    return slot;
}

static void double_slots(void)
{
    memset(slots, 0, slot_count * sizeof *slots);
    slot_count *= 2;
    for (uint32_t i = 0; i < entry_count; i++) {
        entries[i].slot = slot_for(entries[i].pc, entries[i].calls, entries[i].block);
        slots[entries[i].slot] = i + 1;
    }
}

static struct merged_access *obtain_entry(const struct plain_access *access, uintptr_t block)
{
    uint32_t slot = slot_for(access->pc, access->calls, block);
    if (slots[slot])
        return &entries[slots[slot] - 1];
    if (entry_count == MAX_ENTRIES)
        return NULL;
    entries[entry_count++] = (struct merged_access){access->pc, access->calls, block, .slot = slot};
    slots[slot] = (uint32_t)entry_count;
    if (2 * entry_count > slot_count)
        double_slots();
    return &entries[entry_count - 1];
}

static void mark_bytes(struct merged_access *entry, uint64_t first, uint64_t size_bytes)
{
    while (first % 64 + size_bytes > 64) {
        entry->mask[first / 64] |= UINT64_MAX << first % 64;
        size_bytes -= 64 - first % 64;
        first += 64 - first % 64;
    }
    entry->mask[first / 64] |= UINT64_MAX >> (64 - size_bytes) << first % 64;
}

static bool crosses_block(const struct plain_access *access)
{
    return access->size_bytes > MERGE_BLOCK_BYTES - (uintptr_t)access->pointer % MERGE_BLOCK_BYTES;
}

static uintptr_t block_of(const struct plain_access *access)
{
    return (uintptr_t)access->pointer / MERGE_BLOCK_BYTES * MERGE_BLOCK_BYTES + access->kind;
}

bool merge_add(const struct plain_access *access)
{
    struct merged_access *entry =
        crosses_block(access) ? NULL : obtain_entry(access, block_of(access));
    if (!entry)
        return false;
    entry->count++;
    mark_bytes(entry, (uintptr_t)access->pointer % MERGE_BLOCK_BYTES, access->size_bytes);
    return true;
}

/* ---- Streaks ---- */

static void close_streak(const struct streak *streak)
{
    struct merged_access *entry = streak->entry;
    if (!entry)
        return;
    uint64_t first = streak->start % MERGE_BLOCK_BYTES, size_bytes = streak->end - streak->start;
    mark_bytes(entry, first, smaller(size_bytes, MERGE_BLOCK_BYTES - first));
    entry->reach = larger(entry->reach, streak->end);
    entry->count += size_bytes >> __builtin_ctzll(streak->step_bytes);
}

bool merge_start_streak(const struct plain_access *access, uintptr_t limit, bool is_heard)
{
    struct streak *streak = merge_streak_of(access->pc);
    uintptr_t block = block_of(access), start = (uintptr_t)access->pointer;
    struct merged_access *entry = NULL;
    if (is_heard) {
        if (crosses_block(access))
            return false;
        entry = streak->pc == access->pc && streak->calls == access->calls ? streak->entry : NULL;
        if (!entry || entry->block != block)
            entry = obtain_entry(access, block);
        if (!entry)
            return false;
        if (start & (access->size_bytes - 1)) /* one of the next accesses will cross the block */
            limit = block - access->kind + MERGE_BLOCK_BYTES;
    }
    if (streak->pc)
        close_streak(streak);
    else
        used_streaks[used_streak_count++] = streak;
    *streak = (struct streak){access->pc, access->calls,      start, start + access->size_bytes,
                              limit,      access->size_bytes, entry};
    return true;
}

/* ---- Emptying the table ---- */

size_t merge_entry_count(void)
{
    return entry_count;
}

void merge_discard(void)
{
    while (used_streak_count > 0)
        used_streaks[--used_streak_count]->pc = NULL;
    while (entry_count > 0)
        slots[entries[--entry_count].slot] = 0;
}

struct sorted_entry {
    uintptr_t pc;
    uint64_t calls, address;
    const struct merged_access *entry;
};

static ARRAY(struct sorted_entry) sorted;

static int compare_entries(const void *one, const void *other)
{
    const struct sorted_entry *a = one, *b = other;
    if (a->pc != b->pc)
        return ORDER_OF(a->pc, b->pc);
    return a->calls != b->calls ? ORDER_OF(a->calls, b->calls) : ORDER_OF(a->address, b->address);
}

struct run_maker {
    const struct guest *guest;
    run_listener *hear;
    void *context;
    struct plain_access last; /* it may yet grow */
};

static void add_run(struct run_maker *maker, const struct plain_access *run)
{
    struct plain_access *last = &maker->last;
    uint64_t distance_bytes = (uintptr_t)run->pointer - (uintptr_t)last->pointer;
    if (last->pc == run->pc && last->kind == run->kind && last->calls == run->calls &&
        distance_bytes <= last->size_bytes &&
        guest_mapping_of(maker->guest, last->pointer) ==
            guest_mapping_of(maker->guest, run->pointer)) {
        last->size_bytes = larger(last->size_bytes, distance_bytes + run->size_bytes);
        last->count += run->count;
        return;
    }
    if (last->size_bytes > 0)
        maker->hear(maker->context, last);
    *last = *run;
}

static void add_runs_of(struct run_maker *maker, const struct merged_access *entry)
{
    enum access_kind kind = entry->block % MERGE_BLOCK_BYTES;
    /* The count goes with the first run. */
    struct plain_access run = {entry->pc,         (void *)(entry->block - kind),
                               MERGE_BLOCK_BYTES, kind,
                               entry->calls,      entry->count};
    for (uintptr_t word = 0; word < MASK_WORDS; word++) {
        for (uint64_t bits = entry->mask[word]; bits; run.count = 0) {
            int first = __builtin_ctzll(bits);
            uint64_t carried = bits + ((uint64_t)1 << first); /* the lowest run of ones is gone */
            int end = carried ? __builtin_ctzll(carried) : 64;
            run.pointer = (void *)(entry->block - kind + word * 64 + (uintptr_t)first);
            run.size_bytes = (uint64_t)(end - first);
            add_run(maker, &run);
            bits &= carried;
        }
    }
    uintptr_t block_end = entry->block - kind + MERGE_BLOCK_BYTES;
    run.pointer = (void *)block_end;
    run.size_bytes = entry->reach - block_end;
    if (entry->reach > block_end)
        add_run(maker, &run);
}

void merge_take(struct guest *guest, run_listener *hear, void *context)
{
    for (size_t i = 0; i < used_streak_count; i++)
        close_streak(used_streaks[i]);
    size_t count = entry_count;
    merge_discard(); /* the entries stay as they are until the program goes on */
    if (count == 0)
        return;
    sorted.count = 0;
    for (size_t i = 0; i < count; i++)
        *ARRAY_PUSH(sorted) =
            (struct sorted_entry){(uintptr_t)entries[i].pc, entries[i].calls->name,
                                  guest_address_of(guest, (void *)entries[i].block), &entries[i]};
    qsort(sorted.items, count, sizeof *sorted.items, compare_entries);
    struct run_maker maker = {guest, hear, context, {0}};
    for (size_t i = 0; i < count; i++)
        add_runs_of(&maker, sorted.items[i].entry);
    hear(context, &maker.last);
}
