#include "viz/narration/chronicle.h"

#include "traces/support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool word_among(const char *word, const char *list)
{
    size_t length = strlen(word);
    while (*list) {
        size_t span = strcspn(list, " ");
        if (span == length && memcmp(list, word, length) == 0)
            return true;
        list += span + (list[span] == ' ');
    }
    return false;
}

static const char *keep(struct chronicle *chronicle, const char *string)
{
    return *string ? trace_keep(chronicle->trace, alloc_string(string)) : "";
}

/* Messages and keys tell the usual path. They leave untold a step in place, and a failure. */
#define DETOURS                                                         \
    "(SELECT t.*, action FROM window_transitions AS t CROSS JOIN rules" \
    " USING (machine, from_state, event, to_state)"                     \
    " WHERE t.from_state = t.to_state OR t.event LIKE '%fail%' OR t.event LIKE '%timeout%')"

struct chronicle_loader {
    struct chronicle *chronicle;
    const struct chronicle_scope *scope;
    const char *of_call;  /* an SQL condition on a row's `op` */
    const char *messages; /* one on a message */
    const char *waits, *calls;
};

/* `columns` starts with a comma. */
static struct rows select_rows(const struct chronicle_loader *loader, const char *columns,
                               const char *table, const char *condition)
{
    struct trace *trace = loader->chronicle->trace;
    return TRACE_SELECT(trace,
                        TRACE_FORMAT(trace, "SELECT %s FROM %s WHERE %s LIMIT %zu", columns + 1,
                                     table, condition, loader->scope->max_rows));
}

static void note_last_row(const struct chronicle_loader *loader, size_t count, int64_t seq)
{
    if (count == loader->scope->max_rows && seq < loader->chronicle->last_seq)
        loader->chronicle->last_seq = seq;
}

