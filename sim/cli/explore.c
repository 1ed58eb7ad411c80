/* `pgasim explore` */
#include "model/arithmetic.h"
#include "sim/cli/interrupt.h"
#include "sim/cli/load.h"
#include "sim/cli/outputs.h"
#include "sim/cli/report.h"
#include "sim/cli/shards.h"
#include "sim/cli/terminal.h"
#include "sim/cli/verdict.h"
#include "sim/core/quantity.h"
#include "sim/explore/account.h"
#include "traces/platform/console.h"
#include "traces/support/file.h"
#include "traces/support/quote.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

enum {
    MAX_JOBS = 1024,
    MAX_FAULTS = 1000
};

/* The context is the time at which to stop. */
static bool show_progress(void *context, const struct search_progress *progress)
{
    if (progress_is_due()) {
        const struct departure_coverage *coverage = &progress->coverage;
        struct text line = {0};
        text_format(&line, "searching: %s, %s, roughly %.0f%% done",
                    format_count(progress->schedules, "schedule").text,
                    format_count(progress->outcomes, "outcome").text,
                    progress->share_done < 0.99 ? 100 * progress->share_done : 99);
        if (coverage->bounds > 1 && !coverage->is_cut)
            text_format(&line, "; all up to %s",
                        format_count(coverage->bounds - 1, "departure").text);
        progress_show("%s", line.bytes);
        text_free(&line);
    }
    return console_clock_ns() < *(const uint64_t *)context;
}

/* The limit counts from now, so compiling is part of it. */
static bool read_deadline(const struct arguments *arguments, uint64_t *deadline_ns,
                          struct problem *problem)
{
    uint64_t limit_ns = MAX_TIME_NS;
    if (option_quantity(arguments, "time-limit", DIMENSION_TIME, &limit_ns, problem) &&
        limit_ns == 0)
        problem_set(problem, STATUS_BAD_INPUT, "--time-limit must be more than 0, such as 30s");
    *deadline_ns = console_clock_ns() + smaller(limit_ns, MAX_TIME_NS);
    return problem->status == STATUS_OK;
}

static void add_outcome(struct text *text, const struct outcome *outcome, bool as_json)
{
    for (size_t i = 0; i < outcome->observations.count; i++) {
        const struct observation *observation = &outcome->observations.items[i];
        char *name = string_format("%d.%s", observation->pe, observation->name);
        text_add(text, i > 0 ? ", " : "");
        (as_json ? quote_json : text_add)(text, name);
        text_format(text, as_json ? ": %" PRId64 : " = %" PRId64, observation->value);
        free(name);
    }
}

static void print_json(const struct arguments *arguments, const struct job *job,
                       const struct explore_options *options, const struct explore_result *result,
                       const char *trace_path)
{
    struct text json = {0};
    verdict_open_json(&json, result);
    text_add(&json, ", \"outcomes\": [");
    for (size_t i = 0; i < result->outcomes.count; i++) {
        text_add(&json, i > 0 ? ", {" : "{");
        add_outcome(&json, &result->outcomes.items[i], true);
        text_add(&json, "}");
    }
    text_add(&json, "], \"findings\": ");
    report_add_findings_json(&json, job, result->findings.items, result->findings.count);
    verdict_add_json(&json, result, trace_path);
    if (options->shard_count > 0) {
        text_add(&json, ", \"shard\": ");
        shards_add_json(&json, arguments, job, options, result);
    }
    text_add(&json, "}\n");
    terminal_write_data(json.bytes);
    text_free(&json);
}

static void print_outcomes(const struct explore_result *result)
{
    if (result->outcomes.count > 0)
        verdict_print_heading(result, format_count(result->outcomes.count, "outcome").text);
    for (size_t i = 0; i < result->outcomes.count; i++) {
        struct text line = {0};
        add_outcome(&line, &result->outcomes.items[i], false);
        terminal_print(stdout, STYLE_PLAIN, "  %s\n",
                       line.length > 0 ? text_string(&line) : "nothing observed");
        text_free(&line);
    }
    verdict_print_outputs(result);
}

/* Shards that a launcher starts side by side must not write the same file. */
static char *default_trace_path(const struct arguments *arguments,
                                const struct explore_options *options)
{
    char *path = recording_default_path(arguments->operands.items[0]);
    if (!options->shard_count || strcasecmp(option_text(arguments, "shard"), "auto") != 0)
        return path;
    char *own_path = path_with_ending(path, format_phrase("-shard%d.db", options->shard).text);
    free(path);
    return own_path;
}

static void print_account(struct job *job, const char *token, struct problem *problem)
{
    struct text account = {0};
    if (account_write(job, token, &account, problem) && account.length > 0)
        terminal_print(stderr, STYLE_PLAIN, "This order fails:\n%s\n", text_string(&account));
    text_free(&account);
}

static void conclude(const struct arguments *arguments, struct job *job,
                     const struct explore_options *options, const struct explore_result *result,
                     struct problem *problem)
{
    const char *path = arguments->operands.items[0];
    char *default_trace = default_trace_path(arguments, options);
    const char *trace_path =
        option_given(arguments, "output") ? option_text(arguments, "output") : default_trace;
    if (!result->replay || result->gap == GAP_INTERRUPTED || option_given(arguments, "no-trace"))
        trace_path = NULL;

