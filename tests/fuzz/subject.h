/* Small runs and their traces, for the targets that use the whole simulator. */
#ifndef TESTS_FUZZ_SUBJECT_H
#define TESTS_FUZZ_SUBJECT_H

#include "sim/cli/recording.h"
#include "sim/scenario/scenario.h"
#include "tests/fuzz/fuzz.h"

/* Loads scenario text under limits that keep each run to milliseconds. NULL with a problem. */
struct scenario *subject_load(const char *text, size_t size_bytes, size_t variant,
                              struct problem *problem);

/* Between them, these scenarios have every kind of action and fill every table of a trace. */
enum {
    SAMPLE_COUNT = 6
};
struct scenario *subject_sample(size_t number);

/* Shows a trace in the way with this number: a view, as DOT or text, or its story. */
enum {
    SHOWING_COUNT = 14
};
struct view_options;
void subject_show(struct trace *trace, unsigned showing, const struct view_options *options);

/* A recording catches Ctrl-C. This gives it back to the fuzzer. */
void subject_release_signals(void);

#endif
