/*
 * The processor's atomics: <stdatomic.h>, __atomic_* and __sync_*. Whatever order the program asks
 * for, each is sequentially consistent, and orders the threads of its PE that use the same word.
 */
#include "model/arithmetic.h"
#include "sim/program/binding.h"
#include "sim/program/guest.h"

enum operation {
    LOAD,
    STORE,
    COMPARE_EXCHANGE,
    ADD,
    SUBTRACT,
    AND,
    OR,
    XOR,
    NAND
};

static uint64_t apply(enum operation operation, uint64_t old, uint64_t operand, uint64_t expected)
{
    const uint64_t results[] = {
        [LOAD] = old,
        [STORE] = operand,
        [COMPARE_EXCHANGE] = old == expected ? operand : old,
        [ADD] = old + operand,
        [SUBTRACT] = old - operand,
        [AND] = old & operand,
        [OR] = old | operand,
        [XOR] = old ^ operand,
        [NAND] = ~(old & operand),
    };
    return results[operation];
}

/* Returns the old value. */
static uint64_t perform(const void *pc, void *word, uint64_t size_bytes, enum operation operation,
                        uint64_t operand, uint64_t expected)
{
    crash_unless_usable(word, operation != LOAD);
    struct strand *strand = strand_enter(pc);
    struct guest *guest = strand->guest;
    strand->poll.blind.informed = true;
    struct thread *thread = strand->thread;
    const struct mapping *mapping = guest_mapping_of(guest, word);
    uint64_t address = guest_address_of(guest, word), name = lock_name_of(guest, word);
    /* They race with OpenSHMEM's atomics, not with each other, which only a lone thread shows. */
    if (guest->strands.count == 1 && mapping && mapping->owner == guest->pe)
        thread_access(thread, address, size_bytes, operation == LOAD ? ACCESS_LOAD : ACCESS_STORE);
    else
        host_yield(thread->host);

    uint64_t old = word_load(word, size_bytes), result = apply(operation, old, operand, expected);
    bool changes = word_load(&result, size_bytes) != old;
    struct polled location = {mapping ? mapping->owner : guest->pe, address, size_bytes, old,
                              mapping ? NULL : word};
    host_touch(thread->host, name, changes ? TOUCH_WRITE : TOUCH_READ);
    thread_acquire(thread, name);
    if (changes) {
        word_store(word, result, size_bytes);
        thread_stored(thread, address, size_bytes);
        thread_release(thread, name);
        poll_write(strand, &location, word);
        poll_disturb(strand);
    } else {
        poll_read(strand, pc, &location, word, mapping || guest->strands.count > 1, LOOK_FETCH);
    }
    strand_leave(strand);
    return old;
}

static void hook_fence(void)
{
}

#define ATOMIC_SIZES(X) X(8) X(16) X(32) X(64)
#define UPDATES(X, bits)         \
    X(bits, store, STORE)        \
    X(bits, exchange, STORE)     \
    X(bits, fetch_add, ADD)      \
    X(bits, fetch_sub, SUBTRACT) \
    X(bits, fetch_and, AND)      \
    X(bits, fetch_or, OR)        \
    X(bits, fetch_xor, XOR)      \
    X(bits, fetch_nand, NAND)    \
    X(bits, load, LOAD)

#define DEFINE_UPDATE(bits, name, operation)                                                \
    static uint##bits##_t hook_##name##bits(void *word, uint##bits##_t operand)             \
    {                                                                                       \
        return (uint##bits##_t)perform(CALLER_PC, word, (bits) / 8, operation, operand, 0); \
    }

#define DEFINE_HOOKS(bits)                                                                      \
    UPDATES(DEFINE_UPDATE, bits)                                                                \
    static uint##bits##_t hook_compare_value##bits(void *word, uint##bits##_t expected,         \
                                                   uint##bits##_t operand)                      \
    {                                                                                           \
        return (uint##bits##_t)perform(CALLER_PC, word, (bits) / 8, COMPARE_EXCHANGE, operand,  \
                                       expected);                                               \
    }                                                                                           \
    static int hook_compare##bits(void *word, uint##bits##_t *expected, uint##bits##_t operand) \
    {                                                                                           \
        uint##bits##_t wanted = *expected;                                                      \
        *expected = (uint##bits##_t)perform(CALLER_PC, word, (bits) / 8, COMPARE_EXCHANGE,      \
                                            operand, wanted);                                   \
        return *expected == wanted;                                                             \
    }
ATOMIC_SIZES(DEFINE_HOOKS)

#define BIND_UPDATE(bits, name, operation) \
    BIND_AS("__tsan_atomic" #bits "_" #name, hook_##name##bits),
#define BIND_HOOKS(bits)                                                              \
    UPDATES(BIND_UPDATE, bits)                                                        \
    BIND_AS("__tsan_atomic" #bits "_compare_exchange_val", hook_compare_value##bits), \
        BIND_AS("__tsan_atomic" #bits "_compare_exchange_weak", hook_compare##bits),  \
        BIND_AS("__tsan_atomic" #bits "_compare_exchange_strong", hook_compare##bits),

const struct binding atomic_bindings[] = {
    BIND_AS("__tsan_atomic_thread_fence", hook_fence),
    BIND_AS("__tsan_atomic_signal_fence", hook_fence),
    ATOMIC_SIZES(BIND_HOOKS){0},
};
