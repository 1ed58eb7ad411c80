#include "sim/core/view.h"
#include "sim/core/additions.h"

#include "sim/core/world.h"

const struct job *world_job(const struct world *world)
{
    return world->job;
}

struct host *world_host(const struct world *world, int pe)
{
    return &world->hosts[pe];
}

int world_live_threads(const struct world *world)
{
    return world->live_tasks;
}

uint32_t world_step_index(const struct world *world)
{
    return world->step.index;
}

struct omissions *world_omissions(const struct world *world)
{
    return world->chooser ? world->chooser->omissions : NULL;
}

uint64_t world_linger_turns(const struct world *world)
{
    return world->result.longest_linger;
}

const struct loss *world_losses(const struct world *world)
{
    return world->losses;
}

struct pe_view pe_view(const struct world *world, int pe)
{
    const struct host *host = &world->hosts[pe];
    return (struct pe_view){&host->runtime, &host->tasks->thread, host->crashed,
                            host->listening_tasks > 0};
}

uint64_t pe_region_base(const struct world *world, int pe, int region)
{
    return space_region(&world->space, pe, region)->base;
}

const struct thread_activity *thread_activity(const struct thread *thread)
{
    return &task_of(thread)->activity;
}

const struct thread *thread_next(const struct thread *thread)
{
    return (const struct thread *)task_of(thread)->next;
}

const struct thread *action_thread(const struct action *action)
{
    return action->kind == ACTION_THREAD ? &CONTAINER_OF(action, struct task, action)->thread
                                         : NULL;
}

const char *words_message(enum message_kind kind)
{
    static const char *const key_names[] = {"RKEY_REQ", "RKEY_RESP", "RKEY_RESP_FAIL"};
    if (kind == MESSAGE_RKEY_REVOKE || kind == MESSAGE_RKEY_REVOKED)
        return kind == MESSAGE_RKEY_REVOKE ? "RKEY_REVOKE" : "RKEY_REVOKED";
    return kind <= MESSAGE_RKEY_FAIL ? key_names[kind] : additions_kind_name(kind);
}
