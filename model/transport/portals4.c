/*
 * portals4: the key is a registration counter, which the target matches against each request.
 *
 * Only a get is RDMA. It takes one of a limited number of outstanding-operation slots and a
 * fragment, and gives both back when the initiator's progress sees the reply event. Puts and
 * atomics travel as sends, in order, and wait for the target's progress.
 */
#include "model/arithmetic.h"
#include "model/runtime.h"
#include "model/transport.h"
#include "model/transport/completion.h"
#include "model/transport/rdma.h"
#include "model/transport/target.h"

enum {
    MATCH_BITS_BYTES = 8,
    SEND_BYTES = 64 << 10
};

static const struct order IN_ORDER = {.lane = LANE_TRANSPORT, .epoch = ORDER_STRICT};

struct portals4 {
    uint64_t registrations;
    struct condition freed; /* a slot or a fragment */
};

static uint64_t portals4_register(struct runtime *runtime, int segment, struct mkey *keys)
{
    struct portals4 *portals = runtime->transport_state;
    keys[0].va_base = runtime->memheap.segments[segment].base;
    keys[0].len = MATCH_BITS_BYTES;
    keys[0].bytes = host_alloc(runtime->host, MATCH_BITS_BYTES);
    big_endian_store(keys[0].bytes, ++portals->registrations, MATCH_BITS_BYTES);
    return portals->registrations;
}

static bool portals4_key_is_sound(const struct mkey *key)
{
    return key->len == MATCH_BITS_BYTES;
}

static bool take(struct runtime *runtime, enum resource resource)
{
    const struct config *config = runtime->config;
    uint64_t limit = config->max_outstanding;
    if (resource == RESOURCE_FRAGMENT && config->fragments_max > 0)
        limit = config->fragments_max;
    host_touch(runtime->host, STATE_NAME(STATE_TRANSPORT, 0), TOUCH_WRITE);
    if ((uint64_t)runtime->held[resource] >= limit)
        return false;
    runtime->held[resource]++;
    return true;
}

static void wait_for(struct runtime *runtime, enum wait_reason reason)
{
    struct portals4 *portals = runtime->transport_state;
    host_wait(runtime->host, &portals->freed, NULL,
              (struct wait){reason, NONE, NONE, .progress = true});
}

static void take_slot_and_fragment(struct runtime *runtime, int peer)
{
    for (;;) {
        while (!take(runtime, RESOURCE_SLOT))
            wait_for(runtime, WAIT_SLOT);
        if (take(runtime, RESOURCE_FRAGMENT))
            break;
        runtime->held[RESOURCE_SLOT]--;
        wait_for(runtime, WAIT_FRAGMENT);
    }
    runtime_mark(runtime, MARK_OUTSTANDING, peer, (uint64_t)runtime->held[RESOURCE_SLOT]);
}

static void portals4_start(struct runtime *runtime, const struct transfer *transfer,
                           const struct cache_entry *entry, struct ledger *caller)
{
    if (transfer->kind == TRANSFER_GET) {
        take_slot_and_fragment(runtime, transfer->peer);
        rdma_start(runtime, transfer, entry, caller, (struct order){0});
        return;
    }

    uint64_t base = entry->keys[0].va_base;
    uint64_t match_bits = rdma_key_number(&entry->keys[0]);
    for (uint64_t done = 0; done < transfer->size_bytes; done += SEND_BYTES) {
        while (!take(runtime, RESOURCE_FRAGMENT))
            wait_for(runtime, WAIT_FRAGMENT);
        uint64_t size_bytes = smaller(SEND_BYTES, transfer->size_bytes - done);
        struct completion *completion =
            completion_open(runtime, transfer, done, size_bytes, caller);
        struct message *message = completion_request(runtime, completion, CHANNEL_SEND, true);
        request_for_part(&message->request, runtime, transfer, base, done, size_bytes);
        message->request.key = match_bits;
        if (transfer->kind == TRANSFER_PUT)
            completion_copy_source(runtime, transfer, done, size_bytes, message->payload);
        host_send(runtime->host, message, IN_ORDER);
    }
}

/* Sends arrive in order, so there is nothing to do. */
static void portals4_fence(struct runtime *runtime, struct context *context)
{
    (void)runtime;
    (void)context;
}

static bool portals4_serve(struct runtime *runtime, struct message *message)
{
    return message->kind == MESSAGE_GET && rdma_serve(runtime, message);
}

/* The completion callback. */
static void take_event(struct runtime *runtime, const struct message *event)
{
    struct portals4 *portals = runtime->transport_state;
    struct completion *completion = completion_find(runtime, event);
    if (!completion)
        return;
    completion_finish(runtime, completion, event->payload);
    runtime->held[RESOURCE_FRAGMENT]--;
    if (event->kind == MESSAGE_GET_REPLY && !FLAW(runtime, LEAK_OUTSTANDING_SLOT))
        runtime_mark(runtime, MARK_OUTSTANDING, event->src,
                     (uint64_t)--runtime->held[RESOURCE_SLOT]);
    host_broadcast(runtime->host, &portals->freed);
}

static void portals4_progress(struct runtime *runtime)
{
    for (struct message *message; (message = message_queue_pop(&runtime->transport_inbox));) {
        host_handle_begin(runtime->host, message);
        if (message_is_answer(message))
            take_event(runtime, message);
        else
            completion_serve(runtime, message);
        host_handle_end(runtime->host, message);
    }
}

static void portals4_open(struct runtime *runtime)
{
    struct portals4 *portals = host_alloc(runtime->host, sizeof *portals);
    portals->freed.name = STATE_NAME(STATE_TRANSPORT, 0);
    runtime->transport_state = portals;
}

static void portals4_close(struct runtime *runtime)
{
    host_free(runtime->host, runtime->transport_state, sizeof(struct portals4));
}

const struct transport portals4_transport = {
    .name = "portals4",
    .key_count = 1,
    .open = portals4_open,
    .close = portals4_close,
    .register_segment = portals4_register,
    .key_is_sound = portals4_key_is_sound,
    .start = portals4_start,
    .fence = portals4_fence,
    .serve = portals4_serve,
    .progress = portals4_progress,
};
