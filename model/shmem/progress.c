/*
 * Arrival and progress. A network card serves some messages the moment they arrive. All others lie
 * in an inbox until the PE runs progress, which it does only inside the library: a PE that computes
 * keeps their senders waiting.
 */
#include "model/shmem/progress.h"

#include "model/collective.h"
#include "model/cost.h"
#include "model/mkey/oob.h"
#include "model/transport.h"

inline bool runtime_arrive(struct runtime *runtime, struct message *message)
{
    const struct transport *transport = runtime->config->transport;
    if (runtime->closed && !collective_is_next(runtime, message)) {
        host_touch(runtime->host, STATE_NAME(STATE_REGISTRATION, 0), TOUCH_READ);
        return false;
    }
    switch (message->channel) {
    case CHANNEL_RUNTIME:
        collective_arrive(runtime, message);
        return false;
    case CHANNEL_OOB:
        message_queue_push(&runtime->oob.inbox, message);
        return true;
    default:
        if (transport->serve && transport->serve(runtime, message))
            return false;
        message_queue_push(&runtime->transport_inbox, message);
        return true;
    }
}

void runtime_progress(struct runtime *runtime)
{
    if (RARELY(runtime->oob.inbox.first))
        oob_progress(runtime);
    if (RARELY(runtime->transport_inbox.first && !runtime->closed))
        runtime->config->transport->progress(runtime);
}

inline void runtime_call_begin(struct runtime *runtime, const struct call *call)
{
    host_call_begin(runtime->host, call);
    runtime_progress(runtime);
    host_yield(runtime->host);
}

inline void runtime_call_end(struct runtime *runtime, const int64_t *value)
{
    host_settle(runtime->host);
    host_call_end(runtime->host, value);
}
