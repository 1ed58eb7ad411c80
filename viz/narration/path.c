#include "viz/narration/path.h"

#include "traces/support/file.h"

#include <inttypes.h>

enum {
    MAX_LINES_TOLD = 10,
    MAX_SOURCE_BYTES = 44
};

void path_name_place(struct text *text, const struct rows *row)
{
    enum call_kind call = ROWS_KIND(row, PATH_COLUMN_CALL, call_kind_names);
    int64_t line = rows_integer(row, PATH_COLUMN_LINE);
    if (call == CALL_INIT || call == CALL_FINALIZE) {
        text_add(text, call == CALL_INIT ? "start-up" : "shut-down");
        return;
    }
    if (line <= 0) {
        text_add(text, "no line");
        return;
    }
    const char *path = rows_text(row, PATH_COLUMN_FILE);
    struct rows main_file = TRACE_SELECT(row->trace, "SELECT path FROM sources WHERE id = 0");
    bool is_main = rows_next(&main_file) && strcmp(rows_text(&main_file, 0), path) == 0;
    rows_close(&main_file);
    /* A C program's work is counted between calls, and has the line at which it ends. */
    if (strcmp(path_ending(path), ".scn") != 0 && call == CALL_KIND_COUNT)
        text_add(text, "up to ");
    text_add_printable(text, is_main ? "line" : path_name(path));
    text_format(text, "%c%" PRId64, is_main ? ' ' : ':', line);
}

static void add_source(struct text *out, const struct rows *row)
{
    int64_t line = rows_integer(row, PATH_COLUMN_LINE);
    struct rows file = TRACE_SELECT(row->trace, "SELECT path, text FROM sources");
    while (line > 0 && rows_next(&file)) {
        if (strcmp(rows_text(&file, 0), rows_text(row, PATH_COLUMN_FILE)) != 0)
            continue;
        const char *source = string_find_line(rows_text(&file, 1), (int)line);
        source += strspn(source, " \t");
        size_t length = strcspn(source, "\r\n");
        bool is_cut = length > MAX_SOURCE_BYTES;
        if (length > 0)
            text_format(out, "  %.*s%s",
                        (int)(is_cut ? utf8_cut(source, MAX_SOURCE_BYTES) : length), source,
                        is_cut ? "..." : "");
        break;
    }
    rows_close(&file);
}

/* In one sentence: how much is computing, how much is messages, and how much is neither. */
static void add_overview(struct text *out, const path_steps *path)
{
    uint64_t total_ns = (uint64_t)path->items[path->count - 1].end_ns;
    uint64_t sending_ns = 0, compute_ns = 0, message_ns = 0, messages = 0;
    FOR_EACH (const struct path_step, step, *path) {
        uint64_t ns = (uint64_t)(step->end_ns - step->start_ns);
        bool is_message = step->cause == PATH_MESSAGE;
        sending_ns += step->cause == PATH_SENDING ? ns : 0;
        messages += is_message;
        message_ns += is_message ? ns : 0;
        compute_ns +=
            !is_message && step->cause != PATH_IDLE && step->kind == WAIT_COMPUTE ? ns : 0;
    }
    text_format(out, "  The run cannot end sooner unless this chain of %s gets shorter:\n",
                format_time(total_ns).text);
    text_format(out, "  %s of computing, %s for %s", format_time(compute_ns).text,
                format_time(message_ns).text, format_count(messages, "message").text);
    if (sending_ns > 0)
        text_format(out, ", %s of sending", format_time(sending_ns).text);
    uint64_t rest_ns = total_ns - compute_ns - message_ns - sending_ns;
    if (rest_ns > 0)
        text_format(out, " and %s of other causes", format_time(rest_ns).text);
    text_add(out, ".\n");
}

void path_tell(struct trace *trace, bool all, struct text *out)
{
    const path_steps *path = critical_path_of(trace);
    text_add(out, "Critical path\n");
    if (path->count == 0) {
        text_add(out, "  The run took no time.\n");
        return;
    }
    add_overview(out, path);
    text_format(out, "\n  %12s %6s  %-20s  %s\n", "time", "share", "cause", "where");
    critical_path_offer(trace);
    struct rows row = TRACE_SELECT(trace, SQL_CRITICAL_PATH);
    uint64_t rest_ns = 0;
    for (size_t i = 0; rows_next(&row); i++) {
        uint64_t ns = (uint64_t)rows_integer(&row, PATH_COLUMN_NS);
        if (!all && i >= MAX_LINES_TOLD) {
            rest_ns += ns;
            continue;
        }
        text_format(out, "  %12s %5s%%  %-20s  ", format_time(ns).text,
                    rows_text(&row, PATH_COLUMN_PERCENT), rows_text(&row, PATH_COLUMN_CAUSE));
        path_name_place(out, &row);
        add_source(out, &row);
        text_add(out, "\n");
    }
    if (rest_ns > 0)
        text_format(out, "  %12s on other lines; --all lists them.\n", format_time(rest_ns).text);
}
