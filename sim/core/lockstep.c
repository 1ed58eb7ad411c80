#include "sim/core/lockstep.h"

#include "model/arithmetic.h"
#include "sim/core/network.h"

enum {
    FIRST_WATCH_TURNS = 2048, /* a power of two; another begins at each later one */
    MOST_PIECES = 256,
    MOST_EVENTS = 1 << 20, /* ends a watch whose loop has ended */
    ROUNDS = 3
};

#define WATCHED_EVENTS                                                                       \
    (EVENT_BIT(EVENT_CALL_BEGIN) | EVENT_BIT(EVENT_WAIT_BEGIN) | EVENT_BIT(EVENT_WAIT_END) | \
     EVENT_BIT(EVENT_MESSAGE_SENT) | EVENT_BIT(EVENT_MESSAGE_HANDLED) | EVENT_BIT(EVENT_STORE))

struct lockstep_piece {
    uint64_t events, states; /* digests */
    uint64_t start_ns, first_serial;
};

/* The last pieces, counted from 1, in which a PE's thread did these. */
struct lockstep_member {
    size_t acted, ended_turn;
};

struct lockstep {
    struct lock_step seen;
    struct world *world;
    size_t listener;
    struct lockstep_member *members;

    const struct thread *thread; /* whose loop cuts the pieces; NULL between watches */
    uint64_t loop_id, event_count;
    bool is_provable;
    struct lockstep_piece pieces[MOST_PIECES];
    size_t count; /* with the current one */
};

struct lock_step world_lock_step(const struct world *world)
{
    return world->lockstep ? world->lockstep->seen : (struct lock_step){0};
}

bool lockstep_is_watching(const struct world *world)
{
    return world->lockstep && world->lockstep->thread;
}

void lockstep_note_outside(struct world *world)
{
    if (world->lockstep)
        world->lockstep->is_provable = false;
}

/* ---- Watching ---- */

/* Between watches it must cost nothing. */
static void watch(struct lockstep *lockstep, const struct thread *thread)
{
    lockstep->thread = thread;
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        uint32_t *audience = &lockstep->world->audiences[kind];
        *audience &= ~(1U << lockstep->listener);
        if (thread && WATCHED_EVENTS & EVENT_BIT(kind))
            *audience |= 1U << lockstep->listener;
    }
}

static void add(struct lockstep *lockstep, uint64_t value)
{
    struct lockstep_piece *piece = &lockstep->pieces[lockstep->count - 1];
    piece->events = digest_add(piece->events, value);
}

static void add_bytes(struct lockstep *lockstep, const uint8_t *bytes, uint64_t size_bytes)
{
    lockstep->is_provable &= size_bytes <= STORE_SHOWN_BYTES;
    for (uint64_t i = 0; bytes && i < smaller(size_bytes, STORE_SHOWN_BYTES); i++)
        add(lockstep, bytes[i]);
}

/* Other channels than the network card's have queues and rings, which are not looked into. */
static void add_message(struct lockstep *lockstep, const struct message *message)
{
    lockstep->is_provable &= message->channel == CHANNEL_RDMA;
    add(lockstep, (uint64_t)message->dst << 8 | message->kind);
    add(lockstep, message->request.address);
    add(lockstep, message->request.atomic.operand);
    add(lockstep, message->request.atomic.compare);
    add_bytes(lockstep, message->payload, message->size_bytes);
}

static void hear(void *context, const struct event *event)
{
    struct lockstep *lockstep = context;
    add(lockstep, (uint64_t)event->pe << 8 | event->kind);
    add(lockstep, event->origin.site);
    add(lockstep, event->time_ns - lockstep->pieces[lockstep->count - 1].start_ns);
    if (event->kind == EVENT_STORE) {
        add(lockstep, (uint64_t)event->store.owner << 8 | (uint64_t)event->store.segment);
        add(lockstep, event->store.offset);
        add_bytes(lockstep, event->store.bytes, event->store.size_bytes);
    } else if (event->kind == EVENT_MESSAGE_SENT || event->kind == EVENT_MESSAGE_HANDLED) {
        add_message(lockstep, event->message);
    } else {
        lockstep->members[event->pe].acted = lockstep->count;
        /* Threads share what their own states leave out. */
        lockstep->is_provable &= lockstep->world->hosts[event->pe].task_count == 1;
    }
    if (++lockstep->event_count == MOST_EVENTS)
        watch(lockstep, NULL);
}

static void begin_piece(struct lockstep *lockstep)
{
    lockstep->pieces[lockstep->count++] = (struct lockstep_piece){
        .start_ns = lockstep->world->now_ns, .first_serial = lockstep->world->agenda.serial};
}

