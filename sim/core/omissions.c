#include "sim/core/omissions.h"

#include "model/arithmetic.h"
#include "model/table.h"

enum {
    SLOT_BYTES = 4
};

static uint64_t slot_count(const struct place *place, uint64_t size_bytes)
{
    return smaller(round_up(place->offset % SLOT_BYTES + size_bytes, SLOT_BYTES) / SLOT_BYTES,
                   OMISSION_SLOTS);
}

static struct omission_slot *slot_of(struct omissions *omissions, const struct place *place,
                                     uint64_t index)
{
    uint64_t start = mix_bits((uint64_t)place->owner << 8 | (uint8_t)place->region);
    return &omissions->slots[(start + place->offset / SLOT_BYTES + index) % OMISSION_SLOTS];
}

static uint64_t merge(uint64_t kinds, uint64_t kind)
{
    return kinds == 0 || kinds == kind ? kind : KIND_OF_ITS_OWN;
}

static bool can_race(uint64_t reads, uint64_t writes)
{
    return reads != 0 && writes != 0 && merge(reads, writes) == KIND_OF_ITS_OWN;
}

bool omissions_take_read(struct omissions *omissions, const struct place *place,
                         uint64_t size_bytes, uint64_t kind)
{
    for (uint64_t i = 0; i < slot_count(place, size_bytes); i++)
        if (can_race(kind, slot_of(omissions, place, i)->writes))
            return false;
    for (uint64_t i = 0; i < slot_count(place, size_bytes); i++) {
        struct omission_slot *slot = slot_of(omissions, place, i);
        slot->reads = merge(slot->reads, kind);
    }
    return true;
}

void omissions_note_write(struct omissions *omissions, const struct place *place,
                          uint64_t size_bytes, uint64_t kind)
{
    for (uint64_t i = 0; i < slot_count(place, size_bytes); i++) {
        struct omission_slot *slot = slot_of(omissions, place, i);
        slot->writes = merge(slot->writes, kind);
        omissions->is_lost |= can_race(slot->reads, slot->writes);
    }
}
