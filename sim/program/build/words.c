/*
 * Most options go to the real compiler as they are. Those that would hide loads, stores or lines
 * from the simulator are left out, so that an existing Makefile works unchanged.
 */
#include "sim/program/build/words.h"

#include "model/arithmetic.h"
#include "traces/support/file.h"

#include <string.h>

/* Each list holds shell patterns. */
static const char *const with_value[] = {
    "-[DILTUeluz]", "-M[FQT]",   "-include",  "-imacros",       "-isystem", "-iquote",
    "-idirafter",   "-isysroot", "-Xlinker",  "-Xclang",        "-mllvm",   "-Xassembler",
    "--param",      "-target",   "--sysroot", "-Xpreprocessor", NULL};
static const char *const early_stops[] = {"-[cSEM]", "-MM", "-fsyntax-only", NULL};
static const char *const left_out[] = {
    "-O*", "-g*",   "-s",       "-flto*",  "-fsanitize*", "-pie",   "-no-pie", "-static",
    "-pg", "-lsma", "-loshmem", "-lshmem", "-lopenshmem", "-lgomp", NULL};
static const char *const source_endings[] = {".[cisS]", NULL};
static const char *const object_endings[] = {".[oa]", NULL};

static const struct refusal {
    const char *message;
    const char *options[5], *endings[6];
} refusals[] = {
    {"pgasim does not support C++: it runs OpenSHMEM programs written in C",
     {"c++*"},
     {".cc", ".cpp", ".cxx", ".c++", ".C"}},
    {"pgasim does not support Fortran: it runs OpenSHMEM programs written in C",
     {"f77*", "f95*"},
     {".[fF]", ".[fF][0-9][0-9]", ".for", ".ftn"}},
    {"pgasim models only gcc's OpenMP runtime: use gcc, and plain -fopenmp",
     {"-fopenmp=*", "-lomp", "-liomp5"},
     {0}},
    {"pgasim does not support offloading, with OpenMP or OpenACC",
     {"-fopenacc", "-fopenmp-targets=*"},
     {0}},
    {"pgasim does not support MPI: it runs programs that use OpenSHMEM alone", {"-lmpi*"}, {0}},
    {"each PE needs its own copy of a library's variables: build a static library with `ar`",
     {"-shared"},
     {0}},
};

/* An option, or the language after -x, is matched whole; an input by its ending. */
static const char *refusal_of(const char *word, bool is_input)
{
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (is_input ? string_matches_any(path_ending(word), refusals[i].endings)
                     : string_matches_any(word, refusals[i].options))
            return refusals[i].message;
    return NULL;
}

static bool check_supported(const char *word, bool is_input, struct problem *problem)
{
    const char *refusal = refusal_of(word, is_input);
    return !refusal || problem_set(problem, STATUS_BAD_INPUT, "%s: %s", word, refusal);
}

bool path_is_compiler_input(const char *path)
{
    const char *ending = path_ending(path);
    return strcmp(ending, ".c") == 0 || string_matches_any(ending, object_endings) ||
           refusal_of(path, true);
}

static void add_option(struct command_line *line, const char *text)
{
    *ARRAY_PUSH(line->words) = (struct command_word){.role = WORD_OPTION, .text = text};
}

static void add_input(struct command_line *line, const char *path, const char *language)
{
    bool is_source = language || string_matches_any(path_ending(path), source_endings);
    *ARRAY_PUSH(line->words) =
        (struct command_word){is_source ? WORD_SOURCE : WORD_OBJECT, path, language};
    line->input_count++;
}

/* pgasim's headers exist only during the build, so dependency lists must leave them out. */
static const char *without_system_dependencies(const char *option)
{
    if (strcmp(option, "-MD") == 0)
        return "-MMD";
    return strcmp(option, "-M") == 0 ? "-MM" : option;
}

bool command_line_read(struct command_line *line, const char *const *words, size_t count,
                       struct problem *problem)
{
    const char *language = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *word = words[i];
        bool is_input = word[0] != '-' || word[1] == '\0';
        bool is_ours = !is_input && (word[1] == 'o' || word[1] == 'x');
        bool value_follows = is_ours ? word[2] == '\0' : string_matches_any(word, with_value);
        if (value_follows && i + 1 == count)
            return problem_set(problem, STATUS_BAD_INPUT, "%s needs a value", word);
        if (!(is_input && language) && !check_supported(word, is_input, problem))
            return false;

        if (is_input) {
            add_input(line, word, language);
        } else if (strcmp(word, "--optimize") == 0) {
            line->optimizes = true;
        } else if (word[1] == 'o') {
            line->output = value_follows ? words[++i] : word + 2;
        } else if (word[1] == 'x') {
            const char *name = value_follows ? words[++i] : word + 2;
            if (!check_supported(name, false, problem))
                return false;
            language = strcmp(name, "none") == 0 ? NULL : name;
        } else if (strcmp(word, "-fopenmp") == 0 || strcmp(word, "-fno-openmp") == 0) {
            line->uses_openmp = strcmp(word, "-fopenmp") == 0;
        } else if (!string_matches_any(word, left_out)) {
            line->stops_early |= string_matches_any(word, early_stops);
            add_option(line, without_system_dependencies(word));
            if (value_follows)
                add_option(line, words[++i]);
        }
    }
    return true;
}
