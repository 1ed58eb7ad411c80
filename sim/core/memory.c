/* A PE's view of memory: its regions, what it has attached, and reading and writing them. */
#include "model/arithmetic.h"
#include "sim/core/world.h"
#include "traces/support/text.h"

#include <assert.h>
#include <errno.h>

/* Shared-memory ids start here, so that a zeroed id names nothing. */
#define FIRST_SHARED_ID ((uint64_t)0x5e600000)
enum {
    IDS_PER_PE = 16
};

void *host_alloc(struct host *host, size_t size_bytes)
{
    struct arena *arena = &host->world->arena;
    void *block = arena_alloc(arena, size_bytes);
    if (block)
        return block;
    if (arena->held_bytes + larger(size_bytes, 1 << 20) > arena->limit_bytes)
        world_abort(host->world, STATUS_ENVIRONMENT,
                    "the run needs more than %s for messages and bookkeeping; raise max-memory",
                    format_size(arena->limit_bytes).text);
    world_abort(host->world, STATUS_ENVIRONMENT,
                "out of memory after %s (is there a limit? see `ulimit -v`)",
                format_size(arena->held_bytes).text);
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
    struct region *region = &host->regions[region_number];
    int pe = host_pe(host);
    bool is_static = kind == SEGMENT_STATIC && region_number != POOL_REGION;
    int index = is_static ? region_number - memheap_first_static(&host->runtime.memheap) : 0;

    if (is_static && index == 0 && program->static_memory)
        region->bytes = program->static_memory(program, pe);
    else if (!region_back(region, size_bytes))
        world_abort(world, STATUS_ENVIRONMENT,
                    "cannot reserve %s of address space for PE %d of %d: %s; lower heap-size or "
                    "pes, or see `ulimit -v`",
                    format_size(size_bytes).text, pe, world->settings->config.pes, strerror(errno));
    region->size_bytes = size_bytes;
    region->base = region_number == POOL_REGION
                       ? space_attach_base(&world->space, pe, region_number)
                       : space_base(&world->space, world->settings->layout, pe, kind, index);
    return region->base;
}

uint64_t host_share(struct host *host, int region)
{
    return FIRST_SHARED_ID + (uint64_t)host_pe(host) * IDS_PER_PE + (uint64_t)region;
}

uint64_t host_attach(struct host *host, uint64_t id)
{
    struct world *world = host->world;
    uint64_t owner = (id - FIRST_SHARED_ID) / IDS_PER_PE;
    int number = (int)(id % IDS_PER_PE);
    if (owner >= (uint64_t)world->settings->config.pes ||
        (number != HEAP_SEGMENT && number != POOL_REGION) ||
        !runtime_shares_node(&host->runtime, (int)owner))
        return 0;
    struct region *region = space_region(&world->space, (int)owner, number);
    uint64_t base = space_attach_base(&world->space, (int)owner, number);
    if (region->size_bytes == 0)
        return 0;
    if (!table_find(&host->attachments, base))
        table_insert(host, &host->attachments, base, region);
    return base;
}

void host_detach(struct host *host, uint64_t base)
{
    table_remove(&host->attachments, base);
}

static bool locate_own(const struct host *host, uint64_t address, uint64_t size_bytes,
                       struct place *place)
{
    for (int number = 0; number < REGIONS_PER_PE; number++) {
        const struct region *region = &host->regions[number];
        uint64_t offset = address - region->base;
        if (offset < region->size_bytes) {
            *place = (struct place){host_pe(host), number, offset, region->bytes + offset};
            return size_bytes <= region->size_bytes - offset;
        }
    }
    return false;
}

