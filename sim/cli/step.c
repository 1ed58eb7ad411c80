/* `pgasim step`: the user is the chooser. Going back runs the job again, up to that point. */
#include "sim/cli/load.h"
#include "sim/cli/report.h"
#include "sim/cli/step_json.h"
#include "sim/cli/terminal.h"

#include <stdlib.h>
#include <unistd.h>

/* Shows what has happened since the last time. While catching up, that is nothing new. */
static void tell_story(struct stepper *stepper, bool quietly)
{
    if (stepper->wants_json)
        step_json_keep_story(stepper);
    for (size_t i = 0; !quietly && i < stepper->story.rows.count; i++)
        terminal_print(stepper->dialogue, STYLE_PLAIN, "  %s\n",
                       text_string(&stepper->story.rows.items[i].text));
    story_clear(&stepper->story);
}

static struct choice recall(struct stepper *stepper)
{
    const struct pick *pick = &stepper->schedule.picks.items[stepper->position++];
    for (size_t i = 0; i < stepper->option_count; i++)
        if (stepper->options[i]->name == pick->name)
            return (struct choice){stepper->options[i], pick->move};
    stepper->errand = ERRAND_QUIT; /* the program did something else this time */
    return (struct choice){0};
}

static void converse_between_steps(struct stepper *stepper)
{
    stepper_list(stepper);
    stepper_ask(stepper);
    if (stepper->wants_json && stepper->errand == ERRAND_QUIT)
        step_json_keep_state(stepper);
}

/* No action if the errand is done. */
static struct choice run_errand(struct stepper *stepper)
{
    struct action **options = stepper->options;
    if (stepper->errand == ERRAND_CHOICE) {
        stepper->errand = ERRAND_NONE;
        return stepper->choice;
    }
    if (stepper->errand == ERRAND_NEXT && stepper->count-- > 0)
        return (struct choice){options[choice_natural(options, stepper->option_count)], MOVE_TAKE};
    for (size_t i = 0; stepper->errand == ERRAND_RUN_PE && i < stepper->option_count; i++)
        if (options[i]->kind == ACTION_THREAD && options[i]->pe == stepper->pe &&
            !options[i]->spin.is_aside)
            return (struct choice){options[i], MOVE_TAKE};
    return (struct choice){0};
}

static struct choice step_choose(struct chooser *chooser, struct world *world,
                                 struct action **options, size_t count)
{
    struct stepper *stepper = (struct stepper *)chooser;
    stepper->options = options;
    stepper->option_count = count;
    (void)world;
    tell_story(stepper, stepper->errand == ERRAND_RESTART);
    if (stepper->position < stepper->schedule.picks.count)
        return recall(stepper);

    struct choice choice = run_errand(stepper);
    if (!choice.action) {
        converse_between_steps(stepper);
        choice = run_errand(stepper);
    }
    if (choice.action) {
        schedule_add(&stepper->schedule, choice, options, count);
        story_add_choice(&stepper->story, choice);
        stepper->position++;
    }
    return choice;
}

static void hear_finding(void *context, const struct event *event)
{
    struct stepper *stepper = context;
    if (stepper->errand == ERRAND_RESTART)
        return;
    tell_story(stepper, false);
    fflush(stdout);
    report_finding(stepper->job,
                   &(struct finding){event->finding.kind, event->origin.pe, event->origin.site,
                                     event->time_ns, event->finding.message,
                                     event->finding.other_site, false});
}

/* Returns the last run's result, or NULL with a problem. */
static const struct run_result *converse(struct stepper *stepper, struct simulator *simulator,
                                         struct problem *problem)
{
    struct listener listeners[] = {story_listener(&stepper->story),
                                   {hear_finding, stepper, EVENT_BIT(EVENT_FINDING)}};
    struct run_options options = {
        .chooser = &stepper->chooser, .listeners = listeners, .listener_count = 2};
    const struct run_result *result;
    stepper->story.effects.world = simulator_world(simulator);
    do {
        stepper->position = stepper->story.effects.inspector.objects.count = 0;
        text_clear(&stepper->story_json);
        result = simulator_run(simulator, &options, problem);
        if (result && result->end != RUN_ABANDONED) {
            tell_story(stepper, false);
            stepper->option_count = 0;
            converse_between_steps(stepper);
        }
    } while (result && stepper->errand == ERRAND_RESTART);
    return result;
}

static enum status run_step(const struct arguments *arguments, struct problem *problem)
{
    struct scenario *scenario = load_scenario(arguments, problem);
    if (!scenario)
        return problem->status;
    struct job *job = &scenario->job;
    struct simulator *simulator = simulator_create(job, load_engine(arguments, ENGINE_FIBERS));
    bool wants_json = option_given(arguments, "json");
    struct stepper stepper = {.chooser.choose = step_choose,
                              .arguments = arguments,
                              .job = job,
                              .story.job = job,
                              .interactive = isatty(STDIN_FILENO),
                              .dialogue = wants_json ? stderr : stdout,
                              .wants_json = wants_json,
                              .world = simulator_world(simulator)};
    terminal_print(stepper.dialogue, STYLE_DIM,
                   "You are the network. Type a number, or `help`. Barrier messages and acks "
                   "arrive by themselves.\n");
    const struct run_result *result = converse(&stepper, simulator, problem);
    bool failed = result && run_failure(job, result);

    stepper.schedule.new_rules = stepper.chooser.used_new_rules;
    char *token = schedule_token(&stepper.schedule);
    const char *trace_path = option_text(arguments, "output");
    fflush(stdout);
    struct text json = {0};
    if (result && wants_json)
        step_json_add(&json, &stepper, result, token, trace_path);
    simulator_destroy(simulator);
    if (problem->status == STATUS_OK)
        report_replay(arguments, token);
    if (problem->status == STATUS_OK && trace_path &&
        recording_save(job, token, trace_path, problem))
        report_trace(trace_path);
    if (problem->status == STATUS_OK)
        terminal_write_data(text_string(&json));

    free(token);
    text_free(&json);
    text_free(&stepper.story_json);
    text_free(&stepper.state_json);
    story_free(&stepper.story);
    schedule_free(&stepper.schedule);
    free(stepper.commands.items);
    scenario_free(scenario);
    if (stepper.had_mistake && !stepper.interactive)
        return STATUS_BAD_INPUT;
    return failed ? STATUS_FAILED : STATUS_OK;
}

static const struct command_option options[] = {
    TRACE_OUTPUT_OPTION("at the end, record the run, finished in the usual order"),
    {.name = "json",
     OPTION_FLAG,
     NULL,
     "at the end, print the story and what can happen next as JSON"},
    {0},
};

const struct command step_command = {
    .name = "step",
    .operands = JOB_OPERANDS,
    .summary = "be the network: choose what happens next",
    .description = "Lists what can happen next, and lets you choose: run a PE, or deliver, drop, "
                   "duplicate or refuse a message. You can look at caches and memory, go back, "
                   "finish the run, and save a token for `pgasim run --replay`. Type `help` for "
                   "the commands, which can also come from a pipe.",
    .examples =
        "pgasim step first-key.scn\n"
        "printf 'run 1\\nrun 0\\ndrop\\nfinish\\n' | pgasim step first-key.scn -o lost.db\n",
    .options = {options, setting_options, variant_options, engine_options, c_options},
    .min_operands = 1,
    .max_operands = MANY_OPERANDS,
    .passes_arguments = true,
    .run = run_step,
};
