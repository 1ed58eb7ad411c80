/* `pgasim sweep` */
#include "sim/suite/sweep.h"

#include "sim/cli/interrupt.h"
#include "sim/cli/load.h"
#include "sim/cli/recording.h"
#include "sim/cli/terminal.h"
#include "sim/suite/region.h"
#include "traces/support/file.h"
#include "traces/support/quote.h"
#include "viz/canvas/dot.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct experiment {
    const struct arguments *arguments;
    const char *output_path; /* NULL for CSV on stdout */
    struct sweep sweep;
    struct text csv, title;
    size_t failed_runs;
};

/* The length of the "{NAME}" that starts a string, if NAME is the axis's; or else 0. */
static size_t placeholder_length(const char *string, const struct axis *axis)
{
    size_t length = strlen(axis->key);
    bool matches = axis->kind == AXIS_ARGUMENT && *string == '{' &&
                   strncmp(string + 1, axis->key, length) == 0 && string[length + 1] == '}';
    return matches ? length + 2 : 0;
}

/* For the caller to free. */
static char *fill_in(const struct sweep *sweep, size_t run, const char *argument)
{
    struct text filled = {0};
    while (*argument) {
        size_t axis = 0, length = 0;
        while (axis < sweep->axes.count &&
               (length = placeholder_length(argument, &sweep->axes.items[axis])) == 0)
            axis++;
        if (length > 0)
            text_add(&filled, sweep_label(sweep, run, axis));
        else
            text_add_bytes(&filled, argument, length = 1);
        argument += length;
    }
    return filled.bytes ? filled.bytes : alloc_string("");
}

static const struct command_option *define_option(void)
{
    const struct command_option *option = c_options;
    while (option->letter != 'D')
        option++;
    return option;
}

/* Loads the job as if the command line had given this run's values. */
static struct scenario *load_combination(const struct experiment *experiment, size_t run,
                                         struct problem *problem)
{
    const struct sweep *sweep = &experiment->sweep;
    const struct arguments *given = experiment->arguments;
    struct arguments arguments = {given->command, given->operands, .passed = {0}};
    struct overrides overrides = {0}, macros = {0};
    overrides_read(&overrides, given);
    for (size_t i = 0; i < sweep->axes.count; i++) {
        const struct axis *axis = &sweep->axes.items[i];
        if (axis->kind != AXIS_ARGUMENT)
            overrides_add(axis->kind == AXIS_MACRO ? &macros : &overrides, axis->key,
                          sweep_label(sweep, run, i));
    }
    for (size_t i = 0; i < given->options.count; i++)
        *ARRAY_PUSH(arguments.options) = given->options.items[i];
    for (size_t i = 0; i < macros.settings.count; i++)
        *ARRAY_PUSH(arguments.options) =
            (struct given_option){define_option(), .text = macros.settings.items[i]};
    for (size_t i = 0; i < given->passed.count; i++)
        *ARRAY_PUSH(arguments.passed) = fill_in(sweep, run, given->passed.items[i]);

    struct scenario *scenario = load_scenario_with(&arguments, &overrides, problem);
    ARRAY_FREE_WITH(arguments.passed, free);
    free(arguments.options.items);
    overrides_free(&macros);
    overrides_free(&overrides);
    return scenario;
}

static void end_line(struct experiment *experiment)
{
    text_add(&experiment->csv, "\n");
    if (experiment->output_path)
        return;
    terminal_write_data(experiment->csv.bytes);
    fflush(stdout);
    text_clear(&experiment->csv);
}

static void add_header(struct experiment *experiment)
{
    for (size_t axis = 0; axis < experiment->sweep.axes.count; axis++) {
        quote_csv(&experiment->csv, experiment->sweep.axes.items[axis].key);
        text_add(&experiment->csv, ",");
    }
    for (const struct run_count *count = run_counts; count->name; count++)
        text_format(&experiment->csv, "%s,", count->name);
    if (experiment->sweep.times_region)
        text_add(&experiment->csv, "region_ns,");
    if (experiment->sweep.scaling != SCALING_NONE)
        text_add(&experiment->csv, "speedup,efficiency,");
    text_add(&experiment->csv, "status");
    end_line(experiment);
}

