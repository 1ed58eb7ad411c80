/* A C program's types, as far as they are needed to name a piece of memory and show its value. */
#ifndef TRACES_TYPES_H
#define TRACES_TYPES_H

#include "model/finding.h"
#include "traces/support/alloc.h"
#include "traces/support/text.h"

#define TYPE_KINDS(X)            \
    X(TYPE_OPAQUE, "opaque")     \
    X(TYPE_SIGNED, "signed")     \
    X(TYPE_UNSIGNED, "unsigned") \
    X(TYPE_FLOAT, "float")       \
    X(TYPE_POINTER, "pointer")   \
    X(TYPE_ARRAY, "array")       \
    X(TYPE_STRUCT, "struct")

enum type_kind {
    TYPE_KINDS(AS_CONSTANT) TYPE_KIND_COUNT
};

extern const char *const type_kind_names[TYPE_KIND_COUNT];

struct type_member {
    char *name; /* "" for an anonymous struct */
    uint64_t offset;
    const struct data_type *type;
};

/* A union is opaque, since nothing says which of its members is meant. */
struct data_type {
    enum type_kind kind;
    char *name;                        /* or NULL */
    uint64_t size_bytes;               /* 0 for an array that goes on to the end of its object */
    const struct data_type *element;   /* of an array; of a pointer, an endless array, or NULL */
    ARRAY(struct type_member) members; /* without bit-fields */
};

void type_free(struct data_type *type);

/* Some bytes of an object. The type is NULL if it is unknown. */
struct typed_range {
    const struct data_type *type;
    uint64_t offset, size_bytes;
};

/* Adds what follows the object's name, such as "[2][1].mass" or "[8..15]". */
void type_add_path(struct text *text, struct typed_range range);

/* An allocated block that has room for only one element is that element, and no array. */
const struct data_type *type_of_object(const struct data_type *type, uint64_t size_bytes);

/* The type must be a number or a pointer, of 1 to 8 bytes. */
void type_add_number(struct text *text, const struct data_type *type, uint64_t bits);

/* "1.5" or "{1, 2}". False, adding nothing, unless the range is whole numbers of 8 bytes at most.
 */
bool type_add_value(struct text *text, struct typed_range range, uint64_t bits);

#endif
