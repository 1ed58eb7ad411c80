/* The views other than the timeline, the Perfetto export, and the viz command itself. */
#include "model/arithmetic.h"
#include "tests/support/pictures.h"

#include <inttypes.h>

static const char *const views[] = {"timeline", "states", "memory", "traffic", "waits"};
enum {
    VIEW_COUNT = COUNT_OF(views)
};

static const char one_get[] = "exchange on-demand\nlayout random\nheap pad[3]\nheap data[4]\n"
                              "pe 0 { get v = data[2]@1; get v = data[2]@1 }\n";

static void states_mark_what_the_run_took(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO(one_get), 0);
    int64_t rules = query_integer("test.db", "SELECT count(*) FROM rules");
    int64_t taken = query_integer("test.db", "SELECT count(*) FROM (SELECT DISTINCT machine,"
                                             " from_state, event FROM transitions)");
    assert_contains(VIZ("--view", "states"),
                    formatted("took %" PRId64 " of %" PRId64 " transitions", taken, rules));
    const char *svg = VIZ_FILE("a.svg", "--view", "states");
    assert_int_equal(
        count_occurrences(svg, "id=\"rule&#45;"),
        query_integer("test.db", "SELECT count(*) FROM rules WHERE from_state <> to_state"));
    assert_int_equal(count_occurrences(svg, " ×"), taken);
    assert_contains(svg, "id=\"state&#45;cache&#45;cached\" class=\"node taken\"");
    assert_contains(svg, "id=\"state&#45;cache&#45;poisoned\" class=\"node untaken\"");
    assert_lacks(VIZ("--view", "states", "--machine", "cache"), "responder");
}

static const char *base_plus(int pe, const char *offset)
{
    return query_text("test.db", formatted("SELECT printf('0x%%x', base + %s) FROM segments"
                                           " WHERE pe = %d AND segment = 0",
                                           offset, pe));
}

static void memory_translates_an_address(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO(one_get), 0);
    const char *offset = "(SELECT offset FROM objects WHERE name = 'data') + 2 * 8";
    const char *text = VIZ("--view", "memory");
    assert_contains(text, formatted("%s  data[2] on PE 0", base_plus(0, offset)));
    assert_contains(text, formatted("%s  base of PE 1's heap segment", base_plus(1, "0")));
    assert_contains(text, formatted("%s  remote address", base_plus(1, offset)));
    const char *last = query_text("test.db", "SELECT max(id) FROM ops WHERE kind = 'get'");
    assert_contains(VIZ("--view", "memory", "--op", last), formatted("(op %s,", last));

    assert_status(RUN_SCENARIO(one_get, "--set", "transport=ikrit-ud"), 1);
    assert_contains(VIZ("--view", "memory"),
                    formatted("starts at %s, so this address misses", base_plus(1, "0")));
    assert_status(RUN_SCENARIO(one_get, "--set", "transport=ikrit", "--set", "nodes=1"), 0);
    assert_contains(VIZ("--view", "memory"), "where PE 0 attached PE 1's heap");
}

static void traffic_counts_each_direction(void **state)
{
    (void)state;
    const char *fan = "heap x[1024]\nall { if me > 0 { put x[me]@0 = 1 } }\n";
    assert_status(RUN_SCENARIO(fan, "--pes", "3"), 0);
    assert_contains(VIZ("--view", "traffic", "--kinds", "put"), "      0   .   1   1\n"
                                                                "      1   1   .   .\n"
                                                                "      2   1   .   .\n");

    assert_status(RUN_SCENARIO(fan, "--pes", "256", "--set", "exchange=on-demand"), 0);
    const char *text = VIZ("--view", "traffic");
    assert_contains(text, "A row or column is 16 PEs");
    assert_contains(text, "put: 255 (");
    assert_contains(text, "key exchange: 510 (");
    VIZ("--view", "traffic", "-o", "a.dot");
    assert_in_range(assert_labels_apart("a.dot"), 20, 100);
}

static void waits_mark_the_cycle(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO("pes 3\nheap a\nheap b\nheap never\n"
                               "pe 0 { lock a; compute 50us; lock b }\n"
                               "pe 1 { lock b; compute 50us; lock a }\n"
                               "pe 2 { wait never == 1 }\n"),
                  1);
    const char *text = VIZ("--view", "waits");
    assert_contains(text, "cycle: PE 0 -> PE 1 -> PE 0");
    assert_contains(text, "-> any PE: value\n");
    const char *svg = VIZ_FILE("a.svg", "--view", "waits");
    assert_int_equal(count_occurrences(svg, "class=\"edge cycle\""), 2);
    assert_int_equal(count_occurrences(svg, "class=\"node cycle\""), 2);

    /* One round trip for the key, and one for each get. */
    assert_status(RUN_SCENARIO(one_get), 0);
    text = VIZ("--view", "waits");
    assert_contains(text, "Nothing hung");
    assert_contains(text, "-> PE 1: key 2.000 us, reply 4.000 us");
}

