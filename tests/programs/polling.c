/* Loops that wait must end, loops that work must cost no time, and endless ones are findings. */
#include "cases.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static long flag, lock, turns, flags[40];

static long now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* PE 0 sets the flag of PE 1 after a while, and PE 1 runs the loop. */
static int is_waiter(void)
{
    if (me == 0) {
        usleep(300);
        shmem_atomic_set(&flag, 1, 1);
    }
    return me == 1;
}

static long work(void)
{
    long local[3000], sum = 0;
    for (int i = 0; i < 3000; i++)
        sum += local[i] = i;
    return sum;
}

CASE(on_plain_load, "race", "on 'flag'", "")
{
    if (me == 0)
        shmem_p(&flag, 1, 1); /* here */
    while (me == 1 && !flag)  /* here */
        continue;
}

CASE(on_plain_load_counting, "ok", "", "--set races=off")
{
    for (int waiting = is_waiter(); waiting && !flag;)
        turns++;
}

CASE(on_volatile_load, "ok", "", "--set races=off")
{
    if (is_waiter())
        while (!*(volatile long *)&flag)
            continue;
}

CASE(on_volatile_load_working, "ok", "", "--set races=off")
{
    if (is_waiter())
        while (!*(volatile long *)&flag)
            turns += work();
}

CASE(wakes_on_time, "ok", "", "")
{
    long started_ns = now_ns();
    if (is_waiter())
        while (!shmem_test(&flag, SHMEM_CMP_EQ, 1))
            continue;
    assert(now_ns() - started_ns <= 301000);
}

CASE(on_test, "ok", "", "")
{
    if (is_waiter())
        while (!shmem_test(&flag, SHMEM_CMP_EQ, 1))
            continue;
}

CASE(on_test_counting, "ok", "", "")
{
    if (is_waiter())
        for (long count = 0; !shmem_test(&flag, SHMEM_CMP_EQ, 1); count++)
            assert(count < 1000);
}

CASE(on_test_working, "ok", "", "")
{
    if (is_waiter())
        while (!shmem_test(&flag, SHMEM_CMP_EQ, 1))
            turns += work();
}

CASE(on_test_with_progress, "ok", "", "--set transport=portals4")
{
    if (is_waiter())
        while (!shmem_test(&flag, SHMEM_CMP_EQ, 1))
            continue;
}

CASE(on_many_words, "ok", "", "")
{
    if (me == 0)
        shmem_atomic_set(&flags[37], 1, 1);
    else
        while (shmem_test_any(flags, 40, NULL, SHMEM_CMP_EQ, 1) != 37)
            continue;
}

CASE(on_own_atomic, "ok", "", "")
{
    if (is_waiter())
        while (shmem_atomic_fetch_add(&flag, 0, me) == 0)
            continue;
}

CASE(on_remote_atomic, "ok", "", "")
{
    if (me == 0) {
        sleep(3600);
        shmem_atomic_set(&flag, 1, 0);
    }
    while (shmem_atomic_fetch(&flag, 0) == 0)
        continue;
}

CASE(on_nonblocking_fetch, "ok", "", "")
{
    for (long seen = !is_waiter(); !seen; shmem_quiet())
        shmem_atomic_fetch_nbi(&seen, &flag, 1);
}

CASE(under_a_lock, "ok", "", "")
{
    for (long seen = 0; !seen;) {
        shmem_set_lock(&lock);
        if (me == 0)
            shmem_p(&flag, seen = 1, 1);
        else
            seen = flag;
        shmem_clear_lock(&lock);
    }
}

CASE(with_sleeps, "ok", "", "")
{
    if (is_waiter())
        while (!shmem_test(&flag, SHMEM_CMP_EQ, 1))
            usleep(100);
}

CASE(on_the_clock, "ok", "", "")
{
    long started_ns = now_ns();
    while (now_ns() - started_ns < 2000000000)
        continue;
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_int ready;

static void *set_later(void *private_flag)
{
    usleep(5);
    pthread_mutex_lock(&mutex);
    *(int *)private_flag = 1;
    pthread_mutex_unlock(&mutex);
    ready = 1;
    return NULL;
}

CASE(on_another_thread, "ok", "", "--pes 1")
{
    int private_flag = 0;
    pthread_t thread;
    pthread_create(&thread, NULL, set_later, &private_flag);
    for (int seen = 0; !seen; pthread_mutex_unlock(&mutex)) {
        pthread_mutex_lock(&mutex);
        seen = private_flag;
    }
    while (!ready)
        continue;
    pthread_join(thread, NULL);
}

CASE(rereading_is_free, "ok", "", "")
{
    long started_ns = now_ns(), sum = 0;
    turns = 200000;
    for (register long i = 0; i < turns; i++)
        continue;
    for (int i = 0; i < 5000; i++)
        sum += *(volatile long *)&flag + shmem_g(&flag, me);
    assert(sum == 0 && now_ns() - started_ns < 3000);
}

CASE(hidden_state_is_no_proof, "ok", "", "")
{
    FILE *file = tmpfile();
    fprintf(file, "%50000s\n", "");
    rewind(file);
    while (fgetc(file) != '\n' && !flag)
        continue;
    while (rand() % 30000 != 0)
        continue;
}

CASE(for_nothing, "deadlock", "'flag'", "")
{
    while (!flag) /* here */
        continue; /* here */
}

CASE(empty_loop, "livelock", "PE 1 is in a loop that nothing can end", "")
{
    if (me == 1)
        for (;;) /* here */
            ;    /* here */
}

CASE(sleeping_for_ever, "livelock", "a loop that nothing can end", "")
{
    for (;;)      /* here */
        sleep(1); /* here */
}

CASE(pausing, "livelock", "a loop that nothing can end", "")
{
    pause(); /* here */
}

CASE(counting_for_ever, "livelock", "max-steps", "--set max-steps=2000")
{
    for (unsigned i = 0;; i++) /* here */
        continue;              /* here */
}

CASE(counting_in_memory_for_ever, "livelock", "max-steps", "--set max-steps=5000")
{
    for (;;)     /* here */
        turns++; /* here */
}

CASE(meeting_for_ever, "livelock", "max-steps", "")
{
    for (;; shmem_barrier_all()) /* here */
        puts("again");           /* here */
}

CASE(spinning_until_global_exit, "ok", "", "")
{
    if (me == 1) {
        sleep(5000);
        shmem_global_exit(0);
    }
    for (;;)
        ;
}
