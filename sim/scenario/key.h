/* What must be known of a teacher's key before any submission is loaded under it. */
#ifndef SIM_SCENARIO_KEY_H
#define SIM_SCENARIO_KEY_H

#include "traces/support/alloc.h"
#include "traces/support/problem.h"

#include <stdint.h>

struct script;

/* What one case is worth: the key as written, or a variant. */
struct key_case {
    const char *label; /* NULL for the first */
    uint64_t weight;
    bool has_search;
};

struct grading_key {
    const char *path;
    bool runs_c, has_blocks; /* if neither, submissions may be of either kind */
    bool names_submitted;    /* it has a `submit` line */
    ARRAY(const char *)
    submitted, own; /* the paths of the sources that a student replaces, and the rest */
    uint64_t time_limit_ns, memory_limit_bytes; /* 0 if it has no such line */
    ARRAY(struct key_case) cases;
    uint64_t weight;       /* of them all */
    struct script *script; /* owns the strings */
};

/* Also checks that its own files are there. The key must be freed either way. */
bool key_read(struct grading_key *key, const char *path, struct problem *problem);
void key_free(struct grading_key *key);

/* Whether a source on a `program` line is the student's: `submit` names it, or else it is first. */
bool key_is_submitted(const struct script *script, const char *word);

#endif
