#include "sim/explore/states.h"

#include "model/table.h"

#include <stdlib.h>

/* An entry of `known` is a number, a bit for each branch that slept, and whether it is closed. */
enum {
    SLEEP_BITS = 31
};
#define CLOSED ((uint64_t)1 << 63)

struct open_state {
    uint64_t digest; /* or 0 */
    uint32_t asleep, known_loops;
};

/* A table that doubles needs three times its size for a moment. */
static bool has_room(struct states *states)
{
    uint64_t bytes = map_bytes(&states->known) + map_bytes(&states->names) +
                     map_bytes(&states->calm) + futures_bytes(&states->futures) +
                     states->open.capacity * sizeof(struct open_state) +
                     graph_bytes(&states->graph);
    states->is_full |= 3 * bytes > states->limit_bytes;
    return !states->is_full;
}

uint64_t states_rename(struct states *states, uint64_t history, uint64_t state)
{
    const uint64_t *known = map_find(&states->names, history);
    if (known || state == 0)
        return known ? *known : 0;
    known = map_find(&states->names, state);
    uint64_t name = known ? *known : history;
    if (has_room(states)) {
        *map_obtain(&states->names, state) = name;
        *map_obtain(&states->names, history) = name;
    }
    return name;
}

bool states_is_calm(const struct states *states, uint64_t action_digest)
{
    const uint64_t *is_calm = map_find(&states->calm, action_digest);
    return is_calm && *is_calm;
}

void states_note_calm(struct states *states, uint64_t action_digest, bool is_calm)
{
    if (is_calm != states_is_calm(states, action_digest) && (!is_calm || has_room(states)))
        *map_obtain(&states->calm, action_digest) = is_calm;
}

/* ---- Sleeping branches ---- */

/* Its place in an order that does not depend on the way to the state. */
static size_t rank_of(const struct node *node, size_t index)
{
    const struct branch *branches = node->branches.items;
    size_t rank = 0;
    for (size_t i = 0; i < node->branches.count; i++)
        rank += branches[i].digest < branches[index].digest ||
                (branches[i].digest == branches[index].digest && i < index);
    return rank;
}

/* Wakes all but the `allowed` ranks, and returns those that still sleep. */
static uint32_t limit_sleep(struct node *node, uint32_t allowed)
{
    uint32_t asleep = 0;
    for (size_t i = 0; i < node->branches.count; i++) {
        if (node->branches.items[i].state != BRANCH_ASLEEP)
            continue;
        size_t rank = rank_of(node, i);
        if (rank < SLEEP_BITS && allowed >> rank & 1)
            asleep |= 1U << rank;
        else
            node->branches.items[i].state = BRANCH_UNNEEDED;
    }
    return asleep;
}

/* ---- Arriving and leaving ---- */

static bool is_open_at(const struct states *states, uint64_t digest, size_t index)
{
    return index < states->open.count && states->open.items[index].digest == digest;
}

enum arrival states_arrive(struct states *states, struct node *node, uint64_t digest)
{
    const uint64_t *known = digest ? map_find(&states->known, digest) : NULL;
    uint32_t asleep = 0;
    if (known && *known & CLOSED) {
        uint32_t slept = (uint32_t)((*known & ~CLOSED) >> 32);
        asleep = limit_sleep(node, slept);
        if (asleep == slept) {
            futures_recall(&states->futures, (uint32_t)*known, &node->future);
            return ARRIVAL_CLOSED;
        }
    } else if (known && is_open_at(states, digest, (size_t)*known)) {
        /* A loop that has only just shown itself may yet prove idle, so it gets another turn. */
        if (states->open.items[*known].known_loops != node->known_loops)
            return states_arrive(states, node, mix_bits(digest + node->known_loops) | 1);
        node->open = (size_t)*known;
        return ARRIVAL_OPEN;
    } else if (digest && has_room(states)) {
        asleep = limit_sleep(node, UINT32_MAX);
        states->count++;
    } else {
        digest = 0;
    }
    node->open = node->lowest = states->open.count;
    *ARRAY_PUSH(states->open) = (struct open_state){digest, asleep, (uint32_t)node->known_loops};
    if (digest)
        *map_obtain(&states->known, digest) = node->open;
    return ARRIVAL_NEW;
}

void states_close(struct states *states, const struct node *node)
{
    for (size_t i = node->open; !node->is_partial && i < states->open.count; i++) {
        const struct open_state *state = &states->open.items[i];
        if (state->digest)
            *map_find(&states->known, state->digest) =
                CLOSED | (uint64_t)state->asleep << 32 |
                futures_keep(&states->futures, &node->future);
    }
    states_drop(states, node->open);
}

void states_drop(struct states *states, size_t first_open)
{
    states->open.count = first_open;
    graph_drop(&states->graph, first_open);
}

void states_restart(struct states *states)
{
    map_free(&states->known);
    states_drop(states, 0);
    states->futures.trusted.word_count = 0;
    states->futures.was_wrong = false;
}

void states_free(struct states *states)
{
    map_free(&states->known);
    map_free(&states->names);
    map_free(&states->calm);
    free(states->open.items);
    free(states->graph.edges.items);
    futures_free(&states->futures);
}
