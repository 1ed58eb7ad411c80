#include "traces/writer/sink.h"

#include "traces/format.h"
#include "traces/platform/conveyor.h"
#include "traces/support/embedded.h"
#include "traces/support/text.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    BATCH_COUNT = 4,
    BATCH_BYTES = 512 * 1024,
    PAGE_BYTES = 8192
};

struct sink {
    const char *name;
    uint64_t max_bytes;
    struct batch batches[BATCH_COUNT];
    size_t filling;
    struct conveyor *conveyor;
    atomic_bool failed;
    struct text corrections; /* SQL, for when all rows are in */

    /* The conveyor's own, while it runs. */
    sqlite3 *database;
    struct inserter inserter;
    struct problem problem;
};

static const char *describe_failure(sqlite3 *database, int result)
{
    int error = 0;
    if (result == SQLITE_FULL)
        return strerror(ENOSPC);
    if (result == SQLITE_CANTOPEN)
        error = sqlite3_system_errno(database);
    if (result == SQLITE_IOERR)
        sqlite3_file_control(database, "main", SQLITE_FCNTL_LAST_ERRNO, &error);
    return error ? strerror(error) : sqlite3_errmsg(database);
}

static bool check(struct sink *sink, int result)
{
    if (result != SQLITE_OK) {
        problem_set(&sink->problem, STATUS_ENVIRONMENT, "cannot write '%s': %s", sink->name,
                    describe_failure(sink->database, result));
        sink->failed = true;
    }
    return !sink->failed;
}

static bool execute(struct sink *sink, const char *sql)
{
    return !sink->failed && check(sink, sqlite3_exec(sink->database, sql, NULL, NULL, NULL));
}

static bool set_pragma(struct sink *sink, const char *name, int value)
{
    return execute(sink, format_phrase("PRAGMA %s = %d", name, value).text);
}

static int check_page_count(void *context, int count, char **values, char **names)
{
    (void)count, (void)names;
    struct sink *sink = context;
    if (strtoull(values[0], NULL, 10) * PAGE_BYTES > sink->max_bytes) {
        problem_set(&sink->problem, STATUS_ENVIRONMENT,
                    "the trace grew past its limit of %s; raise max-trace-size, or use --no-trace",
                    format_size(sink->max_bytes).text);
        sink->failed = true;
    }
    return 0;
}

static void store_batch(void *context, size_t slot)
{
    struct sink *sink = context;
    if (!sink->failed && check(sink, inserter_insert(&sink->inserter, &sink->batches[slot])))
        sqlite3_exec(sink->database, "PRAGMA page_count", check_page_count, sink, NULL);
    batch_clear(&sink->batches[slot]);
}

/* Nobody sees the file before it is whole, so it needs no journal. */
static bool create_database(struct sink *sink, const char *path)
{
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    return check(sink, trace_connect(path, flags, &sink->database)) &&
           set_pragma(sink, "page_size", PAGE_BYTES) &&
           execute(sink, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN") &&
           execute(sink, embedded_find("traces/schema.sql")->text) &&
           check(sink, inserter_open(&sink->inserter, sink->database));
}

/* Returns the database if all went well, and otherwise closes it. */
static sqlite3 *sink_free(struct sink *sink, struct problem *problem)
{
    sqlite3 *database = sink->database;
    inserter_close(&sink->inserter);
    if (sink->problem.status != STATUS_OK)
        problem_set(problem, sink->problem.status, "%s", sink->problem.message);
    if (sink->failed || sink->problem.status != STATUS_OK) {
        sqlite3_close(database);
        database = NULL;
    }
    for (size_t i = 0; i < BATCH_COUNT; i++)
        batch_free(&sink->batches[i]);
    text_free(&sink->corrections);
    free(sink);
    return database;
}

struct sink *sink_open(const char *path, const char *name, uint64_t max_bytes,
                       struct problem *problem)
{
    struct sink *sink = alloc_zeroed(1, sizeof *sink);
    sink->name = name;
    sink->max_bytes = max_bytes;
    if (create_database(sink, path))
        sink->conveyor = conveyor_start(BATCH_COUNT, store_batch, sink, &sink->problem);
    if (sink->conveyor)
        return sink;
    sink_free(sink, problem);
    return NULL;
}

void sink_change_schema(struct sink *sink, const char *sql)
{
    execute(sink, sql);
}

void sink_add(struct sink *sink, enum trace_table table, const struct cell *row, size_t columns)
{
    struct batch *batch = &sink->batches[sink->filling];
    batch_add(batch, table, row, columns);
    if (batch->size_bytes >= BATCH_BYTES)
        sink->filling = conveyor_pass(sink->conveyor);
}

void sink_rename_op(struct sink *sink, uint64_t op, const char *symbol)
{
    char *sql =
        sqlite3_mprintf("UPDATE ops SET symbol = %Q WHERE id = %lld;", symbol, (long long)op);
    text_add(&sink->corrections, alloc_checked(sql));
    sqlite3_free(sql);
}

bool sink_has_failed(const struct sink *sink)
{
    return sink->failed;
}

sqlite3 *sink_finish(struct sink *sink, struct problem *problem)
{
    if (sink->batches[sink->filling].size_bytes > 0)
        conveyor_pass(sink->conveyor);
    conveyor_stop(sink->conveyor);
    execute(sink, text_string(&sink->corrections));
    /* The id comes last, so what a killed run leaves behind does not pass for a trace. */
    if (set_pragma(sink, "user_version", TRACE_FORMAT_VERSION) && execute(sink, "COMMIT"))
        set_pragma(sink, "application_id", TRACE_APPLICATION_ID);
    return sink_free(sink, problem);
}

void sink_discard(struct sink *sink)
{
    struct problem ignored = {0};
    sink->failed = true;
    conveyor_stop(sink->conveyor);
    sink_free(sink, &ignored);
}
