#include "model/transport/completion.h"

#include "model/arithmetic.h"
#include "model/mkey/uses.h"
#include "model/runtime.h"
#include "model/transport/target.h"

inline struct completion *completion_open(struct runtime *runtime, const struct transfer *transfer,
                                          uint64_t done_bytes, uint64_t size_bytes,
                                          struct ledger *caller)
{
    struct completion *completion = host_alloc(runtime->host, sizeof *completion);
    completion->tag = ++runtime->last_tag;
    completion->context_ledger = context_ledger(runtime, transfer->context, TOUCH_READ);
    completion->context_ticket = ledger_open(completion->context_ledger);
    completion->peer_ledger = transfer->peer_ledger;
    if (transfer->peer_ledger)
        completion->peer_ticket = ledger_open(transfer->peer_ledger);
    completion->caller = caller;
    if (caller)
        completion->caller_ticket = ledger_open(caller);
    if (transfer->kind != TRANSFER_PUT)
        completion->result = buffer_from(transfer->local, done_bytes);
    completion->kind = transfer->kind;
    completion->size_bytes = size_bytes;
    completion->peer = transfer->peer;
    completion->segment = transfer->segment;
    if (runtime->config->has_releases)
        uses_count(runtime, transfer->peer, transfer->segment, USE_IN_FLIGHT, 1);
    table_insert(runtime->host, &runtime->completions, completion->tag, completion);
    return completion;
}

inline struct completion *completion_find(struct runtime *runtime, const struct message *answer)
{
    /* A duplicated request has two answers, which can differ; the first one counts. */
    if (answer->kind != MESSAGE_ACK)
        host_touch(runtime->host, STATE_NAME(STATE_COMPLETION, (uint32_t)answer->tag), TOUCH_WRITE);
    return table_find(&runtime->completions, answer->tag);
}

inline void completion_finish(struct runtime *runtime, struct completion *completion,
                              const uint8_t *fetched)
{
    table_remove(&runtime->completions, completion->tag);
    if (completion->result.bytes) {
        bytes_copy(completion->result.bytes, fetched, completion->size_bytes);
        host_use_buffer(runtime->host, completion->result, completion->size_bytes, BUFFER_FILLED);
    }
    host_ledger_close(runtime->host, completion->context_ledger, completion->context_ticket);
    if (completion->peer_ledger)
        host_ledger_close(runtime->host, completion->peer_ledger, completion->peer_ticket);
    if (completion->caller)
        host_ledger_close(runtime->host, completion->caller, completion->caller_ticket);
    if (runtime->config->has_releases)
        uses_count(runtime, completion->peer, completion->segment, USE_IN_FLIGHT, -1);
    host_free(runtime->host, completion, sizeof *completion);
}

inline void completion_copy_source(struct runtime *runtime, const struct transfer *transfer,
                                   uint64_t done_bytes, uint64_t size_bytes, uint8_t *carrier)
{
    struct buffer source = buffer_from(transfer->local, done_bytes);
    host_use_buffer(runtime->host, source, size_bytes, BUFFER_SENT);
    bytes_copy(carrier, source.bytes, size_bytes);
}

inline struct message *completion_request(struct runtime *runtime,
                                          const struct completion *completion, enum channel channel,
                                          bool carried)
{
    static const enum message_kind kinds[] = {[TRANSFER_PUT] = MESSAGE_PUT,
                                              [TRANSFER_GET] = MESSAGE_GET,
                                              [TRANSFER_ATOMIC] = MESSAGE_ATOMIC};
    uint64_t room_bytes = carried && completion->kind == TRANSFER_PUT ? completion->size_bytes : 0;
    struct message *message =
        host_message(runtime->host, kinds[completion->kind], channel, completion->peer, room_bytes);
    message->size_bytes = completion->kind == TRANSFER_GET ? 0 : completion->size_bytes;
    message->segment = completion->segment;
    message->tag = completion->tag;
    return message;
}

inline struct message *completion_answer(struct runtime *runtime, const struct message *asked,
                                         const struct request *request, enum channel channel,
                                         bool carried)
{
    enum message_kind kind = MESSAGE_ACK;
    if (request->fetching)
        kind = request->kind == TRANSFER_GET ? MESSAGE_GET_REPLY : MESSAGE_ATOMIC_REPLY;
    uint64_t size_bytes = request->fetching ? request->size_bytes : 0;
    struct message *answer =
        host_message(runtime->host, kind, channel, asked->src, carried ? size_bytes : 0);
    answer->size_bytes = size_bytes;
    answer->segment = asked->segment;
    answer->tag = asked->tag;
    return answer;
}

inline void completion_serve(struct runtime *runtime, struct message *message)
{
    const struct request *request = &message->request;
    struct message *answer = completion_answer(runtime, message, request, message->channel, true);
    target_serve(runtime, request, request->fetching ? answer->payload : message->payload);
    host_send(runtime->host, answer, (struct order){0});
}
