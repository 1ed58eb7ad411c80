/* Rows that wait in memory, and their insertion into SQLite. */
#ifndef TRACES_WRITER_BATCH_H
#define TRACES_WRITER_BATCH_H

#include "model/finding.h"
#include "traces/support/alloc.h"
#include "traces/writer/cell.h"

#include <sqlite3.h>

#define TRACE_TABLES(X)                                 \
    X(TABLE_RUN, "run")                                 \
    X(TABLE_SOURCES, "sources")                         \
    X(TABLE_PES, "pes")                                 \
    X(TABLE_SEGMENTS, "segments")                       \
    X(TABLE_OBJECTS, "objects")                         \
    X(TABLE_TYPES, "types")                             \
    X(TABLE_TYPE_MEMBERS, "type_members")               \
    X(TABLE_OBJECT_TYPES, "object_types")               \
    X(TABLE_MERGED_STORES, "merged_stores")             \
    X(TABLE_OPS, "ops")                                 \
    X(TABLE_MESSAGES, "messages")                       \
    X(TABLE_MESSAGE_FIELDS, "message_fields")           \
    X(TABLE_KEYS, "keys")                               \
    X(TABLE_RULES, "rules")                             \
    X(TABLE_TRANSITIONS, "transitions")                 \
    X(TABLE_WAITS, "waits")                             \
    X(TABLE_STORES, "stores")                           \
    X(TABLE_MARKS, "marks")                             \
    X(TABLE_FAULTS, "faults")                           \
    X(TABLE_NOTES, "notes")                             \
    X(TABLE_OUTPUT, "output")                           \
    X(TABLE_OBSERVATIONS, "observations")               \
    X(TABLE_FINDINGS, "findings")                       \
    X(TABLE_BLOCKED, "blocked")                         \
    X(TABLE_LONG_ROWS, "long_rows")                     \
    /* Only some traces have these: see folds.h. */     \
    X(TABLE_KEY_PATTERNS, "key_patterns")               \
    X(TABLE_KEY_RUNS, "key_runs")                       \
    X(TABLE_TRANSITION_PATTERNS, "transition_patterns") \
    X(TABLE_TRANSITION_RUNS, "transition_runs")

enum trace_table {
    TRACE_TABLES(AS_CONSTANT) TABLE_COUNT
};

extern const char *const trace_table_names[TABLE_COUNT];

struct batch_rows {
    struct cell *cells;
    size_t columns, count, capacity; /* the last two count cells */
};

/* Starts as {0}. */
struct batch {
    struct batch_rows tables[TABLE_COUNT];
    ARRAY(char *) copies; /* of text and blobs */
    size_t size_bytes;
};

/* Copies a row, with any text or blob in it. */
void batch_add(struct batch *batch, enum trace_table table, const struct cell *row, size_t columns);
/* Empties it, and keeps its room. */
void batch_clear(struct batch *batch);
void batch_free(struct batch *batch);

/* Starts as {0}, and must not move once it is open. */
struct inserter {
    sqlite3 *database;
    sqlite3_stmt *statements[TABLE_COUNT];
    const struct batch_rows *rows; /* being inserted */
};

/* These two return an SQLite result code. */
int inserter_open(struct inserter *inserter, sqlite3 *database);
int inserter_insert(struct inserter *inserter, const struct batch *batch);
void inserter_close(struct inserter *inserter);

#endif
