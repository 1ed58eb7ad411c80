/* Reading scenarios: what is tolerated, what errors say, the limits, variants and keys. */
#include "model/arithmetic.h"
#include "sim/scenario/script.h"
#include "tests/support/simulation.h"

#include <string.h>

static const char *repeated(const char *piece, size_t count)
{
    struct text text = {0};
    while (count-- > 0)
        text_add(&text, piece);
    const char *copy = formatted("%s", text_string(&text));
    text_free(&text);
    return copy;
}

static void untidy_files_read_as_the_clean_one(void **state)
{
    (void)state;
    static const char *const files[] = {
        "pes 3\nexchange on-demand\nheap x\npe 2 {\n compute 1us\n get v = x@0\n print v + "
        "npes\n}\n",
        "\xef\xbb\xbfpes 3\r\nexchange on-demand\r\nheap x\r\npe 2 {\r\n compute 1us\r\n get v = "
        "x@0\r\n print v + npes\r\n}\r\n",
        "pes 3\rexchange on-demand\rheap x\rpe 2 {\r compute 1us\r get v = x@0\r print v + npes\r}",
        "PES\t=\t3\nExchange ON_DEMAND\nHEAP x\nPe 2\n{\n\tCOMPUTE 1 US\n\tGet v = x @ 0\n\tPRINT "
        "v + NPES }",
        "pes=3;exchange \"on-demand\";;pe npes-1{compute 1µs;get v=x@(0);print v+\\\nnpes}heap "
        "x#late",
        "pes\xc2\xa0"
        "3\nexchange: on-demand\nheap größe\npe 2 { compute 0.001ms; get v = größe[0]@[0]; print v "
        "+ npes }",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct simulation run = SIMULATE(files[i]);
        assert_string_equal(run.output, "3\n");
        /* Two barrier rounds at start-up and four at shut-down, the computing and a cold get. */
        assert_int_equal(run.result->time_ns, (2 + 4 + 1 + 4) * 1000);
    }
}

static void keywords_and_units_are_not_reserved(void **state)
{
    (void)state;
    assert_clean(
        SIMULATE("pes 1; heap lock, count[2], time, heap\n"
                 "all { let s = 2; let B = 3; let us = s * B; let in = 1; let put = 4\n"
                 "  for i in in..B { us += i }\n"
                 "  lock lock; count[1] = us; put += 1; put time@0 = put; unlock lock\n"
                 "  heap = 2 s }\n"
                 "expect count[1]@0 == 12; expect time@0 == 5; expect heap@0 == 2000000000"));
}

static void strings_keep_what_was_written(void **state)
{
    (void)state;
    assert_string_equal(
        SIMULATE("pe 0 { print \"a#b;c}\", \"\\\"q\\\" \\\\ \\x41\\t\", \"C:\\dir\", \"漢\", -1\n"
                 "print; print \"one\\ntwo \\\n    more\" }")
            .output,
        "a#b;c} \"q\" \\ A\t C:\\dir 漢 -1\n\none\ntwo more\n");
}

static void an_error_points_at_its_place(void **state)
{
    (void)state;
    assert_string_equal(
        LOAD_ERROR("heap data[4]\r\npe 0 {\r\n\tprint \"é\"; put dta[0]@1 = 42\r\n}"),
        "t.scn:3:17: error: unknown name 'dta'; did you mean 'data'?\n"
        "    3 |  print \"é\"; put dta[0]@1 = 42\n"
        "      |                 ^~~");
    assert_string_equal(LOAD_ERROR("all { let v = 1 + # more\n}"),
                        "t.scn:1:18: error: expected a value before the end of the line\n"
                        "    1 | all { let v = 1 + # more\n"
                        "      |                  ^");
    assert_contains(LOAD_ERROR("all { \x1b }"), "all { \\x1b }\n      |       ^~~~");
}

static void a_long_line_is_clipped_around_the_column(void **state)
{
    (void)state;
    const char *padding = repeated("1 + ", 5000);
    const char *error = LOAD_ERROR(formatted("all { print %soops + %s1 }", padding, padding));
    assert_contains(error, "t.scn:1:20013: error: unknown name 'oops'");
    assert_true(strlen(error) < 400);
    const char *shown = strchr(error, '\n');
    const char *marks = strrchr(error, '\n');
    assert_int_equal(strstr(shown, "oops") - shown, strstr(marks, "^~~~") - marks);
}