static int64_t count_events(const char *condition)
{
    return query_integer(
        "test.db", formatted("SELECT count(*) FROM json_each(CAST(x'%s' AS TEXT), '$.traceEvents')"
                             " WHERE %s",
                             SHELL("od -An -v -tx1 a.json | tr -d ' \\n'").out, condition));
}

static void perfetto_pairs_every_flow(void **state)
{
    (void)state;
    assert_status(
        RUN_SCENARIO(formatted("protocol hardened\nfault drop rkey_req nth 1\n%s", one_get)), 0);
    VIZ("-o", "a.json");
    int64_t delivered = query_integer("test.db", "SELECT count(delivered_ns) FROM messages");
    assert_int_equal(count_events("value ->> 'ph' = 's'"), delivered);
    assert_int_equal(count_events("value ->> 'ph' = 'f' AND value ->> 'bp' = 'e'"), delivered);
    assert_int_equal(count_events("value ->> 'name' = 'never arrives: rkey_req'"), 1);
    assert_int_equal(count_events("value ->> 'cat' = 'op' AND value ->> 'ph' = 'X'"),
                     query_integer("test.db", "SELECT count(*) FROM ops"));
    assert_int_equal(count_events("value ->> 'name' = 'get' AND value ->> 'dur' = 2.0"), 1);
}

static void hostile_text_stays_text(void **state)
{
    (void)state;
    const char *written = "\\\"\\\\N &lt; &x; </script> ключ\\x01\\xff\\\\";
    const char *shown = "\"\\N &lt; &x; </script> ключ\\x01\\xff\\";
    assert_status(RUN_SCENARIO(formatted("title \"%s\"\npe 0 { note \"%s\"; print \"%s\" }\n",
                                         written, written, written)),
                  0);
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        assert_contains(VIZ("--view", views[i]), shown);
        assert_contains(svg_shown_text(VIZ_FILE("a.svg", "--view", views[i])), shown);
    }
    assert_int_equal(count_occurrences(VIZ(), shown), 3);
    VIZ("-o", "a.json");
    assert_int_equal(count_events("value ->> 'name' GLOB '\"\\N &lt; &x; </script> ключ*'"), 2);

    const char *endless = formatted("%04000d", 0);
    assert_status(RUN_SCENARIO(formatted("pe 0 { print \"%s\", \"%s\", \"%s\", \"%s\", \"%s\" }\n",
                                         endless, endless, endless, endless, endless)),
                  0);
    assert_contains(svg_shown_text(VIZ_FILE("a.svg")), "prints");
}

static void every_view_draws_every_size_of_run(void **state)
{
    (void)state;
    const char *const sizes[] = {"1", "5", "40"};
    for (size_t size = 0; size < 3; size++) {
        assert_status(RUN_SCENARIO("heap x\nstatic y\nprivate z\n"
                                   "all { put x@((me + 1) % npes) = 1; barrier }\n",
                                   "--pes", sizes[size]),
                      0);
        for (size_t i = 0; i < VIEW_COUNT; i++) {
            VIZ("--view", views[i], "-o", "a.dot");
            assert_true(assert_labels_apart("a.dot") > 0);
        }
    }
}

static void the_ending_chooses_the_format(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO(one_get), 0);
    assert_memory_equal(VIZ_FILE("./-a \"b\".PNG"), "\x89PNG", 4);
    assert_memory_equal(VIZ_FILE("a.pdf"), "%PDF", 4);
    assert_string_equal(VIZ_FILE("a.txt"), VIZ());

    assert_status(SHELL("PATH=/nowhere \"$0\" viz test.db -o a.dot"), 0);
    struct ran ran = SHELL("PATH=/nowhere \"$0\" viz test.db -o a.svg");
    assert_status(ran, 3);
    assert_contains(ran.err, "install Graphviz");
    assert_false(file_exists("a.svg"));
}

static void bad_options_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"-o a.gif", "cannot tell a format"},
        {"--pes 2", "has PEs 0..1"},
        {"--pes 1..0", "rising ranges"},
        {"--pes 0,", "rising ranges"},
        {"--kinds barier", "did you mean 'barrier'"},
        {"--from 5", "unit"},
        {"--from 2us --to 1us", "lies after"},
        {"--op 3", "--view memory"},
        {"--view memory --op 1", "no address to translate"},
        {"--view memory --op 99", "does not exist"},
        {"--view states --machine x", "cache"},
        {"--view waits -o a.json", "no .json form"},
    };
    assert_status(RUN_SCENARIO(one_get), 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct ran ran = SHELL(formatted("\"$0\" viz test.db %s", cases[i][0]));
        assert_status(ran, 2);
        assert_contains(ran.err, cases[i][1]);
        assert_string_equal(ran.out, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(states_mark_what_the_run_took),
        FOLDER_TEST(memory_translates_an_address),
        FOLDER_TEST(traffic_counts_each_direction),
        FOLDER_TEST(waits_mark_the_cycle),
        FOLDER_TEST(perfetto_pairs_every_flow),
        FOLDER_TEST(hostile_text_stays_text),
        FOLDER_TEST(every_view_draws_every_size_of_run),
        FOLDER_TEST(the_ending_chooses_the_format),
        FOLDER_TEST(bad_options_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
