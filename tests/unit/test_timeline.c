/* The timeline of real runs, as text and as a picture. */
#include "model/arithmetic.h"
#include "tests/support/pictures.h"

#include "viz/canvas/dot.h"
#include "viz/timeline/items.h"
#include "viz/timeline/parts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char two_gets[] = "title \"Two gets\"\nexchange on-demand\nheap data[4]\n"
                               "all { data[2] = 100 + me; barrier }\n"
                               "pe 0 {\n note \"Cold.\"\n get a = data[2]@1\n"
                               " note \"Warm.\"\n get b = data[2]@1\n print \"read\", b\n}\n";

static const char ring[] = "pes 4\nexchange on-demand\nheap x\n"
                           "all { for i in 1..40 { put x@((me + 1) % npes) = i; quiet } }\n";

static void assert_in_order(const char *text, const char *const *parts)
{
    for (; *parts; parts++) {
        assert_contains(text, *parts);
        text = strstr(text, *parts) + strlen(*parts);
    }
}
#define ASSERT_IN_ORDER(text, ...) assert_in_order(text, (const char *const[]){__VA_ARGS__, NULL})

static void tells_the_key_exchange_in_order(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO(two_gets), 0);
    ASSERT_IN_ORDER(VIZ(), "Two gets", "start-up", "PE 1: data[2] = 101", "note: Cold.",
                    "PE 0: get data[2]@1 (line 7)", "cache miss: PE 1's heap key",
                    "sends RKEY_REQ to PE 1 (13 B, oob)", "RKEY_REQ arrives from PE 0",
                    "sends RKEY_RESP", "caches PE 1's heap key", "got 101 after 4.000 us",
                    "note: Warm.", "got 101 after 2.000 us", "prints \"read 101\"", "shut-down");
}

static void draws_only_what_happened(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO(two_gets), 0);
    const char *svg = VIZ_FILE("a.svg");
    const char *shown = svg_shown_text(svg);
    ASSERT_IN_ORDER(shown, "Two gets", "PE 0", "PE 1", "Cold.", "RKEY_REQ", "key exchange");
    assert_lacks(shown, "atomic");
    assert_lacks(shown, "fault");
    int64_t request = query_integer("test.db", "SELECT id FROM messages WHERE kind = 'rkey_req'");
    assert_int_equal(count_occurrences(svg, formatted("id=\"message&#45;%" PRId64 "\"", request)),
                     1);
}

static void folds_start_up_unless_it_matters(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO("heap x\npe 0 { put x@1 = 1 }\n"), 0);
    assert_lacks(VIZ(), "modex");
    ASSERT_IN_ORDER(VIZ("--unfold"), "init", "registers its heap key", "modex", "put x@1 = 1",
                    "withdraws its heap key");

    assert_status(RUN_SCENARIO("pes 2\n"), 0);
    assert_contains(VIZ(), "modex");

    assert_status(RUN_SCENARIO("fault register pe 1\nall { barrier }\n"), 1);
    ASSERT_IN_ORDER(VIZ(), "PE 1: init", "fault: registering fails", "register-failed at");
}

static void shows_a_busy_target_and_a_lost_message(void **state)
{
    (void)state;
    const char *scenario = "exchange on-demand\nheap x\npe 0 { get v = x@1 }\n"
                           "pe 1 { compute 9us }\n";
    assert_status(RUN_SCENARIO(scenario), 0);
    ASSERT_IN_ORDER(VIZ(), "computes for 9.000 us", "lies unhandled",
                    "handles RKEY_REQ, 8.000 us late");
    assert_contains(VIZ_FILE("a.dot"), "arrived, not yet handled");

    assert_status(RUN_SCENARIO(formatted("fault drop rkey_resp\n%s", scenario)), 1);
    ASSERT_IN_ORDER(VIZ(), "waits for PE 1's key for ever",
                    "sends RKEY_RESP to PE 0, which is lost", "fault: RKEY_RESP is dropped",
                    "deadlock at");
}

