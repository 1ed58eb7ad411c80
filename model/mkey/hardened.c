/*
 * The hardened protocol: the same job as classic.c, with none of its hazards.
 *
 * Each (peer, segment) has its own request, lock and timer. A reply repeats the segment and the id
 * of its request, and whatever does not match is ignored. A key enters the cache only once it is
 * whole and valid. Anything lost or damaged is mended in one way: the request is sent again.
 * Before a segment is released, revocation.c takes its key back.
 */
#include "model/arithmetic.h"
#include "model/collective.h"
#include "model/mkey/hardened_wire.h"
#include "model/mkey/layout.h"
#include "model/mkey/modex.h"
#include "model/mkey/protocol.h"
#include "model/mkey/revocation.h"
#include "model/runtime.h"

#include <inttypes.h>
#include <string.h>

struct hardened {
    struct table requests; /* by peer and segment */
    struct revocations revocations;
};

static struct hardened *state_of(const struct runtime *runtime)
{
    return runtime->protocol_state;
}

/* A thread that wants the key. It has its own result: a new request may start before it wakes. */
struct key_waiter {
    struct key_waiter *next;
    bool settled;
    enum fetch_result result;
};

struct key_request {
    struct timer timer; /* first, so that an expired timer leads back here */
    struct instance instance;
    struct mutex lock;
    struct condition settled;
    struct key_waiter *waiters;
    uint64_t id, retries, timeout_ns;
    struct wire_writer block; /* the pieces so far */
    struct cache_entry *validated;
};

/* ---- The machine of one request ---- */

enum request_state {
    IDLE,
    WAITING,
    CACHED
};
enum request_event {
    ALLGATHER,
    COMPUTED,
    REQUEST,
    PIECE,
    RESP,
    RESP_FAIL,
    STALE,
    TIMEOUT,
    LAST_TIMEOUT,
    DROPPED
};

static void send_request(struct runtime *runtime, struct key_request *request)
{
    int segment = request->instance.segment;
    struct wire_writer writer = {.host = runtime->host};
    hardened_write(&writer, &(struct hardened_message){
                                .type = RKEY_REQ, .segment = (uint64_t)segment, .id = request->id});
    oob_send(runtime, request->instance.peer, MESSAGE_RKEY_REQ, segment, &writer);
    host_timer_start(runtime->host, &request->timer, request->timeout_ns);
}

static void open_request(struct runtime *runtime, void *subject)
{
    struct key_request *request = subject;
    request->id++;
    request->retries = 0;
    request->timeout_ns = runtime->config->key_timeout_ns;
    cache_tell(runtime, KEY_REQUEST, request->instance.peer, request->instance.segment);
    send_request(runtime, request);
}

/* A retry keeps its id, so that a reply that is merely slow still counts. */
static void retry(struct runtime *runtime, void *subject)
{
    struct key_request *request = subject;
    request->retries++;
    request->timeout_ns = hardened_back_off(request->timeout_ns);
    send_request(runtime, request);
}

static void settle(struct runtime *runtime, struct key_request *request, enum fetch_result result)
{
    host_timer_stop(runtime->host, &request->timer);
    wire_writer_free(&request->block);
    for (; request->waiters; request->waiters = request->waiters->next) {
        request->waiters->settled = true;
        request->waiters->result = result;
    }
    cache_tell(runtime, KEY_SETTLE, request->instance.peer, request->instance.segment);
    host_broadcast(runtime->host, &request->settled);
}

static void publish(struct runtime *runtime, void *subject)
{
    struct key_request *request = subject;
    cache_publish(runtime, request->validated);
    settle(runtime, request, FETCH_OK);
}

static void report_refusal(struct runtime *runtime, void *subject)
{
    settle(runtime, subject, FETCH_REFUSED);
}

static void give_up(struct runtime *runtime, void *subject)
{
    settle(runtime, subject, FETCH_TIMED_OUT);
}

static const struct rule request_rules[] = {
    RULE(request, IDLE, REQUEST, WAITING, "send RKEY_REQ, start the timer", open_request),
    RULE(request, IDLE, ALLGATHER, CACHED, "unpack at start-up", NULL),
    RULE(request, IDLE, COMPUTED, CACHED, "the transport makes the key", NULL),
    RULE(request, IDLE, STALE, IDLE, "ignore it", NULL),
    RULE(request, WAITING, REQUEST, WAITING, "share the request", NULL),
    RULE(request, WAITING, PIECE, WAITING, "keep it", NULL),
    RULE(request, WAITING, RESP, CACHED, "publish the validated key", publish),
    RULE(request, WAITING, RESP_FAIL, IDLE, "fail, leaving no entry", report_refusal),
    RULE(request, WAITING, STALE, WAITING, "ignore it", NULL),
    RULE(request, WAITING, TIMEOUT, WAITING, "ask again, wait twice as long", retry),
    RULE(request, WAITING, LAST_TIMEOUT, IDLE, "fail, leaving no entry", give_up),
    RULE(request, CACHED, REQUEST, CACHED, "it came while taking the lock", NULL),
    RULE(request, CACHED, STALE, CACHED, "ignore it", NULL),
    RULE(request, CACHED, DROPPED, IDLE, "the entry is evicted or revoked", NULL),
};

