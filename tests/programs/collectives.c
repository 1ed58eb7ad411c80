/* Every collective over every type, on a team and on an active set of the even PEs. */
#include "check.h"

#include <complex.h>

enum {
    SLOTS = 64
};

static _Alignas(16) char source[SLOTS * 16], dest[SLOTS * 16], work[SLOTS * 16];
static long psync[SHMEM_SYNC_SIZE];
static shmem_team_t team;
static int rank, size;

struct type {
    void (*store)(void *array, int index, int value);
    int (*holds)(const void *array, int index, int value);
};

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_TYPE(N, T)                                         \
    static void store_##N(void *array, int index, int value)      \
    {                                                             \
        ((T *)array)[index] = (T)value;                           \
    }                                                             \
    static int holds_##N(const void *array, int index, int value) \
    {                                                             \
        return ((const T *)array)[index] == (T)value;             \
    }                                                             \
    static const struct type type_##N = {store_##N, holds_##N};
#define COMPLEX_TYPES(X) X(complexf, float complex) X(complexd, double complex)
RMA_TYPES(DEFINE_TYPE)
COMPLEX_TYPES(DEFINE_TYPE)

static struct type type;

static int element(int of_rank, int index)
{
    return of_rank * 16 + index + 1;
}

static void prepare(struct type next)
{
    type = next;
    memset(dest, 0, sizeof dest);
    for (int i = 0; i < SLOTS; i++)
        type.store(source, i, element(rank, i));
    shmem_team_sync(team);
}

static void verify_broadcast(int reaches_root)
{
    int reached = reaches_root || rank != size - 1;
    for (int i = 0; i < 3; i++)
        assert(type.holds(dest, i, i < 2 && reached ? element(size - 1, i) : 0));
    prepare(type);
}

/* Member r gives 2 elements, or r % 3 of them. */
static void verify_collect(int fixed)
{
    int at = 0;
    for (int from = 0; from < size; from++)
        for (int i = 0; i < (fixed ? 2 : from % 3); i++)
            assert(type.holds(dest, at++, element(from, i)));
    assert(type.holds(dest, at, 0));
    prepare(type);
}

static void verify_alltoall(int dst, int sst)
{
    for (int at = 0; at < size * 2 * dst; at++) {
        int from = at / dst / 2, i = at / dst % 2;
        assert(type.holds(dest, at, at % dst ? 0 : element(from, (rank * 2 + i) * sst)));
    }
    prepare(type);
}

#define MOVE(N, T, CALL, END, SET_FIRST, ...)                                           \
    CALL(N, broadcast##END, SET_FIRST(T *) dest, (T *)source, 2, size - 1 __VA_ARGS__); \
    verify_broadcast(sizeof #__VA_ARGS__ == 1);                                         \
    CALL(N, collect##END, SET_FIRST(T *) dest, (T *)source, rank % 3 __VA_ARGS__);      \
    verify_collect(0);                                                                  \
    CALL(N, fcollect##END, SET_FIRST(T *) dest, (T *)source, 2 __VA_ARGS__);            \
    verify_collect(1);                                                                  \
    CALL(N, alltoall##END, SET_FIRST(T *) dest, (T *)source, 2 __VA_ARGS__);            \
    verify_alltoall(1, 1);                                                              \
    CALL(N, alltoalls##END, SET_FIRST(T *) dest, (T *)source, 2, 3, 2 __VA_ARGS__);     \
    verify_alltoall(2, 3);
#define ON_TEAM(cast) team, (cast)
#define ON_SET(cast) (cast)
#define ACTIVE_SET 0, 1, size

#define TEST_MOVES(N, T)           \
    prepare(type_##N);             \
    MOVE(N, T, TYPED, , ON_TEAM, ) \
    MOVE(N, T, GENERIC, , ON_TEAM, )

enum operation {
    AND,
    OR,
    XOR,
    MAX,
    MIN,
    SUM,
    PROD
};

/* Small enough that no product leaves a signed char. */
static int operand(int of_rank, int index)
{
    return of_rank < 3 ? (of_rank + index) % 3 + 2 : 1;
}

static void prepare_reduction(struct type next)
{
    prepare(next);
    for (int i = 0; i < 3; i++)
        type.store(source, i, operand(rank, i));
}

static void verify_reduction(enum operation operation)
{
    for (int i = 0; i < 3; i++) {
        int a = operand(0, i);
        for (int from = 1; from < size; from++) {
            int b = operand(from, i);
            a = (int[]){a & b, a | b, a ^ b, a > b ? a : b, a < b ? a : b, a + b, a * b}[operation];
        }
        assert(type.holds(dest, i, a));
    }
    assert(type.holds(dest, 3, 0));
}

#define REDUCE(N, T, NAME, OPERATION)                                                         \
    prepare_reduction(type_##N);                                                              \
    shmem_##N##_##NAME##_reduce(team, (T *)dest, (T *)source, 3);                             \
    verify_reduction(OPERATION);                                                              \
    prepare_reduction(type_##N);                                                              \
    shmem_##NAME##_reduce(team, (T *)dest, (T *)source, 3);                                   \
    verify_reduction(OPERATION);                                                              \
    if (size < pes || pes == 1) {                                                             \
        prepare_reduction(type_##N);                                                          \
        shmem_##N##_##NAME##_to_all((T *)dest, (T *)source, 3, ACTIVE_SET, (T *)work, psync); \
        verify_reduction(OPERATION);                                                          \
    }
#define TEST_BITWISE(N, T) REDUCE(N, T, and, AND) REDUCE(N, T, or, OR) REDUCE(N, T, xor, XOR)
#define TEST_ORDERED(N, T) REDUCE(N, T, max, MAX) REDUCE(N, T, min, MIN)
#define TEST_ARITHMETIC(N, T) REDUCE(N, T, sum, SUM) REDUCE(N, T, prod, PROD)
/* NOLINTEND(bugprone-macro-parentheses) */

static void test_on(shmem_team_t members)
{
    team = members;
    rank = shmem_team_my_pe(team);
    size = shmem_team_n_pes(team);
    RMA_TYPES(TEST_MOVES)
    prepare(type_char);
    MOVE(, void, GENERIC, mem, ON_TEAM, )
    BITWISE_REDUCTION_TYPES(TEST_BITWISE)
    RMA_TYPES(TEST_ORDERED)
    RMA_TYPES(TEST_ARITHMETIC)
    COMPLEX_TYPES(TEST_ARITHMETIC)

    prepare_reduction(type_int);
    memcpy(dest, source, 3 * sizeof(int));
    assert(shmem_sum_reduce(team, (int *)dest, (int *)dest, 3) == 0);
    verify_reduction(SUM);
}

static void test_active_set(void)
{
    prepare(type_int32);
    MOVE(, void, GENERIC, 32, ON_SET, , ACTIVE_SET, psync)
    prepare(type_int64);
    MOVE(, void, GENERIC, 64, ON_SET, , ACTIVE_SET, psync)

    static int box;
    shmem_p(&box, rank + 1, (rank + 1) % size * 2);
    shmem_barrier(ACTIVE_SET, psync);
    assert(box == (rank + size - 1) % size + 1);
    shmem_sync(0, 1, size, psync);
    shmem_sync(team);
}

int main(void)
{
    start();
    test_on(SHMEM_TEAM_WORLD);
    shmem_team_t even;
    assert(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 2, (pes + 1) / 2, NULL, 0, &even) == 0);
    if (even != SHMEM_TEAM_INVALID) {
        test_on(even);
        test_active_set();
    }
    return finish();
}
