/*
 * The race check: happens-before, by the ordering rules of OpenSHMEM 1.6 and not by what this run's
 * transport and timing happened to do. This file and race_transfer.c turn events into
 * knowledge; shadow.c compares accesses.
 *
 *   quiet          the thread learns that the context's transfers so far are over
 *   pe_quiet       the same for those to and from one PE
 *   fence          later puts and atomics to a target come after the earlier ones to it
 *   atomic, flag   what the writer knew reaches whoever waits for, or fetches, that word
 *   collective     members learn what all knew on entering (in a broadcast, what the root knew;
 *                  in a scan, what those of lower rank knew)
 *   lock, thread   what was known at unlock, start or end reaches the next holder, child or joiner
 */
#include "model/arithmetic.h"
#include "sim/check/race_state.h"
#include "sim/core/allowance.h"

static struct race_thread *find_thread(struct race_checker *races, int pe, int number)
{
    struct race_thread *thread =
        table_obtain(races->host, &races->threads, pair_key(pe, (uint64_t)number), sizeof *thread);
    if (!thread->now.component) {
        thread->now = (struct stamp){clocks_new_component(&races->clocks), 1};
        clock_learn(&races->clocks, &thread->clock, thread->now);
    }
    thread->number = number;
    return races->last_threads[pe] = thread;
}

inline struct race_thread *races_thread(struct race_checker *races, int pe, int number)
{
    struct race_thread *last = races->last_threads[pe];
    return USUALLY(last && last->number == number) ? last : find_thread(races, pe, number);
}

static void move_on(struct race_checker *races, struct race_thread *thread)
{
    thread->now.value++;
    clock_learn(&races->clocks, &thread->clock, thread->now);
}

void races_pass_on(struct race_checker *races, struct race_thread *thread, struct clock *to)
{
    clock_join(&races->clocks, to, &thread->clock);
    move_on(races, thread);
}

static uint64_t lock_key(int owner, uint64_t name)
{
    return mix_bits(name) + (uint64_t)owner;
}

struct clock *races_lock_clock(struct race_checker *races, int owner, uint64_t name)
{
    return table_obtain(races->host, &races->locks, lock_key(owner, name), sizeof(struct clock));
}

static bool is_alone(const struct race_checker *races)
{
    return world_live_threads(races->world) <= world_settings(races->world)->config.pes;
}

/* Each stack has its own value of an address's upper half. */
static uint64_t stack_key(int pe, uint64_t address)
{
    return pair_key(pe, address >> 32);
}

inline void races_check(struct race_checker *races, const struct race_thread *thread,
                        const struct place *place, uint64_t size_bytes, struct record *record,
                        struct stamp fenced)
{
    uint64_t *depth = place->region == NONE && races->stack_depths.count > 0
                          ? table_find(&races->stack_depths, stack_key(place->owner, place->offset))
                          : NULL;
    if (depth)
        *depth = smaller(*depth, place->offset);
    if (races->has_own_transfers && record->use == USE_STORE)
        fenced = transfers_own_fence(races, record->pe);
    shadow_access(&races->shadow, place, size_bytes, record, &thread->clock, fenced,
                  is_alone(races));
}

static void on_access(struct race_checker *races, struct race_thread *thread,
                      const struct event *event)
{
    static const enum use uses[] = {
        [ACCESS_LOAD] = USE_LOAD,         [ACCESS_VOLATILE_LOAD] = USE_LOAD,
        [ACCESS_STORE] = USE_STORE,       [ACCESS_WAIT] = USE_WAIT,
        [ACCESS_LOCK] = USE_LOCK,         [ACCESS_ATOMIC_LOAD] = USE_LOAD,
        [ACCESS_ATOMIC_STORE] = USE_STORE};
    struct place place = {event->access.owner, event->access.segment, event->access.offset, NULL};
    struct record record = record_for(event, thread, uses[event->access.kind]);
    record.type = event->access.type;
    record.by_processor = event->access.kind >= ACCESS_ATOMIC_LOAD;
    const struct flag *flag =
        record.use == USE_WAIT
            ? table_find(&races->flags, flag_key(place.owner, place.region, place.offset))
            : NULL;
    /* To have seen an atomic of another type does not excuse the wait. */
    if (flag && !types_agree(flag->type, record.type))
        races_check(races, thread, &place, event->access.size_bytes, &record, (struct stamp){0});
    if (flag)
        flag_observe(races, flag, &place, &thread->clock, thread->now);
    if (!hints_note_access(races, thread, event, &place, &record))
        races_check(races, thread, &place, event->access.size_bytes, &record, (struct stamp){0});
}

