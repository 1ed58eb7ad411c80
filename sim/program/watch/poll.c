/*
 * Finding the loops of compiled code, and telling the kernel what their turns do; it then judges
 * them by the rule in sim/core/loop.h. A turn ends where a function jumps back to an earlier block.
 *
 * The thread's own state is its stack and registers, and the other memory that it has stored into.
 * To hear of every access is slow, so that goes on only for a while after each reason to suspect a
 * wait. What was not heard of counts as progress, and so a gap can only cost a proof.
 */
#include "model/arithmetic.h"
#include "sim/program/image/processor.h"
#include "sim/program/watch/watch.h"

#include <stdlib.h>
#include <string.h>

/* The outermost frames hold the address of the strand, which differs from run to run. */
#define STRAND_STAND_IN 0x5851F42D4C957F2DU

struct call_level {
    uintptr_t frame;
    const void *block; /* the last one that it ran */
    uint8_t *base;     /* see stack_find_base; NULL until it is needed */
};

struct program_loop {
    struct loop loop;
    uintptr_t frame;
    const void *head;
    uint64_t looks, unlocks; /* when this turn began */
};

/* The frames between the program's may be the simulator's, with the sanitizer's red zones. */
__attribute__((no_sanitize_address)) uint64_t poll_hash_stack(struct strand *strand,
                                                              uint64_t most_bytes)
{
    struct stack_frame frame;
    if (!processor_can_prove() || stack_find_frames(strand->guest, &frame, 1) == 0 ||
        (uint64_t)(strand->stack_top - frame.stack_pointer) > most_bytes)
        return 0;
    uint64_t hash = mix_bits(frame.registers_hash + (uintptr_t)frame.pc);
    for (const volatile uint64_t *word = (const void *)frame.stack_pointer;
         (const uint8_t *)(word + 1) <= strand->stack_top; word++)
        hash = mix_bits(hash + (*word == (uintptr_t)strand ? STRAND_STAND_IN : *word));
    return hash | 1;
}

static struct own_state own_state(struct thread *thread, struct loop *loop)
{
    (void)loop;
    struct strand *strand = thread->local;
    uint64_t stack = poll_hash_stack(strand, UINT64_MAX);
    uint64_t library = mix_bits(strand->call.any.digest + (uint64_t)strand->saved_errno);
    return (struct own_state){.whole = stack ? mix_bits(stack + library) | 1 : 0};
}

static void before_wait(struct thread *thread)
{
    struct strand *strand = thread->local;
    access_flush(strand);
    strand_set_site(strand, strand->poll.last_look);
    work_pay(strand);
}

void poll_free(struct poll_state *state)
{
    free(state->levels.items);
    free(state->loops.items);
}

/* ---- Attention ---- */

void poll_attend(struct strand *strand, unsigned events)
{
    struct poll_state *state = &strand->poll;
    if (state->attention == 0 && strand->access.timed)
        state->levels.count = state->loops.count = 0;
    state->has_gap |= state->attention == 0 && !strand->access.all_exact;
    state->attention = (unsigned)larger(state->attention, events);
}

static void spend_attention(struct poll_state *state)
{
    state->attention -= state->attention > 0;
}

bool poll_is_attentive(const struct strand *strand)
{
    return strand->poll.attention > 0 || strand->access.all_exact;
}

/* ---- Turns ---- */

static void note_unheard(struct strand *strand)
{
    struct poll_state *state = &strand->poll;
    if (state->has_gap || !poll_is_attentive(strand) || state->counted_calls != state->noted_calls)
        loop_note_progress(strand->thread);
    state->has_gap = false;
    state->noted_calls = state->counted_calls;
}

/*
 * Others can tell that a turn took a lock and gave it back, so a search must not skip it. A timed
 * run may, unless the thread would then keep the lock from them.
 */
static void note_locking(struct strand *strand)
{
    if (!strand->access.timed && thread_uses_new_rules(strand->thread))
        loop_note_exchange(strand->thread);
    else if (strand->poll.locks_held > 0)
        loop_note_write(strand->thread);
}

