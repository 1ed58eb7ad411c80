/*
 * From parsed files and the command line to a job. Settings apply in layers: the defaults, the
 * machine, the top level of the file, a variant, and the overrides. The rest is then checked
 * against the result.
 */
#ifndef SIM_SCENARIO_LOADER_H
#define SIM_SCENARIO_LOADER_H

#include "sim/scenario/script.h"

/* A setting that was given, and where. */
struct given {
    struct assignment assignment;
    const struct span *span; /* NULL on the command line */
    bool by_machine;
};

struct loader {
    struct scenario *scenario;
    struct settings *settings;
    struct problem *problem;
    struct script *script;           /* has the memory and the blocks */
    const struct script *rules;      /* has all else: the same, or a teacher's key */
    const struct section *layers[2]; /* its top level, then the variant if there is one */
    size_t layer_count;
    ARRAY(struct given) givens; /* the last of a key wins */
    bool runs_c;
    int written_pes; /* what the top level says */
};

/* ---- load_settings.c ---- */

/* Applies all that is given, but for the settings of single PEs. */
bool load_settings(struct loader *loader, struct string_list overrides);
/* Once the objects are laid out: the rest, then links, faults, derived defaults and limits. */
bool load_finish_settings(struct loader *loader);
/* The last time that a setting was given for a PE, or with NONE for all; or NULL. */
const struct given *loader_given(const struct loader *loader, const char *name, int pe);
/* An error about a setting, at the place where it was given. */
__attribute__((format(printf, 3, 4))) bool
loader_blame(const struct loader *loader, const struct given *given, const char *format, ...);

/* ---- load_machine.c ---- */

/* Adds the machine's settings to the givens, where nothing else has given them. */
bool load_machine(struct loader *loader);

/* ---- scenario.c ---- */

/* NULL, with a problem, unless the file can be read and parsed. */
struct script *script_read(const char *path, struct problem *problem);

/* ---- load_c.c ---- */

/* Builds the C file at `c_path`, or else the program that the script names. */
bool load_c_program(struct loader *loader, const char *c_path, const struct load_options *options);
/* An error if `submit` names a file that `program` does not. */
bool load_check_submitted(const struct script *script, struct problem *problem);
/* An error if a line or an option is for a C program, though there is none. */
bool load_check_needs_no_c(struct loader *loader, const struct load_options *options);

/* ---- load_program.c ---- */

bool loader_evaluate(const struct loader *loader, const struct script *script,
                     const struct expression *expression, int64_t *value);
/* Evaluates a PE's number, which must exist. */
bool loader_evaluate_pe(const struct loader *loader, const struct script *script,
                        const struct expression *expression, int *pe);
bool load_objects(struct loader *loader);
bool load_blocks(struct loader *loader);

/* ---- expectations.c ---- */

bool load_expectations(struct loader *loader);

#endif
