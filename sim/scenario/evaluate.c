/*
 * The value of an expression. Arithmetic wraps around in two's complement, a shift by a count
 * outside 0..63 shifts every bit out, and division by zero is a finding.
 */
#include "sim/scenario/interpreter.h"

#include <assert.h>

bool comparison_holds(enum comparison comparison, int64_t left, int64_t right)
{
    switch (comparison) {
    case COMPARE_EQ:
        return left == right;
    case COMPARE_NE:
        return left != right;
    case COMPARE_GT:
        return left > right;
    case COMPARE_GE:
        return left >= right;
    case COMPARE_LT:
        return left < right;
    case COMPARE_LE:
        break;
    }
    return left <= right;
}

static int64_t divide(struct frame *frame, enum opcode opcode, int64_t left, int64_t right)
{
    if (right == 0 && frame->thread)
        host_fail(frame->thread->host, FINDING_BAD_ARGUMENT, "division by zero: %lld %c 0",
                  (long long)left, opcode == OP_DIVIDE ? '/' : '%');
    frame->divided_by_zero |= right == 0;
    if (right == 0 || right == -1)
        return opcode == OP_DIVIDE ? (int64_t)(0 - (uint64_t)left) : 0;
    return opcode == OP_DIVIDE ? left / right : left % right;
}

static int64_t combine(struct frame *frame, const struct instruction *instruction, int64_t left,
                       int64_t right)
{
    uint64_t left_bits = (uint64_t)left;
    uint64_t right_bits = (uint64_t)right;
    switch (instruction->opcode) {
    case OP_MULTIPLY:
        return (int64_t)(left_bits * right_bits);
    case OP_ADD:
        return (int64_t)(left_bits + right_bits);
    case OP_SUBTRACT:
        return (int64_t)(left_bits - right_bits);
    case OP_SHIFT_LEFT:
        return right_bits < 64 ? (int64_t)(left_bits << right_bits) : 0;
    case OP_SHIFT_RIGHT:
        return left >> (right_bits < 64 ? right_bits : 63);
    case OP_AND:
        return left & right;
    case OP_XOR:
        return left ^ right;
    case OP_OR:
        return left | right;
    case OP_COMPARE:
        return comparison_holds((enum comparison)instruction->operand, left, right);
    default:
        return divide(frame, instruction->opcode, left, right);
    }
}

static int64_t witness(struct frame *frame, const struct instruction *instruction, int64_t index,
                       int64_t value)
{
    struct witnesses *witnesses = frame->witnesses;
    if (witnesses && witnesses->count < MAX_WITNESSES)
        witnesses->items[witnesses->count++] = (struct witness){instruction, index, value};
    return value;
}

static int64_t fetch(struct frame *frame, const struct instruction *instruction)
{
    if (instruction->opcode == OP_VARIABLE)
        return witness(frame, instruction, 0, frame->slots[instruction->operand]);
    if (instruction->opcode == OP_NUMBER)
        return instruction->operand;
    return instruction->opcode == OP_ME ? frame->me : frame->npes;
}

static int64_t transform(struct frame *frame, const struct instruction *instruction, int64_t value)
{
    size_t object = (size_t)instruction->operand;
    switch (instruction->opcode) {
    case OP_LOAD:
        return witness(frame, instruction, value, load_word(frame, object, value));
    case OP_ADDRESS:
        return (int64_t)(object_live_binding(frame, object)->address +
                         (uint64_t)value * WORD_BYTES);
    case OP_DEREFERENCE:
        return witness(frame, instruction, value, load_pointed(frame, (uint64_t)value));
    case OP_NEGATE:
        return (int64_t)(0 - (uint64_t)value);
    case OP_COMPLEMENT:
        return ~value;
    case OP_NOT:
        return value == 0;
    default:
        return value != 0;
    }
}

__attribute__((noinline)) static int64_t run_code(struct frame *frame,
                                                  const struct expression *expression)
{
    /* The top of the stack is kept apart from the values below it. */
    int64_t below[MAX_NESTING + 2];
    int64_t top = 0;
    size_t depth = 0;
    const struct instruction *next = frame->script->code.items + expression->first;
    for (const struct instruction *end = next + expression->length; next < end; next++) {
        enum opcode opcode = next->opcode;
        if (opcode < OP_LOAD) {
            below[depth++] = top;
            top = fetch(frame, next);
        } else if (opcode < OP_JUMP) {
            top = transform(frame, next, top);
        } else if (opcode == OP_JUMP) {
            next += next->operand;
        } else if (opcode < OP_MULTIPLY) {
            assert(depth > 0);
            bool jumps = (top != 0) == (opcode == OP_OR_ELSE);
            if (!jumps || opcode == OP_JUMP_UNLESS)
                top = below[--depth];
            next += jumps ? next->operand : 0;
        } else {
            assert(depth > 0);
            top = combine(frame, next, below[--depth], top);
        }
    }
    return top;
}

/* Most expressions are absent, or one number or variable, and need no stack. */
inline int64_t evaluate(struct frame *frame, const struct expression *expression)
{
    if (expression->length == 0)
        return 0;
    if (expression->length == 1)
        return fetch(frame, &frame->script->code.items[expression->first]);
    return run_code(frame, expression);
}

bool evaluate_constant(const struct script *script, const struct expression *expression, int npes,
                       int64_t *value)
{
    struct frame frame = {.script = script, .npes = npes};
    *value = expression->length > 0 ? run_code(&frame, expression) : 0;
    return !frame.divided_by_zero;
}
