#include "sim/cli/verdict.h"

#include "model/arithmetic.h"
#include "sim/cli/terminal.h"
#include "traces/support/quote.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    OUTPUTS_SHOWN = 10,
    LINES_SHOWN = 20
};

static const struct {
    const char *name, *words;
} gaps[] = {
    [GAP_FINDING] = {"finding", "it stopped at the first finding that is not allowed"},
    [GAP_MISSING_SHARD] = {"missing-shard", "not every shard's result is here"},
    [GAP_INTERRUPTED] = {"interrupted", "it was interrupted"},
    [GAP_TIME_LIMIT] = {"time-limit", "it stopped at --time-limit"},
    [GAP_MAX_SCHEDULES] = {"max-schedules", "it stopped at --max-schedules"},
    [GAP_SAMPLED] = {"random", "--random takes a sample"},
    [GAP_TOO_DEEP] =
        {"too-deep",
         "a run is too long to search to its end; shorten it, or sample with --random N"},
    [GAP_UNEVEN_SHARDS] =
        {"uneven-shards",
         "the shards gave a loop different numbers of turns; run them with the largest as --turns"},
    [GAP_POLLING] = {"polling", "it was bounded, as a loop changes its state while it waits"},
    [GAP_LONG_TRANSFER] = {"long-transfer",
                           "a long put or get races, and not all its words were tried apart"},
    [GAP_SHARD] = {"shard", "this shard is finished, and the others cover the rest"},
};

#define AS_ASSUMPTION_ROW(constant, name, words) {name, words},
static const struct {
    const char *name, *words;
} assumptions[] = {ASSUMPTIONS(AS_ASSUMPTION_ROW)};

const char *verdict_gap_name(enum explore_gap gap)
{
    return gaps[gap].name;
}

const char *verdict_assumption_name(enum assumption assumption)
{
    return assumptions[assumption].name;
}

static void print_coverage(const struct explore_result *result)
{
    const struct departure_coverage *coverage = &result->coverage;
    if (coverage->bounds == 0 || result->gap == GAP_NONE || result->gap == GAP_FINDING)
        return;
    terminal_print(stderr, STYLE_PLAIN,
                   "  it covered every schedule with up to %s from the usual order",
                   format_count(coverage->bounds - 1, "departure").text);
    if (coverage->is_cut)
        terminal_print(stderr, STYLE_PLAIN, ", but long ones only for their first %s",
                       format_count(coverage->choices, "step").text);
    terminal_print(stderr, STYLE_PLAIN, "\n");
}

void verdict_print(const char *name, uint64_t faults, bool has_findings,
                   const struct explore_result *result)
{
    terminal_print(stderr, STYLE_BOLD, "%s: ", name);
    if (result->gap != GAP_NONE)
        terminal_print(stderr, STYLE_WARNING, "the search is not complete after %s: %s\n",
                       format_count(result->schedules, "schedule").text, gaps[result->gap].words);
    else
        terminal_print(stderr, result->replay ? STYLE_BAD : STYLE_GOOD,
                       "the search is complete: %s cover%s every order%s%s\n",
                       format_count(result->schedules, "schedule").text,
                       result->schedules == 1 ? "s" : "", faults ? ", with up to " : "",
                       faults ? format_count(faults, "fault").text : "");
    print_coverage(result);
    if (result->gap == GAP_POLLING)
        terminal_print(stderr, STYLE_PLAIN,
                       "  it tried up to %s in every order (--turns), and waits of up to %s\n",
                       format_count(result->extra_turns, "extra turn").text,
                       format_count(result->longest_wait, "turn").text);
    if (result->lacks_memory)
        terminal_print(stderr, STYLE_PLAIN,
                       "  it remembered only %s, and went on more slowly; raise max-memory\n",
                       format_count(result->states, "state").text);
    if (!result->replay)
        terminal_print(stderr, STYLE_PLAIN, "  nothing found%s\n",
                       has_findings ? " but what is allowed" : "");
    for (int i = 0; i < ASSUMPTION_COUNT; i++)
        if (result->assumptions & ASSUMPTION_BIT(i))
            terminal_print(stderr, STYLE_WARNING, "  it assumes that %s\n", assumptions[i].words);
}

/* ---- Outputs ---- */

void verdict_print_heading(const struct explore_result *result, const char *what)
{
    terminal_print(stdout, STYLE_BOLD, "%s%s:\n", what, result->gap == GAP_NONE ? "" : " so far");
}

static size_t count_equal_lines(const char *one, const char *other)
{
    size_t count = 0;
    for (; *one && *one == *other; one++, other++)
        count += *one == '\n';
    return count;
}

