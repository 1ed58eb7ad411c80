/* The loop of a search: run, harvest, and let the strategy prepare the next run. */
#include "sim/explore/explore.h"

#include "model/arithmetic.h"
#include "model/transport.h"
#include "sim/explore/departures.h"
#include "sim/explore/estimate.h"
#include "sim/explore/harvest.h"
#include "sim/explore/shrink.h"
#include "sim/explore/strategy.h"

#include <stdlib.h>

enum {
    RUNS_BETWEEN_ESTIMATES = 64,
    /* A search that is not over by then shares its time with runs that have few departures. */
    RUNS_BEFORE_DEPARTURES = 64,
    HEAD_START_STEPS = 1000000, /* for those with one */
    STEPS_PER_DEPARTURE_STEP = 7,
    /* Loops that end by themselves are given all their turns, if that is not too dear. */
    MOST_EXTRA_TURNS = 4096,
    LEAST_ALLOWANCE_STEPS = 2000000,
    ALLOWANCE_FACTOR = 4
};

struct search {
    struct chooser chooser; /* the strategy's, but it keeps the schedule */
    struct job *job;
    const struct explore_options *options;
    struct strategy *strategy;   /* of the current run */
    struct strategy *departures; /* NULL once it has no more runs */
    struct simulator *simulator;
    struct schedule schedule;
    struct harvest harvest;
    struct crew crew;
    struct printer printer;
    ARRAY(struct listener) listeners;
    struct estimate estimate;
    double share_done;
    uint64_t runs, departure_steps, head_start_steps;
    uint64_t steps, allowance_steps; /* of this worker; a pass ends at an allowance that is not 0 */
};

static struct choice search_choose(struct chooser *chooser, struct world *world,
                                   struct action **options, size_t count)
{
    struct search *search = (struct search *)chooser;
    struct choice choice =
        search->strategy->chooser.choose(&search->strategy->chooser, world, options, count);
    if (choice.action)
        schedule_add(&search->schedule, choice, options, count);
    return choice;
}

static void search_record(struct chooser *chooser, const struct step *step)
{
    struct chooser *strategy = &((struct search *)chooser)->strategy->chooser;
    strategy->record(strategy, step);
}

static uint64_t search_rename(struct chooser *chooser, uint64_t history, uint64_t state)
{
    struct chooser *strategy = &((struct search *)chooser)->strategy->chooser;
    return strategy->rename(strategy, history, state);
}

static void stop(struct search *search, enum explore_gap gap)
{
    explore_result_add_gap(search->harvest.result, gap);
    search->crew.board->stop = true;
}

/* Only the leader talks to the user. */
static void tick(void *context)
{
    struct search *search = context;
    const struct explore_options *options = search->options;
    if (!search->crew.is_leader)
        return;
    if (options->interrupt && atomic_load(options->interrupt))
        stop(search, GAP_INTERRUPTED);
    const struct explore_result *result = search->harvest.result;
    struct search_progress progress = {search->crew.board->schedules, result->outcomes.count,
                                       search->share_done, result->coverage};
    if (options->on_progress && !options->on_progress(options->progress_context, &progress))
        stop(search, GAP_TIME_LIMIT);
}

static void tick_in_run(void *context, uint64_t steps, uint64_t time_ns)
{
    (void)time_ns;
    if (steps > 1)
        tick(context);
}

static void gather(struct search *search, const struct run_result *run)
{
    if (run->end == RUN_FINISHED)
        harvest_outcome(&search->harvest, run->observations.items, run->observations.count);
    if (run->end == RUN_FINISHED && search->job->program->native)
        printer_add_to(&search->printer, &search->harvest.result->printouts);
    if (run->lump_disturbed)
        explore_result_add_gap(search->harvest.result, GAP_LONG_TRANSFER);
    for (size_t i = 0; i < run->findings.count; i++) {
        const struct finding *finding = &run->findings.items[i];
        harvest_finding(&search->harvest, finding);
        if (job_allows_finding(search->job, finding))
            continue;
        harvest_failure(&search->harvest, finding, &search->schedule);
        if (!search->options->keep_going && !(run->is_cycle && search->strategy->goes_past_cycles))
            stop(search, GAP_FINDING);
    }
}

