/* What statements and expressions do, what their misuse is found as, and which loops poll. */
#include "model/arithmetic.h"
#include "tests/support/simulation.h"

#include <inttypes.h>

#pragma GCC diagnostic ignored "-Wparentheses"
#define AS_IN_C(expression)       \
    {                             \
#expression, (expression) \
    }

static void expressions_have_their_values(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int64_t value;
    } cases[] = {
        AS_IN_C(1 + 2 * 3 - 4 - 5),
        AS_IN_C(100 / 7 / 2),
        AS_IN_C(-7 / 2),
        AS_IN_C(-7 % 3),
        AS_IN_C(7 % -3),
        AS_IN_C(1 << 2 + 3),
        AS_IN_C(-16 >> 2),
        AS_IN_C(6 & 3 | 8 ^ 12),
        AS_IN_C(2 & 2 == 2),
        AS_IN_C(1 < 2 == 3 >= 4),
        AS_IN_C(~5 + !0 - -3),
        AS_IN_C(1 || 0 && 0),
        AS_IN_C(0   ? 1
                : 0 ? 2
                    : 3),
        AS_IN_C(1 ? 0 ? 4 : 5 : 6),
        AS_IN_C(2 + (0 ? 7 : 8) * 2),
        AS_IN_C(0xfF != 255),
        {"2 and 3", 1},
        {"0 or 7", 1},
        {"not 1 == 2", 1},
        {"not 0 and 0", 0},
        {"0 and 1 / 0", 0},
        {"1 or 1 / 0", 1},
        {"1 ? 2 : 1 / 0", 2},
        {"9223372036854775807 + 1", INT64_MIN},
        {"-9223372036854775808 / -1", INT64_MIN},
        {"-9223372036854775808 % -1", 0},
        {"0xffffffffffffffff", -1},
        {"(1 << 62) * 4", 0},
        {"1 << 63", INT64_MIN},
        {"1 << 64", 0},
        {"1 << -1", 0},
        {"-8 >> 64", -1},
        {"8 >> 64", 0},
        {"1.5us + 2KiB", 3548},
        {"010", 10},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            SIMULATE(formatted("pe 0 { print \"%1$s\", %1$s }", cases[i].text)).output,
            formatted("%s %" PRId64 "\n", cases[i].text, cases[i].value));
}

static void control_flows_as_written(void **state)
{
    (void)state;
    assert_string_equal(
        SIMULATE(
            "pes 3; all { let n = me }\n"
            "pe 2 { compute 1us; for i in 1..n { n += 10; print i; i = 99 }; for i in 1..0 { print "
            "i }\n"
            "  while n > 5 { n /= 2 } }\n"
            "pe 0, 2 { compute 1us * me\n"
            "  if n == 0 { print \"zero\" }\n else if n == 5 { print \"five\" } else { print n }\n"
            "  for i in 9223372036854775807..9223372036854775807 { print me } }")
            .output,
        "zero\n0\n1\n2\nfive\n2\n");
}

static void threads_copy_variables_and_share_memory(void **state)
{
    (void)state;
    assert_clean(SIMULATE("heap x[3]\n"
                          "pe 0 { let v = 5\n"
                          "  parallel { thread { v += 1; x[0] = v }\n"
                          "    thread { compute 1us; parallel { thread { x[1] = v } } } }\n"
                          "  x[2] = v + x[0] + x[1] }\n"
                          "expect x[0]@0 == 6; expect x[1]@0 == 5; expect x[2]@0 == 16"));
}

static void atomics_fetch_the_old_value(void **state)
{
    (void)state;
    assert_string_equal(SIMULATE("heap x; private old\n"
                                 "pe 0 { atomic set x@1, 12; fence; atomic add x@1, -2; fence\n"
                                 "  atomic fetch_add a = x@1, 5; atomic swap b = x@1, 6\n"
                                 "  atomic cswap c = x@1, 7, 1; atomic cswap d = x@1, 6, 12\n"
                                 "  atomic fetch_and e = x@1, 10; atomic fetch_or f = x@1, 3\n"
                                 "  atomic xor x@1, 1; fence; atomic fetch old = x@1\n"
                                 "  print a, b, c, d, e, f, old }")
                            .output,
                        "10 15 6 6 12 8 10\n");
}

