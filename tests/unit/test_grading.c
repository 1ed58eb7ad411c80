/* `pgasim test --against` on C: the class in tests/grading/, the names of its files, and limits. */
#include "tests/support/harness.h"

#include "model/arithmetic.h"
#include "sim/suite/export_names.h"

#include <signal.h>
#include <string.h>

#define MOODLE(name) "class/" name "_1234_assignsubmission_file_"
#define BLACKBOARD(name) "class/Lab 1_" name "_attempt_2025-03-01-12-30-45"

static void bring_key(void)
{
    assert_status(
        run_program(NULL,
                    (const char *const[]){"cp", "-R", source_path("tests/grading/."), ".", NULL}),
        0);
}

static void hand_in(const char *work, const char *path)
{
    assert_status(run_program(NULL, (const char *const[]){"install", "-D", "--", work, path, NULL}),
                  0);
}

/* From the result to the end of the row whose last cell is that. */
static const char *row_of(const char *csv, const char *student)
{
    const char *last_cell = formatted(",%s\n", student), *start = csv,
               *end = strstr(csv, last_cell);
    assert_contains(csv, last_cell);
    for (const char *at = csv; end && at < end; at++)
        start = *at == '\n' ? at + 1 : start;
    start += strcspn(start, ",") + 1;
    return formatted("%.*s", (int)(end - start), start);
}

static void assert_row(const char *csv, const char *student, const char *start, const char *part)
{
    assert_contains(formatted("^%s", row_of(csv, student)), formatted("^%s", start));
    assert_contains(row_of(csv, student), part);
}

/* The key's first case is worth 6 points and its second 4, of which 2 are for speed. */
static const struct {
    const char *work, *path, *student, *result, *reason, *points;
} twenty[] = {
    {"atomic", MOODLE("Zoë O'Brien Núñez") "/lab 1/src/SUM.C", "Zoë O'Brien Núñez", "pass,5,0,", "",
     "10,10,0"},
    {"reduce", "class/reduce_LATE_1234_56789_sum-1.c", "reduce", "pass,5,0,", "", "10,10,0"},
    {"chatty", BLACKBOARD("chatty") "_my answer.c", "chatty", "pass,5,0,", "", "10,10,0"},
    {"slow", MOODLE("slow") "sum.c", "slow", "fail,4,1,", "expect time", "8,10,0"},
    {"counting", "class/counting/sum.c", "counting", "inconclusive,2,0,", "undecided", "4,10,6"},
    {"lucky", "class/lucky/sum.c.txt", "lucky", "fail,3,2,", "expect output", "4,10,0"},
    {"racy", "class/racy.C", "racy", "fail", "unexpected race", "0,10,0"},
    {"wrong", "class/=1+1.c", "./=1+1", "fail", "expect output", "0,10,0"},
    {"hanging", "class/<b>.c", "<b>", "fail", "unexpected deadlock", "0,10,0"},
    {"endless", "class/endless.c", "endless", "fail", "unexpected livelock", "0,10,0"},
    {"crashing", "class/a;@b.c", "a;./@b", "fail", "unexpected crash", "0,10,0"},
    {"broken", "class/broken.c", "broken", "error", "broken.c:8:", "0,10,0"},
    {"printing", "class/printing.c", "printing", "fail,2,3,", "expect output", "0,10,0"},
    {"exiting", "class/exiting.c", "exiting", "fail", "unexpected exit", "0,10,0"},
    {"stopping", "class/stopping.c", "stopping", "fail", "unexpected exit", "0,10,0"},
    {"own-main", "class/own-main.c", "own-main", "error", "defines main", "0,10,0"},
    {"own-strtol", "class/own-strtol.c", "own-strtol", "error", "defines strtol", "0,10,0"},
    {"reading", "class/reading.c", "reading", "fail", "unexpected bad-argument", "0,10,0"},
    {"shelling", "class/shelling.c", "shelling", "error", "calls system", "0,10,0"},
    {"including", "class/including.c", "including", "error", "takes in 'sum.c'", "0,10,0"},
};