/* NULL if the run did not come to its end. What it found before the time was up still counts. */
static const struct run_result *make_run(struct search *search, struct strategy *strategy,
                                         struct problem *problem)
{
    struct run_options options = {&search->chooser,
                                  search->listeners.items,
                                  search->listeners.count,
                                  &search->crew.board->stop,
                                  tick_in_run,
                                  search};
    search->strategy = strategy;
    search->chooser.record = strategy->chooser.record ? search_record : NULL;
    search->chooser.rename = strategy->chooser.rename ? search_rename : NULL;
    search->chooser.omissions = strategy->chooser.omissions;
    search->schedule.picks.count = 0;
    printer_clear(&search->printer);
    const struct run_result *run = simulator_run(search->simulator, &options, problem);
    if (!run || run->end != RUN_INTERRUPTED)
        return run;
    if (search->harvest.result->gap == GAP_TIME_LIMIT)
        gather(search, run);
    return NULL;
}

static bool has_head_start(const struct search *search)
{
    return search->harvest.result->coverage.bounds <= 1 &&
           search->head_start_steps < HEAD_START_STEPS;
}

static bool is_turn_of_departures(const struct search *search)
{
    if (search->options->departures)
        return search->departures &&
               search->harvest.result->coverage.bounds <= search->options->departures;
    return search->departures && search->crew.is_leader && search->runs >= RUNS_BEFORE_DEPARTURES &&
           (has_head_start(search) ||
            search->departure_steps * STEPS_PER_DEPARTURE_STEP < search->steps);
}

static void try_departures(struct search *search, struct problem *problem)
{
    while (is_turn_of_departures(search) && !search->crew.board->stop) {
        struct strategy *departures = search->departures;
        const struct run_result *run = make_run(search, departures, problem);
        if (!run) {
            search->crew.board->stop = true;
            return;
        }
        struct run_result seen = *run;
        if (run->end == RUN_FAILED && !departures->counts_run(departures, run))
            seen.findings.count--; /* the step limit */
        gather(search, &seen);
        *(has_head_start(search) ? &search->head_start_steps : &search->departure_steps) +=
            run->steps;
        if (!departures->advance(departures, run)) {
            departures->destroy(departures);
            search->departures = NULL;
        }
        tick(search);
    }
}

static void update_estimate(struct search *search, const struct strategy *strategy)
{
    const struct explore_options *options = search->options;
    if (options->random) {
        search->share_done = (double)search->crew.board->schedules *
                             (double)larger((uint64_t)options->shard_count, 1) /
                             (double)options->random;
    } else if (options->on_progress) {
        estimate_note_run(&search->estimate, strategy->tree);
        if (search->runs % RUNS_BETWEEN_ESTIMATES == 0)
            search->share_done = estimate_share_done(&search->estimate, strategy->tree);
    }
}

static void work(struct search *search, struct strategy *strategy, struct problem *problem)
{
    const struct explore_options *options = search->options;
    struct crew_board *board = search->crew.board;
    while (!board->stop) {
        const struct run_result *run = make_run(search, strategy, problem);
        if (!run)
            break;
        search->runs++;
        gather(search, run);
        board->schedules += strategy->counts_run(strategy, run);
        bool has_more = strategy->advance(strategy, run);
        search->steps += run->steps;
        if (has_more && search->allowance_steps && search->steps > search->allowance_steps) {
            strategy->report.too_deep = true;
            board->stop = true;
        }
        if (!has_more && !pass_gave_up(&strategy->report))
            return;
        board->stop |= !has_more;
        if (options->max_schedules && board->schedules >= options->max_schedules && !board->stop)
            stop(search, GAP_MAX_SCHEDULES);
        update_estimate(search, strategy);
        tick(search);
        try_departures(search, problem);
    }
    board->stop = true;
}

