/*
 * What runs did is kept as a set of facts, a line each: the observations of a run that finished, a
 * line that a PE printed, or a finding's kind and line.
 */
#include "tests/support/oracle.h"

#include "model/arithmetic.h"
#include "sim/core/allowance.h"
#include "sim/explore/replay.h"
#include "sim/scenario/scenario.h"
#include "tests/support/harness.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The effort for one program, in runs. */
enum {
    MOST_SEARCHED = 1500,
    MOST_FORGETFUL = 300,
    MOST_UNREDUCED = 150,
    SAMPLED = 100,
    TIMED = 30,
    LONG_WAIT_TURNS = 16
};

#define IN_A_LOOP ", in a loop"

struct trial {
    const struct generated *program;
    struct job *job;
    struct problem problem;
    struct judgement judgement;
};

struct witness {
    const char *name;
    struct text facts;
    bool may_spin;
    bool hears_every_race; /* unless they are allowed, the first race of a cause stands for all */
};

/* ---- Facts ---- */

/* A set of facts is a text in which each stands between two newlines. This empties `fact`. */
static void add_fact(struct text *facts, struct text *fact)
{
    struct text line = {0};
    text_format(&line, "\n%s\n", text_string(fact));
    if (!strstr(text_string(facts), line.bytes))
        text_add(facts, line.bytes + (facts->length > 0));
    text_free(&line);
    text_free(fact);
}

static int compare_observations(const void *left, const void *right)
{
    const struct observation *a = left, *b = right;
    return a->pe != b->pe ? a->pe - b->pe : strcmp(a->name, b->name);
}

/* No generated program observes a name twice. */
static void add_outcome(struct text *facts, struct observation *observations, size_t count)
{
    if (count == 0)
        return;
    qsort(observations, count, sizeof *observations, compare_observations);
    struct text fact = {0};
    for (size_t i = 0; i < count; i++)
        text_format(&fact, "%d.%s=%" PRId64 " ", observations[i].pe, observations[i].name,
                    observations[i].value);
    add_fact(facts, &fact);
}

/* Which of two racing lines ran later depends on the order, so a race goes by both. */
static void describe_race(struct text *fact, const struct event *event)
{
    uint64_t a = (uint64_t)SITE_LINE(event->origin.site),
             b = (uint64_t)SITE_LINE(event->finding.other_site);
    text_format(fact, "race of lines %" PRIu64 " and %" PRIu64, smaller(a, b), larger(a, b));
}

static void hear(void *context, const struct event *event)
{
    struct witness *witness = context;
    struct text fact = {0};
    /* These can stay in a loop while others could move, and max-steps is low here. */
    if (witness->may_spin && event->kind == EVENT_FINDING &&
        event->finding.kind == FINDING_LIVELOCK)
        return;
    if (event->kind == EVENT_OUTPUT)
        text_format(&fact, "PE %d prints %s", event->pe, event->text);
    else if (event->finding.kind == FINDING_RACE && witness->hears_every_race)
        describe_race(&fact, event);
    else if (event->finding.kind == FINDING_RACE)
        text_add(&fact, "some race");
    else if (event->finding.kind == FINDING_LIVELOCK)
        text_add(&fact, "some livelock"); /* a cycle has no line of its own */
    else
        text_format(&fact, "%s at line %d", finding_names[event->finding.kind],
                    SITE_LINE(event->origin.site));
    /* Past races, even a store that changes nothing is a write, and its loop then goes round. */
    if (event->kind == EVENT_FINDING && event->finding.kind == FINDING_DEADLOCK &&
        strstr(event->finding.message, " polls"))
        text_add(&fact, IN_A_LOOP);
    add_fact(&witness->facts, &fact);
}

static struct listener listener_for(const struct trial *trial, struct witness *witness)
{
    witness->hears_every_race = trial->program->allows_races;
    return (struct listener){hear, witness, EVENT_BIT(EVENT_OUTPUT) | EVENT_BIT(EVENT_FINDING)};
}

