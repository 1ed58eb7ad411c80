/*
 * A function that pgasim does not replace runs unseen. Unless it is known to keep no state, a
 * verdict on a program that can call it has to say so.
 */
#include "sim/program/libc/libc.h"
#include "traces/support/file.h"

#include <dlfcn.h>

/* Shell patterns. Nor has the mathematics library any state, but for `second_results`. */
/* clang-format off */
static const char *const stateless[] = {
    "abs", "labs", "llabs", "div", "ldiv", "lldiv", "ffs*", "[hn]to[hn][ls]",
    "ldexp*", "scalbn*", "copysign*", "finite*", "__finite*", "*isnan*", "*isinf*", "__signbit*",
    "isal*", "isblank", "iscntrl", "isdigit", "isgraph", "islower", "isprint", "ispunct", "isspace", "isupper",
    "isxdigit", "tolower", "toupper", "__ctype_*", "__errno_location", "strerror", "difftime",
    "*setjmp", "*longjmp", "__stack_chk_fail", "getpagesize", "sysconf",
    "pthread_*attr_*", "pthread_equal", "thrd_equal", "sigemptyset", "sigaddset", "sigfillset", NULL};
static const char *const second_results[] = {"frexp*", "modf*", "remquo*", "sincos*", "lgamma*_r", NULL};
static const char *const random_sources[] = {"getrandom", "getentropy", "arc4random*", NULL};
static const char *const thread_starters[] = {"pthread_create", "thrd_create", "GOMP_parallel*", NULL};
static const char *const atomics[] = {"__tsan_atomic*", "__atomic_*", NULL};
/* clang-format on */

static bool is_mathematics(const void *function)
{
    Dl_info info;
    return dladdr(function, &info) && string_starts_with(path_name(info.dli_fname), "libm.so");
}

static bool imports_any(const struct image *image, const char *const *patterns)
{
    while (*patterns && !image_imports(image, *patterns))
        patterns++;
    return *patterns != NULL;
}

unsigned unseen_assumptions(const struct native *native)
{
    unsigned assumptions = 0;
    if (imports_any(&native->image, thread_starters) && imports_any(&native->image, atomics))
        assumptions |= ASSUMPTION_BIT(ASSUMES_MEMORY_ORDER);
    if (image_imports(&native->image, "GOMP_*"))
        assumptions |= ASSUMPTION_BIT(ASSUMES_OPENMP);
    if (native->image.declarations.passes_structs && !native->image.is_from_clang)
        assumptions |= ASSUMPTION_BIT(ASSUMES_STRUCTS);
    if (image_imports(&native->image, "signgam"))
        assumptions |= ASSUMPTION_BIT(ASSUMES_LIBRARY);
    FOR_EACH (const struct import, import, native->image.imports) {
        if (!import->is_function || native->image.is_provided(import->name) ||
            string_matches_any(import->name, stateless))
            continue;
        if (string_matches_any(import->name, random_sources))
            assumptions |= ASSUMPTION_BIT(ASSUMES_RANDOMNESS);
        else if (string_matches_any(import->name, second_results) ||
                 !is_mathematics(dlsym(native->copies[0].handle, import->name)))
            assumptions |= ASSUMPTION_BIT(ASSUMES_LIBRARY);
    }
    return assumptions;
}
