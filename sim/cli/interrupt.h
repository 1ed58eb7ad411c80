/* Ctrl-C as a request to stop soon and leave things in order. */
#ifndef SIM_CLI_INTERRUPT_H
#define SIM_CLI_INTERRUPT_H

#include <stdatomic.h>

/*
 * From the first call on, SIGINT, SIGTERM and SIGHUP set this flag instead of ending the process.
 * Another one, a second or more later, does end it.
 */
const atomic_bool *interrupt_flag(void);

/* If a signal came, ends the process by it now, so that a calling script stops too. */
void interrupt_finish(void);

#endif
