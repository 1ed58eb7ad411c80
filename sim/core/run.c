/* Setting a run up, and taking it down again. */
#include "model/arithmetic.h"
#include "sim/core/network.h"
#include "sim/core/settings_table.h"
#include "sim/core/world.h"

#include <stdlib.h>

enum {
    LEAST_STACK_BYTES = 256 << 10
};

struct simulator *simulator_create(struct job *job, enum engine_kind engine)
{
    struct simulator *simulator = alloc_zeroed(1, sizeof *simulator);
    struct world *world = &simulator->world;
    world->job = job;
    world->settings = &job->settings;
    world->engine = engine == ENGINE_THREADS ? &threads_engine : &fibers_engine;
    world->home = world->engine->open(larger(job->program->stack_bytes, LEAST_STACK_BYTES));
    world->arena.limit_bytes = job->settings.max_memory_bytes;
    world->hosts = alloc_zeroed((size_t)job->settings.config.pes, sizeof *world->hosts);
    space_open(&world->space, &job->settings);
    return simulator;
}

void simulator_destroy(struct simulator *simulator)
{
    if (!simulator)
        return;
    struct world *world = &simulator->world;
    world->engine->close(world->home);
    arena_destroy(&world->arena);
    space_close(&world->space);
    agenda_free(&world->agenda);
    free(world->hosts);
    free(world->step.accesses.items);
    free(world->step.causes.items);
    free(world->result.findings.items);
    free(world->result.observations.items);
    free(simulator);
}

static void reset(struct world *world)
{
    arena_reset(&world->arena);
    space_wipe(&world->space);
    agenda_clear(&world->agenda);
    world->step.index = 0;
    world->result = (struct run_result){.findings = world->result.findings,
                                        .observations = world->result.observations};
    world->result.findings.count = world->result.observations.count = 0;
    memset(&world->options, 0, sizeof *world - offsetof(struct world, options));

    for (int pe = 0; pe < world->settings->config.pes; pe++) {
        struct host *host = &world->hosts[pe];
        *host = (struct host){.world = world, .regions = space_region(&world->space, pe, 0)};
        host->runtime.host = host;
        host->runtime.config = &world->settings->config;
        host->runtime.me = pe;
        host->runtime.memheap.segments = space_empty_segment_table(&world->space, pe);
    }
}

static void program_main(struct thread *thread)
{
    struct program *program = thread->world->job->program;
    program->main(program, thread);
}

static void run_threads(struct world *world)
{
    int pes = world->settings->config.pes;
    int created = 0;
    while (created < pes && task_create(&world->hosts[created], program_main, NULL))
        created++;
    if (created == pes) {
        world->running = world->hosts[0].tasks;
        world->engine->pass(world->home, world->running->coroutine);
    }
    for (int pe = created; pe-- > 0;)
        for (struct task *task = world->hosts[pe].tasks; task; task = task->next)
            if (task->coroutine)
                world->engine->destroy(world->home, task->coroutine);
}

/* Compiled code can write to its objects unseen. */
static void soil_object(void *context, const struct event *event)
{
    struct world *world = context;
    if (event->object.segment != NONE)
        region_soil(space_region(&world->space, event->pe, event->object.segment),
                    event->object.offset, event->object.size_bytes);
}

const struct run_result *simulator_run(struct simulator *simulator,
                                       const struct run_options *options, struct problem *problem)
{
    struct world *world = &simulator->world;
    struct program *program = world->job->program;
    world->settings = &world->job->settings;
    if (options->chooser && world->settings->untimed) {
        settings_leave_out_machine(&world->untimed, world->settings);
        world->settings = &world->untimed;
    }
    reset(world);
    world->costs = settings_have_costs(world->settings) ? &world->settings->costs : NULL;
    world->has_links = world->settings->links.count > 0 || world->settings->overhead_ns > 0 ||
                       world->settings->bandwidth_bits_per_s > 0;
    world->options = options;
    world->problem = problem;
    world->chooser = options->chooser;
    world->digesting = options->chooser && options->chooser->rename;
    world->recording = options->chooser && options->chooser->record;
    if (world->chooser)
        world->chooser->used_new_rules = false;

    /* A checker can end the run, so the trace must hear of an event before it does. */
    for (size_t i = 0; i < options->listener_count; i++)
        world_listen(world, options->listeners[i]);
    if (program->native)
        world_listen(world, (struct listener){soil_object, world, EVENT_BIT(EVENT_OBJECT)});
    world->job->checks->start(world);
    faults_start(world);

    if (program->begin_run && !program->begin_run(program, world, problem))
        return NULL;
    run_threads(world);
    if (program->end_run)
        program->end_run(program, world);
    if (world->chooser && world->chooser->finish && world->result.end != RUN_INTERRUPTED)
        world->chooser->finish(world->chooser, problem);
    return problem->status == STATUS_OK ? &world->result : NULL;
}

bool world_is_timed(const struct world *world)
{
    return !world->chooser;
}

const struct finding *run_failure(const struct job *job, const struct run_result *result)
{
    for (size_t i = 0; i < result->findings.count; i++)
        if (!job_allows_finding(job, &result->findings.items[i]))
            return &result->findings.items[i];
    return NULL;
}

bool pe_peek(const struct world *world, int pe, int segment, uint64_t offset, void *bytes,
             uint64_t size_bytes)
{
    if (pe < 0 || pe >= world->settings->config.pes || segment < 0 ||
        segment >= world->settings->config.max_segments)
        return false;
    return space_read(&world->space, pe, segment, offset, bytes, size_bytes);
}

bool simulator_fault_struck(const struct simulator *simulator, size_t index)
{
    return fault_has_struck(&simulator->world, index);
}

struct world *simulator_world(const struct simulator *simulator)
{
    return (struct world *)&simulator->world;
}

const struct settings *world_settings(const struct world *world)
{
    return world->settings;
}
