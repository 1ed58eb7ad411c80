/* The table of commands, and running one. */
#include "sim/cli/command.h"

#include "model/arithmetic.h"
#include "sim/cli/help.h"
#include "sim/cli/outputs.h"
#include "sim/scenario/assignments.h"
#include "traces/support/file.h"
#include "traces/support/suggest.h"

#include <string.h>

#define AS_COMMAND(name) &name##_command,
static const struct command *const commands[] = {COMMANDS(AS_COMMAND)};

const struct command *command_at(size_t index)
{
    return index < COUNT_OF(commands) ? commands[index] : NULL;
}

const struct command *command_find(const char *name, struct problem *problem)
{
    struct suggestion suggestion = {.word = name};
    const struct command *command;
    for (size_t i = 0; (command = command_at(i)); i++) {
        if (strcmp(command->name, name) == 0)
            return command;
        suggestion_consider(&suggestion, command->name);
    }
    const char *ending = path_ending(name);
    if (strcmp(ending, ".scn") == 0 || strcmp(ending, ".c") == 0)
        problem_set(problem, STATUS_BAD_INPUT, "a command must come first, as in: pgasim run %s",
                    name);
    problem_set(problem, STATUS_BAD_INPUT, "unknown %s '%s'%s\n`pgasim --help` lists the commands.",
                name[0] == '-' ? "option" : "command", name, suggestion_hint(&suggestion).text);
    return NULL;
}

const struct command_option *command_option_at(const struct command *command, size_t index)
{
    for (size_t table = 0; table < MAX_OPTION_TABLES && command->options[table]; table++)
        for (const struct command_option *option = command->options[table]; option->name; option++)
            if (index-- == 0)
                return option;
    return NULL;
}

/* The other options, and the scenario, may use the words that a plug-in adds. */
static bool preload_plugins(const struct arguments *arguments, struct problem *problem)
{
    FOR_EACH (const struct given_option, given, arguments->options)
        if (strcmp(given->option->name, "set") == 0 && !assignment_preload(given->text, problem))
            return false;
    return true;
}

enum status command_execute(const struct command *command, char **words, struct problem *problem)
{
    enum status status = STATUS_OK;
    struct arguments arguments;
    if (arguments_parse(&arguments, command, words, problem)) {
        if (arguments.wants_help)
            help_print_command(command);
        else if (outputs_check_given(&arguments, NULL, problem) &&
                 preload_plugins(&arguments, problem))
            status = command->run(&arguments, problem);
    }
    arguments_free(&arguments);
    return status;
}
