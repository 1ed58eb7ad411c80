#include "viz/names.h"

#include "model/arithmetic.h"
#include "traces/imported.h"
#include "traces/kinds.h"
#include "traces/stored_types.h"
#include "traces/support/file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORD_BYTES = 8
};

#define HUGE_NUMBER ((int64_t)1 << 48)
#define OPERAND_OFFSET \
    "address - (SELECT base FROM segments WHERE pe = o.pe AND segment = o.segment)"
#define IS_C_PROGRAM "EXISTS (SELECT 1 FROM sources WHERE path LIKE '%.c')"

const char *name_run(struct trace *trace)
{
    const char *title = trace_run_text(trace, "title");
    return trace_keep(trace,
                      string_printable(*title ? title : path_name(trace_run_text(trace, "file"))));
}

bool run_was_interrupted(struct trace *trace)
{
    return TRACE_INTEGER(trace, "SELECT value = 'interrupted' FROM run WHERE key = 'status'") == 1;
}

const char *name_settings(struct trace *trace)
{
    static const struct {
        const char *key, *unremarkable;
    } settings[] = {{"machine", "ideal"}, {"transport", ""},          {"single-copy", "emulated"},
                    {"exchange", ""},     {"protocol", "classic"},    {"progress", "manual"},
                    {"latency", ""},      {"bandwidth", "unlimited"}, {"jitter", "0"},
                    {"flaw", "none"}};
    int64_t pe_count = TRACE_INTEGER(trace, "SELECT count(*) FROM pes");
    bool one_node = TRACE_INTEGER(trace, "SELECT max(node) = 0 FROM pes") == 1;
    struct text text = {0};
    text_format(&text, "%" PRId64 " PE%s", pe_count,
                pe_count == 1 ? "" : (one_node ? "s on one node" : "s"));
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *key = settings[i].key;
        if (one_node && strcmp(key, "latency") == 0)
            key = "node-latency";
        const char *value = trace_run_text(trace, key);
        if (*value && strcmp(value, settings[i].unremarkable) != 0) {
            text_format(&text, ", %s ", key);
            text_add_printable(&text, value);
        }
    }
    if (trace_is_imported(trace))
        text_add(&text, "; from a real run's log: order, but no times");
    else if (run_was_interrupted(trace))
        text_add(&text, "; the run was interrupted");
    return trace_keep(trace, text.bytes);
}

void name_segment(struct text *text, struct trace *trace, int64_t pe, int64_t segment)
{
    struct rows rows = TRACE_SELECT(
        trace,
        "SELECT kind, segment > 1 AND kind = (SELECT kind FROM segments"
        " WHERE pe = ?1 AND segment = ?2 - 1) FROM segments WHERE pe = ?1 AND segment = ?2",
        pe, segment);
    if (!rows_next(&rows)) {
        text_format(text, "segment %" PRId64, segment);
        return;
    }
    text_add_printable(text, rows_text(&rows, 0));
    if (rows_integer(&rows, 1) == 1)
        text_format(text, " %" PRId64, segment);
    rows_close(&rows);
}

static void add_position(struct text *text, int64_t offset, int64_t size_bytes, bool in_words)
{
    if (!in_words && offset > 0)
        text_format(text, "+%" PRId64, offset);
    else if (in_words && size_bytes > WORD_BYTES)
        text_format(text, "[%" PRId64 "..%" PRIu64 "]", offset / WORD_BYTES,
                    ((uint64_t)offset + (uint64_t)size_bytes - 1) / WORD_BYTES);
    else if (in_words)
        text_format(text, "[%" PRId64 "]", offset / WORD_BYTES);
}

enum {
    OBJECT_NAME,
    OBJECT_OFFSET,
    OBJECT_IN_WORDS,
    OBJECT_TYPE
};

static struct rows select_object(struct trace *trace, struct memory_range stretch)
{
    return TRACE_SELECT(
        trace,
        "SELECT name, ?2 - offset, bytes > 8 AND NOT " IS_C_PROGRAM ","
        " (SELECT type FROM object_types WHERE object = id)"
        " FROM objects WHERE segment = ?1 AND ?2 BETWEEN offset AND offset + bytes - 1"
        " AND ?3 BETWEEN created_ns AND coalesce(freed_ns, ?3) AND name <> ''",
        stretch.segment, stretch.offset, stretch.time_ns);
}

static struct typed_range range_in(const struct rows *object, struct memory_range stretch)
{
    return (struct typed_range){trace_type(object->trace, rows_integer(object, OBJECT_TYPE)),
                                (uint64_t)rows_integer(object, OBJECT_OFFSET),
                                (uint64_t)stretch.size_bytes};
}

bool name_memory(struct text *text, struct trace *trace, struct memory_range stretch)
{
    struct rows rows = select_object(trace, stretch);
    if (!rows_next(&rows))
        return false;
    text_add_printable(text, rows_text(&rows, OBJECT_NAME));
    struct typed_range range = range_in(&rows, stretch);
    if (range.type)
        type_add_path(text, range);
    else
        add_position(text, rows_integer(&rows, OBJECT_OFFSET), stretch.size_bytes,
                     rows_integer(&rows, OBJECT_IN_WORDS) == 1);
    rows_close(&rows);
    return true;
}

static bool add_typed_value(struct text *text, struct trace *trace, struct memory_range stretch,
                            int64_t bits)
{
    struct rows rows = select_object(trace, stretch);
    bool is_named =
        rows_next(&rows) && type_add_value(text, range_in(&rows, stretch), (uint64_t)bits);
    rows_close(&rows);
    return is_named;
}

