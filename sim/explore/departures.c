#include "sim/explore/departures.h"

#include "sim/explore/history.h"

#include <stdlib.h>

/* One departure of the current run, and all that could stand in its place. */
struct departure_level {
    size_t first_choice;     /* the one after the departure before */
    ARRAY(uint32_t) offered; /* how many departures there are at each choice from there on */
    size_t at;               /* among those choices */
    uint32_t which;
};

struct departer {
    struct strategy strategy;
    const struct explore_options *options;
    struct departure_coverage *coverage;
    size_t most_choices; /* for which a run is followed */

    size_t bound;     /* runs with this many departures are new; those with fewer lead to them */
    bool has_new_run; /* at this bound */
    ARRAY(struct departure_level) levels;
    size_t depth; /* how many departures the current run is to make */

    /* The current run. */
    size_t choices, made;
    uint64_t faults;
    ARRAY(struct choice) open; /* the departures at the current choice */
};

/* A time-out is free only if all else is still. */
static bool is_fault(struct choice choice, const struct action *usual)
{
    return move_is_fault(choice.move) ||
           (choice.action->kind == ACTION_TIMER && !action_is_patient(usual));
}

static void list_departures(struct departer *departer, struct action **options, size_t count,
                            const struct action *usual)
{
    bool may_fail = departer->faults < departer->options->faults;
    departer->open.count = 0;
    for (size_t i = 0; i < count; i++)
        for (enum move move = MOVE_TAKE; move <= MOVE_REFUSE; move++) {
            struct choice choice = {options[i], move};
            if ((options[i] != usual || move != MOVE_TAKE) &&
                (may_fail || !is_fault(choice, usual)) && action_allows(options[i], move))
                *ARRAY_PUSH(departer->open) = choice;
        }
}

static struct choice depart(struct chooser *chooser, struct world *world, struct action **options,
                            size_t count)
{
    (void)world;
    struct departer *departer = (struct departer *)chooser;
    struct choice usual = {options[choice_natural(options, count)], MOVE_TAKE};
    if (departer->choices == departer->most_choices)
        return (struct choice){0};
    size_t now = departer->choices++;
    if (departer->made == departer->bound)
        return usual;

    struct departure_level *level = &departer->levels.items[departer->made];
    if (departer->made < departer->depth && now != level->first_choice + level->at)
        return usual;
    list_departures(departer, options, count, usual.action);
    if (departer->made == departer->depth) {
        *ARRAY_PUSH(level->offered) = (uint32_t)departer->open.count;
        return usual;
    }
    if (departer->open.count != level->offered.items[level->at])
        return (struct choice){0};
    struct choice choice = departer->open.items[level->which];
    departer->faults += is_fault(choice, usual.action);
    departer->made++;
    return choice;
}

/* ---- From run to run ---- */

static bool is_whole(const struct strategy *strategy, const struct run_result *run)
{
    (void)strategy;
    return run->end != RUN_ABANDONED && !run->ran_out_of_steps;
}

/* Moves on past choices that have no further departure. False if none is left. */
static bool find_departure(struct departure_level *level)
{
    while (level->at < level->offered.count && level->which >= level->offered.items[level->at]) {
        level->at++;
        level->which = 0;
    }
    return level->at < level->offered.count;
}

/* False if all runs of this bound have been made. */
static bool plan_departures(struct departer *departer)
{
    if (departer->depth < departer->bound &&
        find_departure(&departer->levels.items[departer->depth])) {
        departer->depth++;
        return true;
    }
    for (; departer->depth > 0; departer->depth--) {
        struct departure_level *level = &departer->levels.items[departer->depth - 1];
        level->which++;
        if (find_departure(level))
            return true;
    }
    return false;
}

/* The next run will fill it. */
static void open_level(struct departer *departer)
{
    if (departer->depth == departer->levels.count)
        *ARRAY_PUSH(departer->levels) = (struct departure_level){0};
    struct departure_level *level = &departer->levels.items[departer->depth];
    level->first_choice = departer->depth > 0 ? level[-1].first_choice + level[-1].at + 1 : 0;
    level->offered.count = level->at = level->which = 0;
}

static void measure(struct departer *departer, const struct run_result *run)
{
    struct departure_coverage *coverage = departer->coverage;
    bool was_whole = is_whole(&departer->strategy, run);
    if (departer->bound == 0)
        departer->most_choices = long_run_choices(was_whole ? departer->choices : 0);
    if (!was_whole && (!coverage->is_cut || departer->choices < coverage->choices)) {
        coverage->is_cut = true;
        coverage->choices = departer->choices;
    }
    departer->has_new_run |= departer->depth == departer->bound;
    coverage->schedules += departer->depth == departer->bound;
}

static bool departures_advance(struct strategy *strategy, const struct run_result *run)
{
    struct departer *departer = (struct departer *)strategy;
    if (departer->made < departer->depth)
        return false; /* the program does not repeat itself */
    measure(departer, run);
    departer->choices = departer->made = departer->faults = 0;
    if (!plan_departures(departer)) {
        if (!departer->has_new_run)
            return false;
        departer->coverage->bounds = ++departer->bound;
        departer->has_new_run = false;
    }
    open_level(departer);
    return true;
}

static void departures_destroy(struct strategy *strategy)
{
    struct departer *departer = (struct departer *)strategy;
    for (size_t i = 0; i < departer->levels.count; i++)
        free(departer->levels.items[i].offered.items);
    free(departer->levels.items);
    free(departer->open.items);
    free(departer);
}

struct strategy *departures_strategy(const struct explore_options *options,
                                     struct departure_coverage *coverage)
{
    struct departer *departer = alloc_zeroed(1, sizeof *departer);
    departer->strategy = (struct strategy){.chooser.choose = depart,
                                           .counts_run = is_whole,
                                           .advance = departures_advance,
                                           .destroy = departures_destroy};
    departer->options = options;
    departer->coverage = coverage;
    departer->most_choices = MAX_HISTORY_STEPS;
    return &departer->strategy;
}
