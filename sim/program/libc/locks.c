/*
 * Mutexes, conditions, barriers and semaphores among the threads of one PE. Each is a few counters
 * beside the program's object, found by its address, and a condition on which threads wait for them
 * to change.
 */
#include "model/arithmetic.h"
#include "sim/program/guest/binding.h"
#include "sim/program/libc/libc.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

/* As deadlines. */
#define NEVER UINT64_MAX
#define AT_ONCE 0

struct primitive {
    struct condition changed;
    const struct strand *owner; /* of a mutex, or the writer of a read-write lock */
    uint64_t count; /* how often it is held; a semaphore's value; who has arrived or waits */
    uint64_t limit; /* a barrier's; how many waiters a condition has let go */
    int setting;    /* a mutex's type, or a condition's clock */
};

/* One call on one primitive. */
struct primitive_call {
    struct strand *strand;
    struct primitive *it;
    const void *pc;
};

void locks_free(struct strand *strand)
{
    table_clear(strand->thread->host, &strand->guest->primitives, sizeof(struct primitive));
}

static struct primitive_call begin(const void *pc, const volatile void *object)
{
    crash_unless_usable(object, false);
    struct strand *strand = strand_enter(pc);
    work_pay(strand);
    struct host *host = strand->thread->host;
    strand->stall.informed = true;
    struct primitive *it =
        table_obtain(host, &strand->guest->primitives, (uintptr_t)object, sizeof *it);
    it->changed.name = lock_name_of(strand->guest, (const void *)object);
    if (strand->guest->strands.count > 1)
        host_yield(host);
    host_touch(host, it->changed.name, TOUCH_WRITE);
    return (struct primitive_call){strand, it, pc};
}

/* So that a search knows a mutex that is free again for the one it has seen. */
static void settle(struct primitive_call visit)
{
    const struct primitive *it = visit.it;
    uint64_t owner = it->owner ? (uint64_t)it->owner->thread->number + 1 : 0;
    uint64_t counts = mix_bits(mix_bits(it->count) + it->limit) + (uint64_t)it->setting;
    thread_settle_state(visit.strand->thread, it->changed.name, mix_bits(counts) + owner);
}

static int end(struct primitive_call visit, int result)
{
    settle(visit);
    strand_leave(visit.strand);
    return result;
}

static void tell_waiters(struct primitive_call visit)
{
    thread_release(visit.strand->thread, visit.it->changed.name);
    host_broadcast(visit.strand->thread->host, &visit.it->changed);
}

/*
 * Waits for something to change, or with a deadline for a part of the time left. False if it is
 * past.
 */
static bool wait_for_change(struct primitive_call visit, uint64_t deadline_ns, uint64_t *waited_ns)
{
    enum {
        SHORTEST_NAP_NS = 1000,
        NAP_FRACTION = 8
    };
    struct thread *thread = visit.strand->thread;
    uint64_t now_ns = thread_now_ns(thread);
    settle(visit);
    if (deadline_ns == NEVER) {
        host_wait(thread->host, &visit.it->changed, NULL,
                  (struct wait){WAIT_MUTEX, NONE, .segment = NONE});
    } else if (now_ns >= deadline_ns) {
        return false;
    } else if (*waited_ns == UINT64_MAX) {
        thread_compute(thread, deadline_ns - now_ns);
    } else if (thread_is_timed(thread)) {
        uint64_t nap_ns =
            smaller(larger(SHORTEST_NAP_NS, *waited_ns / NAP_FRACTION), deadline_ns - now_ns);
        *waited_ns += nap_ns;
        thread_compute(thread, nap_ns);
    } else {
        /* The time runs out whenever a chooser lets the thread go on. */
        thread_poll(thread, NULL, 0, 0);
        *waited_ns = UINT64_MAX;
    }
    host_touch(thread->host, visit.it->changed.name, TOUCH_WRITE);
    return true;
}

static void try_again(struct primitive_call visit)
{
    poll_exchange(visit.strand, visit.pc);
    pace_try_again(visit.strand, visit.pc);
}

/* Returns 0 once `is_ready` holds, or else why not. */
static int await(struct primitive_call visit,
                 bool (*is_ready)(const struct primitive *it, uint64_t ticket), uint64_t ticket,
                 uint64_t deadline_ns)
{
    for (uint64_t waited_ns = 0; !is_ready(visit.it, ticket);) {
        if (wait_for_change(visit, deadline_ns, &waited_ns))
            continue;
        if (deadline_ns != AT_ONCE)
            return ETIMEDOUT;
        try_again(visit);
        return EBUSY;
    }
    thread_acquire(visit.strand->thread, visit.it->changed.name);
    return 0;
}

