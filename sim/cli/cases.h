/* Running the cases of one scenario file for `pgasim test`. */
#ifndef SIM_CLI_CASES_H
#define SIM_CLI_CASES_H

#include "sim/core/allowance.h"
#include "sim/suite/coverage.h"
#include "sim/suite/results.h"

/* For one who follows a file's cases as they are judged. */
struct case_watcher {
    void (*before_run)(struct case_watcher *watcher);
    /* The case's searches are still to come, and it may change how they are made. */
    void (*after_run)(struct case_watcher *watcher, struct scenario *scenario,
                      const struct test_case *test, const struct run_result *result,
                      struct explore_options *search);
    /* The scenario is NULL if it could not be loaded. */
    void (*after_case)(struct case_watcher *watcher, const struct scenario *scenario,
                       size_t variant, const struct test_case *test);
};

struct suite {
    struct string_list overrides;
    struct string_list conditions; /* "KEY=VALUE": the settings that a case must have, to run */
    const char *key_path;          /* or NULL */
    enum engine_kind engine;
    uint64_t max_schedules;
    bool update;

    /* For grading, and otherwise NULL; see struct load_options. */
    const struct handed_in *handed_in;
    const struct text *input;
    struct text *messages;
    struct case_watcher *watcher;

    struct allowances allowances;
    struct coverage coverage;
    ARRAY(struct test_case) cases;
    size_t updated_files;
    struct text built; /* the C program of the file at hand, which no variant can change */
};

/* False, with a problem, unless this is a known setting with a value that it can have. */
bool suite_check_setting(const char *assignment, struct problem *problem);

/* Appends the file's cases. A file that cannot be read is one case that failed. `text` is its
 * content, or NULL to read that. */
void suite_run_file(struct suite *suite, const char *path, const char *text);
/* One case of the file at hand, as it would be judged. */
struct scenario *suite_load(struct suite *suite, const char *path, size_t variant,
                            struct problem *problem);
/* After a watched file, whose program is kept until then. */
void suite_forget_cases(struct suite *suite);
void suite_free(struct suite *suite);

#endif