static const struct machine request_machine = {
    .name = "requester",
    .state_names = (const char *const[]){"idle", "waiting", "cached"},
    .event_names =
        (const char *const[]){"allgather", "computed", "request", "piece", "rkey_resp", "rkey_fail",
                              "stale", "timeout", "last_timeout", "dropped"},
    .rules = request_rules,
    .rule_count = COUNT_OF(request_rules),
    .drop_rule_count = 1,
};
MACHINE_IS_HELD_BY(request, key_request)

static void step(struct runtime *runtime, struct key_request *request, enum request_event event)
{
    request_step(runtime, request, event, request);
}

/* ---- The requester ---- */

static void on_timeout(struct runtime *runtime, struct timer *timer)
{
    struct key_request *request = (struct key_request *)timer;
    host_lock(runtime->host, &request->lock);
    step(runtime, request,
         request->retries < runtime->config->key_retries ? TIMEOUT : LAST_TIMEOUT);
    host_unlock(runtime->host, &request->lock);
}

static struct key_request *request_for(struct runtime *runtime, int peer, int segment)
{
    uint64_t index = cache_index(peer, segment);
    struct key_request *request =
        table_obtain(runtime->host, &state_of(runtime)->requests, index, sizeof *request);
    if (!request->timer.expire) {
        uint64_t name = STATE_NAME(STATE_PROTOCOL, index);
        *request = (struct key_request){
            .timer = {.expire = on_timeout, .name = name},
            .instance = {IDLE, peer, segment},
            .lock = {.label = "the key request's lock", .name = name},
            .settled = {.name = name},
            .block = {.host = runtime->host},
        };
    }
    return request;
}

static enum fetch_result hardened_fetch(struct runtime *runtime, int peer, int segment)
{
    /* A computed key would pass its owner by, who would not know to revoke it again. */
    if (cache_can_compute(runtime, peer) &&
        !revocation_has_happened(runtime, &state_of(runtime)->revocations, peer, segment)) {
        cache_compute(runtime, peer, segment, MACHINE_AND_EVENT(request, COMPUTED));
        return FETCH_OK;
    }

    struct key_request *request = request_for(runtime, peer, segment);
    struct key_waiter waiter = {.result = FETCH_OK};
    host_lock(runtime->host, &request->lock);
    step(runtime, request, REQUEST);
    if (request_state(request) == WAITING) {
        waiter.next = request->waiters;
        request->waiters = &waiter;
        while (!waiter.settled)
            host_wait(runtime->host, &request->settled, &request->lock,
                      (struct wait){WAIT_KEY, peer, segment, .progress = true});
    }
    host_unlock(runtime->host, &request->lock);
    return waiter.result;
}

static void take_piece(struct runtime *runtime, struct key_request *request,
                       const struct hardened_message *reply)
{
    memcpy(wire_extend(&request->block, reply->piece_bytes), reply->piece, reply->piece_bytes);
    if (request->block.size_bytes < reply->total_bytes) {
        step(runtime, request, PIECE);
        return;
    }
    struct wire_reader block = {.bytes = request->block.bytes,
                                .size_bytes = request->block.size_bytes};
    struct cache_entry *entry =
        cache_entry_create(runtime, request->instance.peer, request->instance.segment);
    if (cache_unpack(runtime, entry, &block)) {
        request->validated = entry;
        step(runtime, request, RESP);
    } else {
        runtime_mark(runtime, MARK_UNREADABLE, request->instance.peer, block.size_bytes);
        cache_entry_destroy(runtime, entry);
        wire_writer_free(&request->block);
    }
}

static void take_answer(struct runtime *runtime, int peer, const struct hardened_message *answer)
{
    struct key_request *request = request_for(runtime, peer, (int)answer->segment);
    host_lock(runtime->host, &request->lock);
    bool current = request_state(request) == WAITING && answer->id == request->id;
    if (current && answer->type == RKEY_RESP_FAIL)
        step(runtime, request, RESP_FAIL);
    else if (current && answer->piece_bytes > 0 && answer->offset == request->block.size_bytes)
        take_piece(runtime, request, answer);
    else
        step(runtime, request, STALE);
    host_unlock(runtime->host, &request->lock);
}

/* ---- The responder answers a repeated request just as it did the first ---- */

static void reply(struct runtime *runtime, int peer, const struct hardened_message *message)
{
    struct wire_writer writer = {.host = runtime->host};
    hardened_write(&writer, message);
    oob_reply(runtime, peer, message->type == RKEY_RESP ? MESSAGE_RKEY_RESP : MESSAGE_RKEY_FAIL,
              (int)message->segment, &writer);
}

