/*
 * A run as a list of steps, each a sentence or two that says what happened and why. `explain`
 * prints them and the player steps through them.
 */
#ifndef VIZ_NARRATION_NARRATION_H
#define VIZ_NARRATION_NARRATION_H

#include "model/finding.h"
#include "viz/narration/chronicle.h"

#define STEP_TOPICS(X)                                 \
    X(TOPIC_PHASE, "phase") /* start-up, or the end */ \
    X(TOPIC_NOTE, "note")                              \
    X(TOPIC_OUTPUT, "output")                          \
    X(TOPIC_CALL, "call")                              \
    X(TOPIC_KEY, "key")                                \
    X(TOPIC_MESSAGE, "message")                        \
    X(TOPIC_MEMORY, "memory")                          \
    X(TOPIC_WAIT, "wait")                              \
    X(TOPIC_FAULT, "fault")                            \
    X(TOPIC_FINDING, "finding")

enum step_topic {
    STEP_TOPICS(AS_CONSTANT) TOPIC_COUNT
};
extern const char *const step_topic_names[TOPIC_COUNT];

/* Numbers that do not apply are -1. */
struct told_step {
    int64_t seq, time_ns;
    enum step_topic topic;
    int64_t pe, peer;
    int64_t op;
    int64_t thread;     /* of `pe`, if it is known to be the one that acts */
    int64_t line, file; /* of the statement that it goes back to */
    const char *noun;   /* with `id`, the row that it is about, as the timeline names it; or NULL */
    int64_t id;
    char *text; /* printable; a finding's has several lines */
};

struct narration {
    struct chronicle_scope scope;
    struct chronicle chronicle;
    ARRAY(struct told_step) steps;
};

/*
 * Reads the part of the trace that the options ask for: with `op`, just that call. False with a
 * problem. The narration must be freed either way.
 */
bool narration_load(struct narration *narration, struct trace *trace,
                    const struct view_options *options, size_t max_rows);
void narration_free(struct narration *narration);

/* Decides whether an event is told. The step has no text yet, and may turn out to need none. */
typedef bool step_filter(void *context, const struct narration *narration,
                         const struct told_step *step);

/* Makes the steps, in place of any that were there. `wanted` may be NULL. */
void narration_tell(struct narration *narration, step_filter *wanted, void *context);

/* Figures on the selected part of the run: look-ups, waiting, and the lines that took longest. */
void summarize_run(const struct narration *narration, struct text *out);
/* Figures on the narration's one call: its time, part by part. */
void summarize_call(const struct narration *narration, struct text *out);

#endif
