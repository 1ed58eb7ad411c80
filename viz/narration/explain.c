/* Chooses which steps of a narration to print, and lays them out. */
#include "viz/narration/explain.h"

#include "traces/imported.h"
#include "viz/names.h"
#include "viz/narration/narration.h"
#include "viz/narration/path.h"

#include <stdlib.h>
#include <string.h>

enum {
    PAGE_COLUMNS = 96,
    TIME_COLUMNS = 11,
    INDENT = TIME_COLUMNS + 2,
    HANG = 2, /* of a step's further lines */

    MAX_WHOLE_STEPS = 150, /* a longer story is shortened */
    MAX_SAMPLE_STEPS = 100,
    MAX_STEPS_PER_CALL = 24, /* in a shortened story */
    MAX_FAULTS_TOLD = 3,
    MAX_FINDINGS_TOLD = 10,

    ROWS_FOR_SAMPLE = 50000,
    ROWS_FOR_ALL = 500000
};

static void add_wrapped(struct text *out, const char *sentences)
{
    size_t column = INDENT;
    while (*sentences) {
        size_t length = strcspn(sentences, " ");
        /* "PE 0" and "2.000 us" stay in one piece. */
        if (sentences[length] && ((length == 2 && strncmp(sentences, "PE", 2) == 0) ||
                                  (length > 4 && sentences[length - 4] == '.')))
            length += 1 + strcspn(sentences + length + 1, " ");
        if (column > INDENT && column + 1 + length > PAGE_COLUMNS) {
            text_format(out, "\n%*s", INDENT + HANG, "");
            column = INDENT + HANG;
        } else if (column > INDENT) {
            text_add(out, " ");
            column++;
        }
        text_add_bytes(out, sentences, length);
        column += length;
        sentences += length + (sentences[length] == ' ');
    }
}

/* The user's own words and a finding's layout are left as they are. */
static void add_indented(struct text *out, const char *lines)
{
    for (; *lines; lines++) {
        text_add_bytes(out, lines, 1);
        if (*lines == '\n')
            text_format(out, "%*s", INDENT + HANG, "");
    }
}

static void add_steps(struct text *out, const struct narration *narration)
{
    bool has_times = !trace_is_imported(narration->chronicle.trace);
    for (size_t i = 0; i < narration->steps.count; i++) {
        const struct told_step *step = &narration->steps.items[i];
        bool same_time = i > 0 && step[-1].time_ns == step->time_ns;
        text_format(out, "%*s  ", TIME_COLUMNS,
                    same_time || !has_times ? "" : format_time((uint64_t)step->time_ns).text);
        if (step->topic == TOPIC_NOTE)
            text_add(out, "Note: ");
        if (step->topic == TOPIC_NOTE || step->topic == TOPIC_OUTPUT ||
            step->topic == TOPIC_FINDING)
            add_indented(out, step->text);
        else
            add_wrapped(out, step->text);
        text_add(out, "\n");
    }
}

static bool fits_whole(void *context, const struct narration *narration,
                       const struct told_step *step)
{
    (void)context;
    (void)step;
    return narration->steps.count <= MAX_WHOLE_STEPS;
}

struct example {
    int64_t file, line, op;
    const char *noun; /* if it is no call */
    enum call_kind kind;
    enum lookup_outcome look_up;
};

/*
 * A long run repeats itself. So each line of the program is told once for each way in which its key
 * look-up went, and besides that only the calls that met a fault or a finding.
 */
struct sample {
    ARRAY(struct example) examples;
    size_t faults, findings;
};

static bool is_troubled(const struct chronicle *chronicle, int64_t op)
{
    for (size_t i = 0; i < chronicle->findings.count && i < MAX_FINDINGS_TOLD; i++)
        if (chronicle->findings.items[i].op == op)
            return true;
    for (size_t i = 0; i < chronicle->faults.count && i < MAX_FAULTS_TOLD; i++) {
        const struct message_row *message =
            chronicle_message(chronicle, chronicle->faults.items[i].message);
        if (message && message->op == op)
            return true;
    }
    return false;
}

