/* SQL that a user wrote, and the stock queries that save writing it. */
#ifndef TRACES_QUERY_H
#define TRACES_QUERY_H

#include "traces/reader.h"

struct stock_query {
    const char *name, *question, *sql;
};

/* Ends with an entry whose name is NULL. */
extern const struct stock_query stock_queries[];

/*
 * Prepares one statement, for the caller to finalize. NULL, with a problem, unless it only reads:
 * it can change neither the trace nor any other file.
 */
sqlite3_stmt *query_prepare(struct trace *trace, const char *sql, struct problem *problem);
/* Moves to the next row. False at the end, or with a problem. */
bool query_step(struct trace *trace, sqlite3_stmt *statement, struct problem *problem);

#endif
