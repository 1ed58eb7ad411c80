/* `pgasim flaws` */
#include "model/arithmetic.h"
#include "model/flaw.h"
#include "sim/cli/command.h"
#include "sim/cli/terminal.h"

#define AS_ROW(constant, name, file, story) {name, file, story},
static const struct {
    const char *name, *file, *story;
} flaws[] = {FLAWS(AS_ROW)};

static enum status run_flaws(const struct arguments *arguments, struct problem *problem)
{
    (void)problem;
    bool names_only = option_given(arguments, "names");
    for (size_t i = 0; i < COUNT_OF(flaws); i++) {
        if (names_only) {
            puts(flaws[i].name);
            continue;
        }
        terminal_print(stdout, STYLE_BOLD, "%-24s", flaws[i].name);
        printf(" %s\n    %s\n", flaws[i].file, flaws[i].story);
    }
    if (!names_only)
        puts("\nSwitch one on with --set flaw=NAME. In its file, FLAW( marks where the bug lived.");
    return STATUS_OK;
}

static const struct command_option options[] = {
    {.name = "names", OPTION_FLAG, NULL, "print only the names, one a line"},
    {0},
};

const struct command flaws_command = {
    .name = "flaws",
    .operands = "",
    .summary = "list the bugs of real runtimes that a run can switch on",
    .description = "Lists the bugs that real runtimes have had, which the setting `flaw` switches "
                   "back on, each with the file of the model in which it lives.",
    .examples = "pgasim flaws\npgasim run lock.scn --set flaw=spin-without-progress\n",
    .options = {options},
    .run = run_flaws,
};