/* ---- Ways to run ---- */

static void check_replay(struct trial *trial, const struct explore_result *result)
{
    struct simulator *simulator = simulator_create(trial->job, ENGINE_FIBERS);
    struct chooser *replay = replay_open(result->replay, &trial->problem);
    const struct run_result *run =
        simulator_run(simulator, &(struct run_options){.chooser = replay}, &trial->problem);
    if (!run || !run_failure(trial->job, run) ||
        strcmp(run->findings.items[0].message, result->findings.items[0].message) != 0)
        text_format(&trial->judgement.objection, "%s does not replay its finding\n",
                    result->replay);
    replay_close(replay);
    simulator_destroy(simulator);
}

/* Returns whether it says that it is complete. */
static bool search(struct trial *trial, struct explore_options options, struct witness *witness)
{
    struct listener listener = listener_for(trial, witness);
    options.faults = trial->program->faults;
    options.engine = ENGINE_FIBERS;
    options.long_wait = LONG_WAIT_TURNS;
    options.listeners = &listener;
    options.listener_count = 1;
    struct explore_result result;
    bool ok = explore(trial->job, &options, &result, &trial->problem);
    for (size_t i = 0; i < result.outcomes.count; i++)
        add_outcome(&witness->facts, result.outcomes.items[i].observations.items,
                    result.outcomes.items[i].observations.count);
    if (ok && result.replay)
        check_replay(trial, &result);
    bool complete = ok && result.gap == GAP_NONE;
    explore_result_free(&result);
    return complete;
}

static void run_timed(struct trial *trial, struct witness *witness)
{
    struct listener listener = listener_for(trial, witness);
    struct run_options options = {.listeners = &listener, .listener_count = 1};
    struct simulator *simulator = simulator_create(trial->job, ENGINE_FIBERS);
    for (int i = 0; i < TIMED; i++) {
        trial->job->settings.seed++;
        const struct run_result *run = simulator_run(simulator, &options, &trial->problem);
        if (run && run->end == RUN_FINISHED)
            add_outcome(&witness->facts, run->observations.items, run->observations.count);
    }
    trial->job->settings.seed -= TIMED;
    simulator_destroy(simulator);
}

/* ---- Judging ---- */

static void compare(struct trial *trial, const struct witness *claim, const struct witness *other)
{
    for (const char *fact = text_string(&other->facts); fact[0] && fact[1];) {
        int length = (int)strcspn(fact + 1, "\n");
        const char *line = formatted("%.*s", length + 2, fact),
                   *claimed = text_string(&claim->facts);
        if (!strstr(claimed, line) &&
            !(strstr(line, IN_A_LOOP) && strstr(claimed, "some livelock")))
            text_format(&trial->judgement.objection, "%s is complete, but only %s saw: %.*s\n",
                        claim->name, other->name, length, fact + 1);
        fact += length + 1;
    }
}

static void hold_trial(struct trial *trial)
{
    enum {
        PLAIN,
        KEEP_GOING,
        FORGETFUL,
        UNREDUCED,
        RANDOM,
        JITTER,
        WITNESS_COUNT
    };
    struct witness witnesses[] = {
        [PLAIN] = {.name = "explore"},
        [KEEP_GOING] = {.name = "explore --keep-going"},
        [FORGETFUL] = {.name = "a search that remembers no states", .may_spin = true},
        [UNREDUCED] = {.name = "explore --keep-going --no-reduction", .may_spin = true},
        [RANDOM] = {.name = "explore --keep-going --random"},
        [JITTER] = {.name = "a timed run", .may_spin = true},
    };
    static const struct explore_options searches[] = {
        [PLAIN] = {.max_schedules = MOST_SEARCHED},
        [KEEP_GOING] = {.keep_going = true, .max_schedules = MOST_SEARCHED},
        [FORGETFUL] = {.keep_going = true, .forgetful = true, .max_schedules = MOST_FORGETFUL},
        [UNREDUCED] = {.keep_going = true, .unreduced = true, .max_schedules = MOST_UNREDUCED},
        [RANDOM] = {.keep_going = true, .random = SAMPLED},
    };
    bool complete[WITNESS_COUNT] = {0};
    bool *claimed = &trial->judgement.claimed;
    for (int i = 0; i < JITTER && (i <= KEEP_GOING || *claimed); i++)
        *claimed |= complete[i] = search(trial, searches[i], &witnesses[i]);
    if (*claimed)
        run_timed(trial, &witnesses[JITTER]);

    for (int claim = 0; claim < WITNESS_COUNT; claim++)
        for (int other = 0; complete[claim] && other < WITNESS_COUNT; other++)
            compare(trial, &witnesses[claim], &witnesses[other]);
    for (int i = 0; i < WITNESS_COUNT; i++)
        text_free(&witnesses[i].facts);
}

