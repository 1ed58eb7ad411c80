/*
 * A log shows messages and keys, but no states. Those follow from stepping through classic's tables
 * with the events that the log does show; an event for which a table has no rule is a departure.
 */
#include "traces/import/retrace.h"

#include "model/memheap.h"
#include "model/mkey/protocol.h"
#include "traces/import/order.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* From the wire format: each field has a count before it. */
#define FIELD_BYTES(width) ((uint64_t)WIRE_COUNT_BYTES + (width))
#define TYPE_BYTES FIELD_BYTES(1)
#define REQUEST_BYTES (TYPE_BYTES + FIELD_BYTES(4))

enum {
    RECEIVE_BYTES = 4096
};

struct retraced_pe {
    struct instance slot;
    uint8_t *entries; /* the state of each, by peer and segment; NULL until one is needed */
};

struct retracer {
    struct real_job *job;
    struct trace_writer *writer;
    struct retraced_pe *pes;
    uint64_t last_message_id;
    size_t finding_count;
    int pe, line; /* at hand */
};

static struct real_process *process_of(const struct retracer *retracer, int pe)
{
    return &retracer->job->processes.items[pe];
}

/* ---- Events ---- */

static void emit(const struct retracer *retracer, struct event event)
{
    event.pe = event.origin.pe = retracer->pe;
    event.origin.site = SITE_LINE(retracer->line) == retracer->line ? SITE(0, retracer->line) : 0;
    trace_writer_hear(retracer->writer, &event);
}

__attribute__((format(printf, 3, 4))) static void
report(struct retracer *retracer, enum finding_kind kind, const char *format, ...)
{
    struct text words = {0};
    text_format(&words, "PE %d ", retracer->pe);
    WITH_ARGUMENTS(format, text_vformat(&words, format, arguments));
    emit(retracer,
         (struct event){EVENT_FINDING, .finding = {.kind = kind, .message = words.bytes}});
    text_free(&words);
    retracer->finding_count++;
}

/* With no keys to show, there is one event that names no transport. */
static void emit_keys(const struct retracer *retracer, enum key_event what, int peer, int segment,
                      const struct logged_block *block)
{
    if (!block || block->count == 0)
        emit(retracer, (struct event){EVENT_KEY, .key = {what, peer, segment, .transport = NONE}});
    for (int i = 0; block && i < block->count; i++) {
        enum mkey_kind keyless = block->bases[i] == 0 ? MKEY_SHARED : MKEY_EMPTY;
        emit(retracer,
             (struct event){EVENT_KEY,
                            .key = {what, peer, segment, i,
                                    .kind = block->lengths[i] > 0 ? MKEY_GENERIC : keyless,
                                    .base = block->bases[i], .size_bytes = block->lengths[i]}});
    }
}

static uint64_t block_bytes(const struct logged_block *block)
{
    uint64_t size_bytes = FIELD_BYTES(4);
    for (int i = 0; i < block->count; i++) {
        size_bytes += FIELD_BYTES(4) + FIELD_BYTES(8) + FIELD_BYTES(block->bases[i] == 0 ? 8 : 2);
        if (block->lengths[i] > 0)
            size_bytes += FIELD_BYTES(block->lengths[i]);
    }
    return size_bytes;
}

static void emit_pack(const struct retracer *retracer, int segment,
                      const struct logged_block *block)
{
    uint64_t base = process_of(retracer, retracer->pe)->segments.items[segment].base;
    emit(retracer,
         (struct event){EVENT_KEY, .key = {KEY_PACK, retracer->pe, segment, NONE, .base = base,
                                           .size_bytes = block_bytes(block)}});
}

static uint64_t emit_sent(struct retracer *retracer, struct message message)
{
    message.channel = CHANNEL_OOB;
    message.id = ++retracer->last_message_id;
    emit(retracer, (struct event){EVENT_MESSAGE_SENT, .message = &message});
    return message.id;
}

static void check_size(struct retracer *retracer, const char *what, uint64_t size_bytes,
                       uint64_t expected_bytes)
{
    if (size_bytes != expected_bytes)
        report(retracer, FINDING_BAD_MESSAGE,
               "%s of %" PRIu64 " bytes, where classic's wire format gives %" PRIu64, what,
               size_bytes, expected_bytes);
}

/* ---- The tables ---- */

static const struct machine *machine_named(const char *name)
{
    const struct machine *const *machine = classic_protocol.machines;
    while (strcmp((*machine)->name, name) != 0)
        machine++;
    return *machine;
}

