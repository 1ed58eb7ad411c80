/* The omp_* routines that ask and set, and the environment variables behind them. */
#include "sim/program/openmp/openmp.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    PROCESSORS = 2, /* of each PE: the fewest that can race, and so the smallest search */
    THREAD_LIMIT = 1024,
    MOST_ACTIVE_LEVELS = 255
};

/* ---- The environment ---- */

static void ignore(struct strand *strand, const char *name, const char *form)
{
    char hint[256];
    snprintf(hint, sizeof hint, "pgasim: hint: %s is ignored: it must be %s", name, form);
    if (strand->guest->pe == 0 && strand->number == 0)
        thread_print_error(strand->thread, hint);
}

/* Reads a number up to a comma or the end, and moves on past that. -1 if there is none. */
static int read_number(const char **text)
{
    char *end;
    long number = strtol(*text, &end, 10);
    const char *rest = end + strspn(end, " \t");
    if (end == *text || number < 0 || number > INT32_MAX || (*rest && *rest != ','))
        return -1;
    *text = rest + (*rest == ',');
    return (int)number;
}

struct controls controls_one_level_down(struct controls controls)
{
    int count = read_number(&controls.inner_counts);
    if (count > 0)
        controls.thread_count = count;
    return controls;
}

static bool skip_word(const char **text, const char *word)
{
    *text += strspn(*text, " \t");
    bool is_there = strncasecmp(*text, word, strlen(word)) == 0;
    *text += is_there ? strlen(word) : 0;
    return is_there;
}

static void set_schedule(struct controls *controls, omp_sched_t schedule, int chunk)
{
    controls->schedule = schedule;
    controls->chunk = chunk > 0 ? chunk : (schedule & ~omp_sched_monotonic) != omp_sched_static;
}

static bool read_schedule(struct controls *controls, const char *text)
{
    static const char *const kinds[] = {[omp_sched_static] = "static",
                                        [omp_sched_dynamic] = "dynamic",
                                        [omp_sched_guided] = "guided",
                                        [omp_sched_auto] = "auto"};
    if (!skip_word(&text, "monotonic:"))
        skip_word(&text, "nonmonotonic:");
    omp_sched_t kind = omp_sched_static;
    while (kind <= omp_sched_auto && !skip_word(&text, kinds[kind]))
        kind++;
    int chunk = skip_word(&text, ",") ? read_number(&text) : 0;
    if (kind > omp_sched_auto || chunk < 0 || *text)
        return false;
    set_schedule(controls, kind, chunk);
    return true;
}

struct controls controls_from_environment(struct strand *strand)
{
    struct controls controls = {PROCESSORS, 1, "", omp_sched_dynamic, 1};
    const char *text = getenv("OMP_NUM_THREADS");
    int number = text ? read_number(&text) : 0;
    if (number > 0)
        controls = (struct controls){number, *text ? MOST_ACTIVE_LEVELS : 1, text,
                                     controls.schedule, controls.chunk};
    else if (text)
        ignore(strand, "OMP_NUM_THREADS", "a positive number, or a list of them");

    if ((text = getenv("OMP_NESTED")))
        controls.max_active_levels = skip_word(&text, "true") ? MOST_ACTIVE_LEVELS : 1;
    if ((text = getenv("OMP_MAX_ACTIVE_LEVELS")) && (number = read_number(&text)) >= 0)
        controls.max_active_levels = number;
    else if (text)
        ignore(strand, "OMP_MAX_ACTIVE_LEVELS", "a number");
    if ((text = getenv("OMP_SCHEDULE")) && !read_schedule(&controls, text))
        ignore(strand, "OMP_SCHEDULE", "static, dynamic, guided or auto, perhaps with `,CHUNK`");
    return controls;
}

/* ---- Questions ---- */

static struct member *own_member(void)
{
    if (!running_strand->openmp) {
        struct strand *strand = strand_enter(NULL);
        member_of_strand(strand);
        strand_leave(strand);
    }
    return running_strand->openmp->member;
}

static struct controls *own_controls(void)
{
    return &own_member()->task->controls;
}

static int number_of(const struct member *member)
{
    activity_use_thread();
    return member ? member->number : -1;
}

