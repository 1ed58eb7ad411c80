#include "sim/scenario/key.h"

#include "sim/scenario/loader.h"
#include "traces/support/file.h"

#include <stdlib.h>
#include <string.h>

bool key_is_submitted(const struct script *script, const char *word)
{
    for (size_t i = 0; i < script->submitted.count; i++)
        if (strcmp(path_name(script->submitted.items[i]), path_name(word)) == 0)
            return true;
    for (size_t i = 0; script->submitted.count == 0 && i < script->program_words.count; i++)
        if (script->program_words.items[i][0] != '-')
            return script->program_words.items[i] == word;
    return false;
}

static bool check_exists(const struct script *script, struct span span, const char *path,
                         struct problem *problem)
{
    return path_exists(path) || script_error(script, span, problem, "there is no file '%s'", path);
}

static bool read_sources(struct grading_key *key, struct problem *problem)
{
    struct script *script = key->script;
    for (size_t i = 0; i < script->program_words.count; i++) {
        const char *word = script->program_words.items[i];
        if (word[0] == '-')
            continue;
        const char *path = script_path_to(script, "", word);
        if (key_is_submitted(script, word))
            *ARRAY_PUSH(key->submitted) = path;
        else if (check_exists(script, script->program_span, path, problem))
            *ARRAY_PUSH(key->own) = path;
    }
    return load_check_submitted(script, problem) && problem->status == STATUS_OK;
}

static bool read_case(struct grading_key *key, const struct section *section,
                      struct problem *problem)
{
    struct key_case *kept = ARRAY_PUSH(key->cases);
    *kept = (struct key_case){section->variant.label,
                              .weight = section->variant.expected_error != NULL};
    for (size_t i = 0; !section->variant.expected_error && i < section->expects.count; i++) {
        kept->weight += section->expects.items[i].expectation.weight;
        kept->has_search |= expectation_needs_search(&section->expects.items[i].expectation);
    }
    key->weight += kept->weight;
    return !section->is_input_a_file ||
           check_exists(key->script, section->input_span,
                        script_path_to(key->script, "", section->input), problem);
}

bool key_read(struct grading_key *key, const char *path, struct problem *problem)
{
    struct script *script = script_read(path, problem);
    *key = (struct grading_key){.path = path, .script = script};
    if (!script)
        return false;
    key->runs_c = script->program_words.count > 0;
    key->has_blocks = script->blocks.count + script->objects.count > 0;
    key->names_submitted = script->submitted.count > 0;
    key->time_limit_ns = script->time_limit_ns;
    key->memory_limit_bytes = script->memory_limit_bytes;
    for (size_t i = 0; i < script->sections.count; i++)
        if (!read_case(key, script->sections.items[i], problem))
            return false;
    return read_sources(key, problem);
}

void key_free(struct grading_key *key)
{
    free((void *)key->submitted.items);
    free((void *)key->own.items);
    free(key->cases.items);
    script_free(key->script);
}
