/*
 * The event loop. It has no thread of its own: whichever thread stands still runs it, delivering
 * messages and running handlers, and passes the baton only when another thread must continue.
 */
#include "model/arithmetic.h"
#include "sim/core/fabric.h"
#include "sim/core/world.h"
#include "traces/support/text.h"

#include <stdlib.h>

/* How often to look at the interrupt flag and report progress. */
enum {
    CHECKPOINT_STEPS = 4096
};

static void offer_to_chooser(struct world *world, struct action *action, bool silent)
{
    action->cause = world->step_open ? world->step.index : NO_STEP;
    action->seen = action->deferred = false;
    if (action->kind != ACTION_THREAD) {
        action->agent = world->step_open ? world->step.agent : 0;
        action->digest = digest_learn(world, 0);
    }
    if (silent && !world->hosts[action->pe].may_crash)
        *ARRAY_PUSH(world->agenda.silent) = action;
    else
        agenda_add_option(&world->agenda, action);
}

inline void world_plan(struct world *world, struct action *action, bool silent)
{
    if (RARELY(world->chooser))
        offer_to_chooser(world, action, silent);
    else
        agenda_add_timed(&world->agenda, action);
}

void world_stop(struct world *world, enum run_end end)
{
    step_end(world);
    world->result.end = end;
    if (end == RUN_FAILED && world->result.findings.count > 0)
        world->result.findings.items[world->result.findings.count - 1].ended_run = true;
    world->result.cut_short = world->live_tasks > 0;
    if (world->result.cut_short)
        world->result.time_ns = world->now_ns;
    struct task *running = world->running;
    world->running = NULL;
    world->engine->pass(running->coroutine, world->home);
    abort();
}

void world_abort(struct world *world, enum status status, const char *format, ...)
{
    struct text message = {0};
    WITH_ARGUMENTS(format, text_vformat(&message, format, arguments));
    problem_set(world->problem, status, "%s", text_string(&message));
    text_free(&message);
    if (!world->running)
        exit((int)problem_report(world->problem));
    world_stop(world, RUN_ABANDONED);
}

__attribute__((cold)) static void pass_checkpoint(struct world *world)
{
    const struct run_options *options = world->options;
    uint64_t steps = world->result.steps;
    if (steps > world->settings->max_steps) {
        world->result.ran_out_of_steps = true;
        world->job->checks->on_step_limit(world);
        world_stop(world, RUN_FAILED);
    }
    if (options->interrupt && atomic_load(options->interrupt))
        world_stop(world, RUN_INTERRUPTED);
    if (options->on_progress)
        options->on_progress(options->progress_context, steps, world->now_ns);
    world->next_checkpoint =
        smaller(round_up(steps + 1, CHECKPOINT_STEPS), world->settings->max_steps + 1);
}

inline void world_count_step(struct world *world)
{
    if (++world->result.steps >= world->next_checkpoint)
        pass_checkpoint(world);
}

/* ---- Progress ---- */

static bool is_listening(const struct host *host)
{
    return !host->crashed &&
           (host->listening_tasks > 0 || host->world->settings->progress == PROGRESS_ASYNC);
}

void host_offer_progress(struct host *host)
{
    if (!host->needs_progress || !is_listening(host))
        return;
    host->needs_progress = false;
    runtime_progress(&host->runtime);
}

void host_want_progress(struct host *host)
{
    struct world *world = host->world;
    host->needs_progress = true;
    if (world->chooser) {
        /* Being handled later is the same as arriving later, which the chooser can arrange. */
        world_touch(world, host_pe(host), SPACE_LISTENING, 0, UINT64_MAX, TOUCH_READ);
        if (!is_listening(host))
            world_touch(world, host_pe(host), SPACE_INBOX, 0, 0, TOUCH_WRITE);
        host_offer_progress(host);
    } else if (is_listening(host) && !host->progress_planned) {
        host->progress_planned = true;
        host->progress = (struct action){ACTION_PROGRESS, host_pe(host), .due_ns = world->now_ns};
        world_plan(world, &host->progress, false);
    }
}

/* ---- Choosing ---- */

enum reluctance {
    WILLING,
    DEFERRED,
    PATIENT,
    STUCK,
    HELD
};

static enum reluctance reluctance_of(const struct action *action)
{
    if (action->held)
        return HELD;
    if (action->spin.is_aside && action->spin.is_stuck)
        return STUCK;
    return action_is_patient(action) ? PATIENT : action->deferred ? DEFERRED : WILLING;
}

size_t choice_natural(struct action *const *options, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count && reluctance_of(options[best]) > WILLING; i++)
        if (reluctance_of(options[i]) < reluctance_of(options[best]))
            best = i;
    return best;
}

/* Threads that are stuck could go round their loops, but that would never get them anywhere. */
static bool is_standstill(const struct agenda *agenda)
{
    for (size_t i = 0; i < agenda->options.count; i++)
        if (reluctance_of(agenda->options.items[i]) != STUCK)
            return false;
    return true;
}

