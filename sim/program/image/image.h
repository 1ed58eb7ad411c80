/* A linked program, read once for all its PEs. Offsets count from where a copy of it is loaded. */
#ifndef SIM_PROGRAM_IMAGE_IMAGE_H
#define SIM_PROGRAM_IMAGE_IMAGE_H

#include "sim/program/image/declarations.h"
#include "sim/program/image/elf.h"
#include "sim/program/image/lines.h"
#include "sim/program/image/scopes.h"
#include "traces/support/problem.h"
#include "traces/support/text.h"

struct image_range {
    uint64_t offset, size_bytes;
};

static inline bool span_holds(struct image_range span, uint64_t offset)
{
    return offset - span.offset < span.size_bytes;
}

/* A global, a static or a static local. */
struct variable {
    struct image_range span;
    char *name;
    const struct data_type *type; /* or NULL */
};

/* A word that must be made to point to something outside the program. */
struct import {
    uint64_t offset, addend;
    const char *name;
    bool is_function;
};

/* Starts as {0}, and then gets its first two fields. */
struct image {
    struct text file;
    bool (*is_provided)(const char *name); /* by pgasim, so the loader need not find it */

    size_t loaded_bytes; /* the part of the file that a loader needs, as opposed to a debugger */
    uint64_t main_offset;

    struct image_range code;
    struct image_range statics;  /* the static segment: constants, and then `writable` */
    struct image_range writable; /* `initialized`, and then zeroes */
    struct image_range initialized;
    struct image_range guard; /* after the statics, to stop a program that runs off their end */
    struct image_range constructors, destructors;
    const Elf64_Phdr *thread_locals; /* or NULL */

    ARRAY(struct variable) variables; /* by offset */
    ARRAY(struct import) imports;
    ARRAY(uint64_t) empty_loops; /* which now trap; see processor_trap_empty_loop */
    struct lines lines;
    struct declarations declarations;
    struct scopes scopes;
    struct bytecode *bytecode;        /* only for the playground's emulator */
    bool is_from_clang, is_optimized; /* any part of it */
};

/* `name` is for messages; see lines_read for `first_file`. The image must be freed either way. */
bool image_read(struct image *image, const char *name, int first_file, struct problem *problem);
void image_free(struct image *image);
void bytecode_free(struct bytecode *bytecode);
/* Of its code and data. */
uint64_t image_digest(const struct image *image);

/* Whether it imports a name that matches a shell pattern. */
bool image_imports(const struct image *image, const char *pattern);
/* NULL if no variable holds that offset. */
const struct variable *image_variable_at(const struct image *image, uint64_t offset);

#endif
