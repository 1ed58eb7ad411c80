/* Hands a command line to compiler.js, which answers with an image, and checks what that imports.
 */
#include "sim/program/build/compiler.h"

#include "model/arithmetic.h"
#include "sim/program/build/bindings.h"
#include "sim/program/program.h"
#include "traces/platform/process.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define ADVICE "use the native build of pgasim"
#define IMPORT "\nimport :"

static const char *feature_of(const char *name)
{
    static const struct {
        const char *feature, *patterns[16];
    } features[] = {
        {"threads", {"pthread_*", "thrd_*", "mtx_*", "cnd_*", "sem_*"}},
        {"OpenMP", {"omp_*"}},
        {"files",
         {"fopen", "freopen", "fdopen", "tmpfile", "open", "creat", "fseek", "ftell", "rewind",
          "remove", "rename", "unlink", "mkdir"}},
        {"atomics of this size", {"__atomic_*"}},
        {"`setjmp`", {"*setjmp", "*longjmp"}},
    };
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (string_matches_any(name, features[i].patterns))
            return features[i].feature;
    return NULL;
}

static bool check_imports(const struct text *object, struct text *messages, struct problem *problem)
{
    struct text errors = {0};
    for (const char *at = text_string(object); (at = strstr(at, IMPORT));) {
        at += strlen(IMPORT);
        char *place = alloc_checked(strndup(at, strcspn(at, "\n"))), *name = strsep(&place, " ");
        if (!binding_exists(name) && feature_of(name))
            text_format(&errors, "%s: error: %s: the playground does not support %s; " ADVICE "\n",
                        place, name, feature_of(name));
        else if (!binding_exists(name))
            text_format(&errors,
                        "%s: error: undefined reference to '%s'; if that is a function of the C "
                        "library, " ADVICE "\n",
                        place, name);
        free(name);
    }
    bool links = errors.length == 0;
    if (messages)
        text_add(messages, text_string(&errors));
    else
        fputs(text_string(&errors), stderr);
    text_free(&errors);
    return links || problem_set(problem, STATUS_BAD_INPUT, "linking failed");
}

static bool check_line(const struct command_line *line, struct problem *problem)
{
    const char *refused = line->uses_openmp ? "OpenMP" : line->optimizes ? "--optimize" : NULL;
    for (size_t i = 0; i < line->words.count; i++)
        if (line->words.items[i].role == WORD_OBJECT)
            refused = "object files and libraries";
    return !refused || problem_set(problem, STATUS_BAD_INPUT,
                                   "the playground does not support %s; " ADVICE, refused);
}

bool compiler_run(const struct command_line *line, struct text *object, struct problem *problem)
{
    if (!check_line(line, problem))
        return false;
    /* The options, "--", and the sources. */
    ARRAY(const char *) words = {0};
    *ARRAY_PUSH(words) = "cc";
    for (enum word_role role = WORD_OPTION; role <= WORD_SOURCE; role++) {
        for (size_t i = 0; i < line->words.count; i++)
            if (line->words.items[i].role == role)
                *ARRAY_PUSH(words) = line->words.items[i].text;
        *ARRAY_PUSH(words) = role == WORD_OPTION ? "--" : NULL;
    }
    struct process process = {
        .arguments = words.items, .output = object, .errors = line->request->messages};
    bool started = process_run(&process, problem);
    free(words.items);
    if (started && process.exit_status != 0)
        return problem_set(problem, STATUS_BAD_INPUT, "compiling failed");
    return started && check_imports(object, line->request->messages, problem);
}
