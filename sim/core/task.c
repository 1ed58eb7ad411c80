/* The life of a simulated thread: starting, standing still, going on, and ending. */
#include "model/arithmetic.h"
#include "sim/core/work.h"
#include "sim/core/world.h"

#include <assert.h>
#include <stdlib.h>

struct task *host_task(const struct host *host)
{
    assert(host->world->acting && !host->world->handler);
    return host->world->acting;
}

int host_thread(struct host *host)
{
    return host_task(host)->thread.number;
}

static void name_turn(struct task *task)
{
    const struct thread *thread = &task->thread;
    task->action.name = mix_bits(mix_bits((uint64_t)thread->pe << 32 | (uint32_t)thread->number) +
                                 task->step_count);
}

static inline void plan_turn(struct task *task, uint64_t due_ns, bool silent)
{
    struct thread *thread = &task->thread;
    task->activity.state = TASK_READY;
    task->action.due_ns = larger(due_ns, thread->host->busy_until_ns);
    if (RARELY(thread->world->chooser))
        name_turn(task);
    world_plan(thread->world, &task->action, silent);
}

/* Among those that stand aside, whoever has had the fewest steps comes first. */
void task_stand_aside(struct task *task)
{
    task->action.spin.is_aside = true;
    task->action.due_ns = MAX_TIME_NS + task->step_count;
    name_turn(task);
    world_plan(task->thread.world, &task->action, false);
}

inline void task_wake(struct task *task)
{
    struct world *world = task->thread.world;
    struct action *action = &task->action;
    uint32_t cause = action->cause;
    if (task->activity.state != TASK_BLOCKED)
        return;
    if (RARELY(action->spin.is_aside))
        agenda_remove_option(&world->agenda, action);
    plan_turn(task, world->now_ns, task->activity.wait.silent);
    /* One that stood aside could have gone on without this. */
    if (RARELY(action->spin.is_aside))
        action->cause = cause;
    action->spin.is_aside = false;
}

static inline void take_turn(struct task *task)
{
    struct world *world = task->thread.world;
    struct program *program = world->job->program;
    task->thread.host->listening_tasks -= task->listening;
    if (RARELY(world->chooser)) {
        task->activity.state = TASK_READY;
        task->action.spin.is_aside = false;
        step_add_cause(world, task->last_step);
        task->last_step = world->step.index;
        task->step_count++;
    }
    if (program->resume)
        program->resume(program, &task->thread);
}

/* Lets others run. Until its next turn, its PE handles messages only if it is `listening`. */
static inline void give_way(struct task *task, bool listening)
{
    struct host *host = task->thread.host;
    struct world *world = host->world;
    if (listening != task->listening && world->settings->progress == PROGRESS_MANUAL) {
        uint64_t number = (uint64_t)task->thread.number;
        world_touch(world, task->thread.pe, SPACE_LISTENING, number, number, TOUCH_WRITE);
    }
    task->listening = listening;
    host->listening_tasks += listening;
    host_offer_progress(host);
    world_schedule(task);
    take_turn(task);
}

static void tell_wait(struct task *task, enum event_kind kind)
{
    if (world_wants(task->thread.world, kind))
        host_emit(task->thread.host, &(struct event){kind, .wait = &task->activity.wait});
}

inline void task_wait(struct task *task, struct wait why, bool ready)
{
    task->activity.wait = why;
    if (ready) {
        plan_turn(task, task->thread.world->now_ns, why.silent);
        give_way(task, why.progress);
        return;
    }
    task->activity.state = TASK_BLOCKED;
    tell_wait(task, EVENT_WAIT_BEGIN);
    give_way(task, why.progress);
    tell_wait(task, EVENT_WAIT_END);
}

static void task_sleep(struct task *task, uint64_t until_ns, enum wait_reason reason)
{
    struct world *world = task->thread.world;
    if (until_ns <= world->now_ns)
        return;
    task->activity.wait = (struct wait){.reason = reason, .peer = NONE, .segment = NONE};
    tell_wait(task, EVENT_WAIT_BEGIN);
    if (world->chooser) {
        /* A chooser can already delay any thread for as long as it likes. */
        world->now_ns = until_ns;
    } else {
        plan_turn(task, until_ns, false);
        give_way(task, false);
    }
    tell_wait(task, EVENT_WAIT_END);
}

void task_stay(struct task *task, uint64_t until_ns)
{
    uint64_t start_ns = task->thread.world->now_ns;
    if (until_ns <= start_ns)
        return;
    task->activity.wait = (struct wait){WAIT_COST, NONE, NONE, .progress = true};
    if (until_ns == NEVER_NS)
        task->activity.state = TASK_BLOCKED;
    else
        plan_turn(task, until_ns, false);
    give_way(task, true);
    task->charged_ns += task->thread.world->now_ns - start_ns;
}

void task_wake_at(struct task *task, uint64_t time_ns)
{
    if (task->activity.state == TASK_BLOCKED)
        plan_turn(task, time_ns, false);
}

static void yield_to_chooser(struct world *world, struct task *task)
{
    digest_learn(world, 0);
    /* No PE gets through start-up before all have begun it, so who is first does not matter. */
    if (task->step_count == 1 && world->step.silent && task->call_depth > 0)
        return;
    /* A step that has done nothing yet may as well go on, unless messages are now let in. */
    bool listening = task->call_depth > 0;
    if (world->step_acted || world->step.silent || (listening && !task->listening))
        task_wait(task, (struct wait){WAIT_COMPUTE, NONE, NONE, .progress = listening}, true);
}

inline void host_yield(struct host *host)
{
    struct world *world = host->world;
    if (RARELY(world->chooser))
        yield_to_chooser(world, host_task(host));
    else if (RARELY(host->busy_until_ns > world->now_ns && host_task(host)->call_depth > 0))
        task_sleep(host_task(host), host->busy_until_ns, WAIT_COST);
}

