/*
 * Where rows go: a new database, filled by a thread of its own. The simulation fills one batch
 * while the thread stores the others, and waits if it gets too far ahead, so memory stays flat.
 */
#ifndef TRACES_WRITER_SINK_H
#define TRACES_WRITER_SINK_H

#include "model/arithmetic.h"
#include "traces/support/problem.h"
#include "traces/writer/batch.h"

struct sink;

/* With a NULL path the database is a nameless temporary file. Messages call it `name`. */
struct sink *sink_open(const char *path, const char *name, uint64_t max_bytes,
                       struct problem *problem);

/* Only before the first row. */
void sink_change_schema(struct sink *sink, const char *sql);

void sink_add(struct sink *sink, enum trace_table table, const struct cell *row, size_t columns);
#define SINK_ADD(sink, table, ...)                     \
    do {                                               \
        const struct cell added[] = {__VA_ARGS__};     \
        sink_add(sink, table, added, COUNT_OF(added)); \
    } while (0)

/* Changes the symbol of a call whose row may have gone in already. */
void sink_rename_op(struct sink *sink, uint64_t op, const char *symbol);

/* Once a write has failed, further rows are dropped. */
bool sink_has_failed(const struct sink *sink);

/* Ends the sink, and marks the database as a whole trace. NULL, with a problem, if it is not. */
sqlite3 *sink_finish(struct sink *sink, struct problem *problem);
void sink_discard(struct sink *sink);

#endif
