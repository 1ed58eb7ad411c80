/* Writing to stdout and stderr, which may be a terminal, a file or a pipe that has closed. */
#ifndef SIM_CLI_TERMINAL_H
#define SIM_CLI_TERMINAL_H

#include "traces/support/problem.h"
#include "traces/support/text.h"

#include <stdio.h>

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD
};

/* For people. Whatever the arguments hold is made printable; the style needs colour. */
__attribute__((format(printf, 3, 4))) void terminal_print(FILE *stream, enum style style,
                                                          const char *format, ...);
/* The same for a text, which it frees. */
void terminal_print_text(FILE *stream, enum style style, struct text *text);

/* For data on stdout: byte for byte into a file or pipe, and made printable on a terminal. */
void terminal_write_data(const char *string);

/*
 * Shows a line on stderr that the next one replaces, if that is a terminal and the command has
 * taken a while. It is cheap to call often. The two functions above erase it first.
 */
__attribute__((format(printf, 1, 2))) void progress_show(const char *format, ...);
/* Whether that would show anything now. */
bool progress_is_due(void);
void progress_clear(void);

/* Flushes stdout. A failed write is a problem, unless the reader of a pipe just had enough. */
void terminal_finish(struct problem *problem);

#endif
