/* A PE's memory: its bookkeeping, its regions, what it has attached, and locating addresses. */
#include "model/arithmetic.h"
#include "sim/core/share.h"
#include "sim/core/world.h"
#include "traces/platform/pages.h"
#include "traces/support/text.h"

#include <assert.h>
#include <errno.h>

/* Shared-memory ids start here, so that a zeroed id names nothing. */
#define FIRST_SHARED_ID ((uint64_t)0x5e600000)
enum {
    IDS_PER_PE = 16,
    POOL_ID = 8 /* of those, only the heap's and the pool's are used */
};

inline void *host_alloc(struct host *host, uint64_t size_bytes)
{
    struct arena *arena = &host->world->arena;
    void *block = arena_alloc(arena, size_bytes);
    if (block)
        return block;
    if (arena->held_bytes + larger(size_bytes, 1 << 20) > arena->limit_bytes)
        world_abort(host->world, STATUS_ENVIRONMENT,
                    "the run needs more than %s for messages and bookkeeping; raise max-memory",
                    format_size(arena->limit_bytes).text);
    world_abort(host->world, STATUS_ENVIRONMENT, "out of memory after %s " OUT_OF_MEMORY_ADVICE,
                format_size(arena->held_bytes).text);
}

void world_charge_memory(struct world *world, uint64_t size_bytes)
{
    struct arena *arena = &world->arena;
    if (size_bytes > arena->limit_bytes - arena->held_bytes)
        world_abort(
            world, STATUS_ENVIRONMENT,
            "the run needs more than %s, with what the program took from malloc; raise max-memory",
            format_size(arena->limit_bytes).text);
    arena->held_bytes += size_bytes;
}

void host_free(struct host *host, void *block, size_t size_bytes)
{
    arena_free(&host->world->arena, block, size_bytes);
}

/* ---- Regions ---- */

uint64_t host_map(struct host *host, int region_number, enum segment_kind kind, uint64_t size_bytes)
{
    struct world *world = host->world;
    struct program *program = world->job->program;
    struct region *region = space_region(&world->space, host_pe(host), region_number);
    int pe = host_pe(host);
    bool is_static = kind == SEGMENT_STATIC && region_number != POOL_REGION;
    int index = is_static ? region_number - memheap_first_static(&host->runtime.memheap) : 0;

    if (is_static && index == 0 && program->static_memory) {
        region->flat = program->static_memory(program, pe);
        region->flat_bytes = size_bytes;
    }
    uint64_t flat_bytes = size_bytes;
    if (program->native && kind == SEGMENT_HEAP)
        flat_bytes = smaller(size_bytes, share_of_each_pe(world->settings, program).heap_bytes);
    if (program->native && kind != SEGMENT_STATIC && !region_make_flat(region, flat_bytes))
        world_abort(world, STATUS_ENVIRONMENT,
                    "cannot reserve %s of address space for PE %d of %d: %s; lower heap-size or "
                    "pes, or see `ulimit -v`",
                    format_size(flat_bytes).text, pe, world->settings->config.pes, strerror(errno));
    region->size_bytes = size_bytes;
    region->base = region_number == POOL_REGION
                       ? space_attach_base(&world->space, pe, region_number)
                       : space_base(&world->space, world->settings->layout, pe, kind, index);
    return region->base;
}

/* Only PE 0's slot is ever proposed, so an address from a damaged message is not free. */
uint64_t host_offer_base(struct host *host, uint64_t wanted)
{
    const struct world *world = host->world;
    int pe = host_pe(host);
    bool is_free = wanted == space_base(&world->space, LAYOUT_RANDOM, 0, SEGMENT_HEAP, 0) &&
                   settings_plan_of(world->settings, pe)->proposed_base == PROPOSED_BASE_FREE;
    return is_free ? wanted : space_base(&world->space, LAYOUT_RANDOM, pe, SEGMENT_HEAP, 0);
}

void host_map_heap_at(struct host *host, uint64_t base, uint64_t size_bytes)
{
    host_map(host, HEAP_SEGMENT, SEGMENT_HEAP, size_bytes);
    space_region(&host->world->space, host_pe(host), HEAP_SEGMENT)->base = base;
}

uint64_t host_share(struct host *host, int region)
{
    return FIRST_SHARED_ID + (uint64_t)host_pe(host) * IDS_PER_PE +
           (region == POOL_REGION ? POOL_ID : (uint64_t)region);
}

