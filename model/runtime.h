/*
 * One PE's share of the runtime. A PE never looks into another's: it knows only what came in a
 * message, or through memory that it attached.
 */
#ifndef MODEL_RUNTIME_H
#define MODEL_RUNTIME_H

#include "model/config.h"
#include "model/context.h"
#include "model/host.h"
#include "model/memheap.h"
#include "model/table.h"

/* What the runtime takes and must have given back by the end of finalize. */
enum resource {
    RESOURCE_KEY,
    RESOURCE_FRAGMENT,
    RESOURCE_SLOT,
    RESOURCE_COUNT
};

/* The receiving end of the out-of-band channel. */
struct oob {
    struct message_queue inbox;
    uint64_t posted; /* receives that are free */
    uint64_t depth;  /* handlers that have begun and not ended */
};

/* See mkey/uses.h. */
struct key_uses {
    struct table records;
    struct key_record *oldest, *newest;
};

/* One context's transfers to and from one PE. */
struct peer_account {
    struct ledger outstanding;
    uint64_t completed_serial;
};

/* Starts zeroed, but for the first three fields and memheap.segments. */
struct runtime {
    struct host *host;
    const struct config *config;
    int me;
    bool closed; /* after finalize, stray messages are left alone */

    struct memheap memheap;
    struct table mkeys_cache; /* of struct cache_entry, by peer and segment */
    struct key_uses key_uses;
    uint64_t key_changes; /* rises when an entry is dropped, or a plug-in's code runs */
    struct oob oob;
    void *protocol_state, *plugin_state; /* a plug-in may wrap a built-in protocol */

    void *transport_state;
    struct message_queue transport_inbox;
    struct table completions; /* of struct completion, by tag */
    uint64_t last_tag, last_transfer;

    struct context default_context; /* heads the list of contexts */
    int last_context_number;
    bool counts_by_peer;        /* only a program that can quiet single PEs pays for that */
    struct table peer_accounts; /* by context and peer */

    struct table mailboxes;       /* collectives' messages, by tag */
    struct table group_sequences; /* how many collectives each group has had */
    uint64_t world_sequence;

    uint64_t lock_nodes; /* their address in the private heap */
    struct lock_claim *lock_claims;

    int64_t held[RESOURCE_COUNT];
};

static inline void runtime_mark(struct runtime *runtime, enum mark what, int peer, uint64_t amount)
{
    host_emit(runtime->host, &(struct event){EVENT_MARK, .mark = {what, peer, amount}});
}

static inline bool runtime_shares_node(const struct runtime *runtime, int peer)
{
    return config_node_of(runtime->config, runtime->me) == config_node_of(runtime->config, peer);
}

#endif