static uint64_t deadline_of(int clock, const struct timespec *time)
{
    return larger(clock_deadline_ns(clock, time), 1);
}

static int set_up(const void *pc, const volatile void *object, struct primitive fresh)
{
    struct primitive_call visit = begin(pc, object);
    fresh.changed = visit.it->changed;
    *visit.it = fresh;
    return end(visit, 0);
}

/* ---- Mutexes and read-write locks ---- */

static bool is_unheld(const struct primitive *it, uint64_t ticket)
{
    (void)ticket;
    return it->count == 0;
}

static bool has_no_writer(const struct primitive *it, uint64_t ticket)
{
    (void)ticket;
    return !it->owner;
}

/* `type` is that of a mutex, or NONE for a reader. */
static int lock(const void *pc, const volatile void *object, int type, uint64_t deadline_ns)
{
    struct primitive_call visit = begin(pc, object);
    bool is_mine = visit.it->owner == visit.strand;
    if (is_mine && type != PTHREAD_MUTEX_RECURSIVE && deadline_ns != AT_ONCE) {
        if (type == PTHREAD_MUTEX_ERRORCHECK)
            return end(visit, EDEADLK);
        host_fail(visit.strand->thread->host, FINDING_LOCK_MISUSE,
                  "a thread of PE %d locks a mutex that it already holds", visit.strand->guest->pe);
    }
    int error = is_mine && type == PTHREAD_MUTEX_RECURSIVE
                    ? 0
                    : await(visit, type == NONE ? has_no_writer : is_unheld, 0, deadline_ns);
    if (!error) {
        /* Readers release the odd name, which only writers acquire: they do not order each other.
         */
        if (type != NONE)
            thread_acquire(visit.strand->thread, visit.it->changed.name + 1);
        visit.it->owner = type == NONE ? NULL : visit.strand;
        visit.it->count++;
        poll_locked(visit.strand);
        if (deadline_ns != NEVER)
            poll_exchange(visit.strand, pc); /* the next try may fail */
    }
    return end(visit, error);
}

/* `again` says that the thread is about to wait, and then lock it again. */
static int unlock(const void *pc, const volatile void *object, int type, bool again)
{
    struct primitive_call visit = begin(pc, object);
    if (visit.it->count == 0 || (visit.it->owner && visit.it->owner != visit.strand)) {
        if (type == PTHREAD_MUTEX_ERRORCHECK || type == PTHREAD_MUTEX_RECURSIVE)
            return end(visit, EPERM);
        host_fail(visit.strand->thread->host, FINDING_LOCK_MISUSE,
                  "a thread of PE %d unlocks a mutex that it does not hold",
                  visit.strand->guest->pe);
    }
    bool was_reader = !visit.it->owner;
    if (--visit.it->count == 0)
        visit.it->owner = NULL;
    thread_release(visit.strand->thread, visit.it->changed.name + was_reader);
    host_broadcast(visit.strand->thread->host, &visit.it->changed);
    if (again)
        poll_progress(visit.strand);
    poll_unlocked(visit.strand, pc);
    return end(visit, 0);
}

int locks_take(const void *pc, const void *object, bool nests, bool waits)
{
    if (lock(pc, object, nests ? PTHREAD_MUTEX_RECURSIVE : PTHREAD_MUTEX_NORMAL,
             waits ? NEVER : AT_ONCE))
        return 0;
    const struct primitive *it = table_find(&running_strand->guest->primitives, (uintptr_t)object);
    return (int)it->count;
}

void locks_give_back(const void *pc, const void *object)
{
    unlock(pc, object, PTHREAD_MUTEX_NORMAL, false);
}

void locks_reset(const void *pc, const void *object)
{
    set_up(pc, object, (struct primitive){0});
}

/* The static initializers and the real pthread_mutex_init both leave it there. */
static int type_of(const pthread_mutex_t *mutex)
{
    return mutex->__data.__kind & 3;
}

static int pe_pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes)
{
    set_up(CALLER_PC, mutex, (struct primitive){0});
    return pthread_mutex_init(mutex, attributes);
}

static int pe_initialize(void *object)
{
    return set_up(CALLER_PC, object, (struct primitive){0});
}

static int c11_result(int error)
{
    if (error == EBUSY || error == ETIMEDOUT)
        return error == EBUSY ? thrd_busy : thrd_timedout;
    return error ? thrd_error : thrd_success;
}

