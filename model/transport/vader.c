/*
 * vader: shared memory within one node. With CMA or XPMEM a put or get is one copy, made at once.
 * Otherwise, and for every atomic, it is emulated: the sender fills a fragment in its pool, the
 * target's progress performs it there, and the fragment comes back with whatever was fetched.
 *
 * The data stays in the pool. A message only says where to look: it has the pool's id as its key,
 * and as its address the offset of a fragment (through the FIFO) or of a fast box.
 */
#include "model/arithmetic.h"
#include "model/mkey/cache.h"
#include "model/runtime.h"
#include "model/transport.h"
#include "model/transport/completion.h"
#include "model/transport/target.h"
#include "model/transport/vader_fastbox.h"
#include "model/transport/vader_pool.h"

#include <string.h>

static const struct order IN_ORDER = {.lane = LANE_TRANSPORT, .epoch = ORDER_STRICT};

struct endpoint {
    /* Sending. */
    uint32_t sent;
    uint64_t box_offset; /* 0 until the fast box is set up */
    struct fastbox out;
    struct message_queue pending; /* sends that found the box full, and all after them */
    uint64_t pending_count;

    /* Receiving. */
    uint32_t received;
    uint64_t peer_pool; /* where it is attached */
    struct fastbox in;
};

struct vader {
    struct pool pool;
    struct table endpoints;
    uint64_t box_count;
};

static struct endpoint *endpoint_of(struct runtime *runtime, int peer)
{
    struct vader *vader = runtime->transport_state;
    return table_obtain(runtime->host, &vader->endpoints, (uint64_t)peer, sizeof(struct endpoint));
}

static uint64_t box_size(const struct runtime *runtime)
{
    return runtime->config->fastbox_bytes & ~(uint64_t)7;
}

/* Simulated memory can move, so the ring is looked up for each use. */
static void find_box(struct runtime *runtime, struct fastbox *box, uint64_t address)
{
    box->capacity_bytes = box_size(runtime);
    box->ring = host_scratch(runtime->host, address, box->capacity_bytes);
}

/* ---- Sending ---- */

static void set_up_box(struct runtime *runtime, struct endpoint *endpoint, int peer)
{
    struct vader *vader = runtime->transport_state;
    if (vader->box_count >= runtime->config->fastbox_max)
        return;
    endpoint->box_offset = pool_carve(runtime, &vader->pool, box_size(runtime));
    if (!endpoint->box_offset)
        return;
    vader->box_count++;
    runtime_mark(runtime, MARK_FASTBOX_SETUP, peer, box_size(runtime));
}

/* A small put is copied into the ring, which frees its fragment. The rest go as pointers. */
static bool write_to_box(struct runtime *runtime, struct endpoint *endpoint,
                         struct message *message)
{
    struct vader *vader = runtime->transport_state;
    struct completion *completion = completion_find(runtime, message);
    find_box(runtime, &endpoint->out, vader->pool.base + endpoint->box_offset);
    const struct fragment *fragment =
        fragment_at(runtime->host, vader->pool.base + completion->fragment);
    uint64_t whole_bytes = sizeof *fragment + completion->size_bytes;
    bool inlined = message->kind == MESSAGE_PUT &&
                   completion->size_bytes <= box_size(runtime) / 4 &&
                   whole_bytes + FASTBOX_HEADER_BYTES <= box_size(runtime) / 2;
    uint64_t body_bytes = inlined ? whole_bytes : sizeof completion->fragment;

    uint64_t start = endpoint->out.position;
    uint8_t *body = fastbox_write(&endpoint->out, body_bytes, &completion->ring_bytes);
    if (!body)
        return false;
    if (body < endpoint->out.ring + start)
        runtime_mark(runtime, MARK_FASTBOX_WRAP, message->dst, box_size(runtime) - start);
    memcpy(body, inlined ? (const void *)fragment : &completion->fragment, body_bytes);
    if (inlined) {
        pool_return_fragment(runtime, &vader->pool, completion->fragment);
        completion->fragment = 0;
    }
    return true;
}

static void flush_pending(struct runtime *runtime, struct endpoint *endpoint)
{
    while (endpoint->pending.first && write_to_box(runtime, endpoint, endpoint->pending.first)) {
        endpoint->pending_count--;
        host_send(runtime->host, message_queue_pop(&endpoint->pending), IN_ORDER);
    }
}