void host_spend(struct host *host, uint64_t duration_ns)
{
    struct world *world = host->world;
    if (duration_ns == 0)
        return;
    uint64_t until_ns = time_after(larger(world->now_ns, host->busy_until_ns), duration_ns);
    if (world->handler || world->acting->runtime_mutexes > 0)
        host->busy_until_ns = until_ns;
    else
        task_sleep(world->acting, until_ns, WAIT_COST);
}

/* ---- Starting and ending ---- */

static void task_entry(void *argument)
{
    struct task *task = argument;
    struct world *world = task->thread.world;
    if (!world->started) {
        world->started = true;
        world_schedule(task);
    }
    take_turn(task);
    task->main(&task->thread);
    thread_exit(&task->thread);
}

struct task *task_create(struct host *host, void (*main)(struct thread *thread), void *local)
{
    struct world *world = host->world;
    struct task *task = host_alloc(host, sizeof *task);
    task->coroutine = world->engine->create(world->home, task_entry, task, world->problem);
    if (!task->coroutine)
        return NULL;
    task->thread = (struct thread){
        world, host, &host->runtime, host_pe(host), host->task_count++, .local = local};
    task->action = (struct action){.kind = ACTION_THREAD, .pe = host_pe(host)};
    task->action.agent = ((uint64_t)host_pe(host) << 32 | (uint32_t)task->thread.number) + 1;
    task->digest = digest_add(task->action.agent, digest_learn(world, 0));
    task->main = main;
    task->last_step = NO_STEP;
    *(host->tasks ? &host->last_task->next : &host->tasks) = task;
    host->last_task = task;
    host->live_tasks++;
    world->live_tasks++;
    plan_turn(task, world->now_ns, task->thread.number == 0);
    return task;
}

struct thread *thread_spawn(struct thread *parent, void (*main)(struct thread *thread), void *local)
{
    struct host *host = parent->host;
    if (host->live_tasks >= MAX_THREADS_PER_PE)
        world_abort(parent->world, STATUS_BAD_INPUT,
                    "PE %d would have more than %d threads at once, which is the limit", parent->pe,
                    MAX_THREADS_PER_PE);
    host_touch(host, STATE_NAME(STATE_THREADS, 0), TOUCH_WRITE);
    struct task *task = task_create(host, main, local);
    if (!task)
        world_stop(parent->world, RUN_ABANDONED);
    task->thread.site = parent->site;
    host_emit(host, &(struct event){EVENT_THREAD_START, .other = {task->thread.number}});
    return &task->thread;
}

void thread_join(struct thread *thread, struct thread *other)
{
    struct world *world = thread->world;
    struct task *task = task_of(other);
    bool done = task->activity.state == TASK_DONE;
    task->joiner = task_of(thread);
    digest_learn(world, 0);
    if (!done || world->chooser)
        task_wait(task->joiner, (struct wait){.reason = WAIT_JOIN, .peer = NONE, .segment = NONE},
                  done);
    step_add_cause(world, task->last_step);
    digest_learn(world, task->digest);
    host_emit(thread->host, &(struct event){EVENT_THREAD_JOIN, .other = {other->number}});
    if (task->coroutine)
        world->engine->destroy(world->home, task->coroutine);
    task->coroutine = NULL;
}

void thread_exit(struct thread *thread)
{
    struct task *task = task_of(thread);
    struct world *world = thread->world;
    task->activity.state = TASK_DONE;
    thread->host->live_tasks--;
    if (--world->live_tasks == 0)
        world->result.time_ns = world->now_ns;
    if (task->joiner)
        task_wake(task->joiner);
    give_way(task, false);
    abort();
}

void thread_stop_others(struct thread *thread)
{
    struct host *host = thread->host;
    /* The usual order lets them take all their steps first. */
    if (host->live_tasks > 1 && thread->world->chooser)
        thread_poll(thread, NULL, 0, 0);
    if (thread->world->recording && host->task_count > 1)
        world_touch(thread->world, thread->pe, SPACE_ALIVE, 1, 1, TOUCH_WRITE);
    for (struct task *task = host->tasks; task; task = task->next) {
        if (task == task_of(thread) || task->activity.state == TASK_DONE)
            continue;
        task->activity.state = TASK_DONE;
        host->listening_tasks -= task->listening;
        host->live_tasks--;
        thread->world->live_tasks--;
    }
}

struct thread *world_running_thread(const struct world *world)
{
    return world->running ? &world->running->thread : NULL;
}

void world_exit(struct world *world)
{
    if (world->job->checks->on_finish)
        world->job->checks->on_finish(world);
    world_stop(world, RUN_FINISHED);
}

const void *thread_stack_limit(const struct thread *thread)
{
    return thread->world->engine->stack_limit(task_of(thread)->coroutine);
}

uint64_t thread_now_ns(const struct thread *thread)
{
    return thread->world->now_ns;
}

bool thread_is_timed(const struct thread *thread)
{
    return !thread->world->chooser;
}

void thread_compute(struct thread *thread, uint64_t duration_ns)
{
    task_sleep(task_of(thread), time_after(thread->world->now_ns, duration_ns), WAIT_COMPUTE);
}

uint64_t thread_work_per_us(const struct thread *thread)
{
    return thread->world->costs ? thread->world->costs->work_per_us : 0;
}

void thread_work(struct thread *thread, uint64_t duration_ns)
{
    task_of(thread)->charged_ns += duration_ns;
    thread_compute(thread, duration_ns);
}

void thread_count_step(struct thread *thread)
{
    world_count_step(thread->world);
}
