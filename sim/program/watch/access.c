/*
 * The hooks that the compiler calls before each load and store, and at each basic block.
 *
 * A program may make billions of accesses, so there are three speeds. Private memory that nothing
 * else can reach is ignored. The first accesses after a library call are reported one by one, and
 * each is a step of a search. The rest are merged into ranges and reported at the next call. No
 * other thread runs until then, so only a program that has a race could tell the difference.
 */
#include "model/arithmetic.h"
#include "sim/core/view.h"
#include "sim/core/work.h"
#include "sim/program/guest/binding.h"
#include "sim/program/watch/lease.h"
#include "sim/program/watch/watch.h"

#include <errno.h>

enum {
    EXACT_ACCESSES = 64,
    BLOCKS_PER_STEP = 256,
    /* poll.c listens for a while after 2^12 blocks, 2^13, ..., and then every 2^20. */
    FIRST_WINDOW_BLOCKS = 1 << 12,
    WINDOW_PERIOD_BLOCKS = 1 << 20,
    WINDOW_EVENTS = 1 << 14,
    /* A thread that has computed this long may be waiting in a way that nothing else notices. */
    GIVE_WAY_BLOCKS = 1 << 28,
    POLLED_RANGE_BYTES = 512
};

struct leases leases;

static void attend_closely(struct strand *strand)
{
    strand->access.exact_left = EXACT_ACCESSES;
    /* Each turn of a polling loop costs a search dearly. */
    if (!strand->access.timed)
        poll_attend(strand, TURN_EVENTS);
}

void access_start(struct strand *strand)
{
    struct access_state *state = &strand->access;
    state->timed = thread_is_timed(strand->thread);
    state->work_per_us = thread_work_per_us(strand->thread);
    state->all_exact =
        !state->timed &&
        (strand->guest->native->settings->races == RACES_OFF ||
         (world_goes_past_races(strand->thread->world) && thread_uses_new_rules(strand->thread)));
    attend_closely(strand);
}

void access_refresh(struct strand *strand)
{
    struct access_state *state = &strand->access;
    state->private_shared = thread_private_is_shared(strand->thread);
    if (!state->private_shared)
        strand->loans.list.count = 0;
    state->alert = state->store.size_bytes > 0 || poll_is_attentive(strand);
}

void access_discard(void)
{
    leases_end();
    merge_discard();
}

/* ---- Reporting ---- */

/* A range that runs off its mapping is the program's fault; what lies beyond is not reported. */
static uint64_t size_inside(const struct guest *guest, const struct plain_access *access)
{
    const struct mapping *mapping = guest_mapping_of(guest, access->pointer);
    if (!mapping)
        return access->size_bytes;
    return smaller(access->size_bytes,
                   mapping->start + mapping->size_bytes - (uintptr_t)access->pointer);
}

/* The strand may since have returned from the calls that led to it. */
static void set_site_of(struct strand *strand, const struct plain_access *access)
{
    strand_set_site(strand, access->pc);
    strand->thread->calls = &access->calls->chain;
}

static bool is_in_freed_block(const struct strand *strand, const void *pointer)
{
    const struct mapping *heap = &strand->guest->heap;
    if (!mapping_holds(heap, pointer))
        return false;
    const struct block *block =
        memheap_find_block(&strand->thread->runtime->memheap, mapping_address_of(heap, pointer));
    return block && !block->live;
}

static void report(struct strand *strand, const struct plain_access *access, bool is_past)
{
    struct thread *thread = strand->thread;
    uint64_t address = guest_address_of(strand->guest, access->pointer);
    uint64_t size_bytes = size_inside(strand->guest, access);
    set_site_of(strand, access);
    if (is_in_freed_block(strand, access->pointer))
        memheap_check_range(thread->runtime, address, size_bytes);
    if (is_past)
        thread_accessed(thread, address, size_bytes, access->kind);
    else
        thread_access(thread, address, size_bytes, access->kind);
}

static void report_stored(struct strand *strand, const struct plain_access *store)
{
    if (store->size_bytes == 0)
        return;
    set_site_of(strand, store);
    thread_stored_many(strand->thread, guest_address_of(strand->guest, store->pointer),
                       size_inside(strand->guest, store), larger(store->count, 1));
}

void access_finish_store(struct strand *strand)
{
    struct plain_access store = strand->access.store;
    strand->access.store.size_bytes = 0;
    report_stored(strand, &store);
}