static bool is_in(const char *machine, int state, const char *name)
{
    return strcmp(machine_named(machine)->state_names[state], name) == 0;
}

static void step(struct retracer *retracer, const char *name, struct instance *instance,
                 const char *event)
{
    const struct machine *machine = machine_named(name);
    for (const struct rule *rule = machine->rules; rule < machine->rules + machine->rule_count;
         rule++) {
        if (rule->from == instance->state &&
            strcmp(machine->event_names[rule->event], event) == 0) {
            instance->state = rule->to;
            emit(retracer,
                 (struct event){EVENT_TRANSITION,
                                .transition = {machine, rule, instance->peer, instance->segment}});
            return;
        }
    }
    report(retracer, FINDING_INVARIANT,
           "departs from classic, whose %s machine has no rule for '%s' in state '%s'", name, event,
           machine->state_names[instance->state]);
}

/* NULL if the log does not tell which entry it is. */
static uint8_t *entry_state(const struct retracer *retracer, int peer, int segment)
{
    struct retraced_pe *pe = &retracer->pes[retracer->pe];
    size_t segments = process_of(retracer, retracer->pe)->segments.count;
    if (peer == NONE || segment == NONE || (size_t)segment >= segments)
        return NULL;
    if (!pe->entries)
        pe->entries = alloc_zeroed(retracer->job->processes.count, segments);
    return &pe->entries[(size_t)peer * segments + (size_t)segment];
}

static void step_entry(struct retracer *retracer, int peer, int segment, const char *event)
{
    uint8_t *state = entry_state(retracer, peer, segment);
    if (!state)
        return;
    struct instance entry = {*state, peer, segment};
    step(retracer, "cache", &entry, event);
    *state = (uint8_t)entry.state;
}

/* No line says that a request has returned, but the PE's going on to something else does. */
static void return_from_request(struct retracer *retracer)
{
    struct instance *slot = &retracer->pes[retracer->pe].slot;
    if (is_in("requester", slot->state, "answered") || is_in("requester", slot->state, "refused"))
        step(retracer, "requester", slot, "return");
}

/* ---- Messages ---- */

static void retrace_ask(struct retracer *retracer, struct deed *deed)
{
    struct instance *slot = &retracer->pes[retracer->pe].slot;
    return_from_request(retracer);
    emit_keys(retracer, KEY_MISS, deed->peer, deed->segment, NULL);
    step_entry(retracer, deed->peer, deed->segment, "miss");
    slot->peer = deed->peer;
    slot->segment = deed->segment;
    step(retracer, "requester", slot, "request");
    deed->sent_id = emit_sent(retracer, (struct message){.kind = MESSAGE_RKEY_REQ,
                                                         .src = retracer->pe,
                                                         .dst = deed->peer,
                                                         .segment = deed->segment,
                                                         .size_bytes = deed->size_bytes});
    check_size(retracer, "sends a request", deed->size_bytes, REQUEST_BYTES);
}

/* The receipt proves that it was sent, even where the sender's lines end too early to say so. */
static void receive(struct retracer *retracer, const struct deed *deed, enum message_kind kind)
{
    struct message message = {.kind = kind,
                              .src = deed->peer,
                              .dst = retracer->pe,
                              .segment = deed->segment,
                              .size_bytes = deed->size_bytes};
    message.id = deed->cause ? deed->cause->sent_id : emit_sent(retracer, message);
    emit(retracer, (struct event){EVENT_MESSAGE_ARRIVED, .message = &message});
    emit(retracer, (struct event){EVENT_MESSAGE_HANDLED, .message = &message});
    if (deed->size_bytes > RECEIVE_BYTES)
        report(retracer, FINDING_BAD_KEY,
               "gets a message of %" PRIu64 " bytes in a receive of %d (hazard 6)",
               deed->size_bytes, RECEIVE_BYTES);
    if (!deed->cause && process_of(retracer, deed->peer)->shut_down)
        report(retracer, FINDING_BAD_MESSAGE,
               "receives an %s of %" PRIu64 " bytes, but no line of PE %d sends it",
               message_kind_names[kind], deed->size_bytes, deed->peer);
}

