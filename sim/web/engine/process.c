/* The other programs are JavaScript functions. */
#include "traces/platform/process.h"

#include "sim/web/engine/imports.h"

bool process_run(struct process *process, struct problem *problem)
{
    process->exit_status = web_run_program(process->arguments, process->input, process->input_bytes,
                                           process->output, process->errors);
    return process->exit_status >= 0 ||
           problem_set(problem, STATUS_ENVIRONMENT,
                       "cannot run '%s' in a browser; use the native build", process->arguments[0]);
}

void process_hold_signals(void)
{
}

void process_release_signals(void)
{
}
