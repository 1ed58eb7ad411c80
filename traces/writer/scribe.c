/* One function per kind of event. Cells are listed in the order of schema.sql's columns. */
#include "traces/writer/scribe.h"

#include "model/arithmetic.h"
#include "traces/writer/folds.h"
#include "traces/writer/objects.h"
#include "traces/writer/protocol.h"
#include "traces/writer/spans.h"

#include <assert.h>
#include <stdlib.h>

/* clang-format off */
enum { OPS_ID, OPS_PE, OPS_THREAD, OPS_KIND, OPS_PEER, OPS_SYMBOL, OPS_BYTES, OPS_START, OPS_END,
       OPS_LINE, OPS_FILE, OPS_DETAIL, OPS_CONTEXT, OPS_SEGMENT, OPS_ADDRESS, OPS_REMOTE_ADDRESS,
       OPS_KEY, OPS_VALUE, OPS_SEQ, OPS_END_SEQ, OPS_COLUMNS };
enum { MESSAGES_ID, MESSAGES_OP, MESSAGES_KIND, MESSAGES_SRC, MESSAGES_DST, MESSAGES_CHANNEL,
       MESSAGES_SEGMENT, MESSAGES_BYTES, MESSAGES_SENT, MESSAGES_DELIVERED, MESSAGES_PAYLOAD,
       MESSAGES_HANDLED, MESSAGES_SEQ, MESSAGES_DELIVERED_SEQ, MESSAGES_HANDLED_SEQ,
       MESSAGES_COLUMNS };
enum { WAITS_ID, WAITS_OP, WAITS_PE, WAITS_THREAD, WAITS_REASON, WAITS_PEER, WAITS_START, WAITS_END,
       WAITS_LINE, WAITS_FILE, WAITS_SEQ, WAITS_END_SEQ, WAITS_COLUMNS };
/* clang-format on */

struct open_wait {
    int thread;
    enum wait_reason reason;
    uint64_t id;
};

/* Of one PE, oldest first. */
typedef ARRAY(struct open_wait) open_waits_t;

struct scribe {
    struct sink *sink;
    const struct config *config;
    struct cell seq, time_ns; /* of the event at hand */
    struct spans ops, messages, waits;
    open_waits_t *open_waits;
    struct objects objects;
    struct row_fold *keys, *transitions; /* NULL if they are plain tables */
};

/* For the tables whose rows start with id and time_ns, and end with seq. */
#define ADD_INSTANT(scribe, table, ...) \
    SINK_ADD((scribe)->sink, table, cell_next_id(), (scribe)->time_ns, __VA_ARGS__, (scribe)->seq)

static struct cell op_of(const struct event *event)
{
    return cell_id(event->origin.op);
}

static struct cell line_of(const struct event *event)
{
    return cell_id(SITE_LINE(event->origin.site));
}

static struct cell file_of(const struct event *event)
{
    return SITE_LINE(event->origin.site) ? cell_integer(SITE_FILE(event->origin.site))
                                         : cell_null();
}

/* ---- Calls ---- */

static void hear_call_begin(struct scribe *scribe, const struct event *event)
{
    const struct call *call = event->call;
    struct cell *row = spans_begin(&scribe->ops);
    assert(scribe->ops.last_id == event->origin.op);
    row[OPS_PE] = cell_integer(event->pe);
    row[OPS_THREAD] = cell_integer(event->thread);
    row[OPS_KIND] = cell_name(call_kind_names[call->kind]);
    row[OPS_PEER] = call->peer == NONE ? cell_null() : cell_integer(call->peer);
    row[OPS_SYMBOL] = cell_name(call->symbol);
    row[OPS_BYTES] = cell_integer(call->size_bytes);
    row[OPS_START] = scribe->time_ns;
    row[OPS_LINE] = line_of(event);
    row[OPS_FILE] = file_of(event);
    row[OPS_DETAIL] = cell_name(call->detail);
    row[OPS_CONTEXT] = cell_index(call->context);
    row[OPS_SEQ] = scribe->seq;
    if (call->kind == CALL_MALLOC)
        objects_hear_allocating(&scribe->objects, event);
}

static void hear_lookup(struct scribe *scribe, const struct event *event)
{
    struct cell *row = spans_find(&scribe->ops, event->origin.op);
    if (!row || row[OPS_KEY].type != CELL_NULL)
        return;
    row[OPS_SEGMENT] = cell_index(event->lookup.segment);
    row[OPS_ADDRESS] = cell_integer(event->lookup.address);
    row[OPS_KEY] = cell_name(lookup_outcome_names[event->lookup.outcome]);
}

static void hear_translated(struct scribe *scribe, const struct event *event)
{
    struct cell *row = spans_find(&scribe->ops, event->origin.op);
    if (row && row[OPS_REMOTE_ADDRESS].type == CELL_NULL)
        row[OPS_REMOTE_ADDRESS] = cell_integer(event->request->address);
}

