/* What the kernel itself takes from events: counts of keys, collectives, and buffers that are lent.
 */
#include "model/arithmetic.h"
#include "sim/core/world.h"

/* What a cached key takes besides its bytes: a base, and a length or an id. */
enum {
    KEY_OVERHEAD_BYTES = 16
};

/* Contexts beyond the last bit share it, and so it is never cleared. */
static uint64_t context_bit(int number)
{
    return (uint64_t)1 << (number < 63 ? number : 63);
}

inline void host_tally(struct host *host, const struct event *event)
{
    struct world *world = host->world;
    switch (event->kind) {
    case EVENT_LOOKUP:
        world->result.key_hits += event->lookup.outcome == LOOKUP_HIT;
        world->result.key_misses += event->lookup.outcome >= LOOKUP_MISS;
        break;
    case EVENT_KEY:
        if (event->key.what == KEY_UNPACK || event->key.what == KEY_COMPUTED)
            world->cached_key_bytes += KEY_OVERHEAD_BYTES + event->key.size_bytes;
        if (event->key.what == KEY_FREE && world->settings->config.keys_can_go)
            world->cached_key_bytes -=
                smaller(world->cached_key_bytes, KEY_OVERHEAD_BYTES + event->key.size_bytes);
        world->result.key_cache_bytes =
            larger(world->result.key_cache_bytes, world->cached_key_bytes);
        break;
    case EVENT_COLLECTIVE_ENTER:
        world->acting->activity.group = *event->collective.group;
        world->acting->activity.sequence = event->collective.sequence;
        break;
    case EVENT_TRANSFER:
        if (event->transfer->nonblocking && event->transfer->local.address >= PRIVATE_BASE)
            host->lent_contexts |= context_bit(event->transfer->context->number);
        break;
    case EVENT_QUIET:
        host->lent_contexts &= ~context_bit(event->order.context) | context_bit(63);
        break;
    default:
        break;
    }
}