static void end_turn(struct strand *strand, struct program_loop *loop)
{
    struct poll_state *state = &strand->poll;
    bool locked = loop->unlocks != state->unlocks, looked = loop->looks != state->looks || locked;
    if (!looked && !poll_is_attentive(strand))
        return;
    strand_step_in(strand);
    access_finish_store(strand);
    note_unheard(strand);
    if (locked)
        note_locking(strand);
    if (loop_end_turn(strand->thread, &loop->loop)) {
        access_flush(strand);
        strand_set_site(strand, loop->head);
        thread_loop_for_ever(strand->thread, loop->loop.poll_flags);
    }
    if (looked && !strand->access.timed && thread_uses_new_rules(strand->thread))
        pace_forget(strand);
    if (loop->loop.idle_turns > 0)
        poll_attend(strand, TURN_EVENTS);
    loop->looks = state->looks;
    loop->unlocks = state->unlocks;
    strand_leave(strand);
}

static void note_depth(struct strand *strand)
{
    if (!strand->access.timed)
        loop_note_depth(strand->thread, strand->poll.loops.count);
}

static void begin_loop(struct strand *strand, uintptr_t frame, const void *head)
{
    struct poll_state *state = &strand->poll;
    struct program_loop *loop = ARRAY_PUSH(state->loops);
    *loop = (struct program_loop){
        {own_state, .before_wait = before_wait}, frame, head, state->looks, state->unlocks};
    strand_step_in(strand);
    note_depth(strand);
    access_finish_store(strand);
    note_unheard(strand);
    loop_begin(strand->thread, &loop->loop);
    strand_leave(strand);
}

/* Loops of functions that have returned are over, and so are those inside this one. */
static void jump_back(struct strand *strand, uintptr_t frame, const void *head)
{
    struct poll_state *state = &strand->poll;
    for (; state->loops.count > 0; state->loops.count--) {
        struct program_loop *loop = &state->loops.items[state->loops.count - 1];
        if (loop->frame == frame && loop->head == head) {
            note_depth(strand);
            end_turn(strand, loop);
            return;
        }
        if (loop->frame > frame || (loop->frame == frame && loop->head < head))
            break;
    }
    begin_loop(strand, frame, head);
}

/* What a call returned may soon be forgotten, and then many ways lead to one state. */
static void name_state(struct strand *strand)
{
    strand->poll.wants_name = false;
    if (!poll_is_attentive(strand))
        return;
    strand_step_in(strand);
    access_finish_store(strand);
    note_unheard(strand);
    loop_name_state(strand->thread, own_state);
    strand_leave(strand);
}

/* What an earlier turn left in its locals would make equal states look different. */
__attribute__((no_sanitize_address)) static void clear_fresh_locals(struct strand *strand,
                                                                    struct call_level *level)
{
    const struct guest *guest = strand->guest;
    const struct fresh_local *locals;
    size_t count =
        scopes_entered_at(&guest->native->image.scopes,
                          (uintptr_t)level->block - (uintptr_t)guest->copy->base, &locals);
    if (count == 0 || !thread_uses_new_rules(strand->thread))
        return;
    if (!level->base)
        level->base = stack_find_base(guest);
    for (size_t i = 0; level->base && i < count; i++)
        memset(level->base + locals[i].offset, 0, locals[i].size_bytes);
}

void poll_pass(struct strand *strand, const void *block, uintptr_t frame)
{
    struct poll_state *state = &strand->poll;
    spend_attention(state);
    while (state->levels.count > 0 && state->levels.items[state->levels.count - 1].frame < frame)
        state->levels.count--;
    if (state->levels.count == 0 || state->levels.items[state->levels.count - 1].frame != frame)
        *ARRAY_PUSH(state->levels) = (struct call_level){.frame = frame};
    struct call_level *level = &state->levels.items[state->levels.count - 1];
    bool is_backwards = (uintptr_t)block <= (uintptr_t)level->block;
    level->block = block;
    if (!strand->access.timed && poll_is_attentive(strand))
        clear_fresh_locals(strand, level);
    if (state->wants_name)
        name_state(strand);
    if (is_backwards)
        jump_back(strand, frame, block);
}

