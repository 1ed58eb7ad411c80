/*
 * What must be known about the processor that runs a program, above all to prove that a loop
 * repeats for ever. x86-64, arm64 and the playground's emulator are described. Elsewhere nothing is
 * proved, and such a loop runs into the step limit.
 */
#ifndef SIM_PROGRAM_IMAGE_PROCESSOR_H
#define SIM_PROGRAM_IMAGE_PROCESSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct _Unwind_Context; /* NOLINT(bugprone-reserved-identifier) */

/* DWARF's number for the frame pointer, and the length of a direct call. */
#if defined(__x86_64__)
#define PROCESSOR_FRAME_POINTER 6
#define PROCESSOR_CALL_BYTES 5
#elif defined(__aarch64__)
#define PROCESSOR_FRAME_POINTER 29
#define PROCESSOR_CALL_BYTES 4
#elif defined(PGASIM_EMULATED)
#define PROCESSOR_FRAME_POINTER (-1)
#define PROCESSOR_CALL_BYTES 1
#else
#define PROCESSOR_FRAME_POINTER (-1)
#define PROCESSOR_CALL_BYTES 0
#endif

#define PROCESSOR_POINTER_BYTES ((size_t)8)
#define HIGHEST_HOST_POINTER ((uint64_t)1 << 48)

/*
 * For the function in which they are written: where the program called it, the program's stack
 * pointer then, and an address just below all of the program's locals.
 */
#ifdef PGASIM_EMULATED
const void *processor_pc(void);
uintptr_t processor_frame(void);
uintptr_t processor_stack_end(void);
#define CALLER_PC processor_pc()
#define CALLER_FRAME processor_frame()
#define STACK_END processor_stack_end()
#else
#define CALLER_PC __builtin_return_address(0)
#define CALLER_FRAME ((uintptr_t)__builtin_dwarf_cfa())
#define STACK_END ((uintptr_t)__builtin_frame_address(0))
#endif

/*
 * For the C library, as it uses the program's memory: the first crashes where the hardware would,
 * and the second stores a pointer as the program holds it.
 */
#ifdef PGASIM_EMULATED
void processor_check_access(const void *pointer, uint64_t size_bytes, bool writes);
void processor_store_pointer(void *place, const void *pointer);
#else
#define processor_check_access(pointer, size_bytes, writes) ((void)0)
#define processor_store_pointer(place, pointer) (*(place) = (pointer))
#endif

/* Whether a word is like the program's pointers, and whether there is any memory at such a one. */
bool processor_may_point(uint64_t word);
bool processor_is_mapped(uint64_t word);

/*
 * The start of the first call from `code` on whose target is that of the call that returns to
 * `after_call`, which is the last to be tried. NULL if there is none.
 */
const void *processor_find_like_call(const uint8_t *code, const uint8_t *after_call);

/* If this instruction jumps to itself, where no hook can see it, makes it raise SIGILL instead. */
bool processor_trap_empty_loop(uint8_t *code, size_t size_bytes);

/* A hash of the registers that a frame keeps across its calls. */
uint64_t processor_hash_registers(struct _Unwind_Context *frame);

/* The address of a function that adds one to processor_counted_calls, and goes on as `function`. */
uintptr_t processor_count_calls_to(uintptr_t function);
extern uint64_t processor_counted_calls;

/* Whether the two functions above have been able to do what they say. */
bool processor_can_prove(void);

#endif
