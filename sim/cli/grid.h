/* Printing the rows of a query. */
#ifndef SIM_CLI_GRID_H
#define SIM_CLI_GRID_H

#include "traces/query.h"

enum grid_format {
    GRID_TABLE,
    GRID_CSV,
    GRID_JSON
};

/* Steps the statement to its end, or until stdout has closed. Blobs are shown in hexadecimal. */
void grid_print(struct trace *trace, sqlite3_stmt *statement, enum grid_format format,
                struct problem *problem);

#endif
