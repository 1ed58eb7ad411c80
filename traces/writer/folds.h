/*
 * After an allgather each PE unpacks, caches and frees the same keys in much the same order, so
 * `keys` and `transitions` have PEs squared rows. A large job's trace keeps each distinct row once,
 * as a pattern, and a run for each stretch of patterns that a PE goes through in one instant of one
 * call. The table's name is then that of a view, which gives the same rows in the same order.
 */
#ifndef TRACES_WRITER_FOLDS_H
#define TRACES_WRITER_FOLDS_H

#include "model/config.h"
#include "traces/writer/sink.h"

enum {
    MOST_PATTERN_CELLS = 8
};

/* What a run's rows have in common. */
struct occasion {
    int64_t time_ns, op, pe;
};

struct row_fold;

/* Whether the job is large enough. */
bool folds_are_worthwhile(const struct config *config);

/* For TABLE_KEYS or TABLE_TRANSITIONS. Only names and numbers may be in its rows. */
struct row_fold *fold_open(struct sink *sink, enum trace_table table);
/* `cells` are the row's other columns, in their order. */
void fold_add(struct row_fold *fold, struct occasion occasion, const struct cell *cells,
              size_t count, int64_t seq);
/* It may be NULL. */
void fold_finish(struct row_fold *fold);

#endif
