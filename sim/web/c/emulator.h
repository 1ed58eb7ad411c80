/*
 * The processor of one PE in the playground. A program's variables, stack and heaps are real
 * memory, so that the rest of the C front end works on them as it does natively. Its registers and
 * return addresses lie apart, where it cannot overwrite them and a search can read them.
 */
#ifndef SIM_WEB_C_EMULATOR_H
#define SIM_WEB_C_EMULATOR_H

#include "sim/program/libc/libc.h"
#include "sim/web/c/bytecode.h"

enum {
    STACK_ALIGNMENT = 16
};

/* One call of a function of the program's. */
struct activation {
    struct activation *caller;
    const struct routine *routine;
    uint32_t next;           /* the instruction after the one under way */
    uintptr_t locals;        /* where its variables start */
    uintptr_t stack_pointer; /* below any that it has allocated since */
    uint64_t registers[];
};

struct emulator {
    const struct guest *guest;
    const struct bytecode *bytecode;
    uint64_t *constants;

    uint8_t *frames, *stack; /* of `room_bytes` each; the first grows upwards */
    size_t room_bytes;
    struct activation *frame; /* the innermost, or NULL */
    /* pgasim's own code has called the program, and holds state that the frames do not show. */
    int unseen_callers;

    struct mapping heap; /* which stays readable after shmem_finalize, as it does natively */
    struct text scratch; /* for printf and scanf */
};

static inline struct emulator *emulator_of(const struct guest *guest)
{
    return guest->copy->handle;
}

static inline struct emulator *running_emulator(void)
{
    return emulator_of(running_strand->guest);
}

/* ---- emulator.c ---- */

/* Calls what a function pointer of the program's points to, with three arguments at most. */
uint64_t emulator_call(struct emulator *emulator, uint64_t function, uint64_t first,
                       uint64_t second, uint64_t third);
/* The same for anything but main. */
uint64_t emulator_call_back(uint64_t function, uint64_t first, uint64_t second);

/* ---- arithmetic.c ---- */

/* The rarer operations that only make a number from x and y. */
uint64_t arithmetic_apply(const struct bytecode_op *instruction, uint64_t x, uint64_t y);

static inline int64_t sign_extend(uint64_t word, int bits)
{
    return (int64_t)(word << (64 - bits)) >> (64 - bits);
}

/* ---- stack.c ---- */

/* What the hooks know the frame's present instruction by. */
const void *frame_pc(const struct emulator *emulator, const struct activation *frame);

/* ---- faults.c ---- */

/* Ends the job as that signal would. */
_Noreturn void fault(int signal, uintptr_t address);
/* The memory at a pointer of the program's. It crashes unless the PE may use all of it. */
void *memory_at(uint64_t word, size_t size_bytes, bool writes);

#endif
