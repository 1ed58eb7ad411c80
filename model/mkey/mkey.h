/*
 * An mkey is what one PE needs in order to reach one segment of another over one transport.
 *
 *   shared    base 0, len 0, an id    a PE on the same node attaches it, which sets the base
 *   empty     a base, len 0, id -1    the transport needs no key
 *   generic   a base, len bytes       the transport presents the bytes with each access
 */
#ifndef MODEL_MKEY_MKEY_H
#define MODEL_MKEY_MKEY_H

#include "model/event.h"

struct host;

enum {
    MAX_TRANSPORTS = 2
};
#define MKEY_NO_ID UINT64_MAX

struct mkey {
    uint64_t va_base;
    union {
        uint64_t id;    /* if len is 0 */
        uint8_t *bytes; /* otherwise; the key owns them */
    };
    uint16_t len;
};

static inline enum mkey_kind mkey_kind(const struct mkey *key)
{
    if (key->len > 0)
        return MKEY_GENERIC;
    return key->id == MKEY_NO_ID ? MKEY_EMPTY : MKEY_SHARED;
}

static inline struct mkey mkey_empty(uint64_t va_base)
{
    return (struct mkey){.va_base = va_base, .id = MKEY_NO_ID};
}

/* The reference's test. A key that is still all zero passes it too. */
static inline bool mkey_allows_local_copy(const struct mkey *key)
{
    return key->len == 0 && key->id != MKEY_NO_ID;
}

/* The remote virtual address (rva): the same offset, from the peer's base. */
static inline uint64_t mkey_translate(const struct mkey *key, uint64_t offset)
{
    return key->va_base + offset;
}

/* Frees the bytes, and leaves the key all zero. */
void mkey_clear(struct host *host, struct mkey *key);

#endif