static void a_class_of_twenty(void **state)
{
    (void)state;
    bring_key();
    for (size_t i = 0; i < COUNT_OF(twenty); i++)
        hand_in(formatted("work/%s.c", twenty[i].work), twenty[i].path);
    hand_in("work/broken.c", "class/__MACOSX/counting/sum.c");
    hand_in("work/broken.c", "class/counting/._sum.c");
    hand_in("work/broken.c", "class/counting/old/sum.c");
    hand_in("work/own-main.c", "class/counting/try.c");
    hand_in("work/own-main.c", "class/lucky/driver.c");
    write_file("class/lucky/key.scn", "program \"sum.c.txt\"\nallow race\n");
    write_file(BLACKBOARD("chatty") ".txt", "A receipt.\n");
    write_file("class/index.html", "");

    struct ran ran = PGASIM("test", "--against", "key.scn", "class", "--feedback", "pages",
                            "--junit", "all.xml");
    assert_status(ran, 1);
    assert_string_equal(ran.err, "3 passed, 16 failed, 1 inconclusive\n");
    for (size_t i = 0; i < COUNT_OF(twenty); i++) {
        assert_row(ran.out, twenty[i].student, twenty[i].result, twenty[i].reason);
        assert_contains(row_of(ran.out, twenty[i].student), formatted(",%s,", twenty[i].points));
    }
    assert_lacks(ran.out, ",=");
    assert_lacks(ran.out, ";@");
    assert_contains(read_file("all.xml"), "errors=\"5\"");

    assert_status(PGASIM("run", "key.scn"), 0);
    assert_contains(row_of(ran.out, twenty[0].student),
                    query_text("key.db",
                               "SELECT ',' || (SELECT value FROM run WHERE key = 'time_ns') || ',' "
                               "|| count(*) || ',' || sum(bytes) FROM messages"));

    assert_string_equal(SHELL("ls pages | wc -l").out, "20\n");
    const char *page = read_file("pages/lucky.html");
    assert_contains(page, "Finding: expectation");
    assert_contains(page, "shmem_long_atomic_fetch");
    assert_contains(page, "<svg");
    assert_contains(read_file("pages/racy.html"), "races with");
    assert_contains(read_file("pages/broken.html"), "The compiler says");
    assert_contains(read_file("pages/printing.html"), "only the driver");
    assert_lacks(read_file("pages/_b_.html"), "<b>");
    assert_lacks(read_file("pages/Zoë O'Brien Núñez.html"), "Finding");
}

static void a_submission_may_have_several_files(void **state)
{
    (void)state;
    bring_key();
    assert_status(SHELL("mkdir class class/linked class/twice && ln -s ../../sum.c class/linked"),
                  0);
    write_file("class/split_1234_5678_sum.c",
               "#include \"mine.h\"\nlong sum_all(long n) { return add(n); }\n");
    write_file("class/split_1234_5679_mine.h", "long add(long n);\n");
    assert_status(SHELL("sed 's/long sum_all/long add/' sum.c > class/split_1234_5680_add.c"), 0);
    write_file("class/packed_1234_5678_sum.zip", "");
    write_file("class/linked/notes.txt", "");
    hand_in("sum.c", "class/twice/a/sum.c");
    hand_in("sum.c", "class/twice/b/sum.c");
    const char *csv = PGASIM("test", "--against", "key.scn", "class").out;
    assert_row(csv, "split", "pass", "");
    assert_row(csv, "packed", "error", "'sum.zip'; unpack it");
    assert_row(csv, "linked", "error", "no C file");
    assert_row(csv, "twice", "error", "both 'class/twice/a/sum.c' and");
}

static void the_driver_runs_first_and_once(void **state)
{
    (void)state;
    bring_key();
    write_file(
        "early.c",
        "__attribute__((constructor)) void early(int n, char **words) { words[1] = \"0\"; }\n"
        "long sum_all(long mine) { return mine; }\n");
    write_file("again.c", "int main(); long sum_all(long mine) { return mine && main(); }\n");
    write_file("forged.c", "int puts(const char *);\n#line 19 \"driver.c\"\nlong sum_all(long "
                           "mine) { return puts(\"total 97\"); }\n");
    const char *csv = PGASIM("test", "--against", "key.scn", "early.c", "again.c", "forged.c").out;
    assert_row(csv, "early", "error", "has a constructor");
    assert_row(csv, "again", "error", "calls main");
    assert_row(csv, "forged", "error", "takes in 'driver.c'");
}

