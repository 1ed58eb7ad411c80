/* pgasim viz: one view of a trace, as text or in the format that the output's name asks for. */
#include "sim/cli/filter.h"
#include "sim/cli/terminal.h"
#include "traces/support/file.h"
#include "viz/canvas/dot.h"
#include "viz/perfetto.h"
#include "viz/timeline/timeline.h"

#include <string.h>

static void draw_timeline(struct trace *trace, const struct view_options *options, struct text *dot)
{
    struct timeline *timeline = timeline_load(trace, options);
    if (timeline) {
        timeline_draw(timeline, dot, NULL);
        terminal_print(stderr, STYLE_PLAIN, "%s", timeline_advice(timeline));
    }
    timeline_free(timeline);
}

static void write_timeline(struct trace *trace, const struct view_options *options,
                           struct text *text)
{
    struct timeline *timeline = timeline_load(trace, options);
    if (timeline)
        timeline_write(timeline, text);
    timeline_free(timeline);
}

/* In the order of --view's choices. */
static const struct view {
    const char *name;
    view_function *draw, *write;
    const char *own_options; /* those of viz_options, after the first two, that it heeds */
} views[] = {
    {"timeline", draw_timeline, write_timeline, "kinds max-events from-event collectives"},
    {"states", states_draw, states_write, "machine"},
    {"memory", memory_draw, memory_write, "op"},
    {"traffic", traffic_draw, traffic_write, "kinds"},
    {"waits", waits_draw, waits_write, ""},
    {"profile", profile_draw, profile_write, ""},
};

static const struct command_option viz_options[] = {
    {.name = "output",
     OPTION_OUTPUT,
     "OUT",
     "write a .svg, .png, .pdf, .dot, .txt, .html or .json file",
     'o'},
    {.name = "view", OPTION_CHOICE, "timeline|states|memory|traffic|waits|profile", "what to show"},
    {.name = "kinds",
     OPTION_TEXT,
     "LIST",
     "timeline, traffic: only these kinds of call, message or event, such as key,get; or op, "
     "message, wait, store, mark, state, fault, note, output"},
    {.name = "max-events",
     OPTION_NUMBER,
     "N",
     "timeline: show this many, not 400",
     .min = 1,
     .max = 100000},
    {.name = "from-event",
     OPTION_NUMBER,
     "SEQ",
     "timeline: start at this event, within an instant",
     .max = INT64_MAX},
    {.name = "collectives",
     OPTION_CHOICE,
     "auto|fold|unfold",
     "timeline: show each as one band; auto does so if the run would not fit"},
    {.name = "op",
     OPTION_NUMBER,
     "ID",
     "memory: translate the address of this call",
     .min = 1,
     .max = INT64_MAX},
    {.name = "machine", OPTION_TEXT, "NAME", "states: only this state machine"},
    {0},
};

static bool check_options(const struct arguments *arguments, const struct view *view,
                          struct problem *problem)
{
    for (const struct command_option *option = viz_options + 2; option->name; option++) {
        if (!option_given(arguments, option->name) || strstr(view->own_options, option->name))
            continue;
        const struct view *owner = views;
        while (!strstr(owner->own_options, option->name))
            owner++;
        return problem_set(problem, STATUS_BAD_INPUT,
                           "--%s does nothing in the %s view; it is for --view %s", option->name,
                           view->name, owner->name);
    }
    return true;
}

static bool check_output(const char *path, const struct view *view, struct problem *problem)
{
    enum picture_format format;
    bool is_whole_run = path_has_ending(path, ".html") || path_has_ending(path, ".json");
    if (!is_whole_run && !path_has_ending(path, ".txt") && !picture_format_of(path, &format))
        return problem_set(
            problem, STATUS_BAD_INPUT,
            "cannot tell a format from '%s'; end it in .svg, .png, .pdf, .dot, .txt, "
            ".html (the player) or .json (Perfetto)",
            path);
    if (is_whole_run && view != views)
        return problem_set(problem, STATUS_BAD_INPUT,
                           "the %s view has no %s form; use .svg, .png, .pdf, .dot or .txt",
                           view->name, path_ending(path));
    return true;
}

static void show(struct trace *trace, const struct view *view, const struct view_options *options,
                 const char *path)
{
    if (path_has_ending(path, ".json")) {
        perfetto_save(trace, options, path);
        return;
    }
    enum picture_format format;
    bool is_picture = path && picture_format_of(path, &format);
    struct text text = {0};
    if (path_has_ending(path, ".html"))
        player_write(trace, options, &text);
    else
        (is_picture ? view->draw : view->write)(trace, options, &text);

    bool ok = trace->problem->status == STATUS_OK;
    if (ok && is_picture)
        dot_save(&text, path, trace->problem);
    else if (ok && path)
        file_write(path, text_string(&text), text.length, trace->problem);
    else if (ok)
        terminal_print(stdout, STYLE_PLAIN, "%s", text_string(&text));
    text_free(&text);
}

static enum status run_viz(const struct arguments *arguments, struct problem *problem)
{
    const struct view *view = &views[option_number(arguments, "view", 0)];
    const char *path = option_text(arguments, "output");
    struct view_options options = {.kinds = option_text(arguments, "kinds"),
                                   .from_seq = (int64_t)option_number(arguments, "from-event", 0),
                                   .max_events = option_number(arguments, "max-events", 0),
                                   .collectives = (enum collective_folding)option_number(
                                       arguments, "collectives", FOLD_IF_LONG),
                                   .op = (int64_t)option_number(arguments, "op", 0),
                                   .machine = option_text(arguments, "machine")};
    if (!filter_read(&options, arguments, problem) || !check_options(arguments, view, problem) ||
        (path && !check_output(path, view, problem)))
        return problem->status;
    struct trace *trace = trace_open(arguments->operands.items[0], problem);
    if (trace)
        show(trace, view, &options, path);
    trace_close(trace);
    return problem->status;
}

const struct command viz_command = {
    .name = "viz",
    .operands = "TRACE.db",
    .summary = "draw a trace, or show it as text",
    .description =
        "Shows a trace as text, or writes it in the format that OUT's ending names. SVG, PNG and "
        "PDF need Graphviz; DOT does not. An .html file is a player that steps through the run, "
        "and a .json file opens in Perfetto.\n"
        "The timeline has a lifeline for each PE, with time running down. The other views show the "
        "protocol's state machines, each PE's memory with one address translated, who talks to "
        "whom, and who waits for whom. The profile shows where the time went: each PE at true "
        "scale, the critical path, and the busiest cards and links.",
    .examples = "pgasim viz first-key.db\n"
                "pgasim viz first-key.db -o first-key.svg\n"
                "pgasim viz ring.db --pes 0..3 --from 10us --to 20us -o part.png\n"
                "pgasim viz hang.db --view waits -o waits.svg\n"
                "pgasim viz heat.db --view profile -o profile.png\n",
    .options = {viz_options, filter_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run_viz,
};
