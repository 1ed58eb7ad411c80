/*
 * Explicit tasks. They wait in their team's queue until a thread has nothing else to do: at a
 * barrier it takes any, and while a task waits, only that task's descendants. A task stays on the
 * stack of the thread that began it. A timed run takes the oldest; a search tries each, and also
 * runs them early, where a task is created or yields.
 */
#include "sim/program/openmp/openmp.h"

#include <string.h>

/* The bits of gcc's `flags` that matter here. */
enum {
    FLAG_FINAL = 1 << 1,
    FLAG_DEPENDS = 1 << 3,
    FLAG_UP = 1 << 8,
    FLAG_GRAINSIZE = 1 << 9,
    FLAG_IF = 1 << 10,
    FLAG_NO_GROUP = 1 << 11,
    FLAG_STRICT = 1 << 14
};

struct task_group {
    uint64_t name, unfinished;
    struct task_group *outer;
};

/* What a directive says of its tasks. */
struct task_recipe {
    outlined_function *function;
    void *data;
    void (*copy)(void *to, void *from); /* or NULL for a plain copy */
    long data_bytes, alignment;
    bool may_wait;
    unsigned flags;
    void *const *dependences;
};

/* Others may run first. Until the caller next waits, the team's tasks are its to change. */
static void touch_tasks(struct strand *strand, enum touch touch)
{
    host_yield(strand->thread->host);
    host_touch(strand->thread->host, strand->openmp->member->team->changed.name, touch);
}

/* ---- Running ---- */

/* For the race check a task's arguments are new memory, whatever lay there before. */
static void forget_data(struct strand *strand, const struct openmp_task *task)
{
    share_state_too(LIBRARY_MALLOC, TOUCH_WRITE);
    thread_forget(strand->thread, guest_address_of(strand->guest, task->data), task->data_bytes);
}

static void let_go(struct host *host, struct openmp_task *task)
{
    while (task->parent && --task->holders == 0) {
        struct openmp_task *parent = task->parent;
        table_clear(host, &task->phases, 0);
        host_free(host, task, task->size_bytes);
        task = parent;
    }
}

static void finish(struct strand *strand, struct openmp_task *task)
{
    struct thread *thread = strand->thread;
    struct member *member = strand->openmp->member;
    touch_tasks(strand, TOUCH_WRITE);
    dependences_end(strand, task);
    loans_end_task(strand, task->name);
    thread_release(thread, openmp_name(task->parent->name, NAME_CHILDREN, 0));
    thread_release(thread, barrier_name(member));
    if (task->group) {
        thread_release(thread, task->group->name);
        task->group->unfinished--;
    }
    task->parent->unfinished_children--;
    member->team->unfinished_tasks--;
    host_broadcast(thread->host, &member->team->changed);
    forget_data(strand, task);
    malloc_heap_release(&strand->guest->malloc_heap, task->data);
    let_go(thread->host, task);
}

/* In the order of the thread's other work, as an undeferred task is. */
static void run_in_line(struct strand *strand, struct openmp_task *task)
{
    struct member *member = strand->openmp->member;
    struct openmp_task *outer = member->task;
    member->task = task;
    dependences_begin(strand, task);
    if (task->function)
        openmp_run(strand, task->function, task->data);
    member->task = outer;
    finish(strand, task);
}

static void run_apart(struct strand *strand, struct openmp_task *task)
{
    uint64_t name = task->name;
    bool knew_thread = strand->openmp->member->knows_thread;
    activity_begin(strand, name, __builtin_frame_address(0));
    thread_resume(strand->thread, name);
    run_in_line(strand, task);
    activity_end(strand, name, __builtin_frame_address(0), knew_thread);
}

/* ---- The queue ---- */

static bool may_run(const struct openmp_task *task, const struct openmp_task *ancestor)
{
    const struct openmp_task *above = task->parent;
    while (ancestor && above && above != ancestor)
        above = above->parent;
    return above && dependences_are_met(task);
}

/* The link to the first task from `link` on that may run, or to the queue's end. */
static struct openmp_task **find_ready(struct openmp_task **link,
                                       const struct openmp_task *ancestor)
{
    while (*link && !may_run(*link, ancestor))
        link = &(*link)->next;
    return link;
}

/* After passing over so many that may run, or as many as there are. */
static struct openmp_task **find_later(struct openmp_team *team, const struct openmp_task *ancestor,
                                       size_t passed, bool *is_last)
{
    struct openmp_task **link = find_ready(&team->queue, ancestor), **next;
    while (!(*is_last = !*link || !*(next = find_ready(&(*link)->next, ancestor))) && passed-- > 0)
        link = next;
    return link;
}

/* Runs a descendant of `ancestor`, or with NULL any task. False if none could, and nothing changed.
 */
