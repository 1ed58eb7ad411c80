/* Functions of the C library whose arguments are wider in the program, or that call it back. */
#include "model/arithmetic.h"
#include "sim/program/build/bindings.h"
#include "sim/web/c/emulator.h"

#include <errno.h>
#include <math.h>
#include <strings.h>
#include <time.h>

/* ---- Streams ---- */

static FILE *pe_standard_stream(int number)
{
    const struct streams *streams = &running_strand->guest->streams;
    return number == 0 ? streams->input : number == 1 ? streams->output.file : streams->errors.file;
}

/* Output is never held back. */
static int pe_fflush(void *file)
{
    (void)file;
    return 0;
}

static int pe_setvbuf(FILE *file, char *buffer, int mode, size_t size_bytes)
{
    (void)file, (void)buffer, (void)mode, (void)size_bytes;
    return 0;
}

static void pe_setbuf(FILE *file, char *buffer)
{
    (void)file, (void)buffer;
}

static char *pe_fgets(char *line, int capacity, FILE *file)
{
    processor_check_access(line, larger(capacity > 0 ? capacity : 0, 1), true);
    return BOUND(stdio_bindings, fgets, fgets)(line, capacity, file);
}

/* ---- Strings ---- */

/* It is taken to read both strings whole. */
#define DEFINE_ON_STRINGS(type, name)                         \
    static type pe_##name(const char *one, const char *other) \
    {                                                         \
        format_read_string(CALLER_PC, one, SIZE_MAX);         \
        format_read_string(CALLER_PC, other, SIZE_MAX);       \
        return name(one, other);                              \
    }
DEFINE_ON_STRINGS(char *, strstr)
DEFINE_ON_STRINGS(char *, strpbrk)
DEFINE_ON_STRINGS(size_t, strspn)
DEFINE_ON_STRINGS(size_t, strcspn)
DEFINE_ON_STRINGS(int, strcasecmp)

/* The program can read only its own memory. */
static char *copy_for_program(const char *string)
{
    return string ? malloc_heap_copy_string(&running_strand->guest->malloc_heap, string) : NULL;
}

static char *pe_strerror(int number)
{
    return copy_for_program(strerror(number));
}

/* A page has no environment. */
static char *pe_getenv(const char *name)
{
    (void)name;
    return NULL;
}

static int *pe_errno_location(void)
{
    return &errno;
}

/* ---- Calling back ---- */

static void call_exit_handler(void *number)
{
    emulator_call_back(CODE_TAG + (uintptr_t)number, 0, 0);
}

static int pe_atexit(uint64_t function)
{
    return BOUND(exit_bindings, __cxa_atexit, int(void (*)(void *), void *))(
        call_exit_handler, (void *)size_from(function - CODE_TAG));
}

struct sorting {
    uint64_t order;
    size_t element_bytes;
    uint8_t *spare;
};

/* glibc's qsort is a merge sort like this one, so equal elements end up as they do natively. */
static void merge_sort(const struct sorting *sorting, uint8_t *array, size_t count)
{
    if (count < 2)
        return;
    size_t step = sorting->element_bytes;
    uint8_t *left = array, *middle = array + count / 2 * step, *right = middle,
            *to = sorting->spare;
    merge_sort(sorting, left, count / 2);
    merge_sort(sorting, right, count - count / 2);
    for (; left < middle && right < array + count * step; to += step) {
        int order = (int)emulator_call_back(sorting->order, word_from_pointer(left),
                                            word_from_pointer(right));
        uint8_t **from = order <= 0 ? &left : &right;
        memcpy(to, *from, step);
        *from += step;
    }
    memcpy(to, left, (size_t)(middle - left));
    memcpy(array, sorting->spare, (size_t)(right - array));
}

