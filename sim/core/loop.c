/* Judging a loop's turns by the rule in loop.h. */
#include "sim/core/journal.h"

#include "model/arithmetic.h"
#include "sim/core/lockstep.h"
#include "sim/core/world.h"

enum {
    /* Idle turns that take time are part of a timeline, so a timed run shows some. */
    IDLE_TURNS_SHOWN = 1000,
    TIMELESS_TURNS_BEFORE_REST = 100000,
    /* A chooser's run forgets what a loop has met rather than grow without end. */
    MOST_MET = 1 << 16,
    MOST_INNER_TURNS = 256,
    /* A long wait of n turns also takes n * n of these, so that time-outs strike. */
    LINGER_UNIT_NS = 1000000
};

/* A turn that has just ended. */
struct turn {
    struct loop_tally start;
    struct turn_reads reads;
    bool wrote, exchanged, drifted, timeless;
    bool awaits_fetch; /* it has started a non-blocking fetch, and no quiet since */
    bool is_idle;
    bool fools_itself; /* what it read has changed, but only by the thread's own doing */
    bool is_stuck;     /* it would be idle, but for a count that the loop itself does not look at */
};

/* A turn that only pays a machine's costs is as idle as one that takes no time. */
static uint64_t uncharged_ns(const struct thread *thread)
{
    return thread->world->now_ns - task_of(thread)->charged_ns;
}

static void start_turn(struct thread *thread, struct loop *loop)
{
    loop->start = journal_of(thread)->tally;
    loop->start.time_ns = uncharged_ns(thread);
}

static struct own_state take_state(struct thread *thread, struct loop *loop, uint64_t journal_state)
{
    struct own_state state = loop->own_state(thread, loop);
    if (state.whole == 0)
        return state;
    /* A turn that drops a key, or runs a plug-in, may leave the next one something else to find. */
    state.whole = mix_bits(state.whole + journal_state + mix_bits(thread->runtime->key_changes));
    digest_rename(task_of(thread), state.whole);
    return (struct own_state){state.whole, state.steering ? state.steering : state.whole};
}

void loop_name_state(struct thread *thread,
                     struct own_state (*own_state)(struct thread *thread, struct loop *loop))
{
    struct journal *journal = journal_of(thread);
    if (!thread->world->digesting)
        return;
    bool has_looked = journal->has_looked;
    uint64_t stored = journal_state(thread);
    journal->has_looked = has_looked;
    if (digest_recall_name(task_of(thread)))
        return;
    uint64_t whole = own_state(thread, NULL).whole;
    if (whole != 0)
        digest_rename(task_of(thread), mix_bits(whole + stored));
}

void loop_begin(struct thread *thread, struct loop *loop)
{
    struct journal *journal = journal_of(thread);
    bool has_looked = journal->has_looked;
    loop->id = mix_bits(++journal->loop_count);
    uint64_t state = journal_state(thread);
    if (loop->is_cheap || (has_looked && !thread_is_timed(thread) && thread_uses_new_rules(thread)))
        loop->state = take_state(thread, loop, state);
    loop->most_unfinished = journal_unfinished(thread);
    start_turn(thread, loop);
}

void loop_note_depth(struct thread *thread, size_t count)
{
    journal_of(thread)->known_loops = count;
}

size_t world_known_loops(struct world *world)
{
    size_t count = 0;
    for (int pe = 0; pe < world->settings->config.pes; pe++)
        for (struct task *task = world->hosts[pe].tasks; task; task = task->next)
            count += journal_of(&task->thread)->known_loops;
    return count;
}

/* Comparing states takes two turns in a row. Each failure doubles the distance to the next try. */
static bool is_worth_a_look(struct thread *thread, const struct loop *loop, const struct turn *turn)
{
    uint64_t turns = loop->same_reads;
    bool is_due = (turns & (turns - 1)) == 0 || ((turns - 1) & (turns - 2)) == 0;
    if (loop->is_cheap || loop->idle_turns > 0)
        return true;
    if (turn->reads.are_deliberate || turn->exchanged)
        return !thread_is_timed(thread) || (is_due && !turn->wrote);
    /* Most such loops only compute. */
    return turns >= (turn->reads.count > 0 ? 1 : 32) && is_due && !turn->wrote;
}

