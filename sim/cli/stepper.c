/* The commands of `pgasim step`. */
#include "sim/cli/stepper.h"
#include "sim/cli/outputs.h"

#include "model/arithmetic.h"
#include "sim/cli/terminal.h"
#include "traces/support/file.h"
#include "traces/support/suggest.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MOST_OPTIONS_SHOWN = 40
};

__attribute__((format(printf, 2, 3))) static void complain(struct stepper *stepper,
                                                           const char *format, ...)
{
    struct text message = {0};
    WITH_ARGUMENTS(format, text_vformat(&message, format, arguments));
    terminal_print(stderr, STYLE_BAD, "error: %s\n", text_string(&message));
    text_free(&message);
    stepper->had_mistake = true;
}

/* A whole number within bounds, or a complaint. */
static bool read_number(struct stepper *stepper, const char *word, const char *what, uint64_t least,
                        uint64_t most, uint64_t *number)
{
    char *end;
    *number = strtoull(word, &end, 10);
    if (isdigit((unsigned char)*word) && !*end && *number >= least && *number <= most)
        return true;
    complain(stepper, "expected %s from %" PRIu64 " to %" PRIu64 "%s%.40s%s", what, least, most,
             *word ? ", not '" : "", word, *word ? "'" : "");
    return false;
}

static bool read_pe(struct stepper *stepper, const char *word, int *pe)
{
    if (strncasecmp(word, "pe", 2) == 0)
        word += 2 + strspn(word + 2, " \t");
    uint64_t number = 0;
    bool ok = read_number(stepper, word, "a PE", 0, (uint64_t)stepper->job->settings.config.pes - 1,
                          &number);
    *pe = (int)number;
    return ok;
}

static bool can_move(struct stepper *stepper)
{
    if (stepper->option_count == 0)
        complain(stepper, "the run is over; go `back`, or `quit`");
    return stepper->option_count > 0;
}

void stepper_list(const struct stepper *stepper)
{
    struct text text = {0};
    text_add(&text, stepper->option_count > 0 ? "What can happen next:\n" : "The run is over.\n");
    for (size_t i = 0; i < stepper->option_count && i < MOST_OPTIONS_SHOWN; i++) {
        const struct action *action = stepper->options[i];
        text_format(&text, "%3zu. ", i + 1);
        story_describe(&text, stepper->world, action);
        if (action->held)
            text_add(&text, "  [must wait for an earlier message]");
        else if (action_allows(action, MOVE_DROP))
            text_add(&text, action_allows(action, MOVE_REFUSE) ? "  [or drop, duplicate, refuse]"
                                                               : "  [or drop, duplicate]");
        text_add(&text, "\n");
    }
    if (stepper->option_count > MOST_OPTIONS_SHOWN)
        text_format(&text, "     and %zu more\n", stepper->option_count - MOST_OPTIONS_SHOWN);
    terminal_print_text(stepper->dialogue, STYLE_PLAIN, &text);
}

/* ---- Commands that move the run ---- */

/* With no number, the first message to which the move applies. */
static void make_move(struct stepper *stepper, const char *word, enum move move)
{
    uint64_t number = 1;
    if (!can_move(stepper) ||
        (*word && !read_number(stepper, word, "an option", 1, stepper->option_count, &number)))
        return;
    struct action **options = stepper->options;
    while (!*word && number <= stepper->option_count &&
           !(action_message(options[number - 1]) && action_allows(options[number - 1], move)))
        number++;
    if (number > stepper->option_count) {
        complain(stepper, "no such message is on its way");
    } else if (action_allows(options[number - 1], move)) {
        stepper->errand = ERRAND_CHOICE;
        stepper->choice = (struct choice){options[number - 1], move};
    } else if (move == MOVE_TAKE) {
        complain(stepper, "that message must let an earlier one arrive first");
    } else {
        complain(stepper,
                 move == MOVE_REFUSE
                     ? "only an RKEY_REQ can be refused, and only once"
                     : "only a key message can be dropped or duplicated; the others are reliable");
    }
}

