/*
 * All stretches in which time passes for a thread: its waits, and between them its time inside a
 * call. That has no row in a trace. It is what sending costs on a machine.
 */
#ifndef TRACES_STRETCHES_H
#define TRACES_STRETCHES_H

#include "traces/kinds.h"
#include "traces/support/alloc.h"

struct thread_stretch {
    int64_t seq, end_seq, start_ns, end_ns, op; /* -1 where the trace has NULL */
    int pe, thread, peer, line, file;
    enum wait_reason reason; /* WAIT_COST if it is sending */
    bool is_sending;
    bool is_edge; /* part of start-up or shut-down */
};

typedef ARRAY(struct thread_stretch) stretch_list;

/*
 * By PE, thread and seq. The caller frees the items. With `in_window`, they are right only within
 * the trace's window.
 */
stretch_list stretches_read(struct trace *trace, bool in_window);
/* How many come before a thread's event. */
size_t stretches_count_before(const stretch_list *list, int pe, int thread, int64_t seq);

/* In a replay, anything may be put off for no reason. */
bool trace_is_replay(struct trace *trace);

#endif
