/*
 * A guess, for loops that are not idle: a thread that keeps reading the same value at one instant
 * is probably waiting, so it gives way for a while. That only picks one of the legal executions. In
 * a search it is a last resort, for waits that are no loops, and leaves the verdict bounded.
 */
#include "sim/program/watch/watch.h"

enum {
    MOST_PLACES = 4096,
    IN_CODE = -2 /* as the PE of a place that stands for an instruction */
};

/* After how many repeats of a read the thread gives way. */
struct patience {
    uint64_t first, later; /* if it has touched nothing new in between */
    uint64_t working;      /* if it has */
};

/* Programs can count their turns, so these stay as they were first released. */
static const struct patience in_timed_run[LOOK_COUNT] = {
    [LOOK_PLAIN] = {1 << 15, 1 << 10, UINT64_MAX},
    [LOOK_WAIT] = {1 << 15, 1 << 10, UINT64_MAX},
    [LOOK_FETCH] = {1008, 100, 16000},
    [LOOK_TEST] = {5, 4, 128},
};

/* The first release's tokens count the steps that these give. */
static const struct patience under_old_rules[LOOK_COUNT] = {
    [LOOK_PLAIN] = {1 << 19, 1 << 10, UINT64_MAX},
    [LOOK_WAIT] = {256, 256, UINT64_MAX},
    [LOOK_FETCH] = {12, 4, 512},
    [LOOK_TEST] = {4, 4, 128},
};

static const struct patience in_search = {256, 256, 256};

struct known_place {
    struct polled location; /* with the value that was last read; its size is 0 until then */
    bool is_own;            /* the thread has written it, at some time */
    bool is_written;        /* and since it last read it */
    bool is_steady;
    uint64_t news, unlocks, calls, time_ns; /* at the last read */
    uint64_t repeats, quiet_repeats;
};

void pace_forget(struct strand *strand)
{
    table_clear(strand->thread->host, &strand->pace.places, sizeof(struct known_place));
    strand->pace.fruitless = false;
}

static struct known_place *place_at(struct strand *strand, int pe, uint64_t address)
{
    struct pace_state *state = &strand->pace;
    if (state->places.count == MOST_PLACES)
        pace_forget(strand);
    uint32_t count = state->places.count;
    struct known_place *place = table_obtain(strand->thread->host, &state->places,
                                             mix_bits(address) + (uint64_t)pe, sizeof *place);
    state->news += state->places.count != count;
    return place;
}

void pace_write(struct strand *strand, int pe, uint64_t address)
{
    struct known_place *place = place_at(strand, pe, address);
    place->is_own = place->is_written = true;
}

/* What the thread changes by itself is neither news, nor worth waiting for. */
static void count_read(struct strand *strand, struct known_place *place, const struct polled *read,
                       enum look look)
{
    struct pace_state *state = &strand->pace;
    uint64_t now_ns = strand->access.timed ? thread_now_ns(strand->thread) : 0;
    bool is_same = place->location.size_bytes > 0 && place->location.value == read->value;
    bool is_repeat =
        is_same && now_ns - place->time_ns < (look == LOOK_TEST ? work_instant_ns(strand) : 1);
    state->news += !is_same && !place->is_own;
    *place = (struct known_place){
        .location = *read,
        .is_own = place->is_own,
        .is_steady = is_same || !place->is_own,
        .news = state->news,
        .unlocks = strand->poll.unlocks,
        .calls = state->calls,
        .time_ns = now_ns,
        .repeats = is_repeat ? place->repeats + 1 : 0,
        .quiet_repeats = is_repeat ? place->quiet_repeats * (place->news == state->news) + 1 : 0,
    };
}

static bool has_run_out(const struct strand *strand, const struct known_place *place,
                        const struct patience *patience)
{
    return place->repeats >= patience->working ||
           place->quiet_repeats >= (strand->pace.fruitless ? patience->later : patience->first);
}

static bool is_impatient(struct strand *strand, const struct known_place *place, enum look look)
{
    if (!has_run_out(strand, place,
                     strand->access.timed ? &in_timed_run[look] : &under_old_rules[look]))
        return false;
    return strand->access.timed || !thread_uses_new_rules(strand->thread) ||
           has_run_out(strand, place, &in_search);
}

/* Waits for a change in what was read since the last news. */
static void give_way(struct strand *strand, const void *pc, unsigned flags)
{
    struct pace_state *state = &strand->pace;
    struct host *host = strand->thread->host;
    size_t room_bytes = state->places.count * sizeof(struct polled), count = 0;
    struct polled *locations = host_alloc(host, room_bytes);
    uint32_t cursor = 0;
    for (struct known_place *place; (place = table_next(&state->places, &cursor));) {
        if (place->news == state->news && place->is_steady && !place->is_written &&
            place->location.pe != IN_CODE)
            locations[count++] = place->location;
        place->repeats = place->quiet_repeats = 0;
    }
    access_flush(strand);
    strand_set_site(strand, pc);
    work_pay(strand);
    if (thread_poll(strand->thread, locations, count, flags | POLL_GUESSED))
        pace_forget(strand);
    else
        state->fruitless = true;
    host_free(host, locations, room_bytes);
    /* The loop is known by now: its next turns need not fill the trace. */
    if (state->fruitless)
        strand->access.exact_left = 0;
}

bool pace_read(struct strand *strand, const void *pc, const struct polled *read, enum look look)
{
    struct known_place *place = place_at(strand, read->pe, read->address);
    /* Inside a lock that the loop keeps taking, waiting would keep the writer out. */
    bool may_wait = strand->poll.locks_held == 0 || place->unlocks == strand->poll.unlocks;
    bool has_called = place->calls != strand->pace.calls;
    bool was_same = place->location.size_bytes > 0 && place->location.value == read->value;
    count_read(strand, place, read, look);
    if (look == LOOK_TEST || (look == LOOK_FETCH && was_same))
        poll_attend(strand, TURN_EVENTS);
    if (!may_wait || !is_impatient(strand, place, look))
        return false;
    /* Where work takes time, paying for it lets the others on, and a wrong guess would add time. */
    if (strand->access.work_per_us > 0 && look != LOOK_TEST) {
        place->repeats = place->quiet_repeats = 0;
        strand_set_site(strand, pc);
        return work_pay(strand);
    }
    give_way(strand, pc, has_called ? POLL_PROGRESS : 0);
    return true;
}

static void visit(struct strand *strand, const void *pc, enum look look)
{
    pace_read(strand, pc, &(struct polled){IN_CODE, (uintptr_t)pc, .size_bytes = 1}, look);
}

/* A loop that gives up a lock on each turn must wait here, where it does not hold it. */
void pace_unlocked(struct strand *strand, const void *pc)
{
    visit(strand, pc, LOOK_FETCH);
}

/* An atomic that changes its word, but keeps fetching the same, is being undone and retried. */
void pace_exchanged(struct strand *strand, const void *pc, uint64_t fetched)
{
    if (!strand->access.timed)
        return;
    pace_write(strand, IN_CODE, (uintptr_t)pc);
    pace_read(strand, pc, &(struct polled){IN_CODE, (uintptr_t)pc, sizeof fetched, fetched, NULL},
              LOOK_WAIT);
}

void pace_try_again(struct strand *strand, const void *pc)
{
    visit(strand, pc, LOOK_TEST);
}
