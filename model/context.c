#include "model/context.h"

#include "model/arithmetic.h"
#include "model/runtime.h"
#include "model/transport.h"

struct context *context_create(struct runtime *runtime, int domain)
{
    host_touch(runtime->host, STATE_NAME(STATE_CONTEXT, UINT32_MAX), TOUCH_WRITE);
    struct context *context = host_alloc(runtime->host, sizeof *context);
    context->number = ++runtime->last_context_number;
    context->domain = domain;
    context->next = runtime->default_context.next;
    context->previous = &runtime->default_context;
    if (context->next)
        context->next->previous = context;
    runtime->default_context.next = context;
    if (runtime->config->transport->context_open)
        runtime->config->transport->context_open(runtime, context);
    return context;
}

void context_destroy(struct runtime *runtime, struct context *context)
{
    context_quiet(runtime, context);
    if (runtime->config->transport->context_close)
        runtime->config->transport->context_close(runtime, context);
    if (context == &runtime->default_context)
        return;
    context->previous->next = context->next;
    if (context->next)
        context->next->previous = context->previous;
    host_free(runtime->host, context, sizeof *context);
}

struct ledger *context_ledger(struct runtime *runtime, struct context *context, enum touch touch)
{
    if (runtime->config->transport->ignores_contexts)
        context = &runtime->default_context;
    host_touch(runtime->host, STATE_NAME(STATE_CONTEXT, context->number), touch);
    return &context->outstanding;
}

void context_drain(struct runtime *runtime, struct context *context)
{
    host_ledger_wait(runtime->host, context_ledger(runtime, context, TOUCH_WRITE),
                     (struct wait){WAIT_QUIET, NONE, NONE, .progress = true});
}

void context_order(struct runtime *runtime, struct context *context)
{
    context_ledger(runtime, context, TOUCH_WRITE);
    runtime->config->transport->fence(runtime, context);
}

void context_fence(struct runtime *runtime, struct context *context)
{
    host_emit(
        runtime->host,
        &(struct event){EVENT_FENCE, .order = {context->number, .serial = runtime->last_transfer}});
    context_order(runtime, context);
}

inline void context_quiet(struct runtime *runtime, struct context *context)
{
    struct event quiet = {EVENT_QUIET,
                          .order = {context->number, .serial = runtime->last_transfer}};
    context_drain(runtime, context);
    context->completed_serial = larger(context->completed_serial, quiet.order.serial);
    host_emit(runtime->host, &quiet);
}
