/* Runs bytecode, and calls the hooks that a compiler would have put into native code. */
#include "sim/web/c/emulator.h"

#include "model/arithmetic.h"
#include "sim/program/build/bindings.h"

#include <signal.h>

enum {
    WORD_SIZES = 4 /* 1, 2, 4 and 8 bytes */
};

typedef void access_hook(const void *pointer);

static struct {
    void (*block)(void);
    void (*enter)(const void *returns_to);
    int (*leave)(void);
    access_hook *access[2][2][WORD_SIZES]; /* whether it writes, and whether it is volatile */
} hooks;

static void find_hooks(void)
{
    hooks.block = BOUND(access_bindings, __sanitizer_cov_trace_pc, *hooks.block);
    hooks.enter = BOUND(access_bindings, __tsan_func_entry, *hooks.enter);
    hooks.leave = BOUND(access_bindings, __tsan_func_exit, *hooks.leave);
    for (int writes = 0; writes < 2; writes++)
        for (int is_volatile = 0; is_volatile < 2; is_volatile++)
            for (int size = 0; size < WORD_SIZES; size++) {
                char name[32];
                snprintf(name, sizeof name, "__tsan_%s%s%d", is_volatile ? "volatile_" : "",
                         writes ? "write" : "read", 1 << size);
                hooks.access[writes][is_volatile][size] =
                    (access_hook *)binding_in(access_bindings, name);
            }
}

static inline uint64_t operand(const struct emulator *emulator, const struct activation *frame,
                               int32_t number)
{
    return number >= 0 ? frame->registers[number] : emulator->constants[~number];
}

static inline uint64_t cut_to(uint64_t word, int bits)
{
    return word & UINT64_MAX >> (-bits & 63);
}

/* ---- Memory ---- */

static size_t bytes_moved_by(const struct bytecode_op *instruction)
{
    return (instruction->bits + 7U) / 8;
}

/* Tells of a load or store, which may let others run, and returns where it is to be made. */
static void *announce(const struct activation *frame, const struct bytecode_op *instruction,
                      uint64_t word, bool writes)
{
    const struct strand *strand = running_strand;
    size_t size_bytes = bytes_moved_by(instruction);
    void *pointer = memory_at(word, size_bytes, writes);
    bool is_constant = (uintptr_t)pointer - (uintptr_t)strand->guest->copy->base <
                       strand->guest->native->image.writable.offset;
    bool is_on_stack = range_inside((uintptr_t)pointer, size_bytes, frame->stack_pointer,
                                    (uintptr_t)strand->stack_top - frame->stack_pointer);
    if (is_constant || (is_on_stack && instruction->detail & FLAG_UNSEEN))
        return pointer;
    if (size_bytes & (size_bytes - 1))
        access_memory(CALLER_PC, pointer, size_bytes, writes ? ACCESS_STORE : ACCESS_LOAD);
    else
        hooks.access[writes][instruction->detail & FLAG_VOLATILE][__builtin_ctz(size_bytes)](
            pointer);
    return pointer;
}

static _Noreturn void overflow(const struct emulator *emulator)
{
    crash_now("stack overflow (here a PE has %s of stack; the native build gives more)",
              format_size(emulator->room_bytes).text);
}

/* New stack is zeroed, so that nothing of earlier calls is part of the thread's state. */
static uintptr_t grow_stack(const struct emulator *emulator, uintptr_t from, uint64_t size_bytes,
                            uintptr_t alignment)
{
    if (size_bytes > emulator->room_bytes ||
        size_bytes + alignment > from - (uintptr_t)emulator->stack)
        overflow(emulator);
    uintptr_t to = (from - (uintptr_t)size_bytes) / alignment * alignment;
    memset((void *)to, 0, from - to);
    return to;
}

/* ---- Calls ---- */

static const struct routine *routine_at(const struct emulator *emulator, uint64_t pointer)
{
    if (pointer - CODE_TAG >= emulator->bytecode->routines.count)
        fault(SIGSEGV, size_from(pointer));
    return &emulator->bytecode->routines.items[pointer - CODE_TAG];
}

static uint64_t call_foreign(struct emulator *emulator, const struct foreign *foreign,
                             const uint64_t *words)
{
    processor_counted_calls += foreign->is_counted;
    uint64_t result = foreign->adapt(foreign->function, words);
    if (emulator->guest->heap.size_bytes > 0)
        emulator->heap = emulator->guest->heap;
    return result;
}

/* The frame is yet to be given its arguments, and to be entered. */
static struct activation *make_frame(const struct emulator *emulator, const struct routine *routine)
{
    struct activation *caller = emulator->frame;
    struct activation *frame =
        caller ? (struct activation *)&caller->registers[caller->routine->register_count]
               : (struct activation *)emulator->frames;
    if ((uint8_t *)&frame->registers[routine->register_count] >
        emulator->frames + emulator->room_bytes)
        overflow(emulator);
    uintptr_t locals =
        grow_stack(emulator, processor_stack_end(), routine->frame_bytes, STACK_ALIGNMENT);
    *frame = (struct activation){caller, routine, routine->entry, locals, locals};
    memset(frame->registers, 0, routine->register_count * sizeof *frame->registers);
    return frame;
}