static void retrace_serve(struct retracer *retracer, struct deed *deed)
{
    if (!deed->cause)
        check_size(retracer, "receives a request", deed->size_bytes, REQUEST_BYTES);
    if (!deed->refusal)
        emit_pack(retracer, deed->segment, &deed->keys);
    if (deed->answer_bytes == 0)
        return;
    deed->sent_id = emit_sent(
        retracer, (struct message){.kind = deed->refusal ? MESSAGE_RKEY_FAIL : MESSAGE_RKEY_RESP,
                                   .src = retracer->pe,
                                   .dst = deed->peer,
                                   .segment = deed->segment,
                                   .size_bytes = deed->answer_bytes});
    check_size(retracer, "sends an answer", deed->answer_bytes,
               TYPE_BYTES + (deed->refusal ? 0 : block_bytes(&deed->keys)));
}

static void check_same_keys(struct retracer *retracer, const struct logged_block *unpacked,
                            const struct logged_block *packed, int peer, int segment)
{
    bool same = unpacked->count <= packed->count;
    for (int i = 0; same && i < unpacked->count; i++)
        same = unpacked->lengths[i] == packed->lengths[i] &&
               (packed->bases[i] == 0 || unpacked->bases[i] == packed->bases[i]);
    if (!same)
        report(retracer, FINDING_BAD_MESSAGE,
               "unpacks a key for segment %d of PE %d that is not the one which that PE packed at "
               "line %d",
               segment, peer, packed->line);
}

static void retrace_take(struct retracer *retracer, const struct deed *deed)
{
    struct instance *slot = &retracer->pes[retracer->pe].slot;
    step(retracer, "requester", slot, deed->refusal ? "rkey_fail" : "rkey_resp");
    if (!deed->cause && (deed->refusal || deed->keys.count > 0))
        check_size(retracer, "receives an answer", deed->size_bytes,
                   TYPE_BYTES + (deed->refusal ? 0 : block_bytes(&deed->keys)));
    if (deed->keys.count == 0 || slot->peer == NONE)
        return;
    retracer->line = deed->keys.line;
    emit_keys(retracer, KEY_UNPACK, slot->peer, slot->segment, &deed->keys);
    step_entry(retracer, slot->peer, slot->segment, "unpacked");
    if (!deed->cause)
        return;
    check_same_keys(retracer, &deed->keys, &deed->cause->keys, deed->peer, deed->segment);
    if (slot->peer != deed->peer || slot->segment != deed->segment)
        report(retracer, FINDING_BAD_KEY,
               "unpacks the key of segment %d of PE %d into the wrong entry: a later request has "
               "overwritten its one slot (hazard 1)",
               deed->segment, deed->peer);
}

static void retrace_give_up(struct retracer *retracer, const struct deed *deed)
{
    return_from_request(retracer);
    const uint8_t *state = entry_state(retracer, deed->peer, deed->segment);
    if (state && is_in("cache", *state, "pending"))
        step_entry(retracer, deed->peer, deed->segment, "failed");
    report(retracer, FINDING_KEY_REFUSED,
           "is refused the key of segment %d of PE %d; the all-zero entry stays (hazard 2)",
           deed->segment, deed->peer);
}

static void retrace_deed(void *context, struct deed *deed)
{
    struct retracer *retracer = context;
    retracer->pe = deed->process->pe;
    retracer->line = deed->line;
    if (deed->kind == DEED_ASK)
        retrace_ask(retracer, deed);
    if (deed->kind == DEED_GIVE_UP)
        retrace_give_up(retracer, deed);
    if (deed->kind != DEED_SERVE && deed->kind != DEED_TAKE)
        return;

    enum message_kind answer = deed->refusal ? MESSAGE_RKEY_FAIL : MESSAGE_RKEY_RESP;
    struct instance responder = {0, deed->peer, deed->segment};
    receive(retracer, deed, deed->kind == DEED_SERVE ? MESSAGE_RKEY_REQ : answer);
    step(retracer, "responder", &responder, "message");
    if (deed->kind == DEED_SERVE)
        retrace_serve(retracer, deed);
    else
        retrace_take(retracer, deed);
    if (deed->kind == DEED_TAKE || deed->answer_bytes > 0)
        step(retracer, "responder", &responder, "done");
}

/* ---- Start-up and the end ---- */