static bool is_just_after(const struct guest *guest, const struct plain_access *earlier,
                          const struct plain_access *later)
{
    uintptr_t end = (uintptr_t)earlier->pointer + earlier->size_bytes;
    return earlier->pc == later->pc && (uintptr_t)later->pointer - end < MERGE_BLOCK_BYTES &&
           guest_mapping_of(guest, earlier->pointer) == guest_mapping_of(guest, later->pointer);
}

struct merged_report {
    struct strand *strand;
    struct plain_access stored;
};

/* The race check needs the very bytes. The trace gets scattered stores as one, gaps and all. */
static void report_run(void *context, const struct plain_access *run)
{
    struct merged_report *state = context;
    struct strand *strand = state->strand;
    struct plain_access *stored = &state->stored;
    if (run->pointer == &errno)
        return;
    report(strand, run, true);
    if (run->kind != ACCESS_STORE)
        return;
    if (is_just_after(strand->guest, stored, run)) {
        stored->count += run->count;
    } else {
        report_stored(strand, stored);
        *stored = *run;
    }
    stored->size_bytes = (uintptr_t)run->pointer + run->size_bytes - (uintptr_t)stored->pointer;
}

static void report_merged(struct strand *strand)
{
    struct merged_report state = {.strand = strand};
    merge_take(strand->guest, report_run, &state);
    report_stored(strand, &state.stored);
}

void access_flush(struct strand *strand)
{
    access_finish_store(strand);
    report_merged(strand);
    strand->access.blocks_at_flush = strand->access.blocks;
    strand->access.entries_at_window = 0;
    attend_closely(strand);
}

/* ---- One access ---- */

/* For `*a = *b` the hooks come in the order store, load, and only then does the copy happen. */
static bool precedes_store(const struct strand *strand, const struct plain_access *load)
{
    const struct plain_access *store = &strand->access.store;
    return load->kind != ACCESS_STORE && load->size_bytes == store->size_bytes &&
           guest_site_of(strand->guest, load->pc) == guest_site_of(strand->guest, store->pc) &&
           word_load(store->pointer, store->size_bytes) == strand->access.overwritten;
}

static void tell_checkers(struct strand *strand, const struct plain_access *access, bool stands_out)
{
    struct access_state *state = &strand->access;
    bool exact = state->exact_left > 0 || state->all_exact || stands_out;
    state->exact_left -= state->exact_left > 0;
    if (!exact && merge_add(access))
        return;
    /* A large access is reported at once, and in a timed run leaves the others to go on merging. */
    if (exact || !state->timed || access->size_bytes <= MERGE_BLOCK_BYTES / 2)
        report_merged(strand);
    report(strand, access, false);
    if (access->kind == ACCESS_STORE) {
        state->store = *access;
        state->overwritten = word_load(access->pointer, access->size_bytes);
    }
}

/* Returns true if the strand waited, so that the access is still to come. */
static bool tell_loops(struct strand *strand, const struct plain_access *access,
                       const struct mapping *mapping, enum look look)
{
    if (access->kind == ACCESS_STORE) {
        poll_store(strand, access->pointer, access->size_bytes);
        return false;
    }
    if (!mapping && !strand->access.private_shared)
        return false;
    if (access->size_bytes > POLLED_RANGE_BYTES)
        loop_note_progress(strand->thread);
    for (uint64_t at = 0; at < smaller(access->size_bytes, POLLED_RANGE_BYTES); at += 8) {
        const uint8_t *bytes = (const uint8_t *)access->pointer + at;
        uint64_t size_bytes = smaller(access->size_bytes - at, 8);
        struct polled location = {.pe = mapping ? mapping->owner : strand->guest->pe,
                                  .address = guest_address_of(strand->guest, bytes),
                                  .size_bytes = size_bytes,
                                  .value = word_load(bytes, size_bytes),
                                  .private_bytes = mapping ? NULL : bytes};
        if (poll_read(strand, access->pc, &location, look))
            return true;
    }
    return false;
}

