#include "sim/program/image/processor.h"

#include "model/arithmetic.h"
#include "model/table.h"

#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

/* Linux maps programs, libraries and stacks above this, where addresses have 47 or 48 bits. */
#define USUAL_LOWEST_HOST_POINTER ((uint64_t)0x5000 << 32)

#define COUNTER_COUNT 1024
#define COUNTER_BYTES 32
#define TEXT_OF(number) #number
#define EXPANDED_TEXT_OF(number) TEXT_OF(number)

/*
 * Each processor gives:
 *   kept_registers   DWARF's numbers for the registers that a call preserves
 *   no_op, trap      the instructions that do nothing, and that raise SIGILL
 *   jumps_back       whether the code starts with a jump to so many bytes before itself
 *   target_of_call   where a direct call leads, or 0 if the code is none
 *   COUNTER          adds one to the count, and jumps to the target at offset .Ltarget, with the
 *                    caller's arguments and stack untouched
 */
/* clang-format off */
#if defined(__x86_64__)

static const int kept_registers[] = {3, 6, 12, 13, 14, 15}; /* rbx, rbp, r12-r15 */
static const uint8_t no_op[] = {0x90}, trap[] = {0x0F, 0x0B};

static bool jumps_back(const uint8_t *code, size_t distance_bytes)
{
    return code[0] == 0xEB && (int8_t)code[1] == -(ptrdiff_t)distance_bytes - 2;
}

static uintptr_t target_of_call(const uint8_t *code)
{
    int32_t distance = (int32_t)word_load(code + 1, 4);
    return code[0] == 0xE8 ? (uintptr_t)code + PROCESSOR_CALL_BYTES + (uintptr_t)distance : 0;
}

#define COUNTER                            \
    "incq processor_counted_calls(%rip)\n" \
    "jmp *processor_targets + .Ltarget(%rip)\n"

#elif defined(__aarch64__)

static const int kept_registers[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, /* x19-x29 */
                                     72, 73, 74, 75, 76, 77, 78, 79};            /* d8-d15 */
static const uint8_t no_op[] = {0x1F, 0x20, 0x03, 0xD5}, trap[] = {0, 0, 0, 0};

static bool jumps_back(const uint8_t *code, size_t distance_bytes)
{
    return word_load(code, 4) == (0x14000000 | (-(distance_bytes / 4) & 0x03FFFFFF));
}

static uintptr_t target_of_call(const uint8_t *code)
{
    uint32_t word = (uint32_t)word_load(code, 4);
    return word >> 26 == 0x25 ? (uintptr_t)code + (uintptr_t)((int32_t)(word << 6) / 16) : 0;
}

/* Any call may change x16 and x17. */
#define COUNTER                                           \
    "adrp x16, processor_counted_calls\n"                 \
    "ldr x17, [x16, :lo12:processor_counted_calls]\n"     \
    "add x17, x17, 1\n"                                   \
    "str x17, [x16, :lo12:processor_counted_calls]\n"     \
    "adrp x16, processor_targets + .Ltarget\n"            \
    "ldr x16, [x16, :lo12:processor_targets + .Ltarget]\n" \
    "br x16\n"

#endif
/* clang-format on */

__attribute__((used)) uint64_t processor_counted_calls;

#ifdef COUNTER

bool processor_trap_empty_loop(uint8_t *code, size_t size_bytes)
{
    size_t at = 0;
    while (at + sizeof no_op <= size_bytes && memcmp(code + at, no_op, sizeof no_op) == 0)
        at += sizeof no_op;
    /* The jump is as long as the trap. */
    if (at + sizeof trap > size_bytes || !jumps_back(code + at, at))
        return false;
    memcpy(code, trap, sizeof trap);
    return true;
}

uint64_t processor_hash_registers(struct _Unwind_Context *frame)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(kept_registers); i++)
        hash = mix_bits(hash + _Unwind_GetGR(frame, kept_registers[i]));
    return hash;
}

/* Counter i goes on to processor_targets[i]. */
__attribute__((used)) uintptr_t processor_targets[COUNTER_COUNT];
extern const char processor_counters[];
/* clang-format off */
__asm__(".pushsection .text\n"
        ".balign " EXPANDED_TEXT_OF(COUNTER_BYTES) "\n"
        ".globl processor_counters\n"
        ".hidden processor_counters\n"
        "processor_counters:\n"
        ".set .Ltarget, 0\n"
        ".rept " EXPANDED_TEXT_OF(COUNTER_COUNT) "\n"
        COUNTER
        ".balign " EXPANDED_TEXT_OF(COUNTER_BYTES) "\n"
        ".set .Ltarget, .Ltarget + 8\n"
        ".endr\n"
        ".popsection\n");
/* clang-format on */

static bool out_of_counters;

uintptr_t processor_count_calls_to(uintptr_t function)
{
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        if (processor_targets[i] == 0 || processor_targets[i] == function) {
            processor_targets[i] = function;
            return (uintptr_t)processor_counters + i * COUNTER_BYTES;
        }
    }
    out_of_counters = true;
    return function;
}

bool processor_can_prove(void)
{
    return !out_of_counters;
}

#else

bool processor_trap_empty_loop(uint8_t *code, size_t size_bytes)
{
    (void)code, (void)size_bytes;
    return false;
}

uint64_t processor_hash_registers(struct _Unwind_Context *frame)
{
    (void)frame;
    return 0;
}

uintptr_t processor_count_calls_to(uintptr_t function)
{
    return function;
}

bool processor_can_prove(void)
{
    return false;
}

#endif

const void *processor_find_like_call(const uint8_t *code, const uint8_t *after_call)
{
#if PROCESSOR_CALL_BYTES > 0
    uintptr_t target = target_of_call(after_call - PROCESSOR_CALL_BYTES);
    for (; target && code <= after_call - PROCESSOR_CALL_BYTES; code++)
        if (target_of_call(code) == target)
            return code;
#endif
    (void)code, (void)after_call;
    return NULL;
}

bool processor_is_mapped(uint64_t word)
{
    return msync((void *)(word - word % (uint64_t)getpagesize()), 1, MS_ASYNC) == 0;
}

/* With fewer bits, and under an emulator, pgasim itself lies lower, and all else lies above it. */
static uint64_t lowest_host_pointer(void)
{
    uint64_t own = (uintptr_t)processor_is_mapped & ~(uint64_t)UINT32_MAX;
    return own ? smaller(own, USUAL_LOWEST_HOST_POINTER) : USUAL_LOWEST_HOST_POINTER;
}

bool processor_may_point(uint64_t word)
{
    return word >= lowest_host_pointer() && word < HIGHEST_HOST_POINTER;
}