void lockstep_note_retry(struct thread *thread, struct loop *loop)
{
    struct world *world = thread->world;
    uint64_t turns = ++loop->retries;
    if (turns < FIRST_WATCH_TURNS || (turns & (turns - 1)) || world->settings->jitter_ns > 0 ||
        lockstep_is_watching(world))
        return;
    size_t members_bytes = (size_t)world->settings->config.pes * sizeof(struct lockstep_member);
    if (!world->lockstep) {
        world->lockstep = host_alloc(thread->host, sizeof *world->lockstep);
        world->lockstep->world = world;
        world->lockstep->listener = world->listener_count;
        world->lockstep->members = host_alloc(thread->host, members_bytes);
        world_listen(world, (struct listener){hear, world->lockstep, 0});
    }
    struct lockstep *lockstep = world->lockstep;
    memset(lockstep->members, 0, members_bytes);
    lockstep->seen = (struct lock_step){0};
    lockstep->loop_id = loop->id;
    lockstep->count = lockstep->event_count = 0;
    lockstep->is_provable = world->settings->faults.count == 0;
    begin_piece(lockstep);
    watch(lockstep, thread);
}

/* ---- Judging ---- */

/* Adds what is due, and when. Returns the serial number of the oldest. */
static uint64_t add_agenda(struct lockstep *lockstep)
{
    const struct agenda *agenda = &lockstep->world->agenda;
    uint64_t sum = 0, oldest = UINT64_MAX;
    for (size_t list = 0; list < agenda->heap.count + 2; list++) {
        const struct action *action = list == 0   ? agenda->deliveries.first
                                      : list == 1 ? agenda->turns.first
                                                  : agenda->heap.items[list - 2];
        for (; action; action = action->next) {
            if (action->cancelled)
                continue;
            sum += mix_bits(mix_bits((uint64_t)action->pe << 8 | action->kind) + action->due_ns -
                            lockstep->world->now_ns);
            oldest = smaller(oldest, agenda_serial_of(action));
        }
    }
    struct lockstep_piece *piece = &lockstep->pieces[lockstep->count - 1];
    piece->states = digest_add(piece->states, sum);
    return oldest;
}

static bool pieces_repeat(const struct lockstep *lockstep, size_t period, bool with_states)
{
    for (size_t i = lockstep->count - (ROUNDS - 1) * period; i < lockstep->count; i++) {
        const struct lockstep_piece *piece = &lockstep->pieces[i], *earlier = piece - period;
        if (piece->events != earlier->events || (with_states && piece->states != earlier->states))
            return false;
    }
    return true;
}

static struct lock_step judge_round(const struct lockstep *lockstep, size_t period,
                                    uint64_t oldest_serial)
{
    size_t before = lockstep->count - period;
    const struct lockstep_piece *first = &lockstep->pieces[before];
    struct lock_step step = {.period_ns = lockstep->world->now_ns - first->start_ns,
                             .is_endless = lockstep->is_provable &&
                                           oldest_serial >= first->first_serial &&
                                           pieces_repeat(lockstep, period, true)};
    for (int pe = 0; pe < lockstep->world->settings->config.pes; pe++) {
        const struct lockstep_member *member = &lockstep->members[pe];
        step.pes += member->acted > before;
        step.is_endless &= member->acted <= before || member->ended_turn > before;
    }
    return step;
}

void lockstep_note_turn(struct thread *thread, const struct loop *loop, uint64_t own_state)
{
    struct world *world = thread->world;
    struct lockstep *lockstep = world->lockstep;
    struct lockstep_piece *piece = &lockstep->pieces[lockstep->count - 1];
    piece->states = digest_add(piece->states, own_state + piece->events);
    if (own_state)
        lockstep->members[thread->pe].ended_turn = lockstep->count;
    if (thread != lockstep->thread || loop->id != lockstep->loop_id)
        return;

    add(lockstep, world->now_ns - piece->start_ns);
    uint64_t oldest_serial = add_agenda(lockstep);
    lockstep->seen = (struct lock_step){0};
    for (size_t period = 1; ROUNDS * period <= lockstep->count; period++) {
        if (!pieces_repeat(lockstep, period, false))
            continue;
        struct lock_step step = judge_round(lockstep, period, oldest_serial);
        if (step.pes < 2 || step.period_ns == 0)
            continue;
        if (step.is_endless || !lockstep->seen.pes)
            lockstep->seen = step;
        if (step.is_endless)
            world->job->checks->on_step_limit(world);
    }
    if (lockstep->count == MOST_PIECES)
        watch(lockstep, NULL);
    else
        begin_piece(lockstep);
}