static void access_slowly(struct strand *strand, const struct plain_access *access, enum look look)
{
    /* Under the fibers engine, all threads have their errno in one place. */
    if (access->pointer == &errno)
        return;
    /* A bad pointer must crash the program, and not the simulator. */
    crash_unless_usable(access->pointer, false);
    crash_unless_usable((const uint8_t *)access->pointer +
                            smaller(access->size_bytes, POLLED_RANGE_BYTES) - 1,
                        false);
    strand_step_in(strand);
    if (!precedes_store(strand, access))
        access_finish_store(strand);
    const struct mapping *mapping = guest_mapping_of(strand->guest, access->pointer);
    bool shared = mapping || strand->access.private_shared;
    /* Another PE may be waiting for a store through shmem_ptr, and a search tries each poll. */
    bool stands_out = (mapping && mapping->owner != strand->guest->pe) ||
                      (look != LOOK_PLAIN && !strand->access.timed);
    if (shared)
        tell_checkers(strand, access, stands_out);
    bool listens = poll_is_attentive(strand) || (shared && look != LOOK_PLAIN);
    if (listens && tell_loops(strand, access, mapping, look) && shared)
        tell_checkers(strand, access, stands_out);
    strand_leave(strand);
    if (shared && !strand->access.timed && access->kind != ACCESS_STORE)
        host_learn(strand->thread->host, access->pointer, access->size_bytes);
}

/* Without the race check, a load matters only if its block has been freed. */
static bool is_worth_telling(const struct strand *strand, const struct plain_access *access)
{
    const struct guest *guest = strand->guest;
    return access->kind == ACCESS_STORE || guest->native->settings->races != RACES_OFF ||
           is_in_freed_block(strand, access->pointer);
}

/* Where a streak must stop: at the end of the memory that it is in. */
static uintptr_t limit_of(const struct strand *strand, const struct mapping *own,
                          const void *pointer)
{
    if (own)
        return own->start + own->size_bytes;
    return (const uint8_t *)pointer < strand->stack_top ? (uintptr_t)strand->stack_top
                                                        : UINTPTR_MAX;
}

__attribute__((always_inline)) static inline void on_access(const void *pc, const void *pointer,
                                                            uint64_t size_bytes,
                                                            enum access_kind kind,
                                                            bool starts_streak)
{
    struct strand *strand = running_strand;
    const struct guest *guest = strand->guest;
    if ((uintptr_t)pointer + size_bytes - 1 - (uintptr_t)strand->stack_top <
            STACK_CUSHION_BYTES + size_bytes - 1 &&
        (uintptr_t)pointer >= strand->stack_floor)
        crash_now("it ran off the end of an array, past the top of its stack");
    strand->stall.informed = true;
    strand->access.words += (size_bytes + 7) / 8;
    struct plain_access access = {pc, pointer, size_bytes, kind, strand->stack.chain, 1};
    if (!strand->access.alert) {
        const struct mapping *own = mapping_holds(&guest->statics, pointer) ? &guest->statics
                                    : mapping_holds(&guest->heap, pointer)  ? &guest->heap
                                                                            : NULL;
        bool other = !own && guest->others.count > 0 && guest_mapping_of(guest, pointer);
        if (!own && !other && !strand->access.private_shared) {
            if (starts_streak)
                merge_start_streak(&access, limit_of(strand, own, pointer), false);
            return;
        }
        if (!other && strand->access.exact_left == 0 &&
            (starts_streak ? merge_start_streak(&access, limit_of(strand, own, pointer),
                                                is_worth_telling(strand, &access))
                           : merge_add(&access))) {
            if (!strand->access.timed && kind != ACCESS_STORE)
                host_learn(strand->thread->host, pointer, size_bytes);
            return;
        }
    }
    access_slowly(strand, &access, LOOK_PLAIN);
}

void access_memory(const void *pc, const void *pointer, uint64_t size_bytes, enum access_kind kind)
{
    if (size_bytes == 0)
        return;
    processor_check_access(pointer, size_bytes, kind == ACCESS_STORE);
    on_access(pc, pointer, size_bytes, kind, false);
}

/* Apart from the hooks, so that these need no frame. A search must hear of each value. */
__attribute__((noinline)) static void access_afresh(const void *pointer, const void *pc,
                                                    uint64_t size_bytes, enum access_kind kind)
{
    lease_end_streak(merge_streak_of(pc));
    on_access(pc, pointer, size_bytes, kind, running_strand->access.timed);
}

