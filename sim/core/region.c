#include "sim/core/region.h"

#include "model/arithmetic.h"
#include "sim/core/share.h"
#include "traces/platform/pages.h"
#include "traces/support/alloc.h"

#include <stdlib.h>

/* Small, since most PEs of a large run use only a few words. It is not the host's page. */
enum {
    PAGE_BYTES = 512
};

/* The offsets from `start` up to `end`. */
struct region_range {
    uint64_t start, end;
};

/* A search makes many short runs, and to zero a few ranges costs much less than new pages. */
enum {
    MOST_SOILED = 8,
    NEAR_BYTES = 8192
};

struct soil {
    struct region_range ranges[MOST_SOILED];
    size_t count;
};

/* Whole pages that are neighbours in the host's memory too. */
struct extent {
    struct region_range stretch;
    uint8_t bytes[];
};

static uint64_t length_of(struct region_range stretch)
{
    return stretch.end - stretch.start;
}

static struct extent *extent_at(const struct region *region, uint64_t offset)
{
    return table_find(&region->extents, offset / PAGE_BYTES);
}

static uint8_t *byte_in(struct extent *extent, uint64_t offset)
{
    return extent->bytes + (offset - extent->stretch.start);
}

/*
 * Widens some pages until they cut no extent in two, and are twice as many as any extent among them
 * has. So a byte moves only a logarithmic number of times, in whatever order ranges are asked for.
 */
static struct region_range room_for(const struct region *region, struct region_range room)
{
    struct region_range all = {region->flat_bytes, round_up(region->size_bytes + 1, PAGE_BYTES)};
    for (;;) {
        uint64_t largest_bytes = 0;
        for (uint64_t at = room.start; at < room.end; at += PAGE_BYTES) {
            const struct extent *old = extent_at(region, at);
            if (!old)
                continue;
            room.start = smaller(room.start, old->stretch.start);
            room.end = larger(room.end, old->stretch.end);
            largest_bytes = larger(largest_bytes, length_of(old->stretch));
        }
        if (length_of(room) >= smaller(2 * largest_bytes, length_of(all)))
            return room;
        uint64_t margin_bytes = round_up(largest_bytes / 2, PAGE_BYTES);
        room.start -= smaller(margin_bytes, room.start - all.start);
        room.end += smaller(margin_bytes, all.end - room.end);
    }
}

__attribute__((cold, noinline)) static struct extent *
gather(struct region *region, struct host *host, struct arena *arena, struct region_range pages)
{
    struct region_range room = room_for(region, pages);
    struct extent *extent = arena_alloc(arena, sizeof *extent + length_of(room));
    if (!extent)
        return NULL;
    extent->stretch = room;
    for (uint64_t at = room.start; at < room.end; at += PAGE_BYTES) {
        struct extent *old = table_remove(&region->extents, at / PAGE_BYTES);
        if (old)
            memcpy(byte_in(extent, at), byte_in(old, at), PAGE_BYTES);
        table_insert(host, &region->extents, at / PAGE_BYTES, extent);
    }
    return extent;
}

void region_soil(struct region *region, uint64_t offset, uint64_t size_bytes)
{
    struct soil *soil = region->soil;
    uint64_t end = smaller(offset + size_bytes, region->flat_bytes);
    if (!soil || offset >= end)
        return;
    struct region_range *range = soil->ranges;
    while (range < soil->ranges + smaller(soil->count, MOST_SOILED - 1) &&
           (offset > range->end + NEAR_BYTES || range->start > end + NEAR_BYTES))
        range++;
    if (range == soil->ranges + soil->count)
        soil->ranges[soil->count++] = (struct region_range){offset, end};
    *range = (struct region_range){smaller(range->start, offset), larger(range->end, end)};
}

inline uint8_t *region_bytes(struct region *region, struct host *host, struct arena *arena,
                             uint64_t offset, uint64_t size_bytes)
{
    uint64_t end = offset + size_bytes;
    if (region->flat && end <= region->flat_bytes) {
        if (size_bytes < region->size_bytes / 2)
            region_soil(region, offset, size_bytes);
        return region->flat + offset;
    }
    if (offset < region->flat_bytes)
        return NULL;
    struct extent *extent = extent_at(region, offset);
    if (!extent || end > extent->stretch.end)
        extent = gather(region, host, arena,
                        (struct region_range){offset - offset % PAGE_BYTES,
                                              round_up(larger(end, offset + 1), PAGE_BYTES)});
    return extent ? byte_in(extent, offset) : NULL;
}

void region_read(const struct region *region, uint64_t offset, void *to, uint64_t size_bytes)
{
    uint8_t *next = to;
    for (uint64_t at = offset, end = offset + size_bytes; at < end;) {
        uint64_t piece_bytes = smaller(end - at, PAGE_BYTES - at % PAGE_BYTES);
        struct extent *extent = extent_at(region, at);
        if (at < region->flat_bytes)
            memcpy(next, region->flat + at, piece_bytes);
        else if (extent)
            memcpy(next, byte_in(extent, at), piece_bytes);
        else
            memset(next, 0, piece_bytes);
        next += piece_bytes;
        at += piece_bytes;
    }
}

bool region_make_flat(struct region *region, uint64_t size_bytes)
{
    if (region->mapping)
        return true;
    uint64_t flat_bytes = round_up(size_bytes, PAGE_BYTES);
    uint64_t alignment = share_heap_alignment(flat_bytes);
    uint8_t *mapping = pages_reserve(flat_bytes + alignment);
    if (!mapping)
        return false;
    region->mapping = mapping;
    region->soil = alloc_zeroed(1, sizeof *region->soil);
    region->flat = mapping + (USUAL_HEAP_BASE - (uintptr_t)mapping) % alignment;
    region->flat_bytes = flat_bytes;
    return true;
}

void region_wipe(struct region *region)
{
    while (region->soil && region->soil->count > 0) {
        struct region_range range = region->soil->ranges[--region->soil->count];
        pages_clear(region->flat + range.start, length_of(range));
    }
    region->size_bytes = 0;
    region->extents = (struct table){0};
}

void region_close(struct region *region)
{
    region_wipe(region);
    free(region->soil);
    if (region->mapping)
        pages_release(region->mapping,
                      region->flat_bytes + share_heap_alignment(region->flat_bytes));
}

static void zero_in_page(struct extent *extent, uint64_t page, struct region_range range)
{
    uint64_t start = larger(range.start, page * PAGE_BYTES);
    uint64_t end = smaller(range.end, (page + 1) * PAGE_BYTES);
    if (extent && start < end)
        memset(byte_in(extent, start), 0, end - start);
}

void region_zero(struct region *region, uint64_t offset, uint64_t size_bytes)
{
    struct region_range range = {offset, offset + size_bytes};
    if (offset < region->flat_bytes)
        pages_clear(region->flat + offset, smaller(size_bytes, region->flat_bytes - offset));

    /* Walks whichever is shorter: the range, or the table. */
    const struct table *table = &region->extents;
    if (size_bytes / PAGE_BYTES < table->capacity) {
        for (uint64_t page = offset / PAGE_BYTES; page * PAGE_BYTES < range.end; page++)
            zero_in_page(table_find(table, page), page, range);
    } else {
        for (uint32_t i = 0; i < table->capacity; i++)
            zero_in_page(table->slots[i].value, table->slots[i].key, range);
    }
}
