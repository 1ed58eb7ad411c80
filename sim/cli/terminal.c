#include "sim/cli/terminal.h"

#include "traces/platform/console.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define PROGRESS_DELAY_NS 500000000U
#define PROGRESS_PERIOD_NS 100000000U

static struct {
    uint64_t due_ns; /* 0 before the first call */
    bool visible;
} progress;

/* Why stdout first failed. The stream remembers only that it did. */
static int output_error;

static void check_output(int result)
{
    if (result == EOF && ferror(stdout) && output_error == 0)
        output_error = errno;
}

static bool is_terminal(FILE *stream)
{
    static enum {
        UNKNOWN,
        YES,
        NO
    } answers[2];
    size_t which = stream == stderr;
    if (answers[which] == UNKNOWN)
        answers[which] = console_columns(stream) > 0 ? YES : NO;
    return answers[which] == YES;
}

static bool takes_escapes(FILE *stream)
{
    const char *type = getenv("TERM");
    return is_terminal(stream) && !(type && strcmp(type, "dumb") == 0);
}

static bool has_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");
    return takes_escapes(stream) && !(refusal && *refusal);
}

static void write_printable(FILE *stream, const char *string)
{
    char *printable = string_printable(string);
    check_output(fputs(printable, stream));
    free(printable);
}

void terminal_print(FILE *stream, enum style style, const char *format, ...)
{
    static const char *const codes[] = {[STYLE_BOLD] = "1",
                                        [STYLE_DIM] = "2",
                                        [STYLE_GOOD] = "1;32",
                                        [STYLE_WARNING] = "1;33",
                                        [STYLE_BAD] = "1;31"};
    struct text text = {0};
    WITH_ARGUMENTS(format, text_vformat(&text, format, arguments));

    progress_clear();
    if (stream == stderr)
        check_output(fflush(stdout)); /* keeps the order when both go to one file */
    bool styled = style != STYLE_PLAIN && has_colour(stream);
    if (styled)
        fprintf(stream, "\033[%sm", codes[style]);
    write_printable(stream, text_string(&text));
    if (styled)
        fputs("\033[0m", stream);
    text_free(&text);
}

void terminal_print_text(FILE *stream, enum style style, struct text *text)
{
    terminal_print(stream, style, "%s", text_string(text));
    text_free(text);
}

void terminal_write_data(const char *string)
{
    if (is_terminal(stdout)) {
        progress_clear();
        write_printable(stdout, string);
    } else {
        check_output(fputs(string, stdout));
    }
}

bool progress_is_due(void)
{
    if (!takes_escapes(stderr))
        return false;
    uint64_t now_ns = console_clock_ns();
    if (progress.due_ns == 0)
        progress.due_ns = now_ns + PROGRESS_DELAY_NS;
    return now_ns >= progress.due_ns;
}

void progress_show(const char *format, ...)
{
    if (!progress_is_due())
        return;
    progress.due_ns = console_clock_ns() + PROGRESS_PERIOD_NS;

    char line[256];
    WITH_ARGUMENTS(format, vsnprintf(line, sizeof line, format, arguments));
    int columns = console_columns(stderr);
    if (columns > 0 && (size_t)columns <= sizeof line)
        line[columns - 1] = '\0'; /* a line that wrapped could not be erased */
    fputs("\r", stderr);
    write_printable(stderr, line);
    fputs("\033[K", stderr);
    progress.visible = true;
}

void progress_clear(void)
{
    if (progress.visible)
        fputs("\r\033[K", stderr);
    progress.visible = false;
}

void terminal_finish(struct problem *problem)
{
    progress_clear();
    check_output(fflush(stdout));
    struct stat status;
    bool is_pipe = fstat(fileno(stdout), &status) == 0 &&
                   (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
    if (ferror(stdout) && !is_pipe)
        problem_set(problem, STATUS_ENVIRONMENT, "cannot write to standard output%s%s",
                    output_error ? ": " : "", output_error ? strerror(output_error) : "");
}
