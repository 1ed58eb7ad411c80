/*
 * Telling a loop that waits from a loop that works. Only one thread runs at a time and computing
 * takes no virtual time, so a loop that waits for another thread must be made to give way.
 *
 * A loop that touches nothing new is a suspect. If it comes back to the same instruction with the
 * same registers, stack and memory, it is certain to go round until someone writes what it reads.
 * If it only counts its turns, say, then after many of them it is allowed to wait a little.
 */
#include "model/arithmetic.h"
#include "sim/program/guest.h"
#include "sim/program/processor.h"

#include <stdlib.h>

enum {
    MAX_WATCHED = 4096,
    INDEX_SLOTS = 2 * MAX_WATCHED,
    PLACE_IN_CODE = -2, /* as the PE of an entry that stands for an instruction */
    ATTENTION_EVENTS = 1024,
    /* A loop whose turns take time harms nobody, and is only checked for being stuck. */
    PATIENCE_WITH_TIME = 1000,
    BUSY_FACTOR = 8,
    /* A loop of at most so many calls is looked for this often, and then charged so much a call. */
    BLIND_LOOP_CALLS = 16,
    BLIND_PERIOD_CALLS = 1024,
    BLIND_CALL_STEPS = 1000,
    /* Hashing the stack may cost about as much as hearing of one access per this many bytes. */
    STACK_BYTES_PER_EVENT = 512
};

/* After how many repeats to try a proof, and to wait without one. */
struct patience {
    uint64_t prove, first_wait, later_waits;
    uint64_t whatever_else; /* the same, in a loop that also does new things */
};

static const struct patience patience_timed[LOOK_COUNT] = {
    [LOOK_PLAIN] = {32, 1 << 15, 1 << 10, UINT64_MAX},
    [LOOK_FETCH] = {8, 1000, 100, 2000},
    [LOOK_TEST] = {1, 4, 4, 16},
};

static const struct patience patience_in_search[LOOK_COUNT] = {
    [LOOK_PLAIN] = {1, 256, 256, UINT64_MAX},
    [LOOK_FETCH] = {1, 12, 4, 64},
    [LOOK_TEST] = {1, 4, 4, 16},
};

struct watched {
    struct polled location; /* with the value that was last read */
    const void *bytes;      /* or NULL if it is remote */
    uint16_t slot;
    bool shared;
    bool unsteady;                /* it last changed by the strand's own hand */
    uint64_t read_at, written_at; /* by the detector's clock; 0 for never */
    uint64_t time_ns;             /* of the last read */
    uint64_t repeats;             /* since the last novelty */
    uint64_t idle_repeats;        /* those since which no time has passed */
};

/* ---- What the loop has touched ---- */

static void note_novelty(struct poll_state *state)
{
    state->novelty = state->clock;
    state->busy = false;
    state->library_calls_at_novelty = state->library_calls;
    state->anchor.pc = NULL;
}

static void forget_places(struct poll_state *state)
{
    while (state->seen.count > 0)
        state->index[state->seen.items[--state->seen.count].slot] = 0;
    note_novelty(state);
}

void poll_reset(struct strand *strand)
{
    forget_places(&strand->poll);
    strand->poll.fruitless = 0;
    strand->poll.favourite.hits = 0;
    strand->call.fetched_into = NULL;
}

void poll_disturb(struct strand *strand)
{
    strand->poll.anchor.pc = NULL;
    strand->poll.busy = true;
}

void poll_free(struct poll_state *state)
{
    free(state->seen.items);
    free(state->index);
    free(state->locations.items);
}

static bool same_place(const struct polled *a, const struct polled *b)
{
    return a->address == b->address && a->pe == b->pe && a->size_bytes == b->size_bytes;
}

static struct watched *hear_of(struct poll_state *state, const struct polled *location,
                               const void *bytes)
{
    state->clock++;
    if (state->attention > 0 && --state->attention == 0)
        state->anchor.pc = NULL;
    if (!state->index)
        state->index = alloc_zeroed(INDEX_SLOTS, sizeof *state->index);
    if (state->seen.count == MAX_WATCHED)
        forget_places(state);

    size_t slot = mix_bits(location->address + ((uint64_t)location->pe << 32)) % INDEX_SLOTS;
    for (; state->index[slot]; slot = (slot + 1) % INDEX_SLOTS)
        if (same_place(&state->seen.items[state->index[slot] - 1].location, location))
            return &state->seen.items[state->index[slot] - 1];
    struct watched *entry = ARRAY_PUSH(state->seen);
    *entry = (struct watched){.location = *location, .bytes = bytes, .slot = (uint16_t)slot};
    state->index[slot] = (uint16_t)state->seen.count;
    note_novelty(state);
    return entry;
}

