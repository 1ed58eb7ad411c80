/*
 * The rows of a part of a trace, in memory and linked to the calls that caused them. The fields
 * are the columns of traces/schema.sql. NULL is -1 in a number and "" in a text.
 */
#ifndef VIZ_NARRATION_CHRONICLE_H
#define VIZ_NARRATION_CHRONICLE_H

#include "traces/kinds.h"
#include "viz/selection.h"

/*
 * N is a number, T a text, and E a number that an SQL expression gives. K is a kind, which also
 * keeps its text, as NAME_word. `id` comes first.
 */
/* clang-format off */
#define CALL_COLUMNS(N, T, K, E)                                                                  \
    N(id) N(seq) N(end_seq) N(start_ns) N(end_ns) N(pe) N(thread) K(kind, call_kind) T(detail)    \
    T(symbol) N(peer) N(bytes) N(line) N(file) N(context) N(segment) N(address) N(remote_address) \
    K(key, lookup_outcome) N(value) E(has_value, "value IS NOT NULL")
#define MESSAGE_COLUMNS(N, T, K, E)                                                               \
    N(id) N(seq) N(op) K(kind, message_kind) N(src) N(dst) K(channel, channel) N(segment)         \
    N(bytes) N(sent_ns) N(delivered_ns) N(handled_ns) N(delivered_seq) N(handled_seq)             \
    E(has_payload, "kind LIKE 'rkey%' OR payload IS NOT NULL")
#define WAIT_COLUMNS(N, T, K, E)                                                                  \
    N(id) N(seq) N(end_seq) N(op) N(pe) N(thread) K(reason, wait_reason) N(peer) N(start_ns)      \
    N(end_ns) N(line) N(file)
#define KEY_COLUMNS(N, T, K, E)                                                                   \
    N(id) N(seq) N(time_ns) N(op) N(pe) N(peer) N(segment) N(transport) K(event, key_event)       \
    N(base) N(bytes) K(kind, mkey_kind) N(context)
#define TRANSITION_COLUMNS(N, T, K, E)                                                            \
    N(id) N(seq) N(time_ns) N(op) N(pe) N(peer) T(machine) T(from_state) T(event) T(action)
#define STORE_COLUMNS(N, T, K, E)                                                                 \
    N(id) N(seq) N(time_ns) N(op) N(pe) N(segment) N(offset) N(bytes) N(value) N(line) N(file)
#define MARK_COLUMNS(N, T, K, E) N(id) N(seq) N(time_ns) N(op) N(pe) K(kind, mark) N(peer) N(amount)
#define FAULT_COLUMNS(N, T, K, E)                                                                 \
    N(id) N(seq) N(time_ns) K(kind, fault_kind) N(pe) N(message) N(line)
#define REMARK_COLUMNS(N, T, K, E) N(id) N(seq) N(time_ns) N(pe) N(thread) T(text) N(line) N(file)
#define OBSERVATION_COLUMNS(N, T, K, E) N(id) N(seq) N(time_ns) N(pe) T(name) N(value)
#define FINDING_COLUMNS(N, T, K, E)                                                               \
    N(id) N(seq) N(time_ns) N(op) T(kind) N(pe) N(line) N(file) T(message)                        \
    E(is_bad_key, "kind = 'bad-key'")
/* clang-format on */

#define NUMBER_FIELD(name) int64_t name;
#define TEXT_FIELD(name) const char *name;
#define KIND_FIELD(name, type) \
    enum type name;            \
    const char *name##_word;
#define EXPRESSION_FIELD(name, sql) int64_t name;
#define FIELDS(COLUMNS) COLUMNS(NUMBER_FIELD, TEXT_FIELD, KIND_FIELD, EXPRESSION_FIELD)

struct call_row {
    FIELDS(CALL_COLUMNS)
    const struct message_row *messages; /* those it caused, in order */
    const struct wait_row *waits;
};
struct message_row {
    FIELDS(MESSAGE_COLUMNS)
    const struct message_row *next; /* of the same call */
    const struct fault_row *fault;  /* the last that struck it, or NULL */
};
struct wait_row {
    FIELDS(WAIT_COLUMNS)
    const struct wait_row *next; /* of the same call */
};
struct key_row {
    FIELDS(KEY_COLUMNS)
};
struct transition_row {
    FIELDS(TRANSITION_COLUMNS)
};
struct store_row {
    FIELDS(STORE_COLUMNS)
};
struct mark_row {
    FIELDS(MARK_COLUMNS)
};
struct fault_row {
    FIELDS(FAULT_COLUMNS)
};
struct remark_row {
    FIELDS(REMARK_COLUMNS)
};
struct observation_row {
    FIELDS(OBSERVATION_COLUMNS)
};
struct finding_row {
    FIELDS(FINDING_COLUMNS)
};

/* What a chronicle holds. Detours are the protocol's steps off its usual path. */
#define CHRONICLE_ARRAYS(X)                               \
    X(calls, call_row, CALL_COLUMNS)                      \
    X(messages, message_row, MESSAGE_COLUMNS)             \
    X(waits, wait_row, WAIT_COLUMNS)                      \
    X(keys, key_row, KEY_COLUMNS)                         \
    X(detours, transition_row, TRANSITION_COLUMNS)        \
    X(stores, store_row, STORE_COLUMNS)                   \
    X(marks, mark_row, MARK_COLUMNS)                      \
    X(faults, fault_row, FAULT_COLUMNS)                   \
    X(notes, remark_row, REMARK_COLUMNS)                  \
    X(output, remark_row, REMARK_COLUMNS)                 \
    X(observations, observation_row, OBSERVATION_COLUMNS) \
    X(findings, finding_row, FINDING_COLUMNS)
#define ARRAY_FIELD(array, type, COLUMNS) ARRAY(struct type) array; /* NOLINT(bugprone-macro-*) */

struct chronicle_scope {
    struct selection selection;
    int64_t op;      /* if not 0: only this call, and what bears on it */
    size_t max_rows; /* of each table */
};

struct chronicle {
    struct trace *trace;
    int64_t end_ns;   /* of the whole run */
    int64_t last_seq; /* what came later did not fit, but for findings; INT64_MAX if all did */

    CHRONICLE_ARRAYS(ARRAY_FIELD)
};

void chronicle_load(struct chronicle *chronicle, const struct chronicle_scope *scope);
void chronicle_free(struct chronicle *chronicle);

/* NULL if it is not among the rows. */
const struct call_row *chronicle_call(const struct chronicle *chronicle, int64_t id);
const struct message_row *chronicle_message(const struct chronicle *chronicle, int64_t id);

/* How many of the messages had been sent before an event. */
size_t chronicle_messages_before(const struct chronicle *chronicle, int64_t seq);

/* The base of a PE's segment, or -1 if it has no such segment. */
int64_t chronicle_base(const struct chronicle *chronicle, int64_t pe, int64_t segment);

/* The time from one moment to another. An end of -1, which never came, is the run's. */
uint64_t chronicle_elapsed_ns(const struct chronicle *chronicle, int64_t from_ns, int64_t to_ns);

/* Whether a word is one of a list, such as "put atomic". */
bool word_among(const char *word, const char *list);

#endif
