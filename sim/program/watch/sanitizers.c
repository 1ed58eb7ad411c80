/* What a program asks of a sanitizer's library, beyond ThreadSanitizer's hooks. */
#include "sim/program/guest/binding.h"
#include "sim/program/watch/watch.h"

/* ---- AddressSanitizer's hooks, for the accesses that clang's ThreadSanitizer leaves out ---- */

/* It leaves out a long double, a long vector, some bit-fields, and a struct passed by value. */
static bool is_left_out(size_t size_bytes)
{
    return size_bytes > 16 || (size_bytes & (size_bytes - 1)) != 0;
}

static void hook_load(const void *pointer, size_t size_bytes)
{
    if (is_left_out(size_bytes))
        access_memory(CALLER_PC, pointer, size_bytes, ACCESS_LOAD);
}

static void hook_store(const void *pointer, size_t size_bytes)
{
    if (is_left_out(size_bytes))
        access_memory(CALLER_PC, pointer, size_bytes, ACCESS_STORE);
}

/* ---- Annotations, by which a program vouches for an order that no hook can see ---- */

static void annotate(const void *pc, const void *object,
                     void (*order)(struct thread *thread, uint64_t name))
{
    struct strand *strand = strand_enter(pc);
    order(strand->thread, lock_name_of(strand->guest, object));
    strand_leave(strand);
}

static void pe_acquire(const void *object)
{
    annotate(CALLER_PC, object, thread_acquire);
}

static void pe_release(const void *object)
{
    annotate(CALLER_PC, object, thread_release);
}

static void pe_after_lock(const void *mutex, unsigned flags)
{
    enum {
        TRY_FAILED = 1 << 5
    };
    if (!(flags & TRY_FAILED))
        annotate(CALLER_PC, mutex, thread_acquire);
}

/* It returns the depth of a recursive lock, which comes back unread to pe_after_lock. */
static int pe_before_unlock(const void *mutex)
{
    annotate(CALLER_PC, mutex, thread_release);
    return 0;
}

static void pe_happens_after(const char *file, int line, const void *object)
{
    (void)file, (void)line;
    annotate(CALLER_PC, object, thread_acquire);
}

static void pe_happens_before(const char *file, int line, const void *object)
{
    (void)file, (void)line;
    annotate(CALLER_PC, object, thread_release);
}

/* clang-format off */
#define IGNORED(X) \
    X(__asan_load1) X(__asan_load2) X(__asan_load4) \
    X(__asan_load8) X(__asan_load16) \
    X(__asan_store1) X(__asan_store2) X(__asan_store4) \
    X(__asan_store8) X(__asan_store16) X(__asan_handle_no_return) \
    X(__asan_poison_memory_region) X(__asan_unpoison_memory_region) \
    X(__asan_address_is_poisoned) X(__asan_region_is_poisoned) \
    X(__lsan_disable) X(__lsan_enable) X(__lsan_ignore_object) \
    X(__tsan_mutex_create) X(__tsan_mutex_destroy) X(__tsan_mutex_pre_lock) \
    X(__tsan_mutex_post_unlock) X(__tsan_mutex_pre_signal) X(__tsan_mutex_post_signal) \
    X(__tsan_mutex_pre_divert) X(__tsan_mutex_post_divert) X(__tsan_flush_memory) \
    X(__tsan_external_register_tag) X(__tsan_external_register_header) \
    X(__tsan_external_assign_tag) X(__tsan_external_read) X(__tsan_external_write) \
    X(__tsan_ignore_thread_begin) X(__tsan_ignore_thread_end) \
    X(AnnotateBenignRace) X(AnnotateBenignRaceSized) X(AnnotateThreadName) X(AnnotateNewMemory) \
    X(AnnotateIgnoreReadsBegin) X(AnnotateIgnoreReadsEnd) \
    X(AnnotateIgnoreWritesBegin) X(AnnotateIgnoreWritesEnd) \
    X(AnnotateIgnoreSyncBegin) X(AnnotateIgnoreSyncEnd) \
    X(AnnotateRWLockCreate) X(AnnotateRWLockDestroy)
/* clang-format on */
#define BIND_IGNORED(name) BIND_AS(#name, pe_succeed),

const struct binding sanitizer_bindings[] = {
    BIND_AS("__asan_loadN", hook_load),
    BIND_AS("__asan_storeN", hook_store),
    BIND_AS("__tsan_acquire", pe_acquire),
    BIND_AS("__tsan_release", pe_release),
    BIND_AS("__tsan_mutex_post_lock", pe_after_lock),
    BIND_AS("__tsan_mutex_pre_unlock", pe_before_unlock),
    BIND_AS("AnnotateHappensAfter", pe_happens_after),
    BIND_AS("AnnotateHappensBefore", pe_happens_before),
    BIND_AS("AnnotateRWLockAcquired", pe_happens_after),
    BIND_AS("AnnotateRWLockReleased", pe_happens_before),
    IGNORED(BIND_IGNORED){0},
};