void poll_write(struct strand *strand, const struct polled *location, const void *bytes)
{
    struct watched *entry = hear_of(&strand->poll, location, bytes);
    entry->written_at = strand->poll.clock;
    if (!bytes)
        poll_disturb(strand);
}

/* Returns false if the read is news. */
static bool count_repeat(struct strand *strand, struct watched *entry, uint64_t value)
{
    struct poll_state *state = &strand->poll;
    bool changed = entry->read_at == 0 || entry->location.value != value;
    entry->unsteady = changed && entry->read_at > 0 &&
                      entry->written_at >= smaller(entry->read_at, state->novelty);
    state->busy |= entry->unsteady;
    bool is_news = changed && !entry->unsteady;
    if (is_news)
        note_novelty(state);
    uint64_t now_ns = thread_now_ns(strand->thread);
    if (entry->read_at < state->novelty)
        entry->repeats = entry->idle_repeats = 0;
    else if (strand->access.timed && now_ns != entry->time_ns)
        entry->idle_repeats = 0;
    entry->repeats += !is_news;
    entry->idle_repeats += !is_news && (!strand->access.timed || now_ns == entry->time_ns);
    entry->location.value = value;
    entry->read_at = state->clock;
    entry->time_ns = now_ns;
    return !is_news;
}

/* ---- Waiting ---- */

static bool is_in_dead_frame(const struct strand *strand, const struct frame *frame,
                             const void *bytes)
{
    return (uintptr_t)bytes >= strand->stack_floor - SIMULATOR_STACK_BYTES &&
           (uintptr_t)bytes < (uintptr_t)frame->stack_pointer;
}

/* Lists what was read from `since` on. Returns false if the loop's own stores rule some out. */
static bool list_locations(struct strand *strand, uint64_t since)
{
    struct poll_state *state = &strand->poll;
    struct frame frame = {0};
    stack_find_frames(strand->guest, &frame, 1);
    bool complete = true;
    state->locations.count = 0;
    for (size_t i = 0; i < state->seen.count; i++) {
        const struct watched *entry = &state->seen.items[i];
        if (!entry->shared || entry->read_at < since ||
            is_in_dead_frame(strand, &frame, entry->bytes))
            continue;
        if (entry->unsteady ||
            (entry->written_at > entry->read_at && entry->bytes &&
             word_load(entry->bytes, entry->location.size_bytes) != entry->location.value))
            complete = false;
        else
            *ARRAY_PUSH(state->locations) = entry->location;
    }
    return complete;
}

static void wait_on(struct strand *strand, const void *pc, const struct polled *locations,
                    size_t count, unsigned flags)
{
    struct poll_state *state = &strand->poll;
    access_flush(strand);
    strand_set_site(strand, count > 0 ? state->last_look : pc);
    if (count == 0 && flags & POLL_CERTAIN)
        thread_loop_for_ever(strand->thread, flags);
    if (thread_poll(strand->thread, locations, count, flags)) {
        poll_reset(strand);
    } else {
        state->fruitless++;
        state->clock++;
        note_novelty(state);
    }
    /* The loop is known by now: its next turns need not fill the trace. */
    strand->access.exact_left = state->fruitless ? 0 : strand->access.exact_left;
}

void poll_for_ever(struct strand *strand)
{
    access_flush(strand);
    thread_loop_for_ever(strand->thread, 0);
}

static unsigned progress_since(const struct poll_state *state, uint64_t library_calls)
{
    return state->library_calls != library_calls ? POLL_PROGRESS : 0;
}

/* ---- Proof ---- */

/* The frames between the program's may be the simulator's, with the sanitizer's red zones. */
__attribute__((no_sanitize_address)) static uint64_t hash_stack(const uint8_t *from,
                                                                const uint8_t *to, uint64_t hash)
{
    for (const volatile uint64_t *word = (const void *)from; (const uint8_t *)(word + 1) <= to;
         word++)
        hash = mix_bits(hash + *word);
    return hash;
}

