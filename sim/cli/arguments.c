/* Checking a command line against its command's rows, and asking what it said. */
#include "sim/cli/command.h"

#include "traces/support/suggest.h"
#include "traces/support/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_word(const char *start, size_t length, const char *word)
{
    return strlen(word) == length && strncmp(start, word, length) == 0;
}

static void reject_option(const struct command *command, const char *word, struct problem *problem)
{
    char typed[64];
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(word, "="), word);
    struct suggestion suggestion = {.word = typed + strspn(typed, "-")};
    const struct command_option *option;
    for (size_t i = 0; (option = command_option_at(command, i)); i++)
        suggestion_consider(&suggestion, option->name);
    if (suggestion.best)
        problem_set(problem, STATUS_BAD_INPUT, "unknown option '%s'; did you mean '--%s'?", typed,
                    suggestion.best);
    else
        problem_set(problem, STATUS_BAD_INPUT, "unknown option '%s'; see `pgasim %s --help`", typed,
                    command->name);
}

/* `attached` is the value in the same word, as in --pes=4 or -Iinclude; or NULL. */
static const struct command_option *find_option(const struct command *command, const char *word,
                                                const char **attached)
{
    bool is_long = word[1] == '-';
    const char *name = word + 1 + is_long;
    size_t length = strcspn(name, "=");
    const struct command_option *option, *by_letter = NULL, *by_value = NULL;
    for (size_t i = 0; (option = command_option_at(command, i)); i++) {
        /* -output is a slip for --output, not -o with the value "utput". */
        if (is_word(name, length, option->name)) {
            *attached = name[length] ? name + length + 1 : NULL;
            return is_long ? option : NULL;
        }
        if (!is_long && option->letter == name[0])
            by_letter = option;
        if (option->bare_values && string_matches_any(word, option->bare_values))
            by_value = option;
    }
    if (by_value && !by_letter) {
        *attached = word;
        return by_value;
    }
    *attached = name[1] ? name + 1 : NULL;
    return by_letter;
}

static bool read_number(struct given_option *given, struct problem *problem)
{
    const struct command_option *option = given->option;
    char *end;
    errno = 0;
    given->number = strtoull(given->text, &end, 10);
    uint64_t max = option->max ? option->max : UINT64_MAX;
    if (!isdigit((unsigned char)given->text[0]) || *end)
        return problem_set(problem, STATUS_BAD_INPUT, "--%s takes a whole number, not '%s'",
                           option->name, given->text);
    if (given->number < option->min)
        return problem_set(problem, STATUS_BAD_INPUT, "--%s must be at least %" PRIu64 ", not %s",
                           option->name, option->min, given->text);
    if (errno == ERANGE || given->number > max)
        return problem_set(problem, STATUS_BAD_INPUT, "--%s has a limit of %" PRIu64 ", not %s",
                           option->name, max, given->text);
    return true;
}

static bool read_choice(struct given_option *given, struct problem *problem)
{
    char *choices = alloc_string(given->option->value), *rest = choices;
    struct suggestion suggestion = {.word = given->text};
    const char *choice;
    for (; (choice = strsep(&rest, "|")) && strcasecmp(choice, given->text) != 0; given->number++)
        suggestion_consider(&suggestion, choice);
    bool found = choice != NULL;
    if (!found)
        problem_set(problem, STATUS_BAD_INPUT, "--%s takes %s, not '%s'%s", given->option->name,
                    given->option->value, given->text, suggestion_hint(&suggestion).text);
    free(choices);
    return found;
}

