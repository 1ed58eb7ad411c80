/*
 * What must hold of any protocol and transport: a key in use is the one that its owner registered;
 * nothing is used after deregistration; each request ends once; the handler nests no deeper than
 * there are receives; a lock has one holder.
 */
#include "model/mkey/cache.h"
#include "sim/check/check.h"

#include <inttypes.h>

struct pe_facts {
    uint64_t registered, ever_registered, released; /* a bit for each segment */
    struct table open_requests;                     /* by peer and segment */
};

struct invariants {
    struct world *world;
    struct table lock_holders; /* of struct pe_facts, by the lock's name */
    struct pe_facts pes[];
};

static void check_request(struct host *host, struct pe_facts *facts, const struct event *event)
{
    uint64_t index = cache_index(event->key.peer, event->key.segment);
    bool was_open = table_remove(&facts->open_requests, index) != NULL;
    if (was_open == (event->key.what == KEY_REQUEST))
        host_fail(host, FINDING_INVARIANT, "PE %d %s for segment %d of PE %d", event->pe,
                  was_open ? "opens a second request while it has one"
                           : "ends a request that is not open,",
                  event->key.segment, event->key.peer);
    if (!was_open)
        table_insert(host, &facts->open_requests, index, host);
}

/* None for a transport's pool, or for the number in a damaged request. */
static uint64_t segment_bit(int segment)
{
    _Static_assert(MAX_SEGMENTS <= 64, "a word has a bit for each segment");
    return segment >= 0 && segment < MAX_SEGMENTS ? (uint64_t)1 << segment : 0;
}

static void check_key(void *context, const struct event *event)
{
    struct invariants *invariants = context;
    struct host *host = world_host(invariants->world, event->pe);
    struct pe_facts *facts = &invariants->pes[event->pe];
    uint64_t bit = segment_bit(event->key.segment);
    switch (event->key.what) {
    case KEY_REGISTER:
        facts->registered |= bit;
        facts->ever_registered |= bit;
        facts->released &= ~bit;
        break;
    case KEY_RELEASE:
        facts->released |= bit;
        break;
    case KEY_DEREGISTER:
        facts->registered &= ~bit;
        if (facts->open_requests.count > 0 && !(facts->released & bit))
            host_fail(host, FINDING_INVARIANT,
                      "PE %d shuts down with a key request that never ended", event->pe);
        break;
    case KEY_UNPACK:
        if (!(invariants->pes[event->key.peer].ever_registered & bit))
            host_fail(
                host, FINDING_INVARIANT,
                "PE %d unpacks a key for segment %d of PE %d, which has no such segment: it has "
                "read on into another PE's keys",
                event->pe, event->key.segment, event->key.peer);
        break;
    case KEY_REQUEST:
    case KEY_SETTLE:
        check_request(host, facts, event);
        break;
    default:
        break;
    }
}

static void check_access(void *context, const struct event *event)
{
    const struct invariants *invariants = context;
    struct host *host = world_host(invariants->world, event->pe);
    const struct request *request = event->performed.request;
    int owner = event->performed.owner;
    int segment = event->performed.segment;
    if (owner != request->target || segment != request->meant_segment ||
        event->performed.offset != request->meant_offset)
        host_fail(host, FINDING_INVARIANT,
                  "PE %d's %s used a key that is not the one registered for it. It was meant for "
                  "offset %" PRIu64 " of segment %d on PE %d, but reached offset %" PRIu64
                  " of segment %d on PE %d.",
                  request->initiator, transfer_kind_names[request->kind], request->meant_offset,
                  request->meant_segment, request->target, event->performed.offset, segment, owner);
    if (!(invariants->pes[owner].registered & segment_bit(segment)))
        host_fail(host, FINDING_INVARIANT,
                  "PE %d's %s reaches segment %d of PE %d after it was deregistered",
                  request->initiator, transfer_kind_names[request->kind], segment, owner);
}

static void check_lock(void *context, const struct event *event)
{
    struct invariants *invariants = context;
    struct host *host = world_host(invariants->world, event->pe);
    if (event->sync.owner != NONE)
        return;
    const struct pe_facts *holder = table_remove(&invariants->lock_holders, event->sync.name);
    if (event->kind == EVENT_RELEASE)
        return;
    if (holder)
        host_fail(host, FINDING_INVARIANT, "PE %d gets a lock while PE %d holds it", event->pe,
                  (int)(holder - invariants->pes));
    table_insert(host, &invariants->lock_holders, event->sync.name, &invariants->pes[event->pe]);
}

static void check_nesting(void *world, const struct event *event)
{
    uint64_t receives = world_settings(world)->config.receive_count;
    if (event->mark.what == MARK_NESTED && event->mark.amount > receives)
        host_fail(world_host(world, event->pe), FINDING_INVARIANT,
                  "PE %d's handler nests %" PRIu64 " deep, though it has only %" PRIu64 " receives",
                  event->pe, event->mark.amount, receives);
}

void invariants_start(struct world *world)
{
    size_t pes = (size_t)world_settings(world)->config.pes;
    struct invariants *invariants =
        host_alloc(world_host(world, 0), sizeof *invariants + pes * sizeof(struct pe_facts));
    invariants->world = world;
    world_listen(world, (struct listener){check_key, invariants, EVENT_BIT(EVENT_KEY)});
    world_listen(world, (struct listener){check_access, invariants, EVENT_BIT(EVENT_PERFORMED)});
    world_listen(world, (struct listener){check_nesting, world, EVENT_BIT(EVENT_MARK)});
    world_listen(world, (struct listener){check_lock, invariants,
                                          EVENT_BIT(EVENT_ACQUIRE) | EVENT_BIT(EVENT_RELEASE)});
}
