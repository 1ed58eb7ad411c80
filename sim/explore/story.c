#include "sim/explore/story.h"

#include "sim/check/words.h"

#include <inttypes.h>
#include <stdlib.h>

static void add_message(struct text *text, const struct job *job, const struct message *message)
{
    int64_t start = message_piece_start(message);
    if (start != NONE)
        text_format(text, "the piece at byte %" PRId64 " of ", start);
    text_format(text, "PE %d's %s", message->src, words_message(message->kind));
    if (message->origin.site) {
        text_add(text, message->origin.pe == message->src ? " (" : " (for ");
        words_site(text, job, message->origin.site);
        text_add(text, ")");
    }
}

static void add_statement(struct text *text, const struct job *job, site_t site, const char *joint)
{
    words_site(text, job, site);
    text_add(text, joint);
    words_whole_source(text, job, site);
}

static void describe_aside(struct text *text, const struct action *action)
{
    const struct thread *thread = action_thread(action);
    text_add(text, "let ");
    words_thread(text, thread->pe, thread->number);
    text_add(text, " go round its loop again, though nothing that it read has changed");
    if (thread->site) {
        text_add(text, "; ");
        add_statement(text, world_job(thread->world), thread->site, ": ");
    }
}

static void describe_thread(struct text *text, const struct thread *thread)
{
    const struct job *job = world_job(thread->world);
    text_add(text, "run ");
    words_thread(text, thread->pe, thread->number);
    if (thread->site) {
        text_add(text, " from ");
        add_statement(text, job, thread->site, ": ");
    } else if (thread_activity(thread)->op) {
        text_add(text, thread_activity(thread)->call_kind == CALL_INIT
                           ? " from the start of its program"
                           : " in finalize");
    }
}

void story_describe(struct text *text, const struct world *world, const struct action *action)
{
    const struct message *message = action_message(action);
    if (message) {
        text_add(text, action_reads_source(action) ? "read the source of " : "deliver ");
        add_message(text, world_job(world), message);
        text_format(text, " to PE %d", message->dst);
    } else if (action->spin.is_aside) {
        describe_aside(text, action);
    } else if (action->kind == ACTION_THREAD) {
        describe_thread(text, action_thread(action));
    } else if (action->kind == ACTION_TIMER) {
        text_format(text, "let PE %d's time-out fire", action->pe);
    } else {
        text_format(text,
                    action->kind == ACTION_CRASH ? "crash PE %d" : "let PE %d's polling loop go on",
                    action->pe);
    }
}

/* ---- Rows from events ---- */

/* NULL if what follows must start a row. */
static struct story_row *open_row(const struct story *story)
{
    return story->rows.count > 0 && !story->next_marks ? &story->rows.items[story->rows.count - 1]
                                                       : NULL;
}

static struct story_row *new_row(struct story *story, int pe, int thread, struct origin origin)
{
    struct story_row *row = ARRAY_PUSH(story->rows);
    *row = (struct story_row){
        .pe = pe, .thread = thread, .origin = origin, .marks = story->next_marks};
    story->next_marks = 0;
    words_thread(&row->text, pe, thread);
    text_add(&row->text, "  ");
    return row;
}

static struct text *new_notable_row(struct story *story, int pe, struct origin origin)
{
    struct story_row *row = new_row(story, pe, 0, origin);
    row->is_notable = true;
    return &row->text;
}

/* The row of the statement that a thread is running; NULL in start-up and shut-down. */
static struct story_row *statement_row(struct story *story, const struct event *event)
{
    site_t site = event->origin.site;
    if (!site)
        return NULL;
    struct story_row *row = open_row(story);
    if (!row || row->site != site || row->pe != event->pe || row->thread != event->thread ||
        row->touch_count == MOST_TOUCHES) {
        row = new_row(story, event->pe, event->thread, event->origin);
        row->site = site;
        add_statement(&row->text, story->job, site, "  ");
    }
    row->origin = event->origin;
    return row;
}

