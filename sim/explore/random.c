/*
 * Sampling orders. Every action has a random priority and the highest goes first, so that one can
 * be held back for long, which a coin toss at each step hardly ever does.
 *
 * Odd samples use PCT (Burckhardt, Kothari, Musuvathi and Nagarakatte, 2010): a thread keeps its
 * priority, but at a few random steps the one that is running drops to the bottom. Even samples
 * draw anew for each step of a thread. Sample 0 is the natural order, and measures the run's
 * length.
 *
 * Those orders are unfair: two threads that poll under a lock can keep a third waiting for ever,
 * which would look like a livelock. So in a run that has grown long, the priorities give way to
 * coin tosses, and even in the natural order a thread that stands aside may go on.
 */
#include "model/arithmetic.h"
#include "sim/core/view.h"
#include "sim/explore/strategy.h"

#include <stdlib.h>

enum {
    MOST_DEMOTIONS = 3
};

struct sampler {
    struct strategy strategy;
    const struct explore_options *options;
    struct crew *crew;
    uint64_t seed, sample;
    uint64_t usual_choices, usual_targets; /* of the natural run */

    /* The current run. */
    uint64_t choices, targets, faults;
    uint64_t demoted[MOST_DEMOTIONS];
    size_t demoted_count;
};

enum draw {
    DRAW_PRIORITY,
    DRAW_DEMOTIONS,
    DRAW_DEMOTION_STEP,
    DRAW_FAULT,
    DRAW_FAULT_KIND,
    DRAW_TURNS
};

/* The same for the same seed, sample, purpose and subject. */
static uint64_t draw(const struct sampler *sampler, enum draw purpose, uint64_t subject)
{
    return mix_bits(mix_bits(mix_bits(mix_bits(sampler->seed) + sampler->sample) + purpose) +
                    subject);
}

static uint64_t identity_of(const struct sampler *sampler, const struct action *action)
{
    if (action->kind != ACTION_THREAD || sampler->sample % 2 == 0)
        return action->name;
    return (uint64_t)action->pe << 32 | (uint32_t)action_thread(action)->number;
}

/* Priorities hold only until the run is long. */
static bool must_be_fair(const struct sampler *sampler)
{
    return sampler->choices > long_run_choices(sampler->usual_choices);
}

static uint64_t priority_of(const struct sampler *sampler, const struct action *action)
{
    if (must_be_fair(sampler))
        return larger(draw(sampler, DRAW_PRIORITY, mix_bits(sampler->choices) + action->name), 1);

    uint64_t identity = identity_of(sampler, action);
    for (size_t i = sampler->demoted_count; i-- > 0;)
        if (sampler->demoted[i] == identity)
            return MOST_DEMOTIONS - i;
    return larger(draw(sampler, DRAW_PRIORITY, identity), MOST_DEMOTIONS + 1);
}

static void maybe_demote(struct sampler *sampler, const struct action *action)
{
    uint64_t demotions = draw(sampler, DRAW_DEMOTIONS, 0) % (MOST_DEMOTIONS + 1);
    for (uint64_t i = 0; i < demotions; i++)
        if (draw(sampler, DRAW_DEMOTION_STEP, i) % (sampler->usual_choices + 1) == sampler->choices)
            sampler->demoted[sampler->demoted_count++] = identity_of(sampler, action);
}

/* On average a run spends its whole allowance of faults, but on at most half of its targets. */
static enum move draw_fault(struct sampler *sampler, struct action *action)
{
    uint64_t allowed = sampler->options->faults;
    uint64_t target = sampler->targets++;
    uint64_t odds = larger(sampler->usual_targets / larger(allowed, 1), 2);
    if (sampler->sample == 0 || sampler->faults >= allowed ||
        draw(sampler, DRAW_FAULT, target) % odds != 0)
        return MOVE_TAKE;
    sampler->faults++;
    action->eager = action->kind == ACTION_TIMER;
    uint64_t kinds = action_allows(action, MOVE_REFUSE) ? 3 : 2;
    return action->eager ? MOVE_TAKE
                         : (enum move)(MOVE_DROP + draw(sampler, DRAW_FAULT_KIND, target) % kinds);
}

/* A thread that stands aside goes on all the same three times out of four. */
static bool may_go(const struct sampler *sampler, const struct action *action, bool still)
{
    if (action->spin.is_aside && !still)
        return must_be_fair(sampler) ? !action->spin.is_stuck
                                     : draw(sampler, DRAW_TURNS, action->name) % 4 != 0;
    return !action->held && action_is_patient(action) == still &&
           !(action->spin.is_aside && action->spin.is_stuck);
}

static struct choice random_choose(struct chooser *chooser, struct world *world,
                                   struct action **options, size_t count)
{
    (void)world;
    struct sampler *sampler = (struct sampler *)chooser;
    for (size_t i = 0; i < count; i++) {
        bool is_new = !options[i]->seen && action_can_fail(options[i]);
        options[i]->seen = true;
        enum move move = is_new ? draw_fault(sampler, options[i]) : MOVE_TAKE;
        if (move != MOVE_TAKE)
            return (struct choice){options[i], move};
    }

    struct action *best = options[choice_natural(options, count)];
    sampler->choices++;
    if (sampler->sample == 0) {
        struct action *any =
            options[draw(sampler, DRAW_TURNS, sampler->choices) % larger(count, 1)];
        bool goes_on = must_be_fair(sampler) && any->spin.is_aside && !any->spin.is_stuck;
        return (struct choice){goes_on ? any : best, MOVE_TAKE};
    }
    uint64_t highest = 0;
    bool still = action_is_patient(best);
    for (size_t i = 0; i < count; i++) {
        uint64_t priority =
            may_go(sampler, options[i], still) ? priority_of(sampler, options[i]) : 0;
        if (priority > highest) {
            highest = priority;
            best = options[i];
        }
    }
    maybe_demote(sampler, best);
    return (struct choice){best, MOVE_TAKE};
}

static bool random_counts_run(const struct strategy *strategy, const struct run_result *run)
{
    (void)run;
    const struct sampler *sampler = (const struct sampler *)strategy;
    return sampler->sample > 0 || sampler->options->shard == 0;
}

static bool random_advance(struct strategy *strategy, const struct run_result *run)
{
    (void)run;
    struct sampler *sampler = (struct sampler *)strategy;
    const struct explore_options *options = sampler->options;
    if (sampler->sample == 0) {
        sampler->usual_choices = sampler->choices;
        sampler->usual_targets = sampler->targets;
    }
    sampler->choices = sampler->targets = sampler->faults = sampler->demoted_count = 0;
    if (crew_has_idle(sampler->crew))
        crew_fork(sampler->crew);

    uint64_t turn = crew_next_number(sampler->crew) + (options->shard == 0);
    sampler->sample = turn * larger((uint64_t)options->shard_count, 1) + (uint64_t)options->shard;
    return sampler->sample < options->random;
}

static void random_destroy(struct strategy *strategy)
{
    free(strategy);
}

struct strategy *random_strategy(const struct explore_options *options, struct crew *crew,
                                 uint64_t seed)
{
    struct sampler *sampler = alloc_zeroed(1, sizeof *sampler);
    sampler->strategy = (struct strategy){.chooser.choose = random_choose,
                                          .counts_run = random_counts_run,
                                          .advance = random_advance,
                                          .destroy = random_destroy};
    sampler->options = options;
    sampler->crew = crew;
    sampler->seed = seed;
    return &sampler->strategy;
}
