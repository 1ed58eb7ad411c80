/* sim/setup/packages.sh, on a pretended system whose PATH holds nothing real that could install. */
#include "model/arithmetic.h"
#include "tests/support/harness.h"

/* It lacks only Graphviz. `manager` and sudo log their calls; an install makes `dot` appear. */
static struct ran run_on_system(const char *manager, int user_id, const char *settings,
                                const char *mode)
{
    write_file("manager", "#!/bin/sh\necho \"${0##*/} $*\" >>log\n"
                          "case $* in *install*) ln -s grep bin/dot ;; esac\n");
    write_file("sudo", "#!/bin/sh\necho sudo >>log\nexec \"$@\"\n");
    write_file("id", formatted("#!/bin/sh\necho %d\n", user_id));
    write_file("find", "#!/bin/sh\necho LiberationSans.ttf\n");
    return SHELL(formatted("rm -rf bin; mkdir bin; : >log; mv manager bin/%s; mv sudo id find bin;"
                           "chmod +x bin/*; for tool in cat env grep ln sh; do"
                           " ln -s \"$(command -v $tool)\" bin; done; unset NO_INSTALL;"
                           "PATH=$PWD/bin %s sh '%s' %s draw",
                           manager, settings, source_path("sim/setup/packages.sh"), mode));
}

static void debian_gets_what_is_missing_and_is_told(void **state)
{
    (void)state;
    struct ran ran = run_on_system("apt-get", 0, "", "install");
    assert_status(ran, 0);
    assert_contains(ran.out, "Installing missing system packages: graphviz (");
    assert_contains(read_file("log"), "install --no-install-recommends graphviz\n");
    assert_lacks(read_file("log"), "sudo");

    assert_status(run_on_system("apt-get", 1000, "", "install"), 0);
    assert_contains(read_file("log"), "sudo\napt-get -qq install");
}

static void otherwise_the_command_is_only_printed(void **state)
{
    (void)state;
    static const struct {
        const char *manager, *settings, *mode, *advice;
    } cases[] = {
        {"apt-get", "NO_INSTALL=1", "install", "sudo apt-get install graphviz\n"},
        {"apt-get", "", "check", "sudo apt-get install graphviz\n"},
        {"dnf", "", "install", "sudo dnf install graphviz\n"},
        {"other", "", "install", "equivalent of: apt-get install graphviz\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct ran ran = run_on_system(cases[i].manager, 0, cases[i].settings, cases[i].mode);
        assert_status(ran, 1);
        assert_contains(ran.err, cases[i].advice);
        assert_string_equal(read_file("log"), "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(debian_gets_what_is_missing_and_is_told),
        FOLDER_TEST(otherwise_the_command_is_only_printed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