void poll_return(struct strand *strand, uintptr_t frame)
{
    struct poll_state *state = &strand->poll;
    while (state->levels.count > 0 && state->levels.items[state->levels.count - 1].frame <= frame)
        state->levels.count--;
    while (state->loops.count > 0 && state->loops.items[state->loops.count - 1].frame <= frame)
        state->loops.count--;
    note_depth(strand);
    state->wants_name = state->looks > 0 && !strand->access.timed;
}

/* ---- What the turns do ---- */

static void note_look(struct strand *strand, const void *pc, bool is_deliberate)
{
    strand->poll.looks += is_deliberate;
    strand->poll.wants_name |= is_deliberate && !strand->access.timed;
    strand->poll.last_look = pc;
    strand->stall.informed = true;
}

bool poll_read(struct strand *strand, const void *pc, const struct polled *location, enum look look)
{
    bool is_deliberate = look != LOOK_PLAIN || strand->access.all_exact;
    spend_attention(&strand->poll);
    note_look(strand, pc, is_deliberate);
    loop_note_read(strand->thread, location, !is_deliberate);
    return pace_read(strand, pc, location, look);
}

void poll_store(struct strand *strand, const void *bytes, uint64_t size_bytes)
{
    spend_attention(&strand->poll);
    uint64_t address = guest_address_of(strand->guest, bytes);
    bool is_shared = strand->access.private_shared || guest_mapping_of(strand->guest, bytes);
    if (is_shared && strand->access.all_exact && thread_uses_new_rules(strand->thread))
        loop_note_write(strand->thread);
    if ((uintptr_t)bytes < strand->stack_floor || (const uint8_t *)bytes >= strand->stack_top)
        loop_note_store(strand->thread, address, bytes, size_bytes);
    pace_write(strand, strand->guest->pe, address);
}

void poll_transfer(struct strand *strand, const struct transfer *transfer)
{
    bool fetches = transfer->kind != TRANSFER_PUT && transfer->local.bytes;
    uint64_t size_bytes = smaller(transfer->size_bytes, sizeof(uint64_t));
    loop_note_transfer(strand->thread, transfer);
    if (size_bytes == 0)
        return;
    if (fetches && transfer->local.address)
        poll_store(strand, transfer->local.bytes, transfer->size_bytes);
    if (fetches)
        note_look(strand, strand->call.pc, true);

    uint64_t value = fetches ? word_load(transfer->local.bytes, size_bytes) : 0;
    if (fetches &&
        (transfer->kind == TRANSFER_GET || atomic_only_reads(&transfer->atomic, value))) {
        pace_read(strand, strand->call.pc,
                  &(struct polled){transfer->peer, transfer->address, size_bytes, value, NULL},
                  LOOK_FETCH);
        return;
    }
    pace_write(strand, transfer->peer, transfer->address);
    if (fetches)
        pace_exchanged(strand, strand->call.pc, value);
}

void poll_exchange(struct strand *strand, const void *pc)
{
    note_look(strand, pc, true);
    loop_note_exchange(strand->thread);
}

void poll_progress(struct strand *strand)
{
    loop_note_progress(strand->thread);
    pace_forget(strand);
}

void poll_locked(struct strand *strand)
{
    strand->poll.locks_held++;
}

void poll_unlocked(struct strand *strand, const void *pc)
{
    strand->poll.locks_held--;
    strand->poll.unlocks++;
    strand->poll.last_look = strand->poll.last_look ? strand->poll.last_look : pc;
    pace_unlocked(strand, pc);
}

void poll_for_ever(struct strand *strand)
{
    access_flush(strand);
    thread_loop_for_ever(strand->thread, 0);
}
