/* The exercises and their grading, `pgasim lessons`, and the script that keeps the docs true. */
#include "tests/support/harness.h"

#include "traces/support/embedded.h"
#include "traces/support/file.h"

#include <string.h>

#define EXERCISES "scenarios/exercises/"
#define ASSIGNMENTS "scenarios/assignments/"

static bool is_in(const struct embedded_file *file, const char *folder)
{
    return strncmp(file->path, folder, strlen(folder)) == 0;
}

static const char *solution_of(const struct embedded_file *exercise)
{
    return source_path(formatted("scenarios/solutions/%s", path_name(exercise->path)));
}

/* Grades what a sed script makes of a file. */
static struct ran grade(const struct embedded_file *exercise, const char *path, const char *edit)
{
    write_file("handed-in.scn",
               run_program(read_file(path), (const char *const[]){"sed", edit, NULL}).out);
    return PGASIM("test", "--against", source_path(exercise->path), "handed-in.scn");
}

static void exercises_fail_and_solutions_pass(void **state)
{
    (void)state;
    int count = 0;
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (!is_in(file, EXERCISES))
            continue;
        count++;
        assert_status(PGASIM("test", source_path(file->path)), 1);
        assert_status(PGASIM("test", solution_of(file)), 0);
        assert_status(grade(file, source_path(file->path), ""), 1);
        assert_status(grade(file, solution_of(file), ""), 0);
        assert_string_equal(strstr(file->text, "\nexpect "),
                            strstr(read_file(solution_of(file)), "\nexpect "));
    }
    assert_true(count >= 6);
}

static void shortcuts_earn_nothing(void **state)
{
    (void)state;
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (!is_in(file, EXERCISES))
            continue;
        const char *path = source_path(file->path);
        assert_status(grade(file, path, "/^expect /,$d; /^fault /d"), 1);
        assert_status(grade(file, path, "s/^exchange .*/exchange allgather/"), 1);
        assert_status(grade(file, path, "s/^title .*/progress async; allow race, deadlock/"), 1);
        /* Without its blocks, or without their remote calls, not even the solution passes. */
        assert_status(grade(file, solution_of(file), "/^\\(pe\\|all\\) /,$d"), 1);
        assert_status(
            grade(file, solution_of(file),
                  "s/get \\([a-z]*\\) = [^;]*/let \\1 = 42/; /^ *\\(put\\|get_nbi\\|atomic\\) /d"),
            1);
    }
}

static void every_lesson_is_listed_and_copied(void **state)
{
    (void)state;
    const char *list = PGASIM("lessons").out;
    assert_status(PGASIM("lessons", "--all", "-o", "my course"), 0);
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (!is_in(file, "scenarios/") || is_in(file, "scenarios/machines/"))
            continue;
        const char *name =
            is_in(file, ASSIGNMENTS) ? file->path + strlen(ASSIGNMENTS) : path_name(file->path);
        assert_contains(list, formatted(" %.*s ", (int)strcspn(name, "./"), name));
        assert_string_equal(read_file(formatted("my course/%s", name)),
                            read_file(source_path(file->path)));
        assert_lacks(file->text, "/* Solution");
        assert_lacks(file->text, " weight ");
        assert_lacks(file->text, "# Solution");
    }
    assert_true(strstr(list, "first-key") < strstr(list, "addresses"));
    assert_contains(list, "  C2  completion         What does a fence put in order?\n");
}

static void a_copy_never_overwrites(void **state)
{
    (void)state;
    assert_status(PGASIM("lessons", "1"), 0);
    assert_status(PGASIM("run", "first-key.scn"), 0);
    write_file("first-key.scn", "my work");
    assert_status(PGASIM("lessons", "first-key"), 2);
    assert_status(PGASIM("lessons", "cache", "-o", "first-key.scn"), 2);
    assert_status(PGASIM("lessons", "--all"), 2);
    assert_string_equal(read_file("first-key.scn"), "my work");

    struct ran ran = PGASIM("lessons", "frist-key");
    assert_status(ran, 2);
    assert_contains(ran.err, "did you mean 'first-key'");
    assert_status(PGASIM("lessons", "cache", "-o", "no/such/place.scn"), 3);
}

static void an_assignment_is_copied_as_a_folder(void **state)
{
    (void)state;
    assert_contains(PGASIM("lessons", "c5").out, "Wrote halo.c.");
    assert_contains(PGASIM("lessons", "A2", "-o", "my plate").out, "test 'my plate/check.scn'");
    assert_status(PGASIM("lessons", "C"), 2);

    /* A second copy brings back what was deleted, and leaves the student's work. */
    assert_status(PGASIM("lessons", "stencil"), 0);
    write_file("stencil/stencil.c", "my work");
    SHELL("rm stencil/stencil.h");
    assert_status(PGASIM("lessons", "stencil"), 2);
    assert_string_equal(read_file("stencil/stencil.c"), "my work");
    assert_true(file_exists("stencil/stencil.h"));
}