/* Reads the option at **words, and moves on if its value is the next word. */
static bool read_option(struct arguments *arguments, char ***words, struct problem *problem)
{
    const char *word = **words;
    struct given_option given = {0};
    given.option = find_option(arguments->command, word, &given.text);
    if (!given.option) {
        reject_option(arguments->command, word, problem);
        return false;
    }
    enum option_type type = given.option->type;
    if (type == OPTION_FLAG && given.text)
        return problem_set(problem, STATUS_BAD_INPUT, "--%s takes no value", given.option->name);
    if (type != OPTION_FLAG && !given.text)
        given.text = *++*words;
    if (type != OPTION_FLAG && (!given.text || !*given.text))
        return problem_set(problem, STATUS_BAD_INPUT, "%s needs a value: %s", word,
                           given.option->value);
    if ((type == OPTION_NUMBER && !read_number(&given, problem)) ||
        (type == OPTION_CHOICE && !read_choice(&given, problem)))
        return false;
    *ARRAY_PUSH(arguments->options) = given;
    return true;
}

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static bool check_operands(const struct arguments *arguments, struct problem *problem)
{
    const struct command *command = arguments->command;
    if (arguments->operands.count < command->min_operands)
        return problem_set(problem, STATUS_BAD_INPUT,
                           "too few arguments\nusage: pgasim %s %s\nSee `pgasim %s --help`.",
                           command->name, command->operands, command->name);
    if (arguments->operands.count > command->max_operands)
        return problem_set(
            problem, STATUS_BAD_INPUT, "unexpected argument '%s'\nusage: pgasim %s %s",
            arguments->operands.items[command->max_operands], command->name, command->operands);
    return true;
}

bool arguments_parse(struct arguments *arguments, const struct command *command, char **words,
                     struct problem *problem)
{
    *arguments = (struct arguments){.command = command};
    bool options_ended = command->raw && !(words[0] && !words[1] && is_help(words[0]));
    for (; *words; words++) {
        const char *word = *words;
        /* `run -- -odd.scn` names the file, as there is no program yet to take arguments. */
        if (options_ended && command->passes_arguments && arguments->operands.count > 0) {
            *ARRAY_PUSH(arguments->passed) = word;
        } else if (options_ended || word[0] != '-' || word[1] == '\0') {
            *ARRAY_PUSH(arguments->operands) = word;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (is_help(word)) {
            arguments->wants_help = true;
            return true;
        } else if (!read_option(arguments, &words, problem)) {
            return false;
        }
    }
    return check_operands(arguments, problem);
}

void arguments_free(struct arguments *arguments)
{
    free(arguments->operands.items);
    free(arguments->passed.items);
    free(arguments->options.items);
}

static const struct given_option *last_given(const struct arguments *arguments, const char *name)
{
    for (size_t i = arguments->options.count; i-- > 0;)
        if (strcmp(arguments->options.items[i].option->name, name) == 0)
            return &arguments->options.items[i];
    return NULL;
}

bool option_given(const struct arguments *arguments, const char *name)
{
    return last_given(arguments, name) != NULL;
}

const char *option_text(const struct arguments *arguments, const char *name)
{
    const struct given_option *given = last_given(arguments, name);
    return given ? given->text : NULL;
}

uint64_t option_number(const struct arguments *arguments, const char *name, uint64_t fallback)
{
    const struct given_option *given = last_given(arguments, name);
    return given ? given->number : fallback;
}

bool option_quantity(const struct arguments *arguments, const char *name, enum dimension dimension,
                     uint64_t *value, struct problem *problem)
{
    const char *given = option_text(arguments, name);
    struct text why = {0};
    bool ok = !given || quantity_parse(dimension, given, value, &why) ||
              problem_set(problem, STATUS_BAD_INPUT, "--%s: %s", name, text_string(&why));
    text_free(&why);
    return ok;
}

const char *option_next(const struct arguments *arguments, const char *name, size_t *cursor)
{
    while (*cursor < arguments->options.count) {
        const struct given_option *given = &arguments->options.items[(*cursor)++];
        if (strcmp(given->option->name, name) == 0)
            return given->text;
    }
    return NULL;
}

bool options_exclude(const struct arguments *arguments, const char *one, const char *other,
                     struct problem *problem)
{
    if (option_given(arguments, one) && option_given(arguments, other))
        return problem_set(problem, STATUS_BAD_INPUT, "--%s and --%s cannot be used together", one,
                           other);
    return true;
}
