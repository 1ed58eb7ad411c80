/*
 * Which of its peers' keys a PE is using, and which it has used least recently. An entry that is in
 * use is pinned: `key-cache` passes it over. Nothing is counted unless config->keys_can_go.
 */
#ifndef MODEL_MKEY_USES_H
#define MODEL_MKEY_USES_H

#include "model/runtime.h"

enum key_use {
    USE_WANTED,    /* a look-up has begun, and may be waiting for the key */
    USE_HELD,      /* a thread has the entry in hand, to start a transfer */
    USE_IN_FLIGHT, /* a request carries the key; counted only if config->has_releases */
    USE_POINTED,   /* the program was given a pointer into the segment; this never ends */
    USE_COUNT
};

/* Adds 1 or -1 to a count. What is wanted becomes the most recently used. */
void uses_change(struct runtime *runtime, int peer, int segment, enum key_use use, int change);

static inline void uses_count(struct runtime *runtime, int peer, int segment, enum key_use use,
                              int change)
{
    if (RARELY(runtime->config->keys_can_go) && peer != runtime->me)
        uses_change(runtime, peer, segment, use, change);
}

bool uses_include(struct runtime *runtime, int peer, int segment, enum key_use use);
bool uses_pin(struct runtime *runtime, int peer, int segment);

/* For the cache: an entry is about to enter, and may push others out; or it has left. */
void uses_admit(struct runtime *runtime, int peer, int segment);
void uses_dismiss(struct runtime *runtime, int peer, int segment);
void uses_clear(struct runtime *runtime);

#endif