static void shows_what_each_transport_does(void **state)
{
    (void)state;
    const char *scenario = "heap x[40]\nprivate b[40]\n"
                           "pe 0 { for i in 0..19 { get_nbi b[i] = x[i]@1 }\n quiet }\n";
    assert_status(RUN_SCENARIO(scenario, "--set", "transport=ikrit", "--set", "nodes=1", "--set",
                               "exchange=on-demand"),
                  0);
    ASSERT_IN_ORDER(VIZ(), "attaches PE 1's heap", "*<====|  PE 0: copies 8 B directly");
    assert_status(RUN_SCENARIO(scenario, "--set", "transport=vader"), 0);
    ASSERT_IN_ORDER(VIZ(), "sets up a 4 KiB fast box to PE 1", "get by fast box");
    assert_status(
        RUN_SCENARIO(scenario, "--set", "transport=portals4", "--set", "max-outstanding=2"), 0);
    assert_contains(VIZ(), "stalls: no free slot");
}

static void shows_the_values_of_a_c_program_by_their_types(void **state)
{
    (void)state;
    write_file("test.c", "#include <shmem.h>\n"
                         "double d[4]; int i; unsigned u;\n"
                         "int main(void) {\n"
                         "  shmem_init();\n"
                         "  if (shmem_my_pe() == 0) {\n"
                         "    shmem_double_p(&d[2], 1.5, 1);\n"
                         "    shmem_uint_p(&u, 4000000000U, 1);\n"
                         "    shmem_int_p(&i, -3, 1);\n"
                         "    shmem_quiet();\n"
                         "    shmem_int_atomic_fetch_add(&i, 1, 1);\n"
                         "  }\n"
                         "  shmem_finalize();\n"
                         "}\n");
    assert_status(PGASIM("run", "test.c"), 0);
    ASSERT_IN_ORDER(VIZ(), "put d[2]@1 = 1.5", "put u@1 = 4000000000", "put i@1 = -3",
                    "PE 1: d[2] = 1.5", "atomic fetch_add i@1", "PE 1: i = -2", "got -3 after");
}

static void filters_by_pe_time_and_kind(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO(ring), 0);
    const char *text = VIZ("--pes", "1..2");
    assert_contains(text, "PE 2: put x@3 = 1");
    assert_contains(text, "others");
    assert_lacks(text, "PE 3: put x@0");

    /* Start-up takes 2 us, the key 2 us, and each round 2 us. */
    text = VIZ("--from", "10us", "--to", "13us");
    ASSERT_IN_ORDER(text, "10.000 us", "put x@1 = 4", "put x@1 = 5", "13.000 us");
    assert_lacks(text, "put x@1 = 3");
    assert_lacks(text, "put x@1 = 6");

    text = VIZ("--kinds", "key");
    assert_int_equal(count_occurrences(text, "sends RKEY_REQ"), 4);
    assert_lacks(text, "put");
    assert_contains(VIZ("--kinds", "state"), "requester: idle -> waiting");
    assert_contains(VIZ("--from", "1s"), "the run ended at");
}

static void a_long_run_says_how_to_see_the_rest(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO(formatted("%spe 3 { assert 0 }\n", ring)), 1);
    struct ran ran = PGASIM("viz", "test.db", "-o", "a.dot");
    assert_contains(ran.err, "See the next with --from ");
    assert_contains(read_file("a.dot"), "assert at 84.000 us");
    const char *advice = strstr(ran.err, "finding with --from ");
    assert_non_null(advice);
    advice += strlen("finding with --from ");
    ASSERT_IN_ORDER(VIZ("--from", formatted("%.*s", (int)strcspn(advice, "."), advice)),
                    "put x@0 = 40", "PE 3: assert at");

    assert_status(RUN_SCENARIO("pes 100\nheap x\npe 70 { put x@93 = 1 }\n"), 0);
    ASSERT_IN_ORDER(VIZ(), "PE 70: put x@93 = 1", "PE 93: x = 1", "6 of 100 PEs");
}

struct drawn_seqs {
    size_t max_events;
    struct text seqs;
};

static void list_drawn_seqs(void *context, const struct timeline *part, int64_t from_seq)
{
    struct drawn_seqs *drawn = context;
    struct text sketch = {0};
    timeline_anchors anchors = {0};
    timeline_draw(part, &sketch, &anchors);
    assert_in_range(anchors.count, 1, drawn->max_events);
    assert_true(anchors.items[0].seq >= from_seq);
    for (size_t i = 0; i < anchors.count; i++)
        text_format(&drawn->seqs, "%" PRId64 " ", anchors.items[i].seq);
    free(anchors.items);
    text_free(&sketch);
}

