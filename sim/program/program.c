/* A C program as the simulator sees it: something to begin, run on each PE, and end. */
#include "sim/program/program.h"

#include "model/arithmetic.h"
#include "sim/program/build/bindings.h"
#include "sim/program/build/compiler.h"
#include "sim/program/build/copy.h"
#include "sim/program/libc/libc.h"
#include "traces/support/file.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_SOURCE_BYTES ((size_t)16 << 20)

static struct native *native_of(struct program *program)
{
    return (struct native *)program;
}

/* ---- Runs ---- */

static bool begin_run(struct program *program, struct world *world, struct problem *problem)
{
    struct native *native = native_of(program);
    native->settings = world_settings(world);
    if (native->image.is_optimized && !world_is_timed(world))
        return problem_set(problem, STATUS_BAD_INPUT,
                           "'%s' is built with --optimize, which removes and moves accesses, so it "
                           "is only for timed runs; to search, step or replay, build it without",
                           native->arguments.items[0]);
    if (!native->malloc_heaps && !malloc_heaps_reserve(native, problem))
        return false;
    bool is_first = !native->copies[0].handle;
    for (int pe = 0; pe < native->pes; pe++) {
        struct copy *copy = &native->copies[pe];
        native->guests[pe].native = native;
        native->guests[pe].pe = pe;
        if (copy->handle)
            copy_restore(copy, &native->image);
        else if (!copy_load(copy, &native->image, &native->guests[pe], problem) ||
                 !mappings_check(native, pe + 1, problem))
            return false;
    }
    if (is_first)
        native->assumptions = unseen_assumptions(native);
    for (int pe = 0; pe < native->pes; pe++)
        guest_begin(&native->guests[pe], native, pe);
    crash_catch_signals();
    return true;
}

static void run_pe(struct program *program, struct thread *thread)
{
    for (int i = 0; i < ASSUMPTION_COUNT; i++)
        if (native_of(program)->assumptions & ASSUMPTION_BIT(i))
            thread_assume(thread, (enum assumption)i);
    guest_main(&native_of(program)->guests[thread->pe], thread);
}

static void resume(struct program *program, struct thread *thread)
{
    running_strand = thread->local;
    directory_resume(&native_of(program)->guests[thread->pe]);
}

static void end_run(struct program *program, struct world *world)
{
    (void)world;
    struct native *native = native_of(program);
    running_strand = NULL;
    crash_release_signals();
    /* The C library finds the streams that were opened last soonest. */
    for (int pe = native->pes - 1; pe >= 0; pe--)
        guest_end(&native->guests[pe]);
}

static void *static_memory(struct program *program, int pe)
{
    struct native *native = native_of(program);
    return native->copies[pe].base + native->image.statics.offset;
}

static struct object_part part_at(struct program *program, int pe, uint64_t address)
{
    return guest_part_at(&native_of(program)->guests[pe], address);
}

static uint64_t disguise(struct program *program, int pe, uint64_t word)
{
    return guest_disguise(&native_of(program)->guests[pe], word);
}

static uint64_t digest(struct program *program)
{
    return image_digest(&native_of(program)->image);
}

static struct global find_global(struct program *program, const char *name)
{
    const struct image *image = &native_of(program)->image;
    for (size_t i = image->declarations.list.count; i-- > 0;) {
        const struct declaration *found = &image->declarations.list.items[i];
        if (found->base == BASE_IMAGE && strcmp(found->name, name) == 0 &&
            span_holds(image->statics, (uint64_t)found->offset))
            return (struct global){found->type, (uint64_t)found->offset - image->statics.offset};
    }
    return (struct global){0};
}

static void destroy(struct program *program)
{
    struct native *native = native_of(program);
    for (int pe = native->pes - 1; pe >= 0; pe--)
        copy_unload(&native->copies[pe], &native->image);
    malloc_heaps_release(native);
    ARRAY_FREE_WITH(native->arguments, free);
    ARRAY_FREE_WITH(native->chains, free);
    tdestroy(native->block_names, free);
    free(native->texts.items);
    free(native->copies);
    free(native->guests);
    text_free(&native->input);
    image_free(&native->image);
    free(native);
}