static void hear_call_end(struct scribe *scribe, const struct event *event)
{
    struct cell *row = spans_find(&scribe->ops, event->origin.op);
    if (!row)
        return;
    row[OPS_END] = scribe->time_ns;
    row[OPS_END_SEQ] = scribe->seq;
    if (event->result.has_value)
        row[OPS_VALUE] = cell_integer(event->result.value);
    spans_end(&scribe->ops, event->origin.op);
}

/* ---- Messages ---- */

static void hear_message_sent(struct scribe *scribe, const struct event *event)
{
    const struct message *message = event->message;
    struct cell *row = spans_begin(&scribe->messages);
    assert(scribe->messages.last_id == message->id);
    row[MESSAGES_OP] = cell_id(message->origin.op);
    row[MESSAGES_KIND] = cell_name(protocol_kind_name(scribe->config->protocol, message->kind));
    row[MESSAGES_SRC] = cell_integer(message->src);
    row[MESSAGES_DST] = cell_integer(message->dst);
    row[MESSAGES_CHANNEL] = cell_name(channel_names[message->channel]);
    row[MESSAGES_SEGMENT] = cell_index(message->segment);
    row[MESSAGES_BYTES] = cell_integer(message->size_bytes);
    row[MESSAGES_SENT] = scribe->time_ns;
    row[MESSAGES_SEQ] = scribe->seq;
    if (message_kind_is_protocol(message->kind) && message->payload) {
        void *copy = alloc_resize(NULL, message->size_bytes, 1);
        row[MESSAGES_PAYLOAD] =
            cell_blob(memcpy(copy, message->payload, message->size_bytes), message->size_bytes);
        protocol_write_fields(scribe->sink, scribe->config->protocol, message);
    }
}

static void hear_message_arrived(struct scribe *scribe, const struct event *event)
{
    struct cell *row = spans_find(&scribe->messages, event->message->id);
    if (!row)
        return;
    row[MESSAGES_DELIVERED] = scribe->time_ns;
    row[MESSAGES_DELIVERED_SEQ] = scribe->seq;
}

static void hear_message_handled(struct scribe *scribe, const struct event *event)
{
    struct cell *row = spans_find(&scribe->messages, event->message->id);
    if (!row)
        return;
    row[MESSAGES_HANDLED] = scribe->time_ns;
    row[MESSAGES_HANDLED_SEQ] = scribe->seq;
    spans_end(&scribe->messages, event->message->id);
}

static void hear_message_lost(struct scribe *scribe, const struct event *event)
{
    spans_end(&scribe->messages, event->message->id);
}

/* ---- Waits ---- */

static void hear_wait_begin(struct scribe *scribe, const struct event *event)
{
    struct cell *row = spans_begin(&scribe->waits);
    row[WAITS_OP] = op_of(event);
    row[WAITS_PE] = cell_integer(event->pe);
    row[WAITS_THREAD] = cell_integer(event->thread);
    row[WAITS_REASON] = cell_name(wait_reason_names[event->wait->reason]);
    row[WAITS_PEER] = cell_index(event->wait->peer);
    row[WAITS_START] = scribe->time_ns;
    row[WAITS_LINE] = line_of(event);
    row[WAITS_FILE] = file_of(event);
    row[WAITS_SEQ] = scribe->seq;
    *ARRAY_PUSH(scribe->open_waits[event->pe]) =
        (struct open_wait){event->thread, event->wait->reason, scribe->waits.last_id};
}

/* Forgets the thread's latest wait for that reason, and returns its id; or 0. */
static uint64_t take_open_wait(open_waits_t *open, int thread, enum wait_reason reason)
{
    for (size_t i = open->count; i-- > 0;) {
        struct open_wait wait = open->items[i];
        if (wait.thread == thread && wait.reason == reason) {
            memmove(open->items + i, open->items + i + 1, (--open->count - i) * sizeof wait);
            return wait.id;
        }
    }
    return 0;
}

static void hear_wait_end(struct scribe *scribe, const struct event *event)
{
    uint64_t id =
        take_open_wait(&scribe->open_waits[event->pe], event->thread, event->wait->reason);
    struct cell *row = spans_find(&scribe->waits, id);
    if (!row)
        return;
    row[WAITS_END] = scribe->time_ns;
    row[WAITS_END_SEQ] = scribe->seq;
    spans_end(&scribe->waits, id);
}

/* ---- Memory ---- */

static void hear_segment(struct scribe *scribe, const struct event *event)
{
    SINK_ADD(scribe->sink, TABLE_SEGMENTS, cell_integer(event->pe),
             cell_integer(event->segment.number),
             cell_name(segment_kind_names[event->segment.kind]), cell_integer(event->segment.base),
             cell_integer(event->segment.size_bytes), cell_integer(event->segment.user_bytes));
}

