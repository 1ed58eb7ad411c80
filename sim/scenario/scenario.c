/* Reading the user's files, and putting a job together from them. */
#include "sim/check/check.h"
#include "sim/scenario/ending.h"
#include "sim/scenario/interpreter.h"
#include "sim/scenario/loader.h"
#include "traces/support/file.h"

#include <stdlib.h>
#include <string.h>

struct script *script_read(const char *path, struct problem *problem)
{
    struct text content = {0};
    struct script *script = NULL;
    if (file_read(path, MAX_FILE_BYTES, &content, problem))
        script = script_parse(path, text_string(&content), content.length, problem);
    text_free(&content);
    /* More likely a failed save than a job that is meant to do nothing. */
    if (script && script->text[strspn(script->text, " \t\n")] == '\0') {
        problem_set(problem, STATUS_BAD_INPUT,
                    "%s is empty; `pgasim lessons` has scenarios to start from", path);
        script_free(script);
        return NULL;
    }
    return script;
}

static bool load_job(struct loader *loader, const char *c_path, const struct load_options *options)
{
    struct job *job = &loader->scenario->job;
    struct script *script = loader->script;
    if (!load_settings(loader, options->overrides) || !load_objects(loader) ||
        !load_blocks(loader) || !load_finish_settings(loader) || !load_expectations(loader))
        return false;
    if (!c_path)
        *ARRAY_PUSH(job->sources) =
            (struct source){alloc_string(script->path), alloc_string(script->text), false};
    if (loader->runs_c ? !load_c_program(loader, c_path, options)
                       : !load_check_needs_no_c(loader, options))
        return false;
    if (!loader->runs_c)
        job->program = interpreter_create(script, &job->settings);
    ending_attach(loader->scenario);
    return true;
}

/* Takes over the script. A C program has an empty one. */
static struct scenario *assemble(struct script *script, const char *c_path,
                                 const struct load_options *options, struct problem *problem)
{
    if (!script)
        return NULL;
    struct scenario *scenario = alloc_zeroed(1, sizeof *scenario);
    scenario->script = script;
    scenario->variant = options->variant;
    scenario->job.checks = &standard_checks;
    settings_init(&scenario->job.settings);
    if (options->key_path)
        scenario->key_script = script_read(options->key_path, problem);
    const struct script *rules = options->key_path ? scenario->key_script : script;
    if (rules && options->variant >= rules->sections.count)
        problem_set(problem, STATUS_BAD_INPUT, "%s has no variant %zu", rules->path,
                    options->variant);
    else if (rules) {
        struct loader loader = {
            .scenario = scenario,
            .settings = &scenario->job.settings,
            .problem = problem,
            .script = script,
            .rules = rules,
            .layers = {rules->sections.items[0], rules->sections.items[options->variant]},
            .runs_c = c_path || script->program_words.count > 0,
            .layer_count = options->variant > 0 ? 2 : 1,
        };
        bool loaded = load_job(&loader, c_path, options);
        free(loader.givens.items);
        text_add(&scenario->notice, text_string(&script->warnings));
        if (loaded)
            return scenario;
    }
    scenario_free(scenario);
    return NULL;
}

struct scenario *scenario_load(const char *path, const struct load_options *options,
                               struct problem *problem)
{
    if (options->handed_in || program_recognizes(path))
        return assemble(script_parse(path, "", 0, problem), path, options, problem);
    return assemble(script_read(path, problem), NULL, options, problem);
}

struct scenario *scenario_load_text(const char *path, const char *text, size_t size_bytes,
                                    const struct load_options *options, struct problem *problem)
{
    return assemble(script_parse(path, text, size_bytes, problem), NULL, options, problem);
}

bool scenario_check_syntax(const char *path, struct problem *problem)
{
    struct script *script = script_read(path, problem);
    bool parsed = script != NULL;
    script_free(script);
    return parsed;
}

bool scenario_names_input(const char *path, const char *input_path)
{
    struct script *script = script_read(path, &(struct problem){0});
    bool is_named = false;
    for (size_t i = 0; script && i < script->sections.count; i++) {
        const struct section *section = script->sections.items[i];
        is_named |= path_is_among(input_path, section->arguments.items, section->arguments.count) ||
                    (section->is_input_a_file &&
                     paths_are_one_file(input_path, script_path_to(script, "", section->input)));
    }
    script_free(script);
    return is_named;
}

void scenario_free(struct scenario *scenario)
{
    if (!scenario)
        return;
    struct job *job = &scenario->job;
    if (job->program)
        job->program->destroy(job->program);
    for (size_t i = 0; i < job->sources.count; i++) {
        free(job->sources.items[i].path);
        free(job->sources.items[i].text);
    }
    free(job->sources.items);
    settings_free(&job->settings);
    free(scenario->expectations.items);
    free(scenario->variants.items);
    free(scenario->outcomes.items);
    ending_free(scenario->ending);
    text_free(&scenario->notice);
    script_free(scenario->script);
    script_free(scenario->key_script);
    free(scenario);
}
