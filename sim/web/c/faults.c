/*
 * WebAssembly has no memory protection and no signals, so each of the program's pointers is
 * checked. A PE may use its own variables, stack and heaps, and what shmem_ptr gave it.
 */
#include "model/arithmetic.h"
#include "sim/web/c/emulator.h"

#include <errno.h>
#include <signal.h>

enum {
    NULL_PAGE_BYTES = 4096,
    NEAR_NULL = 8 /* zeroes lie there */
};

void fault(int signal, uintptr_t address)
{
    struct strand *strand = running_strand;
    strand->crash.signal = signal;
    strand->crash.address = address;
    crash_find_calls(strand);
    strand_rescue(strand);
}

/* ---- Pointers as the program holds them ---- */

bool processor_may_point(uint64_t word)
{
    return word - DATA_TAG <= UINT32_MAX;
}

bool processor_is_mapped(uint64_t word)
{
    return processor_may_point(word);
}

void *pointer_from(uint64_t word)
{
    static const uint64_t nowhere;
    if (processor_may_point(word) || word == 0)
        return (void *)(uintptr_t)word;
    return word < NULL_PAGE_BYTES ? (void *)NEAR_NULL : (void *)&nowhere;
}

uint64_t word_from_pointer(const void *pointer)
{
    return pointer ? DATA_TAG + (uintptr_t)pointer : 0;
}

void processor_store_pointer(void *place, const void *pointer)
{
    processor_check_access(place, PROCESSOR_POINTER_BYTES, true);
    word_store(place, word_from_pointer(pointer), PROCESSOR_POINTER_BYTES);
}

void *stream_from(uint64_t word)
{
    const struct streams *streams = &running_strand->guest->streams;
    FILE *file = pointer_from(word);
    if (file != streams->input && file != streams->output.file && file != streams->errors.file)
        fault(SIGSEGV, size_from(word));
    return file;
}

/* ---- Checks ---- */

static bool lies_in(const struct mapping *mapping, const void *pointer, uint64_t size_bytes)
{
    return mapping &&
           range_inside((uintptr_t)pointer, size_bytes, mapping->start, mapping->size_bytes);
}

static bool is_usable(const struct strand *strand, const void *pointer, uint64_t size_bytes,
                      bool writes)
{
    const struct guest *guest = strand->guest;
    const struct image *image = &guest->native->image;
    struct image_range statics = writes ? image->writable : image->statics;
    uintptr_t at = (uintptr_t)pointer, stack_end = processor_stack_end();
    return range_inside(at, size_bytes, (uintptr_t)guest->copy->base + statics.offset,
                        statics.size_bytes) ||
           range_inside(at, size_bytes, stack_end,
                        (uintptr_t)strand->stack_top + STACK_CUSHION_BYTES - stack_end) ||
           lies_in(&emulator_of(guest)->heap, pointer, size_bytes) ||
           range_inside(at, size_bytes, (uintptr_t)guest->malloc_heap.base,
                        guest->malloc_heap.used_bytes) ||
           lies_in(guest_mapping_of(guest, pointer), pointer, size_bytes) ||
           range_inside(at, size_bytes, (uintptr_t)&errno, sizeof errno);
}

void processor_check_access(const void *pointer, uint64_t size_bytes, bool writes)
{
    const struct strand *strand = running_strand;
    if (is_usable(strand, pointer, size_bytes, writes))
        return;
    uintptr_t at = (uintptr_t)pointer;
    if (at >= strand->stack_floor && at < processor_stack_end() && !strand->call.probing)
        crash_now(
            "it used a variable of a function that has returned, or ran off the start of an array");
    fault(SIGSEGV, is_usable(strand, pointer, 1, writes) ? at + (uintptr_t)size_bytes - 1 : at);
}

void *memory_at(uint64_t word, size_t size_bytes, bool writes)
{
    if (!processor_may_point(word))
        fault(SIGSEGV, word < NULL_PAGE_BYTES ? (uintptr_t)word : UINTPTR_MAX);
    processor_check_access((void *)(uintptr_t)word, size_bytes, writes);
    return (void *)(uintptr_t)word;
}

void crash_unless_usable(const volatile void *pointer, bool writes)
{
    processor_check_access((const void *)pointer, 1, writes);
}

/* The emulator says so itself, before the stack is overrun. */
bool crash_is_overflow(const struct strand *strand, uintptr_t address)
{
    (void)strand, (void)address;
    return false;
}

void crash_catch_signals(void)
{
}

void crash_release_signals(void)
{
}