static void join_crew(struct search *search, struct problem *problem)
{
    if (!search->crew.is_leader) {
        struct text report = {0};
        harvest_pack(&search->harvest, problem, &report);
        crew_retire(&search->crew, &report);
    }
    if (!crew_wait(&search->crew, tick, search))
        problem_set(problem, STATUS_ENVIRONMENT,
                    "a worker of the search ended without its report; try without --jobs");
    for (const struct crew_report *report = search->crew.board->reports; report;
         report = report->next)
        harvest_merge(&search->harvest, report->bytes, problem);
}

/* The findings are then those of the token's schedule, and the allowed ones of others. */
static void shrink_failure(struct search *search, struct problem *problem)
{
    struct harvest *harvest = &search->harvest;
    struct explore_result *result = harvest->result;
    harvest->schedule.past_races = search->chooser.past_races;
    const struct run_result *run = shrink(search->simulator, &harvest->schedule, &harvest->failure,
                                          search->options->interrupt, problem);
    if (!run)
        return;
    result->replay = schedule_token(&harvest->schedule);
    struct explore_result others = {.findings = result->findings};
    result->findings = (struct explore_result){0}.findings;
    for (size_t i = 0; i < run->findings.count; i++)
        harvest_finding(harvest, &run->findings.items[i]);
    for (size_t i = 0; i < others.findings.count; i++)
        if (search->options->keep_going ||
            job_allows_finding(search->job, &others.findings.items[i]))
            harvest_finding(harvest, &others.findings.items[i]);
    explore_result_free(&others);
}

static void conclude(struct search *search, struct problem *problem)
{
    const struct explore_options *options = search->options;
    struct explore_result *result = search->harvest.result;
    explore_result_add_gap(result, options->random ? GAP_SAMPLED : GAP_NONE);
    explore_result_add_gap(result, options->shard_count > 1 ? GAP_SHARD : GAP_NONE);
    if (!search->job->settings.config.transport->weakest_order)
        result->assumptions |= ASSUMPTION_BIT(ASSUMES_TRANSPORT);
    if (result->outcomes.count == 1 && result->outcomes.items[0].observations.count == 0) {
        free(result->outcomes.items[0].observations.items);
        result->outcomes.count = 0; /* the program observes nothing */
    }
    if (result->printouts.kept.count == 1 && !*result->printouts.kept.items[0].lines &&
        !result->printouts.kept.items[0].digest)
        printouts_free(&result->printouts);
    if (search->harvest.failed && problem->status == STATUS_OK)
        shrink_failure(search, problem);
}

static struct pass_report run_pass(struct search *search, struct pass pass, struct problem *problem)
{
    const struct explore_options *options = search->options;
    const struct settings *settings = &search->job->settings;
    struct explore_result *result = search->harvest.result;
    if (!crew_open(&search->crew, options->jobs, problem))
        return (struct pass_report){0};
    search->crew.board->schedules = result->schedules;
    search->estimate.runs = search->estimate.turns.count = 0;
    struct strategy *strategy =
        options->random
            ? random_strategy(options, &search->crew, settings->seed)
            : exhaustive_strategy(options, &search->crew, settings, pass, &search->schedule);
    work(search, strategy, problem);
    search->harvest.report = strategy->report;
    result->assumptions |= search->chooser.assumptions;
    join_crew(search, problem);
    result->schedules = search->crew.board->schedules;
    result->states += search->harvest.report.states;
    result->lacks_memory |= search->harvest.report.lacks_memory;
    result->longest_wait =
        larger(result->longest_wait, search->harvest.report.lengths.longest_wait);
    strategy->destroy(strategy);
    crew_close(&search->crew);
    return search->harvest.report;
}

