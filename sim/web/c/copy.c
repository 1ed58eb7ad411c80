/* Each PE's own variables, heap and emulator, and the way into its code. */
#include "sim/program/build/copy.h"

#include "model/arithmetic.h"
#include "sim/core/share.h"
#include "sim/web/c/emulator.h"
#include "traces/platform/pages.h"

/* The PEs share the first, within the bounds of the other two. */
#define ALL_STACKS_BYTES ((size_t)64 << 20)
#define SMALLEST_STACK_BYTES ((size_t)256 << 10)
#define LARGEST_STACK_BYTES ((size_t)8 << 20)

/* The simulator's own frames are on another stack than the program's. */
#define FIBER_STACK_BYTES ((size_t)256 << 10)

static bool lacks_memory(struct problem *problem, int pes)
{
    return problem_set(problem, STATUS_ENVIRONMENT,
                       "out of memory for a C program on %d PEs; use fewer, or the native build",
                       pes);
}

/* ---- Variables ---- */

static uint64_t value_in(const struct copy *copy, struct literal literal)
{
    return literal.bits + (literal.is_pointer ? word_from_pointer(copy->base) : 0);
}

static void initialize(const struct copy *copy, const struct bytecode *bytecode)
{
    for (size_t i = 0; i < bytecode->data.count; i++) {
        const struct initial_value *datum = &bytecode->data.items[i];
        word_store(copy->base + datum->offset, value_in(copy, datum->value), datum->size_bytes);
    }
}

static bool make_stacks(struct emulator *emulator, int pes)
{
    size_t room_bytes = LARGEST_STACK_BYTES;
    while (room_bytes > SMALLEST_STACK_BYTES && room_bytes > ALL_STACKS_BYTES / (size_t)pes)
        room_bytes /= 2;
    emulator->room_bytes = room_bytes;
    emulator->frames = aligned_alloc(STACK_ALIGNMENT, 2 * room_bytes + STACK_CUSHION_BYTES);
    emulator->stack = emulator->frames ? emulator->frames + room_bytes : NULL;
    return emulator->frames;
}

bool copy_load(struct copy *copy, const struct image *image, struct guest *guest,
               struct problem *problem)
{
    const struct bytecode *bytecode = image->bytecode;
    copy->base = pages_reserve(image->statics.size_bytes);
    if (!copy->base)
        return lacks_memory(problem, guest->native->pes);
    struct emulator *emulator = copy->handle = alloc_zeroed(1, sizeof *emulator);
    emulator->guest = guest;
    emulator->bytecode = bytecode;
    emulator->constants = alloc_zeroed(bytecode->constants.count + 1, sizeof *emulator->constants);
    for (size_t i = 0; i < bytecode->constants.count; i++)
        emulator->constants[i] = value_in(copy, bytecode->constants.items[i]);
    initialize(copy, bytecode);
    return make_stacks(emulator, guest->native->pes) || lacks_memory(problem, guest->native->pes);
}

void copy_restore(const struct copy *copy, const struct image *image)
{
    pages_clear(copy->base, image->statics.size_bytes);
    initialize(copy, image->bytecode);
}

void copy_unload(struct copy *copy, const struct image *image)
{
    struct emulator *emulator = copy->handle;
    if (!emulator)
        return;
    pages_clear(copy->base, image->statics.size_bytes);
    pages_release(copy->base, image->statics.size_bytes);
    text_free(&emulator->scratch);
    free(emulator->constants);
    free(emulator->frames);
    free(emulator);
}

/* WebAssembly has no mappings to run out of. */
bool mappings_check(struct native *native, int loaded_pes, struct problem *problem)
{
    (void)native, (void)loaded_pes, (void)problem;
    return true;
}

/* ---- The memory behind malloc ---- */

bool malloc_heaps_reserve(struct native *native, struct problem *problem)
{
    native->malloc_heap_bytes =
        (size_t)share_of_each_pe(native->settings, &native->program).malloc_bytes;
    native->malloc_heaps =
        pages_reserve(size_from((uint64_t)native->malloc_heap_bytes * (uint64_t)native->pes));
    return native->malloc_heaps || lacks_memory(problem, native->pes);
}

void malloc_heaps_release(struct native *native)
{
    if (native->malloc_heaps)
        pages_release(native->malloc_heaps, native->malloc_heap_bytes * (size_t)native->pes);
    native->malloc_heaps = NULL;
}

struct malloc_heap malloc_heap_of(const struct native *native, int pe)
{
    return (struct malloc_heap){.base =
                                    native->malloc_heaps + (size_t)pe * native->malloc_heap_bytes,
                                .capacity_bytes = native->malloc_heap_bytes};
}

void *malloc_heap_extend(struct malloc_heap *heap, size_t size_bytes)
{
    if (size_bytes > heap->capacity_bytes - heap->used_bytes)
        return NULL;
    heap->used_bytes += size_bytes;
    return heap->base + heap->used_bytes - size_bytes;
}

void malloc_heap_clear(struct guest *guest)
{
    pages_clear(guest->malloc_heap.base, guest->malloc_heap.used_bytes);
}

/* ---- Running ---- */

size_t strand_stack_bytes(void)
{
    return FIBER_STACK_BYTES;
}

void strand_run(struct strand *strand, struct thread *thread, void (*body)(struct strand *strand))
{
    struct emulator *emulator = emulator_of(strand->guest);
    emulator->frame = NULL;
    emulator->unseen_callers = 0;
    emulator->heap = (struct mapping){0};
    strand->stack_floor = (uintptr_t)emulator->stack;
    strand->stack_top = memset(emulator->stack + emulator->room_bytes, 0, STACK_CUSHION_BYTES);
    strand_begin(strand, thread);
    body(strand);
    abort(); /* a body ends its thread itself */
}

void strand_rescue(struct strand *strand)
{
    crash_report(strand);
}

int guest_call_main(const struct guest *guest, int count, char **arguments)
{
    struct emulator *emulator = emulator_of(guest);
    uint64_t *words = malloc_heap_allocate(&running_strand->guest->malloc_heap,
                                           ((size_t)count + 1) * sizeof *words, 0);
    for (int i = 0; i <= count; i++)
        words[i] = word_from_pointer(arguments[i]);
    for (size_t i = 0; i < emulator->bytecode->constructors.count; i++)
        emulator_call_back(emulator->bytecode->constructors.items[i], (uint64_t)count,
                           word_from_pointer(words));
    return (int)emulator_call(emulator, emulator->bytecode->main, (uint64_t)count,
                              word_from_pointer(words), word_from_pointer(&words[count]));
}

void guest_call_destructors(const struct guest *guest)
{
    const struct bytecode *bytecode = emulator_of(guest)->bytecode;
    for (size_t i = bytecode->destructors.count; i > 0; i--)
        emulator_call_back(bytecode->destructors.items[i - 1], 0, 0);
}
