/* The virtual network, and the faults that can be injected into a run. */
#ifndef SIM_CORE_NETWORK_H
#define SIM_CORE_NETWORK_H

#include "sim/core/world.h"

/* What the network knows of a piece of a transfer. It lasts until the run ends. */
struct piece_state {
    int64_t start;    /* see message_piece_start */
    bool reads_first; /* its source has yet to be read, by an action of its own */
    struct ledger *unread;
    uint64_t unread_ticket;

    /* The words of a lump, in the target's memory and in the caller's buffer. */
    uint64_t lump_bytes; /* 0 if it is no lump */
    struct place far, near;
    bool has_near;
};

/* A message, and what the network knows of it. */
struct envelope {
    struct action action;
    struct message message;
    struct lane_state *lane; /* or NULL */
    uint64_t epoch, behind_serial;
    struct buffer source;      /* bytes is NULL unless the payload is still to be read from there */
    struct piece_state *piece; /* NULL unless it is a piece, or the reply to one */
    uint64_t room_bytes;
    bool silent, refused;
    uint64_t marks; /* a bit for each context that has had a fence or a quiet since */
    struct prompt prompt;
    struct envelope *outer; /* the message that was being handled when this one began to be */
    const struct origin *outer_handler;
    uint8_t room[];
};

/* ---- network.c ---- */

/* Its time is set, so it goes on the agenda. `duplication` may be NULL. */
void network_launch(struct world *world, struct envelope *envelope,
                    const struct fault *duplication);
void network_deliver(struct world *world, struct action *action);
/* A chooser's fault, on a message that is on its way. */
void network_sabotage(struct world *world, struct action *action, enum move move);
/* Takes the payload from the envelope's source. */
void envelope_read_source(struct world *world, struct envelope *envelope);

/* ---- pieces.c ---- */

/* The first of a piece's two actions: see action_reads_source. */
void piece_read(struct world *world, struct envelope *envelope);

/* ---- route.c ---- */

/* When the message would arrive if it had to follow nothing. This occupies its link. */
uint64_t route_arrival_ns(struct host *sender, const struct message *message);
/* Just after that: how much of the time until it arrives is latency and jitter. */
uint64_t route_flight_ns(struct host *sender, int dst, uint64_t arrival_ns);
/* A rate of 0 is unlimited. */
uint64_t transmission_ns(uint64_t size_bytes, uint64_t bits_per_s);
void lane_enter(struct host *sender, struct envelope *envelope, struct order order);
/* Holds it behind earlier epochs. Its time must be set, and it must not yet be on the agenda. */
void lane_hold(struct world *world, struct envelope *envelope);
/* How many on the agenda must arrive before it. That is all that matters of epochs and serials. */
uint64_t lane_count_ahead(const struct world *world, const struct envelope *envelope);
/* It has left the agenda, so others may no longer be held. */
void lane_leave(struct world *world, const struct envelope *envelope, bool arrived);

/* ---- faults.c ---- */

/* What the scripted faults do to one message. */
struct harm {
    const struct fault *drop, *duplicate;
    uint64_t delay_ns;
};

void faults_start(struct world *world);
/* Whether a fault may alter or copy its payload as it is sent. */
bool faults_need_payload(const struct world *world, const struct message *message);
/* Corrupts the message if that is called for, and says what else is. */
struct harm faults_strike(struct world *world, struct envelope *envelope);
void faults_crash(struct world *world, struct action *action);
void fault_tell(struct world *world, enum fault_kind kind, int line, const struct message *message);
/* Of how near each is to striking. */
uint64_t faults_digest(const struct world *world);
/* `index` counts the faults of the settings. */
bool fault_has_struck(const struct world *world, size_t index);

#endif