static struct scenario *load(struct trial *trial, enum language language)
{
    const struct generated *program = trial->program;
    struct load_options options = {.overrides = {program->settings, program->setting_count}};
    if (language == LANGUAGE_SCENARIO)
        return scenario_load_text("random.scn", program->source.bytes, program->source.length,
                                  &options, &trial->problem);
    write_file("random.c", program->source.bytes);
    assert_status(PGASIM("cc", "random.c", "-o", "random"), 0);
    return scenario_load("random", &options, &trial->problem);
}

static void allow_every_race(struct trial *trial, struct allowances *allowances)
{
    const struct source *source = &trial->job->sources.items[0];
    int line = 0;
    for (const char *end = source->text; (end = strchr(end, '\n')); end++)
        allowances_add(allowances, formatted("%s:%d: race", source->path, ++line), &trial->problem);
    allowances_attach(allowances, trial->job);
}

static void add_program(struct text *text, const struct generated *program, uint64_t seed)
{
    text_format(text, "in the program of seed %" PRIu64 ", with --faults %" PRIu64, seed,
                program->faults);
    for (size_t i = 0; i < program->setting_count; i++)
        text_format(text, " --set %s", program->settings[i]);
    text_format(text, "%s\n%s", program->allows_races ? " and a race allowed on each line" : "",
                program->source.bytes);
}

struct judgement oracle_judge(enum language language, const struct generated *program)
{
    struct trial trial = {.program = program};
    struct text *objection = &trial.judgement.objection;
    struct scenario *scenario = load(&trial, language);
    if (scenario) {
        trial.job = &scenario->job;
        struct allowances allowances = {0};
        if (program->allows_races)
            allow_every_race(&trial, &allowances);
        hold_trial(&trial);
        scenario_free(scenario);
        allowances_free(&allowances);
    }
    if (trial.problem.status != STATUS_OK)
        text_format(objection, "%s\n", trial.problem.message);
    return trial.judgement;
}

static uint64_t number_from_environment(const char *name, uint64_t usual)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : usual;
}

void oracle_judge_many(enum language language, uint64_t usual_count)
{
    uint64_t first = number_from_environment("PGASIM_FIRST", 0);
    uint64_t count = number_from_environment("PGASIM_PROGRAMS", usual_count);
    uint64_t claims = 0, objections = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        struct generated program = generate_program(language, seed);
        struct judgement judgement = oracle_judge(language, &program);
        claims += judgement.claimed;
        objections += judgement.objection.length > 0;
        if (judgement.objection.length > 0) {
            add_program(&judgement.objection, &program, seed);
            fprintf(stderr, "%s\n", judgement.objection.bytes);
        }
        text_free(&program.source);
        text_free(&judgement.objection);
    }
    print_message("%" PRIu64 " programs, %" PRIu64 " searched completely, %" PRIu64 " wrongly\n",
                  count, claims, objections);
    assert_int_equal(objections, 0);
    assert_true(count < usual_count || 2 * claims > count);
}
