#include "sim/cli/outputs.h"

#include "model/arithmetic.h"
#include "sim/program/program.h"
#include "sim/scenario/scenario.h"
#include "traces/format.h"
#include "traces/support/file.h"
#include "traces/writer/writer.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *name, *endings[12];
} kinds[] = {
    [FILE_SCENARIO] = {"scenario", {".scn"}},
    [FILE_SOURCE] = {"source file",
                     {".c", ".h", ".inc", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".f", ".f90"}},
    [FILE_PROGRAM] = {.name = "program"},
    [FILE_TRANSCRIPT] = {"transcript", {".golden"}},
    [FILE_TRACE] = {.name = "trace"},
};

static enum file_kind kind_by_ending(const char *path)
{
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++)
        for (const char *const *ending = kinds[kind].endings; *ending; ending++)
            if (path_has_ending(path, *ending))
                return (enum file_kind)kind;
    return FILE_OTHER;
}

/* What lies at the end of any symbolic links. A scenario or a trace may have any name. */
static enum file_kind kind_of(const char *path)
{
    enum trace_state state = trace_state_of(path);
    if (state == TRACE_WHOLE || state == TRACE_NEWER || state == TRACE_TRUNCATED)
        return FILE_TRACE;
    char *target = realpath(path, NULL);
    enum file_kind kind = kind_by_ending(target ? target : path);
    free(target);
    if (kind == FILE_OTHER)
        kind = kind_by_ending(path);
    if (kind != FILE_OTHER)
        return kind;
    if (program_recognizes(path))
        return FILE_PROGRAM;
    return scenario_check_syntax(path, &(struct problem){0}) ? FILE_SCENARIO : FILE_OTHER;
}

/* `given` may also be a scenario that names a plain file. A pipe cannot be read twice. */
static bool leads_to(const char *given, const char *path, enum file_kind kind)
{
    struct stat status;
    return paths_are_one_file(path, given) ||
           (kind == FILE_OTHER && stat(given, &status) == 0 && S_ISREG(status.st_mode) &&
            scenario_names_input(given, path));
}

static bool is_input(const char *path, enum file_kind kind, const struct arguments *arguments,
                     const struct job *job)
{
    bool found = path_is_open_as(path, STDIN_FILENO);
    for (size_t i = 0; job && i < job->sources.count; i++)
        found |= paths_are_one_file(path, job->sources.items[i].path);
    for (size_t i = 0; i < arguments->operands.count; i++)
        found |= leads_to(arguments->operands.items[i], path, kind);
    found |= path_is_among(path, arguments->passed.items, arguments->passed.count);
    FOR_EACH (const struct given_option, given, arguments->options)
        found |= given->option->type == OPTION_PATH && leads_to(given->text, path, kind);
    return found;
}

bool output_check(const char *path, enum file_kind kind, const struct arguments *arguments,
                  const struct job *job, struct problem *problem)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    if (kind == FILE_TRACE && !trace_may_replace(path, problem))
        return false;
    if (!S_ISREG(status.st_mode))
        return true;
    enum file_kind present = kind_of(path);
    if (present != FILE_OTHER && present != kind)
        return problem_set(problem, STATUS_BAD_INPUT,
                           "will not overwrite the %s '%s'; give the output another name",
                           kinds[present].name, path);
    return !is_input(path, present, arguments, job) ||
           problem_set(problem, STATUS_BAD_INPUT,
                       "the output '%s' is also an input; give it another name", path);
}

bool outputs_check_given(const struct arguments *arguments, const struct job *job,
                         struct problem *problem)
{
    const struct command_option *option;
    for (size_t i = 0; (option = command_option_at(arguments->command, i)); i++) {
        const char *path =
            option->type == OPTION_OUTPUT ? option_text(arguments, option->name) : NULL;
        if (path && !output_check(path, option->writes, arguments, job, problem))
            return false;
    }
    return true;
}

bool outputs_check_distinct(const char *one, const char *other, struct problem *problem)
{
    return !one || !other || !paths_are_one_file(one, other) ||
           problem_set(problem, STATUS_BAD_INPUT,
                       "'%s' would be written twice; give each output a name of its own", other);
}
