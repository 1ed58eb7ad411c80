/*
 * A schedule is read here as a list of wishes: at each choice the first wish that can be granted
 * is, and with none the natural action is taken. So any part can be left out and the rest still
 * means something. Parts are left out, from halves down to single wishes, for as long as the
 * failure stays.
 */
#include "sim/explore/shrink.h"

#include <string.h>

/* A bound on the effort, in steps over all runs, and on how far ahead a wish is looked for. */
enum {
    MOST_STEPS = 4000000,
    LOOK_AHEAD = 256
};

struct shrinker {
    struct chooser chooser;
    struct simulator *simulator;
    const struct finding *failure;
    const atomic_bool *interrupt;
    struct problem *problem;
    struct schedule wishes;
    size_t first_wish; /* those from here on are still open */
    struct schedule made;
    const struct run_result *result;
    uint64_t steps;
};

struct cost {
    size_t faults, departures;
};

static struct choice grant_wish(struct shrinker *shrinker, struct action **options, size_t count)
{
    struct pick *wishes = shrinker->wishes.picks.items;
    size_t end = shrinker->wishes.picks.count;
    size_t first = shrinker->first_wish;
    for (size_t i = first; i < end && i - first < LOOK_AHEAD; i++) {
        enum move move = wishes[i].move;
        for (size_t option = 0; option < count; option++) {
            if (options[option]->name == wishes[i].name && action_allows(options[option], move)) {
                memmove(wishes + first + 1, wishes + first, (i - first) * sizeof *wishes);
                shrinker->first_wish++;
                return (struct choice){options[option], move};
            }
        }
    }
    return (struct choice){options[choice_natural(options, count)], MOVE_TAKE};
}

static struct choice shrinker_choose(struct chooser *chooser, struct world *world,
                                     struct action **options, size_t count)
{
    (void)world;
    struct shrinker *shrinker = (struct shrinker *)chooser;
    struct choice choice = grant_wish(shrinker, options, count);
    schedule_add(&shrinker->made, choice, options, count);
    return choice;
}

/* Runs the wishes but for those from `start` to `end`. True if the failure is still there. */
static bool fails_without(struct shrinker *shrinker, const struct schedule *wishes, size_t start,
                          size_t end)
{
    shrinker->wishes.picks.count = shrinker->first_wish = shrinker->made.picks.count = 0;
    for (size_t i = 0; i < wishes->picks.count; i++)
        if (i < start || i >= end)
            *ARRAY_PUSH(shrinker->wishes.picks) = wishes->picks.items[i];
    struct run_options options = {.chooser = &shrinker->chooser};
    const struct run_result *result = shrinker->result =
        simulator_run(shrinker->simulator, &options, shrinker->problem);
    shrinker->made.new_rules = shrinker->chooser.used_new_rules;
    shrinker->steps += result ? result->steps : MOST_STEPS;
    for (size_t i = 0; result && i < result->findings.count; i++)
        if (finding_is_like(&result->findings.items[i], shrinker->failure))
            return true;
    return false;
}

static struct cost cost_of(const struct schedule *schedule)
{
    struct cost cost = {0};
    for (size_t i = 0; i < schedule->picks.count; i++) {
        cost.faults += schedule->picks.items[i].fault;
        cost.departures += !schedule->picks.items[i].natural;
    }
    return cost;
}

static bool is_no_worse(struct cost cost, struct cost best)
{
    return cost.faults != best.faults ? cost.faults < best.faults
                                      : cost.departures <= best.departures;
}

static bool may_go_on(const struct shrinker *shrinker)
{
    return shrinker->steps < MOST_STEPS && !(shrinker->interrupt && *shrinker->interrupt);
}

/* Tries to leave out each part of one size, from the back. */
static void shrink_by(struct shrinker *shrinker, struct schedule *wishes, size_t part,
                      struct cost *best)
{
    for (size_t end = wishes->picks.count, start; end > 0 && may_go_on(shrinker); end = start) {
        start = end > part ? end - part : 0;
        if (!fails_without(shrinker, wishes, start, end) ||
            !is_no_worse(cost_of(&shrinker->made), *best))
            continue;
        *best = cost_of(&shrinker->made);
        for (size_t i = end; i < wishes->picks.count; i++)
            wishes->picks.items[i - (end - start)] = wishes->picks.items[i];
        wishes->picks.count -= end - start;
    }
}

const struct run_result *shrink(struct simulator *simulator, struct schedule *schedule,
                                const struct finding *failure, const atomic_bool *interrupt,
                                struct problem *problem)
{
    struct shrinker shrinker = {.chooser = {shrinker_choose, .past_races = schedule->past_races},
                                .made.past_races = schedule->past_races,
                                .simulator = simulator,
                                .failure = failure,
                                .interrupt = interrupt,
                                .problem = problem};
    fails_without(&shrinker, schedule, 0, 0);
    uint64_t first_steps = shrinker.steps;
    struct cost best = cost_of(&shrinker.made);
    for (size_t count = schedule_is_cycle(schedule) ? 0 : SIZE_MAX;
         schedule->picks.count < count && may_go_on(&shrinker);) {
        count = schedule->picks.count;
        for (size_t part = count; part > 0; part /= 2)
            shrink_by(&shrinker, schedule, part, &best);
    }
    if (shrinker.result && shrinker.steps > first_steps)
        fails_without(&shrinker, schedule, 0, 0);
    schedule_copy(schedule, &shrinker.made);
    schedule_free(&shrinker.wishes);
    schedule_free(&shrinker.made);
    return shrinker.result;
}