static void mistakes_get_advice(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"all { barier }", "did you mean 'barrier'?"},
        {"all { v = 1 }", "create a variable with 'let'"},
        {"all { let v = v }", "unknown name 'v'"},
        {"all { let me = 1 }", "reserved word"},
        {"heap x; all { let x = 1 }", "'x' is memory (line 1), not a variable"},
        {"all { let v = 1; put v@1 = 1 }", "'v' is a variable (line 1), not memory"},
        {"heap x; all { x@1 = 1 }", "start the statement with 'put'"},
        {"heap x; all { print x@1 }", "fetch the value first with 'get'"},
        {"heap x; all { put x = 1 }", "expected '@' and a PE"},
        {"heap x; all { put x@me + 1 = 1 }", "@(me + 1)"},
        {"heap x; all { get x@1 = v }", "the result comes first"},
        {"heap x; all { get_nbi v = x@1 }", "declare 'private v'"},
        {"heap x; all { atomic set x@1 = 1 }", "as in 'atomic set x@1, 5'"},
        {"heap x; all { atomic fadd v = x@1, 1 }", "not an atomic operation"},
        {"heap x; all { wait x = 1 }", "to compare, write =="},
        {"heap x; all { wait x == 1 and x == 2 }", "only one comparison"},
        {"heap x; all { lock x@0 }", "leave out the '@'"},
        {"heap x; all { put x@1 = 1 via c }", "create a context with 'context'"},
        {"heap x; all { malloc x[1] }", "already declared"},
        {"heap x\nstatic x", "t.scn:2:8: error: 'x' is declared twice: first on line 1"},
        {"heap x[0]", "needs at least one"},
        {"heap x[1 << 40]", "the limit is 64 GiB"},
        {"heap x[me]", "'me' has no value outside a block"},
        {"heap x[1 / 0]", "division by zero"},
        {"heap x = 5", "memory starts as zero"},
        {"all { compute 5 }", "'5' needs a unit"},
        {"all { compute me }", "'me' needs a unit"},
        {"all { compute 5usec }", "not '5usec'"},
        {"all { print 1.5 }", "not a whole number"},
        {"all { print 9223372036854775808 }", "does not fit"},
        {"all { print \"open }", "add the closing \""},
        {"all { print “hi” }", "straight quotes"},
        {"all { barrier // wait\n}", "comments start with #"},
        {"all {\nbarrier\n", "t.scn:1:5: error: this '{' is never closed"},
        {"all {\nbarrier\npe 0 { }", "is a '}' missing above?"},
        {"all { } }", "closes nothing"},
        {"barrier", "belongs inside a block"},
        {"all { thread { } }", "inside 'parallel { }'"},
        {"all { parallel { thread { let v = 1 } }; print v }", "ended with its thread"},
        {"pe 0 { let v = 1 }\npe 1 { print v }",
         "t.scn:2:14: error: 'v' (line 1) was created only on other PEs"},
        {"pe 2 { }", "there is no PE 2"},
        {"pes 4; pe 3..1 { }", "runs backwards"},
        {"expect time < 5", "needs a unit"},
        {"expect finding deadlok", "did you mean 'deadlock'?"},
        {"heap data; expect dat@0 == 1", "did you mean 'data'?"},
        {"heap x[2]; expect x[2]@0 == 1", "no word 2"},
        {"heap x; expect x@2 == 1", "there is no PE 2"},
        {"all { let p = 1 }; expect p@0 == 1", "not memory"},
        {"expect error \"x\"", "only a variant"},
        {"variant { pes 3 }", "go before the '{'"},
        {"variant latency=5 { }", "needs a unit"},
        {"program \"a.c\"; all { }", "either a C program"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(LOAD_ERROR(cases[i][0]), cases[i][1]);
}

