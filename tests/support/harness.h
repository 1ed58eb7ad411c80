/*
 * Testing pgasim as a user would: in an empty folder, through the built program. Include this in
 * place of cmocka.h, and run tests from the top of the tree. Whatever these functions return lasts
 * until the test ends.
 */
#ifndef TESTS_SUPPORT_HARNESS_H
#define TESTS_SUPPORT_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* A test whose working directory is a new folder, which is removed afterwards. */
#define FOLDER_TEST(function) cmocka_unit_test_setup_teardown(function, folder_enter, folder_leave)
int folder_enter(void **state);
int folder_leave(void **state);

/* The absolute path of a file of the source tree, and of the program under test. */
const char *source_path(const char *relative);
const char *pgasim_path(void);

__attribute__((format(printf, 1, 2))) const char *formatted(const char *format, ...);
void write_file(const char *path, const char *text);
const char *read_file(const char *path);
bool file_exists(const char *path);

struct ran {
    int status;
    const char *out, *err;
};

/* PGASIM("run", "a.scn", "--json") */
#define PGASIM(...) PGASIM_WITH_INPUT(NULL, __VA_ARGS__)
#define PGASIM_WITH_INPUT(input, ...) \
    run_program(input, (const char *const[]){pgasim_path(), __VA_ARGS__, NULL})
/* A shell script, in which "$0" is the program. */
#define SHELL(script) \
    run_program(NULL, (const char *const[]){"sh", "-c", script, pgasim_path(), NULL})
/* For the start of such a script: `await COMMAND` repeats it until it succeeds, or gives up. */
#define AWAIT "await() { for i in $(seq 3000); do \"$@\" && return; sleep 0.02; done; }\n"
struct ran run_program(const char *input, const char *const *arguments);

/* Writes test.scn and runs it, with any further arguments. The trace is test.db. */
#define RUN_SCENARIO(text, ...) \
    (write_file("test.scn", text), PGASIM("run", "test.scn", ##__VA_ARGS__))

/* The first value that a query gives; -1 for NULL or no row. */
int64_t query_integer(const char *trace_path, const char *sql);
/* All of its rows, with "|" between values and a newline between rows. NULL is "". */
const char *query_text(const char *trace_path, const char *sql);

/* These show the whole text, or the program's output, when they fail. */
#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
#define assert_status(ran, expected) check_status(ran, expected, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);
void check_status(struct ran ran, int expected, const char *file, int line);

#endif
