/* Where C leaves a result undefined, these do as x86-64 does. */
#include "sim/web/c/emulator.h"

#include <signal.h>

/* A float's sum, difference, product or quotient is the same if it is first worked out as a double.
 */
static double real_from(uint64_t word, int bits)
{
    return bits == 32 ? float_from(word) : double_from(word);
}

static uint64_t word_from_real(double number, int bits)
{
    return bits == 32 ? word_from_float((float)number) : word_from_double(number);
}

static uint64_t divide(enum opcode opcode, uint64_t x, uint64_t y, int bits)
{
    int64_t dividend = sign_extend(x, bits), divisor = sign_extend(y, bits);
    bool is_signed = opcode == OP_sdiv || opcode == OP_srem;
    if (y == 0 || (is_signed && divisor == -1 && x == (uint64_t)1 << (bits - 1)))
        fault(SIGFPE, 0);
    if (is_signed)
        return (uint64_t)(opcode == OP_sdiv ? dividend / divisor : dividend % divisor);
    return opcode == OP_udiv ? x / y : x % y;
}

static uint64_t truncate_real(double number, int bits, bool is_signed)
{
    int width = is_signed && bits <= 32 ? 32 : 64;
    double limit = (double)((uint64_t)1 << (width - 1));
    if (!is_signed && number >= limit && number < 2 * limit)
        return (uint64_t)number;
    return number >= -limit && number < limit ? (uint64_t)(int64_t)number : (uint64_t)limit;
}

uint64_t arithmetic_apply(const struct bytecode_op *instruction, uint64_t x, uint64_t y)
{
    int bits = instruction->bits, detail = instruction->detail;
    uint64_t distance = y & (bits > 32 ? 63 : 31);
    double a = real_from(x, bits), b = real_from(y, bits);
    /* clang-format off */
    switch (instruction->opcode) {
    case OP_shl:      return x << distance;
    case OP_lshr:     return x >> distance;
    case OP_ashr:     return (uint64_t)(sign_extend(x, bits) >> distance);
    case OP_ctpop:    return (uint64_t)__builtin_popcountll(x);
    case OP_ctlz:     return (uint64_t)(x ? __builtin_clzll(x) - (64 - bits) : bits);
    case OP_cttz:     return (uint64_t)(x ? __builtin_ctzll(x) : bits);
    case OP_bswap:    return __builtin_bswap64(x) >> (64 - bits);
    case OP_fadd:     return word_from_real(a + b, bits);
    case OP_fsub:     return word_from_real(a - b, bits);
    case OP_fmul:     return word_from_real(a * b, bits);
    case OP_fdiv:     return word_from_real(a / b, bits);
    case OP_fcompare: return (detail & (a == b ? 1 : a > b ? 2 : a < b ? 4 : 8)) != 0;
    case OP_fresize:  return word_from_real(real_from(x, detail), bits);
    case OP_ftos:     return truncate_real(real_from(x, detail), bits, true);
    case OP_ftou:     return truncate_real(real_from(x, detail), bits, false);
    case OP_stof:     return bits == 32 ? word_from_float((float)sign_extend(x, detail))
                                        : word_from_double((double)sign_extend(x, detail));
    case OP_utof:     return bits == 32 ? word_from_float((float)x) : word_from_double((double)x);
    default:          return divide(instruction->opcode, x, y, bits);
    }
    /* clang-format on */
}
