#include "sim/program/image/scopes.h"

#include "model/arithmetic.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

static uint64_t start_of(Dwarf_Die *scope)
{
    uint64_t lowest = UINT64_MAX;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(scope, at, &base, &start, &end)) > 0;)
        lowest = smaller(lowest, start);
    return lowest;
}

/* One that is declared above the scope's first code has been jumped over, as in a `switch`. */
static void add_local(struct scopes *scopes, Dwarf_Die *unit, Dwarf_Die *variable, uint64_t start)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *location;
    Dwarf_Die type;
    Dwarf_Word size_bytes;
    size_t length;
    int line, first_line;
    if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &attribute), &location, &length) ==
            0 &&
        length == 1 && location->atom == DW_OP_fbreg &&
        dwarf_formref_die(dwarf_attr(variable, DW_AT_type, &attribute), &type) &&
        dwarf_aggregate_size(&type, &size_bytes) == 0 && dwarf_decl_line(variable, &line) == 0 &&
        dwarf_lineno(dwarf_getsrc_die(unit, start), &first_line) == 0 && line >= first_line)
        *ARRAY_PUSH(scopes->locals) =
            (struct fresh_local){start, (int64_t)location->number, size_bytes};
}

static void read_children(struct scopes *scopes, Dwarf_Die *unit, Dwarf_Die *parent)
{
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block)
            read_children(scopes, unit, &child);
        else if (tag == DW_TAG_variable && dwarf_tag(parent) == DW_TAG_lexical_block)
            add_local(scopes, unit, &child, start_of(parent));
    }
}

static int compare_locals(const void *one, const void *other)
{
    const struct fresh_local *a = one, *b = other;
    return ORDER_OF(a->scope_start, b->scope_start);
}

/* Otherwise a declaration may have no code, and a loop after it would seem to start its scope. */
static bool declares_in_code(Dwarf_Die *unit)
{
    Dwarf_Attribute attribute;
    const char *producer = dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &attribute));
    const char *level = producer ? strstr(producer, " -O") : NULL;
    return level && strncmp(level, " -O0", 4) == 0 && !strstr(level + 1, " -O") &&
           strstr(producer, "GNU C") && strstr(producer, "-ftrivial-auto-var-init=zero");
}

void scopes_read(struct scopes *scopes, struct Dwarf *dwarf)
{
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;)
        if (declares_in_code(&unit))
            read_children(scopes, &unit, &unit);
    ARRAY_SORT(scopes->locals, compare_locals);
}
