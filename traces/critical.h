/*
 * The critical path: the one chain of work and messages, each waiting for the one before, that
 * leads from the start of a run to its end. Its steps cover the run's time exactly once. Where two
 * chains take equally long, it is the one that the simulator ran last.
 */
#ifndef TRACES_CRITICAL_H
#define TRACES_CRITICAL_H

#include "traces/kinds.h"
#include "traces/support/text.h"

enum path_cause {
    PATH_WAIT,        /* a thread works, or waits for nothing that the trace shows: a timer */
    PATH_BUSY_TARGET, /* it computes, while a message of the path lies unhandled at its PE */
    PATH_SENDING,     /* it pays for sending, or stays until its data has left */
    PATH_MESSAGE,     /* from its sending until it has arrived */
    PATH_IDLE         /* time passed with no row to say why, as it may in a replay */
};

struct path_step {
    int64_t start_ns, end_ns;
    enum path_cause cause;
    unsigned kind;          /* a wait_reason, or a message_kind */
    int pe, end_pe;         /* they differ only for a message */
    int64_t op, line, file; /* -1 where there is none */
    enum call_kind call;    /* of the op; or CALL_KIND_COUNT */
};

typedef struct critical_path {
    struct path_step *items;
    size_t count, capacity;
} path_steps;

/* In the order of time. It is found once, and lasts as long as the trace. */
const path_steps *critical_path_of(struct trace *trace);
/* "compute", "busy target", "put message", ... */
struct phrase critical_path_cause(const struct path_step *step);

/* Lets the trace's SQL read the steps as a table, `critical_path`. Offering it twice is harmless.
 */
void critical_path_offer(struct trace *trace);

/* The path by source line and cause, the costliest first. */
#define SQL_CRITICAL_PATH                                                            \
    "SELECT path AS file, p.line, ops.kind AS call, cause, count(*) AS steps,\n"     \
    "  sum(ns) AS ns, round(100.0 * sum(ns) / sum(sum(ns)) OVER (), 1) AS percent\n" \
    "FROM critical_path p LEFT JOIN ops ON ops.id = op\n"                            \
    "  LEFT JOIN sources ON sources.id = p.file\n"                                   \
    "GROUP BY p.file, p.line, call, cause ORDER BY ns DESC, p.file, p.line, call, cause"

enum path_column {
    PATH_COLUMN_FILE,
    PATH_COLUMN_LINE,
    PATH_COLUMN_CALL,
    PATH_COLUMN_CAUSE,
    PATH_COLUMN_STEPS,
    PATH_COLUMN_NS,
    PATH_COLUMN_PERCENT
};

#endif
