/*
 * The settings by name. One row each drives the scenario parser, `--set`, the help text and the
 * trace's `run` table.
 */
#ifndef SIM_CORE_SETTINGS_TABLE_H
#define SIM_CORE_SETTINGS_TABLE_H

#include "sim/core/settings.h"
#include "traces/support/text.h"

/* Adds a line or two for each setting: its name, its values, its default and what it does. */
void settings_add_help(struct text *help);

/*
 * Calls `visit` with each setting's name and value, as `--set` would take them; then with each
 * per-PE value ("heap-size@1"), link ("link 0 1") and fault ("fault 1"). No name comes twice.
 */
void settings_visit(const struct settings *settings,
                    void (*visit)(void *context, const char *name, const char *value),
                    void *context);

#endif
