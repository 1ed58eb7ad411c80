#include "sim/program/build/bindings.h"

#include "model/arithmetic.h"
#include "sim/program/image/processor.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <string.h>

/*
 * A loop that calls a function with hidden state, such as rand or fgetc, may end although it seems
 * to repeat. So calls are counted, but for those whose every effect watch/poll.c hears of.
 */
static const struct {
    const struct binding *table;
    bool counted;
} tables[] = {
    {access_bindings, false},    {atomic_bindings, false},    {string_bindings, false},
    {sleep_bindings, false},     {lock_bindings, false},      {thread_local_bindings, false},
    {allocator_bindings, true},  {clock_bindings, true},      {exit_bindings, true},
    {identity_bindings, true},   {option_bindings, true},     {random_bindings, true},
    {stream_bindings, true},     {stdio_bindings, true},      {thread_bindings, true},
    {crash_bindings, true},      {complaint_bindings, true},  {file_bindings, true},
    {reader_bindings, true},     {sanitizer_bindings, false}, {region_bindings, false},
    {loop_bindings, false},      {block_bindings, false},     {task_bindings, false},
    {exclusion_bindings, false}, {routine_bindings, false},
};

static const struct {
    const char *name;
    size_t offset;
} variables[] = {
    {"stdin", offsetof(struct guest, streams.input)},
    {"stdout", offsetof(struct guest, streams.output.file)},
    {"stderr", offsetof(struct guest, streams.errors.file)},
    {"optarg", offsetof(struct guest, options.argument)},
    {"optind", offsetof(struct guest, options.index)},
    {"opterr", offsetof(struct guest, options.prints_errors)},
    {"optopt", offsetof(struct guest, options.letter)},
};

static const struct binding *find_function(const char *name, bool *counted)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct binding *binding = tables[i].table; binding->name; binding++)
            if (strcmp(binding->name, name) == 0) {
                *counted = tables[i].counted;
                return binding;
            }
    return NULL;
}

static uintptr_t find_routine(const char *name)
{
    const char *routine = binding_routine_name(name);
    return routine ? (uintptr_t)dlsym(RTLD_DEFAULT, routine) : 0;
}

bool binding_exists(const char *name)
{
    bool counted;
    return find_routine(name) || find_function(name, &counted);
}

const char *binding_openmp_feature(const char *name)
{
    static const char *const features[][2] = {
        {"GOMP_target*", "offloading with `target`"},
        {"GOMP_offload*", "offloading with `target`"},
        {"omp_target_*", "offloading with `target`"},
        {"GOMP_teams*", "`teams`"},
        {"GOMP_*cancel*", "`cancel`"},
        {"GOMP_*doacross*", "`ordered` with `depend`"},
        {"GOMP_*reduction*", "task reductions"},
        {"GOMP_loop_*start", "`scan`, task reductions and conditional `lastprivate`"},
        {"GOMP_sections2_start", "task reductions and conditional `lastprivate`"},
        {"GOMP_alloc", "`allocate`"},
        {"GOMP_free", "`allocate`"},
        {"GOMP_*", "directive that calls this"},
        {"omp_*", "routine of this name"},
        {"__kmpc_*", "runtime of clang; compile with gcc"},
    };
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (fnmatch(features[i][0], name, 0) == 0)
            return features[i][1];
    return NULL;
}

uintptr_t binding_resolve(const struct import *import, struct guest *guest, uintptr_t loaded)
{
    uintptr_t routine = find_routine(import->name);
    if (routine)
        return routine;
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (strcmp(variables[i].name, import->name) == 0)
            return (uintptr_t)guest + variables[i].offset + import->addend;

    bool counted = import->is_function;
    const struct binding *binding = find_function(import->name, &counted);
    uintptr_t target = binding ? (uintptr_t)binding->function : loaded;
    return counted && target ? processor_count_calls_to(target) : target;
}
