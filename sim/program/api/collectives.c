/*
 * Collectives, over teams and over active sets. They travel as runtime messages, and never write
 * pSync or pWrk. Each call tells the checkers how a real library may use its arrays.
 */
#include "model/arithmetic.h"
#include "model/shmem/data.h"
#include "sim/program/api/call.h"

_Static_assert(SHMEM_SYNC_VALUE == SYNC_VALUE, "the header and the checker agree");

/* Who takes part. */
struct members {
    bool is_active_set;
    shmem_team_t team;
    int start, log_stride, size;
    const void *sync;
};
#define TEAM(handle) (&(struct members){.team = (handle)})
#define ACTIVE_SET \
    (&(struct members){true, SHMEM_TEAM_INVALID, PE_start, logPE_stride, PE_size, pSync})

struct collective_arguments {
    void *dest;
    const void *source;
    uint64_t count, element_bytes, alignment_bytes;
};

/* ---- Operands ---- */

/*
 * The specification lets barriers and syncs in a row share a pSync. A destination is as ready as
 * ever if it holds only an unread result, whose every part the same PEs are about to replace.
 */
enum {
    SERIES_BARRIER = 1,
    SERIES_FCOLLECT,
    SERIES_ALLTOALL,
    SERIES_REDUCE
};

/* Checks that an array is symmetric. Its `count` elements lie `stride` elements apart. */
static void lay_open(struct operand *operands, enum operand_role role, const void *array,
                     uint64_t count, uint64_t stride, uint64_t element_bytes, enum opener opener)
{
    struct strand *strand = running_strand;
    uint64_t size_bytes = strided_bytes_of(count, stride, element_bytes);
    uint64_t address = call_symmetric(strand, operand_names[role], array, size_bytes,
                                      role == OPERAND_SOURCE ? IS_READ : IS_WRITTEN);
    struct operand *operand = &operands[role];
    *operand = (struct operand){0};
    if (size_bytes == 0)
        return;
    host_locate(strand->thread->host, address, size_bytes, &operand->place);
    operand->piece_count = stride == 1 ? 1 : count;
    operand->piece_bytes = stride == 1 ? size_bytes : element_bytes;
    operand->stride_bytes = stride * element_bytes;
    operand->opener = opener;
}

/* From a symmetric address to the end of its variable or block. */
static uint64_t room_at(const struct strand *strand, const void *pointer)
{
    const struct guest *guest = strand->guest;
    const struct variable *variable = guest_variable_at(guest, pointer);
    if (mapping_holds(&guest->statics, pointer)) {
        struct image_range object = variable ? variable->span : guest->native->image.statics;
        return (uintptr_t)guest->copy->base + object.offset + object.size_bytes -
               (uintptr_t)pointer;
    }
    uint64_t address = guest_address_of(guest, pointer);
    const struct block *block = memheap_find_block(&strand->thread->runtime->memheap, address);
    return block->address + block->size_bytes - address;
}

/* The job can go on with a work array that is too short, since pgasim keeps nothing in it. */
static void lay_open_work(struct operand *operands, enum operand_role role, const void *array,
                          uint64_t size_bytes)
{
    lay_open(operands, role, array, 1, 1, 1, OPENER_ANY);
    struct operand *operand = &operands[role];
    operand->piece_bytes = smaller(size_bytes, room_at(running_strand, array));
    operand->missing_bytes = size_bytes - operand->piece_bytes;
}

static struct group group_of(struct strand *strand, const struct members *members,
                             struct operand *operands)
{
    if (!members->is_active_set)
        return call_team(strand, members->team)->team.group;
    lay_open_work(operands, OPERAND_SYNC, members->sync, SHMEM_SYNC_SIZE * sizeof(PGASIM_LONG));
    return group_of_active_set(strand->thread->runtime, members->start, members->log_stride,
                               members->size, &operands[OPERAND_SYNC].place);
}