static void run_pe(struct stepper *stepper, const char *word)
{
    if (!can_move(stepper) || !read_pe(stepper, word, &stepper->pe))
        return;
    for (size_t i = 0; i < stepper->option_count; i++)
        if (stepper->options[i]->kind == ACTION_THREAD && stepper->options[i]->pe == stepper->pe &&
            !stepper->options[i]->spin.is_aside)
            stepper->errand = ERRAND_RUN_PE;
    if (stepper->errand == ERRAND_NONE)
        complain(stepper, "PE %d cannot run now; `where` says why", stepper->pe);
}

static void next(struct stepper *stepper, const char *word)
{
    stepper->count = 1;
    if (can_move(stepper) &&
        (!*word || read_number(stepper, word, "a count", 1, UINT32_MAX, &stepper->count)))
        stepper->errand = ERRAND_NEXT;
}

static void finish(struct stepper *stepper, const char *word)
{
    (void)word;
    stepper->count = UINT64_MAX;
    if (stepper->option_count > 0)
        stepper->errand = ERRAND_NEXT;
}

static void back(struct stepper *stepper, const char *word)
{
    uint64_t count = 1;
    if (stepper->commands.count == 0) {
        complain(stepper, "this is the start of the run");
    } else if (!*word ||
               read_number(stepper, word, "a count", 1, stepper->commands.count, &count)) {
        stepper->commands.count -= count;
        stepper->schedule.picks.count = stepper->commands.items[stepper->commands.count];
        stepper->errand = ERRAND_RESTART;
    }
}

static void quit(struct stepper *stepper, const char *word)
{
    (void)word;
    stepper->errand = ERRAND_QUIT;
}

/* ---- Commands that look ---- */

enum inspection {
    VIEW_NONE,
    VIEW_CACHE,
    VIEW_MEMORY,
    VIEW_THREADS
};

static void show(struct stepper *stepper, const char *word, enum inspection view)
{
    int pes = stepper->job->settings.config.pes;
    int first = 0;
    if (*word && !read_pe(stepper, word, &first))
        return;
    struct text text = {0};
    for (int pe = first; *word ? pe == first : pe < pes && pe < MOST_PES_SHOWN; pe++) {
        if (view == VIEW_CACHE)
            inspect_cache(&text, stepper->world, pe);
        else if (view == VIEW_MEMORY)
            inspect_memory(&text, &stepper->story.effects.inspector, stepper->world, pe);
        else
            inspect_threads(&text, stepper->world, pe);
    }
    if (!*word && pes > MOST_PES_SHOWN)
        text_add(&text, "Name a PE to see one of the others.\n");
    terminal_print_text(stepper->dialogue, STYLE_PLAIN, &text);
}

static void list(struct stepper *stepper, const char *word)
{
    (void)word;
    stepper_list(stepper);
}

static void save(struct stepper *stepper, const char *path)
{
    stepper->schedule.new_rules = stepper->chooser.used_new_rules;
    char *token = schedule_token(&stepper->schedule);
    struct text line = {0};
    struct problem problem = {0};
    text_format(&line, "%s\n", token);
    if (*path &&
        !(output_check(path, FILE_OTHER, stepper->arguments, stepper->job, &problem) &&
          outputs_check_distinct(option_text(stepper->arguments, "output"), path, &problem) &&
          file_write(path, line.bytes, line.length, &problem)))
        complain(stepper, "%s", problem.message);
    terminal_print(stepper->dialogue, STYLE_PLAIN, "replay token: %s\n", token);
    text_free(&line);
    free(token);
}

static void help(struct stepper *stepper, const char *word);

