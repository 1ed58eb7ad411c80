/* The actions that are still to happen. */
#ifndef SIM_CORE_AGENDA_H
#define SIM_CORE_AGENDA_H

#include "sim/core/choice.h"

struct agenda_entry {
    uint64_t due_ns;
    uint64_t rank; /* the kind, then a serial number */
    struct action *action;
};

/* Starts zeroed. A timed run uses the heap; a chooser's run uses the two lists. */
struct agenda {
    ARRAY(struct agenda_entry) heap;
    uint64_t serial;
    ARRAY(struct action *) options; /* by time, then kind, then age */
    ARRAY(struct action *) silent;  /* by age */
    size_t silent_taken;
};

void agenda_add_timed(struct agenda *agenda, struct action *action);
/* NULL if it is empty. */
struct action *agenda_take_earliest(struct agenda *agenda);

void agenda_add_option(struct agenda *agenda, struct action *action);
void agenda_remove_option(struct agenda *agenda, const struct action *action);
/* NULL if there is none. */
struct action *agenda_take_silent(struct agenda *agenda);

void agenda_clear(struct agenda *agenda);
void agenda_free(struct agenda *agenda);

#endif