/* Everything that decides what the strand does next, but for what it reads. 0 if it is unknown. */
static uint64_t hash_state(struct strand *strand, uint64_t hidden_state, uint64_t *stack_bytes)
{
    const struct poll_state *state = &strand->poll;
    struct frame frame;
    if (!processor_can_prove() || stack_find_frames(strand->guest, &frame, 1) == 0)
        return 0;
    *stack_bytes = (uint64_t)(strand->stack_top - frame.stack_pointer);
    uint64_t hash = frame.registers_hash + (uintptr_t)frame.pc + hidden_state;
    for (size_t i = 0; i < state->seen.count; i++) {
        const struct watched *entry = &state->seen.items[i];
        if (entry->written_at > state->novelty && entry->bytes &&
            !is_in_dead_frame(strand, &frame, entry->bytes))
            hash = mix_bits(hash + word_load(entry->bytes, entry->location.size_bytes));
    }
    return hash_stack(frame.stack_pointer, strand->stack_top, hash) | 1;
}

static void set_anchor(struct strand *strand, const void *pc, const struct watched *entry)
{
    struct poll_state *state = &strand->poll;
    uint64_t stack_bytes = 0;
    state->anchor.hash = hash_state(strand, state->counted_calls, &stack_bytes);
    state->anchor.pc = state->anchor.hash ? pc : NULL;
    state->anchor.address = entry->location.address;
    state->anchor.clock = state->clock;
    state->anchor.library_calls = state->library_calls;
    state->anchor.locks_held = state->locks_held;
    /* Each failure doubles the distance to the next try. */
    state->next_probe = state->clock + (state->clock - state->novelty) / 2 +
                        (strand->access.timed ? stack_bytes / STACK_BYTES_PER_EVENT : 0);
    if (state->attention < ATTENTION_EVENTS)
        state->attention = ATTENTION_EVENTS;
}

/* Returns true if the loop was shown to repeat, and the strand has waited. */
static bool try_proof(struct strand *strand, const void *pc, const struct watched *entry,
                      bool may_anchor)
{
    struct poll_state *state = &strand->poll;
    if (state->anchor.pc == pc && state->anchor.address == entry->location.address) {
        uint64_t stack_bytes;
        state->anchor.pc = NULL;
        if (hash_state(strand, state->counted_calls, &stack_bytes) == state->anchor.hash &&
            list_locations(strand, state->anchor.clock)) {
            wait_on(strand, pc, state->locations.items, state->locations.count,
                    POLL_CERTAIN | progress_since(state, state->anchor.library_calls));
            return true;
        }
    }
    /* An anchor that was set before the loop began is never met again. */
    bool is_free =
        !state->anchor.pc || state->clock - state->anchor.clock >
                                 2 * (state->anchor.clock - state->novelty + state->seen.count);
    if (may_anchor && is_free && state->clock >= state->next_probe)
        set_anchor(strand, pc, entry);
    return false;
}

void poll_act(struct strand *strand, bool prints)
{
    struct poll_state *state = &strand->poll;
    bool is_blind =
        !state->blind.informed && state->counted_calls - state->blind.counted_calls <= prints;
    state->blind.informed = false;
    state->blind.counted_calls = state->counted_calls;
    state->blind.count = is_blind ? state->blind.count + 1 : 0;
    uint64_t phase = state->blind.count % BLIND_PERIOD_CALLS, stack_bytes = 0;
    if (state->blind.count < BLIND_PERIOD_CALLS || phase > BLIND_LOOP_CALLS ||
        (phase > 0 && !state->blind.hash))
        return;
    uint64_t hash = hash_state(strand, 0, &stack_bytes);
    if (phase == 0) {
        state->blind.hash = stack_bytes < STACK_BYTES_PER_EVENT * BLIND_PERIOD_CALLS ? hash : 0;
    } else if (hash == state->blind.hash) {
        state->blind.hash = 0;
        for (int step = 0; step < BLIND_PERIOD_CALLS * BLIND_CALL_STEPS; step++)
            thread_count_step(strand->thread);
    }
}

/* ---- Deciding ---- */

static const struct patience *patience_for(const struct strand *strand, enum look look)
{
    /* Waiting leaves a search incomplete, and a loop that does poll a plain load is a race. */
    static const struct patience with_race_check = {1, 1 << 19, 1 << 10, UINT64_MAX};
    if (strand->access.timed)
        return &patience_timed[look];
    return look == LOOK_PLAIN && !strand->access.all_exact ? &with_race_check
                                                           : &patience_in_search[look];
}