static const struct step_command {
    const char *name, *alias, *operand, *help;
    /* One of these three does it. */
    void (*obey)(struct stepper *stepper, const char *operand);
    enum inspection view;
    enum move move;
} commands[] = {
    {"deliver", "take", "[N]",
     "let option N happen (the number alone will do), or the first message", .move = MOVE_TAKE},
    {"drop", "lose", "[N]", "lose a key message", .move = MOVE_DROP},
    {"duplicate", "dup", "[N]", "send a key message twice", .move = MOVE_DUPLICATE},
    {"refuse", "fail", "[N]", "have the target refuse an RKEY_REQ", .move = MOVE_REFUSE},
    {"run", "pe", "PE", "run a PE until it must wait", .obey = run_pe},
    {"next", "n", "[COUNT]", "take the usual next step; so does an empty line on a terminal",
     .obey = next},
    {"finish", "continue", "", "take the usual steps to the end", .obey = finish},
    {"back", "undo", "[COUNT]", "take back the last command that moved the run", .obey = back},
    {"list", "l", "", "show what can happen next", .obey = list},
    {"where", "status", "[PE]", "show what each thread waits for", .view = VIEW_THREADS},
    {"cache", "caches", "[PE]", "show mkeys_cache", .view = VIEW_CACHE},
    {"memory", "mem", "[PE]", "show the symmetric objects", .view = VIEW_MEMORY},
    {"save", "token", "[FILE]", "print the replay token of the steps so far, and write it to FILE",
     .obey = save},
    {"help", "?", "", "show this list", .obey = help},
    {"quit", "q", "", "stop", .obey = quit},
};

static void help(struct stepper *stepper, const char *word)
{
    (void)word;
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        terminal_print(stepper->dialogue, STYLE_PLAIN, "  %-9s %-8s %s\n", commands[i].name,
                       commands[i].operand, commands[i].help);
}

/* ---- Reading ---- */

static void obey(struct stepper *stepper, char *line)
{
    if (isdigit((unsigned char)*line)) {
        make_move(stepper, line, MOVE_TAKE);
        return;
    }
    char *operand = line + strcspn(line, " \t");
    if (*operand)
        *operand++ = '\0';
    operand += strspn(operand, " \t");
    struct suggestion suggestion = {.word = line};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcasecmp(line, commands[i].name) == 0 || strcasecmp(line, commands[i].alias) == 0) {
            if (commands[i].obey)
                commands[i].obey(stepper, operand);
            else if (commands[i].view != VIEW_NONE)
                show(stepper, operand, commands[i].view);
            else
                make_move(stepper, operand, commands[i].move);
            return;
        }
        suggestion_consider(&suggestion, commands[i].name);
    }
    complain(stepper, "unknown command '%.40s'; try `%s`", line,
             suggestion.best ? suggestion.best : "help");
}

static char *trim(char *line)
{
    size_t length = strcspn(line, "#\r\n");
    while (length > 0 && isspace((unsigned char)line[length - 1]))
        length--;
    line[length] = '\0';
    return line + strspn(line, " \t");
}

void stepper_ask(struct stepper *stepper)
{
    char *buffer = NULL;
    size_t capacity = 0;
    stepper->errand = ERRAND_NONE;
    while (stepper->errand == ERRAND_NONE) {
        if (stepper->interactive)
            terminal_print(stepper->dialogue, STYLE_BOLD, "step> ");
        fflush(stepper->dialogue);
        if (getline(&buffer, &capacity, stdin) < 0) {
            terminal_print(stepper->dialogue, STYLE_PLAIN, "%s", stepper->interactive ? "\n" : "");
            stepper->errand = ERRAND_QUIT;
            break;
        }
        char *line = trim(buffer);
        if (*line && !stepper->interactive)
            terminal_print(stepper->dialogue, STYLE_BOLD, "step> %s\n", line);
        if (*line)
            obey(stepper, line);
        else if (stepper->interactive)
            next(stepper, line);
    }
    free(buffer);
    if (stepper->errand < ERRAND_RESTART)
        *ARRAY_PUSH(stepper->commands) = stepper->schedule.picks.count;
}
