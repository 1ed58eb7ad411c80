/* A type's parts have lower ids than it has, so not even a damaged trace can hold a cycle. */
#include "traces/stored_types.h"

#include "traces/kinds.h"

#include <string.h>

static const struct data_type *known_type(const struct trace *trace, int64_t id)
{
    return id >= 1 && (uint64_t)id <= trace->types.count ? trace->types.items[id - 1] : NULL;
}

static void read_members(struct trace *trace, struct data_type *type, int64_t id)
{
    struct rows rows = TRACE_SELECT(
        trace, "SELECT name, offset, type FROM type_members WHERE struct = ? ORDER BY position",
        id);
    while (rows_next(&rows)) {
        const struct data_type *part = known_type(trace, rows_integer(&rows, 2));
        if (part)
            *ARRAY_PUSH(type->members) = (struct type_member){
                alloc_string(rows_text(&rows, 0)), (uint64_t)rows_integer(&rows, 1), part};
    }
}

static void read_types(struct trace *trace)
{
    struct rows rows =
        TRACE_SELECT(trace, "SELECT id, kind, bytes, element FROM types ORDER BY id");
    while (rows_next(&rows)) {
        struct data_type *type = alloc_zeroed(1, sizeof *type);
        type->kind = ROWS_KIND(&rows, 1, type_kind_names) % TYPE_KIND_COUNT; /* or opaque */
        type->size_bytes = (uint64_t)rows_integer(&rows, 2);
        type->element = known_type(trace, rows_integer(&rows, 3));
        read_members(trace, type, rows_integer(&rows, 0));
        *ARRAY_PUSH(trace->types) = type;
    }
}

const struct data_type *trace_type(struct trace *trace, int64_t id)
{
    if (id >= 1 && trace->types.count == 0)
        read_types(trace);
    return known_type(trace, id);
}