static int pe_mtx_init(mtx_t *mutex, int type)
{
    set_up(CALLER_PC, mutex, (struct primitive){0});
    return mtx_init(mutex, type);
}

static int pe_pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *time)
{
    return lock(CALLER_PC, mutex, type_of(mutex), deadline_of(CLOCK_REALTIME, time));
}

static int pe_pthread_once(pthread_once_t *once, void (*function)(void))
{
    lock(CALLER_PC, once, PTHREAD_MUTEX_NORMAL, NEVER);
    if (*once == PTHREAD_ONCE_INIT)
        function();
    *once = PTHREAD_ONCE_INIT + 1;
    return unlock(CALLER_PC, once, PTHREAD_MUTEX_NORMAL, true);
}

/* ---- Conditions: waiters take tickets, and are let go in that order ---- */

static bool is_let_go(const struct primitive *it, uint64_t ticket)
{
    return it->limit > ticket;
}

static int let_go(const void *pc, const void *condition, bool all)
{
    struct primitive_call visit = begin(pc, condition);
    visit.it->limit = all ? visit.it->count : smaller(visit.it->limit + 1, visit.it->count);
    tell_waiters(visit);
    return end(visit, 0);
}

static int wait_on(const void *pc, const void *condition, pthread_mutex_t *mutex,
                   const struct timespec *time)
{
    struct primitive_call visit = begin(pc, condition);
    thread_assume(running_strand->thread, ASSUMES_WAKE_UPS);
    uint64_t ticket = visit.it->count++;
    int clock = end(visit, visit.it->setting);
    uint64_t deadline_ns = time ? deadline_of(clock, time) : NEVER;
    int error = unlock(pc, mutex, type_of(mutex), true);
    if (error)
        return error;
    visit = begin(pc, condition);
    error = end(visit, await(visit, is_let_go, ticket, deadline_ns));
    /* Its ticket must not use up a signal, and waking the others for nothing is allowed. */
    if (error)
        let_go(pc, condition, true);
    lock(pc, mutex, type_of(mutex), NEVER);
    return error;
}

static int pe_pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *attributes)
{
    clockid_t clock = CLOCK_REALTIME;
    if (attributes)
        pthread_condattr_getclock(attributes, &clock);
    return set_up(CALLER_PC, condition, (struct primitive){.setting = clock});
}

static int pe_pthread_cond_wait(void *condition, pthread_mutex_t *mutex)
{
    return wait_on(CALLER_PC, condition, mutex, NULL);
}

static int pe_pthread_cond_timedwait(void *condition, pthread_mutex_t *mutex,
                                     const struct timespec *time)
{
    return wait_on(CALLER_PC, condition, mutex, time);
}

static int pe_cnd_timedwait(void *condition, pthread_mutex_t *mutex, const struct timespec *time)
{
    return c11_result(wait_on(CALLER_PC, condition, mutex, time));
}

/* ---- Barriers ---- */

static int pe_pthread_barrier_init(void *barrier, const void *attributes, unsigned count)
{
    (void)attributes;
    return count == 0 ? EINVAL : set_up(CALLER_PC, barrier, (struct primitive){.limit = count});
}

static bool have_arrived(const struct primitive *it, uint64_t count)
{
    return it->count >= count;
}

/* Rounds use two names in turn, so that a slow thread acquires nothing from the next round. */
static int pe_pthread_barrier_wait(void *barrier)
{
    struct primitive_call visit = begin(CALLER_PC, barrier);
    struct primitive *it = visit.it;
    if (it->limit == 0)
        return end(visit, EINVAL);
    uint64_t round = it->count++ / it->limit, needed = (round + 1) * it->limit;
    bool is_last = it->count == needed;
    thread_release(visit.strand->thread, it->changed.name + round % 2);
    if (is_last)
        host_broadcast(visit.strand->thread->host, &it->changed);
    while (!have_arrived(it, needed))
        wait_for_change(visit, NEVER, NULL);
    thread_acquire(visit.strand->thread, it->changed.name + round % 2);
    poll_progress(visit.strand);
    return end(visit, is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0);
}

/* ---- Semaphores ---- */

static int pe_sem_init(sem_t *semaphore, int shared, unsigned value)
{
    (void)shared;
    return set_up(CALLER_PC, semaphore, (struct primitive){.count = value});
}

static int take(const void *pc, sem_t *semaphore, uint64_t deadline_ns)
{
    struct primitive_call visit = begin(pc, semaphore);
    int error = await(visit, have_arrived, 1, deadline_ns);
    if (error) {
        visit.strand->saved_errno = error == EBUSY ? EAGAIN : error;
        return end(visit, -1);
    }
    visit.it->count--;
    poll_progress(visit.strand);
    return end(visit, 0);
}

