/* The program's entry: finds the command, runs it, and turns its result into an exit status. */
#include "sim/cli/command.h"
#include "sim/cli/help.h"
#include "sim/cli/interrupt.h"
#include "sim/cli/terminal.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* With fewer, libuv may abort where it should fail. */
enum {
    LEAST_OPEN_FILES = 8
};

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

/* If one were closed, a trace could get its number, and the report would be written into that. */
static void open_standard_streams(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

static bool check_open_files(struct problem *problem)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= LEAST_OPEN_FILES ||
           problem_set(problem, STATUS_ENVIRONMENT,
                       "only %d files may be open at once; see `ulimit -n`", (int)limit.rlim_cur);
}

int main(int argc, char **argv)
{
    open_standard_streams();
    /* A closed pipe or a file-size limit must fail a write, not end a run before its trace. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    struct problem problem = {0};
    enum status status =
        check_open_files(&problem) ? run_command_line(argv + (argc > 0), &problem) : problem.status;
    terminal_finish(&problem);
    if (problem.status != STATUS_OK)
        status = problem_report(&problem);
    interrupt_finish();
    return (int)status;
}