static int end(struct strand *strand)
{
    call_end(strand, NULL);
    poll_progress(strand);
    strand_leave(strand);
    return 0;
}

/* ---- Barriers ---- */

static int synchronize(struct caller caller, const struct members *members, bool completes)
{
    struct strand *strand = call_enter(caller);
    enum call_kind kind = completes ? CALL_BARRIER : CALL_SYNC;
    call_begin(strand, (struct call){.kind = kind, .peer = NONE}, NULL);
    struct operand operands[OPERAND_COUNT] = {0};
    struct group group = group_of(strand, members, operands);
    operands[OPERAND_SYNC].series = SERIES_BARRIER;
    struct signature signature = {.name = call_kind_names[kind],
                                  .root = NONE,
                                  .operands = members->is_active_set ? operands : NULL};
    (completes ? collective_barrier : collective_sync)(strand->thread->runtime, group, signature);
    return end(strand);
}

void shmem_barrier_all(void)
{
    synchronize(CALLER, TEAM(SHMEM_TEAM_WORLD), true);
}

void shmem_sync_all(void)
{
    synchronize(CALLER, TEAM(SHMEM_TEAM_WORLD), false);
}

int shmem_team_sync(shmem_team_t team)
{
    return synchronize(CALLER, TEAM(team), false);
}

void shmem_barrier(PGASIM_ACTIVE_SET, long *pSync)
{
    synchronize(CALLER, ACTIVE_SET, true);
}

void(shmem_sync)(PGASIM_ACTIVE_SET, long *pSync)
{
    synchronize(CALLER, ACTIVE_SET, false);
}

/* ---- Moving data ---- */

static struct data_call begin(struct strand *strand, enum call_kind kind,
                              const struct members *members, struct collective_arguments arguments)
{
    call_begin(strand,
               (struct call){.kind = kind,
                             .peer = NONE,
                             .size_bytes = bytes_of(arguments.count, arguments.element_bytes)},
               arguments.dest);
    if (arguments.count > 0 &&
        ((uintptr_t)arguments.dest | (uintptr_t)arguments.source) % arguments.alignment_bytes != 0)
        call_report(strand, FINDING_BAD_ARGUMENT,
                    "'dest' or 'source' is not aligned to %d bytes, as its elements must be" CURE(
                        "\nDeclare it as an array of those elements."),
                    (int)arguments.alignment_bytes);
    struct data_call call = {
        .name = call_kind_names[kind],
        .destination = {arguments.dest, guest_address_of(strand->guest, arguments.dest)},
        .source = {(void *)arguments.source, guest_address_of(strand->guest, arguments.source)},
        .count = arguments.count,
        .element_bytes = arguments.element_bytes};
    call.group = group_of(strand, members, call.operands);
    /* The others cannot end until all have entered, since each member needs the data of all. */
    if (kind == CALL_BROADCAST || kind == CALL_SCAN || call.count == 0)
        thread_assume(strand->thread, ASSUMES_COLLECTIVES);
    return call;
}

/* Nobody waits for a member's source: it says, by entering, that its own is ready. */
static void open_source(struct data_call *call, uint64_t count, uint64_t stride, bool is_used)
{
    lay_open(call->operands, OPERAND_SOURCE, call->source.bytes, count, stride, call->element_bytes,
             is_used ? OPENER_OWNER : OPENER_NOBODY);
}

static void open_dest(struct data_call *call, uint64_t count, uint64_t stride, enum opener opener)
{
    lay_open(call->operands, OPERAND_DEST, call->destination.bytes, count, stride,
             call->element_bytes, opener);
}

