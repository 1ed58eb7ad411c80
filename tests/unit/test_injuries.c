/* Traces whose values no run could have written, of the kinds that fuzzing has found. */
#include "tests/support/harness.h"

#include <sqlite3.h>

static void injure(const char *path, const char *sql)
{
    sqlite3 *database;
    assert_int_equal(sqlite3_open(path, &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

static void a_call_that_starts_before_time_has_no_duration(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO("heap x; pe 0 { get v = x@1 }"), 0);
    assert_status(SHELL("cp test.db injured.db"), 0);
    injure("injured.db", "UPDATE ops SET start_ns = -9223372036854775808 WHERE kind = 'get'");
    struct ran ran = PGASIM("diff", "test.db", "injured.db");
    assert_status(ran, 1);
    assert_contains(ran.out, "taking 2000 ns");
    assert_lacks(ran.out, "taking -");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(a_call_that_starts_before_time_has_no_duration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