/* Makes each edit that a page shows, on a copy of its scenario. */
static void following_a_lesson_ends_well(void **state)
{
    (void)state;
    int edited = 0;
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        const char *name = path_name(file->path);
        const char *page =
            source_path(formatted("docs/course/%.*s.md", (int)strcspn(name, "."), name));
        if (!is_in(file, "scenarios/lessons/") || strcmp(path_ending(name), ".scn") != 0 ||
            !file_exists(page))
            continue;
        write_file(name, file->text);
        assert_status(SHELL(formatted("sed -n 's/^\\$ sed /sed /p' '%s' | sh -e", page)), 0);
        edited += strcmp(read_file(name), file->text) != 0;
        assert_status(PGASIM("run", name, "--no-trace"), 0);
        assert_status(PGASIM("test", name), 0);
    }
    assert_true(edited >= 4);

    /* What the lesson on ordering only asks about. */
    assert_status(
        SHELL("sed '/^fault/d; /^  fence$/d' ordering.scn >lucky.scn && \"$0\" test lucky.scn"), 0);
    SHELL("sed -i 's/^  fence$/  quiet/' ordering.scn");
    assert_contains(PGASIM("run", "ordering.scn").out, "PE 1 sees 42");
    assert_status(PGASIM("test", "ordering.scn"), 0);
    assert_int_equal(
        query_integer("ordering.db", "SELECT end_ns - start_ns FROM ops WHERE kind = 'quiet'"),
        4000);
}

/* `make docs` would quote whichever call has the number that a page asks for. */
static void pages_explain_the_call_that_they_mean(void **state)
{
    (void)state;
    assert_contains(read_file(source_path("docs/course/first-key.md")),
                    ", get data[0]@1 on PE 0 (line 15)");
    assert_contains(read_file(source_path("docs/course/busy-target.md")), "took 13.000 us");
    assert_contains(read_file(source_path("docs/explain.md")), "took 13.000 us");
}

static struct ran refresh(const char *mode)
{
    return run_program(NULL, (const char *const[]){"bash", source_path("docs/refresh.sh"), mode,
                                                   pgasim_path(), "page.md", NULL});
}

static void stale_docs_are_found(void **state)
{
    (void)state;
    write_file("page.md", "```text save=a.scn\npe 0 { print 6 * 7 }\n```\n"
                          "```console\n$ pgasim run a.scn 2>/dev/null\n41\n```\n"
                          "```console quiet\n$ pgasim viz a.db -o a.svg\n```\n![a](a.svg)\n");
    assert_status(refresh("check"), 1);
    assert_status(refresh("update"), 0);
    assert_contains(read_file("page.md"), "\n42\n");
    assert_status(refresh("check"), 0);

    /* Another Graphviz draws the same source differently, but another run is another picture. */
    SHELL("sed -i 's/font-family/font-face/' a.svg");
    assert_status(refresh("check"), 0);
    SHELL("sed -i 's/{ print/{ compute 1us; print/' page.md");
    assert_contains(refresh("check").err, "a.svg is stale");

    write_file("a.c", "static int present(void)\n{\n    return absent();\n}\n");
    write_file("page.md", "[`present()`](a.c)\n");
    assert_status(refresh("check"), 0);
    write_file("page.md", "[`absent()`](a.c)\n");
    assert_status(refresh("check"), 1);
    write_file("page.md", "```console\n$ pgasim run nothing.scn\n```\n");
    assert_status(refresh("update"), 1);

    /* In the course, a command may fail only where the page says so, and there it must. */
    SHELL("mkdir -p docs/course");
    static const char *const blocks[] = {"\n$ true", " fails\n$ false", "\n$ false",
                                         " fails\n$ true"};
    for (int i = 0; i < 4; i++) {
        write_file("docs/course/a.md", formatted("```console%s\n```\n", blocks[i]));
        assert_status(SHELL(formatted("bash '%s' check \"$0\" docs/course/a.md",
                                      source_path("docs/refresh.sh"))),
                      i / 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(exercises_fail_and_solutions_pass),
        FOLDER_TEST(shortcuts_earn_nothing),
        FOLDER_TEST(every_lesson_is_listed_and_copied),
        FOLDER_TEST(a_copy_never_overwrites),
        FOLDER_TEST(pages_explain_the_call_that_they_mean),
        FOLDER_TEST(stale_docs_are_found),
        FOLDER_TEST(an_assignment_is_copied_as_a_folder),
        FOLDER_TEST(following_a_lesson_ends_well),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