static int pe_sem_timedwait(sem_t *semaphore, const struct timespec *time)
{
    return take(CALLER_PC, semaphore, deadline_of(CLOCK_REALTIME, time));
}

static int pe_sem_post(sem_t *semaphore)
{
    struct primitive_call visit = begin(CALLER_PC, semaphore);
    visit.it->count++;
    tell_waiters(visit);
    loop_note_write(visit.strand->thread);
    return end(visit, 0);
}

static int pe_sem_getvalue(sem_t *semaphore, int *value)
{
    struct primitive_call visit = begin(CALLER_PC, semaphore);
    try_again(visit);
    *value = end(visit, (int)visit.it->count);
    return 0;
}

/* ---- The functions that take nothing but the object ---- */

/* clang-format off */
#define LOCK_FUNCTIONS(X) \
    X(pthread_mutex_lock,       lock(CALLER_PC, it, type_of(it), NEVER)) \
    X(pthread_mutex_trylock,    lock(CALLER_PC, it, type_of(it), AT_ONCE)) \
    X(pthread_mutex_unlock,     unlock(CALLER_PC, it, type_of(it), false)) \
    X(mtx_lock,                 c11_result(lock(CALLER_PC, it, type_of(it), NEVER))) \
    X(mtx_trylock,              c11_result(lock(CALLER_PC, it, type_of(it), AT_ONCE))) \
    X(mtx_unlock,               c11_result(unlock(CALLER_PC, it, type_of(it), false))) \
    X(pthread_spin_lock,        lock(CALLER_PC, it, PTHREAD_MUTEX_NORMAL, NEVER)) \
    X(pthread_spin_trylock,     lock(CALLER_PC, it, PTHREAD_MUTEX_NORMAL, AT_ONCE)) \
    X(pthread_spin_unlock,      unlock(CALLER_PC, it, PTHREAD_MUTEX_NORMAL, false)) \
    X(pthread_rwlock_rdlock,    lock(CALLER_PC, it, NONE, NEVER)) \
    X(pthread_rwlock_tryrdlock, lock(CALLER_PC, it, NONE, AT_ONCE)) \
    X(pthread_rwlock_wrlock,    lock(CALLER_PC, it, PTHREAD_MUTEX_NORMAL, NEVER)) \
    X(pthread_rwlock_trywrlock, lock(CALLER_PC, it, PTHREAD_MUTEX_NORMAL, AT_ONCE)) \
    X(pthread_rwlock_unlock,    unlock(CALLER_PC, it, PTHREAD_MUTEX_NORMAL, false)) \
    X(pthread_cond_signal,      let_go(CALLER_PC, it, false)) \
    X(pthread_cond_broadcast,   let_go(CALLER_PC, it, true)) \
    X(sem_wait,                 take(CALLER_PC, it, NEVER)) \
    X(sem_trywait,              take(CALLER_PC, it, AT_ONCE))
/* clang-format on */

#define DEFINE_FUNCTION(name, result) \
    static int pe_##name(void *it)    \
    {                                 \
        return result;                \
    }
LOCK_FUNCTIONS(DEFINE_FUNCTION)

#define BIND_FUNCTION(name, result) BIND(name),
const struct binding lock_bindings[] = {
    BIND(pthread_mutex_init),
    BIND(pthread_mutex_timedlock),
    BIND_AS("pthread_rwlock_init", pe_initialize),
    BIND_AS("pthread_spin_init", pe_initialize),
    BIND(pthread_once),
    BIND(pthread_cond_init),
    BIND(pthread_cond_wait),
    BIND(pthread_cond_timedwait),
    BIND(pthread_barrier_init),
    BIND(pthread_barrier_wait),
    BIND_AS("pthread_barrier_destroy", pe_succeed),
    BIND(sem_init),
    BIND(sem_timedwait),
    BIND(sem_post),
    BIND(sem_getvalue),
    BIND_AS("pthread_cond_destroy", pe_succeed),
    BIND_AS("cnd_destroy", pe_succeed),
    BIND(mtx_init),
    BIND_AS("call_once", pe_pthread_once),
    BIND_AS("cnd_init", pe_initialize),
    BIND_AS("cnd_wait", pe_pthread_cond_wait),
    BIND(cnd_timedwait),
    BIND_AS("cnd_signal", pe_pthread_cond_signal),
    BIND_AS("cnd_broadcast", pe_pthread_cond_broadcast),
    LOCK_FUNCTIONS(BIND_FUNCTION){0},
};
