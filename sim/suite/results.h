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
};

/* "ring.scn", or "ring.scn [protocol=hardened]" */
void test_case_add_name(struct text *text, const struct test_case *test);

/* One result of TAP version 13, counted from 1. */
void results_add_tap(struct text *tap, const struct test_case *test, size_t number);
/* A whole JUnit XML document. */
void results_add_junit(struct text *xml, const struct test_case *tests, size_t count);

#define GRADE_HEADER "submission,result,passed,failed,reason\n"
/* One CSV row for all the cases of a submission. Returns whether it passed. */
bool results_add_grade(struct text *csv, const struct test_case *tests, size_t count);

#endif
