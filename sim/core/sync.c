/* Ledgers, mutexes and conditions: the ways in which a thread waits for something in its own PE. */
#include "sim/core/world.h"

/* It lives on the stack of the thread that waits. */
struct waiter {
    struct waiter *next;
    struct task *task;
    uint64_t before;  /* on a ledger: it waits for the tickets below this */
    uint64_t missing; /* how many of those are open */
};

/*
 * A queue is a ring, held by its last waiter. A waiter leaves it before its frame ends; inlined,
 * gcc would take it for dangling.
 */
__attribute__((noinline)) static void enqueue(void **queue, struct waiter *waiter)
{
    struct waiter *last = *queue ? *queue : waiter;
    waiter->next = last->next;
    last->next = waiter;
    *queue = waiter;
}

/* Empties the queue into a list, which ends in NULL. */
static struct waiter *take_all(void **queue)
{
    struct waiter *last = *queue, *first = last ? last->next : NULL;
    if (last)
        last->next = NULL;
    *queue = NULL;
    return first;
}

static void wake_all(void **queue)
{
    for (struct waiter *waiter = take_all(queue); waiter; waiter = waiter->next)
        task_wake(waiter->task);
}

/* ---- Ledgers ---- */

/* For a search: the step that closed a ticket. */
struct closing {
    struct closing *earlier;
    uint64_t ticket;
    uint32_t step;
};

inline void host_ledger_close(struct host *host, struct ledger *ledger, uint64_t ticket)
{
    ledger->outstanding--;
    if (host->world->recording) {
        struct closing *closing = host_alloc(host, sizeof *closing);
        *closing = (struct closing){ledger->history, ticket, host->world->step.index};
        ledger->history = closing;
    }
    struct waiter *waiter = take_all(&ledger->waiters);
    while (waiter) {
        struct waiter *next = waiter->next;
        if (ticket < waiter->before && --waiter->missing == 0)
            task_wake(waiter->task);
        else
            enqueue(&ledger->waiters, waiter);
        waiter = next;
    }
}

/*
 * Under a chooser the step ends here even if there is nothing to wait for. Then it makes no
 * difference whether the answer came before the wait or during it, and a search need not try both.
 */
inline void host_ledger_wait(struct host *host, struct ledger *ledger, struct wait why)
{
    struct world *world = host->world;
    struct waiter waiter = {NULL, host_task(host), ledger->opened, ledger->outstanding};
    digest_learn(world, 0);
    if (waiter.missing > 0)
        enqueue(&ledger->waiters, &waiter);
    if (waiter.missing > 0 || (world->chooser && waiter.before > ledger->awaited))
        task_wait(waiter.task, why, waiter.missing == 0);
    digest_learn(world, waiter.task->mail);
    waiter.task->mail = 0;

    for (const struct closing *closing = ledger->history; closing; closing = closing->earlier)
        if (closing->ticket < waiter.before)
            step_add_cause(world, closing->step);
    /* With one thread, whoever waits next comes after this step anyway. */
    if (host->task_count == 1) {
        ledger->awaited = waiter.before;
        ledger->history = NULL;
    }
}

/* ---- Mutexes and conditions ---- */

/* A thread, or for a handler the PE itself. */
static void *locker(struct host *host)
{
    return host->world->handler ? (void *)host : host->world->acting;
}

/* A thread does not yield while it holds a mutex of the runtime, since a handler cannot wait. */
static void count_held(struct host *host, const struct mutex *mutex, int change)
{
    if (mutex->holder != host && mutex->name >> 56 != STATE_PROGRAM)
        ((struct task *)mutex->holder)->runtime_mutexes += change;
}

static void acquire(struct host *host, struct mutex *mutex)
{
    host_touch(host, mutex->name, TOUCH_WRITE);
    if (mutex->holder && host->task_count == 1)
        return;
    if (mutex->holder == locker(host))
        host_fail(host, FINDING_LOCK_MISUSE,
                  "PE %d takes %s, which it already holds, and so waits for itself", host_pe(host),
                  mutex->label);
    if (mutex->holder && host->world->handler)
        host_fail(host, FINDING_LOCK_MISUSE,
                  "a handler on PE %d needs %s, which a thread holds while it runs progress",
                  host_pe(host), mutex->label);
    while (mutex->holder) {
        struct waiter waiter = {.task = host_task(host)};
        enqueue(&mutex->waiters, &waiter);
        task_wait(waiter.task, (struct wait){.reason = WAIT_MUTEX, .peer = NONE, .segment = NONE},
                  false);
        host_touch(host, mutex->name, TOUCH_WRITE);
    }
    mutex->holder = locker(host);
    count_held(host, mutex, 1);
}

void host_lock(struct host *host, struct mutex *mutex)
{
    if (host->task_count > 1 && !host->world->handler && host_task(host)->runtime_mutexes == 0)
        host_yield(host);
    acquire(host, mutex);
}

void host_unlock(struct host *host, struct mutex *mutex)
{
    host_touch(host, mutex->name, TOUCH_WRITE);
    if (mutex->holder != locker(host)) {
        if (host->task_count > 1)
            host_fail(host, FINDING_LOCK_MISUSE, "%s on PE %d unlocks %s, which it does not hold",
                      host->world->handler ? "a handler" : "a thread", host_pe(host), mutex->label);
        return;
    }
    count_held(host, mutex, -1);
    mutex->holder = NULL;
    wake_all(&mutex->waiters);
}

/* Its state is who waits, which the digests of the threads tell. */
static void touch_condition(struct host *host, const struct condition *condition)
{
    world_touch(host->world, host_pe(host), SPACE_STATE, condition->name, condition->name,
                TOUCH_WRITE);
}

void host_wait(struct host *host, struct condition *condition, struct mutex *mutex, struct wait why)
{
    struct waiter waiter = {.task = host_task(host)};
    touch_condition(host, condition);
    digest_learn(host->world, 0);
    enqueue(&condition->waiters, &waiter);
    if (mutex)
        host_unlock(host, mutex);
    task_wait(waiter.task, why, false);
    if (mutex)
        acquire(host, mutex);
}

void host_broadcast(struct host *host, struct condition *condition)
{
    touch_condition(host, condition);
    wake_all(&condition->waiters);
}

void thread_release(struct thread *thread, uint64_t name)
{
    host_emit(thread->host, &(struct event){EVENT_RELEASE, .sync = {thread->pe, name}});
}

void thread_acquire(struct thread *thread, uint64_t name)
{
    host_emit(thread->host, &(struct event){EVENT_ACQUIRE, .sync = {thread->pe, name}});
}

void thread_suspend(struct thread *thread, uint64_t name)
{
    host_emit(thread->host, &(struct event){EVENT_SUSPEND, .sync = {thread->pe, name}});
}

void thread_resume(struct thread *thread, uint64_t name)
{
    host_emit(thread->host, &(struct event){EVENT_RESUME, .sync = {thread->pe, name}});
}

void thread_forget(struct thread *thread, uint64_t address, uint64_t size_bytes)
{
    host_emit(thread->host, &(struct event){EVENT_FORGET, .unused = {address, size_bytes, false}});
}

void thread_forget_stack(struct thread *thread, uint64_t address, uint64_t size_bytes)
{
    host_emit(thread->host, &(struct event){EVENT_FORGET, .unused = {address, size_bytes, true}});
}

void thread_give_way(struct thread *thread)
{
    digest_learn(thread->world, 0);
    task_wait(task_of(thread), (struct wait){WAIT_COMPUTE, NONE, .segment = NONE}, true);
}