__attribute__((noinline)) static int broadcast(struct caller caller, const struct members *members,
                                               struct collective_arguments arguments, int root)
{
    struct strand *strand = call_enter(caller);
    struct data_call call = begin(strand, CALL_BROADCAST, members, arguments);
    if (root < 0 || root >= call.group.size)
        call_fail(strand, FINDING_BAD_PE, "'PE_root' is %d, but the members are numbered 0 to %d",
                  root, call.group.size - 1);
    bool is_root = group_pe_at(&call.group, root) == strand->guest->pe;
    /* Only a team's broadcast writes the root's own destination. */
    bool is_written = !is_root || !(members->is_active_set || arguments.dest == arguments.source);
    open_source(&call, call.count, 1, is_root);
    open_dest(&call, call.count, 1, is_written ? OPENER_ROOT : OPENER_NOBODY);
    if (!is_written)
        call.destination.bytes = NULL;
    data_broadcast(strand->thread->runtime, &call, root);
    return end(strand);
}

static void open_collected(struct data_call *call, uint64_t size_bytes, uint64_t own_offset)
{
    lay_open(call->operands, OPERAND_DEST, call->destination.bytes, size_bytes, 1, 1, OPENER_ANY);
    /* Nothing overwrites a source that is the member's own part of the destination. */
    if (call->source.address == call->destination.address + own_offset)
        call->operands[OPERAND_SOURCE].opener = OPENER_NOBODY;
}

__attribute__((noinline)) static int collect(struct caller caller, const struct members *members,
                                             struct collective_arguments arguments, bool fixed)
{
    struct strand *strand = call_enter(caller);
    struct data_call call = begin(strand, fixed ? CALL_FCOLLECT : CALL_COLLECT, members, arguments);
    open_source(&call, call.count, 1, true);
    if (fixed) {
        uint64_t part_bytes = bytes_of(call.count, call.element_bytes);
        uint64_t rank = (uint64_t)group_rank_of(&call.group, strand->guest->pe);
        open_collected(&call, bytes_of(part_bytes, (uint64_t)call.group.size), part_bytes * rank);
        call.operands[OPERAND_DEST].series = SERIES_FCOLLECT;
        data_allgather(strand->thread->runtime, &call);
    } else {
        data_collect(strand->thread->runtime, &call, open_collected);
    }
    return end(strand);
}

__attribute__((noinline)) static int alltoall(struct caller caller, const struct members *members,
                                              struct collective_arguments arguments, ptrdiff_t dst,
                                              ptrdiff_t sst)
{
    struct strand *strand = call_enter(caller);
    struct data_call call = begin(strand, CALL_ALLTOALL, members, arguments);
    uint64_t dest_stride = call_stride(strand, "dst", dst),
             source_stride = call_stride(strand, "sst", sst);
    uint64_t count = bytes_of(call.count, (uint64_t)call.group.size);
    open_source(&call, count, source_stride, true);
    open_dest(&call, count, dest_stride, OPENER_ANY);
    call.operands[OPERAND_DEST].series = SERIES_ALLTOALL;
    data_alltoall(strand->thread->runtime, &call, dest_stride, source_stride);
    return end(strand);
}

/* In place, the destination holds the member's own operand until that has entered. */
static void open_combined(struct data_call *call, bool rounds)
{
    if (rounds && call->group.size > 2)
        thread_assume(running_strand->thread, ASSUMES_ROUNDING);
    bool in_place = call->destination.bytes == call->source.bytes;
    open_source(call, call->count, 1, !in_place);
    open_dest(call, call->count, 1, in_place ? OPENER_OWNER : OPENER_ANY);
}

/* `name` tells operation and type apart, for members that disagree on them. */
__attribute__((noinline)) static int reduce(struct caller caller, const struct members *members,
                                            struct collective_arguments arguments, const void *work,
                                            const char *name, combine_function *combine,
                                            bool rounds)
{
    struct strand *strand = call_enter(caller);
    struct data_call call = begin(strand, CALL_REDUCE, members, arguments);
    if (members->is_active_set && (int64_t)call.count < 0)
        call_fail(strand, FINDING_BAD_ARGUMENT, "'nreduce' is negative");
    open_combined(&call, rounds);
    call.operands[OPERAND_DEST].series = SERIES_REDUCE;
    if (members->is_active_set && call.count > 0)
        lay_open_work(call.operands, OPERAND_WORK, work,
                      larger(call.count / 2 + 1, SHMEM_REDUCE_MIN_WRKDATA_SIZE) *
                          call.element_bytes);
    call.name = name;
    data_reduce(strand->thread->runtime, &call, combine);
    return end(strand);
}

