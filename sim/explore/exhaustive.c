/*
 * The exhaustive search: dynamic partial-order reduction with source sets and sleep sets (Abdulla,
 * Aronis, Jonsson and Sagonas, 2014), which stops at states that it knows. It runs one schedule,
 * looks for races in it, and tries another branch only where that would turn a race round. No state
 * is copied: each run starts afresh, and follows the tree's path to the branch that is new.
 *
 * Faults are decided when a message or timer first appears.
 */
#include "model/arithmetic.h"
#include "sim/core/omissions.h"
#include "sim/core/view.h"
#include "sim/explore/retreat.h"
#include "sim/explore/strategy.h"

#include <stdlib.h>

/* At a fault node, besides the moves. */
enum {
    FAULT_NONE = MOVE_TAKE,
    FAULT_EARLY = MOVE_COUNT
};

enum {
    CALM_STEPS_PER_STATE = 8
};

struct exhaustive {
    struct strategy strategy;
    const struct explore_options *options;
    struct crew *crew;
    struct pass pass;
    struct course course;
    struct omissions omissions;
    bool is_done; /* but for detours */

    /* The current run. */
    size_t depth; /* nodes passed */
    size_t step_count;
    uint64_t faults;
    size_t step_node, last_step_node; /* at which the current, and the latest, step was chosen */
    bool is_redundant;                /* it was given up as all its branches slept */
    bool is_last_resort;              /* the current step was taken as nothing else could be */
};

/* ---- New nodes ---- */

static struct node *push_node(struct exhaustive *search, enum node_kind kind)
{
    struct course *course = &search->course;
    struct node *node = tree_push(&course->tree, kind, search->step_count);
    node->picks_before = course->schedule->picks.count;
    node->is_partial = shard_is_common(&course->shard, course->tree.depth - 1);
    return node;
}

static uint64_t mover_of(const struct action *action)
{
    return action->kind == ACTION_THREAD ? action->agent : action_digest(action);
}

static void add_branch(struct node *node, const struct action *action, size_t option)
{
    *ARRAY_PUSH(node->branches) = (struct branch){action->name, action_digest(action),
                                                  mover_of(action), .option = (uint32_t)option};
}

/*
 * The branch to try first, or the count if all sleep. A step that races with nothing needs no other
 * beside it, so it is best got out of the way. But all shards must agree on their common runs.
 */
static size_t first_branch(const struct exhaustive *search, const struct node *node)
{
    size_t first = node->branches.count;
    for (size_t i = 0; i < node->branches.count; i++) {
        const struct branch *branch = &node->branches.items[i];
        if (branch->state == BRANCH_ASLEEP)
            continue;
        if (node->kind == NODE_STEP && !node->is_partial &&
            states_is_calm(&search->course.states, branch->digest))
            return i;
        first = smaller(first, i);
    }
    return first;
}

static void open_node(struct exhaustive *search, struct node *node, size_t first, bool all_wanted)
{
    bool common = shard_is_common(&search->course.shard, search->course.tree.depth - 1);
    for (size_t i = 0; all_wanted && i < node->branches.count; i++)
        node->branches.items[i].state = common ? BRANCH_COMMON : BRANCH_WANTED;
    node->branches.items[first].state = BRANCH_TRIED;
    node->first = node->current = first;
}

static void push_fault_node(struct exhaustive *search, const struct action *action)
{
    struct node *node = push_node(search, NODE_FAULT);
    add_branch(node, action, FAULT_NONE);
    if (action->kind == ACTION_TIMER)
        add_branch(node, action, FAULT_EARLY);
    for (enum move move = MOVE_DROP; move_is_fault(move); move++)
        if (action_allows(action, move))
            add_branch(node, action, move);
    states_arrive(&search->course.states, node, 0);
    open_node(search, node, 0, true);
}

/* A loop that is woken has reason to go on, but two that wake each other would never stop. */
static bool is_out_of_turns(const struct exhaustive *search, const struct action *action)
{
    uint64_t most = search->pass.extra_turns;
    return action->spin.extra_turns > (action->spin.is_aside ? most : 2 * most + 2);
}

