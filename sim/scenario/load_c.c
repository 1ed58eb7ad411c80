/*
 * From a `program` line, or a C file, to a request for the compiler. Under a key that has such a
 * line, that line counts, and a submission only stands in for some of its sources.
 */
#include "sim/scenario/key.h"
#include "sim/scenario/loader.h"
#include "traces/support/file.h"

#include <stdlib.h>
#include <string.h>

#define MAX_INPUT_BYTES ((size_t)256 << 20)

struct c_build {
    struct loader *loader;
    struct script *recipe; /* whose `program` line counts */
    ARRAY(const char *) files, options;
    size_t handed_in_count;
    ARRAY(const char *) own; /* those of the files that are a key's own */
};

bool load_check_submitted(const struct script *script, struct problem *problem)
{
    for (size_t i = 0; i < script->submitted.count; i++) {
        const char *name = path_name(script->submitted.items[i]);
        size_t at = 0;
        while (at < script->program_words.count &&
               strcmp(path_name(script->program_words.items[at]), name) != 0)
            at++;
        if (at == script->program_words.count)
            return script_error(script, script->submit_span, problem,
                                "'%.60s' is not among the sources of a 'program' line; add it",
                                name);
    }
    return true;
}

static bool add_option(struct c_build *build, const char *word)
{
    struct script *script = build->recipe;
    if (strlen(word) > 2 && strchr("IL", word[1]))
        *ARRAY_PUSH(build->options) =
            script_path_to(script, word[1] == 'I' ? "-I" : "-L", word + 2);
    else if (strlen(word) > 2 && strchr("DUl", word[1]))
        *ARRAY_PUSH(build->options) = word;
    else
        return script_error(script, script->program_span, build->loader->problem,
                            "unknown option '%.60s'; a program takes \"-IDIR\", \"-DNAME\", "
                            "\"-UNAME\", \"-LDIR\" and \"-lNAME\"",
                            word);
    return true;
}

/* What stands in for a source finds the headers that the source would. */
static void add_folder_of(struct c_build *build, const char *word)
{
    char *folder = string_format("%.*s.", (int)(path_name(word) - word), word);
    *ARRAY_PUSH(build->options) = script_path_to(build->recipe, "-I", folder);
    free(folder);
}

static bool add_written_word(struct c_build *build, const char *word)
{
    struct script *script = build->recipe;
    if (word[0] == '-')
        return add_option(build, word);
    bool is_key = script == build->loader->scenario->key_script;
    bool is_submitted = key_is_submitted(script, word);
    if (is_key && is_submitted) {
        add_folder_of(build, word);
        return true;
    }
    const char *path = *ARRAY_PUSH(build->files) = script_path_to(script, "", word);
    if (!is_submitted && script == build->loader->rules && (is_key || script->submitted.count > 0))
        *ARRAY_PUSH(build->own) = path;
    return true;
}

/* A scenario that is handed in could name the teacher's solution. */
static bool add_named_source(struct c_build *build, const char *word)
{
    struct script *script = build->loader->script, *key = build->recipe;
    const char *path = *ARRAY_PUSH(build->files) = script_path_to(script, "", word);
    for (size_t i = 0; i < key->program_words.count; i++)
        if (paths_are_one_file(path, script_path_to(key, "", key->program_words.items[i])) &&
            !paths_are_one_file(script->path, key->path))
            return script_error(script, script->program_span, build->loader->problem,
                                "'%.60s' is the key's own file; hand in C files", word);
    return true;
}

static bool add_submission(struct c_build *build, const char *c_path,
                           const struct load_options *options)
{
    const struct script *script = build->loader->script;
    for (size_t i = 0; options->handed_in && i < options->handed_in->sources.count; i++)
        *ARRAY_PUSH(build->files) = options->handed_in->sources.items[i];
    if (c_path && !options->handed_in)
        *ARRAY_PUSH(build->files) = c_path;
    for (size_t i = 0; build->recipe != script && i < script->program_words.count; i++) {
        const char *word = script->program_words.items[i];
        if (word[0] != '-' && (script->submitted.count == 0 || key_is_submitted(script, word)) &&
            !add_named_source(build, word))
            return false;
    }
    if (options->handed_in || build->recipe != script)
        build->handed_in_count = build->files.count;
    return true;
}