static bool is_example(struct sample *sample, const struct call_row *call,
                       const struct told_step *step)
{
    struct example wanted = {step->file,
                             step->line,
                             step->op,
                             call ? "" : step->noun,
                             call ? call->kind : CALL_KIND_COUNT,
                             call ? call->key : LOOKUP_OUTCOME_COUNT};
    FOR_EACH (const struct example, known, sample->examples)
        if (known->line == wanted.line && known->file == wanted.file &&
            known->kind == wanted.kind && known->look_up == wanted.look_up &&
            strcmp(known->noun, wanted.noun) == 0)
            return call && known->op == call->id;
    *ARRAY_PUSH(sample->examples) = wanted;
    return true;
}

static size_t count_steps_of(const struct narration *narration, int64_t op)
{
    size_t count = 0;
    for (size_t i = 0; i < narration->steps.count; i++)
        count += narration->steps.items[i].op == op;
    return count;
}

static bool fits_sample(void *context, const struct narration *narration,
                        const struct told_step *step)
{
    struct sample *sample = context;
    if (step->topic == TOPIC_FINDING)
        return sample->findings++ < MAX_FINDINGS_TOLD;
    if (step->topic == TOPIC_FAULT)
        return sample->faults++ < MAX_FAULTS_TOLD;
    const struct call_row *call = chronicle_call(&narration->chronicle, step->op);
    bool chosen = (call && is_troubled(&narration->chronicle, call->id)) ||
                  (narration->steps.count < MAX_SAMPLE_STEPS && is_example(sample, call, step));
    return chosen && (!call || (call->end_seq == step->seq) ||
                      count_steps_of(narration, call->id) < MAX_STEPS_PER_CALL);
}

static void tell_sample(struct narration *narration, struct text *out)
{
    struct sample sample = {0};
    narration_tell(narration, fits_sample, &sample);
    free(sample.examples.items);
    text_add(out,
             narration->scope.op
                 ? "This call is long, so only its beginning and end are told; --all tells all.\n\n"
                 : "This run is long, so each line of the program is told by its first example.\n"
                   "--all tells every step; --pes, --from and --to choose a part.\n\n");
}

/* Returns whether it was shortened. */
static bool add_story(struct narration *narration, bool all, struct text *out)
{
    narration_tell(narration, all ? NULL : fits_whole, NULL);
    bool shortened = !all && narration->steps.count > MAX_WHOLE_STEPS;
    if (shortened)
        tell_sample(narration, out);
    add_steps(out, narration);
    if (!narration->steps.count)
        text_add(out, "Nothing happens in this part of the run.\n");
    if (narration->chronicle.last_seq != INT64_MAX)
        text_format(out, "%*s... The rest is too much to tell at once; --from goes on later.\n",
                    INDENT, "");
    return shortened;
}

/* Where time is the point: in a long run, or on a machine. */
static bool wants_path(struct trace *trace, const struct view_options *options, bool shortened)
{
    bool is_whole = !options->pes && !options->has_to && options->from_ns == 0;
    return is_whole && !trace_is_imported(trace) &&
           (shortened ||
            TRACE_INTEGER(trace, "SELECT value <> 'ideal' FROM run WHERE key = 'machine'") == 1);
}

bool explain_path(struct trace *trace, bool all, struct text *out)
{
    if (!trace_check_has_times(trace, "the critical path"))
        return false;
    struct text page = {0};
    text_format(&page, "%s\n%s\n\n", name_run(trace), name_settings(trace));
    path_tell(trace, all, &page);
    text_add_printable(out, text_string(&page));
    text_free(&page);
    return trace->problem->status == STATUS_OK;
}

bool explain_trace(struct trace *trace, const struct view_options *options, bool all,
                   struct text *out)
{
    struct narration narration;
    struct text page = {0};
    if (narration_load(&narration, trace, options,
                       all || options->op ? ROWS_FOR_ALL : ROWS_FOR_SAMPLE)) {
        if (options->op)
            summarize_call(&narration, &page);
        else
            text_format(&page, "%s\n%s\n", name_run(trace), name_settings(trace));
        text_add(&page, "\n");
        bool shortened = add_story(&narration, all, &page);
        if (!options->op && wants_path(trace, options, shortened)) {
            text_add(&page, "\n");
            path_tell(trace, all, &page);
        }
        if (!options->op) {
            text_add(&page, "\n");
            summarize_run(&narration, &page);
        }
    }
    text_add_printable(out, text_string(&page));
    text_free(&page);
    narration_free(&narration);
    return trace->problem->status == STATUS_OK;
}
