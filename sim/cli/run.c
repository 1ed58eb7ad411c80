/* `pgasim run` */
#include "sim/cli/load.h"
#include "sim/cli/outputs.h"
#include "sim/cli/report.h"
#include "sim/cli/terminal.h"
#include "sim/cli/watch.h"
#include "sim/suite/verdict.h"
#include "traces/support/file.h"
#include "traces/support/quote.h"
#include "traces/support/suggest.h"
#include "viz/narration/explain.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PES_ON_THREADS = 1024
};

struct run {
    const struct arguments *arguments;
    const char *trace_path, *picture_path; /* each may be NULL */
    const char *skip_reason;               /* the option under which expectations do not apply */
};

static void collect_output(void *lines, const struct event *event)
{
    text_add(lines, ((struct text *)lines)->length > 0 ? ", " : "");
    quote_json(lines, event->text);
}

static void print_json(const struct recording *recording, const struct verdict *verdict, bool ok,
                       const struct text *output)
{
    const struct run_result *result = recording->result;
    struct text json = {0};
    text_format(&json, "{\"status\": \"%s\"", ok ? "ok" : "failed");
    for (const struct run_count *count = run_counts; count->name; count++)
        text_format(&json, ", \"%s\": %" PRIu64, count->name, run_count_of(count, result));
    text_add(&json, ", \"findings\": ");
    report_add_findings_json(&json, recording->job, result->findings.items, result->findings.count);
    text_format(&json, ", \"expectations\": {\"held\": %zu, \"failed\": %zu}", verdict->held,
                verdict->failed);
    text_format(&json, ", \"interrupted\": %s, \"trace\": ",
                result->end == RUN_INTERRUPTED ? "true" : "false");
    quote_json(&json, recording->trace_path);
    text_format(&json, ", \"output\": [%s]}\n", text_string(output));
    terminal_write_data(json.bytes);
    text_free(&json);
}

static void report_expectations(const struct scenario *scenario, const struct verdict *verdict,
                                const char *skip_reason)
{
    size_t total = scenario->expectations.count, checked = verdict->held + verdict->failed;
    if (skip_reason && total > 0)
        terminal_print(stderr, STYLE_PLAIN,
                       "  %s skipped: `expect` describes the file as written, not under --%s\n",
                       format_count(total, "expectation").text, skip_reason);
    else if (verdict->failed > 0)
        terminal_print(stderr, STYLE_BAD, "  %zu of %s failed\n", verdict->failed,
                       format_count(checked, "expectation").text);
    else if (checked > 0)
        terminal_print(stderr, STYLE_GOOD, "  %s held\n",
                       format_count(checked, "expectation").text);
    if (!skip_reason && (checked < total || scenario->variants.count > 0))
        terminal_print(stderr, STYLE_PLAIN, "  its %s checked only by `pgasim test`\n",
                       checked < total ? "searches are" : "variants are");
}

/* A run that passes says little about a fault that never struck. */
static void report_idle_faults(const struct recording *recording)
{
    const struct settings *settings = &recording->job->settings;
    const struct fault *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < settings->faults.count; i++)
        if (!simulator_fault_struck(recording->simulator, i) && count++ == 0)
            first = &settings->faults.items[i];
    if (!first)
        return;
    bool needs_request = first->kind == FAULT_REFUSE ||
                         (first->kind <= FAULT_DELAY && message_kind_is_protocol(first->message));
    terminal_print(stderr, STYLE_WARNING, "  the fault on line %d never struck", first->line);
    if (needs_request && settings->config.exchange == EXCHANGE_ALLGATHER)
        terminal_print(stderr, STYLE_WARNING,
                       " (keys are asked for only with `exchange on-demand`)");
    if (count > 1)
        terminal_print(stderr, STYLE_WARNING, ", nor did %zu more", count - 1);
    terminal_print(stderr, STYLE_PLAIN, "\n");
}

static bool is_ideal(const struct settings *settings)
{
    return spelling_matches(settings->machine, strlen(settings->machine), "ideal") &&
           !settings_have_costs(settings);
}

static bool is_ok(const struct run *run, const struct scenario *scenario,
                  const struct run_result *result, const struct verdict *verdict)
{
    FOR_EACH (const struct finding, finding, result->findings)
        if (run->skip_reason ? !job_allows_finding(&scenario->job, finding)
                             : finding_is_unexpected(scenario, finding, false))
            return false;
    return verdict->failed == 0 && result->end != RUN_INTERRUPTED;
}