static bool run_one(struct strand *strand, const struct openmp_task *ancestor)
{
    struct openmp_team *team = strand->openmp->member->team;
    struct openmp_task **link = find_ready(&team->queue, ancestor);
    if (!*link)
        return false;
    bool is_last = thread_is_timed(strand->thread) || !*find_ready(&(*link)->next, ancestor);
    for (size_t passed = 0; !is_last;) {
        bool passes = openmp_toss(strand);
        touch_tasks(strand, TOUCH_WRITE);
        link = find_later(team, ancestor, passed += passes, &is_last);
        is_last |= !passes;
    }
    struct openmp_task *task = *link;
    if (task) {
        *link = task->next;
        if (!task->next)
            team->queue_end = link;
        run_apart(strand, task);
    }
    openmp_give_way(strand);
    touch_tasks(strand, TOUCH_WRITE);
    return true;
}

static void work_or_wait(struct strand *strand, const struct openmp_task *ancestor)
{
    if (!run_one(strand, ancestor))
        openmp_wait(strand, &strand->openmp->member->team->changed);
}

/* Where a runtime may run the current task's descendants, but need not. The tasks are touched. */
static void perhaps_switch(struct strand *strand)
{
    const struct member *member = strand->openmp->member;
    while (*find_ready(&member->team->queue, member->task) && openmp_toss(strand)) {
        touch_tasks(strand, TOUCH_WRITE);
        run_one(strand, member->task);
    }
}

void tasks_finish_all(struct strand *strand, struct construct *barrier)
{
    struct openmp_team *team = strand->openmp->member->team;
    touch_tasks(strand, TOUCH_WRITE);
    if (++barrier->taken == (uint64_t)team->size)
        host_broadcast(strand->thread->host, &team->changed);
    while (!barrier->is_open &&
           (barrier->taken < (uint64_t)team->size || team->unfinished_tasks > 0))
        work_or_wait(strand, NULL);
    barrier->is_open = true;
}

/* ---- Making ---- */

static struct openmp_task *make(struct strand *strand, const struct task_recipe *recipe)
{
    struct openmp_task *parent = member_of_strand(strand)->task;
    size_t size_bytes = sizeof *parent + dependences_count(recipe->dependences) * sizeof(void *);
    struct openmp_task *task = host_alloc(strand->thread->host, size_bytes);
    *task =
        (struct openmp_task){.name = openmp_name(parent->name, NAME_CHILD, parent->child_count++),
                             .controls = parent->controls,
                             .parent = parent,
                             .group = parent->group,
                             .is_final = parent->is_final || recipe->flags & FLAG_FINAL,
                             .function = recipe->function,
                             .data_bytes = (size_t)recipe->data_bytes,
                             .size_bytes = size_bytes,
                             .holders = 1};
    host_yield(strand->thread->host);
    task->data = malloc_heap_allocate_aligned(&strand->guest->malloc_heap, task->data_bytes,
                                              (size_t)recipe->alignment, 0);
    if (!task->data)
        crash_now("there is no memory for the arguments of an OpenMP task");
    forget_data(strand, task);
    if (recipe->copy) {
        strand_leave(strand);
        recipe->copy(task->data, recipe->data);
        strand_enter(NULL);
    } else if (task->data_bytes > 0) {
        memcpy(task->data, recipe->data, task->data_bytes);
    }
    return task;
}

/* Outside a parallel region nothing would come for a task later, so there it does not wait. */
static void submit(struct strand *strand, struct openmp_task *task,
                   const struct task_recipe *recipe)
{
    struct openmp_team *team = strand->openmp->member->team;
    struct openmp_task *parent = task->parent;
    bool may_wait = recipe->may_wait && !parent->is_final && team->level > 0;
    if (may_wait)
        activities_watch(strand);
    touch_tasks(strand, TOUCH_WRITE);
    dependences_add(strand, task, recipe->dependences);
    parent->holders++;
    parent->unfinished_children++;
    team->unfinished_tasks++;
    if (task->group)
        task->group->unfinished++;
    poll_progress(strand);

    if (!may_wait) {
        while (!dependences_are_met(task))
            work_or_wait(strand, parent);
        run_in_line(strand, task);
        return;
    }
    loans_add_task(strand, task->name, task->data, task->data_bytes);
    thread_suspend(strand->thread, task->name);
    *(team->queue ? team->queue_end : &team->queue) = task;
    team->queue_end = &task->next;
    host_broadcast(strand->thread->host, &team->changed);
    if (thread_is_timed(strand->thread))
        openmp_give_way(strand);
    else
        perhaps_switch(strand);
}

static void create(const void *pc, struct task_recipe recipe)
{
    struct strand *strand = openmp_enter(pc);
    submit(strand, make(strand, &recipe), &recipe);
    strand_leave(strand);
}

static void pe_GOMP_task(outlined_function *function, void *data, void (*copy)(void *, void *),
                         long data_bytes, long alignment, bool may_wait, unsigned flags,
                         void **dependences)
{
    create(CALLER_PC, (struct task_recipe){function, data, copy, data_bytes, alignment, may_wait,
                                           flags, flags & FLAG_DEPENDS ? dependences : NULL});
}