static inline void access_quickly(const void *pc, const void *pointer, uint64_t size_bytes,
                                  enum access_kind kind)
{
    struct strand *strand = running_strand;
    if (strand->access.alert || !merge_extend_streak(pc, strand->stack.chain, pointer, size_bytes))
        access_afresh(pointer, pc, size_bytes, kind);
    else
        strand->access.words += (size_bytes + 7) / 8;
}

/* Returns the instruction's new lease. That ends at the next step, so the room must last till then.
 */
static inline uintptr_t access_leasing(const void *pc, const void *pointer, uint64_t size_bytes,
                                       enum access_kind kind, uintptr_t *lease)
{
    struct strand *strand = running_strand;
    struct streak *streak = merge_streak_of(pc);
    lease_end_streak(streak);
    if (strand->access.alert ||
        !merge_extend_streak(pc, strand->stack.chain, pointer, size_bytes)) {
        access_afresh(pointer, pc, size_bytes, kind);
        return NO_LEASE;
    }
    strand->access.words += (size_bytes + 7) / 8;
    if (streak->limit - streak->end < BLOCKS_PER_STEP * size_bytes)
        return NO_LEASE;
    lease_grant_streak(&strand->access, streak, lease);
    return streak->end;
}

/* Like access_memory, for a volatile load, which is likely to be polling. */
static void access_volatile(const void *pc, const void *pointer, uint64_t size_bytes)
{
    struct strand *strand = running_strand;
    if (!strand->access.private_shared && !guest_mapping_of(strand->guest, pointer)) {
        on_access(pc, pointer, size_bytes, ACCESS_VOLATILE_LOAD, false);
        return;
    }
    strand->access.words++;
    work_catch_up(strand, pc, pointer);
    access_slowly(strand,
                  &(struct plain_access){pc, pointer, size_bytes, ACCESS_VOLATILE_LOAD,
                                         strand->stack.chain, 1},
                  LOOK_FETCH);
}

/* ---- Basic blocks ---- */

/* Optimized code that has long made no call, and has come to new memory, is taken to be at work. */
static void open_window(struct strand *strand)
{
    struct access_state *state = &strand->access;
    bool is_at_work = state->blocks - state->blocks_at_flush > WINDOW_EVENTS &&
                      merge_entry_count() > state->entries_at_window;
    state->entries_at_window = merge_entry_count();
    if (!is_at_work || !strand->guest->native->image.is_optimized)
        poll_attend(strand, WINDOW_EVENTS);
}

static void count_step(struct strand *strand, const void *pc)
{
    uint64_t blocks = strand->access.blocks;
    strand_set_site(strand, pc);
    thread_count_step(strand->thread);
    if (blocks % WINDOW_PERIOD_BLOCKS == 0 ||
        (blocks >= FIRST_WINDOW_BLOCKS && (blocks & (blocks - 1)) == 0))
        open_window(strand);
    if (blocks % GIVE_WAY_BLOCKS == 0) {
        access_flush(strand);
        if (!work_pay(strand))
            thread_poll(strand->thread, NULL, 0, POLL_GUESSED);
    }
}

static void pass_slowly(struct strand *strand, const void *pc)
{
    strand_step_in(strand);
    access_finish_store(strand);
    if (strand->access.blocks % BLOCKS_PER_STEP == 0)
        count_step(strand, pc);
    strand_leave(strand);
}

/* Apart from the hook, so that the hook needs no frame. */
__attribute__((noinline)) static void pass_block(struct strand *strand, const void *pc,
                                                 uintptr_t frame)
{
    if (strand->access.blocks % BLOCKS_PER_STEP == 0 || strand->access.alert)
        pass_slowly(strand, pc);
    if (strand->access.alert || !strand->access.timed)
        poll_pass(strand, pc, frame);
}

static inline void count_block(struct strand *strand, const void *pc, uintptr_t frame)
{
    leases_end_blocks();
    strand->access.block_before = strand->access.block_pc;
    strand->access.block_pc = pc;
    if (++strand->access.blocks % BLOCKS_PER_STEP == 0 || strand->access.alert ||
        !strand->access.timed)
        pass_block(strand, pc, frame);
}

static void hook_block(void)
{
    count_block(running_strand, CALLER_PC, CALLER_FRAME);
}