static void an_unfinished_line_does_not_spoil_the_drivers(void **state)
{
    (void)state;
    bring_key();
    assert_status(SHELL("sed 's/\\\\n//' work/chatty.c > open.c && ! cmp -s work/chatty.c open.c"),
                  0);
    assert_row(PGASIM("test", "--against", "key.scn", "open.c").out, "open", "pass", ",10,10,0,");

    /* Nor can it finish a line that the driver has begun. */
    write_file("driver.c", "#include <stdio.h>\nint answer(void);\n"
                           "int main(void) { printf(\"is \"); printf(\"%d\\n\", answer()); }\n");
    write_file("key.scn", "pes 1\nprogram \"driver.c\" \"noisy.c\"\nsubmit \"noisy.c\"\n"
                          "expect output \"is 7\"\n");
    write_file("noisy.c", "#include <stdio.h>\nint answer(void) { puts(\"hm\"); return 7; }\n");
    write_file("sly.c", "#include <stdio.h>\nint answer(void) { puts(\"7\"); return 0; }\n");
    const char *csv = PGASIM("test", "--against", "key.scn", "noisy.c", "sly.c").out;
    assert_row(csv, "noisy", "pass", "");
    assert_row(csv, "sly", "fail", "expect output");
}

static void no_answer_to_an_exercise_is_passed_over_in_silence(void **state)
{
    (void)state;
    write_file("key.scn", "heap x\npe 0 { x = 1 }\nexpect x@0 == 1\n");
    write_file("answer", "heap x\npe 0 { x = 1 }\n");
    hand_in("answer", "class/ann/one.SCN.txt");
    hand_in("answer", "class/bob.scn.txt");
    hand_in("answer", "class/cy/answer.pdf");
    struct ran ran = PGASIM("test", "--against", "key.scn", "class");
    assert_status(ran, 0);
    assert_row(ran.out, "ann", "pass", "");
    assert_row(ran.out, "bob", "pass", "");
    assert_contains(ran.err, "'class/cy' has no .scn file");
}

/* Each would read the other's number, if they ran at once. */
static void those_that_write_files_take_turns(void **state)
{
    (void)state;
    write_file("key.scn", "pes 1\n");
    for (int i = 1; i <= 2; i++)
        write_file(formatted("%d.c", i),
                   formatted("#include <poll.h>\n#include <stdio.h>\nint main(void) { FILE *file = "
                             "fopen(\"out\", \"w\");\n"
                             "  fputc(%d, file); fclose(file); poll(0, 0, 400); return "
                             "fgetc(fopen(\"out\", \"r\")) != %d; }\n",
                             i, i));
    assert_status(PGASIM("test", "--against", "key.scn", "1.c", "2.c", "-j", "2"), 0);
}

static void a_limit_or_a_crash_costs_one_row(void **state)
{
    (void)state;
    write_file("key.scn", "pes 1\nprogram \"a.c\"\nmemory-limit 600MiB\nexpect output \"7\"\n");
    assert_status(SHELL("mkdir class"), 0);
    write_file("class/hog.c",
               "#include <sys/mman.h>\nint main(void) { for (;;) mmap(0, 1 << 24, PROT_WRITE,\n"
               "  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0); }\n");
    write_file("class/killer.c",
               "#include <unistd.h>\nint main(void) { ualarm(1, 0); pause(); }\n");
    static const char echo[] = "#include <stdio.h>\nint main(void) { putchar(getchar()); }\n";
    write_file("class/one.c", echo);
    write_file("class/other.c", echo);
    const char *csv = SHELL("echo 7 > input; \"$0\" test --against key.scn class -j 4 < input").out;
    assert_row(csv, "hog", "fail", "its run outgrew the memory limit of 600 MiB");
    assert_row(csv, "killer", "error", "brought down the process");
    assert_row(csv, "one", "pass", "");
    assert_row(csv, "other", "pass", "");

    /* Eight PEs can take eight numbers each in more ways than there is time for. */
    write_file(
        "key.scn",
        "pes 8\nmax-steps 1000000000000\nexpect count get == 0\nexpect explore clean weight 2\n");
    write_file("vast.scn",
               "heap x\nall { for i in 1..8 { atomic fetch_add v = x@0, 1; observe v } }");
    write_file("endless.scn",
               "heap x\nall { while 1 { atomic fetch_add v = x@((me + 1) % npes), 1 } }");
    struct ran ran =
        PGASIM("test", "--against", "key.scn", "vast.scn", "endless.scn", "--time-limit", "400ms");
    assert_status(ran, 1);
    assert_row(ran.out, "vast", "inconclusive", "");
    assert_row(ran.out, "endless", "fail", "did not end within the time limit of 400ms");
    assert_row(PGASIM("test", "--against", "key.scn", "vast.scn", "--max-schedules", "5").out,
               "vast", "inconclusive,1,0,", ",1,3,2,");
}