static void wait_takes_every_comparison(void **state)
{
    (void)state;
    static const char *const tests[] = {"== -5", "!= 0", "< 0", "<= -5"};
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        assert_string_equal(
            SIMULATE(formatted("heap x; pe 0 { atomic set x@1, -5 }\n"
                               "pe 1 { wait x > -1; wait x >= 0; wait x %s; print x }",
                               tests[i]))
                .output,
            "-5\n");
}

static void empty_objects_and_ranges_are_harmless(void **state)
{
    (void)state;
    assert_clean(SIMULATE(
        "heap x[2]; private p[2]\n"
        "all { put x[2..1]@0 = p[0..-1]; malloc y[0]; free y\n"
        "  malloc y[0]; realloc y[2]; y[1] = 1; realloc y[0]; realloc y[3]; y[2] = y[1] + 4 }\n"
        "expect y[2]@1 == 4"));
    assert_contains(SIMULATE("all { malloc y[1]; free y }; expect y@0 == 0").wrong,
                    "'y' was freed");
}

static void misuse_is_a_finding_with_its_line(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"put buf@1 = 1", "not-symmetric", "'buf' is private"},
        {"wait buf == 1", "not-symmetric", "'buf' is private"},
        {"put x[4]@1 = 1", "not-symmetric", "x[4] is outside 'x', which has 4 words"},
        {"put s[1]@1 = 1", "not-symmetric", "s[1] is outside"},
        {"get buf[0..2] = x[2..4]@1", "not-symmetric", "x[2..4] is outside"},
        {"get buf[2..4] = x[0..2]@1", "not-symmetric", "buf[2..4] is outside"},
        {"x[-1] = 1", "not-symmetric", "x[-1] is outside"},
        {"print buf[1 << 61]", "not-symmetric", "is outside 'buf'"},
        {"put x[0..9223372036854775807]@1 = 1", "not-symmetric", "is outside"},
        {"if 0 { malloc y[1] }; y = 1", "not-symmetric", "'y' is not allocated"},
        {"put x@2 = 1", "bad-pe", "no PE 2"},
        {"get v = x@-1", "bad-pe", "no PE -1"},
        {"atomic add x@(1 << 32), 1", "bad-pe", "no PE 4294967296"},
        {"ptr p = x@2", "bad-pe", "no PE 2"},
        {"put x[0..2]@1 = buf[0..1]", "bad-argument", "3 and 2 words"},
        {"get v = x[0..1]@1", "bad-argument", "1 and 2 words"},
        {"put x[3..0]@1 = buf[3..0]", "bad-argument", "runs backwards"},
        {"print 1 % x", "bad-argument", "division by zero"},
        {"compute -1us", "bad-argument", "-1000 ns"},
        {"malloc y[-1]", "bad-argument", "-1 words"},
        {"malloc y[1] align 24", "bad-argument", "power of two"},
        {"context c; destroy c; quiet via c", "bad-argument", "'c' has been destroyed"},
        {"context c; parallel { thread { get v = x@1 via c } thread { compute 1ns; destroy c } }",
         "bad-argument", "another thread"},
        {"malloc y[1 << 62]", "heap-exhausted", "heap-size"},
        {"malloc y[1]; free y; malloc z[1]; free y", "bad-free", "already freed"},
        {"free s", "bad-free", "static"},
        {"malloc y[1]; free y; malloc z[1]; put y@1 = 1", "use-after-free", "'y'"},
        {"malloc y[1]; let p = &y; free y; print *p", "use-after-free", "'y'"},
        {"let p = 0; *p = 1", "crash", "null pointer"},
        {"print *4096", "crash", "nothing is mapped"},
        {"print *(&x + 1)", "bad-argument", "not aligned"},
        {"*&x[-1] = 1", "not-symmetric", "outside every object"},
        {"unlock x", "lock-misuse", "does not hold"},
        {"lock x; lock x", "lock-misuse", "already holds"},
        {"let v = 3; x[1] = 4; assert v == x[1] + s or v < 0, \"round\", v", "assert",
         "v == x[1] + s or v < 0 (v is 3, x[1] is 4, s is 0): round 3"},
        {"while 1 { }", "livelock", "max-steps"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *finding =
            SIMULATE(formatted("heap x[4]; static s; private buf[4]\nall {\n%s\n}", cases[i][0]),
                     "max-steps=10000")
                .finding;
        assert_contains(formatted("%s: %s", cases[i][0], finding),
                        formatted(": %s on PE ", cases[i][1]));
        assert_contains(finding, ", line 3: ");
        assert_contains(finding, cases[i][2]);
    }
}

