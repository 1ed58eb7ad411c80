#include "model/transport/vader_fastbox.h"

#include "model/arithmetic.h"

static uint64_t entry_size(uint64_t body_bytes)
{
    return FASTBOX_HEADER_BYTES + round_up(body_bytes, FASTBOX_HEADER_BYTES);
}

static uint8_t *advance(struct fastbox *box, uint64_t body_bytes)
{
    uint8_t *body = box->ring + box->position + FASTBOX_HEADER_BYTES;
    box->position = (box->position + entry_size(body_bytes)) % box->capacity_bytes;
    return body;
}

uint8_t *fastbox_write(struct fastbox *box, uint64_t body_bytes, uint64_t *taken_bytes)
{
    uint64_t to_end_bytes = box->capacity_bytes - box->position;
    uint64_t skipped_bytes = entry_size(body_bytes) > to_end_bytes ? to_end_bytes : 0;
    *taken_bytes = skipped_bytes + entry_size(body_bytes);
    if (*taken_bytes > box->capacity_bytes - box->used_bytes)
        return NULL;
    if (skipped_bytes > 0) {
        word_store(box->ring + box->position, 0, FASTBOX_HEADER_BYTES);
        box->position = 0;
    }
    box->used_bytes += *taken_bytes;
    word_store(box->ring + box->position, body_bytes, FASTBOX_HEADER_BYTES);
    return advance(box, body_bytes);
}

uint8_t *fastbox_read(struct fastbox *box, uint64_t *body_bytes)
{
    if (word_load(box->ring + box->position, FASTBOX_HEADER_BYTES) == 0)
        box->position = 0;
    *body_bytes = word_load(box->ring + box->position, FASTBOX_HEADER_BYTES);
    if (*body_bytes == 0 ||
        *body_bytes > box->capacity_bytes - box->position - FASTBOX_HEADER_BYTES)
        return NULL;
    return advance(box, *body_bytes);
}