static bool is_ready(const struct exhaustive *search, const struct action *action)
{
    return !action->held && !is_out_of_turns(search, action) &&
           (action->spin.is_aside || !action_is_patient(action));
}

/* Timers ring for free once all is still but for loops that wait. */
static enum node_kind kind_of_node(const struct exhaustive *search, struct action **options,
                                   size_t count)
{
    bool has_ready = false, has_timer = false;
    for (size_t i = 0; i < count; i++) {
        if (is_ready(search, options[i]) && !options[i]->spin.is_aside)
            return NODE_STEP;
        has_ready |= is_ready(search, options[i]);
        has_timer |= options[i]->kind == ACTION_TIMER;
    }
    return has_ready && !has_timer ? NODE_STEP : NODE_STILL;
}

static void add_branches(struct exhaustive *search, struct node *node, struct action **options,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct action *action = options[i];
        *ARRAY_PUSH(node->pending) = (struct pending){action->agent, action->cause};
        if (!action->held)
            *ARRAY_PUSH(node->movers) = mover_of(action);
        if (is_ready(search, action) || (node->kind == NODE_STILL && action->kind == ACTION_TIMER))
            add_branch(node, action, i);
        if (count > 1 && is_out_of_turns(search, action)) {
            search->strategy.report.is_bounded = true;
            detours_add_long_wait(&search->course.detours, search->course.schedule, action);
        }
    }
    size_t natural = choice_natural(options, count);
    if (node->branches.count == 0)
        add_branch(node, options[natural], natural);
}

/* Unlike a digest, it holds no address of this machine, so a search repeats itself. */
static uint64_t place_of(const struct action *action)
{
    const struct thread *thread = action_thread(action);
    return mix_bits((uint64_t)action->pe << 32 | (thread ? thread->site : 0));
}

/*
 * Remembering does not pay where a calm step has no other beside it. But some such states are kept,
 * so that a long row of them is not run again. So is each in which any thread has just ended a turn
 * that waits, since every cycle passes one.
 */
static bool is_worth_remembering(const struct exhaustive *search, const struct node *node,
                                 struct action **options, size_t first)
{
    for (size_t i = 0; i < node->branches.count; i++)
        if (options[node->branches.items[i].option]->spin.is_aside)
            return true;
    const struct branch *branch = &node->branches.items[first];
    return !states_is_calm(&search->course.states, branch->digest) ||
           place_of(options[branch->option]) % CALM_STEPS_PER_STATE == 0;
}

/* 0 if the state is not to be remembered. */
static uint64_t digest_of(const struct exhaustive *search, struct world *world,
                          const struct node *node, struct action **options, size_t first)
{
    if (search->options->unreduced || search->options->forgetful || node->is_partial ||
        !is_worth_remembering(search, node, options, first))
        return 0;
    uint64_t digest = world_digest(world);
    for (size_t i = 0; digest && i < node->branches.count; i++)
        digest += mix_bits(node->branches.items[i].digest + search->faults);
    return digest;
}

/* False if the run need not go on, as every branch sleeps or the state is known. */
static bool push_step_node(struct exhaustive *search, struct world *world, struct action **options,
                           size_t count)
{
    struct course *course = &search->course;
    struct node *node = push_node(search, kind_of_node(search, options, count));
    bool all_wanted = node->kind == NODE_STILL || search->options->unreduced;
    add_branches(search, node, options, count);
    if (!all_wanted && !search->pass.has_cycles)
        tree_inherit_sleep(&course->tree);
    size_t first = first_branch(search, node);
    if (first == node->branches.count) {
        course->tree.depth--;
        search->is_redundant = true;
        return false;
    }

    uint64_t digest = digest_of(search, world, node, options, first);
    node->known_loops = digest ? world_known_loops(world) : 0;
    switch (states_arrive(&course->states, node, digest)) {
    case ARRIVAL_NEW:
        open_node(search, node, first, all_wanted);
        return true;
    case ARRIVAL_CLOSED:
        retreat_from_closed(course);
        return false;
    default:
        search->strategy.report.met_cycle = !search->pass.has_cycles;
        retreat_from_open(course);
        return false;
    }
}

