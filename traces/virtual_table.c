#include "traces/virtual_table.h"

#include "traces/support/alloc.h"

struct offered_table {
    sqlite3_vtab base;
    const struct virtual_table *table;
    void *context;
};

struct table_scan {
    sqlite3_vtab_cursor base;
    size_t row, count;
};

static int connect_table(sqlite3 *database, void *offered, int count, const char *const *words,
                         sqlite3_vtab **made, char **error)
{
    (void)count, (void)words, (void)error;
    const struct offered_table *model = offered;
    int result = sqlite3_declare_vtab(database, model->table->declaration);
    if (result == SQLITE_OK)
        *made = memcpy(alloc_zeroed(1, sizeof *model), model, sizeof *model);
    return result;
}

static int disconnect_table(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

static int plan_scan(sqlite3_vtab *table, sqlite3_index_info *plan)
{
    (void)table, (void)plan;
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **cursor)
{
    const struct offered_table *offered = (struct offered_table *)base;
    int64_t count = offered->table->count_rows(offered->context);
    if (count < 0)
        return SQLITE_CORRUPT;
    struct table_scan *scan = alloc_zeroed(1, sizeof *scan);
    scan->count = (size_t)count;
    *cursor = &scan->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    free(cursor);
    return SQLITE_OK;
}

static struct table_scan *scan_of(sqlite3_vtab_cursor *cursor)
{
    return (struct table_scan *)cursor;
}

static int start_scan(sqlite3_vtab_cursor *cursor, int plan, const char *plan_name, int count,
                      sqlite3_value **values)
{
    (void)plan, (void)plan_name, (void)count, (void)values;
    scan_of(cursor)->row = 0;
    return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *cursor)
{
    scan_of(cursor)->row++;
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *cursor)
{
    return scan_of(cursor)->row >= scan_of(cursor)->count;
}

static int give_column(sqlite3_vtab_cursor *cursor, sqlite3_context *result, int column)
{
    const struct offered_table *offered = (struct offered_table *)cursor->pVtab;
    offered->table->give_value(offered->context, scan_of(cursor)->row, column, result);
    return SQLITE_OK;
}

static int give_row_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *id)
{
    *id = (sqlite3_int64)scan_of(cursor)->row + 1;
    return SQLITE_OK;
}

int virtual_table_offer(sqlite3 *database, const struct virtual_table *table, void *context)
{
    static const sqlite3_module module = {.xConnect = connect_table,
                                          .xDisconnect = disconnect_table,
                                          .xBestIndex = plan_scan,
                                          .xOpen = open_cursor,
                                          .xClose = close_cursor,
                                          .xFilter = start_scan,
                                          .xNext = advance,
                                          .xEof = is_at_end,
                                          .xColumn = give_column,
                                          .xRowid = give_row_id};
    struct offered_table *offered = alloc_zeroed(1, sizeof *offered);
    *offered = (struct offered_table){.table = table, .context = context};
    return sqlite3_create_module_v2(database, table->name, &module, offered, free);
}
