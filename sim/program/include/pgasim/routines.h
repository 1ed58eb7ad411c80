/*
 * The prototypes of OpenSHMEM 1.6. P is the prefix of their names, shmem or pshmem; N and T are a
 * row of a type table; and CTX() is the context parameter, for the forms that have one.
 */
#ifndef PGASIM_ROUTINES_H
#define PGASIM_ROUTINES_H

#include "types.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names. */
#define PGASIM_LONG PGASIM_SIGNED(long)
#define PGASIM_INDEX PGASIM_UNSIGNED(size_t)
#define PGASIM_WITHOUT_CONTEXT()
#define PGASIM_WITH_CONTEXT() shmem_ctx_t ctx,
#define PGASIM_ACTIVE_SET int PE_start, int logPE_stride, int PE_size

#define PGASIM_SETUP(P)                                             \
    void P##_init(void);                                            \
    int P##_init_thread(int requested, int *provided);              \
    void P##_query_thread(int *provided);                           \
    void P##_query_initialized(int *initialized);                   \
    void P##_finalize(void);                                        \
    __attribute__((__noreturn__)) void P##_global_exit(int status); \
    int P##_my_pe(void);                                            \
    int P##_n_pes(void);                                            \
    int P##_pe_accessible(int pe);                                  \
    int P##_addr_accessible(const void *addr, int pe);              \
    void *P##_ptr(const void *dest, int pe);                        \
    void P##_info_get_version(int *major, int *minor);              \
    void P##_info_get_name(char *name);                             \
    void P##_pcontrol(int level, ...);                              \
    void P##_clear_cache_inv(void);                                 \
    void P##_set_cache_inv(void);                                   \
    void P##_clear_cache_line_inv(void *dest);                      \
    void P##_set_cache_line_inv(void *dest);                        \
    void P##_udcflush(void);                                        \
    void P##_udcflush_line(void *dest);

#define PGASIM_MEMORY(P)                                  \
    void *P##_malloc(size_t size);                        \
    void *P##_malloc_with_hints(size_t size, long hints); \
    void *P##_calloc(size_t count, size_t size);          \
    void *P##_align(size_t alignment, size_t size);       \
    void *P##_realloc(void *ptr, size_t size);            \
    void P##_free(void *ptr);

#define PGASIM_TEAMS(P)                                                                        \
    int P##_team_my_pe(shmem_team_t team);                                                     \
    int P##_team_n_pes(shmem_team_t team);                                                     \
    int P##_team_get_config(shmem_team_t team, long config_mask, shmem_team_config_t *config); \
    int P##_team_translate_pe(shmem_team_t src_team, int src_pe, shmem_team_t dest_team);      \
    int P##_team_split_strided(shmem_team_t parent_team, int start, int stride, int size,      \
                               const shmem_team_config_t *config, long config_mask,            \
                               shmem_team_t *new_team);                                        \
    int P##_team_split_2d(shmem_team_t parent_team, int xrange,                                \
                          const shmem_team_config_t *xaxis_config, long xaxis_mask,            \
                          shmem_team_t *xaxis_team, const shmem_team_config_t *yaxis_config,   \
                          long yaxis_mask, shmem_team_t *yaxis_team);                          \
    void *P##_team_ptr(shmem_team_t team, const void *dest, int pe);                           \
    void P##_team_destroy(shmem_team_t team);                                                  \
    int P##_ctx_create(long options, shmem_ctx_t *ctx);                                        \
    int P##_team_create_ctx(shmem_team_t team, long options, shmem_ctx_t *ctx);                \
    void P##_ctx_destroy(shmem_ctx_t ctx);                                                     \
    void P##_ctx_session_start(shmem_ctx_t ctx, long options,                                  \
                               const shmem_ctx_session_config_t *config, long config_mask);    \
    void P##_ctx_session_stop(shmem_ctx_t ctx);                                                \
    int P##_ctx_get_team(shmem_ctx_t ctx, shmem_team_t *team);

/* ---- Routines that have a form with a context ---- */