static void add_gain(struct text *csv, struct gain gain)
{
    if (isnan(gain.speedup))
        text_add(csv, ",,");
    else
        text_format(csv, "%.4f,%.4f,", gain.speedup, gain.efficiency);
}

static void add_row(struct experiment *experiment, size_t run, const struct recording *recording,
                    uint64_t region_ns)
{
    for (size_t axis = 0; axis < experiment->sweep.axes.count; axis++) {
        quote_csv(&experiment->csv, sweep_label(&experiment->sweep, run, axis));
        text_add(&experiment->csv, ",");
    }
    for (const struct run_count *count = run_counts; count->name; count++)
        text_format(&experiment->csv, "%" PRIu64 ",", run_count_of(count, recording->result));
    if (experiment->sweep.times_region)
        text_format(&experiment->csv, "%" PRIu64 ",", region_ns);
    if (experiment->sweep.scaling != SCALING_NONE)
        add_gain(&experiment->csv, sweep_gain(&experiment->sweep, run));
    const struct finding *failure = run_failure(recording->job, recording->result);
    text_add(&experiment->csv, failure ? finding_names[failure->kind] : "ok");
    experiment->failed_runs += failure != NULL;
    end_line(experiment);
}

static bool run_combination(struct experiment *experiment, size_t run, struct problem *problem)
{
    struct scenario *scenario = load_combination(experiment, run, problem);
    if (!scenario)
        return false;
    if (run == 0) {
        const struct job *job = &scenario->job;
        text_add(&experiment->title,
                 job->settings.title ? job->settings.title : path_name(job->sources.items[0].path));
        add_header(experiment);
    }
    progress_show("run %zu of %zu", run + 1, experiment->sweep.runs);
    struct recording_options options = {.engine =
                                            load_engine(experiment->arguments, ENGINE_FIBERS)};
    struct region_timer timer;
    if (experiment->sweep.times_region)
        options.listener = region_timer_start(&timer, scenario->job.settings.config.pes);
    struct recording recording;
    bool ok = recording_make(&recording, &scenario->job, &options, problem) && !*interrupt_flag();
    uint64_t time_ns = ok ? recording.result->time_ns : 0;
    if (options.listener.hear)
        time_ns = region_timer_stop(&timer, time_ns);
    if (ok) {
        sweep_record(&experiment->sweep, run, recording.result, time_ns);
        add_row(experiment, run, &recording, time_ns);
    }
    recording_free(&recording);
    scenario_free(scenario);
    return ok && !ferror(stdout);
}

static void save(const struct experiment *experiment, struct problem *problem)
{
    const char *path = experiment->output_path;
    if (path_has_ending(path, ".csv")) {
        file_write(path, experiment->csv.bytes, experiment->csv.length, problem);
        return;
    }
    struct text dot = {0};
    sweep_draw(&experiment->sweep, text_string(&experiment->title), &dot);
    dot_save(&dot, path, problem);
    text_free(&dot);
}

static bool check_placeholder(const struct axis *axis, const struct arguments *arguments,
                              struct problem *problem)
{
    for (size_t i = 0; i < arguments->passed.count; i++)
        for (const char *rest = arguments->passed.items[i]; *rest; rest++)
            if (placeholder_length(rest, axis) > 0)
                return true;
    return problem_set(
        problem, STATUS_BAD_INPUT,
        "--vary-arg %s: say where the value goes among the program's arguments, as in -- {%s}",
        axis->key, axis->key);
}

/* In the order of the command line. */
static bool add_axes(struct sweep *sweep, const struct arguments *arguments,
                     struct problem *problem)
{
    FOR_EACH (const struct given_option, given, arguments->options) {
        enum axis_kind kind = 0;
        while (axis_options[kind] && strcmp(axis_options[kind], given->option->name) != 0)
            kind++;
        if (axis_options[kind] && !sweep_add_axis(sweep, kind, given->text, problem))
            return false;
    }
    FOR_EACH (const struct axis, axis, sweep->axes)
        if (axis->kind == AXIS_ARGUMENT && !check_placeholder(axis, arguments, problem))
            return false;
    return true;
}

