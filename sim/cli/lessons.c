/*
 * `pgasim lessons`: the course's scenarios and programs, which pgasim carries inside itself. Each
 * opens with a line such as "# Lesson 3: Who needs a key?", and that gives its place in the list.
 * An assignment is the whole folder around such a file.
 */
#include "model/arithmetic.h"
#include "sim/cli/command.h"
#include "sim/cli/terminal.h"
#include "traces/support/embedded.h"
#include "traces/support/file.h"
#include "traces/support/quote.h"
#include "traces/support/suggest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct shelf {
    const char *folder, *opening, *heading;
    const char *prefix; /* of the number by which one can be asked for; NULL if by name only */
    const char *next;   /* the command to try on a copy */
    const char *check;  /* for a whole folder: the file in it that the command takes */
} shelves[] = {
    {"scenarios/lessons/", "# Lesson ", "Lessons on keys and the runtime", "", "run --explain",
     NULL},
    {"scenarios/lessons/", "/* Lesson C", "Lessons on programming in C", "C", "run", NULL},
    {"scenarios/exercises/", "# Exercise ", "Exercises, which fail until you mend them", NULL,
     "test", NULL},
    {"scenarios/assignments/", "/* Assignment ", "Assignments in C, each a folder", "A", "test",
     "check.scn"},
    {"scenarios/properties/", "# Property ", "Properties, which `pgasim audit` asks of a protocol",
     NULL, "test", NULL},
    {0},
};

struct lesson {
    const struct embedded_file *file;
    const struct shelf *shelf;
    char name[64];
    long number;
    char label[24]; /* the number with its prefix, such as C3 */
    const char *question;
    int question_length;
};
typedef ARRAY(struct lesson) lesson_list;

static int compare_lessons(const void *one, const void *other)
{
    const struct lesson *a = one, *b = other;
    return ORDER_THEN(ORDER_OF(a->shelf, b->shelf),
                      ORDER_THEN(ORDER_OF(a->number, b->number), strcmp(a->name, b->name)));
}

static struct lesson read_lesson(const struct embedded_file *file, const struct shelf *shelf)
{
    char *rest;
    struct lesson lesson = {.file = file, .shelf = shelf};
    lesson.number = strtol(file->text + strlen(shelf->opening), &rest, 10);
    snprintf(lesson.label, sizeof lesson.label, "%s%ld", shelf->prefix ? shelf->prefix : "",
             lesson.number);

    lesson.question = rest + strspn(rest, ": ");
    lesson.question_length = (int)strcspn(lesson.question, "*\n");
    while (lesson.question_length && lesson.question[lesson.question_length - 1] == ' ')
        lesson.question_length--;

    const char *name = path_name(file->path);
    snprintf(lesson.name, sizeof lesson.name, "%.*s", (int)(path_ending(name) - name), name);
    return lesson;
}

static lesson_list list_lessons(void)
{
    lesson_list lessons = {0};
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        for (const struct shelf *shelf = shelves; shelf->folder; shelf++) {
            if (string_starts_with(file->path, shelf->folder) &&
                string_starts_with(file->text, shelf->opening))
                *ARRAY_PUSH(lessons) = read_lesson(file, shelf);
        }
    }
    ARRAY_SORT(lessons, compare_lessons);
    return lessons;
}

static void print_lessons(const lesson_list *lessons)
{
    for (size_t i = 0; i < lessons->count; i++) {
        const struct lesson *lesson = &lessons->items[i];
        if (i == 0 || lesson[-1].shelf != lesson->shelf)
            terminal_print(stdout, STYLE_BOLD, "%s%s\n", i ? "\n" : "", lesson->shelf->heading);
        terminal_print(stdout, STYLE_PLAIN, "  %2s  %-18s %.*s\n", lesson->label, lesson->name,
                       lesson->question_length, lesson->question);
    }
    terminal_print(stdout, STYLE_PLAIN, "\nTo get a copy to edit: pgasim lessons NAME\n");
}

static bool has_number(const struct lesson *lesson, const char *word)
{
    const char *prefix = lesson->shelf->prefix;
    if (!prefix || strncasecmp(word, prefix, strlen(prefix)) != 0)
        return false;
    char *end;
    return strtol(word + strlen(prefix), &end, 10) == lesson->number && !*end;
}

/* By name, by file name, or by number. */
static const struct lesson *find_lesson(const lesson_list *lessons, const char *word,
                                        struct problem *problem)
{
    struct suggestion suggestion = {.word = word};
    FOR_EACH (const struct lesson, lesson, *lessons) {
        if (strcmp(word, lesson->name) == 0 || strcmp(word, path_name(lesson->file->path)) == 0 ||
            has_number(lesson, word))
            return lesson;
        suggestion_consider(&suggestion, lesson->name);
    }
    problem_set(problem, STATUS_BAD_INPUT, "there is no lesson or exercise '%s'%s", word,
                suggestion.best ? suggestion_hint(&suggestion).text
                                : "; `pgasim lessons` lists them");
    return NULL;
}