static void add_long_wait(struct story *story, const struct thread *thread)
{
    struct story_row *row =
        new_row(story, thread->pe, thread->number, (struct origin){.pe = thread->pe});
    row->is_notable = true;
    if (thread->site)
        add_statement(&row->text, story->job, thread->site, "  ");
}

void story_add_choice(struct story *story, struct choice choice)
{
    if (choice.move == MOVE_LINGER)
        add_long_wait(story, action_thread(choice.action));
    if (!choice.action || choice.move != MOVE_TAKE || !action_reads_source(choice.action))
        return;
    const struct message *message = action_message(choice.action);
    struct text *text = new_notable_row(story, message->src, message->origin);
    text_add(text, "reads the source of ");
    add_message(text, story->job, message);
}

/* Adds to the last row, which is about the step that this belongs to. */
__attribute__((format(printf, 2, 3))) static void add_detail(struct story *story,
                                                             const char *format, ...)
{
    if (story->rows.count == 0)
        return;
    struct story_row *row = &story->rows.items[story->rows.count - 1];
    text_add(&row->text, row->has_detail ? "; " : "  -- ");
    row->has_detail = true;
    WITH_ARGUMENTS(format, text_vformat(&row->text, format, arguments));
}

static void make_notable(struct story *story)
{
    if (story->rows.count > 0)
        story->rows.items[story->rows.count - 1].is_notable = true;
}

/* Whether the event belongs to the call that the last row made, or delivered for. */
static bool continues_call(const struct story *story, const struct event *event)
{
    const struct story_row *row = open_row(story);
    return row && event->origin.op && row->origin.op == event->origin.op &&
           row->touch_count < MOST_TOUCHES;
}

static struct story_row *row_of_effect(struct story *story, const struct event *event)
{
    if (continues_call(story, event))
        return open_row(story);
    if (event->origin.pe == event->pe || !event->origin.site)
        return statement_row(story, event);
    struct story_row *row = new_row(story, event->pe, 0, event->origin);
    row->is_delivery = true;
    text_format(&row->text, "serves PE %d (", event->origin.pe);
    words_site(&row->text, story->job, event->origin.site);
    text_add(&row->text, ")");
    return row;
}

static void hear_effect(struct story *story, const struct event *event)
{
    struct effect effect;
    int pe = continues_call(story, event) ? open_row(story)->pe : event->pe;
    struct story_row *row =
        effects_hear(&story->effects, event, pe, &effect) ? row_of_effect(story, event) : NULL;
    if (row) {
        row->touches[row->touch_count++] =
            (struct story_touch){effect.word.place, effect.word.size_bytes, effect.writes};
        if (effect.words.length > 0)
            add_detail(story, "%s", effect.words.bytes);
    }
    text_free(&effect.words);
}

static void hear_fault(struct story *story, const struct event *event)
{
    enum fault_kind kind = event->fault.kind;
    if (kind == FAULT_REFUSE)
        add_detail(story, "refuses it (fault)");
    else if (kind == FAULT_CRASH || kind == FAULT_TIMEOUT)
        text_add(new_notable_row(story, event->pe, event->origin),
                 kind == FAULT_CRASH ? "crashes (fault)" : "times out early (fault)");
    else if (kind == FAULT_CORRUPT)
        add_detail(story, "which is corrupted (fault)");
    make_notable(story);
}

static bool is_awaited(const struct story *story, const struct message *message)
{
    for (const struct thread *thread = pe_view(story->effects.world, message->origin.pe).threads;
         thread; thread = thread_next(thread))
        if (thread_activity(thread)->op == message->origin.op &&
            thread_activity(thread)->wait.reason == WAIT_REPLY)
            return true;
    return false;
}

static void hear_delivery(struct story *story, const struct event *event)
{
    const struct message *message = event->message;
    bool is_reply = message->kind == MESSAGE_GET_REPLY || message->kind == MESSAGE_ATOMIC_REPLY;
    if (story->is_brief && !story->next_marks && message->channel != CHANNEL_OOB &&
        (is_reply || continues_call(story, event)) && is_awaited(story, message))
        return;
    struct story_row *row = new_row(story, message->dst, 0, message->origin);
    row->is_delivery = true;
    row->is_notable = message->channel == CHANNEL_OOB;
    row->is_answer = is_reply && is_awaited(story, message);
    text_add(&row->text, "gets ");
    add_message(&row->text, story->job, message);
}

