/* The target's side of a transfer, which is the same whichever way the request came. */
#ifndef MODEL_TRANSPORT_TARGET_H
#define MODEL_TRANSPORT_TARGET_H

#include "model/host.h"

/* The request for `size_bytes` of a transfer, from byte `done_bytes` on. It has no key yet. */
void request_for_part(struct request *request, struct runtime *runtime,
                      const struct transfer *transfer, uint64_t remote_base, uint64_t done_bytes,
                      uint64_t size_bytes);

/*
 * Checks the request against what this PE registered, as a network card does, and then performs it.
 * `data` is what a put brings, or room for what is fetched.
 */
void target_serve(struct runtime *runtime, const struct request *request, uint8_t *data);

/* A whole transfer with no message: to this PE, to attached memory, or through the kernel. */
enum direct_route {
    DIRECT_MAPPED,
    DIRECT_KERNEL
};
void target_reach_directly(struct runtime *runtime, const struct transfer *transfer,
                           uint64_t remote_base, enum direct_route route);

#endif