/* A lock that a second thread held at the fork would hang the child, and cost a student the grade.
 */
static void the_grader_forks_with_one_thread(void **state)
{
    (void)state;
    write_file("key.scn", "pes 2\nmax-steps 1000000000000\nexpect count get == 0\n");
    write_file("endless.scn", "heap x\nall { while 1 { atomic fetch_add v = x@0, 1 } }");
    struct ran ran = SHELL(AWAIT "\"$0\" test --against key.scn endless.scn >log 2>&1 &\n"
                                 "await grep -q . /proc/$!/task/$!/children\n"
                                 "ls /proc/$!/task | wc -l; kill $!; wait $!; echo $?");
    assert_string_equal(ran.out, formatted("1\n%d\n", 128 + SIGTERM));
    assert_contains(read_file("log"), "interrupted in endless.scn");
}

static void a_bad_request_grades_nobody(void **state)
{
    (void)state;
    bring_key();
    write_file("lost.scn", "program \"sum.c\" \"absent.c\"\n");
    struct ran ran = PGASIM("test", "--against", "lost.scn", "work");
    assert_status(ran, 2);
    assert_contains(ran.err, "there is no file 'absent.c'");
    assert_string_equal(ran.out, "");
    assert_status(PGASIM("test", "--against", "key.scn", "work", "--time-limit", "soon"), 2);
    assert_status(PGASIM("test", "--against", "key.scn", "work", "--feedback", "sum.c"), 3);
    assert_status(PGASIM("test", "key.scn", "--feedback", "pages"), 2);
}

static void a_folder_around_the_class_is_not_one_student(void **state)
{
    (void)state;
    bring_key();
    hand_in("work/atomic.c", "unpacked/lab/ann/sum.c");
    hand_in("work/racy.c", "unpacked/lab/bob/answer.c");
    struct ran ran = PGASIM("test", "--against", "key.scn", "unpacked");
    assert_status(ran, 2);
    assert_contains(ran.err, "holds only 'lab'");
    assert_null(strstr(ran.out, "pass,"));
}

static void export_names_give_the_student_and_the_file(void **state)
{
    (void)state;
    static const char *const names[][3] = {
        {"Ann de_Vries_12_assignsubmission_file_", "Ann de_Vries", ""},
        {"Ann Lee_12_assignsubmission_file", "Ann Lee", ""},
        {"Ann Lee_12_assignsubmission_file_my_sum.c", "Ann Lee", "my_sum.c"},
        {"leeann_1234_5678_my_sum-2.c", "leeann", "my_sum.c"},
        {"lee-kimann_LATE_1234_5678_sum.c", "lee-kimann", "sum.c"},
        {"Lab_1_alee_attempt_2025-03-01-12-30-45_my_sum.c", "alee", "my_sum.c"},
        {"Lab 1_alee_attempt_2025-03-01-12-30-45.txt", "alee", ""},
        {"lab_1_2_ann.c", "", ""},
        {"hw1_2025_1001_ann.c", "", ""},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct export_name read = {0};
        assert_int_equal(export_name_read(&read, names[i][0]), *names[i][1] != '\0');
        assert_string_equal(text_string(&read.student), names[i][1]);
        assert_string_equal(text_string(&read.file), names[i][2]);
        export_name_free(&read);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(a_class_of_twenty),
        FOLDER_TEST(a_submission_may_have_several_files),
        FOLDER_TEST(the_driver_runs_first_and_once),
        FOLDER_TEST(an_unfinished_line_does_not_spoil_the_drivers),
        FOLDER_TEST(no_answer_to_an_exercise_is_passed_over_in_silence),
        FOLDER_TEST(those_that_write_files_take_turns),
        FOLDER_TEST(a_limit_or_a_crash_costs_one_row),
        FOLDER_TEST(the_grader_forks_with_one_thread),
        FOLDER_TEST(a_bad_request_grades_nobody),
        FOLDER_TEST(a_folder_around_the_class_is_not_one_student),
        cmocka_unit_test(export_names_give_the_student_and_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
