/* `pgasim help` and --help. */
#include "sim/cli/help.h"

#include "sim/cli/terminal.h"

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

static void print_entry(const char *term, const char *meaning)
{
    if (strlen(term) + 4 > HELP_COLUMN)
        printf("  %s\n%*s", term, HELP_COLUMN, "");
    else
        printf("  %-*s", HELP_COLUMN - 2, term);
    print_wrapped(meaning, HELP_COLUMN);
}

void help_print_overview(FILE *stream)
{
    fputs("pgasim simulates an OpenSHMEM job, its network and its key exchange in one process.\n"
          "\nusage: pgasim COMMAND [ARGUMENTS]\n\n",
          stream);
    const struct command *command;
    for (size_t i = 0; (command = command_at(i)); i++)
        fprintf(stream, "  %-9s %s\n", command->name, command->summary);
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
        if (option->letter)
            text_format(&term, "-%c, ", option->letter);
        text_format(&term, "--%s", option->name);
        if (option->value)
            text_format(&term, " %s", option->value);
        print_entry(term.bytes, option->help);
        text_free(&term);
    }
    if (command->examples)
        terminal_print(stdout, STYLE_BOLD, "\nExamples:\n");
    for (const char *line = command->examples; line && *line;) {
        int length = (int)strcspn(line, "\n");
        printf("  %.*s\n", length, line);
        line += length + (line[length] != '\0');
    }
}

static enum status run_help(const struct arguments *arguments, struct problem *problem)
{
    const struct command *command = NULL;
    if (arguments->operands.count == 0)
        help_print_overview(stdout);
    else if ((command = command_find(arguments->operands.items[0], problem)))
        help_print_command(command);
    return STATUS_OK;
}

const struct command help_command = {
    .name = "help",
    .operands = "[COMMAND]",
    .summary = "describe a command",
    .max_operands = 1,
    .run = run_help,
};