static void send_fragment(struct runtime *runtime, const struct completion *completion,
                          struct fragment *fragment)
{
    int peer = fragment->request.target;
    struct endpoint *endpoint = endpoint_of(runtime, peer);
    enum channel channel = endpoint->box_offset ? CHANNEL_FASTBOX : CHANNEL_FIFO;
    struct message *message = completion_request(runtime, completion, channel, false);
    message->request = (struct request){
        .key = host_share(runtime->host, POOL_REGION),
        .address = endpoint->box_offset ? endpoint->box_offset : completion->fragment,
    };
    message->request.serial = fragment->sequence = ++endpoint->sent;

    if (channel == CHANNEL_FIFO) {
        host_send(runtime->host, message, IN_ORDER);
        if (endpoint->sent >= runtime->config->fastbox_threshold)
            set_up_box(runtime, endpoint, peer);
        return;
    }
    message_queue_push(&endpoint->pending, message);
    endpoint->pending_count++;
    flush_pending(runtime, endpoint);
    if (endpoint->pending_count > 0)
        runtime_mark(runtime, MARK_PENDING, peer, endpoint->pending_count);
}

static void emulate(struct runtime *runtime, const struct transfer *transfer, struct mkey key,
                    struct ledger *caller)
{
    struct vader *vader = runtime->transport_state;
    /* A shared-memory key says where we attached the heap, but not where its owner has it. */
    bool heap_offset = mkey_kind(&key) == MKEY_SHARED && key.va_base != 0;
    uint64_t remote_base = heap_offset ? 0 : key.va_base;
    for (uint64_t done = 0; done < transfer->size_bytes; done += LARGEST_FRAGMENT_BYTES) {
        uint64_t size_bytes = smaller(LARGEST_FRAGMENT_BYTES, transfer->size_bytes - done);
        uint64_t offset = pool_take_fragment(runtime, &vader->pool, size_bytes);
        struct fragment *fragment =
            host_scratch(runtime->host, vader->pool.base + offset, sizeof *fragment + size_bytes);
        fragment->heap_offset = heap_offset;
        request_for_part(&fragment->request, runtime, transfer, remote_base, done, size_bytes);
        if (transfer->kind == TRANSFER_PUT)
            completion_copy_source(runtime, transfer, done, size_bytes, fragment->payload);
        struct completion *completion =
            completion_open(runtime, transfer, done, size_bytes, caller);
        completion->fragment = offset;
        send_fragment(runtime, completion, fragment);
    }
}

static void vader_start(struct runtime *runtime, const struct transfer *transfer,
                        const struct cache_entry *entry, struct ledger *caller)
{
    enum single_copy mechanism = runtime->config->single_copy;
    const struct mkey *key = &entry->keys[0];
    bool attached = mechanism == SINGLE_COPY_XPMEM && mkey_allows_local_copy(key);
    if (transfer->kind == TRANSFER_ATOMIC || mechanism == SINGLE_COPY_EMULATED)
        emulate(runtime, transfer, *key, caller);
    else
        target_reach_directly(runtime, transfer, key->va_base,
                              attached ? DIRECT_MAPPED : DIRECT_KERNEL);
}

/* Messages keep their order, but a single copy would overtake them. */
static void vader_fence(struct runtime *runtime, struct context *context)
{
    if (runtime->config->single_copy != SINGLE_COPY_EMULATED)
        context_drain(runtime, context);
}

/* ---- Receiving ---- */

static _Noreturn void fail_unreadable(struct runtime *runtime, const struct message *message)
{
    host_fail(runtime->host, FINDING_BAD_MESSAGE, "PE %d finds no fragment where PE %d's %s points",
              runtime->me, message->src, message_kind_names[message->kind]);
}

static struct fragment *find_fragment(struct runtime *runtime, struct endpoint *endpoint,
                                      const struct message *message)
{
    if (!endpoint->peer_pool)
        endpoint->peer_pool = host_attach(runtime->host, message->request.key);
    if (!endpoint->peer_pool)
        fail_unreadable(runtime, message);
    uint64_t offset = message->request.address;
    if (message->channel == CHANNEL_FASTBOX) {
        find_box(runtime, &endpoint->in, endpoint->peer_pool + offset);
        uint64_t body_bytes;
        uint8_t *body = fastbox_read(&endpoint->in, &body_bytes);
        if (body && body_bytes >= sizeof(struct fragment))
            return (struct fragment *)body;
        offset = body ? word_load(body, sizeof offset) : 0;
    }
    if (offset == 0 ||
        !range_inside(offset, sizeof(struct fragment), 0, runtime->config->pool_bytes))
        fail_unreadable(runtime, message);
    return fragment_at(runtime->host, endpoint->peer_pool + offset);
}

