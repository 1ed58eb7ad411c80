/*
 * The processor's atomics: <stdatomic.h>, __atomic_* and __sync_*. Each reads the latest value,
 * whatever its memory order. The order decides what the race check learns, by the rules of C11:
 *
 *   a write   gives the word what the thread knows, or if relaxed what it knew at its last release
 *             fence; a plain store first takes away what other threads gave
 *   a read    learns what the word was given, or if relaxed will learn it at the next acquire fence
 */
#include "model/arithmetic.h"
#include "sim/program/guest/binding.h"
#include "sim/program/watch/watch.h"

#include <fenv.h>

__extension__ typedef unsigned __int128 uint128_t;

enum operation {
    LOAD,
    STORE,
    EXCHANGE,
    COMPARE_EXCHANGE,
    ADD,
    SUBTRACT,
    AND,
    OR,
    XOR,
    NAND
};

struct operands {
    enum operation operation;
    void *word;
    size_t size_bytes;
    const void *value; /* unless it is a load */
    void *old;         /* unless it is a store; a comparison first reads here what it expects */
    int order, failure_order;
};

/* ---- Memory orders ---- */

/* The higher bits of an order are hints to the processor. */
static bool is_among(int order, unsigned orders)
{
    return orders >> (order & 7) & 1;
}

static bool releases(int order)
{
    return is_among(order, 1 << __ATOMIC_RELEASE | 1 << __ATOMIC_ACQ_REL | 1 << __ATOMIC_SEQ_CST);
}

static bool acquires(int order)
{
    return !is_among(order, 1 << __ATOMIC_RELAXED | 1 << __ATOMIC_RELEASE);
}

/* Names for what a thread knew at its last release fence, and for what its relaxed reads saw. */
static uint64_t fenced_by(const struct thread *thread)
{
    return STATE_NAME(STATE_THREADS, 2 * thread->number);
}

static uint64_t seen_by(const struct thread *thread)
{
    return fenced_by(thread) + 1;
}

static void relay(struct thread *thread, uint64_t from, uint64_t to)
{
    host_emit(thread->host, &(struct event){EVENT_RELAY, .relay = {from, to}});
}

static void order_read(struct thread *thread, uint64_t name, int order)
{
    if (acquires(order))
        thread_acquire(thread, name);
    else
        relay(thread, name, seen_by(thread));
}

/* Threads that share a bit of `writers` count as one, which can hide a race but not invent one. */
static void order_write(struct strand *strand, uint64_t name, const struct operands *operands)
{
    struct thread *thread = strand->thread;
    uint64_t *writers =
        table_obtain(thread->host, &strand->guest->atomic_writers, name, sizeof *writers);
    uint64_t own = (uint64_t)1 << thread->number % 64;
    if (operands->operation == STORE && !(*writers & own))
        relay(thread, 0, name);
    *writers = operands->operation == STORE ? own : *writers | own;
    if (releases(operands->order))
        thread_release(thread, name);
    else
        relay(thread, fenced_by(thread), name);
}

static void hook_thread_fence(int order)
{
    if (running_strand->guest->strands.count == 1)
        return;
    struct strand *strand = strand_enter(CALLER_PC);
    if (acquires(order))
        thread_acquire(strand->thread, seen_by(strand->thread));
    if (releases(order))
        thread_release(strand->thread, fenced_by(strand->thread));
    strand_leave(strand);
}

/* ---- One operation ---- */

/* The bytes that the word is to hold. Arithmetic leaves them in `result`. */
static const void *apply(const struct operands *operands, uint128_t *result)
{
    if (operands->operation < ADD)
        return operands->value;
    uint128_t old = 0, value = 0;
    memcpy(&old, operands->word, operands->size_bytes);
    memcpy(&value, operands->value, operands->size_bytes);
    const uint128_t results[] = {
        [ADD] = old + value, [SUBTRACT] = old - value, [AND] = old & value,
        [OR] = old | value,  [XOR] = old ^ value,      [NAND] = ~(old & value),
    };
    *result = results[operands->operation];
    return result;
}

/* `to` and `from` may be the same, as in __atomic_exchange(&word, &value, &value, order). */
static void replace(const struct operands *operands, const uint8_t *from)
{
    uint8_t *word = operands->word, *to = operands->old;
    for (size_t i = 0; i < operands->size_bytes; i++) {
        uint8_t old = word[i];
        if (from)
            word[i] = from[i];
        if (to)
            to[i] = old;
    }
}