uint64_t host_attach(struct host *host, uint64_t id)
{
    struct world *world = host->world;
    uint64_t owner = (id - FIRST_SHARED_ID) / IDS_PER_PE;
    int number = id % IDS_PER_PE == POOL_ID ? POOL_REGION : (int)(id % IDS_PER_PE);
    if (owner >= (uint64_t)world->settings->config.pes ||
        (number != HEAP_SEGMENT && number != POOL_REGION) ||
        !runtime_shares_node(&host->runtime, (int)owner))
        return 0;
    struct region *region = space_region(&world->space, (int)owner, number);
    uint64_t base = space_attach_base(&world->space, (int)owner, number);
    if (region->size_bytes == 0)
        return 0;
    ++*(uint64_t *)table_obtain(host, &host->attachments, base, sizeof(uint64_t));
    return base;
}

void host_detach(struct host *host, uint64_t base)
{
    uint64_t *count = table_find(&host->attachments, base);
    if (count && --*count == 0)
        host_free(host, table_remove(&host->attachments, base), sizeof *count);
}

void host_touch_segment(struct host *host, int segment)
{
    world_touch(host->world, host_pe(host), segment, 0, host->regions[segment].size_bytes - 1,
                TOUCH_WRITE);
}

static _Noreturn void abort_without_bytes(struct world *world, const struct place *place,
                                          uint64_t size_bytes)
{
    uint64_t flat_bytes = space_region(&world->space, place->owner, place->region)->flat_bytes;
    if (place->offset < flat_bytes)
        world_abort(world, STATUS_ENVIRONMENT,
                    "PE %d needs %s of its symmetric heap, but %s leaves %s for each of %d "
                    "PEs; %s, or use fewer PEs",
                    place->owner, format_size(place->offset + size_bytes).text, pages_limit_name,
                    format_size(flat_bytes).text, world->settings->config.pes, pages_limit_cure);
    world_abort(world, STATUS_ENVIRONMENT,
                "out of memory for %s of PE %d's symmetric memory, after %s for all "
                "PEs " OUT_OF_MEMORY_ADVICE,
                format_size(size_bytes).text, place->owner,
                format_size(world->space.extents.held_bytes).text);
}

inline void place_find_bytes(struct world *world, struct place *place, uint64_t size_bytes)
{
    struct host *owner = &world->hosts[place->owner];
    place->bytes = region_bytes(space_region(&world->space, place->owner, place->region), owner,
                                &world->space.extents, place->offset, size_bytes);
    if (!place->bytes)
        abort_without_bytes(world, place, size_bytes);
}

static inline bool locate_own(const struct host *host, uint64_t address, uint64_t size_bytes,
                              struct place *place)
{
    int segments = host->runtime.config->max_segments;
    for (int i = 0; i <= segments; i++) {
        const struct region *region = &host->regions[i];
        uint64_t offset = address - region->base;
        if (offset >= region->size_bytes)
            continue;
        *place = (struct place){host_pe(host), i < segments ? i : POOL_REGION, offset, NULL};
        if (size_bytes > region->size_bytes - offset)
            return false;
        place_find_bytes(host->world, place, size_bytes);
        return true;
    }
    return false;
}

inline bool host_locate(struct host *host, uint64_t address, uint64_t size_bytes,
                        struct place *place)
{
    if (locate_own(host, address, size_bytes, place))
        return true;
    const struct space *space = &host->world->space;
    if (!space_attached_at(space, address, &place->owner, &place->region))
        return false;
    uint64_t base = space_attach_base(space, place->owner, place->region);
    const struct region *region = space_region(space, place->owner, place->region);
    if (!table_find(&host->attachments, base) ||
        !range_inside(address, size_bytes, base, region->size_bytes))
        return false;
    place->offset = address - base;
    place_find_bytes(host->world, place, size_bytes);
    return true;
}

bool host_locate_in_peer(struct host *host, int peer, uint64_t address, uint64_t size_bytes,
                         struct place *place)
{
    return runtime_shares_node(&host->runtime, peer) &&
           locate_own(&host->world->hosts[peer], address, size_bytes, place);
}

bool host_locate_any(struct host *host, uint64_t address, uint64_t size_bytes, struct place *place)
{
    if (address < PRIVATE_BASE)
        return address != 0 && host_locate(host, address, size_bytes, place);
    *place = (struct place){host_pe(host), NONE, address, NULL};
    return true;
}

void *host_scratch(struct host *host, uint64_t address, uint64_t size_bytes)
{
    struct place place;
    bool mapped = host_locate(host, address, size_bytes, &place);
    assert(mapped);
    return mapped ? place.bytes : NULL;
}

void host_zero(struct host *host, uint64_t address, uint64_t size_bytes)
{
    const struct memheap *memheap = &host->runtime.memheap;
    int number = memheap_find_segment(memheap, address);
    struct place place = {host_pe(host), number, address - memheap->segments[number].base, NULL};
    region_zero(&host->regions[number], place.offset, size_bytes);
    place_touch(host->world, &place, size_bytes, TOUCH_WRITE);
    if (host->world->digesting)
        digest_zero(host->world, &place, size_bytes);
}
