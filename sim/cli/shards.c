#include "sim/cli/shards.h"

#include "sim/cli/load.h"
#include "sim/core/settings_table.h"
#include "traces/support/file.h"
#include "traces/support/quote.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct shard_place {
    long index, count;
};

/* The innermost first: mpirun may itself run in a step of Slurm. */
static const struct {
    const char *rank, *size;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"}, /* Open MPI */
    {"PMI_RANK", "PMI_SIZE"},                         /* MPICH, Intel MPI */
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},         /* srun */
};

/* Without that variable, the fallback. */
static long read_variable(const char *name, long fallback, struct problem *problem)
{
    const char *text = getenv(name);
    if (!text)
        return fallback;
    char *end;
    long number = strtol(text, &end, 10);
    if (end != text && !*end && number >= 0 && number <= INT32_MAX)
        return number;
    problem_set(problem, STATUS_BAD_INPUT, "--shard auto: %s is '%.40s', and not a whole number",
                name, text);
    return fallback;
}

/* These two give a count of 0 if there is no such thing. */
static struct shard_place find_rank(struct problem *problem)
{
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        if (!getenv(launchers[i].rank) || !getenv(launchers[i].size))
            continue;
        struct shard_place place = {read_variable(launchers[i].rank, 0, problem),
                                    read_variable(launchers[i].size, 1, problem)};
        if (place.index >= place.count)
            problem_set(problem, STATUS_BAD_INPUT, "--shard auto: %s is %ld, but %s is only %ld",
                        launchers[i].rank, place.index, launchers[i].size, place.count);
        return place;
    }
    return (struct shard_place){0};
}

static struct shard_place find_array_task(struct problem *problem)
{
    if (!getenv("SLURM_ARRAY_TASK_ID"))
        return (struct shard_place){0};
    long task = read_variable("SLURM_ARRAY_TASK_ID", 0, problem);
    long count = read_variable("SLURM_ARRAY_TASK_COUNT", 0, problem);
    long first = read_variable("SLURM_ARRAY_TASK_MIN", 0, problem);
    long step = read_variable("SLURM_ARRAY_TASK_STEP", 1, problem);
    long last = read_variable("SLURM_ARRAY_TASK_MAX", first + (count - 1) * step, problem);
    if (count > 0 && step > 0 && last == first + (count - 1) * step && task >= first &&
        task <= last && (task - first) % step == 0)
        return (struct shard_place){(task - first) / step, count};
    problem_set(problem, STATUS_BAD_INPUT,
                "--shard auto needs a Slurm array that is one range, such as --array=0-7, and its "
                "SLURM_ARRAY_TASK_COUNT; otherwise use --shard $SLURM_ARRAY_TASK_ID/N");
    return (struct shard_place){0};
}

/* Each task of an array may launch several processes. */
static struct shard_place find_place(struct problem *problem)
{
    struct shard_place rank = find_rank(problem), task = find_array_task(problem);
    if (rank.count == 0 && task.count == 0)
        problem_set(problem, STATUS_BAD_INPUT,
                    "--shard auto needs mpirun, srun or a Slurm array, but none of "
                    "OMPI_COMM_WORLD_SIZE, PMI_SIZE, SLURM_STEP_NUM_TASKS and SLURM_ARRAY_TASK_ID "
                    "is set; use --shard I/N");
    if (rank.count == 0 || task.count == 0)
        return rank.count ? rank : task;
    return (struct shard_place){task.index * rank.count + rank.index, task.count * rank.count};
}

static struct shard_place parse_place(const char *text)
{
    char *slash;
    char *end = NULL;
    long index = strtol(text, &slash, 10);
    long count = slash != text && *slash == '/' ? strtol(slash + 1, &end, 10) : 0;
    return (struct shard_place){index, end && !*end ? count : 0};
}

bool shards_read(const char *text, struct explore_options *options, struct problem *problem)
{
    struct shard_place place =
        strcasecmp(text, "auto") == 0 ? find_place(problem) : parse_place(text);
    if (problem->status != STATUS_OK)
        return false;
    if (place.count < 1 || place.count > MAX_SHARDS || place.index < 0 || place.index > place.count)
        return problem_set(problem, STATUS_BAD_INPUT,
                           "--shard takes I/N, such as 2/8, with N up to %d and I from 1 to N (or "
                           "from 0 to N-1), or auto; not '%s'",
                           MAX_SHARDS, text);
    options->shard = (int)(place.index % place.count);
    options->shard_count = (int)place.count;
    return true;
}

/* ---- Which search it is. Where its files lie is no part of that. ---- */

static uint64_t digest_of_program(const struct arguments *arguments, const struct job *job)
{
    uint64_t digest = job->program->digest ? job->program->digest(job->program) : 0;
    for (size_t i = 0; i < job->sources.count; i++)
        digest = digest_of_string(digest, job->sources.items[i].text);
    const char *macro;
    for (size_t cursor = 0; (macro = option_next(arguments, "define", &cursor));)
        digest += digest_of_string(0, macro);
    for (size_t i = 0; i < arguments->passed.count; i++)
        digest = digest_of_string(digest, arguments->passed.items[i]);
    return digest;
}

static void add_setting(void *context, const char *name, const char *value)
{
    uint64_t *digest = context;
    *digest = digest_of_string(digest_of_string(*digest, name), value ? value : "");
}

/* Limits and --jobs change only how far a shard gets. */
static uint64_t digest_of_options(const struct job *job, const struct explore_options *options)
{
    struct text words = {0};
    text_format(&words, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %d %d %" PRIu32,
                options->faults, options->random, options->extra_turns, options->long_wait,
                options->unreduced, options->keep_going, job->allowed);
    uint64_t digest = digest_of_string(0, words.bytes);
    for (size_t i = 0; job->allowances && i < job->allowances->entries.count; i++) {
        const struct allowance *allowance = &job->allowances->entries.items[i];
        text_clear(&words);
        text_format(&words, "%s %d %d", path_name(allowance->file), allowance->line,
                    allowance->kind);
        digest += digest_of_string(0, words.bytes);
    }
    text_free(&words);
    return digest;
}

void shards_add_json(struct text *json, const struct arguments *arguments, const struct job *job,
                     const struct explore_options *options, const struct explore_result *result)
{
    uint64_t settings = 0;
    settings_visit(&job->settings, add_setting, &settings);
    text_format(json,
                "{\"index\": %d, \"count\": %d, \"version\": \"" PGASIM_VERSION "\", "
                "\"program\": \"%016" PRIx64 "\", \"settings\": \"%016" PRIx64 "\", "
                "\"options\": \"%016" PRIx64 "\", \"faults\": %" PRIu64 ", \"turns\": %" PRIu64
                ", \"schedules\": %" PRIu64 ", \"name\": ",
                options->shard, options->shard_count, digest_of_program(arguments, job), settings,
                digest_of_options(job, options), options->faults, result->extra_turns,
                result->schedules);
    quote_json(json, path_name(arguments->operands.items[0]));
    struct text words = {0};
    load_add_words(&words, arguments);
    quote_json_member(json, "arguments", text_string(&words) + 1);
    text_add(json, "}");
    text_free(&words);
}