static void hear_message(struct story *story, const struct event *event)
{
    const struct message *message = event->message;
    if (event->kind == EVENT_MESSAGE_LOST) {
        struct text *text = new_notable_row(story, message->dst, message->origin);
        text_add(text, "never gets ");
        add_message(text, story->job, message);
        text_add(text, " (fault)");
    } else if (message->channel == CHANNEL_RUNTIME || message->kind == MESSAGE_ACK) {
        return;
    } else if (event->kind == EVENT_MESSAGE_HANDLED) {
        hear_delivery(story, event);
    } else if (message->is_duplicate) {
        text_format(new_notable_row(story, message->src, message->origin),
                    "has its %s to PE %d duplicated (fault)", words_message(message->kind),
                    message->dst);
    } else if (message->channel == CHANNEL_OOB) {
        if (message->kind == MESSAGE_RKEY_REQ)
            statement_row(story, event);
        add_detail(story, "sends %s to PE %d", words_message(message->kind), message->dst);
        make_notable(story);
    }
}

static void hear(void *context, const struct event *event)
{
    struct story *story = context;
    struct listener inspector = inspector_listener(&story->effects.inspector);
    if (EVENT_BIT(event->kind) & inspector.kinds) {
        inspector.hear(inspector.context, event);
        return;
    }
    if (EVENT_BIT(event->kind) & EFFECT_EVENTS) {
        hear_effect(story, event);
        return;
    }
    switch (event->kind) {
    case EVENT_MESSAGE_SENT:
    case EVENT_MESSAGE_HANDLED:
    case EVENT_MESSAGE_LOST:
        hear_message(story, event);
        break;
    case EVENT_FAULT:
        hear_fault(story, event);
        break;
    case EVENT_KEY:
        if (event->key.what == KEY_UNPACK && event->key.transport == 0 && event->origin.site &&
            open_row(story) && !open_row(story)->site)
            add_detail(story, "caches it as the key of PE %d", event->key.peer);
        break;
    case EVENT_OBSERVE:
        if (statement_row(story, event))
            add_detail(story, "%s is %" PRId64, event->observation.name, event->observation.value);
        break;
    case EVENT_OUTPUT:
        if (statement_row(story, event))
            add_detail(story, "prints \"%s\"", event->text);
        break;
    case EVENT_COLLECTIVE_ENTER:
        if (!event->collective.signature->is_start_up && statement_row(story, event))
            make_notable(story);
        break;
    case EVENT_FINDING:
        if (event->finding.by_thread)
            statement_row(story, event);
        make_notable(story);
        break;
    default:
        statement_row(story, event);
    }
}

struct listener story_listener(struct story *story)
{
    return (struct listener){
        hear, story,
        EVENT_BIT(EVENT_MESSAGE_SENT) | EVENT_BIT(EVENT_MESSAGE_HANDLED) |
            EVENT_BIT(EVENT_MESSAGE_LOST) | EVENT_BIT(EVENT_FAULT) | EVENT_BIT(EVENT_FINDING) |
            EVENT_BIT(EVENT_KEY) | EVENT_BIT(EVENT_OBSERVE) | EVENT_BIT(EVENT_OUTPUT) |
            EVENT_BIT(EVENT_LOOKUP) | EVENT_BIT(EVENT_TRANSFER) | EFFECT_EVENTS |
            EVENT_BIT(EVENT_FENCE) | EVENT_BIT(EVENT_QUIET) | EVENT_BIT(EVENT_PEER_QUIET) |
            EVENT_BIT(EVENT_COLLECTIVE_ENTER) | inspector_listener(NULL).kinds};
}

void story_clear(struct story *story)
{
    for (size_t i = 0; i < story->rows.count; i++)
        text_free(&story->rows.items[i].text);
    story->rows.count = 0;
}

void story_free(struct story *story)
{
    story_clear(story);
    free(story->rows.items);
    free(story->effects.inspector.objects.items);
}
