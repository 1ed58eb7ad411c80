#include "model/transport/rdma.h"

#include "model/runtime.h"
#include "model/transport/completion.h"
#include "model/transport/target.h"

enum {
    NUMBER_BYTES = 8,
    CHECKSUM_BYTES = 4
};
_Static_assert(NUMBER_BYTES + CHECKSUM_BYTES == MIN_KEY_BYTES, "the shortest key has no padding");

uint64_t rdma_register(struct runtime *runtime, int segment, uint16_t usual_len, struct mkey *key)
{
    /* Different for each PE, segment and generation, and never 0. */
    uint64_t generation = runtime->memheap.segments[segment].generation;
    uint64_t number = mix_bits((generation << 32 | cache_index(runtime->me, segment)) + 1);
    key->va_base = runtime->memheap.segments[segment].base;
    key->len = runtime->config->key_bytes ? (uint16_t)runtime->config->key_bytes : usual_len;
    key->bytes = host_alloc(runtime->host, key->len);

    size_t body_bytes = (size_t)key->len - CHECKSUM_BYTES;
    big_endian_store(key->bytes, number, NUMBER_BYTES);
    for (size_t i = NUMBER_BYTES; i < body_bytes; i++)
        key->bytes[i] = (uint8_t)mix_bits(number + i);
    big_endian_store(key->bytes + body_bytes, wire_checksum(key->bytes, body_bytes),
                     CHECKSUM_BYTES);
    return number;
}

bool rdma_key_is_sound(const struct mkey *key)
{
    if (key->len < MIN_KEY_BYTES)
        return false;
    size_t body_bytes = (size_t)key->len - CHECKSUM_BYTES;
    return big_endian_load(key->bytes + body_bytes, CHECKSUM_BYTES) ==
           wire_checksum(key->bytes, body_bytes);
}

uint64_t rdma_key_number(const struct mkey *key)
{
    return key->len >= NUMBER_BYTES ? big_endian_load(key->bytes, NUMBER_BYTES) : 0;
}

inline struct message *rdma_request(struct runtime *runtime, const struct transfer *transfer,
                                    const struct cache_entry *entry, uint64_t done_bytes,
                                    uint64_t size_bytes, struct ledger *caller)
{
    struct completion *completion =
        completion_open(runtime, transfer, done_bytes, size_bytes, caller);
    struct message *message = completion_request(runtime, completion, CHANNEL_RDMA, true);
    request_for_part(&message->request, runtime, transfer, entry->keys[0].va_base, done_bytes,
                     size_bytes);
    message->request.key = rdma_key_number(&entry->keys[0]);
    message->request.assumed_base = entry->computed;
    return message;
}

inline void rdma_start(struct runtime *runtime, const struct transfer *transfer,
                       const struct cache_entry *entry, struct ledger *caller, struct order order)
{
    uint64_t size_bytes = transfer->size_bytes;
    struct message *message = rdma_request(runtime, transfer, entry, 0, size_bytes, caller);
    if (transfer->kind == TRANSFER_PUT && transfer->nonblocking) {
        if (host_takes_liberty(runtime->host, LIBERTY_RACY))
            host_send_piece(runtime->host, message, order,
                            (struct piece){.local = transfer->local});
        else
            host_send_from(runtime->host, message, order, transfer->local);
        return;
    }
    if (transfer->kind == TRANSFER_PUT)
        completion_copy_source(runtime, transfer, 0, size_bytes, message->payload);
    host_send(runtime->host, message, order);
}

bool rdma_serve(struct runtime *runtime, struct message *message)
{
    host_handle_begin(runtime->host, message);
    if (message_is_answer(message)) {
        struct completion *completion = completion_find(runtime, message);
        if (completion)
            completion_finish(runtime, completion, message->payload);
    } else {
        completion_serve(runtime, message);
    }
    host_handle_end(runtime->host, message);
    return true;
}
