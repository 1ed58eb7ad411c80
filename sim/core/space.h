/*
 * Simulated address spaces. Each region of a PE has a simulated base, which may differ between PEs
 * so that a wrong translation really misses, and one host mapping, reserved but not committed.
 * Bases depend on the layout and the PE alone. The mappings outlive a run, and are wiped after it.
 */
#ifndef SIM_CORE_SPACE_H
#define SIM_CORE_SPACE_H

#include "model/host.h"
#include "sim/core/settings.h"

enum {
    REGIONS_PER_PE = POOL_REGION + 1
};

struct span {
    uint64_t start, end;
};

struct region {
    uint64_t base, size_bytes; /* the size is 0 until this run maps it */
    uint8_t *bytes;
    void *mapping; /* NULL if the bytes are the program's own */
    size_t mapping_bytes;
    struct span dirty[2]; /* what may not be zero, in each half: the heap is used at both ends */
};

struct space {
    struct region *regions; /* REGIONS_PER_PE for each PE */
    size_t region_count;
    uint64_t heap_bytes, heap_stride; /* the room for one heap, and for heap and device segment */
    uint64_t static_zone, static_stride;
    uint64_t attach_zone, attach_stride;
};

void space_open(struct space *space, const struct settings *settings);
/* With `thorough`, memory may have been written without region_soil. */
void space_wipe(struct space *space, bool thorough);
void space_close(struct space *space);

static inline struct region *space_region(const struct space *space, int pe, int region)
{
    return &space->regions[(size_t)pe * REGIONS_PER_PE + (size_t)region];
}

/* The base of a PE's `index`-th region of a kind. */
uint64_t space_base(const struct space *space, enum layout layout, int pe, enum segment_kind kind,
                    int index);
/* Where any PE sees another's heap or pool once it has attached it, and where a PE has its pool. */
uint64_t space_attach_base(const struct space *space, int owner, int region);
/* The reverse: which region an address would be in. False if none. */
bool space_attached_at(const struct space *space, uint64_t address, int *owner, int *region);

/* Gives the region host memory, unless it has some from an earlier run. False sets errno. */
bool region_back(struct region *region, uint64_t size_bytes);
void region_soil(struct region *region, uint64_t offset, uint64_t size_bytes);
void region_zero(struct region *region, uint64_t offset, uint64_t size_bytes, bool thorough);

#endif
