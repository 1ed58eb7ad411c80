/* A C compiler's command line, sorted into what each step of a build needs. */
#ifndef SIM_PROGRAM_BUILD_WORDS_H
#define SIM_PROGRAM_BUILD_WORDS_H

#include "sim/program/build/request.h"
#include "traces/support/alloc.h"
#include "traces/support/problem.h"

enum word_role {
    WORD_OPTION, /* or an option's value */
    WORD_SOURCE,
    WORD_OBJECT /* or an archive, or a library */
};

struct command_word {
    enum word_role role;
    const char *text;
    const char *language; /* of a source that follows -x, else NULL */
};

/* Starts as {0}; free(line.words.items) ends it. It borrows the words' text. */
struct command_line {
    ARRAY(struct command_word) words;
    const char *output; /* or NULL */
    size_t input_count;
    bool optimizes;
    bool uses_openmp; /* the option is kept from the linker, which would add the real runtime */
    bool stops_early; /* -c, -E and the like */
    bool (*is_provided)(const char *name); /* by pgasim; NULL for what it gives a program */
    const struct program_request *request; /* or NULL; its files are the first words */
};

/* Adds words to the line. False if they ask for something that pgasim cannot run. */
bool command_line_read(struct command_line *line, const char *const *words, size_t count,
                       struct problem *problem);

static inline bool command_line_links(const struct command_line *line)
{
    return line->input_count > 0 && !line->stops_early;
}

/* Whether the path's ending is that of a compiler's input, in C or in a language that we refuse. */
bool path_is_compiler_input(const char *path);

#endif