static void enter(struct emulator *emulator, struct activation *frame)
{
    emulator->frame = frame;
    hooks.enter(frame->caller ? frame_pc(emulator, frame->caller) : NULL);
}

static void pass_arguments(const struct emulator *emulator, const struct bytecode_op *call,
                           uint64_t *words, uint32_t capacity)
{
    const int32_t *arguments = &emulator->bytecode->numbers.items[call->operands.start + 1];
    for (uint32_t i = 0; i < smaller(call->operands.count - 1, capacity); i++)
        words[i] = operand(emulator, emulator->frame, arguments[i]);
}

static void call(struct emulator *emulator, const struct bytecode_op *instruction, uint64_t pointer)
{
    const struct routine *routine = routine_at(emulator, pointer);
    if (routine->foreign.function) {
        uint64_t words[MOST_FOREIGN_ARGUMENTS] = {0};
        pass_arguments(emulator, instruction, words, MOST_FOREIGN_ARGUMENTS);
        uint64_t result = call_foreign(emulator, &routine->foreign, words);
        emulator->frame->registers[instruction->result] = cut_to(result, instruction->bits);
        return;
    }
    struct activation *frame = make_frame(emulator, routine);
    pass_arguments(emulator, instruction, frame->registers, routine->parameter_count);
    enter(emulator, frame);
}

/* ---- The loop ---- */

/* Until the innermost frame returns. */
static uint64_t run(struct emulator *emulator)
{
    const struct bytecode_op *code = emulator->bytecode->code.items;
    const struct activation *outermost = emulator->frame;
    for (struct activation *frame = emulator->frame;;) {
        const struct bytecode_op *it = &code[frame->next++];
        uint64_t x = operand(emulator, frame, it->x), y = operand(emulator, frame, it->y), result;
        /* clang-format off */
        switch (it->opcode) {
        case OP_move: result = x; break;
        case OP_add:  result = x + y; break;
        case OP_sub:  result = x - y; break;
        case OP_mul:  result = x * y; break;
        case OP_and:  result = x & y; break;
        case OP_or:   result = x | y; break;
        case OP_xor:  result = x ^ y; break;
        case OP_eq:   result = x == y; break;
        case OP_ne:   result = x != y; break;
        case OP_ult:  result = x < y; break;
        case OP_ule:  result = x <= y; break;
        case OP_slt:  result = sign_extend(x, it->bits) < sign_extend(y, it->bits); break;
        case OP_sle:  result = sign_extend(x, it->bits) <= sign_extend(y, it->bits); break;
        case OP_sext: result = (uint64_t)sign_extend(x, it->detail); break;
        default:      result = arithmetic_apply(it, x, y); break;
        /* clang-format on */
        case OP_select:
            result = x ? y
                       : operand(emulator, frame,
                                 emulator->bytecode->numbers.items[it->operands.start + 2]);
            break;
        case OP_local:
            result = DATA_TAG + frame->locals + (uint32_t)it->detail;
            break;
        case OP_allocate:
            frame->stack_pointer =
                grow_stack(emulator, frame->stack_pointer, x, larger(it->detail, STACK_ALIGNMENT));
            result = DATA_TAG + frame->stack_pointer;
            break;
        case OP_get_stack:
            result = frame->stack_pointer;
            break;
        case OP_set_stack:
            frame->stack_pointer = (uintptr_t)x;
            continue;
        case OP_clear:
            memset((void *)(uintptr_t)x, 0, (size_t)y);
            continue;
        case OP_load:
            result = word_load(announce(frame, it, x, false), bytes_moved_by(it));
            break;
        case OP_store:
            word_store(announce(frame, it, x, true), y, bytes_moved_by(it));
            continue;
        case OP_block:
            hooks.block();
            continue;
        case OP_jump:
            frame->next = (uint32_t)it->result;
            continue;
        case OP_branch:
            frame->next = (uint32_t)(x ? it->result : it->detail);
            continue;
        case OP_call:
            call(emulator, it, x);
            frame = emulator->frame;
            continue;
        case OP_return:
            hooks.leave();
            result = it->bits > 0 ? x : 0;
            emulator->frame = frame->caller;
            if (frame == outermost)
                return result;
            frame = frame->caller;
            it = &code[frame->next - 1];
            break;
        case OP_trap:
            fault(SIGILL, 0);
        }
        frame->registers[it->result] = cut_to(result, it->bits);
    }
}

uint64_t emulator_call(struct emulator *emulator, uint64_t function, uint64_t first,
                       uint64_t second, uint64_t third)
{
    if (!hooks.block)
        find_hooks();
    const uint64_t words[MOST_FOREIGN_ARGUMENTS] = {first, second, third};
    const struct routine *routine = routine_at(emulator, function);
    if (routine->foreign.function)
        return call_foreign(emulator, &routine->foreign, words);
    struct activation *frame = make_frame(emulator, routine);
    memcpy(frame->registers, words, smaller(routine->parameter_count, 3) * sizeof *words);
    enter(emulator, frame);
    return run(emulator);
}

uint64_t emulator_call_back(uint64_t function, uint64_t first, uint64_t second)
{
    struct emulator *emulator = running_emulator();
    emulator->unseen_callers++;
    uint64_t result = emulator_call(emulator, function, first, second, 0);
    emulator->unseen_callers--;
    return result;
}
