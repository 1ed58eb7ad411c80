/* What one step of a chooser's run touched, and which earlier steps it needed. */
#include "sim/core/lockstep.h"
#include "sim/core/world.h"

void step_begin(struct world *world, const struct action *action, bool silent)
{
    struct step *step = &world->step;
    step->silent = silent;
    step->agent = action->agent;
    step->by_thread = action->kind == ACTION_THREAD;
    world->digests.of_step = action->digest;
    step->accesses.count = step->causes.count = 0;
    world->step_open = true;
    world->step_acted = false;
    world->step_transfers =
        action_message(action) && action_message(action)->channel != CHANNEL_OOB;
    step_add_cause(world, action->cause);
}

void step_end(struct world *world)
{
    if (!world->step_open)
        return;
    world->step_open = false;
    if (world->recording)
        world->chooser->record(world->chooser, &world->step);
    world->step.index++;
}

void step_add_cause(struct world *world, uint32_t step)
{
    if (world->recording && step != NO_STEP && step != world->step.index)
        *ARRAY_PUSH(world->step.causes) = step;
}

void step_add_access(struct world *world, int pe, int space, uint64_t first, uint64_t last,
                     enum touch touch)
{
    world->step_acted = true;
    if (!world->recording || world->step.silent)
        return;
    struct access access = {(uint32_t)(pe * SPACES_PER_PE + space), touch, first, last};

    /* A step mostly comes back to what it has just touched. */
    enum {
        LOOK_BACK = 8
    };
    size_t count = world->step.accesses.count;
    for (size_t i = count; i > 0 && i + LOOK_BACK > count; i--) {
        struct access *known = &world->step.accesses.items[i - 1];
        if (known->space == access.space && known->first == first && known->last == last) {
            /* Two increments at once are not one. */
            if (known->touch != touch || touch == TOUCH_INCREMENT)
                known->touch =
                    touch_writes(known->touch) || touch_writes(touch) ? TOUCH_WRITE : TOUCH_READ;
            return;
        }
    }
    *ARRAY_PUSH(world->step.accesses) = access;
}

/* Unless something is amiss, every transfer is over before its target's finalize goes on. */
static enum touch refine(const struct world *world, uint64_t name, enum touch touch)
{
    const struct settings *settings = world->settings;
    if (name >> 56 != STATE_REGISTRATION || settings->faults.count > 0 ||
        settings->config.flaw != FLAW_NONE)
        return touch;
    if (touch == TOUCH_READ)
        return world->step_transfers ? TOUCH_SERVE : touch;
    bool closes = world->acting && !world->handler && world->acting->activity.op &&
                  world->acting->activity.call_kind == CALL_FINALIZE &&
                  world->acting->thread.host->task_count == 1;
    return closes ? TOUCH_CLOSE : touch;
}

/* Apart from host_touch, so that a timed run pays for no frame. */
__attribute__((noinline)) static void touch_state(struct host *host, uint64_t name,
                                                  enum touch touch)
{
    /* Only a duplicate makes two answers to one request. Its number depends on the way here. */
    if (name >> 56 == STATE_COMPLETION) {
        host->world->step_acted = true;
        if (host->world->settings->faults.count == 0)
            return;
        name = STATE_NAME(STATE_COMPLETION, 0);
    }
    world_touch(host->world, host_pe(host), SPACE_STATE, name, name,
                host->world->recording ? refine(host->world, name, touch) : touch);
    if (host->world->digesting)
        digest_touch(host, name, touch);
}

void host_touch(struct host *host, uint64_t name, enum touch touch)
{
    if (RARELY(host->world->chooser))
        touch_state(host, name, touch);
}

void thread_touch_common(const struct thread *thread, uint64_t name, enum touch touch)
{
    world_touch(thread->world, 0, SPACE_STATE, name, name, touch);
}

bool world_uses_new_rules(struct world *world)
{
    struct chooser *chooser = world->chooser;
    if (!chooser)
        return true;
    chooser->used_new_rules = !chooser->old_rules;
    return chooser->used_new_rules;
}

bool thread_uses_new_rules(const struct thread *thread)
{
    return world_uses_new_rules(thread->world);
}

void thread_assume(const struct thread *thread, enum assumption assumption)
{
    lockstep_note_outside(thread->world);
    thread->world->result.read_clock |= assumption == ASSUMES_CLOCK;
    if (thread->world->chooser)
        thread->world->chooser->assumptions |= ASSUMPTION_BIT(assumption);
}
