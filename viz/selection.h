/* The options of a view, checked against a trace and turned into conditions on its rows. */
#ifndef VIZ_SELECTION_H
#define VIZ_SELECTION_H

#include "traces/support/alloc.h"
#include "traces/window.h"
#include "viz/view.h"

typedef ARRAY(int) pe_list;

struct selection {
    struct trace *trace;
    int pe_count;
    pe_list pes;               /* those asked for, rising; none means all */
    ARRAY(const char *) kinds; /* likewise */
    struct window window;
    bool folds_start, folds_end; /* never the part in which the run went wrong */
    bool folds_collectives;      /* those that returned */
};

/* Also sets the trace's window. The selection lasts as long as the trace. False with a problem. */
bool selection_make(struct selection *selection, struct trace *trace,
                    const struct view_options *options);

bool selection_has_pe(const struct selection *selection, int64_t pe);

/* Whether the user named this kind. */
bool selection_names(const struct selection *selection, const char *kind);
/* Whether to show a row that is of a category, such as "message", and a kind, such as "ack". */
bool selection_has_kind(const struct selection *selection, const char *category, const char *kind);

/* These give an SQL condition: the column is one of the PEs, or any if there are none... */
const char *sql_among(struct trace *trace, const char *column, const pe_list *pes);
/* ...the column is a kind to show, as selection_has_kind judges... */
const char *sql_of_kind(const struct selection *selection, const char *column,
                        const char *category);
/* ...and the op that the column names is not folded away. */
const char *sql_unfolded(const struct selection *selection, const char *column);

/* Whether a row of `ops` is a collective call that has returned. */
#define SQL_IS_FOLDABLE_COLLECTIVE                                                             \
    "(end_seq IS NOT NULL AND kind IN ('barrier', 'sync', 'broadcast', 'collect', 'fcollect'," \
    " 'alltoall', 'reduce', 'malloc', 'realloc', 'free', 'team'))"

/* Whether the local copy `t`, a row of `marks`, reads from its peer. */
#define SQL_COPY_IS_INWARD "(SELECT kind LIKE '%get%' FROM ops WHERE id = t.op)"

/* The place of a PE in a rising list, or the list's count if it is not there. */
size_t pe_list_find(const pe_list *pes, int pe);
/* Keeps the list rising, with each PE once. */
void pe_list_insert(pe_list *pes, int pe);

#endif
