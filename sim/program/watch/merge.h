/* Holding accesses back, to report them as ranges. There is one table for all strands. */
#ifndef SIM_PROGRAM_WATCH_MERGE_H
#define SIM_PROGRAM_WATCH_MERGE_H

#include "sim/program/guest/guest.h"

/* False if the table is full, or the access crosses a block. */
bool merge_add(const struct plain_access *access);

/* An instruction's latest accesses, where each began at the end of the one before. */
struct streak {
    _Alignas(64) const void *pc; /* NULL if there is none */
    const struct known_chain *calls;
    uintptr_t start, end, limit;
    uint64_t step_bytes;
    struct merged_access *entry; /* of the block where it starts; NULL if nobody is to hear of it */
};

enum {
    STREAK_COUNT = 1024
};

extern struct streak merge_streaks[STREAK_COUNT];

static inline struct streak *merge_streak_of(const void *pc)
{
    return &merge_streaks[(uintptr_t)pc / 4 % STREAK_COUNT];
}

/*
 * Like merge_add, for an instruction whose kind and size, a power of two, are always the same. The
 * streak may grow up to `limit`. Unless `is_heard` it only saves asking about each access again.
 */
bool merge_start_streak(const struct plain_access *access, uintptr_t limit, bool is_heard);

/* Most accesses of most loops take only this. False if the access continues no streak. */
static inline bool merge_extend_streak(const void *pc, const struct known_chain *calls,
                                       const void *pointer, uint64_t size_bytes)
{
    struct streak *streak = merge_streak_of(pc);
    uintptr_t end = (uintptr_t)pointer + size_bytes;
    if (streak->end != (uintptr_t)pointer || streak->pc != pc || streak->calls != calls ||
        end > streak->limit)
        return false;
    streak->end = end;
    return true;
}

/* Empties the table, as few accesses in an order that the host cannot sway. */
typedef void run_listener(void *context, const struct plain_access *run);
void merge_take(struct guest *guest, run_listener *hear, void *context);
void merge_discard(void);
/* It grows when an instruction comes to memory that is new to it. */
size_t merge_entry_count(void);

#endif
