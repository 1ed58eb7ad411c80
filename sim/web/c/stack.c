/* What the C front end asks about a thread's stack and registers, answered from the emulator's
 * frames. */
#include "sim/web/c/emulator.h"

#include "model/table.h"

uint64_t processor_counted_calls;

static uintptr_t code_start(const struct guest *guest)
{
    return (uintptr_t)guest->copy->base + (uintptr_t)guest->native->image.code.offset;
}

static const struct bytecode_op *instruction_of(const struct emulator *emulator,
                                                const struct activation *frame)
{
    return &emulator->bytecode->code.items[frame->next - 1];
}

const void *frame_pc(const struct emulator *emulator, const struct activation *frame)
{
    return (const void *)(code_start(emulator->guest) + frame->next);
}

const void *processor_pc(void)
{
    const struct emulator *emulator = running_emulator();
    return emulator->frame ? frame_pc(emulator, emulator->frame) : NULL;
}

uintptr_t processor_frame(void)
{
    const struct activation *frame = running_emulator()->frame;
    return frame ? frame->locals : (uintptr_t)running_strand->stack_top;
}

uintptr_t processor_stack_end(void)
{
    const struct activation *frame = running_emulator()->frame;
    return frame ? frame->stack_pointer : (uintptr_t)running_strand->stack_top;
}

/* What is looked for is the end of a block: the next block's hook, or a jump to somewhere else. */
const void *processor_find_like_call(const uint8_t *code, const uint8_t *after_call)
{
    const struct emulator *emulator = running_emulator();
    for (; code < after_call; code++) {
        int32_t index = (int32_t)((uintptr_t)code - code_start(emulator->guest));
        const struct bytecode_op *it = &emulator->bytecode->code.items[index];
        if (it->opcode == OP_block)
            return code;
        if (it->opcode == OP_jump && it->result != index + 1)
            return code + 1;
    }
    return NULL;
}

/* ---- The thread's own state ---- */

bool processor_can_prove(void)
{
    const struct emulator *emulator = running_emulator();
    return emulator->unseen_callers == 0 && emulator->frame &&
           instruction_of(emulator, emulator->frame)->has_live;
}

/* With the bytes of the stack, this decides all that these frames will do. */
static uint64_t hash_frames(const struct emulator *emulator, const struct activation *frame)
{
    uint64_t hash = 0;
    for (; frame; frame = frame->caller) {
        struct number_list live = instruction_of(emulator, frame)->live;
        hash = mix_bits(hash + ((uint64_t)frame->next << 32 | frame->stack_pointer));
        for (uint32_t i = 0; i < live.count; i++)
            hash = mix_bits(hash +
                            frame->registers[emulator->bytecode->numbers.items[live.start + i]]);
    }
    return hash;
}

/* Outer frames keep no registers on the stack, so the innermost one's hash covers them too. */
size_t stack_find_frames(const struct guest *guest, struct stack_frame *frames, size_t capacity)
{
    const struct emulator *emulator = emulator_of(guest);
    size_t count = 0;
    for (const struct activation *frame = emulator->frame; frame && count < capacity;
         frame = frame->caller, count++)
        frames[count] =
            (struct stack_frame){frame_pc(emulator, frame), (const uint8_t *)frame->stack_pointer,
                                 count == 0 ? hash_frames(emulator, frame) : 0};
    return count;
}

uint8_t *stack_find_base(const struct guest *guest)
{
    const struct activation *frame = emulator_of(guest)->frame;
    return frame ? (uint8_t *)frame->locals + frame->routine->frame_bytes : NULL;
}

void stack_visit_locals(const struct guest *guest, local_visitor *visitor, void *argument)
{
    const struct image *image = &guest->native->image;
    for (const struct activation *frame = emulator_of(guest)->frame; frame; frame = frame->caller)
        for (size_t i = 0; i < image->declarations.list.count; i++) {
            const struct declaration *local = &image->declarations.list.items[i];
            if (declaration_is_seen_at(local, image->code.offset + frame->next - 1))
                visitor(argument, local,
                        local->base == BASE_REGISTERS
                            ? (const uint8_t *)&frame->registers[local->offset]
                            : (const uint8_t *)frame->locals + local->offset);
        }
}
