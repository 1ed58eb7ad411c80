/* Copies what is needed out of DWARF's tree of entries, so that nothing else need know libdw. */
#include "sim/program/image/declarations.h"

#include "model/arithmetic.h"
#include "sim/program/image/processor.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <search.h>
#include <stdlib.h>

struct entry_reader {
    struct declarations *declarations;
    void *types_read; /* a tree of struct read_type */
};

struct read_type {
    Dwarf_Off entry;
    const struct data_type *type;
};

#define FOR_EACH_CHILD(child, parent)                               \
    for (int missing = dwarf_child(parent, &(child)); missing == 0; \
         missing = dwarf_siblingof(&(child), &(child)))

/* 0 if there is none. */
static uint64_t number_in(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number) ? 0 : number;
}

/* ---- Types ---- */

static const struct data_type *type_of(struct entry_reader *reader, Dwarf_Die *owner);

static struct data_type *add_type(struct entry_reader *reader, struct data_type model)
{
    struct data_type *type = alloc_zeroed(1, sizeof *type);
    *type = model;
    return *ARRAY_PUSH(reader->declarations->types) = type;
}

/* A count of 0 stands for one that is not known. */
static const struct data_type *array_of(struct entry_reader *reader,
                                        const struct data_type *element, uint64_t count)
{
    if (!element)
        return NULL;
    return add_type(reader, (struct data_type){TYPE_ARRAY, NULL, count * element->size_bytes,
                                               .element = element});
}

/* The array that this dimension and those after it make. */
static const struct data_type *read_dimensions(struct entry_reader *reader, Dwarf_Die *dimension,
                                               const struct data_type *element)
{
    Dwarf_Die next;
    if (dwarf_siblingof(dimension, &next) == 0)
        element = read_dimensions(reader, &next, element);
    Dwarf_Attribute attribute;
    Dwarf_Word last;
    bool has_last = !dwarf_formudata(dwarf_attr(dimension, DW_AT_upper_bound, &attribute), &last);
    return array_of(reader, element, has_last ? last + 1 : number_in(dimension, DW_AT_count));
}

static void read_members(struct entry_reader *reader, Dwarf_Die *entry, struct data_type *type)
{
    Dwarf_Die member;
    FOR_EACH_CHILD (member, entry) {
        bool is_plain =
            dwarf_tag(&member) == DW_TAG_member && !dwarf_hasattr(&member, DW_AT_bit_size);
        const struct data_type *part = is_plain ? type_of(reader, &member) : NULL;
        const char *name = dwarf_diename(&member);
        if (part)
            *ARRAY_PUSH(type->members) =
                (struct type_member){alloc_string(name ? name : ""),
                                     number_in(&member, DW_AT_data_member_location), part};
    }
}

static enum type_kind kind_of(Dwarf_Die *entry)
{
    if (dwarf_tag(entry) == DW_TAG_pointer_type)
        return TYPE_POINTER;
    if (dwarf_tag(entry) == DW_TAG_structure_type)
        return TYPE_STRUCT;
    switch (number_in(entry, DW_AT_encoding)) {
    case DW_ATE_signed:
    case DW_ATE_signed_char:
        return TYPE_SIGNED;
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char:
    case DW_ATE_boolean:
        return TYPE_UNSIGNED;
    case DW_ATE_float:
        return TYPE_FLOAT;
    default:
        return dwarf_tag(entry) == DW_TAG_enumeration_type ? TYPE_SIGNED : TYPE_OPAQUE;
    }
}

/* A struct may point to itself, so a type is known before its parts are read. */
static void read_type(struct entry_reader *reader, Dwarf_Die *entry, struct read_type *known)
{
    Dwarf_Die dimension;
    if (dwarf_tag(entry) == DW_TAG_array_type && dwarf_child(entry, &dimension) == 0) {
        known->type = read_dimensions(reader, &dimension, type_of(reader, entry));
        return;
    }
    const char *name = dwarf_diename(entry);
    struct data_type *type =
        add_type(reader, (struct data_type){kind_of(entry), name ? alloc_string(name) : NULL,
                                            .size_bytes = number_in(entry, DW_AT_byte_size)});
    known->type = type;
    if (type->kind == TYPE_STRUCT)
        read_members(reader, entry, type);
    if (type->kind == TYPE_POINTER) {
        type->size_bytes = sizeof(void *);
        type->element = array_of(reader, type_of(reader, entry), 0);
    }
}