bool host_locate(struct host *host, uint64_t address, uint64_t size_bytes, struct place *place)
{
    if (locate_own(host, address, size_bytes, place))
        return true;
    const struct space *space = &host->world->space;
    if (!space_attached_at(space, address, &place->owner, &place->region))
        return false;
    uint64_t base = space_attach_base(space, place->owner, place->region);
    const struct region *region = table_find(&host->attachments, base);
    if (!region || !range_inside(address, size_bytes, base, region->size_bytes))
        return false;
    place->offset = address - base;
    place->bytes = region->bytes + place->offset;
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

static struct region *region_of(struct host *host, uint64_t address, uint64_t size_bytes,
                                struct place *place)
{
    bool mapped = host_locate(host, address, size_bytes, place);
    assert(mapped);
    (void)mapped;
    return space_region(&host->world->space, place->owner, place->region);
}

void *host_scratch(struct host *host, uint64_t address, uint64_t size_bytes)
{
    struct place place;
    struct region *region = region_of(host, address, size_bytes, &place);
    region_soil(region, place.offset, size_bytes);
    return place.bytes;
}

void host_zero(struct host *host, uint64_t address, uint64_t size_bytes)
{
    struct place place;
    struct region *region = region_of(host, address, size_bytes, &place);
    region_zero(region, place.offset, size_bytes, host->world->job->program->native);
    place_touch(host->world, &place, size_bytes, TOUCH_WRITE);
}

/* ---- Reading and writing ---- */

void place_touch(struct world *world, const struct place *place, uint64_t size_bytes,
                 enum touch touch)
{
    if (!world->chooser || size_bytes == 0)
        return;
    uint64_t last = place->offset + size_bytes - 1;
    int space = place->region == NONE ? SPACE_PRIVATE : place->region;
    step_add_access(world, place->owner, space, place->offset, last, touch);
}

void host_reading(struct host *host, const struct place *place, uint64_t size_bytes)
{
    place_touch(host->world, place, size_bytes, TOUCH_READ);
}

static void tell_store(struct host *host, const struct place *place, uint64_t size_bytes,
                       bool plain)
{
    struct program *program = host->world->job->program;
    uint8_t shown[STORE_SHOWN_BYTES];
    uint64_t shown_bytes = smaller(size_bytes, sizeof shown), word_bytes = sizeof(uint64_t);
    memcpy(shown, place->bytes, shown_bytes);
    for (uint64_t at = -place->offset % word_bytes;
         program->disguise && at + word_bytes <= shown_bytes; at += word_bytes) {
        uint64_t word = word_load(shown + at, word_bytes);
        word_store(shown + at, program->disguise(program, place->owner, word), word_bytes);
    }
    host_emit(host,
              &(struct event){EVENT_STORE, .store = {place->owner, place->region, place->offset,
                                                     size_bytes, shown, plain}});
}

static void note_write(struct host *host, const struct place *place, uint64_t size_bytes,
                       bool plain)
{
    struct world *world = host->world;
    struct host *owner = &world->hosts[place->owner];
    place_touch(world, place, size_bytes, TOUCH_WRITE);
    if (owner->watches)
        watches_notify(owner, place, size_bytes);
    if (place->region == NONE)
        return;
    region_soil(&owner->regions[place->region], place->offset, size_bytes);
    if (world_wants(world, EVENT_STORE))
        tell_store(host, place, size_bytes, plain);
}

void host_written(struct host *host, const struct place *place, uint64_t size_bytes)
{
    note_write(host, place, size_bytes, false);
}

static bool host_private_is_shared(const struct host *host)
{
    return host->task_count > 1 || host->lent_contexts != 0;
}

bool thread_private_is_shared(const struct thread *thread)
{
    return host_private_is_shared(thread->host);
}

bool host_locate_shared(struct host *host, uint64_t address, uint64_t size_bytes,
                        struct place *place)
{
    return size_bytes > 0 && host_locate_any(host, address, size_bytes, place) &&
           (place->region != NONE || host_private_is_shared(host));
}

static void tell_access(struct host *host, const struct place *place, uint64_t size_bytes,
                        enum access_kind kind)
{
    if (world_wants(host->world, EVENT_ACCESS))
        host_emit(host, &(struct event){EVENT_ACCESS, .access = {kind, place->owner, place->region,
                                                                 place->offset, size_bytes}});
}

void host_use_buffer(struct host *host, struct buffer buffer, uint64_t size_bytes,
                     enum buffer_use use)
{
    struct place place;
    if (!host_locate_shared(host, buffer.address, size_bytes, &place))
        return;
    if (use == BUFFER_READ || use == BUFFER_WRITTEN)
        tell_access(host, &place, size_bytes, use == BUFFER_READ ? ACCESS_LOAD : ACCESS_STORE);
    if (use == BUFFER_READ || use == BUFFER_SENT)
        host_reading(host, &place, size_bytes);
    else
        host_written(host, &place, size_bytes);
}

static void note_access(struct host *host, const struct place *place, uint64_t size_bytes,
                        enum access_kind kind)
{
    place_touch(host->world, place, size_bytes, kind == ACCESS_STORE ? TOUCH_WRITE : TOUCH_READ);
    tell_access(host, place, size_bytes, kind);
}

void *thread_access(struct thread *thread, uint64_t address, uint64_t size_bytes,
                    enum access_kind kind)
{
    struct place place;
    if (!host_locate_shared(thread->host, address, size_bytes, &place))
        return NULL;
    host_yield(thread->host);
    note_access(thread->host, &place, size_bytes, kind);
    return place.bytes;
}

void thread_accessed(struct thread *thread, uint64_t address, uint64_t size_bytes,
                     enum access_kind kind)
{
    struct place place;
    if (host_locate_shared(thread->host, address, size_bytes, &place))
        note_access(thread->host, &place, size_bytes, kind);
}

void thread_stored(struct thread *thread, uint64_t address, uint64_t size_bytes)
{
    struct place place;
    if (host_locate_shared(thread->host, address, size_bytes, &place))
        note_write(thread->host, &place, size_bytes, true);
}
