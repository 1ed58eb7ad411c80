/* The results of a suite, and the formats in which other programs read them. */
#ifndef SIM_SUITE_RESULTS_H
#define SIM_SUITE_RESULTS_H

#include "sim/suite/verdict.h"

/* A case is a file as written, or one of its variants. */
struct test_case {
    const char *path;
    char *variant;      /* its settings, or NULL */
    enum status status; /* worse than STATUS_FAILED if the case could not be judged */
    struct verdict verdict;
    size_t error_offset; /* where its failures say why it could not */
};

/* "ring.scn", or "ring.scn [protocol=hardened]" */
void test_case_add_name(struct text *text, const struct test_case *test);

/* One result of TAP version 13, counted from 1. */
void results_add_tap(struct text *tap, const struct test_case *test, size_t number);
/* One testcase element of JUnit XML, and a whole document around some. */
void results_add_junit_case(struct text *xml, const struct test_case *test);
void results_add_junit(struct text *xml, const char *cases);

#endif
