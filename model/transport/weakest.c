/*
 * Each freedom is made of ordinary messages, whose order the search then varies.
 *
 *   a signal          follows its own data, and nothing else
 *   a PE's own memory is reached through the network card like any other
 *   a long transfer   travels word by word
 *   a put's source    is read at a moment of its own
 *
 * Only a program with a race can see the last two, so they are left out if a race fails the search.
 */
#include "model/transport/weakest.h"

#include "model/arithmetic.h"
#include "model/runtime.h"
#include "model/transport.h"
#include "model/transport/rdma.h"

/* A transfer of more words travels as its first word, one lump, and its last word. */
enum {
    MOST_WORDS_APART = 8
};

#define OWN_FENCES STATE_NAME(STATE_CONTEXT, UINT32_MAX - 1)

static bool takes(struct runtime *runtime, enum liberty liberty)
{
    return runtime->config->transport->weakest_order && host_takes_liberty(runtime->host, liberty);
}

/* ---- Words ---- */

/* An element of 2 or 4 bytes is a word of its own; anything else is made of aligned 8 bytes. */
static uint64_t word_bytes_of(const struct transfer *transfer)
{
    uint64_t element_bytes = transfer->element_bytes;
    return element_bytes == 2 || element_bytes == 4 ? element_bytes : sizeof(uint64_t);
}

static uint64_t words_in(const struct transfer *transfer, uint64_t done_bytes, uint64_t size_bytes)
{
    uint64_t first = transfer->offset + done_bytes, word_bytes = word_bytes_of(transfer);
    return (first + size_bytes - 1) / word_bytes - first / word_bytes + 1;
}

static bool is_in_one_word(const struct transfer *transfer)
{
    return transfer->offset + transfer->size_bytes <=
           round_up(transfer->offset + 1, word_bytes_of(transfer));
}

bool weakest_moves_words_apart(struct runtime *runtime)
{
    return takes(runtime, LIBERTY_RACY);
}

static inline bool travels_in_pieces(struct runtime *runtime, const struct transfer *transfer)
{
    if (transfer->batch)
        return true;
    if (transfer->kind == TRANSFER_ATOMIC || is_in_one_word(transfer))
        return false;
    /* The race check lets a wait take any put of 8 bytes for a flag, so no race would give it away.
     */
    if (transfer->kind == TRANSFER_PUT && transfer->size_bytes <= sizeof(uint64_t))
        return takes(runtime, LIBERTY_ORDER);
    return weakest_moves_words_apart(runtime);
}

static uint64_t next_piece_bytes(const struct transfer *transfer, uint64_t done_bytes)
{
    uint64_t word_bytes = word_bytes_of(transfer);
    uint64_t start = transfer->offset + done_bytes, end = transfer->offset + transfer->size_bytes;
    uint64_t last_word = (end - 1) / word_bytes * word_bytes;
    if (start >= last_word)
        return end - start;
    if (done_bytes > 0 && words_in(transfer, 0, transfer->size_bytes) > MOST_WORDS_APART)
        return last_word - start;
    return word_bytes - start % word_bytes;
}

static void send_pieces(struct runtime *runtime, const struct transfer *transfer,
                        const struct cache_entry *entry, struct ledger *caller, struct order order)
{
    /* A scripted fault must hit the same message as in a timed run. */
    bool whole = host_harms_transfers(runtime->host);
    struct ledger unread = {0}, *awaited = transfer->batch ? transfer->batch : &unread;
    for (uint64_t done = 0, size_bytes; done < transfer->size_bytes; done += size_bytes) {
        size_bytes = whole ? transfer->size_bytes : next_piece_bytes(transfer, done);
        host_send_piece(
            runtime->host, rdma_request(runtime, transfer, entry, done, size_bytes, caller), order,
            (struct piece){buffer_from(transfer->local, done),
                           .unread = transfer->nonblocking ? NULL : awaited, .start = done,
                           .is_part =
                               size_bytes<transfer->size_bytes,
                                          .is_lump = words_in(transfer, done, size_bytes)> 1});
    }
    host_ledger_wait(
        runtime->host, &unread,
        (struct wait){WAIT_REPLY, transfer->peer, transfer->segment, .progress = true});
}

/* ---- A PE's own memory ---- */

static bool outlasts_its_call(const struct transfer *transfer)
{
    return transfer->nonblocking || transfer->kind == TRANSFER_PUT || !transfer->local.bytes;
}

bool weakest_sends_to_itself(struct runtime *runtime, const struct transfer *transfer)
{
    const struct context *context = transfer->context;
    if (transfer->internal)
        return false;
    if (outlasts_its_call(transfer))
        return takes(runtime, LIBERTY_ORDER);
    if (transfer->kind == TRANSFER_ATOMIC)
        return context->own.fenced_serial > context->completed_serial;
    return travels_in_pieces(runtime, transfer);
}

/* Notes a put or atomic that a fence would order. Returns the ledger that counts it, or NULL. */
static struct ledger *note_own(struct runtime *runtime, const struct transfer *transfer)
{
    struct own_transfers *own = &transfer->context->own;
    own->last_serial = larger(own->last_serial, transfer->serial);
    if (!own->unfenced && takes(runtime, LIBERTY_ORDER))
        own->unfenced = host_alloc(runtime->host, sizeof *own->unfenced);
    return own->unfenced;
}

void weakest_fence(struct runtime *runtime, struct context *context)
{
    struct own_transfers *own = &context->own;
    own->fenced_serial = own->last_serial;
    if (!own->unfenced)
        return;
    host_touch(runtime->host, OWN_FENCES, TOUCH_WRITE);
    own->fenced = own->unfenced; /* these arrive last of all that is fenced */
    own->unfenced = NULL;
}

void weakest_before_store(struct runtime *runtime)
{
    host_touch(runtime->host, OWN_FENCES, TOUCH_READ);
    struct context *context = &runtime->default_context;
    while (context) {
        struct ledger *fenced = context->own.fenced;
        if (!fenced) {
            context = context->next;
            continue;
        }
        host_ledger_wait(runtime->host, fenced,
                         (struct wait){WAIT_QUIET, NONE, NONE, .progress = false});
        /* Another thread may have destroyed the context meanwhile. */
        host_touch(runtime->host, OWN_FENCES, TOUCH_WRITE);
        for (context = &runtime->default_context; context; context = context->next)
            if (context->own.fenced == fenced)
                context->own.fenced = NULL;
        context = &runtime->default_context;
    }
}

/* ---- Starting ---- */

bool weakest_signals_alone(struct runtime *runtime)
{
    return takes(runtime, LIBERTY_ORDER);
}

inline void weakest_start(struct runtime *runtime, const struct transfer *transfer,
                          const struct cache_entry *entry, struct ledger *caller,
                          struct order order)
{
    if (transfer->peer == runtime->me && transfer->kind != TRANSFER_GET && !caller)
        caller = note_own(runtime, transfer);
    if (travels_in_pieces(runtime, transfer))
        send_pieces(runtime, transfer, entry, caller, order);
    else
        rdma_start(runtime, transfer, entry, caller, order);
}
