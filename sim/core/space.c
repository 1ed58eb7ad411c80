#include "sim/core/space.h"

#include "model/arithmetic.h"
#include "model/memheap/allocator.h"
#include "model/table.h"

#include <stdlib.h>
#include <sys/mman.h>

#define USUAL_HEAP_BASE ((uint64_t)0xff000000)
#define HEAP_ZONE ((uint64_t)0x200000000000)
#define STATIC_ZONE ((uint64_t)0x550000000000)
#define ATTACH_ZONE ((uint64_t)0x7f0000000000)

enum {
    PAGE_BYTES = 4096,
    HOST_PAGE_BYTES = 64 << 10,    /* a multiple of any machine's */
    SMALL_REGION_BYTES = 64 << 10, /* these come from malloc, so that many share a page table */
    MOST_MEMSET_BYTES = 256 << 10  /* beyond this it is cheaper to give pages back */
};

/* An odd multiple of the alignment, with a gap after the last byte. */
static uint64_t stride_for(uint64_t size_bytes)
{
    return (round_up(size_bytes, HEAP_ALIGNMENT) + HEAP_ALIGNMENT) | HEAP_ALIGNMENT;
}

void space_open(struct space *space, const struct settings *settings)
{
    struct memory_plan most = settings->plan;
    for (size_t i = 0; i < settings->pe_plans.count; i++) {
        const struct memory_plan *plan = &settings->pe_plans.items[i].plan;
        most.heap_bytes = larger(most.heap_bytes, plan->heap_bytes);
        most.device_bytes = larger(most.device_bytes, plan->device_bytes);
        most.static_bytes = larger(most.static_bytes, plan->static_bytes);
    }
    space->heap_bytes = stride_for(most.heap_bytes + PRIVATE_HEAP_BYTES);
    space->heap_stride =
        most.device_bytes ? stride_for(space->heap_bytes + most.device_bytes) : space->heap_bytes;
    space->static_zone = larger(STATIC_ZONE, HEAP_ZONE + MAX_PES * space->heap_stride);
    space->static_stride = stride_for(most.static_bytes);
    space->attach_zone = larger(ATTACH_ZONE, space->static_zone + (uint64_t)MAX_PES * MAX_SEGMENTS *
                                                                      space->static_stride);
    space->attach_stride = larger(space->heap_bytes, stride_for(settings->config.pool_bytes));
    space->region_count = (size_t)settings->config.pes * REGIONS_PER_PE;
    space->regions = alloc_zeroed(space->region_count, sizeof *space->regions);
}

uint64_t space_base(const struct space *space, enum layout layout, int pe, enum segment_kind kind,
                    int index)
{
    /* An odd multiplier shuffles the PEs, and no two get the same slot. */
    uint64_t slot = ((uint64_t)pe * 40499 + 7919) % MAX_PES;
    if (kind == SEGMENT_STATIC) {
        if (layout == LAYOUT_SAME)
            slot = 0;
        return space->static_zone + (slot * MAX_SEGMENTS + (uint64_t)index) * space->static_stride +
               mix_bits(slot) % 256 * PAGE_BYTES;
    }
    uint64_t heap =
        layout == LAYOUT_RANDOM ? HEAP_ZONE + slot * space->heap_stride : USUAL_HEAP_BASE;
    return kind == SEGMENT_HEAP ? heap : heap + space->heap_bytes;
}

uint64_t space_attach_base(const struct space *space, int owner, int region)
{
    return space->attach_zone +
           ((uint64_t)owner * 2 + (region == POOL_REGION)) * space->attach_stride;
}

bool space_attached_at(const struct space *space, uint64_t address, int *owner, int *region)
{
    uint64_t slot = (address - space->attach_zone) / space->attach_stride;
    if (address < space->attach_zone || slot / 2 >= space->region_count / REGIONS_PER_PE)
        return false;
    *owner = (int)(slot / 2);
    *region = slot % 2 ? POOL_REGION : HEAP_SEGMENT;
    return true;
}

bool region_back(struct region *region, uint64_t size_bytes)
{
    if (region->mapping)
        return true;
    if (size_bytes <= SMALL_REGION_BYTES) {
        region->bytes = region->mapping = calloc(1, size_bytes);
        return region->mapping != NULL;
    }
    size_t mapping_bytes = round_up(size_bytes, HOST_PAGE_BYTES) + HEAP_ALIGNMENT;
    uint8_t *mapping = mmap(NULL, mapping_bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    madvise(mapping, mapping_bytes, MADV_NOHUGEPAGE);
    region->mapping = mapping;
    region->mapping_bytes = mapping_bytes;
    region->bytes = mapping + (-(uintptr_t)mapping & (HEAP_ALIGNMENT - 1));
    return true;
}

void region_soil(struct region *region, uint64_t offset, uint64_t size_bytes)
{
    struct span *dirty = &region->dirty[offset >= region->size_bytes / 2];
    dirty->start = dirty->end == 0 ? offset : smaller(dirty->start, offset);
    dirty->end = larger(dirty->end, offset + size_bytes);
}

static void zero_span(struct region *region, uint64_t start, uint64_t end)
{
    if (start >= end)
        return;
    if (end - start > MOST_MEMSET_BYTES && region->mapping_bytes > 0) {
        uint64_t first_page = round_up(start, HOST_PAGE_BYTES);
        uint64_t end_page = end - end % HOST_PAGE_BYTES;
        if (madvise(region->bytes + first_page, end_page - first_page, MADV_DONTNEED) == 0) {
            memset(region->bytes + end_page, 0, end - end_page);
            end = first_page;
        }
    }
    memset(region->bytes + start, 0, end - start);
}

void region_zero(struct region *region, uint64_t offset, uint64_t size_bytes, bool thorough)
{
    if (thorough) {
        zero_span(region, offset, offset + size_bytes);
        return;
    }
    for (int half = 0; half < 2; half++)
        zero_span(region, larger(offset, region->dirty[half].start),
                  smaller(offset + size_bytes, region->dirty[half].end));
}

void space_wipe(struct space *space, bool thorough)
{
    for (size_t i = 0; i < space->region_count; i++) {
        struct region *region = &space->regions[i];
        if (region->size_bytes == 0)
            continue;
        if (region->mapping)
            region_zero(region, 0, region->size_bytes, thorough);
        region->size_bytes = 0;
        region->dirty[0] = region->dirty[1] = (struct span){0};
    }
}

void space_close(struct space *space)
{
    for (size_t i = 0; i < space->region_count; i++) {
        if (space->regions[i].mapping_bytes > 0)
            munmap(space->regions[i].mapping, space->regions[i].mapping_bytes);
        else
            free(space->regions[i].mapping);
    }
    free(space->regions);
}