static int compare_entries(const void *one, const void *other)
{
    const struct read_type *a = one, *b = other;
    return ORDER_OF(a->entry, b->entry);
}

/* Without typedefs and qualifiers. False for void. */
static bool find_type(Dwarf_Die *owner, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(owner, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

static const struct data_type *type_of(struct entry_reader *reader, Dwarf_Die *owner)
{
    Dwarf_Die entry;
    if (!find_type(owner, &entry))
        return NULL;
    struct read_type *fresh = alloc_zeroed(1, sizeof *fresh);
    fresh->entry = dwarf_dieoffset(&entry);
    struct read_type *known =
        *(struct read_type **)alloc_checked(tsearch(fresh, &reader->types_read, compare_entries));
    if (known == fresh)
        read_type(reader, &entry, known);
    else
        free(fresh);
    return known->type;
}

/* ---- Variables ---- */

/* The one operation that gives a place. Its `atom` is 0 if that takes more. */
static Dwarf_Op place_in(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute, address;
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_getlocation(dwarf_attr(entry, name, &attribute), &operations, &count) || count != 1)
        return (Dwarf_Op){0};
    Dwarf_Op place = *operations;
    if (place.atom == DW_OP_addrx && !dwarf_getlocation_attr(&attribute, operations, &address) &&
        !dwarf_formaddr(&address, &place.number))
        place.atom = DW_OP_addr;
    return place;
}

static void add_declaration(struct entry_reader *reader, struct declaration declaration)
{
    declaration.name = alloc_string(declaration.name);
    *ARRAY_PUSH(reader->declarations->list) = declaration;
}

static void read_variable(struct entry_reader *reader, Dwarf_Die *entry, Dwarf_Die *scope,
                          enum variable_base frame)
{
    Dwarf_Op place = place_in(entry, DW_AT_location);
    struct declaration found = {.name = (char *)dwarf_diename(entry),
                                .type = type_of(reader, entry),
                                .line = (int)number_in(entry, DW_AT_decl_line),
                                .offset = (int64_t)place.number};
    if (!found.name || !found.type)
        return;
    if (place.atom == DW_OP_addr) {
        found.base = BASE_IMAGE;
        add_declaration(reader, found);
    } else if (dwarf_tag(scope) != DW_TAG_compile_unit && type_holds_pointers(found.type)) {
        found.base = place.atom == DW_OP_fbreg ? frame : BASE_UNKNOWN;
        found.line *= dwarf_tag(entry) == DW_TAG_variable;
        Dwarf_Addr base;
        for (ptrdiff_t at = 0;
             (at = dwarf_ranges(scope, at, &base, &found.code_start, &found.code_end)) > 0;)
            add_declaration(reader, found);
    }
}

static enum variable_base frame_of(Dwarf_Die *function)
{
    int operation = place_in(function, DW_AT_frame_base).atom;
    if (operation == DW_OP_call_frame_cfa)
        return BASE_CALLER_STACK;
    return operation == DW_OP_reg0 + PROCESSOR_FRAME_POINTER ? BASE_FRAME_POINTER : BASE_UNKNOWN;
}

static bool has_aggregate_type(Dwarf_Die *owner)
{
    Dwarf_Die type;
    return find_type(owner, &type) &&
           (dwarf_tag(&type) == DW_TAG_structure_type || dwarf_tag(&type) == DW_TAG_union_type);
}

static void read_scope(struct entry_reader *reader, Dwarf_Die *scope, enum variable_base frame)
{
    Dwarf_Die entry;
    FOR_EACH_CHILD (entry, scope) {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_formal_parameter)
            reader->declarations->passes_structs |= has_aggregate_type(&entry);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            read_variable(reader, &entry, scope, frame);
        else if (tag == DW_TAG_subprogram)
            read_scope(reader, &entry, frame_of(&entry));
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
            read_scope(reader, &entry, frame);
    }
}

void declarations_read(struct declarations *declarations, struct Dwarf *dwarf)
{
    struct entry_reader reader = {declarations, NULL};
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;)
        read_scope(&reader, &unit, BASE_UNKNOWN);
    tdestroy(reader.types_read, free);
}
