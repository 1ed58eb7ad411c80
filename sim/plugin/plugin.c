/* A plug-in is built as a C program is, and loaded once for all PEs, with its variables read-only.
 */
#include "sim/core/additions.h"
#include "sim/plugin/visit.h"
#include "sim/program/build/compiler.h"
#include "sim/program/build/copy.h"
#include "traces/support/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_PLUGIN_BYTES = 4 << 20
};

/* Those that were refused stay too, as the words that they added point into them. */
static struct plugin *plugins;

static const struct binding *find_binding(const char *name)
{
    static const struct binding *const tables[] = {call_bindings, entry_bindings, message_bindings,
                                                   heap_bindings, visit_bindings};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct binding *binding = tables[i]; binding->name; binding++)
            if (strcmp(binding->name, name) == 0)
                return binding;
    return NULL;
}

static bool is_provided(const char *name)
{
    return find_binding(name) != NULL;
}

/* What can be left to the system: it has no state that could steer a run. */
static const char *const harmless[] = {"memcmp",
                                       "memchr",
                                       "strcmp",
                                       "strncmp",
                                       "strlen",
                                       "strchr",
                                       "strrchr",
                                       "strstr",
                                       "strcpy",
                                       "strncpy",
                                       "strcat",
                                       "snprintf",
                                       "vsnprintf",
                                       "qsort",
                                       "bsearch",
                                       "abs",
                                       "labs",
                                       "printf",
                                       "fprintf",
                                       "puts",
                                       "fputs",
                                       "putchar",
                                       "fputc",
                                       "fwrite",
                                       "fflush",
                                       "stdout",
                                       "stderr",
                                       "__stack_chk_guard",
                                       "__cxa_finalize",
                                       "__gmon_start__",
                                       "_ITM_registerTMCloneTable",
                                       "_ITM_deregisterTMCloneTable",
                                       NULL};

static bool check_imports(const struct plugin *plugin, struct problem *problem)
{
    if (plugin->image.thread_locals)
        return problem_set(problem, STATUS_BAD_INPUT,
                           "protocol %s has a thread-local variable; keep it in pg_state",
                           plugin->path);
    for (size_t i = 0; i < plugin->image.imports.count; i++) {
        const char *name = plugin->image.imports.items[i].name;
        if (!is_provided(name) && !string_matches_any(name, harmless))
            return problem_set(problem, STATUS_BAD_INPUT,
                               "protocol %s uses '%s', which a protocol cannot have: runs must "
                               "repeat exactly. <pgasim/protocol.h> says what there is.",
                               plugin->path, name);
    }
    return true;
}

static bool build(struct plugin *plugin, struct problem *problem)
{
    char *path = string_format("%s%s", strchr("-@", plugin->path[0]) ? "./" : "", plugin->path);
    const char *words[] = {path, "-Werror=implicit-function-declaration",
                           "-Werror=incompatible-pointer-types"};
    struct command_line line = {.is_provided = is_provided};
    plugin->image.is_provided = is_provided;
    bool built = command_line_read(&line, words, COUNT_OF(words), problem) &&
                 compiler_run(&line, &plugin->image.file, problem) &&
                 image_read(&plugin->image, plugin->path, 0, problem);
    free(line.words.items);
    free(path);
    return built && check_imports(plugin, problem);
}

static bool load(struct plugin *plugin, struct problem *problem)
{
    const struct image *image = &plugin->image;
    plugin->base = copy_load_alone(image, problem);
    if (!plugin->base)
        return false;
    for (size_t i = 0; i < image->imports.count; i++) {
        const struct binding *binding = find_binding(image->imports.items[i].name);
        if (binding)
            memcpy(plugin->base + image->imports.items[i].offset, (const void *)&binding->function,
                   sizeof binding->function);
    }
    uint64_t page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t start = image->writable.offset / page_bytes * page_bytes;
    mprotect(plugin->base + start, image->writable.offset + image->writable.size_bytes - start,
             PROT_READ);

    FOR_EACH (const struct variable, variable, image->variables)
        if (strcmp(variable->name, "pg_protocol") == 0 &&
            variable->span.size_bytes >= sizeof *plugin->declared)
            plugin->declared = (const void *)(plugin->base + variable->span.offset);
    return plugin->declared ||
           problem_set(problem, STATUS_BAD_INPUT,
                       "%s is no protocol: it must include <pgasim/protocol.h>, and define `const "
                       "struct pg_protocol pg_protocol`",
                       plugin->path);
}

static struct plugin *find_loaded(const char *path, const struct text *source)
{
    struct plugin *plugin = plugins;
    while (plugin && !(plugin->protocol.machines && strcmp(plugin->path, path) == 0 &&
                       strcmp(text_string(&plugin->source), text_string(source)) == 0))
        plugin = plugin->next;
    return plugin;
}

const struct protocol *plugin_load(const char *path, struct problem *problem)
{
    struct text source = {0};
    bool is_read = file_read(path, MAX_PLUGIN_BYTES, &source, problem);
    struct plugin *plugin = is_read ? find_loaded(path, &source) : NULL;
    if (!is_read || plugin) {
        text_free(&source);
        return plugin ? &plugin->protocol : NULL;
    }

    if (!plugins)
        visit_catch_signals();
    plugin = alloc_zeroed(1, sizeof *plugin);
    *plugin = (struct plugin){plugin_hooks, .path = alloc_string(path), .source = source,
                              .next = plugins};
    plugins = plugin;
    plugin->protocol.name = path_name(plugin->path);
    if (!build(plugin, problem) || !load(plugin, problem) || !tables_read(plugin, problem))
        return NULL;
    additions_add_settings(plugin->settings.items);
    return &plugin->protocol;
}

const struct setting *plugin_settings(const struct protocol *protocol)
{
    return protocol->added_kinds ? ((const struct plugin *)protocol)->settings.items : NULL;
}
