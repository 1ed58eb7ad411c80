/*
 * What every OpenSHMEM routine does first and last, and the checks of its arguments. A failed check
 * is a finding, and returns only if the call can still be carried out.
 */
#ifndef SIM_PROGRAM_API_CALL_H
#define SIM_PROGRAM_API_CALL_H

#include "model/shmem/shmem.h"
#include "sim/program/include/shmem.h"
#include "sim/program/libc/libc.h"

/* The routine that the program called, and from where. */
struct caller {
    const char *name;
    const void *pc;
};
#define CALLER ((struct caller){__func__, CALLER_PC})

/* Defines a family of routines twice, as X(..., PREFIX, PARAMETER, CONTEXT). */
#define WITH_AND_WITHOUT_CONTEXT(TABLE, X)                     \
    TABLE(X, shmem, PGASIM_WITHOUT_CONTEXT, SHMEM_CTX_DEFAULT) \
    TABLE(X, shmem_ctx, PGASIM_WITH_CONTEXT, ctx)

/* A routine that only looks something up runs from call_enter to strand_leave. */
struct strand *call_enter(struct caller caller);
/* The same, whether or not the library is running. */
struct strand *call_enter_any_time(struct caller caller);

/* The others also begin a call in the trace. `object` may be NULL, as may `value`. */
void call_begin(struct strand *strand, struct call call, const void *object);
void call_end(struct strand *strand, const int64_t *value);

__attribute__((format(printf, 3, 4))) _Noreturn void
call_fail(struct strand *strand, enum finding_kind kind, const char *format, ...);
/* The job goes on. A mistake is told once for its line, however many PEs and turns make it. */
__attribute__((format(printf, 3, 4))) void
call_report(struct strand *strand, enum finding_kind kind, const char *format, ...);

/* Saturates, so that an absurd count fails the check of its range. */
uint64_t bytes_of(uint64_t count, uint64_t element_bytes);
/* From the first of `count` elements to the end of the last. */
uint64_t strided_bytes_of(uint64_t count, uint64_t stride, uint64_t element_bytes);
uint64_t call_stride(struct strand *strand, const char *parameter, ptrdiff_t stride);

enum direction {
    IS_READ,
    IS_WRITTEN
};

/* The simulated address of a range that must lie in one symmetric object. */
uint64_t call_symmetric(struct strand *strand, const char *parameter, const void *pointer,
                        uint64_t size_bytes, enum direction direction);
/* For a symmetric address that is given to a typed or sized routine. */
void call_check_aligned(struct strand *strand, const char *parameter, const void *pointer,
                        uint64_t alignment_bytes);
/* Like call_symmetric, for `count` words that must be aligned. */
uint64_t call_words(struct strand *strand, const char *parameter, const void *pointer,
                    uint64_t count, uint64_t word_bytes, enum direction direction);
/* A range of any memory that the PE can use. */
struct buffer call_buffer(struct strand *strand, const char *parameter, const void *pointer,
                          uint64_t size_bytes, enum direction direction);
/* The same for one that the routine itself reads or writes now, as the program might. */
void call_use(struct strand *strand, const char *parameter, const void *pointer,
              uint64_t size_bytes, enum direction direction);
/* Checks an output parameter, and stores a value through it. */
#define CALL_RETURN(strand, pointer, value)                                           \
    (call_use(strand, #pointer, pointer, sizeof(__typeof__(*(pointer))), IS_WRITTEN), \
     *(pointer) = (value))

/* Where the caller can load and store a PE's copy, or NULL. This is the whole call (setup.c). */
void *call_point(struct strand *strand, const void *dest, int peer);

/* ---- Handles (teams.c) ---- */

void teams_start(struct strand *strand);
/* Finalize has destroyed all but the predefined teams and the default context. */
void teams_stop(struct strand *strand);
/* Never NULL. Valid until the thread next waits. */
struct team_entry *call_team(struct strand *strand, shmem_team_t team);
struct context *call_context(struct strand *strand, shmem_ctx_t ctx);
/* The number in the world of a PE of the context's team. */
int call_peer(struct strand *strand, shmem_ctx_t ctx, int pe);

/* Begins a call that aims at `pe` of the context's team, and fills in that much of a transfer. */
struct transfer call_begin_transfer(struct strand *strand, enum call_kind kind, shmem_ctx_t ctx,
                                    int pe, const void *object, uint64_t size_bytes);

/* ---- The rules for threads (threading.c) ---- */

void threading_begin_call(struct strand *strand);
void threading_end_call(struct strand *strand);
void threading_check_new_thread(struct strand *parent);
void threading_check_finalize(struct strand *strand);
/* The use lasts until the call ends. */
void threading_use_context(struct strand *strand, const struct context_entry *entry);
void threading_destroy_context(struct strand *strand, const struct context_entry *entry);
/* No private context of the team may be left; with SHMEM_TEAM_INVALID, of any team. */
void threading_check_contexts_left(struct strand *strand, shmem_team_t team);
void threading_claim_lock(struct strand *strand, uint64_t address);
void threading_give_up_lock(struct strand *strand, uint64_t address);

/* ---- atomics.c ---- */

/* Atomics agree on their type if they agree on this; a typedef is the type that it names. */
extern const char *const atomic_type_names[];
/* clang-format off */
#define ATOMIC_TYPE_NAME(T) atomic_type_names[_Generic((T)0, int: 0, PGASIM_LONG: 1, long long: 2, \
    unsigned: 3, PGASIM_UNSIGNED(unsigned long): 4, unsigned long long: 5, float: 6, double: 7, \
    short: 8, unsigned short: 9)]
/* clang-format on */

#endif
