/* No command destroys a file. */
#include "model/arithmetic.h"
#include "tests/support/harness.h"

#define SCENARIO "heap x\npe 0 { put x@1 = 1 }\n"
#define FAILING "heap x\npe 0 { assert x == 1 }\n"
#define PROGRAM "int main(void) { return 0; }\n"

static void make_files(void)
{
    write_file("a.scn", SCENARIO);
    write_file("fails.scn", FAILING);
    write_file("broken.SCN", "pe 0 { half written");
    write_file("plain.txt", SCENARIO);
    write_file("main.c", PROGRAM);
    write_file("util.h", "int util(void);\n");
    write_file("data.svg", "read by the program\n");
    write_file("notes.txt", "its stdin\n");
    write_file(
        "reads.scn",
        "program \"main.c\" args \"data.svg\"\nvariant pes=3 { input file \"notes.txt\" }\n");
    assert_status(SHELL("\"$0\" run a.scn && \"$0\" test --update a.scn && cp a.db trace.svg &&"
                        "head -c 200 a.db >cut.db && ln -s main.c link.svg && ln a.scn hard.csv &&"
                        "ln -s a.scn fails.db && ln -s main.c plain.golden && echo save >commands"),
                  0);
}

static const char *list_files(void)
{
    return SHELL("ls -Ai; cksum *").out;
}

static void each_command_refuses_and_writes_nothing(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"test --junit *.scn", "the scenario 'a.scn'"},
        {"test a.scn --junit broken.SCN", "the scenario"},
        {"test a.scn --junit plain.txt", "the scenario"},
        {"test a.scn --junit a.db", "the trace"},
        {"test a.scn --junit cut.db", "the trace"},
        {"test a.scn --junit util.h", "the source file"},
        {"test a.scn --junit a.golden", "the transcript"},
        {"test fails.scn --update --junit ./fails.golden", "written twice"},
        {"test plain.txt --update", "the source file 'plain.golden'"},
        {"run a.scn -o new.db --draw link.svg", "the source file"},
        {"run a.scn -o new.svg --draw ./new.svg", "written twice"},
        {"run a.scn -o trace.db --watch", "the trace 'trace.svg'"},
        {"run fails.scn", "not a pgasim trace"},
        {"run main.c --draw data.svg -- data.svg", "also an input"},
        {"run reads.scn --draw data.svg", "also an input"},
        {"test reads.scn --junit notes.txt", "also an input"},
        {"test . --junit notes.txt", "also an input"},
        {"test --against reads.scn main.c --junit notes.txt", "also an input"},
        {"run a.scn -o a.db <a.db", "also an input"},
        {"explore fails.scn", "not a pgasim trace"},
        {"explore a.scn -o main.c", "not a pgasim trace"},
        {"step a.scn -o main.c", "not a pgasim trace"},
        {"sweep a.scn --vary pes=2,3 -o hard.csv", "the scenario"},
        {"viz a.db -o plain.txt", "the scenario"},
        {"viz a.db -o link.svg", "the source file"},
        {"viz trace.svg -o trace.svg", "the trace"},
        {"cc main.c -o a.scn", "the scenario"},
        {"cc -c main.c -o util.h", "the source file"},
        {"cc -E main.c -o main.c", "also an input"},
        {"cc -c main.c -MD -MF a.db", "the trace"},
        {"lessons first-key -o a.scn", "already exists"},
    };
    make_files();
    const char *before = list_files();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct ran ran = SHELL(formatted("\"$0\" %s", cases[i][0]));
        assert_contains(ran.err, cases[i][1]);
        assert_status(ran, 2);
        assert_string_equal(list_files(), before);
    }
}

static void save_in_step_keeps_to_the_rule(void **state)
{
    (void)state;
    static const char *const names[] = {"a.scn", "fails.scn", "a.db", "link.svg", "commands"};
    make_files();
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        write_file("commands", formatted("save %s\n", names[i]));
        const char *before = list_files();
        assert_status(SHELL("\"$0\" step a.scn <commands"), 2);
        assert_string_equal(list_files(), before);
    }
}

static void an_older_output_is_replaced(void **state)
{
    (void)state;
    write_file("a.scn", SCENARIO);
    write_file("main.c", PROGRAM);
    write_file("out.xml", "older\n");
    for (int i = 0; i < 2; i++)
        assert_status(SHELL("set -e; \"$0\" test a.scn --update --junit out.xml;"
                            "\"$0\" run a.scn --draw a.txt; \"$0\" cc -c main.c -o main.o;"
                            "\"$0\" cc main.o; \"$0\" sweep a.scn --vary pes=2 -o a.csv;"
                            "echo save token | \"$0\" step a.scn -o a.db"),
                      0);
    assert_contains(read_file("out.xml"), "<testsuite");
}

static void a_log_that_is_stdout_is_added_to(void **state)
{
    (void)state;
    write_file("a.scn", SCENARIO);
    write_file("log", "earlier\n");
    assert_status(SHELL("\"$0\" test a.scn --junit /dev/stdout >>log"), 0);
    assert_contains(read_file("log"), "earlier\nok   a.scn\n<?xml");
    assert_contains(read_file("log"), "1 passed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(each_command_refuses_and_writes_nothing),
        FOLDER_TEST(save_in_step_keeps_to_the_rule),
        FOLDER_TEST(an_older_output_is_replaced),
        FOLDER_TEST(a_log_that_is_stdout_is_added_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
