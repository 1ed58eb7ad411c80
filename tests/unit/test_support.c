/* The helpers of traces/support/: text, quoting, whole-file writes and child processes. */
#include "model/arithmetic.h"
#include "tests/support/harness.h"
#include "traces/platform/process.h"
#include "traces/support/alloc.h"
#include "traces/support/file.h"
#include "traces/support/quote.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *quoted(void (*quote)(struct text *, const char *), const char *string)
{
    struct text text = {0};
    quote(&text, string);
    const char *copy = formatted("%s", text_string(&text));
    text_free(&text);
    return copy;
}

static void text_stays_text_in_json_csv_and_xml(void **state)
{
    (void)state;
    assert_string_equal(quoted(quote_json, "\"\\\n\x1b</script>é\xff"),
                        "\"\\\"\\\\\\n\\u001b\\u003c/script>é\\ufffd\"");
    assert_string_equal(quoted(quote_json, NULL), "null");
    assert_string_equal(quoted(quote_csv, "plain text"), "plain text");
    assert_string_equal(quoted(quote_csv, "a,\"b\"\n"), "\"a,\"\"b\"\"\n\"");
    assert_string_equal(quoted(quote_xml, "<a b=\"&\">\x01"), "&#60;a b=&#34;&#38;&#34;&#62;\\x01");
}

static void a_shell_reads_back_the_word_that_was_quoted(void **state)
{
    (void)state;
    static const char *const words[] = {"plain.db", "", "a b", "it's", "$HOME `x` \\ \"", "*", "~"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        assert_string_equal(
            SHELL(formatted("printf '[%%s]' %s", quoted(quote_shell, words[i]))).out,
            formatted("[%s]", words[i]));
    assert_string_equal(quoted(quote_shell_path, "-x.db"), "./-x.db");
}

static void paths_have_names_and_endings(void **state)
{
    (void)state;
    assert_string_equal(path_name("a.b/c.d.scn"), "c.d.scn");
    assert_string_equal(path_ending("a.b/c.d.scn"), ".scn");
    assert_string_equal(path_ending("a.b/c"), "");
    assert_string_equal(path_ending("a/.hidden"), "");
}

static void a_draft_takes_the_name_only_when_published(void **state)
{
    (void)state;
    struct problem problem = {0};
    struct draft first, second;
    write_file("out", "old");
    assert_true(draft_open(&first, "out", &problem));
    assert_true(draft_open(&second, "out", &problem));
    assert_int_equal(write(first.descriptor, "first", 5), 5);
    assert_int_equal(write(second.descriptor, "second", 6), 6);
    assert_string_equal(read_file("out"), "old");
    assert_true(draft_publish(&first, &problem));
    draft_discard(&second);
    assert_string_equal(read_file("out"), "first");
    assert_string_equal(SHELL("ls -A").out, "out\n");
}

static void writing_keeps_links_and_permissions(void **state)
{
    (void)state;
    write_file("real", "old");
    assert_int_equal(chmod("real", 0600), 0);
    assert_int_equal(symlink("real", "link"), 0);
    write_file("link", "new");
    assert_string_equal(read_file("real"), "new");
    assert_string_equal(SHELL("test -L link && stat -c %a real").out, "600\n");
}

static void a_file_over_the_limit_is_refused(void **state)
{
    (void)state;
    struct problem problem = {0};
    struct text content = {0};
    write_file("five", "12345");
    assert_true(file_read("five", 5, &content, &problem));
    assert_false(file_read("five", 4, &content, &problem));
    assert_contains(problem.message, "limit of 4 B");
    text_free(&content);
}

static void a_child_can_be_fed_more_than_a_pipe_holds(void **state)
{
    (void)state;
    const char *input = formatted("%1000000s", "end");
    struct ran ran = run_program(input, (const char *const[]){"cat", NULL});
    assert_int_equal(strcmp(ran.out, input), 0);
    assert_status(run_program(input, (const char *const[]){"false", NULL}), 1);
    assert_status(SHELL("kill -9 $$"), 128 + 9);
}

static void a_missing_program_is_the_environments_fault(void **state)
{
    (void)state;
    struct problem problem = {0};
    struct process process = {.arguments = (const char *const[]){"./absent", NULL},
                              .if_missing = "install it"};
    assert_false(process_run(&process, &problem));
    assert_int_equal(problem.status, STATUS_ENVIRONMENT);
    assert_contains(problem.message, "install it");
}

static void lines_are_found_and_text_is_cut_between_characters(void **state)
{
    (void)state;
    assert_string_equal(string_find_line("a\nb\r\nc", 1), "a\nb\r\nc");
    assert_string_equal(string_find_line("a\nb\r\nc", 3), "c");
    assert_string_equal(string_find_line("a\nb\r\nc", 4), "");
    assert_string_equal(string_find_line(NULL, 1), "");
    assert_int_equal(utf8_cut("a€b", 3), 1);
    assert_int_equal(utf8_cut("a€b", 4), 4);
}

static void strings_are_matched_and_counted(void **state)
{
    (void)state;
    assert_string_equal(string_after("key=1", "key="), "1");
    assert_null(string_after("ke", "key="));
    assert_null(string_after(NULL, ""));
    assert_int_equal(string_count("a, b, c", ", "), 2);
    assert_true(string_matches_any("omp_get", (const char *[]){"GOMP_*", "omp_*", NULL}));
    assert_false(string_matches_any("comp_get", (const char *[]){"omp_*", NULL}));
    assert_true(path_has_ending("a/b.CSV", ".csv"));
    assert_false(path_has_ending("a.csv/b", ".csv"));
    assert_false(path_has_ending(NULL, ".csv"));
}

static void an_array_is_kept_in_order_and_searched(void **state)
{
    (void)state;
    ARRAY(int64_t) numbers = {0};
    ARRAY_SORT(numbers, compare_first_numbers);
    assert_null(ARRAY_FIND(numbers, &(int64_t){0}, compare_first_numbers));
    FOR_EACH (const int64_t, number, numbers)
        fail();
    for (int64_t i = 0; i < 101; i++) {
        int64_t number = i * 37 % 101;
        size_t place;
        BISECT(place, numbers.count, numbers.items[place] < number);
        ARRAY_INSERT(numbers, place, number);
    }
    for (int64_t i = 0; i < 101; i++)
        assert_ptr_equal(ARRAY_FIND(numbers, &i, compare_first_numbers), &numbers.items[i]);
    assert_null(ARRAY_FIND(numbers, &(int64_t){101}, compare_first_numbers));
    int64_t next = 0;
    FOR_EACH (const int64_t, number, numbers)
        assert_int_equal(*number, next++);
    assert_int_equal(next, 101);
    free(numbers.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(text_stays_text_in_json_csv_and_xml),
        FOLDER_TEST(a_shell_reads_back_the_word_that_was_quoted),
        FOLDER_TEST(lines_are_found_and_text_is_cut_between_characters),
        FOLDER_TEST(strings_are_matched_and_counted),
        FOLDER_TEST(an_array_is_kept_in_order_and_searched),
        FOLDER_TEST(paths_have_names_and_endings),
        FOLDER_TEST(a_draft_takes_the_name_only_when_published),
        FOLDER_TEST(writing_keeps_links_and_permissions),
        FOLDER_TEST(a_file_over_the_limit_is_refused),
        FOLDER_TEST(a_child_can_be_fed_more_than_a_pipe_holds),
        FOLDER_TEST(a_missing_program_is_the_environments_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
