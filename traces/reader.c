#include "traces/reader.h"

#include "traces/format.h"
#include "traces/support/file.h"
#include "traces/types.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool check_state(const char *path, struct problem *problem)
{
    const char *ending = path_ending(path), *why = "is not a pgasim trace";
    switch (trace_state_of(path)) {
    case TRACE_WHOLE:
        return true;
    case TRACE_UNREADABLE:
        return problem_set(problem, STATUS_BAD_INPUT, "cannot read '%s': %s", path,
                           strerror(errno));
    case TRACE_EMPTY:
        why = "is empty, not a pgasim trace";
        break;
    case TRACE_FOREIGN:
        if (strcmp(ending, ".scn") == 0 || strcmp(ending, ".c") == 0)
            why = "is not a pgasim trace; `pgasim run` makes one from it";
        break;
    case TRACE_TRUNCATED:
        why = "is a truncated trace; copy or record it again";
        break;
    case TRACE_NEWER:
        why = "is a trace of a newer format version than pgasim " PGASIM_VERSION " can read";
        break;
    }
    return problem_set(problem, STATUS_BAD_INPUT, "'%s' %s", path, why);
}

bool trace_damaged(struct trace *trace, const char *why)
{
    return problem_set(trace->problem, STATUS_BAD_INPUT, "the trace '%s' is damaged: %s",
                       trace->path, why);
}

static void note_error(struct trace *trace)
{
    int code = sqlite3_errcode(trace->database);
    if (code == SQLITE_NOMEM || code == SQLITE_IOERR || code == SQLITE_FULL ||
        code == SQLITE_CANTOPEN)
        problem_set(trace->problem, STATUS_ENVIRONMENT, "cannot read '%s': %s", trace->path,
                    sqlite3_errmsg(trace->database));
    else
        trace_damaged(trace, sqlite3_errmsg(trace->database));
}

struct trace *trace_adopt(sqlite3 *database, const char *path, struct problem *problem)
{
    struct trace *trace = alloc_zeroed(1, sizeof *trace);
    *trace = (struct trace){.database = database, .path = path, .problem = problem};
    return trace;
}

/* Format 1 lacks these tables. Its readers see them empty, and the file stays as it is. */
static const char added_in_format_2[] =
    "CREATE TEMP TABLE types (id, kind, name, bytes, element);"
    "CREATE TEMP TABLE type_members (struct, position, name, offset, type);"
    "CREATE TEMP TABLE object_types (object, type);"
    "CREATE TEMP TABLE merged_stores (seq, count)";

struct trace *trace_open(const char *path, struct problem *problem)
{
    if (!check_state(path, problem))
        return NULL;
    struct trace *trace = trace_adopt(NULL, path, problem);
    if (trace_connect(path, SQLITE_OPEN_READONLY, &trace->database) != SQLITE_OK ||
        sqlite3_exec(trace->database,
                     "PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON;"
                     "PRAGMA temp_store = MEMORY",
                     NULL, NULL, NULL) != SQLITE_OK)
        note_error(trace);
    if (TRACE_INTEGER(trace, "PRAGMA user_version") == 1 &&
        sqlite3_exec(trace->database, added_in_format_2, NULL, NULL, NULL) != SQLITE_OK)
        note_error(trace);
    if (TRACE_INTEGER(trace, "SELECT count(*) FROM run WHERE key = 'status'") != 1)
        trace_damaged(trace, "it does not say how its run ended");
    if (problem->status == STATUS_OK)
        return trace;
    trace_close(trace);
    return NULL;
}

bool trace_close(struct trace *trace)
{
    if (!trace)
        return false;
    bool ok = trace->problem->status == STATUS_OK;
    sqlite3_stmt *statement;
    while (trace->database && (statement = sqlite3_next_stmt(trace->database, NULL)))
        sqlite3_finalize(statement);
    sqlite3_close(trace->database);
    ARRAY_FREE_WITH(trace->types, type_free);
    ARRAY_FREE_WITH(trace->kept, free);
    free(trace);
    return ok;
}

void *trace_keep(struct trace *trace, void *block)
{
    return *ARRAY_PUSH(trace->kept) = block;
}

/* Names are looked up once for each event shown, and preparing costs far more than running. */
static sqlite3_stmt *take_idle(struct trace *trace, const char *sql)
{
    for (size_t i = 0; i < TRACE_IDLE_STATEMENTS; i++) {
        sqlite3_stmt *statement = trace->idle[i];
        if (statement && strcmp(sqlite3_sql(statement), sql) == 0) {
            trace->idle[i] = NULL;
            return statement;
        }
    }
    return NULL;
}

static void keep_idle(struct trace *trace, sqlite3_stmt *statement)
{
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    for (size_t i = 0; statement && i < TRACE_IDLE_STATEMENTS; i++) {
        sqlite3_stmt *older = trace->idle[i];
        trace->idle[i] = statement;
        statement = older;
    }
    sqlite3_finalize(statement);
}

struct rows trace_select(struct trace *trace, const char *sql, const int64_t *parameters, int count)
{
    struct rows rows = {.trace = trace};
    if (trace->problem->status != STATUS_OK)
        return rows;
    rows.statement = take_idle(trace, sql);
    if (!rows.statement &&
        sqlite3_prepare_v2(trace->database, sql, -1, &rows.statement, NULL) != SQLITE_OK)
        note_error(trace);
    for (int i = 0; rows.statement && i < count; i++)
        sqlite3_bind_int64(rows.statement, i + 1, parameters[i]);
    return rows;
}

int64_t rows_single(struct rows rows)
{
    int64_t value = rows_next(&rows) ? rows_integer(&rows, 0) : -1;
    rows_close(&rows);
    return value;
}

bool rows_next(struct rows *rows)
{
    if (!rows->statement)
        return false;
    int result = sqlite3_step(rows->statement);
    if (result == SQLITE_ROW)
        return true;
    if (result != SQLITE_DONE)
        note_error(rows->trace);
    rows_close(rows);
    return false;
}

void rows_close(struct rows *rows)
{
    if (rows->statement)
        keep_idle(rows->trace, rows->statement);
    rows->statement = NULL;
}

bool rows_is_null(const struct rows *rows, int column)
{
    return sqlite3_column_type(rows->statement, column) == SQLITE_NULL;
}

int64_t rows_integer(const struct rows *rows, int column)
{
    return rows_is_null(rows, column) ? -1 : sqlite3_column_int64(rows->statement, column);
}

const char *rows_text(const struct rows *rows, int column)
{
    const unsigned char *text = sqlite3_column_text(rows->statement, column);
    return text ? (const char *)text : "";
}

const char *trace_run_text(struct trace *trace, const char *key)
{
    struct rows rows = TRACE_SELECT(trace, "SELECT value FROM run WHERE key = ?");
    if (rows.statement)
        sqlite3_bind_text(rows.statement, 1, key, -1, SQLITE_STATIC);
    char *value = alloc_string(rows_next(&rows) ? rows_text(&rows, 0) : "");
    rows_close(&rows);
    return trace_keep(trace, value);
}
