/* pgasim import: a real Open MPI job's log as a trace, checked against `classic`. */
#include "traces/import/import.h"

#include "sim/cli/outputs.h"
#include "sim/cli/recording.h"
#include "sim/cli/report.h"
#include "sim/cli/terminal.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_FINDINGS_SHOWN = 20
};

static struct phrase count_rows(struct trace *trace, const char *sql, const char *noun)
{
    return format_count((uint64_t)TRACE_INTEGER(trace, sql), noun);
}

static void print_findings(struct trace *trace, const char *log_path)
{
    struct rows rows = TRACE_SELECT(
        trace, "SELECT line, kind, message FROM findings ORDER BY id LIMIT ?", MAX_FINDINGS_SHOWN);
    while (rows_next(&rows))
        terminal_print(stderr, STYLE_BAD, "%s:%" PRId64 ": %s: %s\n", log_path,
                       rows_integer(&rows, 0), rows_text(&rows, 1), rows_text(&rows, 2));
    int64_t more = TRACE_INTEGER(trace, "SELECT count(*) FROM findings") - MAX_FINDINGS_SHOWN;
    if (more > 0)
        terminal_print(stderr, STYLE_PLAIN, "... and %" PRId64 " more, in the trace\n", more);
}

/* Where the log of a job that hung, crashed or was cut short leaves it. */
static void print_loose_ends(struct trace *trace)
{
    struct rows rows =
        TRACE_SELECT(trace, "SELECT count(*), min(pe) FROM pes WHERE pe NOT IN (SELECT pe FROM "
                            "keys WHERE event = 'deregister') HAVING count(*) > 0");
    while (rows_next(&rows))
        terminal_print(stderr, STYLE_WARNING,
                       "  the log ends early: it shows no shut-down of PE %" PRId64 "%s\n",
                       rows_integer(&rows, 1), rows_integer(&rows, 0) > 1 ? " and others" : "");
    rows = TRACE_SELECT(trace,
                        "SELECT pe, peer, to_state = 'waiting' AS waits, max(seq) FROM transitions "
                        "WHERE machine = 'requester' GROUP BY pe HAVING waits LIMIT ?",
                        MAX_FINDINGS_SHOWN);
    while (rows_next(&rows))
        terminal_print(stderr, STYLE_WARNING,
                       "  PE %" PRId64 " still waits for a key from PE %" PRId64 "\n",
                       rows_integer(&rows, 0), rows_integer(&rows, 1));
}

static void print_summary(struct trace *trace, const char *log_path)
{
    const char *exchange = trace_run_text(trace, "exchange");
    terminal_print(stderr, STYLE_BOLD, "%s: %s, exchange %s, %s\n", log_path,
                   count_rows(trace, "SELECT count(*) FROM pes", "PE").text,
                   *exchange ? exchange : "unknown",
                   count_rows(trace, "SELECT count(*) FROM findings", "finding").text);
    terminal_print(
        stderr, STYLE_PLAIN, "  %s, %s, %s unpacked; order, but no times\n",
        count_rows(trace, "SELECT count(*) FROM segments", "segment").text,
        count_rows(trace, "SELECT count(*) FROM messages", "key message").text,
        count_rows(trace, "SELECT count(*) FROM keys WHERE event = 'unpack'", "key").text);
    terminal_print(stderr, STYLE_PLAIN, "  the PEs are numbered %s\n",
                   trace_run_text(trace, "numbering"));
    if (TRACE_INTEGER(
            trace, "SELECT count(*) FROM findings WHERE kind IN ('invariant', 'bad-message')") > 0)
        terminal_print(stderr, STYLE_BAD, "  it departs from classic\n");
    else
        terminal_print(stderr, STYLE_GOOD,
                       "  it keeps to classic's wire format and tables, in %s\n",
                       count_rows(trace, "SELECT count(*) FROM transitions", "transition").text);
    print_loose_ends(trace);
}

static enum status run_import(const struct arguments *arguments, struct problem *problem)
{
    const char *log_path = arguments->operands.items[0];
    const char *given = option_text(arguments, "output");
    char *path = given ? alloc_string(given) : recording_default_path(log_path);
    struct trace *trace = output_check(path, FILE_TRACE, arguments, NULL, problem)
                              ? import_log(log_path, path, problem)
                              : NULL;
    bool failed = trace && TRACE_INTEGER(trace, "SELECT count(*) FROM findings") > 0;
    if (trace) {
        print_findings(trace, log_path);
        print_summary(trace, log_path);
        report_trace(path);
    }
    trace_close(trace);
    free(path);
    return failed ? STATUS_FAILED : STATUS_OK;
}

static const struct command_option options[] = {
    TRACE_OUTPUT_OPTION("where to write the trace; the default is LOG's name with .db"),
    {0},
};

const struct command import_command = {
    .name = "import",
    .operands = "LOG",
    .summary = "make a trace of a real Open MPI job",
    .description =
        "Reads what oshrun prints on stderr under `--mca memheap_base_verbose 5`, with or "
        "without tags, time stamps and other output. The trace has the job's segments, "
        "keys and key messages with their real sizes; it has order, but no times.\n"
        "The job is checked against the tables and the wire format of the protocol "
        "classic. A departure, a refusal or a crash is a finding, and the exit status is 1.",
    .examples = "pgasim import real.log -o real.db\npgasim diff real.db simulated.db\n",
    .options = {options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run_import,
};
