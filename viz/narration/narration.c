/* Puts the rows of a chronicle in the order in which things happened, and has each told. */
#include "model/arithmetic.h"
#include "viz/narration/teller.h"

#include <inttypes.h>
#include <stdlib.h>

const char *const step_topic_names[TOPIC_COUNT] = {STEP_TOPICS(AS_NAME)};

/*
 * X(kind, noun, topic, what tells it, the chronicle's rows that have such a moment,
 *   and from such a row: seq, time, PE, peer, op, line, file)
 */
/* clang-format off */
#define MOMENT_KINDS(X)                                                                 \
    X(CALL_BEGINS,        "op",          TOPIC_CALL,    tell_call_begin,  calls,        \
      row->seq, row->start_ns, row->pe, row->peer, row->id, -1, -1)                     \
    X(CALL_ENDS,          "op",          TOPIC_CALL,    tell_call_end,    calls,        \
      row->end_seq, row->end_ns, row->pe, row->peer, row->id, -1, -1)                   \
    X(WAIT_BEGINS,        "wait",        TOPIC_WAIT,    tell_wait,        waits,        \
      row->seq, row->start_ns, row->pe, row->peer, row->op, row->line, row->file)       \
    X(MESSAGE_IS_SENT,    "message",     TOPIC_MESSAGE, tell_sent,        messages,     \
      row->seq, row->sent_ns, row->src, row->dst, row->op, -1, -1)                      \
    X(MESSAGE_ARRIVES,    "message",     TOPIC_MESSAGE, tell_delivered,   messages,     \
      row->delivered_seq, row->delivered_ns, row->dst, row->src, row->op, -1, -1)       \
    X(MESSAGE_IS_HANDLED, "message",     TOPIC_MESSAGE, tell_handled,     messages,     \
      row->handled_seq, row->handled_ns, row->dst, row->src, row->op, -1, -1)           \
    X(KEY_CHANGES,        "key",         TOPIC_KEY,     tell_key,         keys,         \
      row->seq, row->time_ns, row->pe, row->peer, row->op, -1, -1)                      \
    X(PROTOCOL_DETOURS,   "transition",  TOPIC_KEY,     tell_detour,      detours,      \
      row->seq, row->time_ns, row->pe, row->peer, row->op, -1, -1)                      \
    X(STORE_LANDS,        "store",       TOPIC_MEMORY,  tell_store,       stores,       \
      row->seq, row->time_ns, row->pe, -1, row->op, row->line, row->file)               \
    X(MARK_IS_MADE,       "mark",        TOPIC_MESSAGE, tell_mark,        marks,        \
      row->seq, row->time_ns, row->pe, row->peer, row->op, -1, -1)                      \
    X(FAULT_STRIKES,      "fault",       TOPIC_FAULT,   tell_fault,       faults,       \
      row->seq, row->time_ns, row->pe, -1, -1, row->line, 0)                            \
    X(NOTE_IS_SHOWN,      "note",        TOPIC_NOTE,    tell_note,        notes,        \
      row->seq, row->time_ns, row->pe, -1, -1, row->line, row->file)                    \
    X(LINE_IS_PRINTED,    "output",      TOPIC_OUTPUT,  tell_output,      output,       \
      row->seq, row->time_ns, row->pe, -1, -1, row->line, row->file)                    \
    X(VALUE_IS_OBSERVED,  "observation", TOPIC_OUTPUT,  tell_observation, observations, \
      row->seq, row->time_ns, row->pe, -1, -1, -1, -1)                                  \
    X(FINDING_IS_MADE,    "finding",     TOPIC_FINDING, tell_finding,     findings,     \
      row->seq, row->time_ns, row->pe, -1, row->op, row->line, row->file)
/* clang-format on */

#define AS_MOMENT_KIND(kind, ...) kind,
enum moment_kind {
    MOMENT_KINDS(AS_MOMENT_KIND)
};

struct told_moment {
    enum moment_kind kind;
    const char *noun;
    enum step_topic topic;
    const void *row;
    int64_t id, seq, time_ns, pe, peer, op, line, file;
};
typedef ARRAY(struct told_moment) moments;

