/* Parallel regions and barriers, and the rule that a team's threads meet the same constructs. */
#include "sim/program/openmp/openmp.h"

/* ---- Constructs ---- */

static _Noreturn void fail_mismatch(struct strand *strand, enum construct_kind kind,
                                    const struct construct *first)
{
    static const char *const words[] = {[CONSTRUCT_BARRIER] = "a barrier",
                                        [CONSTRUCT_END] = "the end of the region",
                                        [CONSTRUCT_LOOP] = "a worksharing loop",
                                        [CONSTRUCT_SECTIONS] = "sections",
                                        [CONSTRUCT_SINGLE] = "a single construct"};
    host_fail(strand->thread->host, FINDING_COLLECTIVE_MISMATCH,
              "on PE %d, OpenMP thread %d reaches %s, but thread %d reached %s at %s\nAll threads "
              "of a team must meet the same barriers and worksharing constructs, in one order.",
              strand->guest->pe, strand->openmp->member->number, words[kind], first->first_number,
              words[first->kind], native_site_words(strand->guest->native, first->site).text);
}

struct construct *construct_enter(struct strand *strand, enum construct_kind kind)
{
    struct member *member = member_of_strand(strand);
    struct openmp_team *team = member->team;
    if (team->level > 0 && (member->construct || member->task != member->implicit))
        host_fail(strand->thread->host, FINDING_BAD_ARGUMENT,
                  "OpenMP allows no barrier or worksharing construct inside %s" CURE(
                      "\nMove it out, or give it a parallel region of its own."),
                  member->construct ? "a worksharing construct" : "a task");
    uint64_t place = member->construct_count++;
    struct construct *construct =
        table_obtain(strand->thread->host, &team->constructs, place, sizeof *construct);
    if (!construct->changed.name) {
        *construct =
            (struct construct){kind, place, strand->thread->site, member->number,
                               .changed.name = openmp_name(team->name, NAME_CONSTRUCT, place)};
        for (int i = 0; i < team->size; i++)
            ledger_open(&construct->arrivals);
    }
    if (construct->kind != kind)
        fail_mismatch(strand, kind, construct);
    poll_progress(strand);
    return construct;
}

void construct_leave(struct strand *strand, struct construct *construct)
{
    struct member *member = strand->openmp->member;
    member->construct = NULL;
    if (++construct->left_count == member->team->size)
        host_free(strand->thread->host, table_remove(&member->team->constructs, construct->place),
                  sizeof *construct);
}

/* ---- Barriers ---- */

/* Two names take turns, so that a slow thread hears nothing from the next round. */
uint64_t barrier_name(const struct member *member)
{
    return openmp_name(member->team->name, NAME_BARRIER, member->barrier_count % 2);
}

/* Arrivals close the tickets of a ledger, so a search need not try their orders. */
static void meet(struct strand *strand, enum construct_kind kind)
{
    struct thread *thread = strand->thread;
    struct construct *barrier = construct_enter(strand, kind);
    struct member *member = strand->openmp->member;
    if (strand->guest->native->makes_tasks)
        tasks_finish_all(strand, barrier);
    thread_release(thread, barrier_name(member));
    host_ledger_close(thread->host, &barrier->arrivals, (uint64_t)member->number);
    if (kind == CONSTRUCT_BARRIER || member->number == 0) {
        host_ledger_wait(thread->host, &barrier->arrivals,
                         (struct wait){WAIT_TEAM, NONE, .segment = NONE});
        thread_acquire(thread, barrier_name(member));
    }
    member->barrier_count++;
    construct_leave(strand, barrier);
}

void barrier_pass(struct strand *strand)
{
    meet(strand, CONSTRUCT_BARRIER);
}

static void pe_GOMP_barrier(void)
{
    struct strand *strand = openmp_enter(CALLER_PC);
    barrier_pass(strand);
    strand_leave(strand);
}

/* ---- Regions ---- */

/* It lives on the stack of the thread that meets the region. */
struct fork {
    struct parallel_region region;
    struct openmp_team team;
    struct controls controls;
    site_t site;
};

static void take_part(struct strand *strand, void *argument, int number)
{
    struct fork *fork = argument;
    struct openmp_task task = {.name = openmp_name(fork->team.name, NAME_MEMBER, (uint64_t)number),
                               .controls = fork->controls};
    struct member member = {.team = &fork->team,
                            .number = number,
                            .frame = __builtin_frame_address(0),
                            .allocations_before = strand->allocation_count,
                            .implicit = &task,
                            .task = &task};
    struct member *outer = strand->openmp->member;
    strand->openmp->member = &member;
    strand->on_thread_local = activity_use_thread;
    strand->thread->site = fork->site;
    if (number != 0)
        thread_acquire(strand->thread, fork->team.name);
    if (fork->region.begin)
        fork->region.begin(strand, fork->region.work);
    openmp_run(strand, fork->region.function, fork->region.data);
    if (member.construct) /* a combined loop that the compiler shared out by itself */
        construct_leave(strand, member.construct);
    meet(strand, CONSTRUCT_END);
    table_clear(strand->thread->host, &task.phases, 0);
    strand->openmp->member = outer;
}

static int size_of_team(const struct member *member, unsigned asked)
{
    const struct controls *controls = &member->task->controls;
    if (member->team->active_level >= controls->max_active_levels)
        return 1;
    return asked ? (int)smaller(asked, INT32_MAX) : controls->thread_count;
}

void region_run(const void *pc, struct parallel_region region)
{
    block_names_settle(running_strand);
    struct strand *strand = openmp_enter(pc);
    const struct member *member = member_of_strand(strand);
    int size = size_of_team(member, region.thread_count), level = member->team->level + 1;
    uint64_t name = openmp_name(strand->number, NAME_TEAM, (uint64_t)level);
    struct fork fork = {
        region,
        {name, size, level, member->team->active_level + (size > 1), member, .changed.name = name},
        controls_one_level_down(member->task->controls),
        strand->thread->site};
    if (size > 1 && strand->guest->library.on_new_thread)
        strand->guest->library.on_new_thread(strand);
    thread_release(strand->thread, name);
    workers_call(strand, size - 1, take_part, &fork);
    take_part(strand, &fork, 0);
    workers_dismiss(strand, size - 1);
    table_clear(strand->thread->host, &fork.team.constructs, sizeof(struct construct));
    strand_leave(strand);
}

static void pe_GOMP_parallel(outlined_function *function, void *data, unsigned thread_count)
{
    region_run(CALLER_PC, (struct parallel_region){function, data, .thread_count = thread_count});
}

const struct binding region_bindings[] = {BIND(GOMP_parallel), BIND(GOMP_barrier), {0}};
