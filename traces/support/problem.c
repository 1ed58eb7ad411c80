#include "traces/support/problem.h"

#include "traces/support/text.h"

#include <stdio.h>
#include <stdlib.h>

bool problem_set(struct problem *problem, enum status status, const char *format, ...)
{
    if (problem->status != STATUS_OK)
        return false;
    WITH_ARGUMENTS(format, vsnprintf(problem->message, sizeof problem->message, format, arguments));
    problem->status = status;
    return false;
}

enum status problem_report(const struct problem *problem)
{
    char *message = string_printable(problem->message);
    fprintf(stderr, "%s%s\n", problem->located ? "" : "pgasim: error: ", message);
    free(message);
    return problem->status;
}
