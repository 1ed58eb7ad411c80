/*
 * A command is one file with one `struct command`. Parsing, --help, the man page and shell
 * completion are all made from its rows.
 */
#ifndef SIM_CLI_COMMAND_H
#define SIM_CLI_COMMAND_H

#include "sim/core/quantity.h"
#include "traces/support/alloc.h"
#include "traces/support/problem.h"

#include <stdint.h>

enum option_type {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_PATH,
    OPTION_OUTPUT, /* the path of a file of the kind `writes`; see outputs.h */
    OPTION_NUMBER, /* a whole number from `min` to `max` */
    OPTION_CHOICE  /* one of the words in `value`, which reads "threads|fibers" */
};

enum file_kind {
    FILE_OTHER,
    FILE_SCENARIO,
    FILE_SOURCE,
    FILE_PROGRAM, /* or an object file */
    FILE_TRANSCRIPT,
    FILE_TRACE
};

/* A table of these ends with {0}. */
struct command_option {
    const char *name; /* without its dashes */
    enum option_type type;
    const char *value; /* what the help calls its value, such as "N"; NULL for a flag */
    const char *help;  /* a phrase, with no capital or full stop */
    char letter;       /* optional */
    uint64_t min, max; /* a max of 0 means no bound */
    const char *const
        *bare_values; /* optional shell patterns: values that need no option before them */
    enum file_kind writes;
};

#define TRACE_OUTPUT_OPTION(help)                                                    \
    {                                                                                \
        .name = "output", OPTION_OUTPUT, "TRACE.db", help, 'o', .writes = FILE_TRACE \
    }

struct arguments;

enum {
    MAX_OPTION_TABLES = 6,
    MANY_OPERANDS = 1 << 30
};

struct command {
    const char *name;
    const char *operands;    /* for the usage line, such as "TRACE.db SQL" */
    const char *summary;     /* a phrase for the list of commands */
    const char *description; /* sentences, wrapped when shown; a newline starts a paragraph */
    const char *examples;    /* whole command lines, each ending in a newline */
    const struct command_option *options[MAX_OPTION_TABLES]; /* its own table, and shared ones */
    size_t min_operands, max_operands;
    bool passes_arguments; /* what follows `--` is for the simulated program */
    bool raw;              /* every word is an operand, but for a lone --help */

    /* If it leaves a problem, that is printed and decides the exit status. */
    enum status (*run)(const struct arguments *arguments, struct problem *problem);
};

struct given_option {
    const struct command_option *option;
    const char *text;
    uint64_t number; /* of a number; or the place of a choice in its list */
};

/* A command line that has been checked against its command's rows. */
struct arguments {
    const struct command *command;
    ARRAY(const char *) operands;
    ARRAY(const char *) passed; /* see passes_arguments */
    ARRAY(struct given_option) options;
    bool wants_help;
};

/* Options are asked for by name. If one was given twice, the last counts. */
bool option_given(const struct arguments *arguments, const char *name);
/* NULL if it was not given. */
const char *option_text(const struct arguments *arguments, const char *name);
/* For a choice, its place in the list, from 0. */
uint64_t option_number(const struct arguments *arguments, const char *name, uint64_t fallback);
/* Reads a time or a size, if the option was given. False with a problem. */
bool option_quantity(const struct arguments *arguments, const char *name, enum dimension dimension,
                     uint64_t *value, struct problem *problem);
/* Walks every value of an option that may be repeated: start `cursor` at 0, and stop at NULL. */
const char *option_next(const struct arguments *arguments, const char *name, size_t *cursor);
/* False, with a problem, if both were given. */
bool options_exclude(const struct arguments *arguments, const char *one, const char *other,
                     struct problem *problem);

/* Reads the words after the command's name. The arguments must be freed either way. */
bool arguments_parse(struct arguments *arguments, const struct command *command, char **words,
                     struct problem *problem);
void arguments_free(struct arguments *arguments);

/* The options of all of a command's tables in turn, and NULL after the last. */
const struct command_option *command_option_at(const struct command *command, size_t index);

/* In the order of the help. Each is `const struct command NAME_command` in sim/cli/NAME.c. */
/* clang-format off */
#define COMMANDS(X)                                                          \
    X(run) X(viz) X(explain) X(query) X(test) X(explore) X(merge) X(step)    \
    X(diff) X(import) X(sweep) X(audit) X(lessons) X(flaws) X(cc) X(help)
/* clang-format on */

#define DECLARE_COMMAND(name) extern const struct command name##_command;
COMMANDS(DECLARE_COMMAND)

/* Parses the words, and runs the command or prints its help. */
enum status command_execute(const struct command *command, char **words, struct problem *problem);

/* NULL after the last. */
const struct command *command_at(size_t index);
/* NULL, with a problem, if there is none. */
const struct command *command_find(const char *name, struct problem *problem);

#endif