/* The caller's part in the team at that level, or its ancestor's; NULL if there is no such level.
 */
static const struct member *ancestor_at(int level)
{
    const struct member *member = own_member();
    while (member && member->team->level != level)
        member = member->team->encountering;
    return member;
}

static int pe_omp_get_ancestor_thread_num(int level)
{
    return number_of(ancestor_at(level));
}

static int pe_omp_get_team_size(int level)
{
    const struct member *member = ancestor_at(level);
    return member ? member->team->size : -1;
}

static void pe_omp_get_schedule(omp_sched_t *kind, int *chunk)
{
    *kind = own_controls()->schedule;
    *chunk = own_controls()->chunk;
}

static double pe_omp_get_wtime(void)
{
    loop_note_progress(running_strand->thread);
    return (double)clock_read_ns(CALLER_PC) / 1e9;
}

static double pe_omp_get_wtick(void)
{
    return 1e-9;
}

/* clang-format off */
#define QUESTIONS(X)                                                        \
    X(omp_get_thread_num,              number_of(own_member())           )  \
    X(omp_get_num_threads,             own_member()->team->size)            \
    X(omp_get_level,                   own_member()->team->level)           \
    X(omp_get_active_level,            own_member()->team->active_level)    \
    X(omp_in_parallel,                 own_member()->team->active_level > 0) \
    X(omp_in_final,                    own_member()->task->is_final)        \
    X(omp_get_max_threads,             own_controls()->thread_count)        \
    X(omp_get_max_active_levels,       own_controls()->max_active_levels)   \
    X(omp_get_nested,                  own_controls()->max_active_levels > 1) \
    X(omp_get_supported_active_levels, MOST_ACTIVE_LEVELS)                  \
    X(omp_get_num_procs,               PROCESSORS)                          \
    X(omp_get_thread_limit,            THREAD_LIMIT)                        \
    X(omp_get_dynamic,                 false)                               \
    X(omp_get_cancellation,            false)                               \
    X(omp_get_max_task_priority,       0)                                   \
    X(omp_get_proc_bind,               omp_proc_bind_false)                 \
    X(omp_get_num_places,              0)                                   \
    X(omp_get_place_num,               -1)                                  \
    X(omp_get_num_devices,             0)                                   \
    X(omp_get_default_device,          0)                                   \
    X(omp_get_initial_device,          0)                                   \
    X(omp_is_initial_device,           true)                                \
    X(omp_get_num_teams,               1)                                   \
    X(omp_get_team_num,                0)
/* clang-format on */

#define DEFINE_QUESTION(name, answer) \
    static int pe_##name(void)        \
    {                                 \
        return answer;                \
    }
QUESTIONS(DEFINE_QUESTION)

/* ---- Settings ---- */

static struct controls *controls_to_change(void)
{
    loop_note_progress(running_strand->thread);
    return own_controls();
}

static void pe_omp_set_num_threads(int count)
{
    controls_to_change()->thread_count = count > 0 ? count : 1;
}

static void pe_omp_set_max_active_levels(int levels)
{
    if (levels >= 0)
        controls_to_change()->max_active_levels =
            (int)smaller((uint64_t)levels, MOST_ACTIVE_LEVELS);
}

static void pe_omp_set_nested(int nests)
{
    pe_omp_set_max_active_levels(nests ? MOST_ACTIVE_LEVELS : 1);
}

static void pe_omp_set_schedule(omp_sched_t kind, int chunk)
{
    set_schedule(controls_to_change(), kind, chunk);
}

#define BIND_QUESTION(name, answer) BIND(name),
const struct binding routine_bindings[] = {
    BIND(omp_get_ancestor_thread_num),
    BIND(omp_get_team_size),
    BIND(omp_get_schedule),
    BIND(omp_get_wtime),
    BIND(omp_get_wtick),
    BIND(omp_set_num_threads),
    BIND(omp_set_max_active_levels),
    BIND(omp_set_nested),
    BIND(omp_set_schedule),
    BIND_AS("omp_set_dynamic", pe_succeed), /* a team always gets the threads that it asks for */
    QUESTIONS(BIND_QUESTION){0},
};
