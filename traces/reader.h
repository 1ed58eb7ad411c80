/*
 * Reading a trace; schema.sql says what is in it. The first error goes into the problem that the
 * trace was opened with, and every later query gives no rows. So read on, and check once at the
 * end.
 *
 *     struct rows rows = TRACE_SELECT(trace, "SELECT id, kind FROM ops WHERE pe = ?", pe);
 *     while (rows_next(&rows))
 *         use(rows_integer(&rows, 0), rows_text(&rows, 1));
 */
#ifndef TRACES_READER_H
#define TRACES_READER_H

#include "traces/support/alloc.h"
#include "traces/support/problem.h"
#include "traces/support/text.h"

#include <sqlite3.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TRACE_IDLE_STATEMENTS = 16
};

struct trace {
    sqlite3 *database;
    const char *path;
    struct problem *problem;
    sqlite3_stmt *idle[TRACE_IDLE_STATEMENTS]; /* closed, and kept for reuse; the newest first */
    ARRAY(void *) kept;                        /* see trace_keep */
    ARRAY(struct data_type *) types;           /* see stored_types.h */
    struct critical_path *critical_path;       /* once it has been found; see critical.h */
    bool offers_critical_path;
};

/*
 * Opens it read-only. NULL, with a problem, for a missing, foreign, truncated or newer file. The
 * path and the problem must outlive the trace.
 */
struct trace *trace_open(const char *path, struct problem *problem);
/* Makes a trace of a database that the writer still has open. */
struct trace *trace_adopt(sqlite3 *database, const char *path, struct problem *problem);
/* Also ends any rows that are still open. Returns whether all went well. NULL is allowed. */
bool trace_close(struct trace *trace);
/* Records that the trace holds something impossible. Returns false. */
bool trace_damaged(struct trace *trace, const char *why);

/* Takes over a block from malloc, such as a string, until the trace is closed. Returns it. */
void *trace_keep(struct trace *trace, void *block);
/* A string that lasts as long: some SQL or a heading, but nothing that each of many rows needs. */
#define TRACE_FORMAT(trace, ...) ((const char *)trace_keep(trace, string_format(__VA_ARGS__)))

struct rows {
    struct trace *trace;
    sqlite3_stmt *statement; /* NULL after the last row */
};

/* Arguments after the SQL are integers, for its parameters ?, ?1, ?2, ... */
#define TRACE_SELECT(trace, sql, ...) trace_select(trace, sql, TRACE_PARAMETERS(0, __VA_ARGS__))
#define TRACE_PARAMETERS(...) \
    (const int64_t[]){__VA_ARGS__} + 1, sizeof(int64_t[]){__VA_ARGS__} / sizeof(int64_t) - 1
/* The first column of the first row; -1 if it is NULL or there is no row. */
#define TRACE_INTEGER(trace, sql, ...) rows_single(TRACE_SELECT(trace, sql, __VA_ARGS__))

struct rows trace_select(struct trace *trace, const char *sql, const int64_t *parameters,
                         int count);
int64_t rows_single(struct rows rows);

/* Moves to the next row, and closes the rows after the last. */
bool rows_next(struct rows *rows);
/* For leaving early. Closing twice is harmless. */
void rows_close(struct rows *rows);

bool rows_is_null(const struct rows *rows, int column);
/* -1 for NULL, like NONE in model/event.h. */
int64_t rows_integer(const struct rows *rows, int column);
/* "" for NULL. It lasts until the next row. */
const char *rows_text(const struct rows *rows, int column);

/* A value of the `run` table, such as "title", kept by the trace; "" if there is none. */
const char *trace_run_text(struct trace *trace, const char *key);

#endif
