/*
 * A collective uses a member's array from the entry of its opener (model/operand.h) until that
 * member leaves. So any other access must be over for each opener as it enters, or else come after
 * the member has left. The first is checked here, against what the members knew on entering. For
 * the second, the use goes into the shadow like any access.
 */
#include "sim/check/operands.h"

#include "model/arithmetic.h"
#include "model/collective.h"
#include "model/operand.h"
#include "sim/check/operand_report.h"

/* An access that waits to be judged, since a member that matters has yet to enter. */
struct suspect {
    struct record access, use;
    struct place place;
    struct suspect *next;
};

/* A member's entry into a call. */
struct entry {
    bool made;
    struct clock clock;
};

/* What all members learnt from one call. */
struct meeting_lesson {
    uint64_t call_key;
    struct clock clock;
};

struct open_collective {
    struct group group;
    int root, entered_count, left_count;
    bool over_set;
    uint32_t oldest_epoch;        /* among the entries so far */
    struct meeting_lesson shared; /* that all of them had; or an empty clock */
    struct suspect *suspects;
    struct entry entries[]; /* by rank */
};

/* A PE's last call in a group. */
struct collective_turn {
    struct origin origin;
    int thread, inside_count;
    struct stamp left;
};

struct operand_checker {
    struct host *host; /* for memory */
    struct shadow *shadow;
    struct shadow ordinary; /* says where the other races go */
    struct operand_reporter reporter;
    struct table calls, turns, lessons;

    /* The use that is being added to the shadow. */
    struct open_collective *call;
    enum opener opener;
    struct record cleared; /* the last access that was over in time: neighbours are mostly alike */
};

static size_t bytes_of_call(const struct group *group)
{
    return sizeof(struct open_collective) + (size_t)group->size * sizeof(struct entry);
}

static bool same_stamp(struct stamp a, struct stamp b)
{
    return a.component == b.component && a.value == b.value;
}

/* ---- Accesses that came first in this run ---- */

/* Whether the access was made by a member that had been in the call already. */
static bool follows_call(const struct operand_checker *checker, const struct open_collective *call,
                         const struct record *access, const struct record *use)
{
    int rank = group_rank_of(&call->group, access->pe);
    return rank != NONE && access->pe != use->pe && call->entries[rank].made &&
           !clock_knows(checker->shadow->clocks, &call->entries[rank].clock, access->issued);
}

/* Reports the suspect unless it was over for the members from `first` up to `end`. */
static bool judge(struct operand_checker *checker, const struct open_collective *call,
                  const struct suspect *suspect, int first, int end)
{
    const struct clocks *clocks = checker->shadow->clocks;
    const struct record *access = &suspect->access;
    struct unready unready = {.opener = NONE, .announced = true, .over_set = call->over_set};
    for (int rank = first; rank < end && unready.announced; rank++) {
        if (record_is_over(clocks, access, &call->entries[rank].clock))
            continue;
        unready.opener = group_pe_at(&call->group, rank);
        unready.announced = clock_knows(clocks, &call->entries[rank].clock, access->issued);
    }
    if (unready.opener == NONE)
        return true;
    unready.by_member = group_rank_of(&call->group, access->pe) != NONE;
    if (follows_call(checker, call, access, &suspect->use))
        operand_report_in_use(&checker->reporter, &suspect->use, access, &suspect->place);
    else
        operand_report_unready(&checker->reporter, &suspect->use, access, &suspect->place,
                               &unready);
    return false;
}

static bool is_excused(const struct operand_checker *checker, const struct record *access,
                       const struct record *use)
{
    const struct record *cleared = &checker->cleared;
    const struct open_collective *call = checker->call;
    const struct clock *own_entry = &call->entries[group_rank_of(&call->group, use->pe)].clock;
    bool same_series = use->domain && record_is_operand(access) && access->domain == use->domain &&
                       clock_knows(checker->shadow->clocks, own_entry, access->issued);
    bool same_call = record_is_operand(access) && same_stamp(access->issued, use->issued);
    return same_series || same_call ||
           (same_stamp(access->issued, cleared->issued) && access->context == cleared->context &&
            access->serial == cleared->serial);
}

static void examine(struct operand_checker *checker, struct suspect suspect)
{
    struct open_collective *call = checker->call;
    if (is_excused(checker, &suspect.access, &suspect.use))
        return;
    int first = 0, end = call->group.size;
    if (checker->opener != OPENER_ANY) {
        first = group_rank_of(&call->group,
                              checker->opener == OPENER_ROOT ? call->root : suspect.use.pe);
        end = first + 1;
    } else if (call->entered_count < call->group.size) {
        suspect.next = call->suspects;
        call->suspects = host_alloc(checker->host, sizeof suspect);
        *call->suspects = suspect;
        return;
    }
    if (judge(checker, call, &suspect, first, end))
        checker->cleared = suspect.access;
}