/* The seqs of the events drawn, if so many are read at a time, and so many drawn at a time. */
static const char *seqs_in_parts(struct trace *trace, size_t read_count, size_t drawn_count)
{
    struct view_options options = {.max_events = read_count, .bare = true};
    struct drawn_seqs drawn = {.max_events = drawn_count};
    do {
        struct timeline *timeline = timeline_load(trace, &options);
        assert_non_null(timeline);
        assert_in_range(timeline->moments.count, 1, read_count);
        timeline_visit_parts(timeline, drawn_count, list_drawn_seqs, &drawn);
        options.from_seq = timeline->cut.seq;
        timeline_free(timeline);
    } while (options.from_seq != 0);
    const char *result = formatted("%s", drawn.seqs.bytes);
    text_free(&drawn.seqs);
    return result;
}

static void parts_add_up_to_the_whole(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO(ring, "--set", "jitter=700ns"), 0);
    struct problem problem = {0};
    struct trace *trace = trace_open("test.db", &problem);
    const char *whole = seqs_in_parts(trace, 100000, 100000);
    assert_true(count_occurrences(whole, " ") > 4 * 40 * 8);
    assert_string_equal(seqs_in_parts(trace, 37, 37), whole);
    assert_string_equal(seqs_in_parts(trace, 100000, 37), whole);
    assert_string_equal(seqs_in_parts(trace, 400, 400), whole);
    assert_true(trace_close(trace));
}

static void labels_never_overlap(void **state)
{
    (void)state;
    const char *wide =
        "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW";
    const char *foreign = "鍵の交換は最初の一回だけ 遠隔メモリ ЖЩЮжщю Ωμέγα مفتاح ключ 열쇠 🔑🔑";
    const char *const scenarios[] = {
        two_gets,
        formatted("jitter 900ns\n%s", ring),
        formatted("latency 0\n%s", two_gets),
        "pes 1\nheap x\nall { x = 1; put x@0 = 2; note \"alone\" }\n",
        "pes 9\nheap x[9]\nall { for p in 0..8 { put x[me]@p = me } }\n",
        "pes 3\nexchange on-demand\nfault drop rkey_resp from 2\nprotocol hardened\nheap x\n"
        "pe 0 { parallel { thread { get a = x@1 }\n thread { get b = x@2 } } }\n",
        "transport vader\nheap x\npe 0 { for i in 1..20 { put x@1 = i; fence } }\n"
        "pe 1 { compute 1ms; wait x == 21 }\n",
        formatted("title \"%s %s\"\npes 3\nheap %s\nall { print \"%s\", me; print \"%s\"\n"
                  " note \"%s %s %s\"; put %s@((me + 1) %% 3) = -1 }\n",
                  foreign, wide, wide + 15, foreign, wide, foreign, wide, foreign, wide + 15),
    };
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        assert_in_range(RUN_SCENARIO(scenarios[i]).status, 0, 1);
        VIZ("-o", "a.dot");
        assert_true(assert_labels_apart("a.dot") > 8);
        VIZ("-o", "b.dot", "--unfold", "--from", "1ns", "--max-events", "150");
        assert_true(assert_labels_apart("b.dot") > 3);
    }
}

static void a_tall_picture_still_fits_a_png(void **state)
{
    (void)state;
    struct text dot = {0};
    struct text png = {0};
    struct problem problem = {0};
    text_add(&dot, "digraph {layout=nop2 pad=0 bb=\"0,-90000,100,0\"\n"
                   "a [pos=\"50,-45000\" shape=box width=1 height=1250]}");
    assert_true(dot_render(&dot, PICTURE_PNG, &png, &problem));
    const unsigned char *height = (const unsigned char *)png.bytes + 20;
    assert_in_range(height[1] << 16 | height[2] << 8 | height[3], 30000, 32767);
    text_free(&dot);
    text_free(&png);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(tells_the_key_exchange_in_order),
        FOLDER_TEST(draws_only_what_happened),
        FOLDER_TEST(folds_start_up_unless_it_matters),
        FOLDER_TEST(shows_a_busy_target_and_a_lost_message),
        FOLDER_TEST(shows_what_each_transport_does),
        FOLDER_TEST(shows_the_values_of_a_c_program_by_their_types),
        FOLDER_TEST(filters_by_pe_time_and_kind),
        FOLDER_TEST(a_long_run_says_how_to_see_the_rest),
        FOLDER_TEST(parts_add_up_to_the_whole),
        FOLDER_TEST(labels_never_overlap),
        FOLDER_TEST(a_tall_picture_still_fits_a_png),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