static void disagreeing_collectives_name_both_lines(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"malloc y[1]", "malloc y[2]"}, {"malloc y[1]", "barrier"}, {"free a", "free b"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const char *finding = SIMULATE(formatted("heap a, b\n\n\n\n\n\npe 0 { %s }\npe 1 { %s }",
                                                 pairs[i][0], pairs[i][1]))
                                  .finding;
        assert_contains(finding, "collective-mismatch");
        assert_contains(finding, "line 7");
        assert_contains(finding, "line 8");
    }
}

static void declared_memory_that_does_not_fit_is_found_at_its_line(void **state)
{
    (void)state;
    assert_contains(SIMULATE("heap-size 2MiB\nheap big[4MiB]").finding,
                    "heap-exhausted on PE 0, line 2");
}

static void polling_loops_end_when_the_flag_comes(void **state)
{
    (void)state;
    static const char *const loops[] = {
        "while flag == 0 { }",
        "while flag == 0 { n = n + 1 }",
        "while flag == 0 { compute 1ns }",
        "while flag == 0 { print flag; note \"not yet\" }",
        "while flag == 0 { buf = 3; fence }",
        "while n == 0 { get n = flag@0 }",
        "while n == 0 { get n = flag@1 }",
        "while buf == 0 { get_nbi buf = flag@0; quiet }",
        "while n == 0 { atomic fetch_add n = flag@0, 0 }",
        "while n == 0 { atomic cswap n = flag@1, 1, 2 }",
        "while n == 0 { for i in 0..3 { n |= other[i] | flag } }",
        "while n == 0 { let i = 0; while i < 4 { n |= other[i] | flag; i += 1 } }",
        "while n < 2 { while flag == 0 { }; n += 1 }",
        "let p = &flag; while *p == 0 { }",
    };
    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        /* Without waiting, each would need far more steps than it is given. */
        const char *text =
            formatted("races off; max-steps 50000; heap flag, other[4]; private buf\n"
                      "pe 0 { compute 1s; atomic set flag@0, 1; atomic set flag@1, 1 }\n"
                      "pe 1 { let n = 0; %s }",
                      loops[i]);
        struct simulation run = SIMULATE(text);
        assert_string_equal(formatted("%s%s", loops[i], run.finding), loops[i]);
        assert_in_range(run.result->time_ns, 1000000000, 1000020000);
        write_file("loop.scn", text);
        assert_contains(PGASIM("explore", "loop.scn", "--json").out, "\"complete\": true");
    }
}

static void a_busy_loop_still_lets_time_pass(void **state)
{
    (void)state;
    static const char *const loops[] = {
        "while flag == 0 { spins += 1 }",
        "while n == 0 { spins += 1; if flag == 0 { } else { n = 1 } }",
        "while spins == 0 { get_nbi spins = flag@0 }"};
    for (size_t i = 0; i < COUNT_OF(loops); i++)
        assert_clean(
            SIMULATE(formatted("races off; heap flag; private spins\n"
                               "pe 0 { flag = 1; atomic set flag@1, 1 }; pe 1 { let n = 0; %s }",
                               loops[i])));
}