static void on_race(void *context, const struct record *earlier, const struct record *later,
                    const struct clock *clock, const struct place *place)
{
    struct operand_checker *checker = context;
    if (record_is_operand(later))
        examine(checker, (struct suspect){*earlier, *later, *place, NULL});
    else if (record_is_operand(earlier))
        operand_report_in_use(&checker->reporter, earlier, later, place);
    else
        checker->ordinary.on_race(checker->ordinary.listener, earlier, later, clock, place);
}

/* ---- Entering and leaving ---- */

static struct collective_turn *turn_of(struct operand_checker *checker, const struct event *event)
{
    uint64_t key = mix_bits(event->collective.group->id) + (uint64_t)event->pe;
    return table_obtain(checker->host, &checker->turns, key, sizeof(struct collective_turn));
}

/* The last that a thread had with these members. */
static struct meeting_lesson *lesson_of(struct operand_checker *checker, const struct event *event)
{
    uint64_t key = members_key(event->collective.group) +
                   ((uint64_t)event->thread << 32 | (uint64_t)event->pe);
    return table_obtain(checker->host, &checker->lessons, key, sizeof(struct meeting_lesson));
}

static void set_lesson(struct clocks *clocks, struct meeting_lesson *lesson, uint64_t call_key,
                       const struct clock *clock)
{
    lesson->call_key = call_key;
    clock_restart(clocks, &lesson->clock, 0);
    clock_join(clocks, &lesson->clock, clock);
}

static void take_turn(struct operand_checker *checker, const struct event *event,
                      const struct clock *clock)
{
    struct collective_turn *turn = turn_of(checker, event);
    if (turn->inside_count > 0 || (turn->thread != event->thread && turn->left.component &&
                                   !clock_knows(checker->shadow->clocks, clock, turn->left)))
        operand_report_threads(&checker->reporter, event, turn->thread, turn->origin.site);
    turn->origin = event->origin;
    turn->thread = event->thread;
    turn->inside_count++;
}

void operands_enter(struct operand_checker *checker, const struct event *event,
                    const struct clock *clock)
{
    const struct group *group = event->collective.group;
    const struct signature *signature = event->collective.signature;
    take_turn(checker, event, clock);
    if (!signature->operands)
        return;

    struct open_collective *call =
        table_obtain(checker->host, &checker->calls, collective_key(event), bytes_of_call(group));
    const struct meeting_lesson *lesson = lesson_of(checker, event);
    if (call->entered_count++ == 0) {
        set_lesson(checker->shadow->clocks, &call->shared, lesson->call_key, &lesson->clock);
        call->group = *group;
        call->root = signature->root;
        call->over_set = signature_is_of_set(signature);
        call->oldest_epoch = clock->epoch;
    }
    if (call->shared.call_key != lesson->call_key)
        clock_restart(checker->shadow->clocks, &call->shared.clock, 0);
    call->oldest_epoch = (uint32_t)smaller(call->oldest_epoch, clock->epoch);
    struct entry *entry = &call->entries[group_rank_of(group, event->pe)];
    entry->made = true;
    clock_join(checker->shadow->clocks, &entry->clock, clock);

    while (call->entered_count == group->size && call->suspects) {
        struct suspect *suspect = call->suspects;
        call->suspects = suspect->next;
        judge(checker, call, suspect, 0, group->size);
        host_free(checker->host, suspect, sizeof *suspect);
    }
}

static void use_operand(struct operand_checker *checker, const struct operand *operand,
                        const struct record *use, bool alone)
{
    /* What every opener knew settles most accesses at once. The shadow passes on the others. */
    const struct open_collective *call = checker->call;
    struct clock common = {0};
    if (call->entered_count == call->group.size || operand->opener != OPENER_ANY) {
        common = call->shared.clock;
        common.epoch = call->oldest_epoch;
    }

    checker->opener = operand->opener;
    checker->cleared = (struct record){0};
    struct place place = operand->place;
    struct record piece = *use;
    for (uint64_t i = 0; i < operand->piece_count; i++, place.offset += operand->stride_bytes)
        shadow_access(checker->shadow, &place, operand->piece_bytes, &piece, &common,
                      (struct stamp){0}, alone);
}

