/* The program's entry: finds the command, runs it, and turns its result into an exit status. */
#include "sim/cli/command.h"
#include "sim/cli/help.h"
#include "sim/cli/interrupt.h"
#include "sim/cli/terminal.h"

#include <signal.h>
#include <string.h>

static enum status run_command_line(char **words, struct problem *problem)
{
    if (!words[0]) {
        help_print_overview(stderr);
        return STATUS_BAD_INPUT;
    }
    if (strcmp(words[0], "--version") == 0 || strcmp(words[0], "-V") == 0) {
        puts("pgasim " PGASIM_VERSION);
        return STATUS_OK;
    }
    bool is_help = strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0;
    const struct command *command = command_find(is_help ? "help" : words[0], problem);
    return command ? command_execute(command, words + 1, problem) : problem->status;
}

int main(int argc, char **argv)
{
    /* A closed pipe or a file-size limit must fail a write, not end a run before its trace. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    struct problem problem = {0};
    enum status status = run_command_line(argv + (argc > 0), &problem);
    terminal_finish(&problem);
    if (problem.status != STATUS_OK)
        status = problem_report(&problem);
    interrupt_finish();
    return (int)status;
}