/* What the name of its C function says of a value, or else its size. */
static struct data_type guess_type(const char *function, bool is_c, int64_t bits,
                                   int64_t size_bytes)
{
    bool is_unsigned = strstr(function, "_uint") || strstr(function, "_ulong") ||
                       strstr(function, "_ushort") || strstr(function, "_uchar");
    bool is_integer = strstr(function, "_long") || strstr(function, "_int") || !is_c;
    if ((strstr(function, "_double_") && size_bytes == sizeof(double)) ||
        (strstr(function, "_float_") && size_bytes == sizeof(float)))
        return (struct data_type){TYPE_FLOAT, .size_bytes = size_bytes};
    if (is_unsigned && size_bytes > 0 && size_bytes <= WORD_BYTES)
        return (struct data_type){TYPE_UNSIGNED, .size_bytes = size_bytes};
    if (size_bytes == 1 || size_bytes == 2 || size_bytes == 4)
        return (struct data_type){TYPE_SIGNED, .size_bytes = size_bytes};
    bool is_bits = !is_integer && (bits > HUGE_NUMBER || bits < -HUGE_NUMBER);
    return (struct data_type){is_bits ? TYPE_POINTER : TYPE_SIGNED, .size_bytes = WORD_BYTES};
}

void name_stored_value(struct text *text, struct trace *trace, int64_t op, int64_t bits,
                       struct memory_range stretch)
{
    if (add_typed_value(text, trace, stretch, bits))
        return;
    struct rows rows =
        TRACE_SELECT(trace, "SELECT (SELECT detail FROM ops WHERE id = ?), " IS_C_PROGRAM, op);
    while (rows_next(&rows)) {
        struct data_type type =
            guess_type(rows_text(&rows, 0), rows_integer(&rows, 1) != 0, bits, stretch.size_bytes);
        type_add_number(text, &type, (uint64_t)bits);
    }
}

void name_value(struct text *text, struct trace *trace, int64_t op, int64_t bits,
                int64_t size_bytes)
{
    struct rows rows = TRACE_SELECT(
        trace, "SELECT segment, " OPERAND_OFFSET ", start_ns FROM ops o WHERE id = ?", op);
    struct memory_range operand = {-1, -1, size_bytes, 0};
    if (rows_next(&rows))
        operand = (struct memory_range){rows_integer(&rows, 0), rows_integer(&rows, 1), size_bytes,
                                        rows_integer(&rows, 2)};
    rows_close(&rows);
    name_stored_value(text, trace, op, bits, operand);
}

/* "fetch_add", also from shmem_int_atomic_fetch_add; "fadd" from shmem_int_fadd. */
static const char *atomic_operation(const char *detail)
{
    const char *modern = strstr(detail, "_atomic_");
    if (modern)
        return modern + strlen("_atomic_");
    return string_starts_with(detail, "shmem_") ? strrchr(detail, '_') + 1 : detail;
}

bool call_is_strided(const char *function)
{
    return strstr(function, "_iput") || strstr(function, "_iget") || strstr(function, "_ibput") ||
           strstr(function, "_ibget");
}

void name_call(struct text *text, struct trace *trace, int64_t op)
{
    enum {
        KIND,
        DETAIL,
        SYMBOL,
        PEER,
        SEGMENT,
        OFFSET,
        BYTES,
        START,
        SENT,
        CONTEXT
    };
    struct rows rows =
        TRACE_SELECT(trace,
                     "SELECT kind, detail, symbol, peer,"
                     " segment, " OPERAND_OFFSET ","
                     " bytes, start_ns, iif(kind LIKE 'put%' AND bytes <= 8, value, NULL), context"
                     " FROM ops o WHERE id = ?",
                     op);
    if (!rows_next(&rows))
        return;
    /* The trace has no strides, so such a call is named by where it starts. */
    bool is_strided = call_is_strided(rows_text(&rows, DETAIL));
    text_add(text, is_strided ? "strided " : "");
    text_add_printable(text, rows_text(&rows, KIND));
    if (ROWS_KIND(&rows, KIND, call_kind_names) == CALL_ATOMIC && *rows_text(&rows, DETAIL)) {
        text_add(text, " ");
        text_add_printable(text, atomic_operation(rows_text(&rows, DETAIL)));
    }
    if (*rows_text(&rows, SYMBOL) || !rows_is_null(&rows, PEER))
        text_add(text, " ");
    struct memory_range operand = {rows_integer(&rows, SEGMENT), rows_integer(&rows, OFFSET),
                                   is_strided ? 1 : rows_integer(&rows, BYTES),
                                   rows_integer(&rows, START)};
    if (rows_is_null(&rows, PEER) || !name_memory(text, trace, operand))
        text_add_printable(text, rows_text(&rows, SYMBOL));
    if (!rows_is_null(&rows, PEER))
        text_format(text, "@%" PRId64, rows_integer(&rows, PEER));
    if (!rows_is_null(&rows, SENT) && !is_strided) {
        text_add(text, " = ");
        name_value(text, trace, op, rows_integer(&rows, SENT), operand.size_bytes);
    }
    if (rows_integer(&rows, CONTEXT) > 0)
        text_format(text, " via context %" PRId64, rows_integer(&rows, CONTEXT));
    rows_close(&rows);
}
