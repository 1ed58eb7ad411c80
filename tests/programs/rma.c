/* Every form of put and get, over every type and size. Each PE writes to its right neighbour. */
#include "check.h"

enum {
    SLOTS = 16,
    WIDEST_BYTES = 16
};

/* Element i of a source holds its PE's number times 8, plus i + 1. */
static _Alignas(WIDEST_BYTES) char source[SLOTS * WIDEST_BYTES], written[SLOTS * WIDEST_BYTES],
    fetched[SLOTS * WIDEST_BYTES];
static uint64_t flag;

/* Which of the neighbour's elements each slot should hold afterwards, plus one; or 0. */
static const int after_puts[SLOTS] = {1, 2, 3, 4, 1, 0, 4, 0, 5, 6, 7, 8, 2};
static const int after_gets[SLOTS] = {1, 2, 3, 4, 1, 0, 4, 0, 0, 0, 0, 0, 2};

typedef void store_function(void *array, int index, int value);

static void prepare(store_function *store)
{
    memset(written, 0, sizeof written);
    memset(fetched, 0, sizeof fetched);
    memset(source, 0, sizeof source);
    flag = 0;
    for (int i = 0; i < 8; i++)
        store(source, i, me * 8 + i + 1);
    settle();
}

static void expect(const char *array, const int *elements, int pe, store_function *store,
                   size_t compared_bytes, size_t element_bytes)
{
    _Alignas(WIDEST_BYTES) char wanted[sizeof source] = {0};
    for (int i = 0; i < SLOTS; i++) {
        store(wanted, i, elements[i] ? pe * 8 + elements[i] : 0);
        assert(memcmp(array + i * element_bytes, wanted + i * element_bytes, compared_bytes) == 0);
    }
}

static void verify(store_function *store, size_t compared_bytes, size_t element_bytes)
{
    settle();
    assert(shmem_signal_fetch(&flag) == 42);
    expect(written, after_puts, left, store, compared_bytes, element_bytes);
    expect(fetched, after_gets, right, store, compared_bytes, element_bytes);
}

static void order_signals(void)
{
    shmem_fence();
    shmem_ctx_fence(ctx);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define MOVE_BLOCKS(T, CALL, N, PUT, GET)                                               \
    T *from = (T *)source, *to = (T *)written, *here = (T *)fetched;                    \
    CALL(N, PUT, to, from, 2, right);                                                   \
    CALL(N, PUT##_nbi, to + 2, from + 2, 2, right);                                     \
    CALL(N, PUT##_signal, to + 8, from + 4, 2, &flag, 40, SHMEM_SIGNAL_SET, right);     \
    order_signals();                                                                    \
    CALL(N, PUT##_signal_nbi, to + 10, from + 6, 2, &flag, 2, SHMEM_SIGNAL_ADD, right); \
    CALL(N, GET, here, from, 2, right);                                                 \
    CALL(N, GET##_nbi, here + 2, from + 2, 2, right);

/* Only the first 10 bytes of an x87 long double are its value. */
#define TEST_FORM(N, T, CALL)                                          \
    {                                                                  \
        prepare(store_##N);                                            \
        MOVE_BLOCKS(T, CALL, N, put, get)                              \
        CALL(N, iput, to + 4, from, 2, 3, 2, right);                   \
        CALL(N, iget, here + 4, from, 2, 3, 2, right);                 \
        CALL(N, p, to + 12, from[1], right);                           \
        here[12] = CALL(N, g, (const T *)from + 1, right);             \
        verify(store_##N, sizeof(T) < 10 ? sizeof(T) : 10, sizeof(T)); \
    }

#define DEFINE_TEST(N, T)                                    \
    static void store_##N(void *array, int index, int value) \
    {                                                        \
        ((T *)array)[index] = (T)value;                      \
    }                                                        \
    static void test_##N(void)                               \
    {                                                        \
        TEST_FORM(N, T, TYPED)                               \
        TEST_FORM(N, T, TYPED_CTX)                           \
        TEST_FORM(N, T, GENERIC)                             \
        TEST_FORM(N, T, GENERIC_CTX)                         \
    }
RMA_TYPES(DEFINE_TEST)

#define SIZED(N, routine, ...) shmem_##routine(__VA_ARGS__)
#define SIZED_CTX(N, routine, ...) shmem_ctx_##routine(ctx, __VA_ARGS__)

#define TEST_SIZE(N, T, SIZE, BITS, CALL)                        \
    {                                                            \
        prepare(store_##N);                                      \
        MOVE_BLOCKS(T, CALL, , put##SIZE, get##SIZE)             \
        CALL(, iput##BITS, to + 4, from, 2, 3, 2, right);        \
        CALL(, iget##BITS, here + 4, from, 2, 3, 2, right);      \
        CALL(, iput##BITS, to + 12, from + 1, 1, 1, 1, right);   \
        CALL(, iget##BITS, here + 12, from + 1, 1, 1, 1, right); \
        verify(store_##N, sizeof(T), sizeof(T));                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

static void store_wide(void *array, int index, int value)
{
    ((__int128 *)array)[index] = (__int128)value << 64 | value;
}

#define TEST_SIZES(CALL)                    \
    TEST_SIZE(char, char, mem, 8, CALL)     \
    TEST_SIZE(int8, int8_t, 8, 8, CALL)     \
    TEST_SIZE(int16, int16_t, 16, 16, CALL) \
    TEST_SIZE(int32, int32_t, 32, 32, CALL) \
    TEST_SIZE(int64, int64_t, 64, 64, CALL) \
    TEST_SIZE(wide, __int128, 128, 128, CALL)

#define RUN_TEST(N, T) test_##N();

int main(void)
{
    start();
    RMA_TYPES(RUN_TEST)
    TEST_SIZES(SIZED)
    TEST_SIZES(SIZED_CTX)
    shmem_putmem(NULL, NULL, 0, right);
    shmem_getmem(NULL, NULL, 0, right);
    return finish();
}
