/* What `explain` says, checked against times and addresses that follow from the settings. */
#include "model/arithmetic.h"
#include "tests/support/harness.h"

#include <inttypes.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

/* The page as one line, so that a phrase is found wherever it was wrapped. */
static const char *flattened(struct ran ran)
{
    assert_status(ran, 0);
    char *copy = strdup(ran.out), *end = copy;
    for (const char *letter = ran.out; *letter; letter++)
        if (!strchr(" \n", *letter) || (end > copy && end[-1] != ' '))
            *end++ = *letter == '\n' ? ' ' : *letter;
    *end = '\0';
    const char *kept = formatted("%s", copy);
    free(copy);
    return kept;
}

#define EXPLAIN(...) flattened(PGASIM("explain", "test.db", __VA_ARGS__))
#define STORY() flattened(PGASIM("explain", "test.db"))
/* The first argument is the lesson's name, and any others are options. */
#define RUN_LESSON(...) run_lesson((const char *const[4]){__VA_ARGS__})

static struct ran run_lesson(const char *const *words)
{
    const char *path = source_path(formatted("scenarios/lessons/%s.scn", words[0]));
    return PGASIM("run", path, "-o", "test.db", words[1], words[2]);
}

static const char *explain_first(const char *kind)
{
    return EXPLAIN("--op", query_text("test.db", formatted("SELECT min(id) FROM ops"
                                                           " WHERE kind = '%s'",
                                                           kind)));
}

static void tells_the_exchange_in_order(void **state)
{
    (void)state;
    RUN_LESSON("first-key");
    const char *story = STORY();
    const char *const phrases[] = {
        "no PE has a key to another yet",
        "Note: PE 0 has no key",
        "calls get data[0]@1",
        "a miss",
        "RKEY_REQ of 13 bytes: type 0xa1, segment 0",
        "RKEY_RESP of 68 bytes",
        "va_base 0xff000000, len 25",
        "unpacks the key to PE 1's heap",
        "translates the address",
        "returns 101 after 4.000 us: 2.000 us waiting for the key and 2.000 us on the wire",
        "a hit",
        "returns 101 after 2.000 us",
        "prints: PE 0 read 101",
        "Shut-down",
        "1 hit, 1 miss"};
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        assert_contains(story, phrases[i]);
        story = strstr(story, phrases[i]);
    }
    assert_contains(RUN_LESSON("first-key", "--explain").out, "RKEY_REQ");
}

/* Releasing a lock completes the holder's puts, so only the release can be late. */
static void does_not_call_a_released_locks_data_late(void **state)
{
    (void)state;
    write_file("test.scn",
               "pes 3\nheap guard\nheap x\nall { lock guard; put x@0 = me; unlock guard }\n");
    assert_status(PGASIM("run", "test.scn"), 0);
    const char *story = EXPLAIN(
        "--op",
        query_text("test.db",
                   "SELECT min(o.id) FROM ops o JOIN messages m ON m.op = o.id"
                   " WHERE o.kind = 'unlock' AND m.kind != 'ack' AND m.handled_seq > o.end_seq"));
    assert_contains(story, "Its write to the lock itself is still on its way.");
    assert_lacks(story, "has not landed");
}

static void shows_the_address_arithmetic(void **state)
{
    (void)state;
    RUN_SCENARIO("layout random\nheap x[4]\npe 0 { put x[3]@1 = 5 }");
    int64_t own = query_integer("test.db", "SELECT base FROM segments WHERE pe + segment = 0");
    int64_t peer =
        query_integer("test.db", "SELECT base FROM segments WHERE pe = 1 AND segment = 0");
    int64_t offset =
        query_integer("test.db", "SELECT offset + 3 * 8 FROM objects WHERE name = 'x'");
    assert_contains(STORY(), formatted("0x%" PRIx64 " - 0x%" PRIx64 " (its own base) + 0x%" PRIx64
                                       " (the key's base) = 0x%" PRIx64,
                                       own + offset, own, peer, peer + offset));
    assert_lacks(STORY(), "wrong");
    RUN_SCENARIO("transport vader\nsingle-copy xpmem\nheap x\npe 0 { atomic add x@1, 1; quiet; put "
                 "x@1 = 2 }");
    assert_lacks(STORY(), "wrong");
    RUN_SCENARIO("transport ikrit-ud\nexchange on-demand\nstatic x\npe 0 { put x@1 = 5 }");
    assert_contains(STORY(), "That is wrong: PE 1's base is");
}

static void blames_a_busy_target(void **state)
{
    (void)state;
    RUN_LESSON("busy-target");
    const char *story = explain_first("get");
    assert_contains(story, "took 13.000 us: waiting for the key 2.000 us"
                           " waiting for the target 9.000 us");
    assert_contains(story, "on the wire 2.000 us");
    assert_contains(story, "which is computing (line 9)");
    RUN_LESSON("busy-target", "--set", "progress=async");
    assert_contains(explain_first("get"), "waiting for the target 0.000 us");
    assert_contains(STORY(), "has asynchronous progress");

    /* The put lies at its target from 1 us to 10 us, and the quiet waits for it. */
    RUN_SCENARIO("transport portals4\nheap x\npe 1 { compute 10us }\npe 0 { put x@1 = 1; quiet }");
    assert_contains(explain_first("quiet"), "waiting for the target 9.000 us on the wire 2.000 us");
}