static bool plan(struct experiment *experiment, struct problem *problem)
{
    const char *written, *path = experiment->output_path;
    enum picture_format format;
    if (path && !path_has_ending(path, ".csv") && !picture_format_of(path, &format))
        return problem_set(problem, STATUS_BAD_INPUT,
                           "'%s' must end in .csv, .svg, .png, .pdf or .dot", path);
    const struct arguments *arguments = experiment->arguments;
    struct sweep *sweep = &experiment->sweep;
    sweep->scaling = (enum scaling)option_number(arguments, "scaling", SCALING_NONE);
    sweep->times_region = option_given(arguments, "region");
    if (!add_axes(sweep, arguments, problem))
        return false;
    for (size_t cursor = 0; (written = option_next(arguments, "together", &cursor));)
        if (!sweep_join_axes(sweep, written, problem))
            return false;
    return sweep_plan(sweep, problem);
}

static enum status run_sweep(const struct arguments *arguments, struct problem *problem)
{
    struct experiment experiment = {arguments, .output_path = option_text(arguments, "output")};
    bool ok = plan(&experiment, problem);
    for (size_t run = 0; ok && run < experiment.sweep.runs; run++)
        ok = run_combination(&experiment, run, problem);
    if (ok && experiment.output_path)
        save(&experiment, problem);
    if (experiment.failed_runs > 0)
        terminal_print(stderr, STYLE_WARNING,
                       "%zu of %s had a finding; the CSV's column `status` names it\n",
                       experiment.failed_runs, format_count(experiment.sweep.runs, "run").text);
    sweep_free(&experiment.sweep);
    text_free(&experiment.csv);
    text_free(&experiment.title);
    return experiment.failed_runs > 0 ? STATUS_FAILED : STATUS_OK;
}

static const struct command_option options[] = {
    {.name = "vary",
     OPTION_TEXT,
     "KEY=A,B,...",
     "a setting and its values, of which any may be a range such as 1..8; may be repeated"},
    {.name = "vary-macro", OPTION_TEXT, "NAME=A,B,...", "C: the same for a macro, as with -D"},
    {.name = "vary-arg",
     OPTION_TEXT,
     "NAME=A,B,...",
     "C: the same for whatever stands as {NAME} in ARGS"},
    {.name = "together", OPTION_TEXT, "KEY,KEY", "vary these in step, not in every combination"},
    {.name = "region",
     OPTION_FLAG,
     NULL,
     "time from shmem_pcontrol(1) to shmem_pcontrol(0), or else from start-up's end to shut-down's "
     "beginning"},
    {.name = "scaling",
     OPTION_CHOICE,
     "strong|weak",
     "give speed-up and efficiency, against the first value of pes"},
    {.name = "output", OPTION_OUTPUT, "OUT", "a plot (.svg, .png, .pdf, .dot) or a .csv file", 'o'},
    {0},
};

const struct command sweep_command = {
    .name = "sweep",
    .operands = JOB_OPERANDS,
    .summary = "run once for each combination of settings; give CSV or a plot",
    .description = "Runs the file once for each combination of the varied settings, and prints one "
                   "CSV row per run. A plot shows time, messages, key bytes and cache memory "
                   "against the first numeric setting, with a line for each combination of the "
                   "others. `expect` lines are ignored.",
    .examples =
        "pgasim sweep ring.scn --vary latency=1us,2us,5us\n"
        "pgasim sweep ring.scn --vary pes=2,8,32 --vary exchange=allgather,on-demand -o "
        "cost.svg\n"
        "pgasim sweep heat.c --set machine=infiniband --vary pes=1,4,16 --region --scaling strong\n"
        "pgasim sweep heat.c --vary pes=1,4,16 --vary-arg N=64,128,256 --together pes,N -- {N}\n",
    .options = {options, setting_options, variant_options, engine_options, c_options},
    .min_operands = 1,
    .max_operands = MANY_OPERANDS,
    .passes_arguments = true,
    .run = run_sweep,
};
