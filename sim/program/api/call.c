#include "sim/program/api/call.h"

#include "model/arithmetic.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MESSAGE_BYTES = 512,
    PROBE_STEP_BYTES = 4096
};

struct strand *call_enter_any_time(struct caller caller)
{
    struct strand *strand = strand_enter(caller.pc);
    strand->call.name = caller.name;
    strand->call.pc = caller.pc;
    return strand;
}

struct strand *call_enter(struct caller caller)
{
    struct strand *strand = call_enter_any_time(caller);
    const struct library *library = &strand->guest->library;
    if (library->phase == LIBRARY_UNSTARTED)
        call_fail(strand, FINDING_BAD_ARGUMENT, "it is called before shmem_init");
    if (library->phase == LIBRARY_FINISHED)
        call_fail(strand, FINDING_BAD_ARGUMENT, "it is called after shmem_finalize");
    return strand;
}

static const char *name_of_object(struct strand *strand, const void *object)
{
    const struct variable *variable = guest_variable_at(strand->guest, object);
    if (variable)
        return variable->name;
    const struct block *block = memheap_find_block(&strand->thread->runtime->memheap,
                                                   guest_address_of(strand->guest, object));
    return block ? block->name : NULL;
}

/* Whether a call of this kind gives the program nothing that could end a loop. */
static bool tells_nothing(enum call_kind kind)
{
    return kind == CALL_PUT || kind == CALL_BARRIER || kind == CALL_SYNC || kind == CALL_QUIET ||
           kind == CALL_FENCE || kind == CALL_SESSION;
}

void call_begin(struct strand *strand, struct call call, const void *object)
{
    block_names_settle(strand);
    work_pay(strand);
    if (!call.detail)
        call.detail = strand->call.name;
    if (object)
        call.symbol = name_of_object(strand, object);
    strand->pace.calls++;
    stall_note_call(strand, false);
    strand->stall.informed = !tells_nothing(call.kind);
    loop_note_call(strand->thread, call.kind);
    runtime_call_begin(strand->thread->runtime, &call);
    threading_begin_call(strand);
}

void call_end(struct strand *strand, const int64_t *value)
{
    threading_end_call(strand);
    int64_t shown = value ? (int64_t)guest_disguise(strand->guest, (uint64_t)*value) : 0;
    runtime_call_end(strand->thread->runtime, value ? &shown : NULL);
}

void call_fail(struct strand *strand, enum finding_kind kind, const char *format, ...)
{
    char message[MESSAGE_BYTES];
    WITH_ARGUMENTS(format, vsnprintf(message, sizeof message, format, arguments));
    host_fail(strand->thread->host, kind, "%s: %s", strand->call.name, message);
}

void call_report(struct strand *strand, enum finding_kind kind, const char *format, ...)
{
    struct host *host = strand->thread->host;
    struct table *reported = &strand->guest->native->guests[0].library.reported;
    uint64_t mistake = mix_bits(strand->thread->site) ^ (uintptr_t)format;
    if (table_find(reported, mistake))
        return;
    table_insert(host, reported, mistake, host);

    char message[MESSAGE_BYTES];
    WITH_ARGUMENTS(format, vsnprintf(message, sizeof message, format, arguments));
    host_report(host, kind, "%s: %s", strand->call.name, message);
}

/* ---- Sizes ---- */

uint64_t bytes_of(uint64_t count, uint64_t element_bytes)
{
    uint64_t size_bytes;
    return __builtin_mul_overflow(count, element_bytes, &size_bytes) ? UINT64_MAX : size_bytes;
}

uint64_t strided_bytes_of(uint64_t count, uint64_t stride, uint64_t element_bytes)
{
    if (count == 0)
        return 0;
    return bytes_of(smaller(bytes_of(count - 1, stride), UINT64_MAX - 1) + 1, element_bytes);
}

uint64_t call_stride(struct strand *strand, const char *parameter, ptrdiff_t stride)
{
    if (stride < 1)
        call_fail(strand, FINDING_BAD_ARGUMENT, "the stride '%s' is %td, but must be at least 1",
                  parameter, stride);
    return (uint64_t)stride;
}

/* ---- Memory ---- */

static const char *describe_private(const struct strand *strand, const void *pointer)
{
    const struct malloc_heap *malloc_heap = &strand->guest->malloc_heap;
    if (!pointer)
        return "is a NULL pointer";
    if ((uintptr_t)pointer >= strand->stack_floor &&
        (uintptr_t)pointer < (uintptr_t)strand->stack_top)
        return "is on the stack" CURE("; make the variable static, or use shmem_malloc");
    if ((uintptr_t)pointer - (uintptr_t)malloc_heap->base < malloc_heap->used_bytes)
        return "came from malloc" CURE("; use shmem_malloc");
    return "points neither into the symmetric heap nor at a global or static variable";
}