static void tell_loops(struct strand *strand, const void *pc, const struct operands *operands,
                       bool changes)
{
    const struct guest *guest = strand->guest;
    const struct mapping *mapping = guest_mapping_of(guest, operands->word);
    for (size_t at = 0; at < operands->size_bytes; at += 8) {
        const uint8_t *bytes = (const uint8_t *)operands->word + at;
        uint64_t size_bytes = smaller(operands->size_bytes - at, 8);
        struct polled location = {mapping ? mapping->owner : guest->pe,
                                  guest_address_of(guest, bytes), size_bytes,
                                  word_load(bytes, size_bytes), mapping ? NULL : bytes};
        if (changes)
            pace_write(strand, location.pe, location.address);
        else if (poll_read(strand, pc, &location, LOOK_FETCH))
            return;
    }
    if (changes)
        poll_exchange(strand, pc);
}

/* False if a comparison failed. A write that changes nothing counts as a read. */
static bool perform(const void *pc, const struct operands *operands)
{
    void *word = operands->word;
    size_t size_bytes = operands->size_bytes;
    enum operation operation = operands->operation;
    crash_unless_usable(word, operation != LOAD);
    work_catch_up(running_strand, pc, word);
    struct strand *strand = strand_enter(pc);
    struct guest *guest = strand->guest;
    struct thread *thread = strand->thread;
    const struct mapping *mapping = guest_mapping_of(guest, word);
    uint64_t address = guest_address_of(guest, word), name = lock_name_of(guest, word);
    bool threaded = guest->strands.count > 1, own = !mapping || mapping->owner == guest->pe;
    /* To other PEs, a lone thread's atomics are just loads and stores. */
    if (!threaded && mapping && own)
        thread_access(thread, address, size_bytes, operation == LOAD ? ACCESS_LOAD : ACCESS_STORE);
    else
        host_yield(thread->host);

    uint128_t result;
    bool fails = operation == COMPARE_EXCHANGE && memcmp(word, operands->old, size_bytes) != 0;
    const void *bytes = operation == LOAD || fails ? word : apply(operands, &result);
    bool changes = memcmp(word, bytes, size_bytes) != 0;
    host_touch(thread->host, name, changes ? TOUCH_WRITE : TOUCH_READ);
    thread_settle_state(thread, name, 0); /* memory holds it */
    host_learn(thread->host, word, size_bytes);
    if (threaded && operation != STORE)
        order_read(thread, name, fails ? operands->failure_order : operands->order);
    if (own && (threaded || !mapping))
        thread_accessed(thread, address, size_bytes,
                        changes ? ACCESS_ATOMIC_STORE : ACCESS_ATOMIC_LOAD);
    replace(operands, changes ? bytes : NULL);
    if (changes)
        thread_stored(thread, address, size_bytes);
    if (changes && threaded)
        order_write(strand, name, operands);
    tell_loops(strand, pc, operands, changes);
    strand_leave(strand);
    return !fails;
}

/* ---- Objects of any size, for which the compiler calls libatomic ---- */

static void pe_load(size_t size_bytes, void *word, void *old, int order)
{
    perform(CALLER_PC, &(struct operands){LOAD, word, size_bytes, NULL, old, order, 0});
}

static void pe_store(size_t size_bytes, void *word, const void *value, int order)
{
    perform(CALLER_PC, &(struct operands){STORE, word, size_bytes, value, NULL, order, 0});
}

static void pe_exchange(size_t size_bytes, void *word, const void *value, void *old, int order)
{
    perform(CALLER_PC, &(struct operands){EXCHANGE, word, size_bytes, value, old, order, 0});
}

static bool pe_compare_exchange(size_t size_bytes, void *word, void *expected, const void *value,
                                int order, int failure_order)
{
    return perform(CALLER_PC, &(struct operands){COMPARE_EXCHANGE, word, size_bytes, value,
                                                 expected, order, failure_order});
}

static bool pe_is_lock_free(size_t size_bytes)
{
    return size_bytes <= sizeof(uint64_t) && (size_bytes & (size_bytes - 1)) == 0;
}

/* gcc calls it after `+=` on a floating atomic. */
static void pe_raise_exceptions(int exceptions)
{
    feraiseexcept(exceptions & FE_ALL_EXCEPT);
}

static void hook_signal_fence(void)
{
}