static int compare_moments(const void *one, const void *other)
{
    const struct told_moment *a = one, *b = other;
    return ORDER_THEN(ORDER_OF(a->seq, b->seq), ORDER_OF(a->kind, b->kind));
}

static moments list_moments(const struct chronicle *chronicle)
{
    moments list = {0};
#define ADD_MOMENTS(kind, noun, topic, tell, array, ...)                        \
    FOR_EACH (const __typeof__(*chronicle->array.items), row, chronicle->array) \
        *ARRAY_PUSH(list) = (struct told_moment){kind, noun, topic, row, row->id, __VA_ARGS__};
    MOMENT_KINDS(ADD_MOMENTS)
    ARRAY_SORT(list, compare_moments);
    return list;
}

static void tell_note(struct teller *teller, const struct remark_row *note)
{
    say(teller, "%s", note->text);
}

static void tell_output(struct teller *teller, const struct remark_row *line)
{
    say_who(teller, line->pe, line->thread);
    say(teller, " prints: %s", line->text);
}

static void tell_observation(struct teller *teller, const struct observation_row *seen)
{
    say(teller, "PE %" PRId64 " observes %s = %" PRId64 ".", seen->pe, seen->name, seen->value);
}

static void tell_moment(struct teller *teller, const struct told_moment *moment)
{
#define TELL_MOMENT(its_kind, noun, topic, tell, ...) \
    if (moment->kind == (its_kind))                   \
        tell(teller, moment->row);
    MOMENT_KINDS(TELL_MOMENT)
}

static void follow_activity(struct teller *teller, const struct told_moment *moment)
{
    struct pe_activity *activity = activity_of(teller, moment->pe);
    if (moment->kind == CALL_BEGINS)
        activity->call = moment->row;
    else if (moment->kind == WAIT_BEGINS && moment->op <= 0)
        activity->pause = moment->row;
    else if (moment->kind == MESSAGE_IS_HANDLED &&
             ((const struct message_row *)moment->row)->has_payload)
        activity->key_message = moment->row;
    else if (moment->kind == KEY_CHANGES)
        follow_key(teller, moment->row);
    else if (moment->kind == FAULT_STRIKES)
        activity->crashed |= ((const struct fault_row *)moment->row)->kind == FAULT_CRASH;
}

/* A PE that only serves another's call does so on none of its threads' behalf. */
static int64_t thread_of(const struct told_moment *moment, const struct call_row *call)
{
    if (moment->kind == WAIT_BEGINS)
        return ((const struct wait_row *)moment->row)->thread;
    if (moment->kind == NOTE_IS_SHOWN || moment->kind == LINE_IS_PRINTED)
        return ((const struct remark_row *)moment->row)->thread;
    return call && call->pe == moment->pe ? call->thread : -1;
}

static struct told_step step_of(const struct chronicle *chronicle, const struct told_moment *moment)
{
    struct told_step step = {.seq = moment->seq,
                             .time_ns = moment->time_ns,
                             .topic = moment->topic,
                             .pe = moment->pe,
                             .peer = moment->peer,
                             .op = moment->op,
                             .line = moment->line,
                             .file = moment->file,
                             .noun = moment->noun,
                             .id = moment->id};
    if (moment->kind == FAULT_STRIKES) {
        const struct fault_row *fault = moment->row;
        const struct message_row *message = chronicle_message(chronicle, fault->message);
        step.op = message ? message->op : -1;
    }
    const struct call_row *call = chronicle_call(chronicle, step.op);
    step.thread = thread_of(moment, call);
    if (call && step.line <= 0) {
        step.line = call->line;
        step.file = call->file;
    }
    return step;
}

/* Makes a step of what the teller has said, if it said anything. */
static void keep_step(struct narration *narration, struct teller *teller)
{
    if (!teller->text.length)
        return;
    teller->step.text = string_printable(teller->text.bytes);
    *ARRAY_PUSH(narration->steps) = teller->step;
    text_clear(&teller->text);
}

