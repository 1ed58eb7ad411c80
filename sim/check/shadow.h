/*
 * Shadow memory: the accesses to each byte with which a later one could still race. It is kept in
 * lines of 256 bytes, which exist only where something was accessed.
 */
#ifndef SIM_CHECK_SHADOW_H
#define SIM_CHECK_SHADOW_H

#include "model/table.h"
#include "sim/check/clock.h"

enum use {
    USE_LOAD,
    USE_STORE,
    USE_WAIT,
    USE_LOCK,
    USE_PUT,
    USE_GET,
    USE_ATOMIC_READ,
    USE_ATOMIC_WRITE,
    USE_SOURCE, /* the caller's own buffer in a transfer or a collective */
    USE_RESULT
};

/* A moment at which someone saw a write land, who had not heard of it before. */
struct observer {
    struct observer *next;
    struct stamp stamp;
};

struct record {
    uint16_t start, end; /* within the line */
    uint8_t use;
    uint8_t width_bytes; /* of a one-word access; 0 if it is longer */
    bool has_parts;      /* it is several words, however short */
    bool nonblocking;
    bool by_processor;       /* a load or store that is one of its atomics */
    uint8_t signal_operator; /* a bit for the atomic_operation of a signal; otherwise 0 */
    int domain;              /* of an atomic; for a collective, its series (operands.c) */
    const char *type;        /* of an atomic; for a collective, the name of the parameter */
    int pe, thread;
    site_t site;
    const struct call_chain *calls;

    /* For telling idioms, and for advice. */
    uint64_t value; /* a digest of what a put or store wrote; 0 if that is not known */
    site_t repeats; /* the line of a put that this one replaces with no fence between, or 0 */
    bool ends_here; /* the access does not go on in the next line */
    bool is_volatile, follows_match; /* of a load */
    bool on_own_context;             /* of a transfer: not on the default one */

    /*
     * The access is over for whoever knows `issued` and, if it outlasts its call, that its context
     * (by a quiet) or its stream to the target (by a fence) has got as far as `serial`. It is also
     * over for whoever knows `witness`, or one of the `observers`: they saw its effect.
     */
    struct stamp issued, witness;
    struct observer *observers;
    uint32_t context, stream, serial;
};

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

/* A stream's next component: how far it would have got, had a fence come before each write. */
static inline uint32_t stream_if_fenced(uint32_t stream)
{
    return stream + 1;
}

bool record_is_atomic(const struct record *record);
/* Whether a put goes to the same bytes as an earlier one, on the same stream. */
bool record_repeats(const struct record *later, const struct record *earlier);
bool use_writes(enum use use);
/* NULL agrees with any. */
bool types_agree(const char *one, const char *other);
bool record_is_over(const struct clocks *clocks, const struct record *record,
                    const struct clock *clock);

/* Whether it is a collective's use of one of its arrays. */
static inline bool record_is_operand(const struct record *record)
{
    return (record->use == USE_SOURCE || record->use == USE_RESULT) && record->type;
}

#endif