__attribute__((noinline)) static int scan(struct caller caller, shmem_team_t team,
                                          struct collective_arguments arguments,
                                          combine_function *add, bool rounds, bool inclusive)
{
    struct strand *strand = call_enter(caller);
    struct data_call call = begin(strand, CALL_SCAN, TEAM(team), arguments);
    open_combined(&call, rounds);
    call.name = caller.name;
    data_scan(strand->thread->runtime, &call, add, inclusive);
    return end(strand);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names. */
#define ARGUMENTS(count, E) \
    ((struct collective_arguments){dest, source, (uint64_t)(count), sizeof(E), _Alignof(E)})

/* T is what the pointers point to, and E an element. */
#define DEFINE_OVER_TEAM(STEM, END, T, E)                                                 \
    int STEM##_broadcast##END(shmem_team_t team, T *dest, const T *source, size_t nelems, \
                              int PE_root)                                                \
    {                                                                                     \
        return broadcast(CALLER, TEAM(team), ARGUMENTS(nelems, E), PE_root);              \
    }                                                                                     \
    int STEM##_collect##END(shmem_team_t team, T *dest, const T *source, size_t nelems)   \
    {                                                                                     \
        return collect(CALLER, TEAM(team), ARGUMENTS(nelems, E), false);                  \
    }                                                                                     \
    int STEM##_fcollect##END(shmem_team_t team, T *dest, const T *source, size_t nelems)  \
    {                                                                                     \
        return collect(CALLER, TEAM(team), ARGUMENTS(nelems, E), true);                   \
    }                                                                                     \
    int STEM##_alltoall##END(shmem_team_t team, T *dest, const T *source, size_t nelems)  \
    {                                                                                     \
        return alltoall(CALLER, TEAM(team), ARGUMENTS(nelems, E), 1, 1);                  \
    }                                                                                     \
    int STEM##_alltoalls##END(shmem_team_t team, T *dest, const T *source, ptrdiff_t dst, \
                              ptrdiff_t sst, size_t nelems)                               \
    {                                                                                     \
        return alltoall(CALLER, TEAM(team), ARGUMENTS(nelems, E), dst, sst);              \
    }
#define DEFINE_TYPED(N, T, P) DEFINE_OVER_TEAM(P##N, , T, T)