    if (result->replay)
        print_account(job, result->replay, problem);
    for (size_t i = 0; i < result->findings.count; i++)
        report_finding(job, &result->findings.items[i]);
    if (!option_given(arguments, "json"))
        print_outcomes(result);
    verdict_print(path_name(path), options->faults, result->findings.count > 0, result);
    if (result->replay)
        report_replay(arguments, result->replay);
    if (trace_path && output_check(trace_path, FILE_TRACE, arguments, job, problem) &&
        recording_save(job, result->replay, trace_path, problem))
        report_trace(trace_path);
    if (option_given(arguments, "json") && problem->status == STATUS_OK)
        print_json(arguments, job, options, result, trace_path);
    free(default_trace);
}

static enum status run_explore(const struct arguments *arguments, struct problem *problem)
{
    uint64_t deadline_ns;
    struct explore_options options = {
        .faults = option_number(arguments, "faults", 0),
        .random = option_number(arguments, "random", 0),
        .max_schedules = option_number(arguments, "max-schedules", 0),
        .extra_turns = option_number(arguments, "turns", 0),
        .long_wait = option_number(arguments, "long-wait", 0),
        .unreduced = option_given(arguments, "no-reduction"),
        .keep_going = option_given(arguments, "keep-going"),
        .jobs = (int)option_number(arguments, "jobs", 1),
        .engine = load_engine(arguments, ENGINE_FIBERS),
        .departures_first = true,
        .on_progress = show_progress,
        .progress_context = &deadline_ns,
    };
    const char *shard = option_text(arguments, "shard");
    if ((shard && !shards_read(shard, &options, problem)) ||
        !read_deadline(arguments, &deadline_ns, problem) ||
        !options_exclude(arguments, "random", "no-reduction", problem) ||
        !options_exclude(arguments, "output", "no-trace", problem))
        return problem->status;
    struct scenario *scenario = load_scenario(arguments, problem);
    if (!scenario)
        return problem->status;

    options.interrupt = interrupt_flag();
    struct explore_result result = {0};
    struct allowances allowances = {0};
    bool searched = load_allowances(arguments, &allowances, problem);
    allowances_attach(&allowances, &scenario->job);
    searched = searched && explore(&scenario->job, &options, &result, problem);
    progress_clear();
    if (searched)
        conclude(arguments, &scenario->job, &options, &result, problem);
    enum status status = result.replay ? STATUS_FAILED : STATUS_OK;
    if (problem->status == STATUS_OK)
        report_idle_allowances(&allowances);
    allowances_free(&allowances);
    explore_result_free(&result);
    scenario_free(scenario);
    return status;
}

static const struct command_option options[] = {
    {.name = "faults",
     OPTION_NUMBER,
     "N",
     "also place up to N drops, duplicates, refusals and early time-outs",
     .max = MAX_FAULTS},
    {.name = "random", OPTION_NUMBER, "N", "sample N schedules in place of trying all", .min = 1},
    {.name = "max-schedules", OPTION_NUMBER, "N", "stop after N schedules", .min = 1},
    {.name = "time-limit", OPTION_TEXT, "TIME", "stop after this much real time, such as 30s"},
    {.name = "turns",
     OPTION_NUMBER,
     "N",
     "let a loop that counts while it waits go round N more times (default: 3)",
     .min = 1,
     .max = 4096},
    {.name = "long-wait",
     OPTION_NUMBER,
     "N",
     "also let such a loop wait for up to N turns (default: 1048576)",
     .min = 16,
     .max = 1 << 24},
    {.name = "jobs", OPTION_NUMBER, "N", "use N cores", 'j', .min = 1, .max = MAX_JOBS},
    {.name = "shard",
     OPTION_TEXT,
     "I/N|auto",
     "take the I-th of N parts of the search; auto asks mpirun or Slurm"},
    {.name = "keep-going", OPTION_FLAG, NULL, "do not stop at the first finding"},
    {.name = "no-reduction",
     OPTION_FLAG,
     NULL,
     "try every order, even of steps that share nothing"},
    TRACE_OUTPUT_OPTION("where a failure's trace goes (default: ./NAME.db)"),
    {.name = "no-trace", OPTION_FLAG, NULL, "write no trace of a failure"},
    {.name = "json", OPTION_FLAG, NULL, "print the result as JSON"},
    {0},
};

const struct command explore_command = {
    .name = "explore",
    .operands = JOB_OPERANDS,
    .summary = "search every order of thread steps and message deliveries",
    .description =
        "Runs the program in every order that the ordering rules allow, whatever the latencies, "
        "and lists the outcomes of its `observe` statements, or the outputs of a C program. It "
        "ignores `expect` lines.\n"
        "It stops at the first finding that is not allowed, shrinks that schedule, tells it in the "
        "program's own lines, and saves it as a trace and as a token for `pgasim run --replay`.",
    .examples = "pgasim explore missing-fence.scn --set races=off\n"
                "pgasim explore shared-slot.scn --set protocol=hardened --faults 2 --jobs 2\n"
                "pgasim explore halo.c --pes 8 --random 10000\n"
                "pgasim explore lock.c --pes 6 --time-limit 30s\n",
    .options = {options, setting_options, variant_options, allow_options, engine_options,
                c_options},
    .min_operands = 1,
    .max_operands = MANY_OPERANDS,
    .passes_arguments = true,
    .run = run_explore,
};
