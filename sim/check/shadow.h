/*
 * Shadow memory: the accesses to each byte with which a later one could still race. It is kept in
 * lines of 256 bytes, which exist only where something was accessed.
 */
#ifndef SIM_CHECK_SHADOW_H
#define SIM_CHECK_SHADOW_H

#include "model/table.h"
#include "sim/check/record.h"

/* Two accesses that nothing orders. */
struct race {
    const struct record *earlier, *later;
    const struct clocks *clocks;
    const struct clock *clock; /* what the later one's maker knows */
    struct place place;        /* the first byte that they share */
};

/* Starts zeroed, but for what is described here. */
struct shadow {
    struct clocks *clocks;
    bool strict;      /* a wait races with a one-word put */
    bool lenient;     /* a repeated put races only once it is read too soon */
    bool keeps_lines; /* some races are let pass, so no line's access may stand for another's */
    void (*on_race)(void *listener, const struct record *earlier, const struct record *later,
                    const struct clock *clock, const struct place *place);
    void *listener;
    struct table *lines;         /* a table for each PE */
    struct omissions *omissions; /* of a search, or NULL */
    bool has_read_atomically;
    struct table patterns;
    struct line *last_line; /* that was accessed */
    uint64_t last_key;
};

/*
 * Checks an access, whose maker knows `clock`, against the earlier ones, and adds it. `fenced` is
 * one more thing that it comes after. With `alone`, no thread is behind the clock's epoch. It
 * fills in the fields of `access` that say where it lies.
 */
void shadow_access(struct shadow *shadow, const struct place *place, uint64_t size_bytes,
                   struct record *access, const struct clock *clock, struct stamp fenced,
                   bool alone);

/* Takes a range out of the accesses that are on record. */
void shadow_forget(struct shadow *shadow, const struct place *place, uint64_t size_bytes);

/* A PE's transfer has landed, and whoever knows `witness` will have seen that. */
void shadow_witness(struct shadow *shadow, const struct place *place, uint64_t size_bytes, int pe,
                    uint32_t serial, struct stamp witness);

/*
 * The holder of `clock` has seen the writes to a word that `witness` stands for. Notes `now` as an
 * observer of those that it did not know to be over. False if they or their observers are a crowd:
 * it must then learn the witness itself.
 */
bool shadow_observe(struct shadow *shadow, const struct place *word, struct stamp witness,
                    const struct clock *clock, struct stamp now);

/* A record of a PE's transfer that outlasts its call, if one is kept. It looks everywhere. */
const struct record *shadow_find_transfer(const struct shadow *shadow, int pes, int pe,
                                          uint32_t serial);

/* Shows each access that is on record for a range, with the first byte that it has there. */
typedef void record_visitor(void *context, const struct record *record, const struct place *place);
void shadow_visit(const struct shadow *shadow, const struct place *place, uint64_t size_bytes,
                  record_visitor *visit, void *context);
/* The same for all memory. The place is the start of the record's line. */
void shadow_visit_all(const struct shadow *shadow, int pes, record_visitor *visit, void *context);

/* Whether a search's digest may leave out a record of the line at that place. */
bool shadow_may_omit(const struct shadow *shadow, const struct record *record,
                     const struct place *line);

#endif
