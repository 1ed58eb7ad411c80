/*
 * Reads that a state's digest leaves out. Which words a thread read in attempts that failed tells
 * many states apart, yet matters only if a later write can race with one of those reads. So a
 * search bets that none can, and checks the bet against the writes of all its runs. If it loses, it
 * starts again and leaves nothing out.
 *
 * Each access has a *kind*, and those of the same kind never race.
 */
#ifndef SIM_CORE_OMISSIONS_H
#define SIM_CORE_OMISSIONS_H

#include "model/host.h"

#define KIND_OF_ITS_OWN UINT64_MAX /* it can race with any, even with its like */

enum {
    OMISSION_SLOTS = 4096
};

/* Starts as {0}. Words share slots, which can only make it more careful. */
struct omissions {
    bool is_lost;
    struct omission_slot {
        uint64_t reads, writes; /* the kind that all of them have had, or 0 if there was none */
    } slots[OMISSION_SLOTS];
};

/* Whether the read may be left out. From then on, the bet counts on that. */
bool omissions_take_read(struct omissions *omissions, const struct place *place,
                         uint64_t size_bytes, uint64_t kind);
void omissions_note_write(struct omissions *omissions, const struct place *place,
                          uint64_t size_bytes, uint64_t kind);

#endif