/* ---- Loading ---- */

static bool file_starts_with(const char *path, const char *start)
{
    char bytes[sizeof LINKED_FILE_START] = "";
    /* Looking into a pipe would use up the scenario that is in it. */
    FILE *file = path_is_file(path) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    size_t length = fread(bytes, 1, strlen(start), file);
    fclose(file);
    return length == strlen(start) && memcmp(bytes, start, length) == 0;
}

bool program_recognizes(const char *path)
{
    return path_is_compiler_input(path) || file_starts_with(path, LINKED_FILE_START) ||
           file_starts_with(path, ELFMAG);
}

static bool read_linked(const char *path, struct text *object, struct problem *problem)
{
    if (!file_read(path, MAX_PROGRAM_BYTES, object, problem))
        return false;
    const char *start = memmem(object->bytes, object->length, ELFMAG, SELFMAG);
    if (start) {
        object->length -= (size_t)(start - object->bytes);
        memmove(object->bytes, start, object->length);
    }
    return true;
}

static bool build(const struct program_request *request, struct text *object,
                  struct problem *problem)
{
    struct command_line line = {.request = request};
    ARRAY(char *) paths = {0};
    bool built = true;
    for (size_t i = 0; built && i < request->file_count; i++) {
        const char *path = request->files[i];
        const char *word = *ARRAY_PUSH(paths) =
            string_format("%s%s", path[0] == '-' || path[0] == '@' ? "./" : "", path);
        if (!path_exists(path))
            built = problem_set(problem, STATUS_BAD_INPUT, "cannot read '%s': %s", path,
                                strerror(errno));
        else if (i < request->handed_in_count) /* it may be called X.C */
            built = command_line_read(&line, (const char *[]){"-xc", word}, 2, problem);
        else
            built = command_line_read(&line, &word, 1, problem);
    }
    built = built && command_line_read(&line, request->options, request->option_count, problem);
    if (built && !command_line_links(&line))
        built = problem_set(problem, STATUS_BAD_INPUT, "these options make no program to run");
    built = built && compiler_run(&line, object, problem);
    ARRAY_FREE_WITH(paths, free);
    free(line.words.items);
    return built;
}

static bool obtain_object(const struct program_request *request, struct text *object,
                          struct problem *problem)
{
    const char *path = request->files[0];
    if (request->handed_in_count > 0)
        return build(request, object, problem);
    if (file_starts_with(path, LINKED_FILE_START))
        return request->file_count + request->option_count == 1
                   ? read_linked(path, object, problem)
                   : problem_set(problem, STATUS_BAD_INPUT,
                                 "'%s' is already built, so it takes no further files or compiler "
                                 "options; its own arguments go after --",
                                 path);
    if (!path_is_compiler_input(path) && file_starts_with(path, ELFMAG))
        return problem_set(problem, STATUS_BAD_INPUT,
                           "'%s' was not built for pgasim: build it with `pgasim cc`", path);
    return build(request, object, problem);
}

static bool recall_object(const struct program_request *request, struct text *object,
                          struct problem *problem)
{
    struct text *built = request->built;
    if (!built)
        return obtain_object(request, object, problem);
    if (built->length == 0 && !obtain_object(request, built, problem)) {
        text_clear(built);
        return false;
    }
    text_add_bytes(object, built->bytes, built->length);
    return true;
}

/* A source that has gone since the build still has its name and its line numbers. */
static void add_sources(struct native *native, struct job *job)
{
    FOR_EACH (const struct line_file, file, native->image.lines.files) {
        struct text content = {0};
        if (path_is_file(file->path))
            file_read(file->path, MAX_SOURCE_BYTES, &content, &(struct problem){0});
        struct source *source = ARRAY_PUSH(job->sources);
        *source =
            (struct source){alloc_string(file->name), alloc_string(text_string(&content)), false};
        *ARRAY_PUSH(native->texts) = source->text;
        text_free(&content);
    }
}