/* ---- Choosing ---- */

static const struct branch *pass_node(struct exhaustive *search)
{
    const struct node *node = &search->course.tree.nodes.items[search->depth++];
    return &node->branches.items[node->current];
}

static _Noreturn void fail_unrepeatable(struct world *world)
{
    world_abort(world, STATUS_BAD_INPUT,
                "the program did something else when it was run again with the same choices, so it "
                "cannot be searched; does it depend on files, addresses or the real time?");
}

/* Decides about each new message and timer. Returns a choice if one is to be made now. */
static struct choice place_faults(struct exhaustive *search, struct world *world,
                                  struct action **options, size_t count)
{
    for (size_t i = 0; i < count && search->faults < search->options->faults; i++) {
        struct action *action = options[i];
        if (action->seen || !action_can_fail(action))
            continue;
        if (search->depth == search->course.tree.depth)
            push_fault_node(search, action);
        const struct branch *branch = pass_node(search);
        if (branch->name != action->name)
            fail_unrepeatable(world);
        /* A refused request can still be duplicated, and its copy answered. */
        action->seen = branch->option != MOVE_REFUSE;
        action->eager = branch->option == FAULT_EARLY;
        search->faults += branch->option != FAULT_NONE;
        if (move_is_fault((enum move)branch->option))
            return (struct choice){action, (enum move)branch->option};
    }
    return (struct choice){0};
}

static struct choice exhaustive_choose(struct chooser *chooser, struct world *world,
                                       struct action **options, size_t count)
{
    struct exhaustive *search = (struct exhaustive *)chooser;
    if (search->course.detours.is_active)
        return detours_choose(&search->course.detours, world, options, count);
    search->step_count = world_step_index(world);
    if (search->step_count >= MAX_HISTORY_STEPS) {
        search->strategy.report.too_deep = true;
        return (struct choice){options[choice_natural(options, count)], MOVE_TAKE};
    }
    struct choice fault = place_faults(search, world, options, count);
    if (fault.action)
        return fault;
    if (search->depth == search->course.tree.depth &&
        !push_step_node(search, world, options, count))
        return (struct choice){0};

    search->step_node = search->last_step_node = search->depth;
    const struct branch *branch = pass_node(search);
    if (branch->option >= count || options[branch->option]->name != branch->name)
        fail_unrepeatable(world);
    search->is_last_resort = !is_ready(search, options[branch->option]);
    return (struct choice){options[branch->option], MOVE_TAKE};
}

static uint64_t exhaustive_rename(struct chooser *chooser, uint64_t history, uint64_t state)
{
    return states_rename(&((struct exhaustive *)chooser)->course.states, history, state);
}

/* ---- Learning from a run ---- */

static void exhaustive_record(struct chooser *chooser, const struct step *step)
{
    struct exhaustive *search = (struct exhaustive *)chooser;
    struct course *course = &search->course;
    size_t index = search->step_node;
    search->step_node = NO_NODE;
    if (course->detours.is_active || step->index != course->history.steps.count ||
        step->index >= MAX_HISTORY_STEPS)
        return; /* an earlier run has seen it, or it is too deep */
    if (index == NO_NODE) {
        history_add(&course->history, step, 0, NO_NODE, false, course_want_reversal, course);
        futures_add_step(&course->states.futures, &course->history, &(struct future){0});
        return;
    }

    struct node *node = &course->tree.nodes.items[index];
    const struct branch *branch = &node->branches.items[node->current];
    tree_remember(&course->tree, index, step);
    history_add(&course->history, step, branch->name, index, search->is_last_resort,
                course_want_reversal, course);
    node->is_partial |= !futures_add_step(&course->states.futures, &course->history, &node->future);
    states_note_calm(
        &course->states, branch->digest,
        futures_is_calm(&course->states.futures, &course->history, step->index, false));
}

static bool exhaustive_counts_run(const struct strategy *strategy, const struct run_result *run)
{
    const struct exhaustive *search = (const struct exhaustive *)strategy;
    return search->course.shard.owns_run && (run->end != RUN_ABANDONED || !search->is_redundant);
}