static bool is_stopped(const struct search *search, const struct problem *problem)
{
    enum explore_gap gap = search->harvest.result->gap;
    return problem->status != STATUS_OK || (gap != GAP_NONE && gap < GAP_SAMPLED);
}

/* Starts again, with more care, if the program turns out to need that. */
static struct pass_report cover(struct search *search, struct pass *pass, struct problem *problem)
{
    struct pass_report report = run_pass(search, *pass, problem);
    while (pass_gave_up(&report) && !is_stopped(search, problem)) {
        pass->has_cycles |= report.met_cycle;
        pass->omits_nothing |= report.lost_omission;
        report = run_pass(search, *pass, problem);
    }
    return report;
}

static bool can_lift_bound(const struct pass_report *report, const struct pass *pass)
{
    const struct loop_lengths *lengths = &report->lengths;
    return report->is_bounded && !report->too_deep && !lengths->some_go_on &&
           lengths->longest_end > pass->extra_turns && lengths->longest_end <= MOST_EXTRA_TURNS;
}

static void make_passes(struct search *search, struct problem *problem)
{
    const struct explore_options *options = search->options;
    struct pass pass = {.extra_turns =
                            options->extra_turns ? options->extra_turns : DEFAULT_EXTRA_TURNS};
    struct pass_report report = cover(search, &pass, problem);
    search->allowance_steps = larger(LEAST_ALLOWANCE_STEPS, ALLOWANCE_FACTOR * search->steps);
    while (can_lift_bound(&report, &pass) && !is_stopped(search, problem)) {
        struct pass wider = pass;
        wider.extra_turns = report.lengths.longest_end;
        struct pass_report wider_report = cover(search, &wider, problem);
        if (wider_report.too_deep || is_stopped(search, problem))
            break;
        pass = wider;
        report = wider_report;
    }
    search->harvest.result->extra_turns = pass.extra_turns;
    explore_result_add_gap(search->harvest.result, report.too_deep ? GAP_TOO_DEEP : GAP_NONE);
    explore_result_add_gap(search->harvest.result, report.is_bounded ? GAP_POLLING : GAP_NONE);
}

/* The gap is GAP_SAMPLED only if every run within the bound was made, and to its end. */
static void cover_departures(struct search *search, struct problem *problem)
{
    struct explore_result *result = search->harvest.result;
    if (!crew_open(&search->crew, 1, problem))
        return;
    try_departures(search, problem);
    crew_close(&search->crew);
    result->schedules = result->coverage.schedules;
    result->assumptions |= search->chooser.assumptions;
    explore_result_add_gap(result, result->coverage.is_cut ? GAP_TOO_DEEP : GAP_SAMPLED);
}

bool explore(struct job *job, const struct explore_options *options, struct explore_result *result,
             struct problem *problem)
{
    *result = (struct explore_result){0};
    struct search search = {.chooser = {.choose = search_choose, .past_races = options->keep_going},
                            .job = job,
                            .options = options,
                            .simulator = simulator_create(job, options->engine),
                            .harvest.result = result};
    for (size_t i = 0; i < options->listener_count; i++)
        *ARRAY_PUSH(search.listeners) = options->listeners[i];
    if (job->program->native)
        *ARRAY_PUSH(search.listeners) = printer_listener(&search.printer);
    if ((options->departures_first || options->departures) && !options->random)
        search.departures = departures_strategy(options, &result->coverage);
    if (options->departures)
        cover_departures(&search, problem);
    else
        make_passes(&search, problem);
    conclude(&search, problem);

    if (search.departures)
        search.departures->destroy(search.departures);
    printer_clear(&search.printer);
    free(search.listeners.items);
    free(search.estimate.turns.items);
    simulator_destroy(search.simulator);
    schedule_free(&search.schedule);
    harvest_free(&search.harvest);
    return problem->status == STATUS_OK;
}