static void narrate(const struct run *run, struct trace *trace)
{
    struct text story = {0};
    if (explain_trace(trace, &(struct view_options){0}, false, &story))
        terminal_print(option_given(run->arguments, "json") ? stderr : stdout, STYLE_PLAIN, "%s\n",
                       text_string(&story));
    text_free(&story);
}

static void draw(const struct run *run, struct problem *problem)
{
    const char *words[] = {"-o", run->picture_path, "--", run->trace_path, NULL};
    command_execute(&viz_command, (char **)words, problem);
}

/* Everything that follows the run itself. */
static enum status conclude(const struct run *run, const struct scenario *scenario,
                            const struct recording *recording, const struct text *output,
                            struct problem *problem)
{
    const struct run_result *result = recording->result;
    bool is_whole = result->end != RUN_INTERRUPTED;
    struct verdict verdict = {0};
    if (is_whole && option_given(run->arguments, "explain"))
        narrate(run, recording->trace);
    if (is_whole && !run->skip_reason)
        verdict_check_run(&verdict, scenario, recording->simulator, result, recording->trace,
                          problem);
    bool ok = is_ok(run, scenario, result, &verdict);
    if (problem->status == STATUS_OK) {
        if (verdict.failed > 0)
            terminal_print(stderr, STYLE_PLAIN, "%s\n", text_string(&verdict.failures));
        report_run(recording);
        if (!result->cut_short)
            report_idle_faults(recording);
        if (result->read_clock && is_ideal(&scenario->job.settings))
            terminal_print(stderr, STYLE_WARNING,
                           "  the program reads the clock, but on machine ideal computing is free: "
                           "try --set machine=infiniband\n");
        if (is_whole)
            report_expectations(scenario, &verdict, run->skip_reason);
        if (run->trace_path)
            report_trace(run->trace_path);
        if (option_given(run->arguments, "json"))
            print_json(recording, &verdict, ok, output);
        if (is_whole && run->picture_path)
            draw(run, problem);
    }
    verdict_free(&verdict);
    return ok ? STATUS_OK : STATUS_FAILED;
}

static enum status run_scenario(const struct run *run, struct scenario *scenario,
                                struct problem *problem)
{
    const struct arguments *arguments = run->arguments;
    bool is_large = scenario->job.settings.config.pes > MAX_PES_ON_THREADS;
    struct text output = {0};
    struct recording_options options = {
        .trace_path = run->trace_path,
        .needs_trace = option_given(arguments, "explain") ||
                       (!run->skip_reason && verdict_needs_trace(scenario)),
        .replay = option_text(arguments, "replay"),
        .engine = load_engine(arguments, is_large ? ENGINE_FIBERS : ENGINE_THREADS),
        .print_output = !option_given(arguments, "json"),
    };
    if (!options.print_output)
        options.listener = (struct listener){collect_output, &output, EVENT_BIT(EVENT_OUTPUT)};
    struct recording recording;
    enum status status = STATUS_FAILED;
    if (recording_make(&recording, &scenario->job, &options, problem))
        status = conclude(run, scenario, &recording, &output, problem);
    recording_free(&recording);
    text_free(&output);
    return status;
}

/* The paths may be the defaults, which no option names. */
static bool check_outputs(const struct run *run, const struct job *job, struct problem *problem)
{
    const char *trace = run->trace_path, *picture = run->picture_path;
    return (!trace || output_check(trace, FILE_TRACE, run->arguments, job, problem)) &&
           (!picture || output_check(picture, FILE_OTHER, run->arguments, job, problem)) &&
           outputs_check_distinct(trace, picture, problem);
}

/* A watch, if there is one, learns of the sources that loading turned up. */
static enum status load_and_run(const struct run *run, struct file_watch *watch,
                                struct problem *problem)
{
    struct scenario *scenario = load_scenario(run->arguments, problem);
    if (!scenario)
        return problem->status;
    struct problem ignored = {0};
    for (size_t i = 0; watch && i < scenario->job.sources.count; i++)
        watch_add(watch, scenario->job.sources.items[i].path, &ignored);
    enum status status = STATUS_BAD_INPUT;
    struct allowances allowances = {0};
    if (check_outputs(run, &scenario->job, problem) &&
        load_allowances(run->arguments, &allowances, problem)) {
        allowances_attach(&allowances, &scenario->job);
        status = run_scenario(run, scenario, problem);
    }
    if (problem->status == STATUS_OK)
        report_idle_allowances(&allowances);
    allowances_free(&allowances);
    scenario_free(scenario);
    return status;
}

