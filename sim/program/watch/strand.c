/* Starting a strand, and crossing between the program's code and the simulator's. */
#include "sim/program/image/processor.h"
#include "sim/program/watch/lease.h"
#include "sim/program/watch/watch.h"

#include <errno.h>
#include <stdlib.h>

struct strand *running_strand;

struct strand *strand_create(struct guest *guest)
{
    struct strand *strand = alloc_zeroed(1, sizeof *strand);
    strand->guest = guest;
    strand->stack.chain = &guest->native->no_calls;
    strand->inside = true;
    strand->number = guest->strands.count;
    *ARRAY_PUSH(guest->strands) = strand;
    return strand;
}

void strand_begin(struct strand *strand, struct thread *thread)
{
    strand->thread = thread;
    thread->local = strand;
    running_strand = strand;
    guest_map_stack(strand);
    access_start(strand);
    strand_leave(strand);
}

void strand_destroy(struct strand *strand)
{
    block_names_forget(strand);
    free(strand->unnamed.items);
    free(strand->stack.calls.items);
    free(strand->loans.list.items);
    access_discard();
    poll_free(&strand->poll);
    free(strand->specifics.items);
    free(strand->crash.description);
    free(strand);
}

void strand_set_site(struct strand *strand, const void *pc)
{
    site_t site = guest_site_of(strand->guest, pc);
    if (!site)
        return;
    strand->thread->site = site;
    strand->thread->calls = &strand->stack.chain->chain;
}

void strand_step_in(struct strand *strand)
{
    strand->inside = true;
    leases_end();
    strand->saved_errno = errno;
    strand->poll.counted_calls += processor_counted_calls;
    processor_counted_calls = 0;
}

struct strand *strand_enter(const void *pc)
{
    struct strand *strand = running_strand;
    strand_step_in(strand);
    access_flush(strand);
    strand_set_site(strand, pc);
    return strand;
}

void strand_leave(struct strand *strand)
{
    running_strand = strand;
    access_refresh(strand);
    errno = strand->saved_errno;
    strand->inside = false;
}
