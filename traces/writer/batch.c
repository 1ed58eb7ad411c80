/*
 * SQLite sees a batch as a virtual table, so one INSERT ... SELECT stores all of a table's rows.
 * That costs a quarter less than binding each value to a statement of many rows.
 */
#include "traces/writer/batch.h"

#include "traces/support/text.h"
#include "traces/virtual_table.h"

#include <stdlib.h>

const char *const trace_table_names[TABLE_COUNT] = {TRACE_TABLES(AS_NAME)};

static const char *keep_copy(struct batch *batch, const struct cell *cell)
{
    char *copy = alloc_resize(NULL, cell->size_bytes, 1);
    memcpy(copy, cell->bytes, cell->size_bytes);
    batch->size_bytes += cell->size_bytes;
    return *ARRAY_PUSH(batch->copies) = copy;
}

void batch_add(struct batch *batch, enum trace_table table, const struct cell *row, size_t columns)
{
    struct batch_rows *rows = &batch->tables[table];
    if (rows->count + columns > rows->capacity) {
        rows->capacity = (rows->count + columns) * 2;
        rows->cells = alloc_resize(rows->cells, rows->capacity, sizeof *rows->cells);
    }
    struct cell *cells = memcpy(rows->cells + rows->count, row, columns * sizeof *row);
    for (size_t i = 0; i < columns; i++)
        if (cells[i].type >= CELL_TEXT)
            cells[i].bytes = keep_copy(batch, &cells[i]);
    rows->columns = columns;
    rows->count += columns;
    batch->size_bytes += columns * sizeof *row;
}

void batch_clear(struct batch *batch)
{
    for (size_t table = 0; table < TABLE_COUNT; table++)
        batch->tables[table].count = 0;
    while (batch->copies.count > 0)
        free(batch->copies.items[--batch->copies.count]);
    batch->size_bytes = 0;
}

void batch_free(struct batch *batch)
{
    batch_clear(batch);
    for (size_t table = 0; table < TABLE_COUNT; table++)
        free(batch->tables[table].cells);
    free(batch->copies.items);
}

/* ---- The virtual table ---- */

static int64_t count_rows(void *inserter)
{
    const struct batch_rows *rows = ((struct inserter *)inserter)->rows;
    return (int64_t)(rows->count / rows->columns);
}

static void give_value(void *inserter, size_t row, int column, sqlite3_context *result)
{
    const struct batch_rows *rows = ((struct inserter *)inserter)->rows;
    const struct cell *cell = &rows->cells[row * rows->columns + (size_t)column];
    if (cell->type == CELL_INTEGER)
        sqlite3_result_int64(result, cell->integer);
    else if (cell->type == CELL_NAME)
        sqlite3_result_text(result, cell->bytes, -1, SQLITE_STATIC);
    else if (cell->type == CELL_TEXT)
        sqlite3_result_text(result, cell->bytes, (int)cell->size_bytes, SQLITE_STATIC);
    else if (cell->type == CELL_BLOB)
        sqlite3_result_blob(result, cell->bytes, (int)cell->size_bytes, SQLITE_STATIC);
}

int inserter_open(struct inserter *inserter, sqlite3 *database)
{
    static const struct virtual_table table = {
        "batch",
        "CREATE TABLE batch (c0, c1, c2, c3, c4, c5, c6, c7, c8, c9, c10, c11, c12, c13, c14, c15,"
        " c16, c17, c18, c19, c20, c21, c22, c23)",
        count_rows, give_value};
    inserter->database = database;
    return virtual_table_offer(database, &table, inserter);
}

static int insert_rows(struct inserter *inserter, enum trace_table table)
{
    sqlite3_stmt **statement = &inserter->statements[table];
    if (!*statement) {
        /* OR FAIL, since being ready to undo half a statement would need a journal. */
        struct text sql = {0};
        text_format(&sql, "INSERT OR FAIL INTO %s SELECT ", trace_table_names[table]);
        for (size_t i = 0; i < inserter->rows->columns; i++)
            text_format(&sql, "%sc%zu", i > 0 ? ", " : "", i);
        text_add(&sql, " FROM batch");
        int result = sqlite3_prepare_v2(inserter->database, sql.bytes, -1, statement, NULL);
        text_free(&sql);
        if (result != SQLITE_OK)
            return result;
    }
    sqlite3_step(*statement);
    return sqlite3_reset(*statement);
}

int inserter_insert(struct inserter *inserter, const struct batch *batch)
{
    int result = SQLITE_OK;
    for (enum trace_table table = 0; table < TABLE_COUNT && result == SQLITE_OK; table++) {
        inserter->rows = &batch->tables[table];
        if (inserter->rows->count > 0)
            result = insert_rows(inserter, table);
    }
    return result;
}

void inserter_close(struct inserter *inserter)
{
    for (size_t table = 0; table < TABLE_COUNT; table++)
        sqlite3_finalize(inserter->statements[table]);
    if (inserter->database)
        sqlite3_create_module(inserter->database, "batch", NULL, NULL);
}
