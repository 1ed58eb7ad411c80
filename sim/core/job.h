/* A job is what can be run, any number of times: settings, a program for the PEs, and checks. */
#ifndef SIM_CORE_JOB_H
#define SIM_CORE_JOB_H

#include "sim/core/settings.h"
#include "traces/support/problem.h"

struct allowances;
struct finding;
struct thread;
struct world;

/* Where in an object some address lies. The name and the type are lasting, or NULL. */
struct object_part {
    const char *name;
    const struct data_type *type;
    uint64_t offset;
};

/* A global or static variable of a C program. */
struct global {
    const struct data_type *type; /* lasting; NULL if there is no such variable */
    uint64_t offset;              /* in a PE's static_memory */
};

/* A scenario's interpreter and a compiled C program each embed one of these. */
struct program {
    /* Optional: makes its state fresh, before any thread of a run starts. */
    bool (*begin_run)(struct program *program, struct world *world, struct problem *problem);
    /* The main thread of one PE, from start-up to shut-down. It may be abandoned at any wait. */
    void (*main)(struct program *program, struct thread *thread);
    /* Optional: runs after the last thread of a run has stopped. */
    void (*end_run)(struct program *program, struct world *world);
    void (*destroy)(struct program *program);

    /* Optional: the thread is about to continue, after any other has run. */
    void (*resume)(struct program *program, struct thread *thread);
    /* Optional: memory of the program's own, to serve as a PE's first static segment. */
    void *(*static_memory)(struct program *program, int pe);
    /* Optional: the object at an address of a PE. */
    struct object_part (*part_at)(struct program *program, int pe, uint64_t address);
    /* Optional: what a trace should show for a word of a PE's memory that may be a host pointer. */
    uint64_t (*disguise)(struct program *program, int pe, uint64_t word);
    /* Optional: a digest of its code and data, which hold more than its sources tell. */
    uint64_t (*digest)(struct program *program);
    /* Optional: of several with that name, the one in the last source. */
    struct global (*find_global)(struct program *program, const char *name);

    site_t main_site; /* of a C program's main, or 0 */
    size_t stack_bytes;
    bool uses_openmp;
    bool native; /* it can write to its memory without telling the simulator */
};

/* What judges a job's runs. It looks at them through view.h. */
struct checks {
    /* Before any thread starts: the time to make fresh state, and to call world_listen. */
    void (*start)(struct world *world);
    /* These may add a finding, and stop the run. */
    void (*on_standstill)(struct world *world); /* nothing is left on the agenda */
    void (*on_step_limit)(struct world *world);
    void (*on_cycle)(struct world *world); /* the last steps can repeat for ever */
    void (*on_finish)(
        struct world *world); /* optional: nothing has stopped the run before its end */
};

struct source {
    char *path, *text;
    bool is_driver; /* it is a key's own, and the key has the program's main */
};

struct job {
    struct settings settings;
    struct program *program;
    const struct checks *checks;
    ARRAY(struct source) sources;  /* numbered as in site_t */
    uint32_t allowed;              /* bit k: findings of kind k do not fail the run (`allow`) */
    struct allowances *allowances; /* or NULL: single findings that do not either (`--allow`) */
};

static inline bool job_allows(const struct job *job, enum finding_kind kind)
{
    return job->allowed >> kind & 1;
}

/* By its kind, or by its line. */
bool job_allows_finding(const struct job *job, const struct finding *finding);

/* Whether a search can go on past a race, and so must try what only a racing program can see. */
bool job_tolerates_races(const struct job *job);

/* The file that a site lies in; the first for a site that is nowhere. */
const struct source *job_source_of(const struct job *job, site_t site);

/* Whether the job has a driver, and the site is not in it. */
bool job_site_is_submitted(const struct job *job, site_t site);
bool job_has_driver(const struct job *job);

struct job_place {
    char text[512];
};

/* "ring.scn:12", or "ring.scn" for a site that is nowhere. */
struct job_place job_place(const struct job *job, site_t site);

#endif
