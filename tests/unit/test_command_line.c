/* What all commands share: options, help, completion and exit statuses. */
#include "sim/cli/command.h"
#include "tests/support/harness.h"

#define HELLO "all { print \"hello\", me }\n"

static void assert_rejected(struct ran ran, const char *reason)
{
    assert_status(ran, 2);
    assert_string_equal(ran.out, "");
    assert_contains(ran.err, reason);
}

static void the_program_introduces_itself(void **state)
{
    (void)state;
    assert_string_equal(PGASIM("--version").out, "pgasim " PGASIM_VERSION "\n");
    assert_status(PGASIM("--help"), 0);
    assert_rejected(SHELL("\"$0\""), "usage: pgasim COMMAND");
    assert_contains(PGASIM("help", "settings").out, "max-outstanding");
}

static void every_option_is_in_the_help_the_man_page_and_the_manual(void **state)
{
    (void)state;
    const char *overview = PGASIM("--help").out, *man_page = PGASIM("help", "man").out;
    const char *manual = read_file(source_path("docs/commands.md"));
    const struct command *command;
    for (size_t i = 0; (command = command_at(i)); i++) {
        assert_contains(overview, command->summary);
        assert_contains(man_page, formatted("pgasim %s ", command->name));
        struct ran help = PGASIM(command->name, "--help");
        assert_status(help, 0);
        assert_string_equal(help.out, PGASIM("help", command->name).out);
        const struct command_option *option;
        for (size_t j = 0; (option = command_option_at(command, j)); j++)
            assert_contains(help.out, formatted("--%s", option->name));
        assert_contains(manual, formatted("$ pgasim help %s\n", command->name));
    }
}

static void mistakes_are_named_and_corrected(void **state)
{
    (void)state;
    assert_rejected(PGASIM("rnu"), "did you mean 'run'?");
    assert_rejected(PGASIM("ring.scn"), "pgasim run ring.scn");
    assert_rejected(PGASIM("run"), "usage: pgasim run FILE");
    assert_rejected(PGASIM("run", "absent.scn"), "cannot read 'absent.scn'");
    assert_rejected(PGASIM("diff", "a", "b", "c"), "unexpected argument 'c'");
    assert_rejected(RUN_SCENARIO(HELLO, "--sede=1"), "did you mean '--seed'?");
    assert_rejected(RUN_SCENARIO(HELLO, "-output"), "did you mean '--output'?");
    assert_rejected(RUN_SCENARIO(HELLO, "--pes"), "--pes needs a value");
    assert_rejected(RUN_SCENARIO(HELLO, "-o", ""), "-o needs a value");
    assert_rejected(RUN_SCENARIO(HELLO, "--json=yes"), "--json takes no value");
    assert_rejected(RUN_SCENARIO(HELLO, "--engine", "fibres"), "did you mean 'fibers'?");
    assert_rejected(RUN_SCENARIO(HELLO, "-o", "a.db", "--no-trace"), "cannot be used together");
    assert_rejected(PGASIM("test", ".", "--max-schedules", "-1"), "whole number");
    assert_rejected(PGASIM("test", ".", "--max-schedules", "0"), "at least 1");
    assert_rejected(PGASIM("test", ".", "--max-schedules", "99999999999999999999"), "limit");
    assert_false(file_exists("test.db"));
}

static void values_may_be_attached_and_the_last_one_counts(void **state)
{
    (void)state;
    assert_status(RUN_SCENARIO(HELLO, "--pes=5", "--set", "pes=3", "-oattached.db"), 0);
    assert_int_equal(query_integer("attached.db", "SELECT count(*) FROM pes"), 3);
}

static void odd_paths_work_and_so_do_the_suggested_commands(void **state)
{
    (void)state;
    write_file("-it's \"odd\".scn", HELLO);
    assert_status(PGASIM("run", "--", "-it's \"odd\".scn"), 0);
    assert_true(file_exists("-it's \"odd\".db"));
    struct ran ran =
        SHELL("PATH=${0%/*}:$PATH; pgasim run -- -*.scn 2>&1 | grep -o 'pgasim .*' >next;"
              "sh -e next");
    assert_status(ran, 0);
    assert_true(file_exists("-it's \"odd\".svg"));

    assert_status(RUN_SCENARIO(HELLO, "-o", "file:x.db?mode=memory"), 0);
    assert_status(PGASIM("query", "file:x.db?mode=memory", "ops"), 0);
}

static void a_closed_pipe_is_no_error_but_a_full_disk_is(void **state)
{
    (void)state;
    write_file("loud.scn", "pe 0 { for i in 1..20000 { print \"line\", i } }");
    assert_string_equal(SHELL("{ \"$0\" run loud.scn; echo $? >status; } | head -n 1").out,
                        "line 1\n");
    assert_string_equal(read_file("status"), "0\n");
    assert_int_equal(query_integer("loud.db", "SELECT count(*) FROM output"), 20000);
    assert_string_equal(SHELL("\"$0\" query loud.db output | head -n 1").err, "");

    assert_status(SHELL("\"$0\" run loud.scn <&- >&- 2>&-"), 0);

    struct ran full = SHELL("\"$0\" query loud.db output >/dev/full");
    assert_status(full, 3);
    assert_contains(full.err, "standard output");
}

/* `script` gives the command a terminal. */
static const char *on_terminal(const char *environment, const char *arguments)
{
    return SHELL(formatted("export TERM=xterm P=\"$0\"; unset NO_COLOR;"
                           "script -qec '%s \"$P\" %s' /dev/null",
                           environment, arguments))
        .out;
}

static void colour_follows_the_terminal_and_no_color(void **state)
{
    (void)state;
    assert_lacks(RUN_SCENARIO(HELLO).err, "\033");
    if (SHELL("command -v script").status != 0)
        skip();
    assert_contains(on_terminal("", "run test.scn"), "\033[1m");
    assert_lacks(on_terminal("NO_COLOR=1", "run test.scn"), "\033[1m");
    assert_contains(on_terminal("", "query test.db --csv \"SELECT char(27, 99) AS x\""), "\\x1bc");
}

static const char *completions_of(const char *line)
{
    const char *script = "source <(\"$0\" help bash-completion); COMP_LINE=$1 COMP_POINT=${#1};"
                         "_pgasim; echo \"${COMPREPLY[*]}\"";
    return run_program(NULL, (const char *const[]){"bash", "-c", script, pgasim_path(), line, NULL})
        .out;
}

static void bash_completes_commands_options_and_values(void **state)
{
    (void)state;
    assert_string_equal(completions_of("pgasim exp"), "explain explore\n");
    assert_string_equal(completions_of("pgasim run a.scn --no"), "--no-trace\n");
    assert_string_equal(completions_of("pgasim run --engine "), "threads fibers\n");
    assert_string_equal(completions_of("pgasim run --set exchange=on"), "on-demand\n");
    assert_string_equal(completions_of("pgasim query a.db slo"), "slowest\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(the_program_introduces_itself),
        FOLDER_TEST(every_option_is_in_the_help_the_man_page_and_the_manual),
        FOLDER_TEST(mistakes_are_named_and_corrected),
        FOLDER_TEST(values_may_be_attached_and_the_last_one_counts),
        FOLDER_TEST(odd_paths_work_and_so_do_the_suggested_commands),
        FOLDER_TEST(a_closed_pipe_is_no_error_but_a_full_disk_is),
        FOLDER_TEST(colour_follows_the_terminal_and_no_color),
        FOLDER_TEST(bash_completes_commands_options_and_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