/* A long output is shown from where it differs from another. */
static void print_output(size_t number, const struct printout *printout,
                         const struct printout *other)
{
    size_t count = string_count(printout->lines, "\n");
    size_t first =
        other && count > LINES_SHOWN ? count_equal_lines(printout->lines, other->lines) : 0;
    const char *line = string_find_line(printout->lines, (int)first + 1);
    terminal_print(stdout, STYLE_PLAIN, "%3zu. ", number);
    if (count == 0 && !printout->digest)
        terminal_print(stdout, STYLE_DIM, "nothing is printed\n");
    if (first > 0)
        terminal_print(stdout, STYLE_DIM, "... %s as in output %zu\n",
                       format_count(first, "line").text, number > 1 ? number - 1 : 2);
    for (size_t i = first; i < smaller(count, first + LINES_SHOWN); i++) {
        int length = (int)strcspn(line, "\n");
        terminal_print(stdout, STYLE_PLAIN, "%s%.*s\n", i > 0 ? "     " : "", length, line);
        line += length + 1;
    }
    if (count > first + LINES_SHOWN || printout->digest)
        terminal_print(stdout, STYLE_DIM, "     ... and more\n");
}

void verdict_print_outputs(const struct explore_result *result)
{
    const struct printout *printouts = result->printouts.kept.items;
    size_t count = result->printouts.kept.count;
    if (count == 0)
        return;
    verdict_print_heading(result,
                          format_phrase("%s%s", result->printouts.has_more ? "more than " : "",
                                        format_count(count, "output").text)
                              .text);
    for (size_t i = 0; i < smaller(count, OUTPUTS_SHOWN); i++)
        print_output(i + 1, &printouts[i], count > 1 ? &printouts[i > 0 ? i - 1 : 1] : NULL);
    if (count > OUTPUTS_SHOWN)
        terminal_print(stdout, STYLE_DIM, "  --json lists %zu\n", count);
}

/* ---- JSON ---- */

static void add_output_json(struct text *json, const struct printout *printout)
{
    char *lines = alloc_string(printout->lines), *rest = lines;
    text_add(json, "{\"lines\": [");
    for (const char *line; (line = strsep(&rest, "\n")) && *line;) {
        text_add(json, line > lines ? ", " : "");
        quote_json(json, line);
    }
    free(lines);
    if (printout->digest)
        text_format(json, "], \"cut\": \"%016" PRIx64 "\"}", printout->digest);
    else
        text_add(json, "], \"cut\": null}");
}

static void add_coverage_json(struct text *json, const struct departure_coverage *coverage)
{
    if (coverage->bounds == 0) {
        text_add(json, "null");
        return;
    }
    text_format(json, "{\"bound\": %" PRIu64 ", \"schedules\": %" PRIu64 ", \"first_steps\": ",
                coverage->bounds - 1, coverage->schedules);
    if (coverage->is_cut)
        text_format(json, "%" PRIu64 "}", coverage->choices);
    else
        text_add(json, "null}");
}

static void add_assumptions_json(struct text *json, const struct explore_result *result)
{
    const char *separator = "";
    for (int i = 0; i < ASSUMPTION_COUNT; i++)
        if (result->assumptions & ASSUMPTION_BIT(i)) {
            text_format(json, "%s\"%s\"", separator, assumptions[i].name);
            separator = ", ";
        }
}

void verdict_open_json(struct text *json, const struct explore_result *result)
{
    text_format(json, "{\"complete\": %s, \"schedules\": %" PRIu64,
                result->gap == GAP_NONE ? "true" : "false", result->schedules);
}

void verdict_add_json(struct text *json, const struct explore_result *result,
                      const char *trace_path)
{
    quote_json_member(json, "replay", result->replay);
    quote_json_member(json, "incomplete_because", gaps[result->gap].name);
    quote_json_member(json, "trace", trace_path);
    text_format(json, ", \"states\": %" PRIu64 ", \"bounded\": ", result->states);
    if (result->gap == GAP_POLLING)
        text_format(json, "{\"extra_turns\": %" PRIu64 ", \"long_wait\": %" PRIu64 "}",
                    result->extra_turns, result->longest_wait);
    else
        text_add(json, "null");
    text_add(json, ", \"assumes\": [");
    add_assumptions_json(json, result);
    text_add(json, "], \"departures\": ");
    add_coverage_json(json, &result->coverage);
    text_add(json, ", \"outputs\": [");
    for (size_t i = 0; i < result->printouts.kept.count; i++) {
        text_add(json, i > 0 ? ", " : "");
        add_output_json(json, &result->printouts.kept.items[i]);
    }
    text_format(json, "], \"more_outputs\": %s", result->printouts.has_more ? "true" : "false");
}