/* ---- Synchronization ---- */

static void on_enter(struct race_checker *races, struct race_thread *thread,
                     const struct event *event)
{
    const struct group *group = event->collective.group;
    int root = event->collective.signature->root;
    bool all_hear_all = root == NONE && !event->collective.signature->is_scan;
    struct meeting *meeting =
        table_obtain(races->host, &races->meetings, collective_key(event), sizeof *meeting);
    if (meeting->members_left == 0) {
        meeting->members_left = group->size;
        /* Threads may be in several such calls at once, but epochs form one after another. */
        if (all_hear_all && group->size == world_settings(races->world)->config.pes &&
            races->epoch_absentees == 0) {
            meeting->epoch = ++races->last_epoch;
            races->epoch_absentees = group->size;
        }
    }
    operands_enter(races->operands, event, &thread->clock);
    if (meeting->epoch) {
        races->epoch_absentees--;
        clocks_add_to_epoch(&races->clocks, meeting->epoch, &thread->clock);
    } else if (all_hear_all || root == event->pe) {
        clock_join(&races->clocks, &meeting->clock, &thread->clock);
    }
    move_on(races, thread);
}

static void on_leave(struct race_checker *races, struct race_thread *thread,
                     const struct event *event)
{
    struct meeting *meeting = table_find(&races->meetings, collective_key(event));
    if (event->collective.signature->is_scan)
        operands_learn_from_lower_ranks(races->operands, event, &thread->clock);
    operands_leave(races->operands, event, &meeting->clock, thread->now, is_alone(races));
    if (meeting->epoch) {
        clock_restart(&races->clocks, &thread->clock, meeting->epoch);
        clock_learn(&races->clocks, &thread->clock, thread->now);
    } else {
        clock_join(&races->clocks, &thread->clock, &meeting->clock);
    }
    if (--meeting->members_left == 0) {
        clock_restart(&races->clocks, &meeting->clock, 0);
        host_free(races->host, table_remove(&races->meetings, collective_key(event)),
                  sizeof *meeting);
    }
}

static void on_relay(struct race_checker *races, const struct event *event)
{
    const struct clock *from = table_find(&races->locks, lock_key(event->pe, event->relay.from));
    if (!event->relay.from)
        clock_restart(&races->clocks, races_lock_clock(races, event->pe, event->relay.to), 0);
    else if (from)
        clock_join(&races->clocks, races_lock_clock(races, event->pe, event->relay.to), from);
}

/* ---- Activities that share a thread ---- */

static void on_resume(struct race_checker *races, struct race_thread *thread,
                      const struct event *event)
{
    struct clock *clock = table_remove(&races->suspended, lock_key(event->pe, event->sync.name));
    clock_restart(&races->clocks, &thread->clock, 0);
    thread->clock = *clock;
    host_free(races->host, clock, sizeof *clock);
    thread->now = (struct stamp){clocks_new_component(&races->clocks), 0};
    move_on(races, thread);
}

/* A stack is megabytes long, so only the part that has been in use since last time is searched. */
static void on_forget(struct race_checker *races, const struct event *event)
{
    uint64_t start = event->unused.address, end = start + event->unused.size_bytes;
    if (event->unused.is_stack) {
        uint64_t *depth = table_obtain(races->host, &races->stack_depths,
                                       stack_key(event->pe, start), sizeof *depth);
        start = larger(start, *depth);
        *depth = larger(end, *depth);
    }
    if (start < end)
        shadow_forget(&races->shadow, &(struct place){event->pe, NONE, start, NULL}, end - start);
}

/* ---- Listening ---- */

/* Whatever comes next, a store that was held back is checked first. */
static inline void hear_any(void *context, const struct event *event)
{
    struct race_checker *races = context;
    if (RARELY(races->held.thread))
        hints_check_held_store(races, event);
}

static void hear_landing(void *races, const struct event *event)
{
    hear_any(races, event);
    transfers_hear_landing(races, event);
}

static void hear_access(void *races, const struct event *event)
{
    hear_any(races, event);
    on_access(races, races_thread(races, event->pe, event->thread), event);
}

/* The thread does something other than access memory. */
static inline struct race_thread *hear_thread(struct race_checker *races, const struct event *event)
{
    hear_any(races, event);
    struct race_thread *thread = races_thread(races, event->pe, event->thread);
    thread->matched = (struct key_span){0};
    return thread;
}

static void hear_transfer(void *races, const struct event *event)
{
    transfers_hear_start(races, hear_thread(races, event), event);
}

