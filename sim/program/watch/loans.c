/*
 * Local variables that non-blocking calls are using. When their function returns, the stack is used
 * for other things, the simulator's own frames among them.
 */
#include "model/shmem/shmem.h"
#include "sim/program/watch/watch.h"

static bool is_outstanding(const struct strand *strand, const struct loan *loan)
{
    const struct context *context = &strand->thread->runtime->default_context;
    while (context && context->number != loan->context)
        context = context->next;
    return context && context->completed_serial < loan->serial &&
           rma_completed_with(strand->thread->runtime, context, loan->peer) < loan->serial;
}

void loans_add(struct strand *strand, const struct transfer *transfer)
{
    struct loans *loans = &strand->loans;
    const uint8_t *bytes = transfer->local.bytes;
    if (!transfer->nonblocking || (uintptr_t)bytes < STACK_END ||
        (uintptr_t)bytes >= (uintptr_t)strand->stack_top)
        return;
    while (loans->list.count > 0 &&
           !is_outstanding(strand, &loans->list.items[loans->list.count - 1]))
        loans->list.count--;
    if (loans->list.count == 0 || (uintptr_t)bytes < loans->lowest)
        loans->lowest = (uintptr_t)bytes;
    *ARRAY_PUSH(loans->list) = (struct loan){.bytes = bytes,
                                             .size_bytes = transfer->size_bytes,
                                             .serial = transfer->serial,
                                             .context = transfer->context->number,
                                             .peer = transfer->peer,
                                             .site = strand->thread->site,
                                             .is_fetch = transfer->kind != TRANSFER_PUT};
    loans->floor = 0;
}

/* It counts as a store, as free does. Bytes that are yet to arrive could do any harm at all. */
static void end_loan(struct strand *strand, const struct loan *loan)
{
    thread_accessed(strand->thread, guest_address_of(strand->guest, loan->bytes), loan->size_bytes,
                    ACCESS_STORE);
    if (!loan->is_fetch)
        return;
    host_fail(strand->thread->host, FINDING_USE_AFTER_FREE,
              "the function returns, but the non-blocking call at %s may still write to one of its "
              "variables" CURE("\nAdd `shmem_quiet` before the return."),
              native_site_words(strand->guest->native, loan->site).text);
}

static void end_loans_below(struct strand *strand, uintptr_t end)
{
    struct loans *loans = &strand->loans;
    size_t kept = 0;
    for (size_t i = 0; i < loans->list.count; i++) {
        struct loan loan = loans->list.items[i];
        if ((uintptr_t)loan.bytes >= end)
            loans->list.items[kept++] = loan;
        else if (is_outstanding(strand, &loan))
            end_loan(strand, &loan);
    }
    loans->list.count = kept;
    loans->lowest = end;
}

void loans_end_frame(const void *pc)
{
    struct strand *strand = strand_enter(pc);
    struct loans *loans = &strand->loans;
    struct stack_frame frames[2];
    bool has_caller = stack_find_frames(strand->guest, frames, 2) == 2;
    loans->floor = (uintptr_t)(has_caller ? frames[1].stack_pointer : strand->stack_top);
    if (loans->lowest < loans->floor)
        end_loans_below(strand, loans->floor);
    strand_leave(strand);
}