#define SELECT_COLUMN(name) "," #name
#define SELECT_EXPRESSION(name, sql) "," sql
#define SELECT_KIND(name, type) "," #name
#define READ_NUMBER(name) row->name = rows_integer(&rows, column++);
#define READ_EXPRESSION(name, sql) READ_NUMBER(name)
#define READ_TEXT(name) row->name = keep(loader->chronicle, rows_text(&rows, column++));
#define READ_KIND(name, type)                           \
    row->name = ROWS_KIND(&rows, column, type##_names); \
    READ_TEXT(name##_word)

/* Defines load_ARRAY(loader, table, condition), which appends the matching rows to that array. */
#define DEFINE_LOADER(array, type, COLUMNS)                                                       \
    static void load_##array(const struct chronicle_loader *loader, const char *table,            \
                             const char *condition)                                               \
    {                                                                                             \
        struct rows rows = select_rows(                                                           \
            loader, COLUMNS(SELECT_COLUMN, SELECT_COLUMN, SELECT_KIND, SELECT_EXPRESSION), table, \
            condition);                                                                           \
        for (size_t count = 1; rows_next(&rows); count++) {                                       \
            struct type *row = memset(ARRAY_PUSH(loader->chronicle->array), 0, sizeof *row);      \
            int column = 0;                                                                       \
            COLUMNS(READ_NUMBER, READ_TEXT, READ_KIND, READ_EXPRESSION)                           \
            note_last_row(loader, count, row->seq);                                               \
        }                                                                                         \
    }

CHRONICLE_ARRAYS(DEFINE_LOADER)

/* Every row starts with its id. */
#define FIND_ROW(array, id) ARRAY_FIND(array, &(id), compare_first_numbers)

const struct call_row *chronicle_call(const struct chronicle *chronicle, int64_t id)
{
    return FIND_ROW(chronicle->calls, id);
}

const struct message_row *chronicle_message(const struct chronicle *chronicle, int64_t id)
{
    return FIND_ROW(chronicle->messages, id);
}

size_t chronicle_messages_before(const struct chronicle *chronicle, int64_t seq)
{
    size_t i;
    BISECT(i, chronicle->messages.count, chronicle->messages.items[i].seq < seq);
    return i;
}

int64_t chronicle_base(const struct chronicle *chronicle, int64_t pe, int64_t segment)
{
    return TRACE_INTEGER(chronicle->trace, "SELECT base FROM segments WHERE pe = ? AND segment = ?",
                         pe, segment);
}

uint64_t chronicle_elapsed_ns(const struct chronicle *chronicle, int64_t from_ns, int64_t to_ns)
{
    if (to_ns < 0)
        to_ns = chronicle->end_ns;
    return from_ns >= 0 && to_ns > from_ns ? (uint64_t)(to_ns - from_ns) : 0;
}

/* One call depends on its own rows, on what its target does, and on the writes around it. */
static void choose_rows_of_call(struct chronicle_loader *loader)
{
    int64_t op = loader->scope->op;
    struct trace *trace = loader->chronicle->trace;
    int64_t pe = TRACE_INTEGER(trace, "SELECT pe FROM ops WHERE id = ?", op);
    int64_t peer = TRACE_INTEGER(trace, "SELECT peer FROM ops WHERE id = ?", op);
    loader->of_call = TRACE_FORMAT(trace, "op = %" PRId64, op);
    loader->calls = TRACE_FORMAT(trace, "id = %" PRId64, op);
    loader->waits = TRACE_FORMAT(trace, "op = %" PRId64, op);
    loader->messages =
        TRACE_FORMAT(trace,
                     "op = %" PRId64 " OR (src = %" PRId64 " AND channel != 'runtime'"
                     " AND (handled_ns IS NULL OR handled_ns > delivered_ns))",
                     op, pe);
    if (peer < 0)
        return;
    loader->calls = TRACE_FORMAT(trace, "%s OR pe = %" PRId64, loader->calls, peer);
    loader->waits = TRACE_FORMAT(trace, "%s OR pe = %" PRId64, loader->waits, peer);
    loader->messages = TRACE_FORMAT(
        trace, "%s OR (dst = %" PRId64 " AND kind IN ('put', 'atomic'))", loader->messages, peer);
}

static const char *sql_chosen(const struct selection *selection, const char *one_pe,
                              const char *other_pe)
{
    struct trace *trace = selection->trace;
    return TRACE_FORMAT(trace, "(%s OR %s) AND %s", sql_among(trace, one_pe, &selection->pes),
                        sql_among(trace, other_pe, &selection->pes), sql_unfolded(selection, "op"));
}

static void choose_rows_of_run(struct chronicle_loader *loader)
{
    const struct selection *selection = &loader->scope->selection;
    loader->calls = sql_among(selection->trace, "pe", &selection->pes);
    loader->of_call = loader->waits = sql_chosen(selection, "pe", "pe");
    loader->messages = sql_chosen(selection, "src", "dst");
}

/* A put's message outlives its call, which may so lie before the window. */
static void load_earlier_calls(struct chronicle_loader *loader)
{
    struct chronicle *chronicle = loader->chronicle;
    struct text condition = {0};
    text_add(&condition, "id IN (0");
    FOR_EACH (const struct message_row, message, chronicle->messages)
        if (message->seq <= chronicle->last_seq && !chronicle_call(chronicle, message->op))
            text_format(&condition, ",%" PRId64, message->op);
    text_add(&condition, ")");
    load_calls(loader, "ops", condition.bytes);
    text_free(&condition);
    ARRAY_SORT(chronicle->calls, compare_first_numbers);
}

static void link_rows(struct chronicle *chronicle)
{
    for (size_t i = chronicle->messages.count; i-- > 0;) {
        struct message_row *message = &chronicle->messages.items[i];
        struct call_row *call = FIND_ROW(chronicle->calls, message->op);
        if (call) {
            message->next = call->messages;
            call->messages = message;
        }
    }
    for (size_t i = chronicle->waits.count; i-- > 0;) {
        struct wait_row *wait = &chronicle->waits.items[i];
        struct call_row *call = FIND_ROW(chronicle->calls, wait->op);
        if (call) {
            wait->next = call->waits;
            call->waits = wait;
        }
    }
    FOR_EACH (const struct fault_row, fault, chronicle->faults) {
        struct message_row *message = FIND_ROW(chronicle->messages, fault->message);
        if (message)
            message->fault = fault;
    }
}

void chronicle_load(struct chronicle *chronicle, const struct chronicle_scope *scope)
{
    struct trace *trace = scope->selection.trace;
    *chronicle = (struct chronicle){.trace = trace, .last_seq = INT64_MAX};
    chronicle->end_ns = TRACE_INTEGER(trace, "SELECT value FROM run WHERE key = 'time_ns'");
    trace_set_window(trace, scope->selection.window);

    struct chronicle_loader loader = {.chronicle = chronicle, .scope = scope};
    if (scope->op) {
        choose_rows_of_call(&loader);
    } else {
        choose_rows_of_run(&loader);
        load_notes(&loader, "window_notes", loader.calls);
        load_output(&loader, "window_output", loader.calls);
        load_observations(&loader, "window_observations", loader.calls);
    }
    load_calls(&loader, "window_ops", loader.calls);
    load_messages(&loader, "window_messages", loader.messages);
    load_waits(&loader, "window_waits", loader.waits);
    load_keys(&loader, "window_keys", loader.of_call);
    load_detours(&loader, DETOURS, loader.of_call);
    load_stores(&loader, "window_stores", loader.of_call);
    load_marks(&loader, "window_marks", loader.of_call);
    load_faults(&loader, "window_faults", "1");
    load_findings(&loader, scope->op ? "findings" : "window_findings",
                  scope->op ? loader.of_call : "1");
    load_earlier_calls(&loader);
    link_rows(chronicle);
}

void chronicle_free(struct chronicle *chronicle)
{
#define FREE_ARRAY(array, type, COLUMNS) free(chronicle->array.items);
    CHRONICLE_ARRAYS(FREE_ARRAY)
}
