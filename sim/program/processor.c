#include "sim/program/processor.h"

#include "model/arithmetic.h"
#include "model/table.h"

#include <unwind.h>

uint64_t processor_counted_calls;

#ifdef __x86_64__

bool processor_trap_empty_loop(uint8_t *code, size_t size_bytes)
{
    enum {
        NOP = 0x90,
        SHORT_JUMP = 0xEB
    };
    size_t at = 0;
    while (at < size_bytes && code[at] == NOP)
        at++;
    if (at + 2 > size_bytes || code[at] != SHORT_JUMP || (size_t)(256 - code[at + 1]) != at + 2)
        return false;
    code[0] = 0x0F; /* ud2 */
    code[1] = 0x0B;
    return true;
}

uint64_t processor_hash_registers(struct _Unwind_Context *frame)
{
    static const int kept[] = {3, 6, 12, 13, 14, 15}; /* DWARF's numbers for rbx, rbp, r12-r15 */
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        hash = mix_bits(hash + _Unwind_GetGR(frame, kept[i]));
    return hash;
}

#define COUNTER_COUNT 1024
#define COUNTER_BYTES 16
#define TEXT_OF(number) #number
#define EXPANDED_TEXT_OF(number) TEXT_OF(number)

/* Counter i jumps to processor_targets[i], with the caller's registers and stack untouched. */
__attribute__((used)) uintptr_t processor_targets[COUNTER_COUNT];
extern const char processor_counters[];
/* clang-format off */
__asm__(".pushsection .text\n"
        ".balign " EXPANDED_TEXT_OF(COUNTER_BYTES) "\n"
        "processor_counters:\n"
        ".set .Ltarget, 0\n"
        ".rept " EXPANDED_TEXT_OF(COUNTER_COUNT) "\n"
        "    incq processor_counted_calls(%rip)\n"
        "    jmp *processor_targets + .Ltarget(%rip)\n"
        "    .balign " EXPANDED_TEXT_OF(COUNTER_BYTES) "\n"
        "    .set .Ltarget, .Ltarget + 8\n"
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
