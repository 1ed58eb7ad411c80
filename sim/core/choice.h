/*
 * The one source of choice. Whatever can happen next is an action on the agenda. A timed run takes
 * the earliest. A search, a replay and a student stepping by hand are choosers, which take any.
 *
 * Under a chooser a run is a row of steps: one action each, and all that follows from it until the
 * thread yields or the handler returns. Silent actions, such as a barrier's messages, cannot change
 * the result whenever they happen; they are taken at once and are never offered.
 */
#ifndef SIM_CORE_CHOICE_H
#define SIM_CORE_CHOICE_H

#include "model/host.h"
#include "traces/support/alloc.h"
#include "traces/support/problem.h"

struct omissions;
struct world;

/* At equal times, actions happen in this order; threads by their PE; and otherwise oldest first. */
enum action_kind {
    ACTION_CRASH,
    ACTION_DELIVER,
    ACTION_PROGRESS, /* in a timed run, a PE handles what has just arrived */
    ACTION_THREAD,
    ACTION_TIMER,
    ACTION_NUDGE, /* a thread that may be polling goes on, though nothing has changed */
    ACTION_PACKET /* in a timed run on a machine, a part of a message leaves */
};

#define NO_STEP UINT32_MAX

/* Of a thread that stands aside at the end of a loop's turn (see loop.h), or has just done so. */
struct spin {
    bool is_aside;         /* nothing that it read has changed since */
    bool is_stuck;         /* and until then the loop cannot end */
    bool lingers;          /* it was taken with MOVE_LINGER */
    uint64_t extra_turns;  /* how many that changed its state without telling it anything new */
    uint64_t place, reads; /* digests of which loop it is, and of what the turn read; or 0 */
};

/* A long wait lasts until the loop has had this many extra turns: 16, 256, 4,096 and so on. */
static inline uint64_t linger_end(uint64_t extra_turns)
{
    uint64_t end = 16;
    while (end <= extra_turns)
        end *= 16;
    return end;
}

struct action {
    enum action_kind kind;
    int pe;
    uint64_t due_ns;

    /* The agenda's, in a timed run. */
    uint64_t rank; /* its place among those that are due at the same time */
    struct action *next;

    bool cancelled;
    struct spin spin;
    uint64_t name;   /* the same in every run that gets this far in the same way */
    uint64_t agent;  /* a number for the thread that it is, or comes from; 0 if none */
    uint64_t digest; /* the kernel's; see action_digest */
    uint32_t cause;  /* the step that put it on the agenda */
    bool held;       /* a message that must let another arrive first */
    bool deferred;   /* a chooser has passed it over */

    /* For the chooser to set. */
    bool seen;
    bool eager; /* a timer that need not wait until all is still; it stays even if cancelled */
};

/* What to do with an action. */
enum move {
    MOVE_TAKE,
    MOVE_DROP,
    MOVE_DUPLICATE,
    MOVE_REFUSE, /* the target will answer this request with RESP_FAIL */
    MOVE_LINGER, /* a thread that stands aside goes round its loop for a long time */
    MOVE_MARK,   /* nothing happens; but a run that is marked twice has gone round a cycle */
    MOVE_COUNT
};

/* These apply to key messages only. */
static inline bool move_is_fault(enum move move)
{
    return move >= MOVE_DROP && move <= MOVE_REFUSE;
}

struct choice {
    struct action *action; /* NULL abandons the run */
    enum move move;
};

/* Something that a step read or wrote: the numbers first to last of one of a PE's spaces. */
struct access {
    uint32_t space;
    enum touch touch;
    uint64_t first, last;
};

struct step {
    uint32_t index;
    bool silent;
    uint64_t agent; /* its action's */
    bool by_thread;
    ARRAY(struct access) accesses;
    ARRAY(uint32_t) causes; /* earlier steps without which it could not have happened */
};

struct chooser {
    /* The options are in the order of their times, and at least one is not held. */
    struct choice (*choose)(struct chooser *chooser, struct world *world, struct action **options,
                            size_t count);
    /* Optional: told of every step once it is over. */
    void (*record)(struct chooser *chooser, const struct step *step);
    /*
     * Optional: turns digests on (see digest.h). A thread that has learned `history` is in a state
     * that others may have been in. Returns the history of the first of them, or its own. With a
     * state of 0, it returns what it did before for that history, or 0.
     */
    uint64_t (*rename)(struct chooser *chooser, uint64_t history, uint64_t state);
    struct omissions *omissions; /* optional: lets digests leave some reads out */
    /* Optional: the run has come to its end, and the chooser may object. */
    void (*finish)(struct chooser *chooser, struct problem *problem);

    /*
     * A token counts steps, so it fits only the rules that cut its run into steps. Those of the
     * first release are kept for its tokens; see thread_uses_new_rules.
     */
    bool old_rules;      /* for the chooser to set */
    bool used_new_rules; /* this run has done something that the old rules would not */
    bool past_races; /* for the chooser to set: it goes on after a race, whatever the job says */

    unsigned assumptions; /* of all its runs so far; see assumption.h */
};

/* Whether it normally waits until nothing else can happen. */
static inline bool action_is_patient(const struct action *action)
{
    return (action->kind >= ACTION_TIMER && !action->eager) || action->spin.is_aside;
}

/* The message that an action delivers, or NULL. */
const struct message *action_message(const struct action *action);
/* Whether it only reads the source of that message, which then stays on the agenda. */
bool action_reads_source(const struct action *action);
/* Actions with equal digests do the same, whichever run they are in. */
uint64_t action_digest(const struct action *action);
bool action_allows(const struct action *action, enum move move);

/*
 * The index of the option that is taken if nobody says otherwise: the earliest. What was passed
 * over once stays behind the rest, so that one unusual choice is enough to make a message slow.
 */
size_t choice_natural(struct action *const *options, size_t count);

#endif
