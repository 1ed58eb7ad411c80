/*
 * A completion stands for a part of a transfer that is under way. Its tag travels with the request
 * and comes back with the answer. Until then it holds up a quiet, and a blocking caller.
 */
#ifndef MODEL_TRANSPORT_COMPLETION_H
#define MODEL_TRANSPORT_COMPLETION_H

#include "model/host.h"

struct completion {
    uint64_t tag;
    enum transfer_kind kind;
    int peer, segment;
    struct ledger *context_ledger, *peer_ledger, *caller;
    uint64_t context_ticket, peer_ticket, caller_ticket;
    struct buffer result; /* bytes is NULL if nothing is fetched */
    uint64_t size_bytes;
    uint64_t fragment, ring_bytes; /* what the transport holds for it */
};

/* `caller` is the ledger on which a blocking call waits, or NULL. */
struct completion *completion_open(struct runtime *runtime, const struct transfer *transfer,
                                   uint64_t done_bytes, uint64_t size_bytes, struct ledger *caller);
/* NULL if the answer is a duplicate, or its tag was damaged. */
struct completion *completion_find(struct runtime *runtime, const struct message *answer);
void completion_finish(struct runtime *runtime, struct completion *completion,
                       const uint8_t *fetched);

/* Copies a part of a put's source into what will carry it. */
void completion_copy_source(struct runtime *runtime, const struct transfer *transfer,
                            uint64_t done_bytes, uint64_t size_bytes, uint8_t *carrier);

/* Messages for a request, which the caller fills in, and for its answer. With `carried`, they have
 * room for the data. */
struct message *completion_request(struct runtime *runtime, const struct completion *completion,
                                   enum channel channel, bool carried);
struct message *completion_answer(struct runtime *runtime, const struct message *asked,
                                  const struct request *request, enum channel channel,
                                  bool carried);

/* Serves a request that carries its data, and sends the answer back on the same channel. */
void completion_serve(struct runtime *runtime, struct message *message);

static inline bool message_is_answer(const struct message *message)
{
    return message->kind == MESSAGE_ACK || message->kind == MESSAGE_GET_REPLY ||
           message->kind == MESSAGE_ATOMIC_REPLY;
}

#endif
