/*
 * Reading a part of a long trace without scanning the rest. The big tables have no index but their
 * id, and need none: ids rise with time, so a binary search finds any moment.
 */
#ifndef TRACES_WINDOW_H
#define TRACES_WINDOW_H

#include "traces/reader.h"

/* Both ends are included. */
struct window {
    int64_t from_ns, to_ns;
};

/*
 * Makes the views window_ops, window_messages, window_waits, window_keys, window_transitions,
 * window_stores, window_marks, window_faults, window_notes, window_output, window_observations and
 * window_findings. Each has the rows of its table that touch the window: a call, message or wait
 * does so from its start until it ended or was handled. One that never did touches every later
 * window, but a lost message only the moment of its sending. No rows may be open meanwhile.
 */
void trace_set_window(struct trace *trace, struct window window);

/*
 * From a call's start until it had returned and its last message was handled. So after
 * trace_set_window, `FROM window_keys WHERE op = ?` and the like find all that it caused. False if
 * there is no such call.
 */
bool trace_window_of_op(struct trace *trace, int64_t op, struct window *window);

/* The first id in one of the tables above that starts at or after a time; or the last id + 1. */
int64_t trace_first_id_from(struct trace *trace, const char *table, int64_t time_ns);

#endif