/* ---- Waiting ---- */

static void wait_for_tasks(struct strand *strand, const uint64_t *unfinished, uint64_t name)
{
    touch_tasks(strand, TOUCH_WRITE);
    while (*unfinished > 0)
        work_or_wait(strand, strand->openmp->member->task);
    thread_acquire(strand->thread, name);
    poll_progress(strand);
}

static void pe_GOMP_taskwait(void)
{
    struct strand *strand = openmp_enter(CALLER_PC);
    const struct openmp_task *task = member_of_strand(strand)->task;
    wait_for_tasks(strand, &task->unfinished_children, openmp_name(task->name, NAME_CHILDREN, 0));
    strand_leave(strand);
}

/* It is an empty task that is not deferred. */
static void pe_GOMP_taskwait_depend(void **dependences)
{
    create(CALLER_PC, (struct task_recipe){.dependences = dependences});
}

static void pe_GOMP_taskyield(void)
{
    struct strand *strand = openmp_enter(CALLER_PC);
    if (member_of_strand(strand)->team->level > 0 && !thread_is_timed(strand->thread)) {
        touch_tasks(strand, TOUCH_READ);
        perhaps_switch(strand);
    }
    strand_leave(strand);
}

static void begin_group(struct strand *strand)
{
    struct openmp_task *task = member_of_strand(strand)->task;
    struct task_group *group = host_alloc(strand->thread->host, sizeof *group);
    *group = (struct task_group){openmp_name(task->name, NAME_GROUP, task->group_count++), 0,
                                 task->group};
    task->group = group;
}

static void end_group(struct strand *strand)
{
    struct openmp_task *task = strand->openmp->member->task;
    struct task_group *group = task->group;
    wait_for_tasks(strand, &group->unfinished, group->name);
    task->group = group->outer;
    host_free(strand->thread->host, group, sizeof *group);
}

static void pe_GOMP_taskgroup_start(void)
{
    begin_group(running_strand);
}

static void pe_GOMP_taskgroup_end(void)
{
    struct strand *strand = openmp_enter(CALLER_PC);
    end_group(strand);
    strand_leave(strand);
}

/* ---- Task loops: a task finds the bounds of its part in the first two words of its data ---- */

static void run_task_loop(const void *pc, struct task_recipe recipe, uint64_t asked,
                          struct shared_loop loop)
{
    struct strand *strand = openmp_enter(pc);
    uint64_t count = asked ? asked : (uint64_t)member_of_strand(strand)->team->size;
    bool has_grain = recipe.flags & FLAG_GRAINSIZE && asked > 0;
    bool is_exact = has_grain && recipe.flags & FLAG_STRICT;
    if (has_grain)
        count = larger(loop.count / asked + (is_exact && loop.count % asked), 1);
    count = smaller(count, loop.count);
    recipe.may_wait = recipe.flags & FLAG_IF;

    if (!(recipe.flags & FLAG_NO_GROUP))
        begin_group(strand);
    for (uint64_t i = 0, first = 0; i < count; i++) {
        struct openmp_task *task = make(strand, &recipe);
        uint64_t *bounds = task->data;
        bounds[0] = loop_value_at(&loop, first);
        first += is_exact ? smaller(asked, loop.count - first)
                          : loop.count / count + (i < loop.count % count);
        bounds[1] = loop_value_at(&loop, first);
        submit(strand, task, &recipe);
    }
    if (!(recipe.flags & FLAG_NO_GROUP))
        end_group(strand);
    strand_leave(strand);
}

#define DEFINE_TASK_LOOP(NAME, T, LOOP)                                                          \
    static void pe_##NAME(outlined_function *function, void *data, void (*copy)(void *, void *), \
                          long data_bytes, long alignment, unsigned flags, unsigned long asked,  \
                          int priority, T start, T end, T step)                                  \
    {                                                                                            \
        (void)priority;                                                                          \
        run_task_loop(                                                                           \
            CALLER_PC,                                                                           \
            (struct task_recipe){function, data, copy, data_bytes, alignment, .flags = flags},   \
            asked, LOOP);                                                                        \
    }
DEFINE_TASK_LOOP(GOMP_taskloop, long, loop_of_signed(start, end, step))
DEFINE_TASK_LOOP(GOMP_taskloop_ull, uint64_t, loop_of_unsigned(flags &FLAG_UP, start, end, step))

const struct binding task_bindings[] = {
    BIND(GOMP_task),      BIND(GOMP_taskwait),        BIND(GOMP_taskwait_depend),
    BIND(GOMP_taskyield), BIND(GOMP_taskgroup_start), BIND(GOMP_taskgroup_end),
    BIND(GOMP_taskloop),  BIND(GOMP_taskloop_ull),    {0},
};