static void nesting_is_limited_but_length_is_not(void **state)
{
    (void)state;
    static const char *const openers[] = {"(", "-", "not ", "x[", "1 ? 1 : ", "*"};
    for (size_t i = 0; i < COUNT_OF(openers); i++)
        assert_contains(
            LOAD_ERROR(formatted("heap x; all { print %s", repeated(openers[i], 50000))),
            "the limit is 200");
    assert_contains(LOAD_ERROR(formatted("all { %s", repeated("if 1 { ", 50000))),
                    "the limit is 200");
    assert_contains(LOAD_ERROR(repeated("# sixteen bytes\n", MAX_FILE_BYTES / 16 + 1)), "4 MiB");

    const char *deepest = formatted("%s1%s", repeated("1 + (", 99), repeated(")", 99));
    assert_string_equal(
        SIMULATE(formatted("pe 0 { let n = 0; %s print %s; n = 1 %s }",
                           repeated("while n == 0 { ", 199), deepest, repeated("}", 199)))
            .output,
        "100\n");
    assert_string_equal(SIMULATE(formatted("pe 0 { print %s0 }", repeated("1 + ", 20000))).output,
                        "20000\n");
    assert_string_equal(
        SIMULATE(formatted("pe 0 { %s { print 1 } }", repeated("if 0 { } else ", 20000))).output,
        "1\n");
}

static void binary_and_empty_files_are_named_as_such(void **state)
{
    (void)state;
    struct problem problem = {0};
    assert_null(
        scenario_load_text("t.scn", "\xff\xfep\0e\0s\0", 8, &(struct load_options){0}, &problem));
    assert_contains(problem.message, "UTF-16");
    struct ran ran = RUN_SCENARIO("\r\n");
    assert_status(ran, 2);
    assert_contains(ran.err, "test.scn is empty");
}

static void blocks_of_absent_pes_drop_out_under_an_override(void **state)
{
    (void)state;
    const char *text =
        "pes 4\npe 1..3 { print me }\npe 3 { print \"last\" }\nheap x; expect x@3 == 0";
    assert_string_equal(SIMULATE(text, "pes=2").output, "1\n");
    assert_contains(text_string(&LOAD(text, "pes=2")->notice), "t.scn:3: note: there is no PE 3");
    assert_int_equal(LOAD(text, "pes=5")->notice.length, 0);
    assert_string_equal(SIMULATE("pes 1; pe 1..npes - 1 { print me }").output, "");
}

static struct scenario *load_file(const char *path, struct load_options options)
{
    struct problem problem = {0};
    struct scenario *scenario = scenario_load(path, &options, &problem);
    assert_string_equal(problem.message, "");
    return scenario;
}

static void a_variant_adds_settings_and_replaces_expectations(void **state)
{
    (void)state;
    write_file("v.scn", "pes 2; seed 5; allow race; fault drop ack\n"
                        "expect time < 1us; expect finding race\n"
                        "variant latency = 2 us pes=3, heap-size@2=4MiB {\n"
                        "  allow leak; fault drop put; expect count get >= npes * 2 }\n");
    const char *const overrides[] = {"latency=7us"};
    struct scenario *scenario =
        load_file("v.scn", (struct load_options){.variant = 1, .overrides = {overrides, 1}});
    const struct settings *settings = &scenario->job.settings;
    assert_string_equal(scenario->variants.items[0].label,
                        "latency = 2 us pes=3, heap-size@2=4MiB");
    assert_int_equal(settings->config.pes, 3);
    assert_int_equal(settings->seed, 5);
    assert_int_equal(settings->latency_ns, 7000);
    assert_int_equal(settings->faults.count, 2);
    assert_int_equal(scenario->job.allowed, 1U << FINDING_RACE | 1U << FINDING_LEAK);
    assert_int_equal(scenario->expectations.count, 1);
    const struct expectation *expectation = scenario->expectations.items;
    assert_string_equal(expectation->written, "expect count get >= npes * 2");
    assert_int_equal(expectation->line, 4);
    assert_true(expectation_accepts(expectation, 6) && !expectation_accepts(expectation, 5));
    scenario_free(scenario);
}