static void gives_causes(void **state)
{
    (void)state;
    RUN_LESSON("lost-reply");
    assert_contains(STORY(), "drops the RKEY_RESP from PE 1 to PE 0");
    assert_contains(STORY(), "Finding: deadlock");
    assert_contains(explain_first("get"), "never returned");
    RUN_LESSON("lost-reply", "--set", "protocol=hardened");
    assert_contains(STORY(), "asks again");
    RUN_LESSON("flow-control");
    assert_contains(STORY(), "no fragment is free");
    RUN_LESSON("shared-keys");
    assert_contains(STORY(), "attaches PE 1's heap");
    RUN_SCENARIO("exchange on-demand\nprotocol hardened\nheap x\n"
                 "pe 0 { parallel { thread { get a = x@1 }; thread { get b = x@1 } } }");
    assert_contains(STORY(), "share the request");
    RUN_LESSON("two-threads");
    assert_contains(STORY(), "overwrite the slot");
    assert_contains(STORY(), "held the key to PE 1's heap: it has gone into the wrong entry");
    RUN_LESSON("refusal");
    assert_contains(STORY(), "But that entry is all zero");
    RUN_SCENARIO("exchange on-demand\nfault duplicate rkey_req\nheap x\npe 0 { get v = x@1 }");
    assert_contains(STORY(), "duplicates the RKEY_REQ");
    assert_lacks(STORY(), "asks again");
    RUN_SCENARIO("fault crash pe 1 at 10us\nheap x\npe 0 { compute 20us; get v = x@1 }");
    assert_contains(STORY(), "will not arrive, because PE 1 crashes");
    RUN_SCENARIO("fault register pe 1\nheap x");
    assert_contains(STORY(), "PE 1's attempt to register a segment is made to fail");
}

static void calls_a_value_stale_only_if_it_is(void **state)
{
    (void)state;
    RUN_LESSON("ordering");
    assert_contains(STORY(), "It has overtaken PE 0's put data@1 = 42");
    assert_contains(STORY(), "gives a stale value");
    const char *program = "fault delay put by 5us\nheap x[2]\npe 0 { put x[0]@1 = 1; %s }";
    RUN_SCENARIO(formatted(program, "get v = x[0]@1"));
    assert_contains(STORY(), "It reads a stale value");
    RUN_SCENARIO(formatted(program, "get v = x[1]@1"));
    assert_lacks(STORY(), "stale");
    RUN_SCENARIO(formatted(program, "quiet; get v = x[0]@1"));
    assert_lacks(STORY(), "stale");
}

static int64_t sum_of_parts_ns(const char *page)
{
    int64_t sum_ns = 0;
    for (const char *line = strchr(page, '\n'); line[1] == ' '; line = strchr(line + 1, '\n')) {
        char *dot;
        sum_ns += 1000 * strtol(line + strcspn(line, "0123456789"), &dot, 10);
        sum_ns += strtol(dot + 1, NULL, 10);
    }
    return sum_ns;
}

static void parts_add_up_on_every_transport(void **state)
{
    (void)state;
    const char *const transports[] = {"ucx", "ikrit", "ikrit-ud", "vader", "portals4"};
    for (size_t i = 0; i < 5; i++) {
        assert_status(
            RUN_SCENARIO(formatted("transport %s\nprotocol %s\nexchange on-demand\njitter 700ns\n"
                                   "unpack-cost 30ns\nheap x[64KiB], l\nprivate b[64KiB]\n"
                                   "pe 1 { compute 7us }\n"
                                   "pe 0 { get b[0..8191] = x[0..8191]@1; put x@1 = 1; quiet }\n"
                                   "all { lock l; unlock l }",
                                   transports[i], i % 2 ? "hardened" : "classic")),
            0);
        assert_contains(EXPLAIN("--unfold", "--all"), "Summary");
        for (int op = 1; op <= query_integer("test.db", "SELECT max(id) FROM ops"); op++) {
            struct ran ran = PGASIM("explain", "test.db", "--op", formatted("%d", op));
            assert_status(ran, 0);
            const char *sql = formatted("SELECT end_ns - start_ns FROM ops WHERE id = %d", op);
            assert_int_equal(sum_of_parts_ns(ran.out), query_integer("test.db", sql));
        }
    }
}