static void hear_object(struct scribe *scribe, const struct event *event)
{
    objects_hear_created(&scribe->objects, event);
}

/* It is nothing that happened, so it takes no number. */
static void hear_object_named(struct scribe *scribe, const struct event *event)
{
    scribe->seq.integer--;
    objects_hear_named(&scribe->objects, event);
}

static void hear_object_freed(struct scribe *scribe, const struct event *event)
{
    objects_hear_freed(&scribe->objects, event);
}

static int64_t first_word(const uint8_t *bytes, uint64_t size_bytes)
{
    if (size_bytes == sizeof(int32_t)) {
        int32_t half;
        memcpy(&half, bytes, sizeof half);
        return half;
    }
    int64_t word = 0;
    memcpy(&word, bytes, size_bytes < sizeof word ? size_bytes : sizeof word);
    return word;
}

static void hear_store(struct scribe *scribe, const struct event *event)
{
    const uint8_t *bytes = event->store.bytes;
    uint64_t size_bytes = event->store.size_bytes;
    uint64_t kept_bytes = smaller(size_bytes, STORE_SHOWN_BYTES);
    ADD_INSTANT(scribe, TABLE_STORES, cell_integer(event->store.owner),
                event->store.plain ? cell_null() : op_of(event), cell_index(event->store.segment),
                cell_integer(event->store.offset), cell_integer(size_bytes),
                size_bytes > 0 ? cell_integer(first_word(bytes, size_bytes)) : cell_null(),
                size_bytes > sizeof(int64_t) ? cell_blob(bytes, kept_bytes) : cell_null(),
                line_of(event), file_of(event));
    if (event->store.count > 1)
        SINK_ADD(scribe->sink, TABLE_MERGED_STORES, scribe->seq, cell_integer(event->store.count));
}

/* ---- The protocol and the transports ---- */

static struct occasion occasion_of(const struct event *event)
{
    return (struct occasion){(int64_t)event->time_ns, (int64_t)event->origin.op, event->pe};
}

static void hear_key(struct scribe *scribe, const struct event *event)
{
    bool is_one_key = event->key.transport != NONE;
    const struct cell key[] = {
        cell_index(event->key.peer),
        cell_index(event->key.segment),
        cell_index(event->key.transport),
        cell_name(key_event_names[event->key.what]),
        is_one_key ? cell_integer(event->key.base) : cell_id(event->key.base),
        cell_integer(event->key.size_bytes),
        cell_name(is_one_key ? mkey_kind_names[event->key.kind] : NULL),
        cell_index(event->key.context),
    };
    if (scribe->keys)
        fold_add(scribe->keys, occasion_of(event), key, COUNT_OF(key), scribe->seq.integer);
    else
        ADD_INSTANT(scribe, TABLE_KEYS, op_of(event), cell_integer(event->pe), key[0], key[1],
                    key[2], key[3], key[4], key[5], key[6], key[7]);
}

static void hear_transition(struct scribe *scribe, const struct event *event)
{
    const struct machine *machine = event->transition.machine;
    const struct rule *rule = event->transition.rule;
    const struct cell step[] = {
        cell_name(machine->name),
        cell_name(machine->state_names[rule->from]),
        cell_name(machine->event_names[rule->event]),
        cell_name(machine->state_names[rule->to]),
        cell_index(event->transition.peer),
        cell_index(event->transition.segment),
    };
    if (scribe->transitions)
        fold_add(scribe->transitions, occasion_of(event), step, COUNT_OF(step),
                 scribe->seq.integer);
    else
        ADD_INSTANT(scribe, TABLE_TRANSITIONS, cell_integer(event->pe), step[0], step[1], step[2],
                    step[3], op_of(event), step[4], step[5]);
}

static void hear_mark(struct scribe *scribe, const struct event *event)
{
    ADD_INSTANT(scribe, TABLE_MARKS, op_of(event), cell_integer(event->pe),
                cell_name(mark_names[event->mark.what]), cell_index(event->mark.peer),
                cell_integer(event->mark.amount));
}

static void hear_fault(struct scribe *scribe, const struct event *event)
{
    ADD_INSTANT(scribe, TABLE_FAULTS, cell_name(fault_kind_names[event->fault.kind]),
                cell_index(event->pe), cell_id(event->fault.message), cell_id(event->fault.line));
}

/* ---- What the user is told ---- */

static void hear_text(struct scribe *scribe, const struct event *event)
{
    enum trace_table table = event->kind == EVENT_NOTE ? TABLE_NOTES : TABLE_OUTPUT;
    ADD_INSTANT(scribe, table, cell_integer(event->pe), cell_integer(event->thread),
                cell_text(event->text), line_of(event), file_of(event));
}