static void hook_leasing_block(int64_t *blocks_left)
{
    struct strand *strand = running_strand;
    *blocks_left = 0; /* it has gone below that, for this block */
    count_block(strand, CALLER_PC, CALLER_FRAME);
    if (!strand->access.alert)
        lease_grant_blocks(&strand->access, blocks_left,
                           BLOCKS_PER_STEP - 1 -
                               (int64_t)(strand->access.blocks % BLOCKS_PER_STEP));
}

static void hook_function(const void *returns_to)
{
    if (STACK_END < running_strand->stack_floor)
        crash_overflow();
    leases_end_streaks();
    calls_enter(running_strand, returns_to, CALLER_FRAME);
}

/*
 * A store into a frame must be told before the frame is used for something else. The result is left
 * in its register, where it becomes the exit status of a main that returns no value.
 */
static int hook_return(void)
{
    struct strand *strand = running_strand;
    if (strand->access.store.size_bytes > 0) {
        strand_step_in(strand);
        access_finish_store(strand);
        strand_leave(strand);
    }
    if (strand->poll.levels.count > 0)
        poll_return(strand, CALLER_FRAME);
    if (strand->loans.list.count > 0 && CALLER_FRAME >= strand->loans.floor)
        loans_end_frame(CALLER_PC);
    leases_end_streaks();
    calls_leave(strand, CALLER_PC, CALLER_FRAME);
    strand->access.block_pc = CALLER_PC;
    return 0;
}

static void hook_read_range(const void *pointer, size_t size_bytes)
{
    access_memory(CALLER_PC, pointer, size_bytes, ACCESS_LOAD);
}

static void hook_write_range(const void *pointer, size_t size_bytes)
{
    access_memory(CALLER_PC, pointer, size_bytes, ACCESS_STORE);
}

#define ACCESS_SIZES(X) X(1) X(2) X(4) X(8) X(16)

#define DEFINE_HOOKS(size)                                                           \
    static void hook_read##size(const void *pointer)                                 \
    {                                                                                \
        access_quickly(CALLER_PC, pointer, size, ACCESS_LOAD);                       \
    }                                                                                \
    static void hook_write##size(const void *pointer)                                \
    {                                                                                \
        access_quickly(CALLER_PC, pointer, size, ACCESS_STORE);                      \
    }                                                                                \
    static uintptr_t hook_leasing_read##size(const void *pointer, uintptr_t *lease)  \
    {                                                                                \
        return access_leasing(CALLER_PC, pointer, size, ACCESS_LOAD, lease);         \
    }                                                                                \
    static uintptr_t hook_leasing_write##size(const void *pointer, uintptr_t *lease) \
    {                                                                                \
        return access_leasing(CALLER_PC, pointer, size, ACCESS_STORE, lease);        \
    }                                                                                \
    static void hook_volatile##size(const void *pointer)                             \
    {                                                                                \
        access_volatile(CALLER_PC, pointer, size);                                   \
    }                                                                                \
    static void hook_volatile_write##size(const void *pointer)                       \
    {                                                                                \
        work_catch_up(running_strand, CALLER_PC, pointer);                           \
        access_quickly(CALLER_PC, pointer, size, ACCESS_STORE);                      \
    }
ACCESS_SIZES(DEFINE_HOOKS)

#define BIND_HOOKS_AS(start, size)                                                                \
    BIND_AS(start "read" #size, hook_read##size), BIND_AS(start "write" #size, hook_write##size), \
        BIND_AS(start "volatile_read" #size, hook_volatile##size),                                \
        BIND_AS(start "volatile_write" #size, hook_volatile_write##size),
#define BIND_HOOKS(size)                                           \
    BIND_AS("__pgasim_read" #size, hook_leasing_read##size),       \
        BIND_AS("__pgasim_write" #size, hook_leasing_write##size), \
        BIND_HOOKS_AS("__tsan_", size) BIND_HOOKS_AS("__tsan_unaligned_", size)

const struct binding access_bindings[] = {
    BIND_AS("__sanitizer_cov_trace_pc", hook_block),
    BIND_AS("__pgasim_block", hook_leasing_block),
    BIND_AS("__tsan_init", pe_succeed),
    BIND_AS("__tsan_func_entry", hook_function),
    BIND_AS("__tsan_func_exit", hook_return),
    BIND_AS("__tsan_read_range", hook_read_range),
    BIND_AS("__tsan_write_range", hook_write_range),
    ACCESS_SIZES(BIND_HOOKS){0},
};
