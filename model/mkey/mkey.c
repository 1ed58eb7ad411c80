#include "model/mkey/mkey.h"

#include "model/host.h"

void mkey_clear(struct host *host, struct mkey *key)
{
    if (key->len > 0)
        host_free(host, key->bytes, key->len);
    *key = (struct mkey){0};
}
