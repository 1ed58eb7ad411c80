/* With `make C_PROGRAMS=no`, this stands in for sim/program/, sim/plugin/ and cc.c, and refuses
 * their work. The playground has only its second half. */
#include "sim/cli/command.h"
#include "sim/plugin/plugin.h"
#include "sim/program/program.h"
#include "traces/support/file.h"

#include <string.h>

#ifdef PGASIM_EMULATED
#define REFUSAL "the playground runs only scenarios and C sources; use the native build of pgasim"
#else
#define REFUSAL "this pgasim was built without C programs (C_PROGRAMS=no), and runs only scenarios"

bool program_recognizes(const char *path)
{
    return strcmp(path_ending(path), ".c") == 0;
}

bool program_load(struct job *job, const struct program_request *request, struct problem *problem)
{
    (void)job;
    return problem_set(problem, STATUS_ENVIRONMENT, "cannot run '%s': " REFUSAL, request->files[0]);
}
#endif

const struct protocol *plugin_load(const char *path, struct problem *problem)
{
    problem_set(problem, STATUS_ENVIRONMENT, "cannot load '%s': " REFUSAL, path);
    return NULL;
}

const struct setting *plugin_settings(const struct protocol *protocol)
{
    (void)protocol;
    return NULL;
}

static enum status refuse(const struct arguments *arguments, struct problem *problem)
{
    (void)arguments;
    problem_set(problem, STATUS_ENVIRONMENT, REFUSAL);
    return STATUS_OK;
}

const struct command cc_command = {
    .name = "cc",
    .operands = "COMPILER-ARGUMENT...",
    .summary = "compile a C program (not in this build)",
    .description = "Nothing: " REFUSAL ".",
    .examples = "",
    .max_operands = MANY_OPERANDS,
    .raw = true,
    .run = refuse,
};