static void hear_order(void *context, const struct event *event)
{
    struct race_checker *races = context;
    struct race_thread *thread = hear_thread(races, event);
    switch (event->kind) {
    case EVENT_FENCE:
        transfers_hear_fence(races, thread, event);
        break;
    case EVENT_QUIET:
        transfers_hear_quiet(races, thread, event);
        break;
    case EVENT_PEER_QUIET:
        transfers_hear_peer_quiet(races, thread, event);
        break;
    case EVENT_COLLECTIVE_ENTER:
        on_enter(races, thread, event);
        break;
    case EVENT_COLLECTIVE_LEAVE:
        on_leave(races, thread, event);
        break;
    case EVENT_OBJECT_FREED:
        operands_free(races->operands, event, &thread->clock);
        break;
    case EVENT_RELEASE:
        races_pass_on(races, thread, races_lock_clock(races, event->sync.owner, event->sync.name));
        break;
    case EVENT_ACQUIRE:
        clock_join(&races->clocks, &thread->clock,
                   races_lock_clock(races, event->sync.owner, event->sync.name));
        break;
    case EVENT_SUSPEND:
        races_pass_on(races, thread,
                      table_obtain(races->host, &races->suspended,
                                   lock_key(event->pe, event->sync.name), sizeof(struct clock)));
        break;
    case EVENT_RESUME:
        on_resume(races, thread, event);
        break;
    case EVENT_FORGET:
        on_forget(races, event);
        break;
    case EVENT_RELAY:
        on_relay(races, event);
        break;
    case EVENT_TURN:
        turns_hear(&races->turns, event, &thread->clock, thread->now);
        break;
    case EVENT_THREAD_START:
        races_pass_on(races, thread, &races_thread(races, event->pe, event->other.number)->clock);
        break;
    default:
        clock_join(&races->clocks, &thread->clock,
                   &races_thread(races, event->pe, event->other.number)->clock);
    }
}

void races_start(struct world *world)
{
    struct race_checker *races = host_alloc(world_host(world, 0), sizeof *races);
    races->world = world;
    races->host = races->clocks.host = world_host(world, 0);
    races->reporter = (struct race_reporter){.world = world, .shadow = &races->shadow};
    races->reader = (struct race_reader){.world = world};
    races->turns = (struct turn_checker){.world = world, .clocks = &races->clocks};
    races->shadow = (struct shadow){
        .omissions = world_omissions(world),
        .clocks = &races->clocks,
        .strict = world_settings(world)->races == RACES_STRICT,
        .lenient = world_settings(world)->races == RACES_LENIENT,
        .keeps_lines = world_settings(world)->races == RACES_LENIENT ||
                       allowances_may_cover(world_job(world), FINDING_RACE),
        .on_race = hints_hear_race,
        .listener = races,
        .lines = host_alloc(world_host(world, 0),
                            (size_t)world_settings(world)->config.pes * sizeof(struct table)),
    };
    races->last_threads = host_alloc(races->host, (size_t)world_settings(world)->config.pes *
                                                      sizeof(struct race_thread *));
    races->operands = operands_start(world, &races->shadow);
    uint64_t kinds = EVENT_BIT(EVENT_FENCE) | EVENT_BIT(EVENT_QUIET) | EVENT_BIT(EVENT_PEER_QUIET) |
                     EVENT_BIT(EVENT_COLLECTIVE_ENTER) | EVENT_BIT(EVENT_COLLECTIVE_LEAVE) |
                     EVENT_BIT(EVENT_RELEASE) | EVENT_BIT(EVENT_ACQUIRE) | EVENT_BIT(EVENT_RELAY) |
                     EVENT_BIT(EVENT_SUSPEND) | EVENT_BIT(EVENT_RESUME) | EVENT_BIT(EVENT_FORGET) |
                     EVENT_BIT(EVENT_TURN) | EVENT_BIT(EVENT_THREAD_START) |
                     EVENT_BIT(EVENT_THREAD_JOIN) | EVENT_BIT(EVENT_OBJECT_FREED);
    world_listen(world, (struct listener){hear_order, races, kinds});
    world_listen(world, (struct listener){hear_transfer, races, EVENT_BIT(EVENT_TRANSFER)});
    world_listen(world, (struct listener){hear_landing, races, EVENT_BIT(EVENT_PERFORMED)});
    world_listen(world, (struct listener){hear_access, races, EVENT_BIT(EVENT_ACCESS)});
    world_listen(world, (struct listener){hear_any, races, EVENT_BIT(EVENT_STORED)});
    world_add_digest(world, races_digest, races);
}
