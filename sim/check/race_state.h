/* What the race check knows, and what its files ask of each other. */
#ifndef SIM_CHECK_RACE_STATE_H
#define SIM_CHECK_RACE_STATE_H

#include "sim/check/operands.h"
#include "sim/check/race_report.h"
#include "sim/check/turns.h"

struct put {
    struct place place;
    uint64_t size_bytes;
    uint32_t serial;
};

/* In flag keys. */
struct key_span {
    uint64_t start, end;
};

struct race_thread {
    struct clock clock;
    struct stamp now; /* it moves on whenever the clock has been passed to others */
    struct put last_put;
    struct key_span matched; /* by its waits, since it last did anything but access memory */
    int number;
    struct race_context *context; /* that it used last, or NULL */
    struct table store_ends;      /* where each line's last store ended */
};

/* What one context sends to one target. */
struct stream {
    uint32_t component, last_serial;
    uint32_t last_unfinished; /* the last serial that outlasted its call */
    uint32_t completions; /* a component for its gets and buffers, which no fence orders; or 0 */
};

/* A store of one word is checked once its value is in memory. */
struct held_store {
    struct race_thread *thread; /* NULL if there is none */
    struct place place;
    uint64_t size_bytes;
    struct record record;
    bool is_polled; /* it has raced with a read that looks out for it */
};

struct race_context {
    uint32_t number, component, fenced_serial;
    struct table streams; /* by target */
    struct clock fetched; /* by non-blocking atomics; a quiet hands it to the thread */
    struct stamp fetches; /* it moves on whenever that learns something */
};

/* An atomic or a one-word put on its way, with what its maker knew. */
struct release {
    uint64_t name; /* for a digest */
    int pe;
    uint32_t serial;
    struct clock clock;
    struct clock *fetcher;                 /* who learns what the word had been told, or NULL */
    struct clock *peer_fetcher;            /* the same for a quiet of its target alone */
    struct race_context *fetching_context; /* if the fetcher is that */
    struct stamp fetcher_now;              /* otherwise: where its thread waits */
    bool replaces;                         /* it does not depend on the word's old value */
    const char *type;                      /* of an atomic */
    uint64_t hint_key;    /* 0, unless it is a put that only an idiom takes for a flag */
    struct put announced; /* if it is a signal */
};

/* A word through which threads may synchronize. */
struct flag {
    struct clock clock;
    struct stamp writes; /* who knows it has seen their effects; see flag_observe */
    bool announces;      /* it also speaks for a put elsewhere, so the clock holds `writes` */
    const char *type;    /* of the last write, if it was an atomic */
};

struct meeting {
    struct clock clock;
    uint32_t epoch; /* if all PEs hear from all */
    int members_left;
};

struct race_checker {
    struct world *world;
    struct host *host; /* for memory */
    struct clocks clocks;
    struct shadow shadow;
    struct race_reporter reporter;
    struct race_reader reader;
    struct held_store held;
    struct table hints; /* like flags, for stores and longer puts; by where they end */
    struct turn_checker turns;
    struct table threads, contexts, releases, flags, locks, meetings;
    struct race_thread **last_threads; /* for each PE: the one that was looked up last, or NULL */
    struct table suspended;            /* clocks that some thread will resume, by name */
    struct table stack_depths; /* for each stack that was forgotten: no record lies below this */
    struct operand_checker *operands;
    bool has_own_transfers; /* some PE has written to itself through the library */
    uint32_t last_epoch;
    int epoch_absentees; /* PEs that have yet to add to it */
};

static inline uint64_t pair_key(int pe, uint64_t number)
{
    return (uint64_t)pe << 44 ^ number;
}

static inline uint64_t flag_key(int owner, int segment, uint64_t offset)
{
    return pair_key(owner, (uint64_t)segment << 40 | offset);
}

static inline uint64_t key_after(const struct place *place, uint64_t size_bytes)
{
    return flag_key(place->owner, place->region, place->offset) + size_bytes;
}

static inline struct record record_for(const struct event *event, const struct race_thread *thread,
                                       enum use use)
{
    return (struct record){.use = (uint8_t)use,
                           .pe = event->pe,
                           .thread = event->thread,
                           .site = event->origin.site,
                           .calls = event->calls,
                           .issued = thread->now};
}

/* ---- race.c ---- */

struct race_thread *races_thread(struct race_checker *races, int pe, int number);
/* Another clock learns what the thread knows, and the thread moves on. */
void races_pass_on(struct race_checker *races, struct race_thread *thread, struct clock *to);
struct clock *races_lock_clock(struct race_checker *races, int owner, uint64_t name);
/* Checks an access of the thread, and records it. `fenced` is as for shadow_access. */
void races_check(struct race_checker *races, const struct race_thread *thread,
                 const struct place *place, uint64_t size_bytes, struct record *record,
                 struct stamp fenced);

/* ---- race_transfer.c ---- */

void transfers_hear_start(struct race_checker *races, struct race_thread *thread,
                          const struct event *event);
void transfers_hear_landing(struct race_checker *races, const struct event *event);
void transfers_hear_fence(struct race_checker *races, struct race_thread *thread,
                          const struct event *event);
/* A fence on the default context orders what the PE sent to itself before its later stores. */
struct stamp transfers_own_fence(const struct race_checker *races, int pe);
void transfers_hear_quiet(struct race_checker *races, struct race_thread *thread,
                          const struct event *event);
void transfers_hear_peer_quiet(struct race_checker *races, struct race_thread *thread,
                               const struct event *event);
/*
 * A clock learns what the word at `place` was told, and that the writes to it are over. `now` is a
 * stamp that only this clock knows so far, or none.
 */
void flag_observe(struct race_checker *races, const struct flag *flag, const struct place *place,
                  struct clock *clock, struct stamp now);

/* ---- race_hints.c ---- */

/* Never 0. It differs for other bytes, and for the same bytes in another place. */
uint64_t hints_digest_value(const uint8_t *bytes, const struct place *place, uint64_t size_bytes);
/* Returns true if it has taken the access over, as the held store. */
bool hints_note_access(struct race_checker *races, struct race_thread *thread,
                       const struct event *event, const struct place *place, struct record *record);
/* `stored` is the event that follows it, which says what was stored if all goes as usual. */
void hints_check_held_store(struct race_checker *races, const struct event *stored);
/* The shadow's listener. */
void hints_hear_race(void *context, const struct record *earlier, const struct record *later,
                     const struct clock *clock, const struct place *place);

/* ---- race_digest.c ---- */

/* For world_add_digest. Whoever adds a clock or a stamp above must add it there. */
uint64_t races_digest(void *context);

#endif
