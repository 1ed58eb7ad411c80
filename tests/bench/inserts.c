/* inserts FILE ROWS: bare SQLite inserts of nine columns, 50 rows a statement, with no journal. */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COLUMNS = 9,
    ROWS_PER_STATEMENT = 50
};

static int insert_rows(sqlite3 *database, long rows)
{
    sqlite3_str *sql = sqlite3_str_new(database);
    sqlite3_str_appendall(sql, "INSERT INTO t VALUES ");
    for (int row = 0; row < ROWS_PER_STATEMENT; row++)
        sqlite3_str_appendf(sql, "%s(?,?,?,?,?,?,?,?,?)", row > 0 ? "," : "");
    sqlite3_stmt *insert = NULL;
    int status = sqlite3_prepare_v2(database, sqlite3_str_value(sql), -1, &insert, NULL);
    for (long first = 0; status == SQLITE_OK && first < rows; first += ROWS_PER_STATEMENT) {
        for (int i = 0; i < ROWS_PER_STATEMENT * COLUMNS; i++)
            sqlite3_bind_int64(insert, i + 1, first + i / COLUMNS);
        sqlite3_step(insert);
        status = sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    sqlite3_free(sqlite3_str_finish(sql));
    return status;
}

int main(int argc, char **argv)
{
    sqlite3 *database = NULL;
    if (argc != 3)
        return 2;
    remove(argv[1]);
    int failed = sqlite3_open(argv[1], &database) ||
                 sqlite3_exec(database,
                              "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
                              "CREATE TABLE t (id INTEGER PRIMARY KEY, a, b, c, d, e, f, g, h)",
                              NULL, NULL, NULL) ||
                 insert_rows(database, strtol(argv[2], NULL, 10)) ||
                 sqlite3_exec(database, "COMMIT", NULL, NULL, NULL);
    if (failed)
        fprintf(stderr, "inserts: %s\n", sqlite3_errmsg(database));
    sqlite3_close(database);
    return failed;
}
