#include "model/mkey/mkey.h"

#include "model/host.h"

enum mkey_kind mkey_kind(const struct mkey *key)
{
    if (key->len > 0)
        return MKEY_GENERIC;
    return key->id == MKEY_NO_ID ? MKEY_EMPTY : MKEY_SHARED;
}

void mkey_clear(struct host *host, struct mkey *key)
{
    if (key->len > 0)
        host_free(host, key->bytes, key->len);
    *key = (struct mkey){0};
}