static void hear_observation(struct scribe *scribe, const struct event *event)
{
    ADD_INSTANT(scribe, TABLE_OBSERVATIONS, cell_integer(event->pe),
                cell_name(event->observation.name), cell_integer(event->observation.value));
}

static void hear_blocked(struct scribe *scribe, const struct event *event)
{
    SINK_ADD(scribe->sink, TABLE_BLOCKED, cell_integer(event->pe), cell_integer(event->thread),
             op_of(event), line_of(event), file_of(event),
             cell_name(wait_reason_names[event->blocked.reason]), cell_index(event->blocked.peer),
             cell_text(event->blocked.description));
}

static void hear_finding(struct scribe *scribe, const struct event *event)
{
    ADD_INSTANT(scribe, TABLE_FINDINGS, cell_name(finding_names[event->finding.kind]),
                cell_index(event->origin.pe), line_of(event), cell_text(event->finding.message),
                file_of(event), op_of(event));
}

static void (*const handlers[EVENT_KIND_COUNT])(struct scribe *, const struct event *) = {
    [EVENT_CALL_BEGIN] = hear_call_begin,
    [EVENT_LOOKUP] = hear_lookup,
    [EVENT_TRANSLATED] = hear_translated,
    [EVENT_CALL_END] = hear_call_end,
    [EVENT_MESSAGE_SENT] = hear_message_sent,
    [EVENT_MESSAGE_ARRIVED] = hear_message_arrived,
    [EVENT_MESSAGE_HANDLED] = hear_message_handled,
    [EVENT_MESSAGE_LOST] = hear_message_lost,
    [EVENT_WAIT_BEGIN] = hear_wait_begin,
    [EVENT_WAIT_END] = hear_wait_end,
    [EVENT_SEGMENT] = hear_segment,
    [EVENT_OBJECT] = hear_object,
    [EVENT_OBJECT_NAMED] = hear_object_named,
    [EVENT_OBJECT_FREED] = hear_object_freed,
    [EVENT_STORE] = hear_store,
    [EVENT_KEY] = hear_key,
    [EVENT_TRANSITION] = hear_transition,
    [EVENT_MARK] = hear_mark,
    [EVENT_FAULT] = hear_fault,
    [EVENT_NOTE] = hear_text,
    [EVENT_OUTPUT] = hear_text,
    [EVENT_ERROR_OUTPUT] = hear_text,
    [EVENT_OBSERVE] = hear_observation,
    [EVENT_BLOCKED] = hear_blocked,
    [EVENT_FINDING] = hear_finding,
};

uint64_t scribe_event_kinds(void)
{
    uint64_t kinds = 0;
    for (size_t kind = 0; kind < EVENT_KIND_COUNT; kind++)
        kinds |= (uint64_t)(handlers[kind] != NULL) << kind;
    return kinds;
}

void scribe_hear(struct scribe *scribe, const struct event *event)
{
    if (!handlers[event->kind])
        return;
    scribe->seq.integer++;
    scribe->time_ns = cell_integer(event->time_ns);
    handlers[event->kind](scribe, event);
}

struct scribe *scribe_open(struct sink *sink, const struct config *config)
{
    struct scribe *scribe = alloc_zeroed(1, sizeof *scribe);
    scribe->sink = sink;
    scribe->config = config;
    scribe->seq = cell_integer(0);
    scribe->open_waits = alloc_zeroed(config->pes, sizeof *scribe->open_waits);
    scribe->objects = (struct objects){.sink = sink, .pes = config->pes};
    if (folds_are_worthwhile(config)) {
        scribe->keys = fold_open(sink, TABLE_KEYS);
        scribe->transitions = fold_open(sink, TABLE_TRANSITIONS);
    }
    spans_init(&scribe->ops, sink, TABLE_OPS, OPS_COLUMNS);
    spans_init(&scribe->messages, sink, TABLE_MESSAGES, MESSAGES_COLUMNS);
    spans_init(&scribe->waits, sink, TABLE_WAITS, WAITS_COLUMNS);
    for (int pe = 0; pe < config->pes; pe++)
        SINK_ADD(sink, TABLE_PES, cell_integer(pe), cell_integer(config_node_of(config, pe)));
    protocol_write_rules(sink, config);
    return scribe;
}

void scribe_finish(struct scribe *scribe)
{
    spans_finish(&scribe->ops);
    spans_finish(&scribe->messages);
    spans_finish(&scribe->waits);
    fold_finish(scribe->keys);
    fold_finish(scribe->transitions);
    objects_finish(&scribe->objects);
    for (int pe = 0; pe < scribe->config->pes; pe++)
        free(scribe->open_waits[pe].items);
    free(scribe->open_waits);
    free(scribe);
}
