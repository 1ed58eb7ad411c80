/* `pgasim step --json`: where the run stands after the last command, for a program to show. */
#ifndef SIM_CLI_STEP_JSON_H
#define SIM_CLI_STEP_JSON_H

#include "sim/cli/stepper.h"
#include "sim/core/run.h"

/* Adds the story's rows to those that are kept. */
void step_json_keep_story(struct stepper *stepper);
/* Keeps what can happen next, and the state of the PEs. Call it between two steps. */
void step_json_keep_state(struct stepper *stepper);
/* `trace_path` may be NULL. */
void step_json_add(struct text *json, const struct stepper *stepper,
                   const struct run_result *result, const char *token, const char *trace_path);

#endif