static void shortens_a_long_run_but_keeps_its_finding(void **state)
{
    (void)state;
    RUN_SCENARIO("pes 8\nexchange on-demand\nheap x\n"
                 "all { for i in 1..100 { get v = x@((me + 1) % npes) } }\npe 5 { assert x == 1 }",
                 "--engine", "fibers");
    const char *story = STORY();
    assert_true(strlen(story) < 8000);
    assert_contains(story, "a miss");
    assert_contains(story, "a hit");
    assert_contains(story, "Finding: assert on PE 5");
    assert_contains(story, "792 hits, 8 misses");
    assert_true(strlen(EXPLAIN("--all")) > 100000);

    story = EXPLAIN("--pes", "3", "--from", "20us", "--to", "22us");
    assert_contains(story, "PE 3 calls get");
    assert_lacks(story, "PE 0");
    assert_lacks(story, "Start-up");
}

static void keeps_hostile_text_as_text(void **state)
{
    (void)state;
    RUN_SCENARIO("title \"\\x1b[2J %s\"\npe 0 { note \"\\\"\\\\ 鍵 \\xff\"; print \"%n\\x07\" }");
    const char *story = STORY();
    assert_contains(story, "\\x1b[2J %s");
    assert_contains(story, "Note: \"\\ 鍵 \\xff");
    assert_contains(story, "prints: %n\\x07");
}

static void alter_trace(const char *sql)
{
    sqlite3 *database;
    assert_int_equal(sqlite3_open("test.db", &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

static void survives_nonsense_in_a_trace(void **state)
{
    (void)state;
    const char *const columns[] = {
        "ops SET pe",         "ops SET start_ns",       "ops SET end_ns",
        "ops SET address",    "ops SET remote_address", "ops SET kind",
        "messages SET op",    "messages SET dst",       "messages SET handled_ns",
        "waits SET start_ns", "waits SET end_ns",       "keys SET segment",
        "stores SET offset",  "stores SET seq",         "segments SET base"};
    const char *const values[] = {"NULL", "9223372036854775807", "-9223372036854775807"};
    RUN_LESSON("first-key");
    SHELL("cp test.db whole.db");
    for (size_t i = 0; i < 3 * COUNT_OF(columns); i++) {
        SHELL("cp whole.db test.db");
        alter_trace(formatted("UPDATE %s = %s", columns[i / 3], values[i % 3]));
        int status = PGASIM("explain", "test.db").status;
        assert_true(status == 0 || status == 2);
        status = PGASIM("explain", "test.db", "--op", "5").status;
        assert_true(status == 0 || status == 2);
    }
}

static void tells_a_c_program(void **state)
{
    (void)state;
    write_file("test.c",
               "#include <shmem.h>\nint x[4];\ndouble d;\nint main(void)\n{\n    shmem_init();\n"
               "    if (shmem_my_pe() == 0)\n        shmem_int_p(&x[2], -7, 1);\n"
               "    shmem_double_p(&d, 2.5, shmem_my_pe());\n    shmem_finalize();\n}\n");
    assert_status(PGASIM("run", "test.c", "--set", "exchange=on-demand"), 0);
    assert_contains(STORY(), "x[2]@1 = -7 (shmem_int_p, line 8,");
    assert_contains(STORY(), "asks for the key to PE 1's static segment");
    assert_contains(STORY(), "On PE 1, x[2] is now -7.");
    assert_contains(STORY(), "d is now 2.5.");
}

static void says_that_a_run_was_interrupted(void **state)
{
    (void)state;
    RUN_LESSON("first-key");
    alter_trace("UPDATE run SET value = 'interrupted' WHERE key = 'status';"
                "UPDATE ops SET end_ns = NULL, end_seq = NULL WHERE kind = 'finalize'");
    assert_contains(STORY(), "The run was interrupted here");
    assert_contains(explain_first("finalize"), "never returned");
}

static void rejects_bad_requests(void **state)
{
    (void)state;
    RUN_LESSON("first-key");
    struct ran ran = PGASIM("explain", "test.db", "--op", "99");
    assert_status(ran, 2);
    assert_contains(ran.err, "has no op 99");
    assert_string_equal(ran.out, "");
    assert_status(PGASIM("explain", "test.db", "--op", "1", "--pes", "0"), 2);
    assert_status(PGASIM("explain", "test.db", "--pes", "7"), 2);
    assert_status(PGASIM("explain", source_path("Makefile")), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(tells_the_exchange_in_order),
        FOLDER_TEST(shows_the_address_arithmetic),
        FOLDER_TEST(blames_a_busy_target),
        FOLDER_TEST(gives_causes),
        FOLDER_TEST(calls_a_value_stale_only_if_it_is),
        FOLDER_TEST(parts_add_up_on_every_transport),
        FOLDER_TEST(shortens_a_long_run_but_keeps_its_finding),
        FOLDER_TEST(keeps_hostile_text_as_text),
        FOLDER_TEST(survives_nonsense_in_a_trace),
        FOLDER_TEST(does_not_call_a_released_locks_data_late),
        FOLDER_TEST(tells_a_c_program),
        FOLDER_TEST(says_that_a_run_was_interrupted),
        FOLDER_TEST(rejects_bad_requests),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
