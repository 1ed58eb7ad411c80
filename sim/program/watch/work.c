/*
 * Compute time. The hooks count the program's work, and it becomes virtual time just before the
 * thread does something that another could notice, or reads the clock.
 */
#include "sim/core/work.h"
#include "sim/program/watch/lease.h"
#include "sim/program/watch/watch.h"

enum {
    INSTANT_NS = 10
};

static uint64_t owed_ns(const struct access_state *state)
{
    if (state->work_per_us == 0)
        return 0;
    leases_end();
    return (state->blocks + state->words) * 1000 / state->work_per_us - state->paid_ns;
}

uint64_t work_instant_ns(const struct strand *strand)
{
    return strand->access.work_per_us > 0 ? INSTANT_NS : 1;
}

bool work_pay(struct strand *strand)
{
    uint64_t duration_ns = owed_ns(&strand->access);
    if (duration_ns == 0)
        return false;
    strand->access.paid_ns += duration_ns;
    access_flush(strand);
    thread_work(strand->thread, duration_ns);
    return true;
}

/* Stopping at each turn of `while (...) sink += i` would be slow, so it may lag by one latency. */
void work_catch_up(struct strand *strand, const void *pc, const void *pointer)
{
    if (owed_ns(&strand->access) <= strand->guest->native->settings->latency_ns ||
        (!strand->access.private_shared && !guest_mapping_of(strand->guest, pointer)))
        return;
    work_pay(strand_enter(pc));
    strand_leave(strand);
}