#define DEFINE_OVER_SET(BITS)                                                                   \
    void shmem_broadcast##BITS(void *dest, const void *source, size_t nelems, int PE_root,      \
                               PGASIM_ACTIVE_SET, long *pSync)                                  \
    {                                                                                           \
        broadcast(CALLER, ACTIVE_SET, ARGUMENTS(nelems, uint##BITS##_t), PE_root);              \
    }                                                                                           \
    void shmem_collect##BITS(void *dest, const void *source, size_t nelems, PGASIM_ACTIVE_SET,  \
                             long *pSync)                                                       \
    {                                                                                           \
        collect(CALLER, ACTIVE_SET, ARGUMENTS(nelems, uint##BITS##_t), false);                  \
    }                                                                                           \
    void shmem_fcollect##BITS(void *dest, const void *source, size_t nelems, PGASIM_ACTIVE_SET, \
                              long *pSync)                                                      \
    {                                                                                           \
        collect(CALLER, ACTIVE_SET, ARGUMENTS(nelems, uint##BITS##_t), true);                   \
    }                                                                                           \
    void shmem_alltoall##BITS(void *dest, const void *source, size_t nelems, PGASIM_ACTIVE_SET, \
                              long *pSync)                                                      \
    {                                                                                           \
        alltoall(CALLER, ACTIVE_SET, ARGUMENTS(nelems, uint##BITS##_t), 1, 1);                  \
    }                                                                                           \
    void shmem_alltoalls##BITS(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst,    \
                               size_t nelems, PGASIM_ACTIVE_SET, long *pSync)                   \
    {                                                                                           \
        alltoall(CALLER, ACTIVE_SET, ARGUMENTS(nelems, uint##BITS##_t), dst, sst);              \
    }

/* Integers add and multiply as unsigned numbers, which wrap where signed ones are undefined. */
/* clang-format off */
#define WRAPPING(a) _Generic(a, float: a, double: a, long double: a, float _Complex: a, \
                             double _Complex: a, default: (uint64_t)a)
/* clang-format on */
#define COMBINE_and(a, b) (a & b)
#define COMBINE_or(a, b) (a | b)
#define COMBINE_xor(a, b) (a ^ b)
#define COMBINE_max(a, b) (a < b ? b : a)
#define COMBINE_min(a, b) (b < a ? b : a)
#define COMBINE_sum(a, b) (WRAPPING(a) + WRAPPING(b))
#define COMBINE_prod(a, b) (WRAPPING(a) * WRAPPING(b))

/* Whether the result depends on the order of the operands. */
#define ROUNDS_sum(T) ((T)0.5 != 0)
#define ROUNDS_prod ROUNDS_sum
#define ROUNDS_and(T) false
#define ROUNDS_or(T) false
#define ROUNDS_xor(T) false
#define ROUNDS_max(T) false
#define ROUNDS_min(T) false

#define DEFINE_REDUCTION(N, T, P, OPERATION)                                                     \
    static void combine##N##OPERATION(void *into, const void *from, uint64_t count)              \
    {                                                                                            \
        for (uint64_t i = 0; i < count; i++) {                                                   \
            T a = ((T *)into)[i], b = ((const T *)from)[i];                                      \
            ((T *)into)[i] = (T)COMBINE##OPERATION(a, b);                                        \
        }                                                                                        \
    }                                                                                            \
    int P##N##OPERATION##_reduce(shmem_team_t team, T *dest, const T *source, size_t nreduce)    \
    {                                                                                            \
        return reduce(CALLER, TEAM(team), ARGUMENTS(nreduce, T), NULL, __func__,                 \
                      combine##N##OPERATION, ROUNDS##OPERATION(T));                              \
    }                                                                                            \
    void P##N##OPERATION##_to_all(T *dest, const T *source, int nreduce, PGASIM_ACTIVE_SET,      \
                                  T *pWrk, long *pSync)                                          \
    {                                                                                            \
        reduce(CALLER, ACTIVE_SET, ARGUMENTS(nreduce, T), pWrk, __func__, combine##N##OPERATION, \
               ROUNDS##OPERATION(T));                                                            \
    }

#define DEFINE_SCANS(N, T, P)                                                                    \
    int P##N##_sum_inscan(shmem_team_t team, T *dest, const T *source, size_t nelems)            \
    {                                                                                            \
        return scan(CALLER, team, ARGUMENTS(nelems, T), combine##N##_sum, ROUNDS_sum(T), true);  \
    }                                                                                            \
    int P##N##_sum_exscan(shmem_team_t team, T *dest, const T *source, size_t nelems)            \
    {                                                                                            \
        return scan(CALLER, team, ARGUMENTS(nelems, T), combine##N##_sum, ROUNDS_sum(T), false); \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_OVER_TEAM(shmem, mem, void, char)
PGASIM_RMA_TYPES(DEFINE_TYPED, shmem)
DEFINE_OVER_SET(32)
DEFINE_OVER_SET(64)
PGASIM_REDUCTIONS(DEFINE_REDUCTION, shmem)
PGASIM_ARITHMETIC_TYPES(DEFINE_SCANS, shmem)