static void pe_qsort(void *array, size_t count, size_t element_bytes, uint64_t order)
{
    if (count < 2 || element_bytes == 0)
        return;
    uint64_t size_bytes = (uint64_t)count * element_bytes;
    processor_check_access(array, size_bytes, true);
    struct host *host = running_strand->thread->host;
    struct sorting sorting = {order, element_bytes, host_alloc(host, (size_t)size_bytes)};
    merge_sort(&sorting, array, count);
    host_free(host, sorting.spare, (size_t)size_bytes);
    access_memory(CALLER_PC, array, size_bytes, ACCESS_STORE);
}

static void *pe_bsearch(const void *key, const uint8_t *array, size_t count, size_t element_bytes,
                        uint64_t order)
{
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = (low + high) / 2;
        const uint8_t *element = array + middle * element_bytes;
        int side =
            (int)emulator_call_back(order, word_from_pointer(key), word_from_pointer(element));
        if (side == 0)
            return (void *)element;
        low = side > 0 ? middle + 1 : low;
        high = side < 0 ? middle : high;
    }
    return NULL;
}

/* ---- Time ---- */

struct wide_time {
    int64_t seconds, fraction;
};

static struct timespec read_clock(int clock)
{
    struct timespec time;
    BOUND(clock_bindings, clock_gettime, clock_gettime)(clock, &time);
    return time;
}

static int give_time(struct wide_time *to, int clock, long unit_ns)
{
    processor_check_access(to, sizeof *to, true);
    struct timespec time = read_clock(clock);
    *to = (struct wide_time){time.tv_sec, time.tv_nsec / unit_ns};
    return 0;
}

static int pe_clock_gettime(int clock, struct wide_time *time)
{
    return give_time(time, clock, 1);
}

static int pe_timespec_get(struct wide_time *time, int base)
{
    return give_time(time, CLOCK_REALTIME, 1) + base;
}

static int pe_gettimeofday(struct wide_time *time, void *zone)
{
    (void)zone;
    return time ? give_time(time, CLOCK_REALTIME, 1000) : 0;
}

static int64_t pe_time(int64_t *result)
{
    int64_t now = read_clock(CLOCK_REALTIME).tv_sec;
    if (result) {
        processor_check_access(result, sizeof *result, true);
        *result = now;
    }
    return now;
}

static int64_t pe_clock(void)
{
    return (int64_t)(clock_read_ns(CALLER_PC) / 1000);
}

static int pe_nanosleep(const struct wide_time *duration, void *rest)
{
    (void)rest;
    processor_check_access(duration, sizeof *duration, false);
    struct timespec time = {difference_from((uint64_t)duration->seconds),
                            difference_from((uint64_t)duration->fraction)};
    return BOUND(sleep_bindings, nanosleep, int(const struct timespec *))(&time);
}

/* The native one returns nothing, and so has another signature. */
static int pe_pause(void)
{
    BOUND(sleep_bindings, pause, void(void))();
    return -1;
}

const struct binding wide_bindings[] = {
    BIND_AS("__pgasim_stream", pe_standard_stream),
    BIND_AS("__errno_location", pe_errno_location),
    BIND(fflush),
    BIND(setvbuf),
    BIND(setbuf),
    BIND(fgets),
    BIND_AS("fputc", fputc),
    BIND_AS("putc", fputc),
    BIND_AS("fgetc", fgetc),
    BIND_AS("getc", fgetc),
    BIND_AS("feof", feof),
    BIND(strstr),
    BIND(strpbrk),
    BIND(strspn),
    BIND(strcspn),
    BIND(strcasecmp),
    BIND(strerror),
    BIND(getenv),
    BIND(atexit),
    BIND(qsort),
    BIND(bsearch),
    BIND_AS("abs", abs),
    BIND_AS("labs", llabs),
    BIND_AS("llabs", llabs),
    BIND(clock_gettime),
    BIND(timespec_get),
    BIND(gettimeofday),
    BIND(time),
    BIND(clock),
    BIND(nanosleep),
    BIND(pause),
    BIND_AS("lround", llround),
    BIND_AS("lroundf", llroundf),
    BIND_AS("lrint", llrint),
    {0},
};
