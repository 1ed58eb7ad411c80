/* For adapters.js: what lower.js calls for the processor's atomics. See watch/atomics.c. */
#include <stdint.h>

#define HOOKS(P, T)                                   \
    T P##_load(void *word, int order);                \
    T P##_store(void *word, T value, int order);      \
    T P##_exchange(void *word, T value, int order);   \
    T P##_fetch_add(void *word, T value, int order);  \
    T P##_fetch_sub(void *word, T value, int order);  \
    T P##_fetch_and(void *word, T value, int order);  \
    T P##_fetch_or(void *word, T value, int order);   \
    T P##_fetch_xor(void *word, T value, int order);  \
    T P##_fetch_nand(void *word, T value, int order); \
    T P##_compare_exchange_val(void *word, T old, T value, int order, int failure);

HOOKS(__tsan_atomic8, uint8_t)
HOOKS(__tsan_atomic16, uint16_t)
HOOKS(__tsan_atomic32, uint32_t)
HOOKS(__tsan_atomic64, uint64_t)
void __tsan_atomic_thread_fence(int order);
