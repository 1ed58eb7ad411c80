/* A run in which a person, or a script on standard input, makes the choices. */
#ifndef SIM_CLI_STEPPER_H
#define SIM_CLI_STEPPER_H

#include "sim/core/choice.h"
#include "sim/explore/inspect.h"
#include "sim/explore/schedule.h"
#include "sim/explore/story.h"

#include <stdio.h>

struct arguments;

enum {
    MOST_PES_SHOWN = 16
};

/* What the last command left to be done before the next is read. */
enum errand {
    ERRAND_NONE,
    ERRAND_CHOICE,  /* make `choice` */
    ERRAND_RUN_PE,  /* run the threads of `pe` until they must wait */
    ERRAND_NEXT,    /* make `count` natural choices */
    ERRAND_RESTART, /* start again, and follow what is left of the schedule */
    ERRAND_QUIT
};

struct stepper {
    struct chooser chooser;
    const struct arguments *arguments;
    struct job *job;
    struct story story;
    bool interactive, had_mistake;
    FILE *dialogue; /* stdout, unless that is kept for JSON */
    bool wants_json;
    struct text story_json, state_json;

    struct schedule schedule;
    size_t position;        /* in the schedule; behind its end while catching up after `back` */
    ARRAY(size_t) commands; /* where in the schedule each command that made choices began */

    /* Between two steps. There are no options once the run is over. */
    struct world *world;
    struct action **options;
    size_t option_count;

    enum errand errand;
    struct choice choice;
    int pe;
    uint64_t count;
};

/* Reads and obeys commands until one leaves an errand. */
void stepper_ask(struct stepper *stepper);
void stepper_list(const struct stepper *stepper);

#endif