/* ---- Words, under ThreadSanitizer's names and libatomic's ---- */

#define ATOMIC_SIZES(X) X(8, 1) X(16, 2) X(32, 4) X(64, 8) X(128, 16)
#define UPDATES(X, ...)                 \
    X(store, STORE, __VA_ARGS__)        \
    X(exchange, EXCHANGE, __VA_ARGS__)  \
    X(fetch_add, ADD, __VA_ARGS__)      \
    X(fetch_sub, SUBTRACT, __VA_ARGS__) \
    X(fetch_and, AND, __VA_ARGS__)      \
    X(fetch_or, OR, __VA_ARGS__)        \
    X(fetch_xor, XOR, __VA_ARGS__)      \
    X(fetch_nand, NAND, __VA_ARGS__)

#define DEFINE_UPDATE(name, operation, T, bytes)                                                \
    static T hook_##name##bytes(void *word, T value, int order)                                 \
    {                                                                                           \
        T old;                                                                                  \
        perform(CALLER_PC, &(struct operands){operation, word, bytes, &value, &old, order, 0}); \
        return old;                                                                             \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#define DEFINE_TYPED_HOOKS(T, bytes)                                                              \
    UPDATES(DEFINE_UPDATE, T, bytes)                                                              \
    static T hook_load##bytes(void *word, int order)                                              \
    {                                                                                             \
        T old;                                                                                    \
        perform(CALLER_PC, &(struct operands){LOAD, word, bytes, NULL, &old, order, 0});          \
        return old;                                                                               \
    }                                                                                             \
    static T hook_compare_value##bytes(void *word, T old, T value, int order, int failure)        \
    {                                                                                             \
        thread_assume(running_strand->thread, ASSUMES_WEAK_EXCHANGE); /* clang does not say */    \
        perform(CALLER_PC,                                                                        \
                &(struct operands){COMPARE_EXCHANGE, word, bytes, &value, &old, order, failure}); \
        return old;                                                                               \
    }                                                                                             \
    static int hook_compare_weak##bytes(void *word, T *old, T value, int order, int failure)      \
    {                                                                                             \
        thread_assume(running_strand->thread, ASSUMES_WEAK_EXCHANGE);                             \
        return perform(CALLER_PC, &(struct operands){COMPARE_EXCHANGE, word, bytes, &value, old,  \
                                                     order, failure});                            \
    }                                                                                             \
    static int hook_compare##bytes(void *word, T *old, T value, int order, int failure)           \
    {                                                                                             \
        return perform(CALLER_PC, &(struct operands){COMPARE_EXCHANGE, word, bytes, &value, old,  \
                                                     order, failure});                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#define DEFINE_HOOKS(bits, bytes) DEFINE_TYPED_HOOKS(uint##bits##_t, bytes)
ATOMIC_SIZES(DEFINE_HOOKS)

#define BIND_OPERATION(name, operation, bits, bytes)              \
    BIND_AS("__tsan_atomic" #bits "_" #name, hook_##name##bytes), \
        BIND_AS("__atomic_" #name "_" #bytes, hook_##name##bytes),
#define BIND_HOOKS(bits, bytes)                                                            \
    UPDATES(BIND_OPERATION, bits, bytes)                                                   \
    BIND_OPERATION(load, LOAD, bits, bytes)                                                \
    BIND_AS("__tsan_atomic" #bits "_compare_exchange_val", hook_compare_value##bytes),     \
        BIND_AS("__tsan_atomic" #bits "_compare_exchange_weak", hook_compare_weak##bytes), \
        BIND_AS("__tsan_atomic" #bits "_compare_exchange_strong", hook_compare##bytes),    \
        BIND_AS("__atomic_compare_exchange_" #bytes, hook_compare##bytes),

const struct binding atomic_bindings[] = {
    BIND_AS("__tsan_atomic_thread_fence", hook_thread_fence),
    BIND_AS("__tsan_atomic_signal_fence", hook_signal_fence),
    BIND_AS("__atomic_load", pe_load),
    BIND_AS("__atomic_store", pe_store),
    BIND_AS("__atomic_exchange", pe_exchange),
    BIND_AS("__atomic_compare_exchange", pe_compare_exchange),
    BIND_AS("__atomic_is_lock_free", pe_is_lock_free),
    BIND_AS("__atomic_feraiseexcept", pe_raise_exceptions),
    ATOMIC_SIZES(BIND_HOOKS){0},
};
