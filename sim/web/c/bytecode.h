/*
 * What the emulator runs. Each call of a function has registers of its own, which hold numbers of
 * up to 64 bits, filled up with zeroes. An operand is a register, or if negative the constant
 * ~operand.
 */
#ifndef SIM_WEB_C_BYTECODE_H
#define SIM_WEB_C_BYTECODE_H

#include "sim/web/c/foreign.h"
#include "traces/support/alloc.h"

/* The upper half of a pointer says what it is. The lower is an address, or a function's number. */
#define DATA_TAG ((uint64_t)0x7F00 << 32)
#define CODE_TAG ((uint64_t)0x5555 << 32)

/* x and y are the first two operands. Most names and meanings are LLVM's. */
/* clang-format off */
#define OPERATIONS(X) \
    X(move) X(add) X(sub) X(mul) X(udiv) X(sdiv) X(urem) X(srem) X(shl) X(lshr) X(ashr) \
    X(and) X(or) X(xor) X(eq) X(ne) X(ult) X(ule) X(slt) X(sle) X(ctpop) X(ctlz) X(cttz) X(bswap) \
    X(fadd) X(fsub) X(fmul) X(fdiv) \
    X(fcompare)  /* the detail has a bit for each of: equal, greater, less, unordered */ \
    X(sext) X(fresize) X(ftos) X(ftou) X(stof) X(utof) /* from as many bits as the detail says */ \
    X(select)    /* x ? y : the third operand */ \
    X(local)     /* the address of the frame, plus the detail */ \
    X(allocate)  /* x bytes of stack, aligned to the detail */ \
    X(get_stack) X(set_stack) \
    X(clear)     /* y bytes of the frame at x */ \
    X(load) X(store) /* y at x; the detail holds an enum access_flag */ \
    X(block)     /* tells the hooks that a basic block begins */ \
    X(jump)      /* to `result` */ \
    X(branch)    /* if x to `result`, and otherwise to the detail */ \
    X(call)      /* x, with the other operands */ \
    X(return) X(trap)
/* clang-format on */

#define AS_OPCODE(name) OP_##name,
enum opcode {
    OPERATIONS(AS_OPCODE)
};

enum access_flag {
    FLAG_VOLATILE = 1,
    FLAG_UNSEEN = 2 /* it is meant for a local variable that nothing else can reach */
};

/* A stretch of bytecode.numbers. */
struct number_list {
    uint32_t start, count;
};

struct bytecode_op {
    uint8_t opcode, bits;
    bool has_live;
    int32_t result, detail, x, y;
    struct number_list operands;
    struct number_list live; /* the registers that may yet be read */
};

struct routine {
    uint32_t entry, parameter_count, register_count, frame_bytes;
    struct foreign foreign; /* if it is pgasim's, and not the program's */
};

/* With `is_pointer`, the bits are an offset in a PE's copy. */
struct literal {
    uint64_t bits;
    bool is_pointer;
};

struct initial_value {
    uint32_t offset, size_bytes;
    struct literal value;
};

struct bytecode {
    ARRAY(struct bytecode_op) code;
    ARRAY(int32_t) numbers;
    ARRAY(struct routine) routines;
    ARRAY(struct literal) constants;
    ARRAY(struct initial_value) data;
    ARRAY(uint64_t) constructors, destructors; /* pointers to them */
    uint64_t main;
};

#endif
