/*
 * Loops that wait for another thread. Only one thread runs at a time and computing takes no time,
 * so such a loop would spin for ever, and a search would always have one more order to try.
 *
 * The rule: a turn is *idle* if it wrote nothing that others can see, and left the thread's own
 * state as it found it. The next turn is then bound to be the same until someone writes what it
 * read, so the thread waits for that. No other turn is ever skipped. If one only reads again what
 * it has read before, the thread *stands aside*: others go first, unless a chooser says otherwise.
 *
 * Whatever runs on a thread reports what its turns do, and says what its own state is.
 */
#ifndef SIM_CORE_LOOP_H
#define SIM_CORE_LOOP_H

#include "sim/core/thread.h"

/* Digests of the thread's own state, leaving out what it reported with loop_note_store. */
struct own_state {
    uint64_t whole;    /* of all that is read later, and of where the thread is; 0 if unknown */
    uint64_t steering; /* of the part that the loop itself depends on; 0 if that is all of it */
};

/* Counts of what a thread has done. A turn is the difference of two. */
struct loop_tally {
    uint64_t accesses, writes, exchanges, calls, fetches, drift, time_ns;
    uint64_t output; /* not a count, but a digest of what it has printed */
};

/* One execution of a loop. It starts zeroed, but for the first five. */
struct loop {
    struct own_state (*own_state)(struct thread *thread, struct loop *loop);
    void (*before_wait)(struct thread *thread); /* optional */
    bool is_counted;                            /* its end does not depend on memory */
    bool is_cheap;                              /* own_state can be called on every turn */
    bool may_rest; /* in a timed run it lets time pass, after very many turns at one instant */

    uint64_t id;
    struct loop_tally start; /* when this turn began, as are the next three */
    struct own_state state;
    uint64_t reads, most_unfinished;
    uint64_t same_reads, idle_turns, timeless_turns; /* of such turns in a row */
    uint64_t extra_turns, linger_until;
    uint64_t places, others_steps, lone_turns; /* see note_loneliness */
    uint64_t retries;                          /* in a timed run: turns that both read and wrote */
    unsigned poll_flags; /* POLL_PROGRESS if the last turn called the library */
};

void loop_begin(struct thread *thread, struct loop *loop);
/* Compiled code shows a loop only after its first turn. The thread is known to be in so many. */
void loop_note_depth(struct thread *thread, size_t count);
/* May wait. True if the turn was idle and read nothing, so that nothing can end the loop. */
bool loop_end_turn(struct thread *thread, struct loop *loop);
/* Anywhere else, lets a search forget how the thread came to its state. `loop` will be NULL. */
void loop_name_state(struct thread *thread,
                     struct own_state (*own_state)(struct thread *thread, struct loop *loop));

/*
 * It has read something that others can change. With `incidental`, a wait for that change would be
 * a race that fails the run anyway.
 */
void loop_note_read(struct thread *thread, const struct polled *location, bool incidental);
/* It stores into memory of which its own_state says nothing. The bytes are looked at later. */
void loop_note_store(struct thread *thread, uint64_t address, const void *bytes,
                     uint64_t size_bytes);
/* It has done something that others can see, and could do it again. */
void loop_note_write(struct thread *thread);
/* The same, and it has learned something by that: it tried a lock, say. */
void loop_note_exchange(struct thread *thread);
/* Its own state has changed in a way that neither own_state nor loop_note_store tells of. */
void loop_note_progress(struct thread *thread);
/* It writes to stdout. That is part of the state, unless the turn is one that waits. */
void loop_note_output(struct thread *thread, const char *bytes, size_t size_bytes);
void loop_note_call(struct thread *thread, enum call_kind kind);
/* Once its call has returned. */
void loop_note_transfer(struct thread *thread, const struct transfer *transfer);

/* Whether it left the word as it was, which held `old`. */
bool atomic_only_reads(const struct atomic *atomic, uint64_t old);

#endif
