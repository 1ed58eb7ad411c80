/* What a program's undefined names stand for in the playground: only what include/ declares. */
#include "sim/program/build/bindings.h"

#include "model/arithmetic.h"
#include "sim/web/c/emulator.h"

#include <assert.h>

/* As in linux/bindings.c. The first two go before those whose functions they replace. */
static const struct {
    const struct binding *table;
    bool counted;
} tables[] = {
    {wide_bindings, true},      {format_bindings, true},   {atomic_bindings, false},
    {string_bindings, false},   {sleep_bindings, false},   {allocator_bindings, true},
    {exit_bindings, true},      {identity_bindings, true}, {random_bindings, true},
    {stream_bindings, true},    {stdio_bindings, true},    {crash_bindings, true},
    {complaint_bindings, true}, {reader_bindings, true},
};

any_function *binding_in(const struct binding *table, const char *name)
{
    any_function *function = binding_find(table, name)->function;
    assert(function);
    return function;
}

static const struct prototype *prototype_of(const char *name)
{
    const struct prototype *prototype = prototypes;
    while (prototype->name && strcmp(prototype->name, name) != 0)
        prototype++;
    return prototype;
}

struct foreign foreign_find(const char *name)
{
    const char *routine = binding_routine_name(name);
    const struct prototype *prototype = prototype_of(routine ? routine : name);
    struct foreign foreign = {prototype->adapt, prototype->function, !routine};
    for (size_t i = 0; prototype->name && !foreign.function && i < COUNT_OF(tables); i++)
        foreign = (struct foreign){prototype->adapt, binding_find(tables[i].table, name)->function,
                                   tables[i].counted};
    return foreign;
}

bool binding_exists(const char *name)
{
    return foreign_find(name).function;
}

/* All that a program can call here is either watched, or keeps no state. */
unsigned unseen_assumptions(const struct native *native)
{
    (void)native;
    return 0;
}

/* There are no threads, and so no mutexes. */
void locks_free(struct strand *strand)
{
    (void)strand;
}