static struct turn review(struct thread *thread, struct loop *loop)
{
    struct journal *journal = journal_of(thread);
    const struct loop_tally *now = &journal->tally, *start = &loop->start;
    uint64_t stored = journal_state(thread);
    struct turn turn = {
        .start = *start,
        .reads = journal_reads(journal, start->accesses),
        .wrote = now->writes != start->writes,
        .exchanged = now->exchanges != start->exchanges,
        .drifted = now->drift != start->drift,
        .timeless = uncharged_ns(thread) == start->time_ns,
        .awaits_fetch = now->fetches != start->fetches && now->fetches != journal->quiet_at,
    };
    loop->poll_flags = now->calls != start->calls ? POLL_PROGRESS : 0;
    loop->same_reads = turn.reads.digest == loop->reads ? loop->same_reads + 1 : 0;
    loop->reads = turn.reads.digest;

    struct own_state before = loop->state;
    loop->state = is_worth_a_look(thread, loop, &turn) ? take_state(thread, loop, stored)
                                                       : (struct own_state){0};
    turn.is_stuck = turn.reads.are_known && !turn.wrote && before.whole != 0 &&
                    loop->state.steering == before.steering;
    turn.is_idle = turn.is_stuck && loop->state.whole == before.whole;
    return turn;
}

static void poll_reads(struct thread *thread, const struct loop *loop, const struct turn *turn,
                       unsigned flags)
{
    size_t count = turn->reads.count;
    if (loop->before_wait)
        loop->before_wait(thread);
    enum refresh refresh = turn->fools_itself                 ? REFRESH_OWN
                           : turn->is_idle || !turn->is_stuck ? REFRESH_STORED
                                                              : REFRESH_NONE;
    struct polled *reads = journal_list_reads(thread, turn->start.accesses, count, refresh);
    thread_poll(thread, reads, count, loop->poll_flags | flags);
    host_free(thread->host, reads, count * sizeof *reads);
}

/* A timed run shows one execution, and one in which a stuck thread is slow will do. */
static void judge_for_timed_run(struct thread *thread, struct loop *loop, const struct turn *turn)
{
    loop->timeless_turns = turn->timeless && !turn->is_stuck ? loop->timeless_turns + 1 : 0;
    if (turn->is_stuck && turn->timeless && turn->awaits_fetch) {
        /* What the loop waits for may be there already, and needs only time to arrive. */
        poll_reads(thread, loop, &(struct turn){0}, 0);
    } else if (turn->is_stuck) {
        if (turn->timeless || loop->idle_turns >= IDLE_TURNS_SHOWN || !thread_is_timed(thread))
            poll_reads(thread, loop, turn, POLL_CERTAIN);
        /* This loop ends only after a change, so the turns around it are not idle. */
        loop_note_write(thread);
    } else if (loop->may_rest && !loop->is_counted &&
               loop->timeless_turns == TIMELESS_TURNS_BEFORE_REST) {
        loop->timeless_turns = 0;
        poll_reads(thread, loop, turn, 0);
    }
}

/* ---- Under a chooser ---- */

static void set_output(struct thread *thread, uint64_t output)
{
    journal_of(thread)->tally.output = output;
    thread_settle_state(
        thread, STATE_NAME(STATE_THREADS, (uint64_t)1 << 32 | (uint32_t)thread->number), output);
}

void loop_note_output(struct thread *thread, const char *bytes, size_t size_bytes)
{
    if (!thread->world->digesting)
        return;
    uint64_t output = journal_of(thread)->tally.output;
    for (size_t i = 0; i < size_bytes; i++)
        output = digest_add(output, (uint8_t)bytes[i]);
    set_output(thread, output);
}

static bool has_met(struct thread *thread, const struct loop *loop, uint64_t digest)
{
    struct table *met = &journal_of(thread)->met;
    if (table_find(met, loop->id + digest))
        return true;
    if (met->count == MOST_MET)
        table_clear(thread->host, met, 0);
    table_insert(thread->host, met, loop->id + digest, met);
    return false;
}

/* Whether more turns like this one could lead to ever new states: of the thread, or of the run. */
static bool may_grow(struct thread *thread, struct loop *loop, const struct turn *turn)
{
    uint64_t unfinished = journal_unfinished(thread);
    bool piles_up = unfinished > loop->most_unfinished;
    loop->most_unfinished = larger(loop->most_unfinished, unfinished);
    return !has_met(thread, loop, loop->state.whole) || piles_up || turn->drifted;
}

