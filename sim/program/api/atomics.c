/* Atomic memory operations, and locks. */
#include "model/arithmetic.h"
#include "sim/program/api/call.h"

const char *const atomic_type_names[] = {
    "int",   "long",   "long long", "unsigned int",  "unsigned long", "unsigned long long",
    "float", "double", "short",     "unsigned short"};

enum result {
    DISCARDED,
    RETURNED,
    STORED_LATER /* non-blocking */
};

struct update {
    enum atomic_operation operation;
    enum result result;
    const char *type;
    size_t size_bytes;
    const void *operand, *compare; /* each may be NULL */
    void *fetch;
};

__attribute__((noinline)) static void perform(struct caller caller, shmem_ctx_t ctx,
                                              const void *target, int pe,
                                              const struct update *request)
{
    struct strand *strand = call_enter(caller);
    size_t size_bytes = request->size_bytes;
    bool only_reads = request->operation == ATOMIC_FETCH;
    struct transfer transfer =
        call_begin_transfer(strand, CALL_ATOMIC, ctx, pe, target, size_bytes);
    transfer.kind = TRANSFER_ATOMIC;
    transfer.address = call_words(strand, only_reads ? "source" : "dest", target, 1, size_bytes,
                                  only_reads ? IS_READ : IS_WRITTEN);
    transfer.atomic =
        (struct atomic){request->operation, request->type,
                        request->operand ? word_load(request->operand, size_bytes) : 0,
                        request->compare ? word_load(request->compare, size_bytes) : 0};
    transfer.nonblocking = request->result == STORED_LATER;
    transfer.local = transfer.nonblocking
                         ? call_buffer(strand, "fetch", request->fetch, size_bytes, IS_WRITTEN)
                         : (struct buffer){request->fetch, 0};
    rma_transfer(strand->thread->runtime, &transfer);
    loans_add(strand, &transfer);

    bool returned = request->result == RETURNED;
    uint64_t old = returned ? word_load(request->fetch, size_bytes) : 0;
    call_end(strand, returned ? &(int64_t){(int64_t)old} : NULL);
    poll_transfer(strand, &transfer);
    strand_leave(strand);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names. */
#define PERFORM(T, CONTEXT, RESULT, fetch, OPERATION, target, operand, compare)                   \
    perform(CALLER, CONTEXT, target, pe,                                                          \
            &(struct update){OPERATION, RESULT, ATOMIC_TYPE_NAME(T), sizeof(T), operand, compare, \
                             fetch})

/* The parameters of each shape of operation, and then its target, operand and comparand. */
#define READ_PARAMETERS(T) const T *source
#define READ_OPERANDS(T) source, NULL, NULL
#define VALUE_PARAMETERS(T) T *dest, T value
#define VALUE_OPERANDS(T) dest, &value, NULL
#define ONE_PARAMETERS(T) T *dest
#define ONE_OPERANDS(T) dest, &(T){1}, NULL
#define CONDITION_PARAMETERS(T) T *dest, T cond, T value
#define CONDITION_OPERANDS(T) dest, &value, &cond
#define EXPAND_PERFORM(...) PERFORM(__VA_ARGS__)

#define DEFINE_DISCARDING(NAME, OPERATION, SHAPE, T, PARAMETER, CONTEXT)             \
    void NAME(PARAMETER() SHAPE##_PARAMETERS(T), int pe)                             \
    {                                                                                \
        EXPAND_PERFORM(T, CONTEXT, DISCARDED, NULL, OPERATION, SHAPE##_OPERANDS(T)); \
    }

#define DEFINE_RETURNING(NAME, OPERATION, SHAPE, T, PARAMETER, CONTEXT)             \
    T NAME(PARAMETER() SHAPE##_PARAMETERS(T), int pe)                               \
    {                                                                               \
        T old;                                                                      \
        EXPAND_PERFORM(T, CONTEXT, RETURNED, &old, OPERATION, SHAPE##_OPERANDS(T)); \
        return old;                                                                 \
    }

#define DEFINE_FETCHING(NAME, OPERATION, SHAPE, T, PARAMETER, CONTEXT)                   \
    DEFINE_RETURNING(NAME, OPERATION, SHAPE, T, PARAMETER, CONTEXT)                      \
    void NAME##_nbi(PARAMETER() T *fetch, SHAPE##_PARAMETERS(T), int pe)                 \
    {                                                                                    \
        EXPAND_PERFORM(T, CONTEXT, STORED_LATER, fetch, OPERATION, SHAPE##_OPERANDS(T)); \
    }

#define DEFINE_UPDATE(STEM, WORD, ...)         \
    DEFINE_DISCARDING(STEM##WORD, __VA_ARGS__) \
    DEFINE_FETCHING(STEM##_fetch##WORD, __VA_ARGS__)

#define DEFINE_EXTENDED(N, T, P, ...)                                        \
    DEFINE_FETCHING(P##N##_atomic_fetch, ATOMIC_FETCH, READ, T, __VA_ARGS__) \
    DEFINE_DISCARDING(P##N##_atomic_set, ATOMIC_SET, VALUE, T, __VA_ARGS__)  \
    DEFINE_FETCHING(P##N##_atomic_swap, ATOMIC_SET, VALUE, T, __VA_ARGS__)

#define DEFINE_STANDARD(N, T, P, ...)                                                           \
    DEFINE_FETCHING(P##N##_atomic_compare_swap, ATOMIC_COMPARE_SWAP, CONDITION, T, __VA_ARGS__) \
    DEFINE_UPDATE(P##N##_atomic, _inc, ATOMIC_ADD, ONE, T, __VA_ARGS__)                         \
    DEFINE_UPDATE(P##N##_atomic, _add, ATOMIC_ADD, VALUE, T, __VA_ARGS__)                       \
    DEFINE_UPDATE(P##N##_atomic, _and, ATOMIC_AND, VALUE, T, __VA_ARGS__)                       \
    DEFINE_UPDATE(P##N##_atomic, _or, ATOMIC_OR, VALUE, T, __VA_ARGS__)                         \
    DEFINE_UPDATE(P##N##_atomic, _xor, ATOMIC_XOR, VALUE, T, __VA_ARGS__)

#define DEFINE_OLD_EXTENDED(N, T, ...)                                     \
    DEFINE_RETURNING(shmem##N##_fetch, ATOMIC_FETCH, READ, T, __VA_ARGS__) \
    DEFINE_DISCARDING(shmem##N##_set, ATOMIC_SET, VALUE, T, __VA_ARGS__)   \
    DEFINE_RETURNING(shmem##N##_swap, ATOMIC_SET, VALUE, T, __VA_ARGS__)

#define DEFINE_OLD(N, T, ...)                                                          \
    DEFINE_RETURNING(shmem##N##_cswap, ATOMIC_COMPARE_SWAP, CONDITION, T, __VA_ARGS__) \
    DEFINE_RETURNING(shmem##N##_finc, ATOMIC_ADD, ONE, T, __VA_ARGS__)                 \
    DEFINE_DISCARDING(shmem##N##_inc, ATOMIC_ADD, ONE, T, __VA_ARGS__)                 \
    DEFINE_RETURNING(shmem##N##_fadd, ATOMIC_ADD, VALUE, T, __VA_ARGS__)               \
    DEFINE_DISCARDING(shmem##N##_add, ATOMIC_ADD, VALUE, T, __VA_ARGS__)
/* NOLINTEND(bugprone-macro-parentheses) */

WITH_AND_WITHOUT_CONTEXT(PGASIM_EXTENDED_AMO_TYPES, DEFINE_EXTENDED)
WITH_AND_WITHOUT_CONTEXT(PGASIM_AMO_TYPES, DEFINE_STANDARD)
PGASIM_OLD_EXTENDED_AMO_TYPES(DEFINE_OLD_EXTENDED, PGASIM_WITHOUT_CONTEXT, SHMEM_CTX_DEFAULT)
PGASIM_OLD_AMO_TYPES(DEFINE_OLD, PGASIM_WITHOUT_CONTEXT, SHMEM_CTX_DEFAULT)
DEFINE_RETURNING((shmem_swap), ATOMIC_SET, VALUE, PGASIM_LONG, PGASIM_WITHOUT_CONTEXT,
                 SHMEM_CTX_DEFAULT)

/* ---- Locks ---- */

static uint64_t begin_lock_call(struct strand *strand, enum call_kind kind, const PGASIM_LONG *lock)
{
    call_begin(strand, (struct call){.kind = kind, .peer = NONE}, lock);
    uint64_t address = call_words(strand, "lock", lock, 1, sizeof *lock, IS_WRITTEN);
    if (lock_home(strand->thread->runtime, address) != strand->guest->pe && *lock != 0)
        call_report(strand, FINDING_LOCK_MISUSE,
                    "the lock's word on PE %d is not 0" CURE(
                        "\nSet it to 0 on all PEs, before a `shmem_barrier_all` and its first use, "
                        "and then leave it to the lock routines."),
                    strand->guest->pe);
    if (kind != CALL_UNLOCK)
        threading_claim_lock(strand, address);
    return address;
}

void shmem_set_lock(PGASIM_LONG *lock)
{
    struct strand *strand = call_enter(CALLER);
    lock_acquire(strand->thread->runtime, begin_lock_call(strand, CALL_LOCK, lock));
    call_end(strand, NULL);
    poll_locked(strand);
    strand_leave(strand);
}

int shmem_test_lock(PGASIM_LONG *lock)
{
    struct strand *strand = call_enter(CALLER);
    struct runtime *runtime = strand->thread->runtime;
    struct polled word = {.address = begin_lock_call(strand, CALL_TEST_LOCK, lock),
                          .size_bytes = sizeof *lock};
    word.pe = lock_home(runtime, word.address);
    if (lock_holder(runtime, word.address) == strand->thread->number)
        call_report(strand, FINDING_LOCK_MISUSE,
                    "PE %d tests a lock that it already holds\nA lock is not reentrant." CURE(
                        " Remember that it is held, and test it only after `shmem_clear_lock`."),
                    strand->guest->pe);
    word.value = lock_try(runtime, word.address);
    bool busy = word.value != 0;
    if (busy)
        threading_give_up_lock(strand, word.address);
    call_end(strand, &(int64_t){busy});
    if (busy) {
        poll_read(strand, CALLER_PC, &word, LOOK_TEST);
    } else {
        poll_locked(strand);
        poll_exchange(strand, CALLER_PC); /* the next try may fail */
    }
    strand_leave(strand);
    return busy;
}

void shmem_clear_lock(PGASIM_LONG *lock)
{
    struct strand *strand = call_enter(CALLER);
    uint64_t address = begin_lock_call(strand, CALL_UNLOCK, lock);
    threading_give_up_lock(strand, address);
    lock_release(strand->thread->runtime, address);
    call_end(strand, NULL);
    poll_unlocked(strand, CALLER_PC);
    strand_leave(strand);
}