/* The specification's form: a decimal number, and perhaps K, M, G or T with anything after it. */
static bool read_symmetric_size(uint64_t *size_bytes, struct problem *problem)
{
    static const char suffixes[] = "KMGT";
    const char *name =
        getenv("SHMEM_SYMMETRIC_SIZE") ? "SHMEM_SYMMETRIC_SIZE" : "SMA_SYMMETRIC_SIZE";
    const char *value = getenv(name);
    if (!value)
        return true;
    char *end;
    double size = strtod(value, &end);
    const char *suffix = *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
    if (suffix)
        size = ldexp(size, 10 * (int)(suffix - suffixes + 1));
    if (end == value || (*end && !suffix) || !(size >= 0 && size <= (double)MAX_SEGMENT_BYTES))
        return problem_set(problem, STATUS_BAD_INPUT,
                           "%s is '%s', but must be a size such as 512M or 1.5G, of at most %s",
                           name, value, format_size(MAX_SEGMENT_BYTES).text);
    *size_bytes = larger((uint64_t)ceil(size), 1);
    return true;
}

static bool check_main(const struct image *image, const char *name, struct problem *problem)
{
    return image->main_offset != 0 ||
           problem_set(problem, STATUS_BAD_INPUT, "'%s' has no main function", name);
}

static void plan_statics(struct memory_plan *plan, const struct image *image)
{
    plan->static_count = plan->static_count > 0 ? plan->static_count : 1;
    plan->static_bytes = image->statics.size_bytes;
}

static bool plan_memory(struct settings *settings, const struct image *image, bool heap_size_given,
                        struct problem *problem)
{
    uint64_t default_bytes = settings->plan.heap_bytes;
    if (!heap_size_given && !read_symmetric_size(&settings->plan.heap_bytes, problem))
        return false;
    plan_statics(&settings->plan, image);
    for (size_t i = 0; i < settings->pe_plans.count; i++) {
        struct memory_plan *plan = &settings->pe_plans.items[i].plan;
        if (plan->heap_bytes == default_bytes)
            plan->heap_bytes = settings->plan.heap_bytes;
        plan_statics(plan, image);
    }
    return true;
}

bool program_load(struct job *job, const struct program_request *request, struct problem *problem)
{
    struct native *native = alloc_zeroed(1, sizeof *native);
    native->program = (struct program){.begin_run = begin_run,
                                       .main = run_pe,
                                       .end_run = end_run,
                                       .destroy = destroy,
                                       .resume = resume,
                                       .static_memory = static_memory,
                                       .part_at = part_at,
                                       .disguise = disguise,
                                       .digest = digest,
                                       .find_global = find_global,
                                       .stack_bytes = strand_stack_bytes(),
                                       .native = true};
    native->image.is_provided = binding_exists;
    native->first_source = (int)job->sources.count;
    if (!recall_object(request, &native->image.file, problem) ||
        !image_read(&native->image, request->files[0], native->first_source, problem) ||
        !check_main(&native->image, request->files[0], problem) ||
        !plan_memory(&job->settings, &native->image, request->heap_size_given, problem)) {
        destroy(&native->program);
        return false;
    }
    add_sources(native, job);
    native->job = job;
    native->program.main_site = lines_site_at(&native->image.lines, native->image.main_offset);
    native->program.uses_openmp = image_imports(&native->image, "GOMP_*");
    native->makes_tasks = image_imports(&native->image, "GOMP_task*");
    native->quiets_by_peer = image_imports(&native->image, "*_pe_quiet");
    native->is_handed_in = request->handed_in_count > 0;
    native->is_input_whole = request->input != NULL;
    if (request->input)
        text_add_bytes(&native->input, text_string(request->input), request->input->length);
    *ARRAY_PUSH(native->arguments) = alloc_string(request->files[0]);
    for (size_t i = 0; i < request->argument_count; i++)
        *ARRAY_PUSH(native->arguments) = alloc_string(request->arguments[i]);
    native->pes = job->settings.config.pes;
    native->copies = alloc_zeroed((size_t)native->pes, sizeof *native->copies);
    native->guests = alloc_zeroed((size_t)native->pes, sizeof *native->guests);
    job->program = &native->program;
    return true;
}