static bool add_words(struct c_build *build, const char *c_path, const struct load_options *options)
{
    struct script *recipe = build->recipe;
    struct problem *problem = build->loader->problem;
    if (!load_check_submitted(recipe, problem) || !add_submission(build, c_path, options))
        return false;
    for (size_t i = 0; i < recipe->program_words.count; i++)
        if (!add_written_word(build, recipe->program_words.items[i]))
            return false;
    /* A scenario that is handed in may name its own program, if the key has none. */
    while (recipe != build->loader->rules && build->handed_in_count < build->files.count &&
           strcmp(path_ending(build->files.items[build->handed_in_count]), ".c") == 0)
        build->handed_in_count++;
    if (build->own.count > 0)
        add_folder_of(build, "");
    for (size_t i = 0; i < options->compiler_words.count; i++) {
        const char *word = options->compiler_words.items[i];
        *(word[0] == '-' ? ARRAY_PUSH(build->options) : ARRAY_PUSH(build->files)) = word;
    }
    return build->files.count > 0 || script_error(recipe, recipe->program_span, problem,
                                                  "name a C file, as in program \"ring.c\"");
}

/* A variant's line wins over the top level's, and a key's over a submission's. */
static struct string_list choose_arguments(const struct c_build *build)
{
    const struct loader *loader = build->loader;
    const struct section *section = build->recipe->sections.items[0];
    for (size_t i = 0; i < loader->layer_count; i++)
        if (loader->layers[i]->arguments_span.length > 0)
            section = loader->layers[i];
    return (struct string_list){section->arguments.items, section->arguments.count};
}

/* False if there is no `input` line. */
static bool read_input(const struct loader *loader, struct text *input)
{
    struct scenario *scenario = loader->scenario;
    struct script *rules = scenario->key_script ? scenario->key_script : scenario->script;
    const struct section *section = loader->layers[loader->layer_count - 1];
    if (!section->input)
        section = loader->layers[0];
    if (section->is_input_a_file)
        file_read(script_path_to(rules, "", section->input), MAX_INPUT_BYTES, input,
                  loader->problem);
    else if (section->input)
        text_add(input, section->input);
    return section->input != NULL;
}

static bool is_own(const struct c_build *build, const struct source *source)
{
    return path_is_among(source->path, build->own.items, build->own.count);
}

static void mark_driver(const struct c_build *build, struct job *job)
{
    site_t main = job->program->main_site;
    if (!main || !is_own(build, job_source_of(job, main)))
        return;
    for (size_t i = 0; i < job->sources.count; i++)
        job->sources.items[i].is_driver = is_own(build, &job->sources.items[i]);
}

bool load_c_program(struct loader *loader, const char *c_path, const struct load_options *options)
{
    struct script *key = loader->scenario->key_script;
    struct job *job = &loader->scenario->job;
    struct c_build build = {loader,
                            .recipe = key && key->program_words.count > 0 ? key : loader->script};
    struct text input = {0};
    bool loaded = add_words(&build, c_path, options);
    struct string_list arguments =
        options->arguments.count > 0 ? options->arguments : choose_arguments(&build);
    struct program_request request = {
        .files = build.files.items,
        .file_count = build.files.count,
        .options = build.options.items,
        .option_count = build.options.count,
        .arguments = arguments.items,
        .argument_count = arguments.count,
        .input = read_input(loader, &input) ? &input : options->input,
        .handed_in_count = build.handed_in_count,
        .headers = options->handed_in ? options->handed_in->headers : NULL,
        .header_count = options->handed_in ? options->handed_in->header_count : 0,
        .built = options->built,
        .messages = options->messages,
        .heap_size_given = loader_given(loader, "heap-size", NONE) != NULL,
    };
    loaded = loaded && loader->problem->status == STATUS_OK &&
             program_load(job, &request, loader->problem);
    if (loaded)
        mark_driver(&build, job);
    text_free(&input);
    free((void *)build.files.items);
    free((void *)build.options.items);
    free((void *)build.own.items);
    return loaded;
}

bool load_check_needs_no_c(struct loader *loader, const struct load_options *options)
{
    const struct script *script = loader->script, *rules = loader->rules;
    if (options->arguments.count + options->compiler_words.count > 0)
        return problem_set(
            loader->problem, STATUS_BAD_INPUT, "'%s' is for a C program, but %s runs none",
            (options->arguments.count > 0 ? options->arguments : options->compiler_words).items[0],
            script->path);
    if (rules->program_words.count > 0)
        return problem_set(loader->problem, STATUS_BAD_INPUT,
                           "the key is for a C program, but %s runs none", script->path);
    for (size_t i = 0; i < loader->layer_count; i++) {
        const struct section *section = loader->layers[i];
        struct span span = section->input ? section->input_span : section->arguments_span;
        if (span.length > 0)
            return script_error(rules, span, loader->problem,
                                "this line is for a C program, but %s runs none", script->path);
    }
    return load_check_submitted(rules, loader->problem);
}
