/*
 * What a program's undefined names stand for. The OpenSHMEM routines are exported by pgasim itself.
 * The compiler's hooks, and the parts of the C library that each PE needs for itself, are in these
 * tables; pgasim's own calls to the C library never pass through them.
 */
#ifndef SIM_PROGRAM_BUILD_BINDINGS_H
#define SIM_PROGRAM_BUILD_BINDINGS_H

#include "sim/program/guest/binding.h"
#include "sim/program/guest/guest.h"

extern const struct binding access_bindings[], atomic_bindings[], string_bindings[],
    sleep_bindings[], lock_bindings[], thread_local_bindings[], sanitizer_bindings[];
extern const struct binding allocator_bindings[], clock_bindings[], exit_bindings[],
    identity_bindings[], option_bindings[], random_bindings[], stream_bindings[], stdio_bindings[],
    thread_bindings[], crash_bindings[], complaint_bindings[], file_bindings[], reader_bindings[];
extern const struct binding region_bindings[], loop_bindings[], block_bindings[], task_bindings[],
    exclusion_bindings[], routine_bindings[];

/* For a name like an OpenSHMEM routine's, or its profiling name: the routine's own. Else NULL. */
const char *binding_routine_name(const char *name);

/* Whether pgasim provides that name. */
bool binding_exists(const char *name);

/* For a name that it does not provide: the part of OpenMP that it belongs to, or NULL. */
const char *binding_openmp_feature(const char *name);

/* What an import should point to in one PE's copy, given what the system's loader made of it. */
uintptr_t binding_resolve(const struct import *import, struct guest *guest, uintptr_t loaded);

#endif
