/*
 * One submission's grade. It is built up case by case, and can be packed at any time, so that what
 * is known of it outlives a process that is killed.
 */
#ifndef SIM_SUITE_GRADE_H
#define SIM_SUITE_GRADE_H

#include "sim/suite/results.h"
#include "sim/suite/roster.h"
#include "traces/platform/isolate.h"

/* The worst of a submission's cases counts. */
#define GRADE_RESULTS(X)                  \
    X(GRADE_PASS, "pass")                 \
    X(GRADE_INCONCLUSIVE, "inconclusive") \
    X(GRADE_FAIL, "fail")                 \
    X(GRADE_ERROR, "error")

enum grade_result {
    GRADE_RESULTS(AS_CONSTANT) GRADE_RESULT_COUNT
};

extern const char *const grade_result_names[GRADE_RESULT_COUNT];

/* What is under way. */
enum grade_stage {
    STAGE_BUILD,
    STAGE_RUN,
    STAGE_SEARCH,
    STAGE_DONE
};

struct grade_figures {
    enum grade_result result;
    enum grade_stage stage;
    uint64_t passed, failed;           /* expectations */
    uint64_t score, out_of, undecided; /* their weights */
    uint64_t weight_judged;
    bool has_run; /* the first case ran to its end, and took: */
    uint64_t time_ns, messages, message_bytes;
};

/* Starts as {0}, but for figures.out_of. */
struct grade {
    struct grade_figures figures;
    struct text reason; /* one line, for the worst result */
    struct text junit;  /* a testcase element for each case */
    struct text page;   /* the sections of its feedback */
};

/* Makes the result at least that bad. */
void grade_lower(struct grade *grade, enum grade_result result, const char *reason);
/* Lowers the result as a case asks, which need not be over. */
void grade_heed_case(struct grade *grade, const struct test_case *test);
/* For a case that is over, and is worth `weight`. */
void grade_add_case(struct grade *grade, const struct test_case *test, uint64_t weight);
/* For a process that did not return: settles what it had left to judge, and says why in `why`. */
void grade_cut_short(struct grade *grade, enum isolated_end end, const struct isolation *limits,
                     struct text *why);

/*
 * What an item's weight comes to, unless it has failed: nothing if the case's run has a finding. To
 * be quick or free of races is easy for a program that does nothing, so these count only beside
 * right results.
 */
uint64_t grade_points_of(const struct test_case *test, const struct verdict_item *item);

void grade_pack(const struct grade *grade, struct text *packed);
/* Leaves the grade alone if there is nothing whole to unpack. */
void grade_unpack(struct grade *grade, const struct text *packed);
void grade_free(struct grade *grade);

#define GRADE_HEADER                                                                        \
    "submission,result,passed,failed,reason,score,out_of,undecided,time_ns,messages,bytes," \
    "student\n"
void grade_add_row(struct text *csv, const struct submission *submission,
                   const struct grade *grade);

#endif