static void a_key_overrules_the_submission(void **state)
{
    (void)state;
    write_file("key.scn", "pes 3; fault drop put; heap x; expect x@2 == 9");
    write_file("mine.scn",
               "races off; allow deadlock; heap pad, x; expect time > 0; variant pes=1 { }");
    struct scenario *scenario = load_file("mine.scn", (struct load_options){.key_path = "key.scn"});
    assert_int_equal(scenario->job.settings.config.pes, 3);
    assert_int_equal(scenario->job.settings.races, RACES_ON);
    assert_int_equal(scenario->job.settings.faults.count, 1);
    assert_int_equal(scenario->job.allowed + scenario->variants.count, 0);
    assert_int_equal(scenario->expectations.count, 1);
    assert_int_equal(scenario->expectations.items[0].object, 1);
    scenario_free(scenario);

    write_file("mine.scn", "heap other");
    struct problem problem = {0};
    assert_null(scenario_load("mine.scn", &(struct load_options){.key_path = "key.scn"}, &problem));
    assert_contains(problem.message, "unknown name 'x' in mine.scn");
}

static void a_program_is_found_beside_its_scenario(void **state)
{
    (void)state;
    assert_status(SHELL("mkdir -p 'a b/include'"), 0);
    write_file("a b/include/k.h", "#define K 7\n");
    write_file("a b/p.c", "#include <shmem.h>\n#include <stdio.h>\n#include <k.h>\n"
                          "int main(int argc, char **argv) { shmem_init();\n"
                          "  if (shmem_my_pe() == 2) printf(\"%d %s\\n\", K * N, argv[argc - 1]);\n"
                          "  shmem_finalize(); return 0; }\n");
    write_file("a b/s.scn", "pes 3; program \"p.c\" \"-Iinclude\" \"-DN=6\" args \"x y\"");
    assert_string_equal(PGASIM("run", "a b/s.scn").out, "42 x y\n");
    assert_string_equal(PGASIM("run", "a b/s.scn", "--", "z").out, "42 z\n");
    assert_contains(RUN_SCENARIO("pes 1", "--", "z").err, "'z' is for a C program");
    assert_contains(LOAD_ERROR("program \"p.c\" \"-O2\""), "unknown option '-O2'");
}

static void outcomes_must_match_in_both_directions(void **state)
{
    (void)state;
    const struct scenario *scenario = LOAD("expect outcome 1.v == -1 and 0.x[2] == 3\n"
                                           "expect outcome 1.v == 0 and 0.x[2] == 3");
    struct observation seen[][2] = {{{0, "x[2]", 3}, {1, "v", -1}}, {{0, "x[2]", 3}, {1, "v", 0}}};
    struct outcome outcomes[] = {{{seen[0], 2, 2}}, {{seen[1], 2, 2}}};
    struct explore_result result = {.outcomes = {outcomes, 2, 2}};
    struct text why = {0};
    assert_false(scenario_compare_outcomes(scenario, &result, &why));
    assert_int_equal(why.length, 0);
    seen[1][1].value = 5;
    assert_true(scenario_compare_outcomes(scenario, &result, &why));
    assert_string_equal(
        text_string(&why),
        "also possible: 0.x[2] == 3 and 1.v == 5; never seen: 1.v == 0 and 0.x[2] == 3");
    text_free(&why);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(untidy_files_read_as_the_clean_one),
        FOLDER_TEST(keywords_and_units_are_not_reserved),
        FOLDER_TEST(strings_keep_what_was_written),
        FOLDER_TEST(an_error_points_at_its_place),
        FOLDER_TEST(a_long_line_is_clipped_around_the_column),
        FOLDER_TEST(mistakes_get_advice),
        FOLDER_TEST(nesting_is_limited_but_length_is_not),
        FOLDER_TEST(binary_and_empty_files_are_named_as_such),
        FOLDER_TEST(blocks_of_absent_pes_drop_out_under_an_override),
        FOLDER_TEST(a_variant_adds_settings_and_replaces_expectations),
        FOLDER_TEST(a_key_overrules_the_submission),
        FOLDER_TEST(a_program_is_found_beside_its_scenario),
        FOLDER_TEST(outcomes_must_match_in_both_directions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
