/* What a program's debugging information says of its variables: their names, types and places. */
#ifndef SIM_PROGRAM_IMAGE_DECLARATIONS_H
#define SIM_PROGRAM_IMAGE_DECLARATIONS_H

#include "traces/types.h"

struct Dwarf;

/* What a variable's offset counts from. */
enum variable_base {
    BASE_UNKNOWN, /* it is in a register, say */
    BASE_IMAGE,
    BASE_CALLER_STACK, /* the stack pointer before the function was called */
    BASE_FRAME_POINTER,
    BASE_REGISTERS /* of a frame of the emulator */
};

/* A static variable, or a local one that holds a pointer. */
struct declaration {
    char *name;
    const struct data_type *type;
    int line;
    enum variable_base base;
    int64_t offset;
    uint64_t code_start, code_end; /* a stretch of the code that can see a local */
};

/* Starts as {0}. */
struct declarations {
    ARRAY(struct declaration) list;
    ARRAY(struct data_type *) types;
    bool passes_structs; /* some function takes or returns a struct or a union by value */
};

/* What cannot be read is left out. */
void declarations_read(struct declarations *declarations, struct Dwarf *dwarf);

static inline bool declaration_is_seen_at(const struct declaration *local, uint64_t code)
{
    return local->code_start <= code && code < local->code_end;
}

bool type_holds_pointers(const struct data_type *type);

#endif