static void tell_phase(struct narration *narration, struct teller *teller, int64_t seq,
                       int64_t time_ns, void (*tell)(struct teller *teller))
{
    teller->step =
        (struct told_step){seq, time_ns, TOPIC_PHASE, -1, -1, -1, -1, -1, -1, NULL, -1, NULL};
    tell(teller);
    keep_step(narration, teller);
}

static bool is_in_scope(const struct narration *narration, const struct told_step *step)
{
    const struct chronicle_scope *scope = &narration->scope;
    if (scope->op)
        return step->op == scope->op;
    bool chosen = step->topic == TOPIC_FINDING || step->topic == TOPIC_FAULT ||
                  selection_has_pe(&scope->selection, step->pe) ||
                  selection_has_pe(&scope->selection, step->peer);
    return chosen && step->time_ns >= scope->selection.window.from_ns &&
           step->time_ns <= scope->selection.window.to_ns &&
           (step->seq <= narration->chronicle.last_seq || step->topic == TOPIC_FINDING);
}

static void tell_moments(struct narration *narration, struct teller *teller, step_filter *wanted,
                         void *context)
{
    moments list = list_moments(teller->chronicle);
    FOR_EACH (const struct told_moment, moment, list) {
        if (moment->seq < 0)
            continue;
        follow_activity(teller, moment);
        teller->step = step_of(teller->chronicle, moment);
        if (is_in_scope(narration, &teller->step) &&
            (!wanted || wanted(context, narration, &teller->step))) {
            tell_moment(teller, moment);
            keep_step(narration, teller);
        }
    }
    free(list.items);
}

static void clear_steps(struct narration *narration)
{
    for (size_t i = 0; i < narration->steps.count; i++)
        free(narration->steps.items[i].text);
    narration->steps.count = 0;
}

void narration_tell(struct narration *narration, step_filter *wanted, void *context)
{
    const struct chronicle *chronicle = &narration->chronicle;
    const struct selection *selection = &narration->scope.selection;
    struct teller teller = {.chronicle = chronicle, .selection = selection};
    teller.activities = alloc_zeroed((size_t)selection->pe_count + 1, sizeof *teller.activities);
    teller.async_progress = TRACE_INTEGER(chronicle->trace, "SELECT value = 'async' FROM run"
                                                            " WHERE key = 'progress'") == 1;
    clear_steps(narration);
    if (selection->folds_start && selection->window.from_ns == 0)
        tell_phase(narration, &teller, 0, 0, tell_start_up);
    tell_moments(narration, &teller, wanted, context);
    bool ends_in_finding =
        narration->steps.count &&
        narration->steps.items[narration->steps.count - 1].topic == TOPIC_FINDING;
    if (!narration->scope.op && !ends_in_finding && chronicle->last_seq == INT64_MAX &&
        selection->window.from_ns <= chronicle->end_ns &&
        selection->window.to_ns >= chronicle->end_ns)
        tell_phase(narration, &teller, INT64_MAX, chronicle->end_ns, tell_end);
    text_free(&teller.text);
    free(teller.activities);
    free(teller.zero_entries.items);
}

bool narration_load(struct narration *narration, struct trace *trace,
                    const struct view_options *options, size_t max_rows)
{
    *narration = (struct narration){.scope = {.op = options->op, .max_rows = max_rows}};
    struct view_options view = *options;
    if (options->op) {
        struct window window;
        if (!trace_window_of_op(trace, options->op, &window))
            return problem_set(trace->problem, STATUS_BAD_INPUT,
                               "'%s' has no op %" PRId64 "; its ops are numbered 1 to %" PRId64,
                               trace->path, options->op,
                               TRACE_INTEGER(trace, "SELECT coalesce(max(id), 0) FROM ops"));
        view = (struct view_options){
            .from_ns = window.from_ns, .to_ns = window.to_ns, .has_to = true, .unfold = true};
    }
    if (selection_make(&narration->scope.selection, trace, &view))
        chronicle_load(&narration->chronicle, &narration->scope);
    return trace->problem->status == STATUS_OK;
}

void narration_free(struct narration *narration)
{
    clear_steps(narration);
    free(narration->steps.items);
    chronicle_free(&narration->chronicle);
}
