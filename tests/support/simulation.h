/*
 * Loading and running scenario text inside the test's own process, which is quick enough for
 * thousands of runs. What these functions return lasts until the next call of any of them.
 */
#ifndef TESTS_SUPPORT_SIMULATION_H
#define TESTS_SUPPORT_SIMULATION_H

#include "sim/scenario/scenario.h"
#include "tests/support/harness.h"

/* Each takes the text, and then any number of "KEY=VALUE". */
#define WITH_OVERRIDES(function, ...) function((const char *const[]){__VA_ARGS__, NULL})
#define LOAD(...) WITH_OVERRIDES(simulation_load, __VA_ARGS__)
#define LOAD_ERROR(...) WITH_OVERRIDES(simulation_load_error, __VA_ARGS__)
#define SIMULATE(...) WITH_OVERRIDES(simulation_run, __VA_ARGS__)

/* The test fails if the text does not load; or for the second, if it does. It is called t.scn. */
struct scenario *simulation_load(const char *const *words);
const char *simulation_load_error(const char *const *words);

struct simulation {
    const struct run_result *result;
    const char *output;  /* each line ends with a newline */
    const char *finding; /* the first, as "KIND on PE P, line L: MESSAGE"; or "" */
    const char *wrong;   /* the first `expect x@P ...` that does not hold; or "" */
};

struct simulation simulation_run(const char *const *words);

/* No finding, and final memory as the text expects. */
#define assert_clean(run)                         \
    do {                                          \
        struct simulation checked = (run);        \
        assert_string_equal(checked.finding, ""); \
        assert_string_equal(checked.wrong, "");   \
    } while (0)

#endif
