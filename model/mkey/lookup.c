#include "model/mkey/lookup.h"

#include "model/mkey/protocol.h"
#include "model/mkey/uses.h"
#include "model/runtime.h"
#include "model/transport.h"

#include <inttypes.h>

struct lookup {
    int peer, segment;
    uint64_t address;
};

static const char *segment_word(const struct runtime *runtime, const struct lookup *lookup)
{
    return segment_kind_names[runtime->memheap.segments[lookup->segment].kind];
}

static void tell(struct runtime *runtime, const struct lookup *lookup, enum lookup_outcome outcome)
{
    host_emit(runtime->host,
              &(struct event){EVENT_LOOKUP, .lookup = {outcome, lookup->segment, lookup->address}});
}

/* Returns NULL if the peer refuses. */
static struct cache_entry *fetch(struct runtime *runtime, const struct lookup *lookup)
{
    const struct config *config = runtime->config;
    cache_tell(runtime, KEY_MISS, lookup->peer, lookup->segment);
    tell(runtime, lookup, cache_can_compute(runtime, lookup->peer) ? LOOKUP_COMPUTED : LOOKUP_MISS);

    enum fetch_result result = config->protocol->fetch(runtime, lookup->peer, lookup->segment);
    if (result == FETCH_TIMED_OUT)
        host_fail(runtime->host, FINDING_KEY_TIMEOUT,
                  "PE %d got no %s key from PE %d, though it asked %" PRIu64
                  " times." CURE(" If PE %d is only slow, raise key-timeout or key-retries."),
                  runtime->me, segment_word(runtime, lookup), lookup->peer, config->key_retries + 1,
                  lookup->peer);
    return result == FETCH_OK ? cache_find(runtime, lookup->peer, lookup->segment) : NULL;
}

/* A key is wanted from the start of its look-up, so that it cannot be evicted as it comes in. */
static void begin(struct runtime *runtime, const struct lookup *lookup)
{
    uses_count(runtime, lookup->peer, lookup->segment, USE_WANTED, 1);
}

static void end(struct runtime *runtime, const struct lookup *lookup, bool found)
{
    const struct config *config = runtime->config;
    if (!config->keys_can_go || lookup->peer == runtime->me)
        return;
    if (found)
        uses_change(runtime, lookup->peer, lookup->segment, USE_HELD, 1);
    uses_change(runtime, lookup->peer, lookup->segment, USE_WANTED, -1);
    if (found && config->protocol->used)
        config->protocol->used(runtime, lookup->peer, lookup->segment);
}

static struct cache_entry *find_known(struct runtime *runtime, const struct lookup *lookup)
{
    if (lookup->peer == runtime->me) {
        tell(runtime, lookup, LOOKUP_OWN);
        return keys_of_segment(runtime, lookup->segment);
    }
    struct cache_entry *entry = cache_find(runtime, lookup->peer, lookup->segment);
    if (entry)
        tell(runtime, lookup, LOOKUP_HIT);
    return entry;
}

#define REFUSAL "PE %d refused to give PE %d its %s key (RKEY_RESP_FAIL)"

inline const struct cache_entry *lookup_for_transfer(struct runtime *runtime,
                                                     const struct transfer *transfer)
{
    const struct transport *transport = runtime->config->transport;
    struct lookup lookup = {transfer->peer, transfer->segment, transfer->address};
    bool per_context = transport->context_find && lookup.peer != runtime->me;

    begin(runtime, &lookup);
    struct cache_entry *entry = NULL;
    if (per_context)
        entry = transport->context_find(runtime, transfer->context, lookup.peer, lookup.segment);
    if (entry) {
        tell(runtime, &lookup, LOOKUP_HIT);
        end(runtime, &lookup, true);
        return entry;
    }

    entry = find_known(runtime, &lookup);
    if (!entry && lookup.peer == runtime->me)
        host_fail(runtime->host, FINDING_BAD_KEY,
                  "PE %d has released its %s segment, and has no key to it", runtime->me,
                  segment_word(runtime, &lookup));
    if (!entry && per_context && FLAW(runtime, NO_SLOW_PATH))
        host_fail(runtime->host, FINDING_BAD_KEY,
                  "%s on PE %d has no %s key of PE %d in its context, and does not go to get one",
                  transport->name, runtime->me, segment_word(runtime, &lookup), lookup.peer);
    if (!entry)
        entry = fetch(runtime, &lookup);
    if (!entry)
        host_fail(runtime->host, FINDING_KEY_REFUSED, REFUSAL, lookup.peer, runtime->me,
                  segment_word(runtime, &lookup));
    end(runtime, &lookup, true);
    return per_context ? transport->context_bind(runtime, transfer->context, entry) : entry;
}

const struct cache_entry *lookup_entry(struct runtime *runtime, int peer, uint64_t address)
{
    struct lookup lookup = {peer, memheap_find_segment(&runtime->memheap, address), address};
    begin(runtime, &lookup);
    struct cache_entry *entry = find_known(runtime, &lookup);
    if (peer == runtime->me)
        return entry;
    if (!entry)
        entry = fetch(runtime, &lookup);
    if (!entry)
        host_report(runtime->host, FINDING_KEY_REFUSED, REFUSAL, peer, runtime->me,
                    segment_word(runtime, &lookup));
    end(runtime, &lookup, entry != NULL);
    return entry;
}
