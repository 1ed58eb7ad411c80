/*
 * Local variables that non-blocking calls or OpenMP tasks are using. When their function returns,
 * the stack is used for other things, the simulator's own frames among them.
 */
#include "model/shmem/shmem.h"
#include "sim/program/watch/watch.h"

static bool is_outstanding(const struct strand *strand, const struct loan *loan)
{
    if (loan->context == NONE)
        return table_find(&strand->guest->borrowers, loan->serial);
    const struct context *context = &strand->thread->runtime->default_context;
    while (context && context->number != loan->context)
        context = context->next;
    return context && context->completed_serial < loan->serial &&
           rma_completed_with(strand->thread->runtime, context, loan->peer) < loan->serial;
}

static void lend(struct strand *owner, struct loan loan)
{
    struct loans *loans = &owner->loans;
    while (loans->list.count > 0 &&
           !is_outstanding(owner, &loans->list.items[loans->list.count - 1]))
        loans->list.count--;
    if (loans->list.count == 0 || (uintptr_t)loan.bytes < loans->lowest)
        loans->lowest = (uintptr_t)loan.bytes;
    *ARRAY_PUSH(loans->list) = loan;
    loans->floor = 0;
}

void loans_add(struct strand *strand, const struct transfer *transfer)
{
    const uint8_t *bytes = transfer->local.bytes;
    if (!transfer->nonblocking || (uintptr_t)bytes < STACK_END ||
        (uintptr_t)bytes >= (uintptr_t)strand->stack_top)
        return;
    lend(strand, (struct loan){.bytes = bytes,
                               .size_bytes = transfer->size_bytes,
                               .serial = transfer->serial,
                               .context = transfer->context->number,
                               .peer = transfer->peer,
                               .site = strand->thread->site,
                               .is_fetch = transfer->kind != TRANSFER_PUT});
}

void loans_add_task(struct strand *strand, uint64_t name, const void *data, size_t size_bytes)
{
    struct guest *guest = strand->guest;
    for (size_t i = 0; i < size_bytes / sizeof(void *); i++) {
        const uint8_t *bytes = ((const uint8_t *const *)data)[i];
        struct strand *owner = guest_stack_owner(guest, bytes);
        if (!owner)
            continue;
        if (!table_find(&guest->borrowers, name))
            table_insert(strand->thread->host, &guest->borrowers, name, guest);
        lend(owner,
             (struct loan){bytes, .serial = name, .context = NONE, .site = strand->thread->site});
    }
}

void loans_end_task(struct strand *strand, uint64_t name)
{
    table_remove(&strand->guest->borrowers, name);
}

/* It counts as a store, as free does. Bytes that are yet to arrive could do any harm at all. */
static void end_loan(struct strand *strand, const struct loan *loan)
{
    if (loan->context == NONE)
        host_fail(
            strand->thread->host, FINDING_USE_AFTER_FREE,
            "the task made at %s has not finished, and has a pointer to a local variable whose "
            "life is over" CURE("\nAdd `#pragma omp taskwait` before that variable's block ends; "
                                "or a `taskgroup`, if another task made this one. If the task "
                                "never follows the pointer, do not give it one."),
            native_site_words(strand->guest->native, loan->site).text);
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
