#include "sim/cli/report.h"

#include "sim/cli/load.h"
#include "sim/cli/terminal.h"
#include "traces/platform/engine.h"
#include "traces/support/file.h"
#include "traces/support/quote.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_FINDINGS_SHOWN = 10,
    MAX_SOURCE_BYTES = 160,
    LARGE_TRACE_BYTES = 100 << 20
};

static void print_source_line(const struct source *source, int line)
{
    const char *start = string_find_line(source->text, line);
    size_t length = strcspn(start, "\r\n");
    if (length == 0)
        return;
    bool is_clipped = length > MAX_SOURCE_BYTES;
    if (is_clipped)
        length = utf8_cut(start, MAX_SOURCE_BYTES);
    terminal_print(stderr, STYLE_DIM, "%5d | ", line);
    terminal_print(stderr, STYLE_PLAIN, "%.*s%s\n", (int)length, start, is_clipped ? "..." : "");
}

void report_finding(const struct job *job, const struct finding *finding)
{
    const struct source *source = job_source_of(job, finding->site);
    int line = SITE_LINE(finding->site);
    bool is_allowed = job_allows_finding(job, finding);
    terminal_print(stderr, STYLE_BOLD, "%s: ", job_place(job, finding->site).text);
    terminal_print(stderr, is_allowed ? STYLE_WARNING : STYLE_BAD, "%s",
                   finding_names[finding->kind]);
    int first_length = (int)strcspn(finding->message, "\n");
    terminal_print(stderr, STYLE_PLAIN, "%s at %s: %.*s\n", is_allowed ? " (allowed)" : "",
                   format_time(finding->time_ns).text, first_length, finding->message);
    if (line)
        print_source_line(source, line);
    const char *rest = finding->message + first_length + (finding->message[first_length] != '\0');
    struct text detail = {0};
    text_add_indented(&detail, rest[0] == ' ' ? "" : "  ", rest);
    terminal_print_text(stderr, STYLE_PLAIN, &detail);
}

static void add_json_number(struct text *json, const char *name, int number, bool is_known)
{
    if (is_known)
        text_format(json, ", \"%s\": %d", name, number);
    else
        text_format(json, ", \"%s\": null", name);
}

void report_add_findings_json(struct text *json, const struct job *job,
                              const struct finding *findings, size_t count)
{
    text_add(json, "[");
    for (size_t i = 0; i < count; i++) {
        const struct finding *finding = &findings[i];
        text_format(json, "%s{\"kind\": \"%s\"", i > 0 ? ", " : "", finding_names[finding->kind]);
        add_json_number(json, "pe", finding->pe, finding->pe != NONE);
        add_json_number(json, "line", SITE_LINE(finding->site), SITE_LINE(finding->site) != 0);
        quote_json_member(json, "message", finding->message);
        quote_json_member(json, "file", job_source_of(job, finding->site)->path);
        text_format(json, ", \"time_ns\": %" PRIu64 ", \"allowed\": %s}", finding->time_ns,
                    job_allows_finding(job, finding) ? "true" : "false");
    }
    text_add(json, "]");
}

/* The last one may have ended the run, so it is never among those left out. */
static void report_findings(const struct job *job, const struct run_result *result)
{
    size_t count = result->findings.count, left_out = 0;
    size_t seen[2] = {0}; /* apart, so that allowed ones do not crowd out the others */
    for (size_t i = 0; i < count; i++) {
        const struct finding *finding = &result->findings.items[i];
        bool is_last = i + 1 == count;
        if (++seen[job_allows_finding(job, finding)] >= MAX_FINDINGS_SHOWN && !is_last) {
            left_out++;
            continue;
        }
        if (is_last && left_out > 0)
            terminal_print(stderr, STYLE_PLAIN, "... and %zu more; --json lists them all\n",
                           left_out);
        report_finding(job, finding);
        terminal_print(stderr, STYLE_PLAIN, "\n");
    }
}

/* From here on, handing over between threads takes long enough to be noticed. */
#define LONG_RUN_MESSAGES 250000

void report_run(const struct recording *recording)
{
    static const char *const ends[] = {[RUN_FINISHED] = "finished",
                                       [RUN_FAILED] = "stopped",
                                       [RUN_INTERRUPTED] = "interrupted",
                                       [RUN_ABANDONED] = "abandoned"};
    const struct job *job = recording->job;
    const struct run_result *result = recording->result;
    report_findings(job, result);
    terminal_print(
        stderr, STYLE_BOLD, "%s: %s %s at %s with %s\n", path_name(job->sources.items[0].path),
        format_count(job->settings.config.pes, "PE").text, ends[result->end],
        format_time(result->time_ns).text, format_count(result->findings.count, "finding").text);
    terminal_print(stderr, STYLE_PLAIN, "  %s, %s, %s, %s\n",
                   format_count(result->ops, "operation").text,
                   format_count(result->messages, "message").text,
                   format_count(result->key_hits, "key hit").text,
                   format_count(result->key_misses, "key miss").text);
    bool has_threads = threads_engine.pass != fibers_engine.pass; /* a port may have one engine */
    if (has_threads && recording->engine == ENGINE_THREADS && result->messages >= LONG_RUN_MESSAGES)
        terminal_print(stderr, STYLE_PLAIN,
                       "  with this many messages, --engine fibers gives the same result sooner\n");
}

void report_idle_allowances(const struct allowances *allowances)
{
    struct text warnings = {0};
    allowances_describe_idle(allowances, &warnings);
    terminal_print_text(stderr, STYLE_WARNING, &warnings);
}

void report_replay(const struct arguments *arguments, const char *token)
{
    struct text command = {0};
    text_format(&command, "pgasim run --replay %s", token);
    load_add_words(&command, arguments);
    terminal_print(stderr, STYLE_PLAIN, "  replay:   %s\n", text_string(&command));
    text_free(&command);
}

void report_trace(const char *trace_path)
{
    struct stat status;
    if (stat(trace_path, &status) == 0 && status.st_size >= LARGE_TRACE_BYTES)
        terminal_print(stderr, STYLE_WARNING, "  the trace takes %s; --no-trace writes none\n",
                       format_size(status.st_size).text);
    char *picture_path = path_with_ending(trace_path, ".svg");
    struct text trace = {0}, picture = {0};
    quote_shell_path(&trace, trace_path);
    quote_shell_path(&picture, picture_path);
    terminal_print(stderr, STYLE_PLAIN,
                   "  read it:  pgasim explain %s\n  draw it:  pgasim viz %s -o %s\n", trace.bytes,
                   trace.bytes, picture.bytes);
    text_free(&trace);
    text_free(&picture);
    free(picture_path);
}
