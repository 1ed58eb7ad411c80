/* Put, get and atomics: check the address, look the key up, hand the rest to the transport. */
#include "model/arithmetic.h"
#include "model/cost.h"
#include "model/mkey/lookup.h"
#include "model/mkey/uses.h"
#include "model/shmem/shmem.h"
#include "model/transport.h"
#include "model/transport/target.h"
#include "model/transport/weakest.h"

#include <inttypes.h>

void rma_check_peer(struct runtime *runtime, int64_t peer)
{
    int pes = runtime->config->pes;
    if (peer < 0 || peer >= pes)
        host_fail(runtime->host, FINDING_BAD_PE, "there is no PE %" PRId64 ": the PEs are 0 to %d",
                  peer, pes - 1);
}

static uint64_t account_key(const struct context *context, int peer)
{
    return (uint64_t)context->number << 32 | (uint32_t)peer;
}

static struct peer_account *account_of(struct runtime *runtime, const struct context *context,
                                       int peer)
{
    return table_obtain(runtime->host, &runtime->peer_accounts, account_key(context, peer),
                        sizeof(struct peer_account));
}

inline void rma_transfer(struct runtime *runtime, struct transfer *transfer)
{
    rma_check_peer(runtime, transfer->peer);
    if (transfer->size_bytes == 0)
        return;
    host_yield(runtime->host);
    if (!transfer->internal)
        memheap_check_range(runtime, transfer->address, transfer->size_bytes);

    transfer->segment = memheap_find_segment(&runtime->memheap, transfer->address);
    transfer->offset = transfer->address - runtime->memheap.segments[transfer->segment].base;
    const struct cache_entry *entry = lookup_for_transfer(runtime, transfer);
    context_ledger(runtime, transfer->context, TOUCH_READ);
    transfer->serial = ++runtime->last_transfer;
    if (runtime->counts_by_peer)
        transfer->peer_ledger =
            &account_of(runtime, transfer->context, transfer->peer)->outstanding;
    host_emit(runtime->host, &(struct event){EVENT_TRANSFER, .transfer = transfer});

    bool waits = transfer->kind != TRANSFER_PUT && transfer->local.bytes && !transfer->nonblocking;
    struct ledger parts = {0}, *awaited = transfer->batch ? transfer->batch : &parts;
    if (transfer->peer == runtime->me && !weakest_sends_to_itself(runtime, transfer))
        target_reach_directly(runtime, transfer, transfer->address - transfer->offset,
                              DIRECT_MAPPED);
    else
        runtime->config->transport->start(runtime, transfer, entry, waits ? awaited : NULL);
    uses_count(runtime, transfer->peer, transfer->segment, USE_HELD, -1);

    if (transfer->kind == TRANSFER_PUT)
        host_release_source(runtime->host, transfer->peer, transfer->size_bytes,
                            !transfer->nonblocking);
    if (waits)
        host_ledger_wait(
            runtime->host, &parts,
            (struct wait){WAIT_REPLY, transfer->peer, transfer->segment, .progress = true});
}

void rma_transfer_strided(struct runtime *runtime, struct transfer *first, uint64_t count,
                          uint64_t remote_step_bytes, uint64_t local_step_bytes)
{
    struct ledger batch = {0};
    if (count > 1 && weakest_moves_words_apart(runtime))
        first->batch = &batch;
    for (uint64_t i = 0; i < count; i++) {
        struct transfer element = *first;
        element.address += i * remote_step_bytes;
        element.local = buffer_from(first->local, i * local_step_bytes);
        rma_transfer(runtime, &element);
    }
    first->batch = NULL;
    host_ledger_wait(runtime->host, &batch,
                     (struct wait){WAIT_REPLY, first->peer, NONE, .progress = true});
}

void rma_put_signal(struct runtime *runtime, struct transfer *put, struct transfer *signal)
{
    rma_transfer(runtime, put);
    if (weakest_signals_alone(runtime))
        signal->behind_serial = put->serial;
    else
        context_order(runtime, put->context);
    signal->signal = put->size_bytes > 0;
    rma_transfer(runtime, signal);
}

void rma_quiet_peer(struct runtime *runtime, struct context *context, int peer)
{
    struct peer_account *account = account_of(runtime, context, peer);
    struct event quiet = {EVENT_PEER_QUIET,
                          .order = {context->number, runtime->last_transfer, peer}};
    context_ledger(runtime, context, TOUCH_WRITE);
    host_ledger_wait(runtime->host, &account->outstanding,
                     (struct wait){WAIT_QUIET, peer, NONE, .progress = true});
    account->completed_serial = larger(account->completed_serial, quiet.order.serial);
    host_emit(runtime->host, &quiet);
}

uint64_t rma_completed_with(const struct runtime *runtime, const struct context *context, int peer)
{
    const struct peer_account *account =
        table_find(&runtime->peer_accounts, account_key(context, peer));
    return account ? account->completed_serial : 0;
}

bool rma_accessible(struct runtime *runtime, int peer, uint64_t address)
{
    enum address_kind kind = memheap_classify(&runtime->memheap, address);
    if (peer < 0 || peer >= runtime->config->pes || kind == ADDRESS_INVALID ||
        kind == ADDRESS_PRIVATE)
        return false;
    if (!lookup_entry(runtime, peer, address))
        return false;
    uses_count(runtime, peer, memheap_find_segment(&runtime->memheap, address), USE_HELD, -1);
    return true;
}

uint64_t rma_pointer(struct runtime *runtime, int peer, uint64_t address)
{
    rma_check_peer(runtime, peer);
    int segment = memheap_find_segment(&runtime->memheap, address);
    if (segment == NONE || !runtime_shares_node(runtime, peer))
        return 0;
    if (peer == runtime->me)
        return address;

    const struct cache_entry *entry = lookup_entry(runtime, peer, address);
    if (!entry)
        return 0;
    uint64_t pointer = 0;
    for (int i = 0; !pointer && i < runtime->config->transport->key_count; i++)
        if (mkey_allows_local_copy(&entry->keys[i]) && entry->keys[i].va_base != 0)
            pointer =
                mkey_translate(&entry->keys[i], address - runtime->memheap.segments[segment].base);
    if (pointer)
        uses_count(runtime, peer, segment, USE_POINTED, 1);
    uses_count(runtime, peer, segment, USE_HELD, -1);
    return pointer;
}
