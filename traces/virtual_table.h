/* Rows in memory, which SQL can read from first to last as if they were a table. */
#ifndef TRACES_VIRTUAL_TABLE_H
#define TRACES_VIRTUAL_TABLE_H

#include <sqlite3.h>
#include <stddef.h>
#include <stdint.h>

struct virtual_table {
    const char *name, *declaration; /* the second is a CREATE TABLE */
    /* Asked whenever a statement starts to read. Negative if the rows are damaged. */
    int64_t (*count_rows)(void *context);
    /* Gives the value by sqlite3_result_*, or nothing for NULL. */
    void (*give_value)(void *context, size_t row, int column, sqlite3_context *result);
};

/* Returns an SQLite result code. */
int virtual_table_offer(sqlite3 *database, const struct virtual_table *table, void *context);

#endif