/* One number for the uses that may follow each other at once; 0 if none may. */
static int series_of(const struct operand *operand, const struct group *group)
{
    uint64_t layout = mix_bits(mix_bits(operand->place.offset) + operand->piece_bytes);
    uint64_t series = mix_bits(members_key(group) + layout + (uint64_t)operand->series);
    return operand->series ? (int)(series >> 33 | 1) : 0;
}

static void close_call(struct operand_checker *checker, const struct event *event)
{
    struct open_collective *call = table_remove(&checker->calls, collective_key(event));
    for (int rank = 0; rank < call->group.size; rank++)
        clock_restart(checker->shadow->clocks, &call->entries[rank].clock, 0);
    clock_restart(checker->shadow->clocks, &call->shared.clock, 0);
    host_free(checker->host, call, bytes_of_call(&call->group));
}

void operands_learn_from_lower_ranks(struct operand_checker *checker, const struct event *event,
                                     struct clock *clock)
{
    const struct open_collective *call = table_find(&checker->calls, collective_key(event));
    for (int rank = group_rank_of(&call->group, event->pe); rank-- > 0;)
        clock_join(checker->shadow->clocks, clock, &call->entries[rank].clock);
}

void operands_leave(struct operand_checker *checker, const struct event *event,
                    const struct clock *learnt, struct stamp now, bool alone)
{
    set_lesson(checker->shadow->clocks, lesson_of(checker, event), collective_key(event), learnt);
    struct collective_turn *turn = turn_of(checker, event);
    turn->inside_count--;
    turn->left = now;
    const struct operand *operands = event->collective.signature->operands;
    if (!operands)
        return;

    struct open_collective *call = checker->call =
        table_find(&checker->calls, collective_key(event));
    for (int role = 0; role < OPERAND_COUNT; role++) {
        struct record use = {.use = role == OPERAND_SOURCE ? USE_SOURCE : USE_RESULT,
                             .type = operand_names[role],
                             .pe = event->pe,
                             .thread = event->thread,
                             .site = event->origin.site,
                             .issued = now};
        use.domain = series_of(&operands[role], event->collective.group);
        if (operands[role].opener != OPENER_NOBODY)
            use_operand(checker, &operands[role], &use, alone);
    }
    if (++call->left_count == call->group.size)
        close_call(checker, event);
}

/* ---- Freeing ---- */

struct freeing {
    struct operand_checker *checker;
    const struct event *event;
    const struct clock *clock;
};

static void check_pending(void *context, const struct record *access, const struct place *place)
{
    struct freeing *freeing = context;
    struct operand_checker *checker = freeing->checker;
    if (access->context && !record_is_over(checker->shadow->clocks, access, freeing->clock))
        operand_report_pending(&checker->reporter, freeing->event, access, place);
}

void operands_free(struct operand_checker *checker, const struct event *event,
                   const struct clock *clock)
{
    struct place block = {event->pe, event->object.segment, event->object.offset, NULL};
    shadow_visit(checker->shadow, &block, event->object.size_bytes, check_pending,
                 &(struct freeing){checker, event, clock});
}

/* ---- For a search ---- */

void operands_add_knowledge(const struct operand_checker *checker, struct knowledge *knowledge)
{
    const struct table *calls = &checker->calls, *turns = &checker->turns;
    for (uint32_t i = 0; i < calls->capacity; i++) {
        const struct open_collective *call = calls->slots[i].value;
        for (int rank = 0; call && rank < call->group.size; rank++)
            if (call->entries[rank].made)
                knowledge_add_holder(knowledge, mix_bits(calls->slots[i].key) + (uint64_t)rank,
                                     &call->entries[rank].clock, true);
    }
    const struct open_collective *call;
    for (uint32_t at = 0; (call = table_next(calls, &at));)
        for (const struct suspect *suspect = call->suspects; suspect; suspect = suspect->next)
            knowledge_add_record(knowledge, mix_bits(suspect->place.offset) + suspect->use.site,
                                 &suspect->access);
    for (uint32_t i = 0; i < turns->capacity; i++) {
        const struct collective_turn *turn = turns->slots[i].value;
        if (turn && thread_next(pe_view(checker->reporter.world, turn->origin.pe).threads))
            knowledge_add_stamp(knowledge, mix_bits(turns->slots[i].key) + (uint64_t)turn->thread,
                                turn->left);
    }
}

struct operand_checker *operands_start(struct world *world, struct shadow *shadow)
{
    struct host *host = shadow->clocks->host;
    struct operand_checker *checker = host_alloc(host, sizeof *checker);
    *checker = (struct operand_checker){host, shadow, *shadow, .reporter = {.world = world}};
    shadow->on_race = on_race;
    shadow->listener = checker;
    return checker;
}