static void answer_request(struct runtime *runtime, int peer, struct hardened_message message)
{
    int segment = (int)message.segment;
    if (!keys_of_segment(runtime, segment) || host_fault(runtime->host, FAULT_REFUSE) ||
        !revocation_grant(runtime, &state_of(runtime)->revocations, peer, segment)) {
        message.type = RKEY_RESP_FAIL;
        reply(runtime, peer, &message);
        return;
    }
    struct wire_writer block = {.host = runtime->host};
    cache_pack(runtime, segment, &block);
    uint64_t room_bytes = runtime->config->receive_bytes - HARDENED_REPLY_OVERHEAD_BYTES;
    message.type = RKEY_RESP;
    message.total_bytes = block.size_bytes;
    for (; message.offset < block.size_bytes; message.offset += room_bytes) {
        message.piece = block.bytes + message.offset;
        message.piece_bytes = smaller(room_bytes, block.size_bytes - message.offset);
        reply(runtime, peer, &message);
    }
    wire_writer_free(&block);
}

/* ---- Keys that go ---- */

static void hardened_forget(struct runtime *runtime, const struct cache_entry *entry)
{
    struct key_request *request =
        request_for(runtime, entry->instance.peer, entry->instance.segment);
    host_touch(runtime->host, request->lock.name, TOUCH_WRITE);
    if (request_state(request) == CACHED)
        step(runtime, request, DROPPED);
}

static void hardened_revoke(struct runtime *runtime, int segment)
{
    int silent = revocation_revoke(runtime, &state_of(runtime)->revocations, segment);
    if (silent != NONE)
        host_fail(runtime->host, FINDING_KEY_TIMEOUT,
                  "PE %d cannot release segment %d: PE %d has not given its key up, though it was "
                  "told %" PRIu64
                  " times." CURE(" If PE %d is only slow, raise key-timeout or key-retries."),
                  runtime->me, segment, silent, runtime->config->key_retries + 1, silent);
}

static void hardened_use_ended(struct runtime *runtime, int peer, int segment)
{
    revocation_resume(runtime, &state_of(runtime)->revocations, peer, segment);
}

static void take_revocation(struct runtime *runtime, int peer,
                            const struct hardened_message *message)
{
    if (message->type == RKEY_REVOKE) {
        /* Pieces of the old key must not be joined to those of the next. */
        struct key_request *request = request_for(runtime, peer, (int)message->segment);
        host_touch(runtime->host, request->lock.name, TOUCH_WRITE);
        wire_writer_free(&request->block);
    }
    revocation_receive(runtime, &state_of(runtime)->revocations, peer, message);
}

/* ---- The rest of the interface ---- */

static void hardened_receive(struct runtime *runtime, int sender, struct wire_reader *reader)
{
    struct hardened_message message;
    if (!hardened_read(reader, &message) ||
        message.segment >= (uint64_t)runtime->config->max_segments)
        runtime_mark(runtime, MARK_UNREADABLE, sender, reader->size_bytes);
    else if (message.type == RKEY_REQ)
        answer_request(runtime, sender, message);
    else if (message.type >= RKEY_REVOKE)
        take_revocation(runtime, sender, &message);
    else
        take_answer(runtime, sender, &message);
}

static void hardened_describe(const struct protocol *protocol, struct wire_reader *reader)
{
    (void)protocol;
    hardened_read(reader, &(struct hardened_message){0});
}

static void hardened_exchange(struct runtime *runtime)
{
    layout_compare(runtime);
    if (runtime->config->exchange != EXCHANGE_ALLGATHER)
        return;
    modex_exchange(runtime, MACHINE_AND_EVENT(request, ALLGATHER));
    /* Or a revocation could reach a PE that has yet to unpack the key. */
    if (runtime->config->has_releases)
        collective_sync(runtime, group_world(runtime), START_UP_SIGNATURE);
}

static void hardened_open(struct runtime *runtime)
{
    runtime->protocol_state = host_alloc(runtime->host, sizeof(struct hardened));
}

static void hardened_close(struct runtime *runtime)
{
    struct hardened *state = state_of(runtime);
    table_clear(runtime->host, &state->requests, sizeof(struct key_request));
    revocation_close(runtime, &state->revocations);
    host_free(runtime->host, state, sizeof *state);
}

const struct protocol hardened_protocol = {
    .name = "hardened",
    .machines = (const struct machine *const[]){&request_machine, &responder_machine,
                                                &owner_machine, &holder_machine, NULL},
    .open = hardened_open,
    .close = hardened_close,
    .exchange = hardened_exchange,
    .fetch = hardened_fetch,
    .receive = hardened_receive,
    .describe = hardened_describe,
    .forget = hardened_forget,
    .revoke = hardened_revoke,
    .use_ended = hardened_use_ended,
};
