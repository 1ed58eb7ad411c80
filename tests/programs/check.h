/* What the test programs share. A failed check is an assertion, and so a `crash` finding. */
#ifndef TESTS_PROGRAMS_CHECK_H
#define TESTS_PROGRAMS_CHECK_H

#include <assert.h>
#include <shmem.h>
#include <stdio.h>
#include <string.h>

/* Typed out from the specification's tables, apart from the header's own. */
/* clang-format off */
#define BITWISE_AMO_TYPES(X) \
    X(uint, unsigned int) X(ulong, unsigned long) X(ulonglong, unsigned long long) \
    X(int32, int32_t) X(int64, int64_t) X(uint32, uint32_t) X(uint64, uint64_t)
#define AMO_TYPES(X) BITWISE_AMO_TYPES(X) \
    X(int, int) X(long, long) X(longlong, long long) X(size, size_t) X(ptrdiff, ptrdiff_t)
#define EXTENDED_AMO_TYPES(X) AMO_TYPES(X) X(float, float) X(double, double)
#define WAIT_TYPES(X) AMO_TYPES(X) X(short, short) X(ushort, unsigned short)
#define RMA_TYPES(X) WAIT_TYPES(X) \
    X(float, float) X(double, double) X(longdouble, long double) \
    X(char, char) X(schar, signed char) X(uchar, unsigned char) \
    X(int8, int8_t) X(int16, int16_t) X(uint8, uint8_t) X(uint16, uint16_t)
#define BITWISE_REDUCTION_TYPES(X) BITWISE_AMO_TYPES(X) \
    X(uchar, unsigned char) X(ushort, unsigned short) X(size, size_t) \
    X(int8, int8_t) X(int16, int16_t) X(uint8, uint8_t) X(uint16, uint16_t)
/* clang-format on */

/* Four ways to call one routine: typed or generic, with or without a context. */
#define TYPED(N, routine, ...) shmem_##N##_##routine(__VA_ARGS__)
#define TYPED_CTX(N, routine, ...) shmem_ctx_##N##_##routine(ctx, __VA_ARGS__)
#define GENERIC(N, routine, ...) shmem_##routine(__VA_ARGS__)
#define GENERIC_CTX(N, routine, ...) shmem_##routine(ctx, __VA_ARGS__)

static int me, pes, left, right;
static shmem_ctx_t ctx;

static inline void start(void)
{
    shmem_init();
    me = shmem_my_pe();
    pes = shmem_n_pes();
    left = (me + pes - 1) % pes;
    right = (me + 1) % pes;
    assert(shmem_ctx_create(0, &ctx) == 0);
}

static inline void settle(void)
{
    shmem_ctx_quiet(ctx);
    shmem_barrier_all();
}

static inline int finish(void)
{
    settle();
    shmem_ctx_destroy(ctx);
    shmem_finalize();
    printf("ok\n");
    return 0;
}

#endif
