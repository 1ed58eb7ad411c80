/* The critical path as a virtual table. It is in no file, so traces of any release have it. */
#include "traces/critical.h"
#include "traces/virtual_table.h"

static int64_t count_steps(void *context)
{
    struct trace *trace = context;
    size_t count = critical_path_of(trace)->count;
    return trace->problem->status == STATUS_OK ? (int64_t)count : -1;
}

static void give_value(void *trace, size_t row, int column, sqlite3_context *result)
{
    const struct path_step *step = &critical_path_of(trace)->items[row];
    const int64_t numbers[] = {step->start_ns, step->end_ns, step->end_ns - step->start_ns,
                               step->pe,       step->end_pe, step->op,
                               step->line,     step->file};
    if ((size_t)column >= COUNT_OF(numbers))
        sqlite3_result_text(result, critical_path_cause(step).text, -1, SQLITE_TRANSIENT);
    else if (numbers[column] >= 0)
        sqlite3_result_int64(result, numbers[column]);
}

void critical_path_offer(struct trace *trace)
{
    static const struct virtual_table table = {
        "critical_path",
        "CREATE TABLE x (start_ns INTEGER, end_ns INTEGER, ns INTEGER, pe INTEGER, end_pe INTEGER,"
        " op INTEGER, line INTEGER, file INTEGER, cause TEXT)",
        count_steps, give_value};
    if (!trace->offers_critical_path)
        virtual_table_offer(trace->database, &table, trace);
    trace->offers_critical_path = true;
}
