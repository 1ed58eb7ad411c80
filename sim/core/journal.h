/* What a thread's loops have done lately: the record from which loop.c judges a turn. */
#ifndef SIM_CORE_JOURNAL_H
#define SIM_CORE_JOURNAL_H

#include "sim/core/loop.h"

enum {
    /* A turn with more accesses than this is never taken for idle. A power of two. */
    JOURNAL_LENGTH = 4096
};

struct journal {
    struct loop_tally tally;
    struct journal_entry *entries; /* a ring of the latest accesses */
    uint64_t capacity;
    bool has_looked;     /* deliberately, since the last journal_state */
    uint64_t settled;    /* stores before this access are in `stored` */
    uint64_t quiet_at;   /* tally.fetches at the last quiet */
    struct table stored; /* by address */
    uint64_t stored_digest;
    bool has_progressed;
    uint64_t progress; /* stands for all own state that the journal has lost track of */
    uint64_t loop_count;
    size_t known_loops;   /* that it is in */
    uint64_t inner_turns; /* that the loops within a long wait's turn may still make unjudged */
    struct table met;     /* the reads and states that each loop has had */
};

/* What a turn has read. */
struct turn_reads {
    bool are_known; /* the journal still has them all */
    size_t count;
    bool are_deliberate; /* some are neither incidental, nor of what the turn itself stored */
    uint64_t digest;     /* of those that the turn did not store */
    uint64_t places;     /* the same, without their values */
};

struct journal *journal_of(struct thread *thread);
struct turn_reads journal_reads(const struct journal *journal, uint64_t since);

/* Which words are given their present values, so that the thread does not wake itself. */
enum refresh {
    REFRESH_NONE,
    REFRESH_STORED, /* by the turn */
    REFRESH_OWN     /* all of its PE's */
};

/* Lists those reads in a block from host_alloc. */
struct polled *journal_list_reads(struct thread *thread, uint64_t since, size_t count,
                                  enum refresh refresh);
/* A digest of the own state that was reported as stores and progress. */
uint64_t journal_state(struct thread *thread);
/* How many of its PE's transfers are under way. */
uint64_t journal_unfinished(const struct thread *thread);

#endif
