#include "traces/support/problem.h"

#include "traces/support/text.h"

#include <stdio.h>

bool problem_set(struct problem *problem, enum status status, const char *format, ...)
{
    if (problem->status != STATUS_OK)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->message, sizeof problem->message, format, arguments);
    va_end(arguments);
    problem->status = status;
    return false;
}

enum status problem_report(const struct problem *problem)
{
    struct text line = {0};
    if (!problem->located)
        text_add(&line, "pgasim: error: ");
    text_add_printable(&line, problem->message);
    fprintf(stderr, "%s\n", text_string(&line));
    text_free(&line);
    return problem->status;
}
