/*
 * Telling a loop that polls from one that works. Loads take no time, so `while flag == 0 { }` would
 * spin for ever at one instant, and a search would never finish it.
 *
 * An iteration is idle if it had no effect and left the loop's control variables as it found them.
 * The next one can then differ only if memory that it read changes, so the thread waits for that.
 * A variable such as `tries` in `tries = tries + 1` controls nothing unless the loop also reads it
 * elsewhere.
 */
#include "sim/scenario/interpreter.h"

#include <string.h>

enum {
    MAX_READS = 4096,
    /* Idle iterations that take time are part of a timeline, so a timed run shows some. */
    IDLE_ITERATIONS_SHOWN = 1000,
    /* After so many at one instant, a loop that is not idle is still made to let time pass. */
    TIMELESS_ITERATIONS = 100000
};

void activity_free(struct frame *frame)
{
    struct activity *activity = &frame->activity;
    if (activity->reads)
        host_free(frame->thread->host, activity->reads,
                  activity->read_capacity * sizeof *activity->reads);
}

void activity_add_read(struct frame *frame, struct polled read)
{
    struct activity *activity = &frame->activity;
    if (activity->read_count == MAX_READS) {
        /* An iteration whose reads are forgotten must not pass for idle. */
        activity->read_count = 0;
        note_effect(frame);
    }
    if (activity->read_count == activity->read_capacity) {
        size_t capacity = activity->read_capacity > 0 ? activity->read_capacity * 2 : 4;
        activity->reads =
            host_enlarge(frame->thread->host, activity->reads,
                         activity->read_capacity * sizeof read, capacity * sizeof read);
        activity->read_capacity = capacity;
    }
    activity->reads[activity->read_count++] = read;
}

void loop_begin_iteration(struct frame *frame, struct loop *loop)
{
    struct activity *activity = &frame->activity;
    /* An enclosing loop needs what this one reads. */
    if (activity->loop_depth == 1)
        activity->read_count = 0;
    activity->get_pending = activity->has_printed = false;
    loop->first_read = activity->read_count;
    loop->effects = activity->effects;
    loop->calls = activity->calls;
    loop->time_ns = thread_now_ns(frame->thread);
    const struct statement *statement = loop->statement;
    for (size_t i = 0; i < statement->control_count; i++)
        frame->slots[statement->first_copy + i] = frame->slots[statement->controls[i]];
}

static bool was_idle(const struct frame *frame, const struct loop *loop)
{
    const struct statement *statement = loop->statement;
    for (size_t i = 0; i < statement->control_count; i++)
        if (frame->slots[statement->first_copy + i] != frame->slots[statement->controls[i]])
            return false;
    return frame->activity.effects == loop->effects;
}

/* What a busy loop wrote itself must not end its wait before it begins. */
static void refresh_own_reads(struct frame *frame, struct polled *reads, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct place place;
        if (reads[i].private_bytes)
            memcpy(&reads[i].value, reads[i].private_bytes, WORD_BYTES);
        else if (reads[i].pe == frame->thread->pe &&
                 host_locate(frame->thread->host, reads[i].address, WORD_BYTES, &place))
            memcpy(&reads[i].value, place.bytes, WORD_BYTES);
    }
}

void loop_end_iteration(struct frame *frame, struct loop *loop)
{
    struct activity *activity = &frame->activity;
    size_t first = loop->first_read <= activity->read_count ? loop->first_read : 0;
    size_t count = activity->read_count - first;
    if (count == 0)
        return;
    bool idle = was_idle(frame, loop);
    bool timeless = thread_now_ns(frame->thread) == loop->time_ns;
    unsigned flags = activity->calls != loop->calls ? POLL_PROGRESS : 0;
    loop->idle_count = idle ? loop->idle_count + 1 : 0;
    loop->timeless_count = timeless && !idle ? loop->timeless_count + 1 : 0;

    if (idle && timeless && activity->get_pending) {
        /* What the loop waits for may be there already, and needs only time to arrive. */
        thread_poll(frame->thread, NULL, 0, flags);
    } else if (idle) {
        if (timeless || loop->idle_count >= IDLE_ITERATIONS_SHOWN ||
            !thread_is_timed(frame->thread))
            thread_poll(frame->thread, activity->reads + first, count, flags | POLL_CERTAIN);
        /* This loop ends only after a change, so the iterations around it are not idle. */
        activity->read_count = first;
        note_effect(frame);
    } else if (loop->timeless_count == TIMELESS_ITERATIONS && !loop->statement->counted) {
        loop->timeless_count = 0;
        refresh_own_reads(frame, activity->reads + first, count);
        thread_poll(frame->thread, activity->reads + first, count, flags);
    }
}