#define PGASIM_CONTIGUOUS(PUT, GET, T, CTX)                                                  \
    void PUT(CTX() T *dest, const T *source, size_t nelems, int pe);                         \
    void GET(CTX() T *dest, const T *source, size_t nelems, int pe);                         \
    void PUT##_nbi(CTX() T *dest, const T *source, size_t nelems, int pe);                   \
    void GET##_nbi(CTX() T *dest, const T *source, size_t nelems, int pe);                   \
    void PUT##_signal(CTX() T *dest, const T *source, size_t nelems, uint64_t *sig_addr,     \
                      uint64_t signal, int sig_op, int pe);                                  \
    void PUT##_signal_nbi(CTX() T *dest, const T *source, size_t nelems, uint64_t *sig_addr, \
                          uint64_t signal, int sig_op, int pe);

#define PGASIM_STRIDED(NAME, T, CTX) \
    void NAME(CTX() T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);

#define PGASIM_BLOCKS(NAME, T, CTX)                                                       \
    void NAME(CTX() T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, \
              size_t nblocks, int pe);

#define PGASIM_TYPED_RMA(N, T, P, CTX)                \
    PGASIM_CONTIGUOUS(P##N##_put, P##N##_get, T, CTX) \
    PGASIM_STRIDED(P##N##_iput, T, CTX)               \
    PGASIM_STRIDED(P##N##_iget, T, CTX)               \
    PGASIM_BLOCKS(P##N##_ibput, T, CTX)               \
    PGASIM_BLOCKS(P##N##_ibget, T, CTX)               \
    void P##N##_p(CTX() T *dest, T value, int pe);    \
    T P##N##_g(CTX() const T *source, int pe);

#define PGASIM_SIZED_RMA(BITS, P, CTX)                         \
    PGASIM_CONTIGUOUS(P##_put##BITS, P##_get##BITS, void, CTX) \
    PGASIM_STRIDED(P##_iput##BITS, void, CTX)                  \
    PGASIM_STRIDED(P##_iget##BITS, void, CTX)                  \
    PGASIM_BLOCKS(P##_ibput##BITS, void, CTX)                  \
    PGASIM_BLOCKS(P##_ibget##BITS, void, CTX)

#define PGASIM_EXTENDED_AMO(N, T, P, CTX)                                  \
    T P##N##_atomic_fetch(CTX() const T *source, int pe);                  \
    void P##N##_atomic_fetch_nbi(CTX() T *fetch, const T *source, int pe); \
    void P##N##_atomic_set(CTX() T *dest, T value, int pe);                \
    T P##N##_atomic_swap(CTX() T *dest, T value, int pe);                  \
    void P##N##_atomic_swap_nbi(CTX() T *fetch, T *dest, T value, int pe);

#define PGASIM_UPDATE(STEM, OPERATION, T, CTX)                 \
    void STEM##OPERATION(CTX() T *dest, T value, int pe);      \
    T STEM##_fetch##OPERATION(CTX() T *dest, T value, int pe); \
    void STEM##_fetch##OPERATION##_nbi(CTX() T *fetch, T *dest, T value, int pe);

#define PGASIM_AMO(N, T, P, CTX)                                                           \
    T P##N##_atomic_compare_swap(CTX() T *dest, T cond, T value, int pe);                  \
    void P##N##_atomic_compare_swap_nbi(CTX() T *fetch, T *dest, T cond, T value, int pe); \
    void P##N##_atomic_inc(CTX() T *dest, int pe);                                         \
    T P##N##_atomic_fetch_inc(CTX() T *dest, int pe);                                      \
    void P##N##_atomic_fetch_inc_nbi(CTX() T *fetch, T *dest, int pe);                     \
    PGASIM_UPDATE(P##N##_atomic, _add, T, CTX)                                             \
    PGASIM_UPDATE(P##N##_atomic, _and, T, CTX)                                             \
    PGASIM_UPDATE(P##N##_atomic, _or, T, CTX)                                              \
    PGASIM_UPDATE(P##N##_atomic, _xor, T, CTX)

#define PGASIM_COMMUNICATION(P, CTX)                                        \
    PGASIM_CONTIGUOUS(P##_putmem, P##_getmem, void, CTX)                    \
    PGASIM_RMA_TYPES(PGASIM_TYPED_RMA, P, CTX)                              \
    PGASIM_SIZES(PGASIM_SIZED_RMA, P, CTX)                                  \
    PGASIM_EXTENDED_AMO_TYPES(PGASIM_EXTENDED_AMO, P, CTX)                  \
    PGASIM_AMO_TYPES(PGASIM_AMO, P, CTX)                                    \
    void P##_signal_add(CTX() uint64_t *sig_addr, uint64_t signal, int pe); \
    void P##_signal_set(CTX() uint64_t *sig_addr, uint64_t signal, int pe); \
    void P##_pe_quiet(CTX() const int *target_pes, size_t npes);

/* ---- Ordering and waiting ---- */

#define PGASIM_ORDERING(P)                                                           \
    void P##_fence(void);                                                            \
    void P##_quiet(void);                                                            \
    void P##_ctx_fence(shmem_ctx_t ctx);                                             \
    void P##_ctx_quiet(shmem_ctx_t ctx);                                             \
    void P##_set_lock(PGASIM_LONG *lock);                                            \
    int P##_test_lock(PGASIM_LONG *lock);                                            \
    void P##_clear_lock(PGASIM_LONG *lock);                                          \
    uint64_t P##_signal_fetch(const uint64_t *sig_addr);                             \
    uint64_t P##_signal_wait_until(uint64_t *sig_addr, int cmp, uint64_t cmp_value); \
    void P##_wait_until(PGASIM_LONG *ivar, int cmp, PGASIM_LONG cmp_value);          \
    void P##_wait(PGASIM_LONG *ivar, PGASIM_LONG cmp_value);

#define PGASIM_WAIT_FAMILY(NAME, T, RESULT)                                                        \
    RESULT NAME(T *ivar, int cmp, T cmp_value);                                                    \
    RESULT NAME##_all(T *ivars, size_t nelems, const int *status, int cmp, T cmp_value);           \
    size_t NAME##_any(T *ivars, size_t nelems, const int *status, int cmp, T cmp_value);           \
    size_t NAME##_some(T *ivars, size_t nelems, PGASIM_INDEX *indices, const int *status, int cmp, \
                       T cmp_value);                                                               \
    RESULT NAME##_all_vector(T *ivars, size_t nelems, const int *status, int cmp,                  \
                             const T *cmp_values);                                                 \
    size_t NAME##_any_vector(T *ivars, size_t nelems, const int *status, int cmp,                  \
                             const T *cmp_values);                                                 \
    size_t NAME##_some_vector(T *ivars, size_t nelems, PGASIM_INDEX *indices, const int *status,   \
                              int cmp, const T *cmp_values);

#define PGASIM_WAITS(N, T, P)                      \
    PGASIM_WAIT_FAMILY(P##N##_wait_until, T, void) \
    PGASIM_WAIT_FAMILY(P##N##_test, T, int)        \
    void P##N##_wait(T *ivar, T cmp_value);

/* ---- Collectives ---- */

#define PGASIM_BARRIERS(P)                            \
    void P##_barrier_all(void);                       \
    void P##_sync_all(void);                          \
    int P##_team_sync(shmem_team_t team);             \
    void P##_barrier(PGASIM_ACTIVE_SET, long *pSync); \
    void P##_sync(PGASIM_ACTIVE_SET, long *pSync);

/* A name is its stem, its operation and an ending, which is "mem" or empty. */
#define PGASIM_TEAM_COLLECTIVES(STEM, END, T)                                             \
    int STEM##_broadcast##END(shmem_team_t team, T *dest, const T *source, size_t nelems, \
                              int PE_root);                                               \
    int STEM##_collect##END(shmem_team_t team, T *dest, const T *source, size_t nelems);  \
    int STEM##_fcollect##END(shmem_team_t team, T *dest, const T *source, size_t nelems); \
    int STEM##_alltoall##END(shmem_team_t team, T *dest, const T *source, size_t nelems); \
    int STEM##_alltoalls##END(shmem_team_t team, T *dest, const T *source, ptrdiff_t dst, \
                              ptrdiff_t sst, size_t nelems);
#define PGASIM_TYPED_COLLECTIVES(N, T, P) PGASIM_TEAM_COLLECTIVES(P##N, , T)

#define PGASIM_SET_COLLECTIVES(BITS, P)                                                       \
    void P##_broadcast##BITS(void *dest, const void *source, size_t nelems, int PE_root,      \
                             PGASIM_ACTIVE_SET, long *pSync);                                 \
    void P##_collect##BITS(void *dest, const void *source, size_t nelems, PGASIM_ACTIVE_SET,  \
                           long *pSync);                                                      \
    void P##_fcollect##BITS(void *dest, const void *source, size_t nelems, PGASIM_ACTIVE_SET, \
                            long *pSync);                                                     \
    void P##_alltoall##BITS(void *dest, const void *source, size_t nelems, PGASIM_ACTIVE_SET, \
                            long *pSync);                                                     \
    void P##_alltoalls##BITS(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst,    \
                             size_t nelems, PGASIM_ACTIVE_SET, long *pSync);

#define PGASIM_REDUCTION(N, T, P, OPERATION)                                                   \
    int P##N##OPERATION##_reduce(shmem_team_t team, T *dest, const T *source, size_t nreduce); \
    void P##N##OPERATION##_to_all(T *dest, const T *source, int nreduce, PGASIM_ACTIVE_SET,    \
                                  T *pWrk, long *pSync);

#define PGASIM_REDUCTIONS(X, P)         \
    PGASIM_INTEGER_TYPES(X, P, _and)    \
    PGASIM_INTEGER_TYPES(X, P, _or)     \
    PGASIM_INTEGER_TYPES(X, P, _xor)    \
    PGASIM_RMA_TYPES(X, P, _max)        \
    PGASIM_RMA_TYPES(X, P, _min)        \
    PGASIM_ARITHMETIC_TYPES(X, P, _sum) \
    PGASIM_ARITHMETIC_TYPES(X, P, _prod)

#define PGASIM_SCANS(N, T, P)                                                          \
    int P##N##_sum_inscan(shmem_team_t team, T *dest, const T *source, size_t nelems); \
    int P##N##_sum_exscan(shmem_team_t team, T *dest, const T *source, size_t nelems);

/* ---- Deprecated names ---- */

#define PGASIM_OLD_EXTENDED_AMO(N, T, P)       \
    T P##N##_fetch(const T *source, int pe);   \
    void P##N##_set(T *dest, T value, int pe); \
    T P##N##_swap(T *dest, T value, int pe);

#define PGASIM_OLD_AMO(N, T, P)                       \
    T P##N##_cswap(T *dest, T cond, T value, int pe); \
    T P##N##_finc(T *dest, int pe);                   \
    void P##N##_inc(T *dest, int pe);                 \
    T P##N##_fadd(T *dest, T value, int pe);          \
    void P##N##_add(T *dest, T value, int pe);

#define PGASIM_UNPREFIXED_ROUTINES(P)                   \
    void P##start_pes(int npes);                        \
    int P##_my_pe(void);                                \
    int P##_num_pes(void);                              \
    void *P##shmalloc(size_t size);                     \
    void *P##shmemalign(size_t alignment, size_t size); \
    void *P##shrealloc(void *ptr, size_t size);         \
    void P##shfree(void *ptr);

#define PGASIM_ROUTINES(P)                                    \
    PGASIM_SETUP(P)                                           \
    PGASIM_MEMORY(P)                                          \
    PGASIM_TEAMS(P)                                           \
    PGASIM_COMMUNICATION(P, PGASIM_WITHOUT_CONTEXT)           \
    PGASIM_COMMUNICATION(P##_ctx, PGASIM_WITH_CONTEXT)        \
    PGASIM_ORDERING(P)                                        \
    PGASIM_WAIT_TYPES(PGASIM_WAITS, P)                        \
    PGASIM_BARRIERS(P)                                        \
    PGASIM_TEAM_COLLECTIVES(P, mem, void)                     \
    PGASIM_RMA_TYPES(PGASIM_TYPED_COLLECTIVES, P)             \
    PGASIM_SET_COLLECTIVES(32, P)                             \
    PGASIM_SET_COLLECTIVES(64, P)                             \
    PGASIM_REDUCTIONS(PGASIM_REDUCTION, P)                    \
    PGASIM_ARITHMETIC_TYPES(PGASIM_SCANS, P)                  \
    PGASIM_OLD_EXTENDED_AMO_TYPES(PGASIM_OLD_EXTENDED_AMO, P) \
    PGASIM_OLD_AMO_TYPES(PGASIM_OLD_AMO, P)                   \
    PGASIM_LONG P##_swap(PGASIM_LONG *dest, PGASIM_LONG value, int pe);
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