/* A step needs its PE to be alive. That of a thread may also be the one that another's exit cuts
 * off. */
static void touch_life(struct world *world, const struct action *action)
{
    const struct host *host = &world->hosts[action->pe];
    if (host->may_crash)
        world_touch(world, action->pe, SPACE_ALIVE, 0, 0,
                    action->kind == ACTION_CRASH ? TOUCH_WRITE : TOUCH_READ);
    if (world->recording && action->kind == ACTION_THREAD && host->task_count > 1) {
        world_touch(world, action->pe, SPACE_ALIVE, 1, 1, TOUCH_READ);
        world->step_acted = host->may_crash;
    }
}

static struct choice ask_chooser(struct world *world)
{
    struct agenda *agenda = &world->agenda;
    step_end(world);
    struct choice choice = {agenda_take_silent(agenda), MOVE_TAKE};
    bool silent = choice.action != NULL;
    if (!silent && is_standstill(agenda))
        return choice;
    if (!silent) {
        choice = world->chooser->choose(world->chooser, world, agenda->options.items,
                                        agenda->options.count);
        if (!choice.action)
            world_stop(world, RUN_ABANDONED);
        if (choice.move == MOVE_LINGER) {
            choice.action->spin.lingers = true;
            choice.move = MOVE_TAKE;
        }
        for (size_t i = 0; choice.move == MOVE_TAKE && agenda->options.items[i] != choice.action;
             i++)
            agenda->options.items[i]->deferred |= !agenda->options.items[i]->held;
        if (choice.move == MOVE_TAKE || choice.move == MOVE_DROP)
            agenda_remove_option(agenda, choice.action);
    }
    step_begin(world, choice.action, silent);
    if (choice.move == MOVE_TAKE)
        touch_life(world, choice.action);
    return choice;
}

/* The only place where it is decided what happens next. No action means that nothing can. */
static inline struct choice choose(struct world *world)
{
    return RARELY(world->chooser)
               ? ask_chooser(world)
               : (struct choice){agenda_take_earliest(&world->agenda), MOVE_TAKE};
}

/* With nothing on its way, a thread that only seemed to poll has had nothing to wait for. */
static bool is_idle_nudge(const struct world *world, const struct action *action)
{
    if (action->kind != ACTION_NUDGE || world->agenda.deliveries.first || world->agenda.turns.first)
        return false;
    for (size_t i = 0; i < world->agenda.heap.count; i++) {
        const struct action *other = world->agenda.heap.items[i];
        if (other->kind != ACTION_NUDGE && !other->cancelled)
            return false;
    }
    return true;
}

/* Returns the task that is to continue, if the action is a thread's turn. */
static inline struct task *perform(struct world *world, struct action *action)
{
    if (action->kind == ACTION_DELIVER) {
        world->now_ns = larger(world->now_ns, action->due_ns);
        network_deliver(world, action);
        return NULL;
    }
    struct host *host = &world->hosts[action->pe];
    if (action->kind == ACTION_CRASH && world->live_tasks == 0)
        return NULL;
    if (!action->cancelled && !action->spin.is_aside && !is_idle_nudge(world, action))
        world->now_ns = larger(world->now_ns, action->due_ns);

    switch (action->kind) {
    case ACTION_THREAD: {
        struct task *task = CONTAINER_OF(action, struct task, action);
        return host->crashed || task->activity.state == TASK_DONE ? NULL : task;
    }
    case ACTION_PROGRESS:
        host->progress_planned = false;
        host_offer_progress(host);
        break;
    case ACTION_PACKET:
        world->result.steps--; /* a large message is no livelock */
        fabric_continue(world, action);
        break;
    case ACTION_CRASH:
        faults_crash(world, action);
        break;
    default:
        alarm_ring(world, CONTAINER_OF(action, struct alarm, action));
    }
    return NULL;
}

static void mark_cycle(struct world *world)
{
    world->result.is_cycle = world->has_cycle_start;
    if (world->result.is_cycle)
        world->job->checks->on_cycle(world);
    world->has_cycle_start = true;
    world_emit(world, &(struct event){EVENT_NOTE, .text = "the cycle starts here"}, 0, 0,
               (struct origin){0});
}

void world_schedule(struct task *task)
{
    struct world *world = task->thread.world;
    struct task *next = NULL;
    world->acting = NULL;
    while (!next) {
        world_count_step(world);
        struct choice choice = choose(world);
        if (!choice.action) {
            world->job->checks->on_standstill(world);
            world_exit(world);
        }
        if (choice.move == MOVE_TAKE)
            next = perform(world, choice.action);
        else if (choice.move == MOVE_MARK)
            mark_cycle(world);
        else
            network_sabotage(world, choice.action, choice.move);
    }
    world->acting = world->running = next;
    if (next != task)
        world->engine->pass(task->coroutine, next->coroutine);
}
