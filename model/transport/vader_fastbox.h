/*
 * A fast box: a ring of bytes that one PE writes and one other reads. Each entry is its size and
 * then its body, in one piece. An entry that would cross the ring's end starts over at the
 * beginning, and a size of 0 tells the reader to follow. Writer and reader each have one of these.
 */
#ifndef MODEL_TRANSPORT_VADER_FASTBOX_H
#define MODEL_TRANSPORT_VADER_FASTBOX_H

#include <stdint.h>

enum {
    FASTBOX_HEADER_BYTES = 8
};

struct fastbox {
    uint8_t *ring;
    uint64_t capacity_bytes; /* a multiple of 8 */
    uint64_t position;
    uint64_t used_bytes; /* the writer's count of what the reader may still need */
};

/*
 * Room for a body that, with its header, is at most half the ring; NULL if the ring is too full.
 * The writer takes `taken_bytes` off used_bytes again once it knows that the entry has been read.
 */
uint8_t *fastbox_write(struct fastbox *box, uint64_t body_bytes, uint64_t *taken_bytes);

/* The body of the next entry; NULL if what is there is no entry. */
uint8_t *fastbox_read(struct fastbox *box, uint64_t *body_bytes);

#endif
