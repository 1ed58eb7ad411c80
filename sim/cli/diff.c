/* `pgasim diff` */
#include "traces/diff.h"

#include "sim/cli/command.h"
#include "sim/cli/terminal.h"

static enum status run_diff(const struct arguments *arguments, struct problem *problem)
{
    struct trace *a = trace_open(arguments->operands.items[0], problem);
    struct trace *b = a ? trace_open(arguments->operands.items[1], problem) : NULL;
    struct text report = {0};
    bool differ = b && trace_diff(a, b, option_given(arguments, "ignore-time"), &report);
    if (problem->status == STATUS_OK)
        terminal_print(stdout, STYLE_PLAIN, "%s", text_string(&report));
    text_free(&report);
    trace_close(a);
    trace_close(b);
    return differ ? STATUS_FAILED : STATUS_OK;
}

static const struct command_option options[] = {
    {.name = "ignore-time", OPTION_FLAG, NULL, "compare what happened, but not when"},
    {0},
};

const struct command diff_command = {
    .name = "diff",
    .operands = "A.db B.db",
    .summary = "show how two runs behave differently",
    .description = "Compares the calls, messages, key events, transitions, stores, faults, output "
                   "and findings of two traces. It shows the first difference and a summary, and "
                   "exits with 1 if there is one. Addresses, line numbers, notes and the order of "
                   "unrelated events do not count.",
    .examples = "pgasim diff before.db after.db\npgasim diff --ignore-time near.db far.db\n",
    .options = {options},
    .min_operands = 2,
    .max_operands = 2,
    .run = run_diff,
};
