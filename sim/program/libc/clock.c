/* Clocks and sleeps, in virtual time. Every run starts at midnight on 1 January 2020, UTC. */
#include "model/arithmetic.h"
#include "sim/program/guest/binding.h"
#include "sim/program/libc/libc.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#define SECOND_NS ((uint64_t)1000000000)
#define START_S ((uint64_t)1577836800)

enum {
    /* After this many readings at one instant, the thread is taken to be waiting for the clock. */
    PATIENT_READINGS = 256,
    SMALLEST_TICK_NS = 10,
    TICK_FRACTION = 128
};

/* Computing takes little time or none, so a loop that waits for the clock must hurry it on. */
uint64_t clock_read_ns(const void *pc)
{
    struct strand *strand = running_strand;
    struct clock_state *state = &strand->clock;
    thread_assume(strand->thread, ASSUMES_CLOCK);
    if (strand->access.work_per_us > 0) {
        work_pay(strand_enter(pc));
        strand_leave(strand);
    }
    if (thread_now_ns(strand->thread) - state->time_ns >= work_instant_ns(strand))
        *state = (struct clock_state){0};
    if (++state->readings > PATIENT_READINGS) {
        uint64_t tick_ns = larger(SMALLEST_TICK_NS, state->spent_ns / TICK_FRACTION);
        state->spent_ns += tick_ns;
        thread_compute(strand_enter(pc)->thread, tick_ns);
        strand_leave(strand);
    }
    return state->time_ns = thread_now_ns(strand->thread);
}

static uint64_t start_s_of(clockid_t clock)
{
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ? START_S : 0;
}

static uint64_t nanoseconds_of(uint64_t seconds, uint64_t nanoseconds)
{
    return smaller(seconds, MAX_TIME_NS / SECOND_NS / 2) * SECOND_NS + nanoseconds;
}

uint64_t clock_deadline_ns(int clock, const struct timespec *time)
{
    if (time->tv_sec < (time_t)start_s_of(clock))
        return 0;
    return nanoseconds_of((uint64_t)time->tv_sec - start_s_of(clock), (uint64_t)time->tv_nsec);
}

static struct timespec timespec_of(clockid_t clock, uint64_t time_ns)
{
    return (struct timespec){(time_t)(start_s_of(clock) + time_ns / SECOND_NS),
                             (long)(time_ns % SECOND_NS)};
}

static struct timeval timeval_of(clockid_t clock, uint64_t time_ns)
{
    struct timespec time = timespec_of(clock, time_ns);
    return (struct timeval){time.tv_sec, time.tv_nsec / 1000};
}

static int pe_clock_gettime(clockid_t clock, struct timespec *time)
{
    *time = timespec_of(clock, clock_read_ns(CALLER_PC));
    return 0;
}

static int pe_clock_getres(clockid_t clock, struct timespec *resolution)
{
    (void)clock;
    if (resolution)
        *resolution = (struct timespec){0, 1};
    return 0;
}

static int pe_timespec_get(struct timespec *time, int base)
{
    *time = timespec_of(CLOCK_REALTIME, clock_read_ns(CALLER_PC));
    return base;
}

static int pe_gettimeofday(struct timeval *time, struct timezone *zone)
{
    if (time)
        *time = timeval_of(CLOCK_REALTIME, clock_read_ns(CALLER_PC));
    if (zone)
        *zone = (struct timezone){0};
    return 0;
}

static time_t pe_time(time_t *result)
{
    time_t now = timespec_of(CLOCK_REALTIME, clock_read_ns(CALLER_PC)).tv_sec;
    if (result)
        *result = now;
    return now;
}

/* A PE spins while it waits, so all of its time is processor time. */
static clock_t pe_clock(void)
{
    return (clock_t)(clock_read_ns(CALLER_PC) / (SECOND_NS / CLOCKS_PER_SEC));
}

static clock_t pe_times(struct tms *used)
{
    clock_t ticks =
        (clock_t)(clock_read_ns(CALLER_PC) / (SECOND_NS / (uint64_t)sysconf(_SC_CLK_TCK)));
    if (used)
        *used = (struct tms){.tms_utime = ticks};
    return ticks;
}

static int pe_getrusage(int who, struct rusage *usage)
{
    (void)who;
    *usage = (struct rusage){.ru_utime = timeval_of(CLOCK_MONOTONIC, clock_read_ns(CALLER_PC))};
    return 0;
}

const struct binding clock_bindings[] = {
    BIND(clock_gettime), BIND(clock_getres), BIND(timespec_get),
    BIND(gettimeofday),  BIND(time),         BIND(clock),
    BIND(times),         BIND(getrusage),    {0},
};

/* ---- Sleeping, which is time outside the library ---- */

static int sleep_for(const void *pc, uint64_t duration_ns)
{
    struct strand *strand = strand_enter(pc);
    work_pay(strand);
    thread_compute(strand->thread, duration_ns);
    poll_attend(strand, TURN_EVENTS);
    strand_leave(strand);
    return 0;
}

static int pe_sleep(unsigned seconds)
{
    return sleep_for(CALLER_PC, nanoseconds_of(seconds, 0));
}

static int pe_usleep(useconds_t microseconds)
{
    return sleep_for(CALLER_PC, (uint64_t)microseconds * 1000);
}

static bool is_valid(const struct timespec *time)
{
    return time->tv_sec >= 0 && (uint64_t)time->tv_nsec < SECOND_NS;
}

static int pe_nanosleep(const struct timespec *duration)
{
    if (is_valid(duration))
        return sleep_for(CALLER_PC, clock_deadline_ns(CLOCK_MONOTONIC, duration));
    errno = EINVAL;
    return -1;
}

static int pe_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time)
{
    if (!is_valid(time))
        return EINVAL;
    if (!(flags & TIMER_ABSTIME))
        return sleep_for(CALLER_PC, clock_deadline_ns(CLOCK_MONOTONIC, time));
    uint64_t now_ns = thread_now_ns(running_strand->thread);
    return sleep_for(CALLER_PC, larger(clock_deadline_ns(clock, time), now_ns) - now_ns);
}

/* No signal ever comes. */
static _Noreturn void pe_pause(void)
{
    poll_for_ever(strand_enter(CALLER_PC));
}

const struct binding sleep_bindings[] = {
    BIND(sleep),
    BIND(usleep),
    BIND(nanosleep),
    BIND_AS("thrd_sleep", pe_nanosleep),
    BIND(clock_nanosleep),
    BIND(pause),
    BIND_AS("sched_yield", pe_succeed), /* the loop rule knows better when to give way */
    BIND_AS("thrd_yield", pe_succeed),
    {0},
};
