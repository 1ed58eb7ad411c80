#include "model/arithmetic.h"
#include "sim/program/build/bindings.h"

const char *binding_routine_name(const char *name)
{
    static const char *const starts[] = {"shmem",  "shmalloc", "shrealloc", "shfree",
                                         "_my_pe", "_num_pes", "start_pes"};
    /* SGI's library had these two. No header declares them, as they are popular as variables. */
    if (strcmp(name, "my_pe") == 0 || strcmp(name, "num_pes") == 0)
        name = name[0] == 'm' ? "_my_pe" : "_num_pes";
    name += name[0] == 'p';
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (string_starts_with(name, starts[i]))
            return name;
    return NULL;
}