/* Claims the name first, so that nobody's work can be overwritten. */
static bool write_copy(const struct embedded_file *file, const char *path, struct problem *problem)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0 && errno == EEXIST)
        return problem_set(problem, STATUS_BAD_INPUT,
                           "'%s' already exists, and is left as it is; -o chooses another place",
                           path);
    if (descriptor < 0)
        return problem_set(problem, STATUS_ENVIRONMENT, "cannot write '%s': %s", path,
                           strerror(errno));
    close(descriptor);
    if (file_write(path, file->text, file->size_bytes, problem))
        return true;
    unlink(path);
    return false;
}

static bool make_folder(const char *path, struct problem *problem)
{
    return path_is_folder(path) || mkdir(path, 0777) == 0 ||
           problem_set(problem, STATUS_ENVIRONMENT, "cannot make the folder '%s': %s", path,
                       strerror(errno));
}

/* Writes the files that are missing, and leaves those that exist. */
static bool write_folder(const struct lesson *lesson, const char *folder, struct problem *problem)
{
    if (!make_folder(folder, problem))
        return false;
    bool whole = true;
    size_t length = (size_t)(path_name(lesson->file->path) - lesson->file->path);
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (strncmp(file->path, lesson->file->path, length) != 0)
            continue;
        char *path = string_format("%s/%s", folder, path_name(file->path));
        whole &= write_copy(file, path, problem);
        free(path);
    }
    return whole;
}

static void copy_lesson(const struct lesson *lesson, const char *place, struct problem *problem)
{
    const struct shelf *shelf = lesson->shelf;
    struct text path = {0}, report = {0};
    if (place)
        text_add(&path, place);
    if (place && path_is_folder(place) && place[strlen(place) - 1] != '/')
        text_add(&path, "/");
    if (!place || path_is_folder(place))
        text_add(&path, shelf->check ? lesson->name : path_name(lesson->file->path));

    if (shelf->check ? write_folder(lesson, text_string(&path), problem)
                     : write_copy(lesson->file, text_string(&path), problem)) {
        text_format(&report, "Wrote %s. Next: pgasim %s ", path.bytes, shelf->next);
        if (shelf->check)
            text_format(&path, "/%s", shelf->check);
        quote_shell_path(&report, path.bytes);
        terminal_print(stdout, STYLE_PLAIN, "%s\n", report.bytes);
    }
    text_free(&path);
    text_free(&report);
}

static void copy_lessons(const lesson_list *lessons, const struct arguments *arguments,
                         struct problem *problem)
{
    bool all = option_given(arguments, "all");
    if (all && arguments->operands.count) {
        problem_set(problem, STATUS_BAD_INPUT, "give either names or --all, not both");
        return;
    }
    for (size_t i = 0; i < arguments->operands.count; i++)
        if (!find_lesson(lessons, arguments->operands.items[i], problem))
            return;

    const char *place = option_text(arguments, "output");
    size_t count = all ? lessons->count : arguments->operands.count;
    bool needs_folder = place && (count > 1 || !*path_name(place));
    if (needs_folder && !make_folder(place, problem))
        return;
    for (size_t i = 0; i < count; i++)
        copy_lesson(all ? &lessons->items[i]
                        : find_lesson(lessons, arguments->operands.items[i], problem),
                    place, problem);
}

static enum status run_lessons(const struct arguments *arguments, struct problem *problem)
{
    lesson_list lessons = list_lessons();
    if (arguments->operands.count || option_given(arguments, "all"))
        copy_lessons(&lessons, arguments, problem);
    else if (option_given(arguments, "output"))
        problem_set(problem, STATUS_BAD_INPUT, "-o needs the name of a lesson to copy, or --all");
    else
        print_lessons(&lessons);
    free(lessons.items);
    return STATUS_OK;
}

static const struct command_option options[] = {
    {.name = "output",
     .letter = 'o',
     .type = OPTION_PATH,
     .value = "PATH",
     .help = "the file or folder to copy to, in place of the current folder"},
    {.name = "all", .type = OPTION_FLAG, .help = "copy all that the list has"},
    {0},
};

const struct command lessons_command = {
    .name = "lessons",
    .operands = "[NAME]...",
    .summary = "list the lessons and exercises, or copy one out to edit",
    .description =
        "With no name, lists the scenarios and programs of the course. With a name, or the number "
        "of a lesson or assignment, writes a copy of it. A file that exists is never overwritten.",
    .examples = "pgasim lessons\npgasim lessons first-key\npgasim lessons C1\npgasim lessons --all "
                "-o course\n",
    .options = {options},
    .max_operands = MANY_OPERANDS,
    .run = run_lessons,
};
