/* `pgasim help` and --help. */
#include "sim/cli/help.h"

#include "model/arithmetic.h"
#include "sim/cli/terminal.h"
#include "sim/core/settings_table.h"

#include <string.h>

enum {
    PAGE_COLUMNS = 80,
    HELP_COLUMN = 26
};

/* Continues a line that is `indent` columns long, and indents its further lines as much. */
static void print_wrapped(const char *words, int indent)
{
    int column = indent;
    while (*words) {
        int length = (int)strcspn(words, " \n");
        if (column > indent && column + 1 + length > PAGE_COLUMNS)
            column = printf("\n%*s", indent, "") > 0 ? indent : 0;
        column += printf("%s%.*s", column > indent ? " " : "", length, words);
        words += length;
        if (*words == '\n' && words[1])
            column = printf("\n\n%*s", indent, "") > 0 ? indent : 0;
        words += *words != '\0';
    }
    putchar('\n');
}

static void print_indented(FILE *stream, const char *lines)
{
    struct text text = {0};
    text_add_indented(&text, "  ", lines);
    fputs(text_string(&text), stream);
    text_free(&text);
}

static void print_entry(const char *term, const char *meaning)
{
    if (strlen(term) + 4 > HELP_COLUMN)
        printf("  %s\n%*s", term, HELP_COLUMN, "");
    else
        printf("  %-*s", HELP_COLUMN - 2, term);
    print_wrapped(meaning, HELP_COLUMN);
}

void help_add_option_term(struct text *term, const struct command_option *option)
{
    if (option->letter)
        text_format(term, "-%c, ", option->letter);
    text_format(term, "--%s", option->name);
    if (option->value)
        text_format(term, " %s", option->value);
}

void help_print_overview(FILE *stream)
{
    fputs(HELP_PURPOSE "\n"
                       "\nusage: pgasim COMMAND [ARGUMENTS]\n\n",
          stream);
    const struct command *command;
    for (size_t i = 0; (command = command_at(i)); i++)
        fprintf(stream, "  %-9s %s\n", command->name, command->summary);
    fputs("\nExit status:\n", stream);
    print_indented(stream, HELP_STATUSES);
    fputs("\n`pgasim COMMAND --help` describes one, and `pgasim --version` gives the version.\n"
          "New here? Start with `pgasim lessons`.\n",
          stream);
}

void help_print_command(const struct command *command)
{
    printf("usage: pgasim %s%s %s\n\n", command->name, command->options[0] ? " [OPTIONS]" : "",
           command->operands);
    print_wrapped(command->description ? command->description : command->summary, 0);
    if (command->options[0])
        terminal_print(stdout, STYLE_BOLD, "\nOptions:\n");
    const struct command_option *option;
    for (size_t i = 0; (option = command_option_at(command, i)); i++) {
        struct text term = {0};
        help_add_option_term(&term, option);
        print_entry(term.bytes, option->help);
        text_free(&term);
    }
    if (command->examples) {
        terminal_print(stdout, STYLE_BOLD, "\nExamples:\n");
        print_indented(stdout, command->examples);
    }
}

static void print_settings(void)
{
    struct text settings = {0};
    settings_add_help(&settings);
    fputs(text_string(&settings), stdout);
    text_free(&settings);
}

static const struct {
    const char *name;
    void (*print)(void);
} topics[] = {
    {"settings", print_settings},
    {"man", help_print_man_page},
    {"bash-completion", help_print_bash_completion},
    {"zsh-completion", help_print_zsh_completion},
};

static enum status run_help(const struct arguments *arguments, struct problem *problem)
{
    if (arguments->operands.count == 0) {
        help_print_overview(stdout);
        return STATUS_OK;
    }
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        if (strcmp(arguments->operands.items[0], topics[i].name) == 0) {
            topics[i].print();
            return STATUS_OK;
        }
    }
    const struct command *command = command_find(arguments->operands.items[0], problem);
    if (command)
        help_print_command(command);
    return STATUS_OK;
}

const struct command help_command = {
    .name = "help",
    .operands = "[COMMAND|TOPIC]",
    .summary = "describe a command, or list the settings",
    .description = "Describes a command or a topic. The topic `settings` lists what a scenario and "
                   "--set can set. `man` prints the man page, and `bash-completion` and "
                   "`zsh-completion` print code for those shells.",
    .examples = "pgasim help settings\nsource <(pgasim help bash-completion)\n",
    .max_operands = 1,
    .run = run_help,
};
