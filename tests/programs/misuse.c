/* Wrong arguments are findings at the line of the call. */
#include "cases.h"

#include <pthread.h>

static long word, pair[2], psync[SHMEM_SYNC_SIZE];
static uint64_t signal_word;
static const long constant = 1;

/* clang-format off */
#define MISUSE(name, kind, words, ...) CASE(name, kind, words, "") { __VA_ARGS__; }

MISUSE(no_such_pe, "bad-pe", "no PE 2", shmem_p(&word, 1, 2)) /* here */
MISUSE(negative_pe, "bad-pe", "no PE -1", shmem_g(&word, -1)) /* here */
MISUSE(no_such_root, "bad-pe", "PE_root", shmem_broadcast(SHMEM_TEAM_WORLD, pair, &word, 1, 2)) /* here */
MISUSE(on_the_stack, "not-symmetric", "on the stack", long local; shmem_p(&local, 1, 0)) /* here */
MISUSE(from_malloc, "not-symmetric", "use shmem_malloc", shmem_g((long *)malloc(8), 0)) /* here */
MISUSE(private_wait, "not-symmetric", "'ivar'", shmem_test(&(int){0}, SHMEM_CMP_EQ, 0)) /* here */
MISUSE(past_a_variable, "not-symmetric", "the end of pair", shmem_put(pair + 1, psync, 2, 0)) /* here */
MISUSE(past_a_block, "not-symmetric", "", shmem_put((long *)shmem_malloc(8), pair, 2, 0)) /* here */
MISUSE(stride_too_far, "not-symmetric", "the end of pair", shmem_iput(pair, psync, 2, 1, 2, 0)) /* here */
MISUSE(absurd_count, "not-symmetric", "the end of", shmem_put(pair, psync, SIZE_MAX / 4, 0)) /* here */
MISUSE(small_destination, "not-symmetric", "the end of word", shmem_collect(SHMEM_TEAM_WORLD, &word, pair, 1)) /* here */
MISUSE(zero_stride, "bad-argument", "'sst' is 0", shmem_iget(pair, psync, 1, 0, 2, 0)) /* here */
MISUSE(null_source, "bad-argument", "'source' is a NULL", shmem_long_put(pair, NULL, 1, 0)) /* here */
MISUSE(wild_destination, "bad-argument", "'dest' reaches memory", shmem_long_get_nbi((long *)0x10000, pair, 1, 1 - me)) /* here */
MISUSE(into_a_constant, "bad-argument", "is a constant", shmem_long_p((long *)&constant, 1, 0)) /* here */
MISUSE(misaligned, "bad-argument", "not aligned", shmem_long_atomic_inc((long *)((char *)pair + 4), 0)) /* here */
MISUSE(no_such_comparison, "bad-argument", "'cmp' is 9", shmem_wait_until(&word, 9, 0)) /* here */
MISUSE(no_such_signal, "bad-argument", "'sig_op'", shmem_put_signal(pair, &word, 1, &signal_word, 1, 7, 0)) /* here */
MISUSE(odd_alignment, "bad-argument", "power of two", shmem_align(24, 8)) /* here */
MISUSE(overlap, "bad-argument", "overlap", shmem_sum_reduce(SHMEM_TEAM_WORLD, psync + 1, psync, 2)) /* here */
MISUSE(set_too_large, "bad-argument", "active set", shmem_barrier(0, 1, 2, psync)) /* here */
MISUSE(outside_the_set, "bad-argument", "PE 1 is not in", shmem_barrier(0, 0, 1, psync)) /* here */
MISUSE(invalid_team, "bad-argument", "SHMEM_TEAM_INVALID", shmem_sync(SHMEM_TEAM_INVALID)) /* here */
MISUSE(world_destroyed, "bad-argument", "predefined", shmem_team_destroy(SHMEM_TEAM_WORLD)) /* here */
MISUSE(made_up_context, "bad-argument", "context handle", shmem_ctx_quiet((shmem_ctx_t)pair)) /* here */
MISUSE(after_finalize, "bad-argument", "after shmem_finalize", shmem_finalize(); shmem_quiet()) /* here */
MISUSE(static_freed, "bad-free", "", shmem_free(&word)) /* here */
MISUSE(freed_twice, "bad-free", "", void *block = shmem_malloc(8); shmem_free(block); shmem_free(block)) /* here */
MISUSE(freed_target, "use-after-free", "", long *block = shmem_malloc(8); shmem_free(block); shmem_p(block, 1, 0)) /* here */
MISUSE(freed_load, "use-after-free", "", long *block = shmem_malloc(8); shmem_free(block); word = *block) /* here */
MISUSE(not_locked, "lock-misuse", "does not hold", shmem_clear_lock(&word)) /* here */
MISUSE(sizes_differ, "collective-mismatch", "size 16", shmem_malloc(8 + 8 * (size_t)me)) /* here */
MISUSE(roots_differ, "collective-mismatch", "root", shmem_broadcast(SHMEM_TEAM_WORLD, pair, &word, 1, me)) /* here */
MISUSE(operations_differ, "collective-mismatch", "shmem_long_max_reduce", (me ? shmem_long_max_reduce : shmem_long_sum_reduce)(SHMEM_TEAM_WORLD, pair, &word, 1)) /* here */
MISUSE(splits_differ, "collective-mismatch", "stride 2", shmem_team_t team; shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, me + 1, 1, NULL, 0, &team)) /* here */
/* clang-format on */

BARE_CASE(before_init, "bad-argument", "shmem_my_pe: it is called before shmem_init", "")
{
    shmem_my_pe(); /* here */
}

CASE(destroyed_context, "bad-argument", "has been destroyed", "")
{
    shmem_ctx_t ctx;
    shmem_ctx_create(0, &ctx);
    shmem_ctx_destroy(ctx);
    shmem_p(ctx, &word, 1, 0); /* here */
}

CASE(heap_too_small, "ok", "returns NULL: it asks for 4 MiB", "--set heap-size=2MiB")
{
    assert(!shmem_malloc(4 << 20) && shmem_malloc(1 << 20));
}

CASE(alignment_too_large, "ok", "aligned to at most 2 MiB", "")
{
    assert(!shmem_align(4 << 20, 8) && (uintptr_t)shmem_align(2 << 20, 8) % (2 << 20) == 0);
}

static void *call_library(void *unused)
{
    shmem_quiet(); /* here */
    return unused;
}

BARE_CASE(wrong_thread, "bad-argument", "SHMEM_THREAD_FUNNELED", "")
{
    int provided;
    pthread_t thread;
    assert(shmem_init_thread(SHMEM_THREAD_FUNNELED, &provided) == 0 &&
           provided == SHMEM_THREAD_FUNNELED);
    pthread_create(&thread, NULL, call_library, NULL);
    pthread_join(thread, NULL);
}
