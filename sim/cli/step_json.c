#include "sim/cli/step_json.h"

#include "model/arithmetic.h"
#include "sim/cli/report.h"
#include "traces/support/quote.h"

static const char *const kind_names[] = {
    [ACTION_CRASH] = "crash",   [ACTION_DELIVER] = "message", [ACTION_PROGRESS] = "progress",
    [ACTION_THREAD] = "thread", [ACTION_TIMER] = "timer",     [ACTION_NUDGE] = "poll",
    [ACTION_PACKET] = "packet"};

/* The command that makes each move. */
static const char *const move_names[] = {[MOVE_TAKE] = "deliver",
                                         [MOVE_DROP] = "drop",
                                         [MOVE_DUPLICATE] = "duplicate",
                                         [MOVE_REFUSE] = "refuse"};

/* Also frees the value. */
static void add_member(struct text *json, const char *name, struct text *value)
{
    quote_json_member(json, name, text_string(value));
    text_free(value);
}

void step_json_keep_story(struct stepper *stepper)
{
    size_t command = stepper->commands.count;
    while (command > 0 && stepper->commands.items[command - 1] >= stepper->position)
        command--;
    struct text *json = &stepper->story_json;
    FOR_EACH (const struct story_row, row, stepper->story.rows) {
        text_format(json,
                    "%s{\"command\": %zu, \"pe\": %d, \"text\": ", json->length > 0 ? ", " : "",
                    command, row->pe);
        quote_json(json, text_string(&row->text));
        text_add(json, "}");
    }
}

static void add_option(struct text *json, const struct stepper *stepper, size_t index)
{
    const struct action *action = stepper->options[index];
    const struct message *message = action_message(action);
    text_format(json, "%s{\"number\": %zu, \"kind\": \"%s\", \"pe\": %d", index > 0 ? ", " : "",
                index + 1, kind_names[action->kind], message ? message->dst : action->pe);
    if (message)
        text_format(json, ", \"from\": %d", message->src);
    struct text description = {0};
    story_describe(&description, stepper->world, action);
    add_member(json, "text", &description);
    text_add(json, ", \"moves\": [");
    for (size_t move = 0, count = 0; move < COUNT_OF(move_names); move++)
        if (action_allows(action, (enum move)move))
            text_format(json, "%s\"%s\"", count++ > 0 ? ", " : "", move_names[move]);
    text_add(json, "]}");
}

static void add_pe(struct text *json, struct stepper *stepper, int pe)
{
    struct text view = {0};
    text_format(json, "%s{\"pe\": %d", pe > 0 ? ", " : "", pe);
    inspect_threads(&view, stepper->world, pe);
    add_member(json, "where", &view);
    inspect_cache(&view, stepper->world, pe);
    add_member(json, "cache", &view);
    inspect_memory(&view, &stepper->story.effects.inspector, stepper->world, pe);
    add_member(json, "memory", &view);
    text_add(json, "}");
}

void step_json_keep_state(struct stepper *stepper)
{
    struct text *json = &stepper->state_json;
    text_format(json, "\"over\": %s, \"options\": [", stepper->option_count ? "false" : "true");
    for (size_t i = 0; i < stepper->option_count; i++)
        add_option(json, stepper, i);
    text_add(json, "], \"pes\": [");
    for (int pe = 0; pe < stepper->job->settings.config.pes && pe < MOST_PES_SHOWN; pe++)
        add_pe(json, stepper, pe);
    text_add(json, "], ");
}

void step_json_add(struct text *json, const struct stepper *stepper,
                   const struct run_result *result, const char *token, const char *trace_path)
{
    text_format(json, "{%s\"story\": [%s], \"findings\": ", text_string(&stepper->state_json),
                text_string(&stepper->story_json));
    report_add_findings_json(json, stepper->job, result->findings.items, result->findings.count);
    quote_json_member(json, "replay", token);
    quote_json_member(json, "trace", trace_path);
    text_add(json, "}\n");
}
