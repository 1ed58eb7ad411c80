/*
 * Hurrying an endless loop towards max-steps. `while 1 { barrier }` is not idle, so it does not
 * wait, and it would write gigabytes of trace before the limit ended it.
 *
 * An iteration is stalled if the loop's condition saw the same values as the time before. That does
 * not prove the loop endless, so it is not stopped; but its iterations come to cost many steps.
 */
#include "sim/scenario/interpreter.h"

enum {
    FREE_ITERATIONS = 1000,
    STEPS_PER_STALL = 200
};

bool loop_test(struct frame *frame, struct loop *loop)
{
    struct witnesses seen;
    seen.count = 0;
    frame->witnesses = &seen;
    bool holds = evaluate(frame, &loop->statement->value) != 0;
    frame->witnesses = NULL;

    uint64_t digest = 0;
    for (size_t i = 0; i < seen.count; i++)
        digest = mix_bits(digest + (uint64_t)seen.items[i].value) + (uint64_t)seen.items[i].index;
    bool stalled = digest == loop->condition_digest && seen.count < MAX_WITNESSES;
    loop->stalled_count = stalled ? loop->stalled_count + 1 : 0;
    loop->condition_digest = digest;
    return holds;
}

void loop_count_steps(struct frame *frame, const struct loop *loop)
{
    /* An iteration that only changes variables is quick, and leaves nothing in the trace. */
    bool is_costly =
        loop->stalled_count > FREE_ITERATIONS &&
        (frame->activity.has_printed || frame->activity.effects != loop->effects ||
         frame->activity.calls != loop->calls || thread_now_ns(frame->thread) != loop->time_ns);
    for (int steps = is_costly ? STEPS_PER_STALL : 1; steps > 0; steps--)
        thread_count_step(frame->thread);
}