/* A range must not leave the variable or the heap block in which it starts. */
static void check_object(struct strand *strand, const char *parameter, const void *pointer,
                         uint64_t size_bytes, enum direction direction)
{
    const struct guest *guest = strand->guest;
    memheap_check_range(strand->thread->runtime, guest_address_of(guest, pointer),
                        mapping_holds(&guest->statics, pointer) ? 1 : size_bytes);
    if (!mapping_holds(&guest->statics, pointer))
        return;
    const struct image *image = &guest->native->image;
    const struct variable *variable = guest_variable_at(guest, pointer);
    struct image_range object = variable ? variable->span : image->statics;
    uint64_t offset = (uintptr_t)pointer - (uintptr_t)guest->copy->base;
    if (!range_inside(offset, size_bytes, object.offset, object.size_bytes))
        call_fail(strand, FINDING_NOT_SYMMETRIC,
                  "'%s' runs past the end of %s: %" PRIu64 " bytes from byte %" PRIu64
                  " of its %" PRIu64,
                  parameter, variable ? variable->name : "the static variables", size_bytes,
                  offset - object.offset, object.size_bytes);
    if (direction == IS_WRITTEN && !span_holds(image->writable, offset))
        call_fail(strand, FINDING_BAD_ARGUMENT, "'%s' is a constant, and cannot be written",
                  parameter);
}

uint64_t call_symmetric(struct strand *strand, const char *parameter, const void *pointer,
                        uint64_t size_bytes, enum direction direction)
{
    if (size_bytes == 0)
        return 0;
    const struct guest *guest = strand->guest;
    const struct mapping *mapping = guest_mapping_of(guest, pointer);
    if (!mapping)
        call_fail(strand, FINDING_NOT_SYMMETRIC, "'%s' is not symmetric: it %s", parameter,
                  describe_private(strand, pointer));
    if (mapping->owner != guest->pe)
        call_fail(strand, FINDING_NOT_SYMMETRIC,
                  "'%s' is not symmetric: it came from shmem_ptr, and points into PE %d", parameter,
                  mapping->owner);
    if (mapping == &guest->statics && guest->native->image.variables.count > 0 &&
        !guest_variable_at(guest, pointer))
        call_fail(strand, FINDING_NOT_SYMMETRIC,
                  "'%s' is not symmetric: it lies outside every global and static variable",
                  parameter);
    check_object(strand, parameter, pointer, size_bytes, direction);
    return mapping_address_of(mapping, pointer);
}

void call_check_aligned(struct strand *strand, const char *parameter, const void *pointer,
                        uint64_t alignment_bytes)
{
    if ((uintptr_t)pointer % alignment_bytes != 0)
        call_report(strand, FINDING_BAD_ARGUMENT,
                    "'%s' is not aligned to %" PRIu64 " bytes, as its elements must be" CURE(
                        "\nAlign it, or use a routine that moves bytes, such as `shmem_putmem` or "
                        "`shmem_getmem`."),
                    parameter, alignment_bytes);
}

uint64_t call_words(struct strand *strand, const char *parameter, const void *pointer,
                    uint64_t count, uint64_t word_bytes, enum direction direction)
{
    uint64_t address =
        call_symmetric(strand, parameter, pointer, bytes_of(count, word_bytes), direction);
    if (address % word_bytes != 0)
        call_fail(strand, FINDING_BAD_ARGUMENT, "'%s' is not aligned to its %" PRIu64 " bytes",
                  parameter, word_bytes);
    return address;
}

/* A bad pointer must fail here, and not later in whichever thread delivers a message. */
static void probe(struct strand *strand, const char *parameter, const void *pointer,
                  uint64_t size_bytes, enum direction direction)
{
    strand->call.probing = parameter;
    for (uintptr_t at = (uintptr_t)pointer; at - (uintptr_t)pointer < size_bytes;
         at = round_up(at + 1, PROBE_STEP_BYTES))
        crash_unless_usable((const void *)at, direction == IS_WRITTEN);
    strand->call.probing = NULL;
}

struct buffer call_buffer(struct strand *strand, const char *parameter, const void *pointer,
                          uint64_t size_bytes, enum direction direction)
{
    const struct mapping *mapping = guest_mapping_of(strand->guest, pointer);
    if (size_bytes == 0)
        return (struct buffer){0};
    if (!pointer)
        call_fail(strand, FINDING_BAD_ARGUMENT, "'%s' is a NULL pointer", parameter);
    if (size_bytes > MAX_SEGMENT_BYTES ||
        (mapping && mapping->owner != strand->guest->pe &&
         !range_inside((uintptr_t)pointer, size_bytes, mapping->start, mapping->size_bytes)))
        call_fail(strand, FINDING_BAD_ARGUMENT, "'%s' cannot hold %" PRIu64 " bytes", parameter,
                  size_bytes);
    if (!mapping)
        probe(strand, parameter, pointer, size_bytes, direction);
    else if (mapping->owner == strand->guest->pe)
        check_object(strand, parameter, pointer, size_bytes, direction);
    return (struct buffer){(void *)pointer, guest_address_of(strand->guest, pointer)};
}

void call_use(struct strand *strand, const char *parameter, const void *pointer,
              uint64_t size_bytes, enum direction direction)
{
    struct buffer buffer = call_buffer(strand, parameter, pointer, size_bytes, direction);
    thread_accessed(strand->thread, buffer.address, size_bytes,
                    direction == IS_READ ? ACCESS_LOAD : ACCESS_STORE);
    if (direction == IS_READ)
        host_learn(strand->thread->host, pointer, size_bytes);
}