static void serve_fragment(struct runtime *runtime, const struct message *message)
{
    struct endpoint *endpoint = endpoint_of(runtime, message->src);
    uint32_t sequence = (uint32_t)message->request.serial;
    if (sequence != ++endpoint->received)
        host_fail(runtime->host, FINDING_BAD_MESSAGE,
                  "PE %d expects message %u from PE %d next, but reads number %u from the %s",
                  runtime->me, endpoint->received, message->src, sequence,
                  channel_names[message->channel]);
    struct fragment *fragment = find_fragment(runtime, endpoint, message);
    if (fragment->sequence != sequence)
        fail_unreadable(runtime, message);

    struct request request = fragment->request;
    if (fragment->heap_offset)
        request.address += runtime->memheap.segments[HEAP_SEGMENT].base;
    target_serve(runtime, &request, fragment->payload);
    host_send(runtime->host, completion_answer(runtime, message, &request, CHANNEL_FIFO, false),
              IN_ORDER);
}

static void take_back(struct runtime *runtime, const struct message *answer)
{
    struct vader *vader = runtime->transport_state;
    struct completion *completion = completion_find(runtime, answer);
    if (!completion)
        return;
    struct endpoint *endpoint = endpoint_of(runtime, answer->src);
    uint64_t offset = completion->fragment;
    host_touch(runtime->host, vader->pool.freed.name, TOUCH_WRITE);
    endpoint->out.used_bytes -= completion->ring_bytes;
    completion_finish(runtime, completion,
                      fragment_at(runtime->host, vader->pool.base + offset)->payload);
    if (offset)
        pool_return_fragment(runtime, &vader->pool, offset);
    flush_pending(runtime, endpoint);
}

static void handle(struct runtime *runtime, struct message *message)
{
    host_handle_begin(runtime->host, message);
    if (message_is_answer(message))
        take_back(runtime, message);
    else
        serve_fragment(runtime, message);
    host_handle_end(runtime->host, message);
}

static void vader_progress(struct runtime *runtime)
{
    struct message_queue later = {0};
    struct message *message;
    while ((message = message_queue_pop(&runtime->transport_inbox))) {
        if (FLAW(runtime, FASTBOX_OVERTAKES_FIFO) && message->channel == CHANNEL_FIFO)
            message_queue_push(&later, message);
        else
            handle(runtime, message);
    }
    while ((message = message_queue_pop(&later)))
        handle(runtime, message);
}

/* ---- Keys, start and end ---- */

static uint64_t vader_register(struct runtime *runtime, int segment, struct mkey *keys)
{
    if (segment == HEAP_SEGMENT && runtime->config->single_copy == SINGLE_COPY_XPMEM)
        keys[0] = (struct mkey){.id = host_share(runtime->host, segment)};
    else
        keys[0] = mkey_empty(runtime->memheap.segments[segment].base);
    return 0;
}

static bool vader_key_is_sound(const struct mkey *key)
{
    return key->len == 0;
}

static void vader_open(struct runtime *runtime)
{
    struct vader *vader = host_alloc(runtime->host, sizeof *vader);
    pool_open(runtime, &vader->pool);
    runtime->transport_state = vader;
}

static void vader_close(struct runtime *runtime)
{
    struct vader *vader = runtime->transport_state;
    uint32_t cursor = 0;
    for (struct endpoint *endpoint; (endpoint = table_next(&vader->endpoints, &cursor));)
        if (endpoint->peer_pool)
            host_detach(runtime->host, endpoint->peer_pool);
    table_clear(runtime->host, &vader->endpoints, sizeof(struct endpoint));
    host_free(runtime->host, vader, sizeof *vader);
}

const struct transport vader_transport = {
    .name = "vader",
    .key_count = 1,
    .one_node = true,
    .open = vader_open,
    .close = vader_close,
    .register_segment = vader_register,
    .key_is_sound = vader_key_is_sound,
    .start = vader_start,
    .fence = vader_fence,
    .progress = vader_progress,
};
