/* What the port asks of JavaScript. imports.js links these, and command.js answers them. */
#ifndef SIM_WEB_ENGINE_IMPORTS_H
#define SIM_WEB_ENGINE_IMPORTS_H

#include "traces/support/text.h"

/* Returns the program's exit status, or -1 if there is none of that name. */
int web_run_program(const char *const *arguments, const char *input, size_t input_bytes,
                    struct text *output, struct text *errors);

/* And what JavaScript calls, besides the C library and text_add_bytes: it acts as Ctrl-C. */
void web_interrupt(void);

#endif