static void working_loops_take_no_time(void **state)
{
    (void)state;
    uint64_t empty_ns = SIMULATE("").result->time_ns;
    struct simulation run =
        SIMULATE("heap x[2]\n"
                 "pe 0 { let n = 0; while x[0] == 0 and n < 5000 { n += 1 }\n"
                 "  while x[1] < 5000 { x[1] += 1 }\n"
                 "  for i in 1..200000 { n += x[0] }\n"
                 "  let k = 0; while k < 200000 { n += x[0]; k += 1 }; print n, x[1] }");
    assert_string_equal(run.output, "5000 5000\n");
    assert_int_equal(run.result->time_ns, empty_ns);
}

static void only_a_loop_with_calls_runs_progress(void **state)
{
    (void)state;
    const char *text = "exchange on-demand; races off; heap flag\n"
                       "pe 0 { atomic set flag@1, 1 }; pe 1 { while flag == 0 { %s } }";
    assert_clean(SIMULATE(formatted(text, "quiet")));
    assert_contains(SIMULATE(formatted(text, "")).finding, "lock on PE");
}

static void private_memory_can_be_expected(void **state)
{
    (void)state;
    const char *text = "heap x; private before[3], buf[2]\n"
                       "all { x = 10 + me; barrier; get_nbi buf[1] = x@(1 - me) }\n%s";
    assert_clean(SIMULATE(formatted(text, "expect buf[1]@0 == 11; expect buf[1]@1 == 10")));
    assert_contains(SIMULATE(formatted(text, "expect buf[0]@0 == 11")).wrong, "but it is 0");
    assert_contains(SIMULATE(formatted(text, "fault register pe 1; expect buf@1 == 0")).wrong,
                    "PE 1 has no such memory");
}

static void a_finding_names_the_faults_that_struck(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"fault corrupt rkey_resp", "Faults so far: corrupt RKEY_RESP (line 3)"},
        {"fault corrupt ack from pe 1 to pe 0", "Faults so far: corrupt ack (line 3)"},
        {"protocol hardened; fault drop get\nfault drop rkey_req", "far: drop RKEY_REQ (line 4)"},
        {"protocol hardened; fault crash pe 1 at 1.5us", "far: crash on PE 1 (line 3)"},
        {"protocol hardened; fault refuse pe 1\nfault drop RKEY_RESP_FAIL",
         "far: refuse on PE 1 (line 3), drop RKEY_RESP_FAIL (line 4)"},
    };
    const char *text = "exchange on-demand; heap x\npe 0 { put x@1 = 1 }\n%s";
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(SIMULATE(formatted(text, cases[i][0])).finding, cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(expressions_have_their_values),
        FOLDER_TEST(control_flows_as_written),
        FOLDER_TEST(threads_copy_variables_and_share_memory),
        FOLDER_TEST(atomics_fetch_the_old_value),
        FOLDER_TEST(wait_takes_every_comparison),
        FOLDER_TEST(empty_objects_and_ranges_are_harmless),
        FOLDER_TEST(misuse_is_a_finding_with_its_line),
        FOLDER_TEST(disagreeing_collectives_name_both_lines),
        FOLDER_TEST(declared_memory_that_does_not_fit_is_found_at_its_line),
        FOLDER_TEST(polling_loops_end_when_the_flag_comes),
        FOLDER_TEST(a_busy_loop_still_lets_time_pass),
        FOLDER_TEST(working_loops_take_no_time),
        FOLDER_TEST(only_a_loop_with_calls_runs_progress),
        FOLDER_TEST(private_memory_can_be_expected),
        FOLDER_TEST(a_finding_names_the_faults_that_struck),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