static void retrace_registration(struct retracer *retracer, const struct real_process *process)
{
    uint64_t packed_bytes = 0;
    for (int i = 0; i < (int)process->segments.count; i++) {
        const struct logged_segment *segment = &process->segments.items[i];
        uint64_t private_bytes =
            i == HEAP_SEGMENT ? smaller(PRIVATE_HEAP_BYTES, segment->size_bytes) : 0;
        emit(retracer,
             (struct event){EVENT_SEGMENT,
                            .segment = {i, segment->kind, segment->base, segment->size_bytes,
                                        segment->size_bytes - private_bytes}});
        emit_keys(retracer, KEY_REGISTER, process->pe, i, &segment->keys);
    }
    if (!process->packed_line)
        return;
    retracer->line = process->packed_line;
    for (int i = 0; i < (int)process->segments.count; i++) {
        emit_pack(retracer, i, &process->segments.items[i].keys);
        packed_bytes += block_bytes(&process->segments.items[i].keys);
    }
    check_size(retracer, "packs its keys into a buffer", process->packed_bytes, packed_bytes);
}

static void retrace_allgather(struct retracer *retracer, const struct real_process *process)
{
    for (int peer = 0; process->packed_line && peer < (int)retracer->job->processes.count; peer++) {
        const struct real_process *owner = process_of(retracer, peer);
        for (int i = 0; peer != process->pe && i < (int)process->segments.count; i++) {
            const struct logged_block *block =
                process_gathered(process, process->pe, peer, (size_t)i);
            if (!block)
                return;
            retracer->line = block->line;
            emit_keys(retracer, KEY_UNPACK, peer, i, block);
            step_entry(retracer, peer, i, "allgather");
            if ((size_t)i < owner->segments.count && owner->packed_line)
                check_same_keys(retracer, block, &owner->segments.items[i].keys, peer, i);
        }
    }
}

/* The static segments of different programs may differ in size, and do no harm. */
static void compare_layout(struct retracer *retracer, const struct real_process *process)
{
    const struct real_process *first = process_of(retracer, 0);
    bool both_whole =
        (process->packed_line || process->shut_down) && (first->packed_line || first->shut_down);
    if (both_whole && process->segments.count != first->segments.count)
        report(retracer, FINDING_LAYOUT_MISMATCH,
               "has %zu segments, but PE 0 has %zu, and classic does not check (hazard 7)",
               process->segments.count, first->segments.count);
    else if (process->segments.items->size_bytes != first->segments.items->size_bytes)
        report(retracer, FINDING_LAYOUT_MISMATCH,
               "has a heap of %" PRIu64 " bytes, but PE 0 has %" PRIu64
               ", and classic does not check (hazard 7)",
               process->segments.items->size_bytes, first->segments.items->size_bytes);
}

static void retrace_end(struct retracer *retracer, const struct real_process *process)
{
    if (process->shut_down)
        return_from_request(retracer);
    if (process->shut_down &&
        is_in("requester", retracer->pes[process->pe].slot.state, "waiting")) {
        retracer->line = process->deeds.items[process->deeds.count - 1].line;
        report(retracer, FINDING_INVARIANT,
               "shuts down while it waits for a key, which classic cannot do; are lines missing "
               "after this one?");
    }
    for (int i = 0; i < (int)process->segments.count; i++)
        if (process->segments.items[i].deregistered)
            emit_keys(retracer, KEY_DEREGISTER, process->pe, i, &process->segments.items[i].keys);
    retracer->line = process->signal_line;
    if (process->signal_line)
        report(retracer, FINDING_CRASH, "dies of signal %d", process->signal);
}

static void on_each_pe(struct retracer *retracer,
                       void (*retrace)(struct retracer *retracer,
                                       const struct real_process *process))
{
    for (retracer->pe = 0; retracer->pe < (int)retracer->job->processes.count; retracer->pe++) {
        retracer->line = process_of(retracer, retracer->pe)->first->number;
        retrace(retracer, process_of(retracer, retracer->pe));
    }
}

/* A barrier or the allgather ends start-up, and a barrier begins shut-down. */
size_t retrace_job(struct real_job *job, struct trace_writer *writer)
{
    struct retracer retracer = {.job = job,
                                .writer = writer,
                                .pes = alloc_zeroed(job->processes.count, sizeof *retracer.pes)};
    for (size_t pe = 0; pe < job->processes.count; pe++)
        retracer.pes[pe].slot = (struct instance){0, NONE, NONE};
    on_each_pe(&retracer, retrace_registration);
    on_each_pe(&retracer, compare_layout);
    on_each_pe(&retracer, retrace_allgather);
    deeds_visit_in_order(job, retrace_deed, &retracer);
    on_each_pe(&retracer, retrace_end);
    for (size_t pe = 0; pe < job->processes.count; pe++)
        free(retracer.pes[pe].entries);
    free(retracer.pes);
    return retracer.finding_count;
}
