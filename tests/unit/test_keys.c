/* What a key can say about a C program: its input, its output and variables, and which search. */
#include "tests/support/harness.h"

#include <string.h>

#define INCLUDES "#include <shmem.h>\n#include <stdio.h>\n#include <stdlib.h>\n"

/* PE 1 and PE 2 each set PE 0's x, so with no race the last one is either. */
#define LAST_WINS                                                                       \
    INCLUDES "static long x; short few[2][2] = {{1, 2}, {3, -4}}; double half = 0.5;\n" \
             "int main(void) { shmem_init(); int me = shmem_my_pe();\n"                 \
             "  if (me) shmem_long_atomic_set(&x, me, 0);\n"                            \
             "  shmem_barrier_all();\n"                                                 \
             "  if (!me) printf(\" last %ld \\nend\\n\", x);\n"                         \
             "  shmem_finalize(); }\n"

static void output_and_variables_hold_in_every_order_only_beside_a_search(void **state)
{
    (void)state;
    write_file("a.c", LAST_WINS);
    write_file("a.scn",
               "pes 3\nprogram \"a.c\"\n"
               "expect output \"last 2\"; expect x@0 == 2; expect few[3]@1 == -4\n"
               "expect half@0 > 0; expect half@0 < 1\n"
               "variant { expect output \"last 2\"; expect output \"end\"\n"
               "  expect x@0 == 2; expect x@0 > 0; expect explore clean }\n"
               "variant { expect x@0 == 2; expect explore clean random 40 }\n"
               "variant { expect x@0 == 2; expect explore clean departures 2 }\n"
               "variant { expect x@0 > 0; expect explore clean departures 1 }\n"
               "variant { expect output \"last\"; expect y@0 == 0; expect few[4]@0 == 0 }\n");
    const char *out = PGASIM("test", "a.scn").out;
    assert_contains(out, "ok   a.scn\nFAIL a.scn [variant 1]");
    assert_contains(out, "a.scn:5: failed: expect output \"last 2\"");
    assert_contains(out, "a.scn:6: failed: expect x@0 == 2\n       it holds in the usual order, "
                         "but in another the value is 1\n");
    assert_lacks(out, "expect output \"end\"");
    assert_lacks(out, "expect x@0 > 0");
    assert_lacks(out, "expect explore");
    assert_contains(out, "a.scn:7: failed: expect x@0 == 2");
    assert_contains(out, "a.scn:8: failed: expect x@0 == 2");
    assert_contains(out, "ok   a.scn [variant 4]");
    assert_contains(out, "the program printed 2 other lines");
    assert_contains(out, "no global or static variable 'y'");
    assert_contains(out, "'few' has only 4 elements");

    const char *token = strstr(out, "--replay ") + strlen("--replay ");
    token = formatted("%.*s", (int)strcspn(token, "\n"), token);
    assert_contains(PGASIM("run", "a.scn", "--variant", "1", "--replay", token).out, "last 1");
}

/* Both orders end in one state but for what was printed, which the search must not forget. */
static void a_scenario_can_expect_output(void **state)
{
    (void)state;
    static const char text[] = "heap x\npe 0 { atomic fetch v = x@0; print \"saw\", v; v = 0\n"
                               "  atomic fetch v = x@1; barrier }\n"
                               "pe 1 { atomic set x@0, 1; barrier }\nexpect output \"saw 0\"\n";
    assert_status(RUN_SCENARIO(text), 0);
    write_file("a.scn", formatted("%sexpect explore clean\n", text));
    assert_contains(PGASIM("test", "a.scn").out, "PE 0: saw 1");
}

static void a_variant_has_its_own_arguments_and_input(void **state)
{
    (void)state;
    write_file("a.c", INCLUDES "int main(int count, char **words) { long sum = atol(words[1]), n;\n"
                               "  while (scanf(\"%ld\", &n) == 1) sum += n;\n"
                               "  printf(\"%ld\\n\", sum * TIMES); }\n");
    write_file("numbers.txt", "100\r\n200");
    write_file("a.scn", "pes 1\nprogram \"a.c\" \"-DTIMES=2\" args \"1\"\ninput \"10 20\" \"30\"\n"
                        "expect output \"122\"\n"
                        "variant { args \"2\"; expect output \"124\" }\n"
                        "variant { input file \"numbers.txt\"; expect output \"602\" }\n");
    assert_status(PGASIM_WITH_INPUT("7", "test", "a.scn"), 0);
}

static void cures_off_leaves_the_advice_out_everywhere(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"heap d, f\npe 0 { put d@1 = 1; atomic set f@1, 1 }\npe 1 { wait f == 1; let v = d }",
         "races with", "fence"},
        {"exchange on-demand\nfault drop rkey_resp\nheap x\npe 0 { get v = x@1 }", "was dropped",
         "hardened"},
        {"private p\npe 0 { put p@1 = 1 }", "is not symmetric", "declare it"},
    };
    static const char *const everywhere =
        "\"$0\" run a.scn --json --explain; \"$0\" query a.db 'SELECT * FROM findings';"
        "\"$0\" viz a.db -o a.txt; \"$0\" viz a.db -o a.dot; \"$0\" explore a.scn --no-trace;"
        "\"$0\" test --against a.scn a.scn --feedback .; cat a.txt a.dot a.html";
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_contains(RUN_SCENARIO(cases[i][0]).err, cases[i][2]);
        write_file("a.scn", formatted("cures off\n%s", cases[i][0]));
        struct ran ran = SHELL(everywhere);
        const char *all = formatted("%s%s", ran.out, ran.err);
        assert_contains(ran.out, cases[i][1]);
        assert_lacks(all, cases[i][2]);
        assert_lacks(all, "\\x1e");
    }
    write_file("a.c", INCLUDES "int main(void) { long x; shmem_init(); shmem_long_p(&x, 1, 0); }");
    assert_contains(PGASIM("run", "a.c").err, "is on the stack; make the variable static");
    assert_contains(PGASIM("run", "a.c", "--set", "cures=off").err, "is on the stack\n");
}

static void mistakes_in_a_key_are_named(void **state)
{
    (void)state;
    static const char *const mistakes[][2] = {
        {"input \"1\"", "this line is for a C program"},
        {"program \"a.c\"\nsubmit \"b.c\"", "'b.c' is not among the sources"},
        {"program \"a.c\" args \"1\"\nargs \"2\"", "'args' is given twice"},
        {"program \"a.c\"\nexpect x@2 == 0", "there is no PE 2"},
        {"expect output \"a\\n\"", "one `expect output` for each line"},
        {"expect explore clean random 0", "a number of orders from 1"},
        {"expect time < 1us weight many", "a whole number of points"},
        {"time-limit 0s", "more than 0"},
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        struct ran ran = RUN_SCENARIO(mistakes[i][0]);
        assert_status(ran, 2);
        assert_contains(ran.err, mistakes[i][1]);
    }
    /* The new words are still good names. */
    assert_status(RUN_SCENARIO("heap input, output, weight, args\n"
                               "all { input = 1; output = input; let submit = 2; submit += 1 }\n"
                               "expect output@0 == 1; expect weight@0 == 0 weight 2"),
                  0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(output_and_variables_hold_in_every_order_only_beside_a_search),
        FOLDER_TEST(a_scenario_can_expect_output),
        FOLDER_TEST(a_variant_has_its_own_arguments_and_input),
        FOLDER_TEST(cures_off_leaves_the_advice_out_everywhere),
        FOLDER_TEST(mistakes_in_a_key_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
