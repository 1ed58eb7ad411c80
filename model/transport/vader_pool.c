#include "model/transport/vader_pool.h"

#include "model/arithmetic.h"
#include "model/runtime.h"

enum {
    USUAL_FRAGMENTS_MAX = 512
};

static const uint64_t payload_sizes[FRAGMENT_LISTS] = {256, 4 << 10, LARGEST_FRAGMENT_BYTES};

static uint64_t stride_of(uint32_t list)
{
    return sizeof(struct fragment) + payload_sizes[list];
}

uint64_t pool_carve(struct runtime *runtime, struct pool *pool, uint64_t size_bytes)
{
    if (size_bytes > runtime->config->pool_bytes - pool->carved_bytes)
        return 0;
    pool->carved_bytes += size_bytes;
    return pool->carved_bytes - size_bytes;
}

/* Adds as many of `wanted` as the list's limit and the pool allow, leaving `spare_bytes` alone. */
static bool grow(struct runtime *runtime, struct pool *pool, uint32_t list, uint64_t wanted,
                 uint64_t spare_bytes)
{
    const struct config *config = runtime->config;
    struct free_list *fragments = &pool->lists[list];
    uint64_t limit = config->fragments_max ? config->fragments_max : USUAL_FRAGMENTS_MAX;
    uint64_t fitting = (config->pool_bytes - pool->carved_bytes - spare_bytes) / stride_of(list);
    fragments->fresh_count = smaller(wanted, smaller(limit - fragments->count, fitting));
    fragments->fresh = pool_carve(runtime, pool, fragments->fresh_count * stride_of(list));
    fragments->count += fragments->fresh_count;
    return fragments->fresh_count > 0;
}

void pool_open(struct runtime *runtime, struct pool *pool)
{
    pool->base = host_map(runtime->host, POOL_REGION, SEGMENT_STATIC, runtime->config->pool_bytes);
    pool->carved_bytes = sizeof(uint64_t); /* so that no offset is 0 */
    pool->freed.name = STATE_NAME(STATE_TRANSPORT, 0);

    /* However small the pool, each list gets one fragment, or a sender could wait for ever. */
    uint64_t spare_bytes = stride_of(0) + stride_of(1) + stride_of(2);
    for (uint32_t list = 0; list < FRAGMENT_LISTS; list++) {
        spare_bytes -= stride_of(list);
        grow(runtime, pool, list, larger(runtime->config->fragments_start, 1), spare_bytes);
    }
}

static uint64_t try_take(struct runtime *runtime, struct pool *pool, uint32_t list)
{
    struct free_list *fragments = &pool->lists[list];
    host_touch(runtime->host, pool->freed.name, TOUCH_WRITE);
    uint64_t offset = fragments->first_free;
    if (offset) {
        fragments->first_free = fragment_at(runtime->host, pool->base + offset)->next_free;
        return offset;
    }
    if (fragments->fresh_count == 0) {
        if (!grow(runtime, pool, list, runtime->config->fragments_grow, 0))
            return 0;
        runtime_mark(runtime, MARK_LIST_GROWN, NONE, payload_sizes[list]);
    }
    offset = fragments->fresh;
    fragments->fresh += stride_of(list);
    fragments->fresh_count--;
    fragment_at(runtime->host, pool->base + offset)->list = list;
    return offset;
}

uint64_t pool_take_fragment(struct runtime *runtime, struct pool *pool, uint64_t payload_bytes)
{
    uint32_t list = 0;
    while (list + 1 < FRAGMENT_LISTS && payload_sizes[list] < payload_bytes)
        list++;
    uint64_t offset;
    while (!(offset = try_take(runtime, pool, list)))
        host_wait(runtime->host, &pool->freed, NULL,
                  (struct wait){WAIT_FRAGMENT, NONE, NONE, .progress = true});
    runtime->held[RESOURCE_FRAGMENT]++;
    return offset;
}

void pool_return_fragment(struct runtime *runtime, struct pool *pool, uint64_t offset)
{
    struct fragment *fragment = fragment_at(runtime->host, pool->base + offset);
    if (fragment->list >= FRAGMENT_LISTS)
        host_fail(runtime->host, FINDING_INVARIANT, "a fragment's header on PE %d was overwritten",
                  runtime->me);
    struct free_list *fragments = &pool->lists[fragment->list];
    fragment->next_free = fragments->first_free;
    fragments->first_free = offset;
    runtime->held[RESOURCE_FRAGMENT]--;
    host_broadcast(runtime->host, &pool->freed);
}