static bool judge_repeat(struct strand *strand, const void *pc, const struct watched *entry,
                         const struct patience *patience, bool may_guess)
{
    struct poll_state *state = &strand->poll;
    if (try_proof(strand, pc, entry,
                  entry->idle_repeats >= patience->prove || entry->repeats >= PATIENCE_WITH_TIME))
        return true;
    uint64_t limit = state->fruitless ? patience->later_waits : patience->first_wait;
    if (state->busy && !strand->access.timed && limit < PATIENCE_WITH_TIME)
        limit *= BUSY_FACTOR;
    if (!may_guess || entry->idle_repeats < limit)
        return false;
    list_locations(strand, state->novelty + 1);
    if (state->locations.count == 0) {
        state->clock++; /* so that this read is older than the novelty, and its count restarts */
        note_novelty(state);
        return false;
    }
    wait_on(strand, pc, state->locations.items, state->locations.count,
            progress_since(state, state->library_calls_at_novelty));
    return true;
}

/* For a loop that does real work between its looks. */
static bool judge_favourite(struct strand *strand, const void *pc, const struct polled *location,
                            enum look look)
{
    struct poll_state *state = &strand->poll;
    uint64_t now_ns = strand->access.timed ? thread_now_ns(strand->thread) : 0;
    bool same = same_place(&state->favourite.location, location);
    if (!same && state->favourite.hits > 0 && ++state->favourite.misses < MAX_WATCHED)
        return false;
    if (!same || state->favourite.location.value != location->value ||
        state->favourite.time_ns != now_ns)
        state->favourite.hits = 0;
    state->favourite.location = *location;
    state->favourite.time_ns = now_ns;
    state->favourite.misses = 0;
    if (++state->favourite.hits <
        patience_for(strand, look)->whatever_else * (state->busy ? BUSY_FACTOR : 1))
        return false;
    state->favourite.hits = 0;
    wait_on(strand, pc, location, 1,
            look == LOOK_TEST ? POLL_PROGRESS
                              : progress_since(state, state->library_calls_at_novelty));
    return true;
}

bool poll_read(struct strand *strand, const void *pc, const struct polled *location,
               const void *bytes, bool shared, enum look look)
{
    struct poll_state *state = &strand->poll;
    struct watched *entry = hear_of(state, location, bytes);
    /* Inside a lock that the loop keeps taking, waiting would keep the writer out. */
    bool may_guess = shared && !(state->locks_held > 0 && state->last_unlock > entry->read_at);
    entry->shared = shared;
    state->blind.informed = true;
    if (shared)
        state->last_look = pc;
    if (count_repeat(strand, entry, location->value) &&
        judge_repeat(strand, pc, entry, shared ? patience_for(strand, look) : &patience_timed[look],
                     may_guess))
        return true;
    return may_guess && look != LOOK_PLAIN && judge_favourite(strand, pc, location, look);
}

static void visit(struct strand *strand, const void *pc, const struct patience *patience,
                  bool may_guess)
{
    struct polled place = {.pe = PLACE_IN_CODE, .address = (uintptr_t)pc};
    struct watched *entry = hear_of(&strand->poll, &place, NULL);
    if (count_repeat(strand, entry, 0))
        judge_repeat(strand, pc, entry, patience, may_guess);
}

void poll_pass(struct strand *strand, const void *pc)
{
    visit(strand, pc, &patience_timed[LOOK_PLAIN], false);
}

void poll_try_again(struct strand *strand, const void *pc)
{
    struct polled place = {.pe = PLACE_IN_CODE, .address = (uintptr_t)pc};
    struct watched *entry = hear_of(&strand->poll, &place, NULL);
    poll_disturb(strand);
    if (count_repeat(strand, entry, 0) &&
        entry->idle_repeats >= patience_for(strand, LOOK_TEST)->first_wait)
        wait_on(strand, pc, NULL, 0, 0);
}

void poll_locked(struct strand *strand)
{
    strand->poll.locks_held++;
}

/* A loop that gives up a lock on each turn must wait here, where it does not hold it. */
void poll_unlocked(struct strand *strand, const void *pc)
{
    struct poll_state *state = &strand->poll;
    if (--state->locks_held < state->anchor.locks_held && state->anchor.pc) {
        state->anchor.pc = NULL;
        state->next_probe = 0;
    }
    state->last_unlock = ++state->clock;
    visit(strand, pc, patience_for(strand, LOOK_FETCH), true);
}