static void stand_aside(struct thread *thread, struct loop *loop, const struct turn *turn)
{
    struct action *action = &task_of(thread)->action;
    if (loop->before_wait)
        loop->before_wait(thread);
    action->spin = (struct spin){.extra_turns = loop->extra_turns,
                                 .place = mix_bits(~(uint64_t)thread->site),
                                 .reads = turn->reads.digest,
                                 .is_stuck = turn->is_stuck && !turn->awaits_fetch};
    poll_reads(thread, loop, turn, 0);
    if (action->spin.lingers) {
        loop->linger_until = linger_end(loop->extra_turns);
        thread_compute(thread, loop->linger_until * loop->linger_until * LINGER_UNIT_NS);
    }
    action->spin = (struct spin){0};
}

/*
 * The C library may write, unseen, what the loop then reads. That looks like news, and the others
 * would never get a turn. But it is none if nobody else has moved for two turns.
 */
static void note_loneliness(struct thread *thread, struct loop *loop, struct turn *turn)
{
    uint64_t others_steps = world_step_index(thread->world) - task_of(thread)->step_count;
    bool is_alone = others_steps == loop->others_steps && turn->reads.places == loop->places;
    loop->lone_turns = is_alone ? loop->lone_turns + 1 : 0;
    loop->others_steps = others_steps;
    loop->places = turn->reads.places;
    turn->fools_itself = loop->lone_turns >= 2 && loop->same_reads == 0;
}

static void judge_for_chooser(struct thread *thread, struct loop *loop, struct turn *turn)
{
    note_loneliness(thread, loop, turn);
    /* A turn that only takes the next ticket is work, and one that undoes its addition is not. */
    bool looked =
        !loop->is_counted && (turn->reads.are_deliberate || (turn->exchanged && !turn->drifted));
    bool waits = looked && (has_met(thread, loop, turn->reads.digest) || turn->fools_itself);
    bool grows = looked && may_grow(thread, loop, turn);
    if (waits && journal_of(thread)->tally.output != turn->start.output)
        set_output(thread, turn->start.output);
    struct task *task = task_of(thread);
    uint64_t digest = task->digest;
    uint32_t step_count = task->step_count;
    if (turn->is_idle && !turn->awaits_fetch) {
        poll_reads(thread, loop, turn, POLL_CERTAIN);
        loop_note_write(thread);
    } else if ((waits || turn->is_stuck) && thread_uses_new_rules(thread)) {
        loop->extra_turns += waits && grows;
        stand_aside(thread, loop, turn);
    } else {
        judge_for_timed_run(thread, loop, turn);
    }
    /* What it has met depends on the way here. Where steps end, and its digest, must not. */
    if (looked && task->step_count == step_count && thread_uses_new_rules(thread)) {
        if (loop->before_wait)
            loop->before_wait(thread);
        digest_learn(thread->world, 0);
        task_wait(task, (struct wait){WAIT_POLL, NONE, NONE, .progress = loop->poll_flags != 0},
                  true);
    }
    task->digest = digest;
}

/* Nobody looks at the turns of a long wait, nor at those of a short loop within one. */
static bool lingers(struct thread *thread, struct loop *loop)
{
    struct journal *journal = journal_of(thread);
    if (loop->extra_turns < loop->linger_until) {
        thread->world->result.longest_linger = ++loop->extra_turns;
        journal->inner_turns = loop->extra_turns < loop->linger_until ? MOST_INNER_TURNS : 0;
    } else if (journal->inner_turns > 0) {
        journal->inner_turns--;
    } else {
        return false;
    }
    loop->state = (struct own_state){0};
    return true;
}

bool loop_end_turn(struct thread *thread, struct loop *loop)
{
    bool is_endless = false;
    if (!lingers(thread, loop)) {
        struct turn turn = review(thread, loop);
        if (lockstep_is_watching(thread->world))
            lockstep_note_turn(thread, loop, take_state(thread, loop, journal_state(thread)).whole);
        if (thread_is_timed(thread) && turn.wrote &&
            (turn.exchanged || turn.reads.are_deliberate) && !loop->is_counted)
            lockstep_note_retry(thread, loop);
        loop->idle_turns = turn.is_stuck ? loop->idle_turns + 1 : 0;
        if (turn.reads.count == 0 && !turn.exchanged)
            is_endless = turn.is_idle && (turn.timeless || loop->idle_turns >= IDLE_TURNS_SHOWN);
        else if (thread_is_timed(thread))
            judge_for_timed_run(thread, loop, &turn);
        else
            judge_for_chooser(thread, loop, &turn);
    }
    start_turn(thread, loop);
    return is_endless;
}
