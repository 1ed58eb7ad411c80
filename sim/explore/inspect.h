/* Looking into a run that stands still between two steps. */
#ifndef SIM_EXPLORE_INSPECT_H
#define SIM_EXPLORE_INSPECT_H

#include "sim/core/run.h"
#include "traces/support/text.h"

struct known_object {
    const char *name;
    int segment;
    uint64_t offset, size_bytes;
};

/* Starts as {0}. */
struct inspector {
    ARRAY(struct known_object) objects;
};

/* Learns where the program's objects are. Empty `objects` before each run. */
struct listener inspector_listener(struct inspector *inspector);

/* Each adds lines about one PE. */
void inspect_cache(struct text *text, const struct world *world, int pe);
void inspect_memory(struct text *text, const struct inspector *inspector, const struct world *world,
                    int pe);
void inspect_threads(struct text *text, struct world *world, int pe);

#endif