static void keep_running(const struct run *run, struct problem *problem)
{
    struct file_watch *watch = watch_open(problem);
    if (!watch)
        return;
    for (size_t i = 0; i < run->arguments->operands.count; i++)
        watch_add(watch, run->arguments->operands.items[i], problem);
    for (bool again = problem->status == STATUS_OK; again; again = watch_wait(watch)) {
        struct problem passing = {0};
        load_and_run(run, watch, &passing);
        if (passing.status != STATUS_OK)
            problem_report(&passing);
        terminal_print(stderr, STYLE_DIM,
                       "\nWatching %s: save it to run again, Ctrl-C to stop.\n\n",
                       run->arguments->operands.items[0]);
    }
    watch_close(watch);
}

static const char *find_skip_reason(const struct arguments *arguments)
{
    static const char *const reasons[] = {"set", "pes", "replay", NULL};
    const char *const *reason = reasons;
    while (*reason && !option_given(arguments, *reason))
        reason++;
    return *reason;
}

static enum status run_run(const struct arguments *arguments, struct problem *problem)
{
    if (!options_exclude(arguments, "output", "no-trace", problem) ||
        !options_exclude(arguments, "draw", "no-trace", problem) ||
        !options_exclude(arguments, "watch", "json", problem))
        return problem->status;
    struct run run = {arguments, option_text(arguments, "output"), option_text(arguments, "draw"),
                      find_skip_reason(arguments)};
    char *default_trace = recording_default_path(arguments->operands.items[0]);
    if (!run.trace_path && !option_given(arguments, "no-trace"))
        run.trace_path = default_trace;

    enum status status = STATUS_OK;
    if (option_given(arguments, "watch")) {
        char *default_picture = run.trace_path ? path_with_ending(run.trace_path, ".svg") : NULL;
        if (!run.picture_path)
            run.picture_path = default_picture;
        if (check_outputs(&run, NULL, problem))
            keep_running(&run, problem);
        free(default_picture);
    } else {
        status = load_and_run(&run, NULL, problem);
    }
    free(default_trace);
    return status;
}

static const struct command_option options[] = {
    TRACE_OUTPUT_OPTION("where the trace goes (default: ./NAME.db)"),
    {.name = "no-trace", OPTION_FLAG, NULL, "write no trace"},
    {.name = "explain", OPTION_FLAG, NULL, "tell what happened and why, as `pgasim explain` does"},
    {.name = "draw", OPTION_OUTPUT, "OUT", "draw the timeline, as `pgasim viz -o OUT` does"},
    {.name = "watch",
     OPTION_FLAG,
     NULL,
     "run and draw (by default NAME.svg) again whenever the file is saved"},
    {.name = "replay", OPTION_TEXT, "TOKEN", "follow a schedule from `explore` or `step`"},
    {.name = "json", OPTION_FLAG, NULL, "print the result, with the program's output, as JSON"},
    {0},
};

const struct command run_command = {
    .name = "run",
    .operands = JOB_OPERANDS,
    .summary = "run a scenario or an OpenSHMEM C program, and record a trace",
    .description =
        "Runs a scenario, a C program or what `pgasim cc` built. The program's output goes to "
        "stdout and the report to stderr. The trace replaces an older one only once it is whole, "
        "and never replaces a file that is not a trace.\n"
        "A scenario's `expect` lines are checked, except under --set, --pes or --replay. PEs run "
        "on threads, or on fibers if there are over 1,024.",
    .examples = "pgasim run ring.scn\n"
                "pgasim run ring.scn --pes 8 --set exchange=on-demand -o lazy.db\n"
                "pgasim run halo.c --pes 4 -DN=100 -- input.txt\n",
    .options = {options, setting_options, variant_options, allow_options, engine_options,
                c_options},
    .min_operands = 1,
    .max_operands = MANY_OPERANDS,
    .passes_arguments = true,
    .run = run_run,
};
