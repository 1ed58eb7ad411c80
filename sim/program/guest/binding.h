/* A function of pgasim's that takes the place of one that a program calls. */
#ifndef SIM_PROGRAM_GUEST_BINDING_H
#define SIM_PROGRAM_GUEST_BINDING_H

#include <stdint.h>
#include <string.h>

/* A table of these ends with {0}. */
struct binding {
    const char *name;
    void (*function)(void);
};

#define BIND_AS(name, function)          \
    {                                    \
        name, (void (*)(void))(function) \
    }
/* The function that takes the place of NAME is called pe_NAME. */
#define BIND(name) BIND_AS(#name, pe_##name)

/* For a call that means nothing here: it gives 0, or NULL. */
static inline uintptr_t pe_succeed(void)
{
    return 0;
}

/* The row of that name, or else the table's last. */
static inline const struct binding *binding_find(const struct binding *table, const char *name)
{
    while (table->name && strcmp(table->name, name) != 0)
        table++;
    return table;
}

#endif