/* Gives away, or leaves to other shards, the end of the path. */
static void share(struct exhaustive *search)
{
    struct course *course = &search->course;
    size_t depth = course->tree.depth;
    shard_prune(&course->shard, &course->tree);
    if (!search->pass.has_cycles && course->detours.waiting.count == 0)
        tree_share(&course->tree, search->crew);
    if (course->tree.depth < depth)
        states_drop(&course->states, course->tree.nodes.items[course->tree.depth].open);
}

/* Moves the path on to the next run's. It is empty if there is none. */
static void move_on(struct exhaustive *search, const struct run_result *run)
{
    struct course *course = &search->course;
    struct tree *tree = &course->tree;
    /* What was still to happen has shown no races, so it must get its turn before the last step. */
    if (run->end != RUN_ABANDONED && run->cut_short && search->last_step_node != NO_NODE)
        node_want_another(&tree->nodes.items[search->last_step_node],
                          shard_is_common(&course->shard, search->last_step_node));
    share(search);
    if (!retreat(course))
        return;
    shard_plan_run(&course->shard, tree);
    history_truncate(&course->history, tree->nodes.items[tree->depth - 1].steps_before);
}

/* A step that stood alone in a cycle has turned out to race, so all is searched again. */
static void restart(struct course *course)
{
    course->tree.depth = 0;
    history_truncate(&course->history, 0);
    states_restart(&course->states);
}

static bool exhaustive_advance(struct strategy *strategy, const struct run_result *run)
{
    struct exhaustive *search = (struct exhaustive *)strategy;
    struct course *course = &search->course;
    strategy->report.lost_omission = search->omissions.is_lost;
    if (course->detours.is_active) {
        detours_end_run(&course->detours, run);
    } else if (course->states.futures.was_wrong) {
        restart(course);
    } else if (!pass_gave_up(&strategy->report)) {
        move_on(search, run);
        search->is_done = course->tree.depth == 0;
    }

    strategy->report.too_deep |= course->detours.lost_cycle || run->ran_out_of_steps;
    strategy->report.lacks_memory = course->states.is_full;
    strategy->report.states = course->states.count;
    strategy->report.lengths = course->detours.lengths;
    strategy->goes_past_cycles = !course->has_trap;
    search->depth = search->faults = 0;
    search->is_redundant = false;
    search->step_node = search->last_step_node = NO_NODE;
    return !pass_gave_up(&strategy->report) &&
           (detours_begin_run(&course->detours) || !search->is_done);
}

static void exhaustive_destroy(struct strategy *strategy)
{
    struct course *course = &((struct exhaustive *)strategy)->course;
    tree_free(&course->tree);
    history_free(&course->history);
    states_free(&course->states);
    detours_free(&course->detours);
    free(strategy);
}

struct strategy *exhaustive_strategy(const struct explore_options *options, struct crew *crew,
                                     const struct settings *settings, struct pass pass,
                                     const struct schedule *schedule)
{
    struct exhaustive *search = alloc_zeroed(1, sizeof *search);
    search->strategy = (struct strategy){
        .chooser = {.choose = exhaustive_choose,
                    .record = options->unreduced ? NULL : exhaustive_record,
                    .rename = options->unreduced ? NULL : exhaustive_rename,
                    .omissions = pass.omits_nothing ? NULL : &search->omissions},
        .counts_run = exhaustive_counts_run,
        .advance = exhaustive_advance,
        .destroy = exhaustive_destroy,
        .tree = &search->course.tree,
    };
    search->options = options;
    search->crew = crew;
    search->pass = pass;
    search->step_node = search->last_step_node = NO_NODE;

    struct course *course = &search->course;
    course->schedule = schedule;
    course->states.limit_bytes = settings->max_memory_bytes;
    course->detours.most_turns = options->long_wait ? options->long_wait : DEFAULT_LONG_WAIT;
    course->detours.most_steps = settings->max_steps / 3;
    /* A cycle must be seen whole, so then each shard searches everything. */
    if (!pass.has_cycles)
        course->shard = (struct shard){.index = options->shard, .count = options->shard_count};
    shard_plan_run(&course->shard, &course->tree);
    return &search->strategy;
}
