/* `machine NAME`: a file of settings, built in or the user's, that lies beneath all others. */
#include "sim/scenario/loader.h"

#include "traces/support/embedded.h"
#include "traces/support/file.h"

#include <stdlib.h>
#include <string.h>

#define PRESET_FOLDER "scenarios/machines/"
#define PRESET_ENDING ".machine"

/* Adds the names of all presets to `names`. NULL if this is none of them. */
static const struct embedded_file *find_preset(const char *name, struct text *names)
{
    const struct embedded_file *found = NULL;
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (!string_starts_with(file->path, PRESET_FOLDER) ||
            strcmp(path_ending(file->path), PRESET_ENDING) != 0)
            continue;
        char *stem = path_with_ending(path_name(file->path), "");
        text_format(names, "%s, ", stem);
        if (spelling_matches(name, strlen(name), stem))
            found = file;
        free(stem);
    }
    return found;
}

/* A path in a scenario is relative to the scenario's folder. */
static struct script *read_machine(struct loader *loader, const struct given *given)
{
    const char *name = given->assignment.text, *beside = loader->rules->path;
    int folder_length = given->span && name[0] != '/' ? (int)(path_name(beside) - beside) : 0;
    struct text names = {0}, path = {0};
    text_format(&path, "%.*s%s", folder_length, beside, name);
    const struct embedded_file *preset = find_preset(name, &names);
    struct script *script = NULL;
    if (preset)
        script = script_parse(preset->path, preset->text, preset->size_bytes, loader->problem);
    else if (name[0] && path_exists(path.bytes))
        script = script_read(path.bytes, loader->problem);
    else
        loader_blame(loader, given, "unknown machine '%.200s'; choose from %sor name a file",
                     text_string(&path), text_string(&names));
    text_free(&names);
    text_free(&path);
    return script;
}

static bool holds_only_settings(const struct script *script)
{
    const struct section *top = script->sections.items[0];
    size_t others = top->links.count + top->faults.count + top->expects.count +
                    top->outcomes.count + script->objects.count + script->blocks.count +
                    script->program_words.count;
    return script->sections.count == 1 && others == 0 && !top->allowed && top->settings.count > 0;
}

/* Its givens point to where the machine was named. */
static bool add_settings(struct loader *loader, const struct script *script, struct given named)
{
    if (!holds_only_settings(script))
        return loader_blame(loader, &named,
                            "%s is no machine: it must hold settings, such as `latency 2us`, and "
                            "nothing else",
                            script->path);
    const struct section *top = script->sections.items[0];
    FOR_EACH (const struct setting_line, line, top->settings) {
        if (!line->assignment.setting->of_machine)
            return script_error(script, line->span, loader->problem,
                                "a machine cannot set %s; give it in the scenario, or with --set",
                                line->assignment.setting->name);
        /* Either of these two decides how many nodes there are. */
        bool is_overruled = loader_given(loader, line->assignment.setting->name, NONE) ||
                            (strcmp(line->assignment.setting->name, "nodes") == 0 &&
                             loader_given(loader, "pes-per-node", NONE));
        if (!is_overruled)
            *ARRAY_PUSH(loader->givens) = (struct given){line->assignment, named.span, true};
    }
    return true;
}

bool load_machine(struct loader *loader)
{
    const struct given *named = loader_given(loader, "machine", NONE);
    if (!named)
        return true;
    struct script *script = read_machine(loader, named);
    bool loaded = script && add_settings(loader, script, *named);
    script_free(script);
    return loaded;
}
