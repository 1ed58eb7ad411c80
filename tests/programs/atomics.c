/* Every atomic operation over every type, each PE working on a word of its right neighbour. */
#include "check.h"

static _Alignas(8) char word[8];
static long shared_counter, lock, guarded;

/* A fence would do between blocking atomics; the non-blocking ones need the quiet. */
static void complete(void)
{
    shmem_quiet();
    shmem_ctx_quiet(ctx);
}

static void expect(int holds, int line)
{
    if (!holds)
        fprintf(stderr, "the check at line %d failed\n", line);
    assert(holds);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define RETURNS(call, value) expect((call) == (value), __LINE__);
#define FETCHES(call, value) \
    call;                    \
    complete();              \
    expect(old == (value), __LINE__);
#define DOES(call) \
    call;          \
    complete();

#define EXTENDED(N, CALL)                                    \
    DOES(CALL(N, atomic_set, it, 5, right))                  \
    RETURNS(CALL(N, atomic_swap, it, 6, right), 5)           \
    FETCHES(CALL(N, atomic_swap_nbi, &old, it, 7, right), 6) \
    FETCHES(CALL(N, atomic_fetch_nbi, &old, it, right), 7)   \
    RETURNS(CALL(N, atomic_fetch, it, right), 7)

#define STANDARD(N, CALL)                                               \
    DOES(CALL(N, atomic_set, it, 1, right))                             \
    RETURNS(CALL(N, atomic_compare_swap, it, 2, 9, right), 1)           \
    RETURNS(CALL(N, atomic_compare_swap, it, 1, 2, right), 1)           \
    FETCHES(CALL(N, atomic_compare_swap_nbi, &old, it, 2, 3, right), 2) \
    DOES(CALL(N, atomic_inc, it, right))                                \
    RETURNS(CALL(N, atomic_fetch_inc, it, right), 4)                    \
    FETCHES(CALL(N, atomic_fetch_inc_nbi, &old, it, right), 5)          \
    DOES(CALL(N, atomic_add, it, 10, right))                            \
    RETURNS(CALL(N, atomic_fetch_add, it, -6, right), 16)               \
    FETCHES(CALL(N, atomic_fetch_add_nbi, &old, it, 7, right), 10)      \
    RETURNS(CALL(N, atomic_fetch, it, right), 17)

#define BITWISE(N, CALL)                                                \
    DOES(CALL(N, atomic_set, it, 0xFF, right))                          \
    DOES(CALL(N, atomic_and, it, 0x17F, right))                         \
    RETURNS(CALL(N, atomic_fetch_and, it, 0x3F, right), 0x7F)           \
    FETCHES(CALL(N, atomic_fetch_and_nbi, &old, it, 0x0F, right), 0x3F) \
    DOES(CALL(N, atomic_or, it, 0x11, right))                           \
    RETURNS(CALL(N, atomic_fetch_or, it, 0x21, right), 0x1F)            \
    FETCHES(CALL(N, atomic_fetch_or_nbi, &old, it, 0x41, right), 0x3F)  \
    DOES(CALL(N, atomic_xor, it, 0x81, right))                          \
    RETURNS(CALL(N, atomic_fetch_xor, it, 0x02, right), 0xFE)           \
    FETCHES(CALL(N, atomic_fetch_xor_nbi, &old, it, 0x05, right), 0xFC) \
    RETURNS(CALL(N, atomic_fetch, it, right), 0xF9)

#define OLD_EXTENDED(N, CALL)               \
    DOES(CALL(N, set, it, 5, right))        \
    RETURNS(CALL(N, swap, it, 6, right), 5) \
    RETURNS(CALL(N, fetch, it, right), 6)

#define OLD_STANDARD(N, CALL)                   \
    OLD_EXTENDED(N, CALL)                       \
    RETURNS(CALL(N, cswap, it, 6, 1, right), 6) \
    DOES(CALL(N, inc, it, right))               \
    RETURNS(CALL(N, finc, it, right), 2)        \
    DOES(CALL(N, add, it, 10, right))           \
    RETURNS(CALL(N, fadd, it, 1, right), 13)

#define FOUR_WAYS(N, T, STEPS)                                                      \
    {                                                                               \
        T *it = (T *)word, old;                                                     \
        STEPS(N, TYPED) STEPS(N, TYPED_CTX) STEPS(N, GENERIC) STEPS(N, GENERIC_CTX) \
    }
#define TWO_WAYS(N, T, STEPS)             \
    {                                     \
        T *it = (T *)word;                \
        STEPS(N, TYPED) STEPS(N, GENERIC) \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define TEST_EXTENDED(N, T) FOUR_WAYS(N, T, EXTENDED)
#define TEST_STANDARD(N, T) FOUR_WAYS(N, T, STANDARD)
#define TEST_BITWISE(N, T) FOUR_WAYS(N, T, BITWISE)

static void test_contention(void)
{
    assert(shmem_atomic_fetch_inc(&shared_counter, 0) < pes * 2L);
    shmem_atomic_inc(ctx, &shared_counter, 0);

    shmem_set_lock(&lock);
    shmem_p(&guarded, shmem_g(&guarded, 0) + 1, 0);
    shmem_clear_lock(&lock);
    while (shmem_test_lock(&lock))
        continue;
    shmem_p(&guarded, shmem_g(&guarded, 0) + 10, 0);
    shmem_clear_lock(&lock);

    settle();
    assert(shmem_g(&shared_counter, 0) == pes * 2L && shmem_g(&guarded, 0) == pes * 11L);
}

int main(void)
{
    start();
    EXTENDED_AMO_TYPES(TEST_EXTENDED)
    AMO_TYPES(TEST_STANDARD)
    BITWISE_AMO_TYPES(TEST_BITWISE)
    TWO_WAYS(int, int, OLD_STANDARD)
    TWO_WAYS(long, long, OLD_STANDARD)
    TWO_WAYS(longlong, long long, OLD_STANDARD)
    TWO_WAYS(float, float, OLD_EXTENDED)
    TWO_WAYS(double, double, OLD_EXTENDED)
    assert((shmem_swap)((long *)word, 3, right) != 3 && shmem_long_g((long *)word, right) == 3);
    test_contention();
    return finish();
}
