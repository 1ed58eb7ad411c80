/* What the race check keeps of an access, and its rules: which two conflict, and when one is over.
 */
#ifndef SIM_CHECK_RECORD_H
#define SIM_CHECK_RECORD_H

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

static inline bool use_writes(enum use use)
{
    return use == USE_STORE || use == USE_PUT || use == USE_ATOMIC_WRITE || use == USE_RESULT;
}

static inline bool record_is_atomic(const struct record *record)
{
    return record->use == USE_ATOMIC_READ || record->use == USE_ATOMIC_WRITE;
}

/* A stream's next component: how far it would have got, had a fence come before each write. */
static inline uint32_t stream_if_fenced(uint32_t stream)
{
    return stream + 1;
}

/* Whether a put goes to the same bytes as an earlier one, on the same stream. */
bool record_repeats(const struct record *later, const struct record *earlier);
/* NULL agrees with any. */
bool types_agree(const char *one, const char *other);
/* Whether two overlapping accesses need an order. With `strict`, so do a wait and a one-word put.
 */
bool records_conflict(const struct record *a, const struct record *b, bool strict);
/* Whatever could race with the one, could race with the other. */
bool records_are_alike(const struct record *a, const struct record *b);
/* For the holder of `clock`. `fenced` is one more thing that the holder comes after. */
bool record_is_over_with(const struct clocks *clocks, const struct record *record,
                         const struct clock *clock, struct stamp fenced);
bool record_is_over(const struct clocks *clocks, const struct record *record,
                    const struct clock *clock);

/* Whether it is a collective's use of one of its arrays. */
static inline bool record_is_operand(const struct record *record)
{
    return (record->use == USE_SOURCE || record->use == USE_RESULT) && record->type;
}

#endif
