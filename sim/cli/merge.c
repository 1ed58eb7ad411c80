/* `pgasim merge`. SQLite reads the JSON. */
#include "model/arithmetic.h"
#include "sim/cli/saved_results.h"
#include "sim/cli/shards.h"
#include "sim/cli/terminal.h"
#include "sim/cli/verdict.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_NAMED_SHARDS = 10
};

/* A shard that was run again counts once, by its best try; but what any try found is kept. */
static const char views[] =
    "CREATE TABLE tries AS SELECT path, j, j ->> '$.shard.index' AS number,"
    " CASE WHEN j ->> 'complete' THEN 'shard' ELSE j ->> 'incomplete_because' END AS gap FROM "
    "saved;"
    "CREATE TABLE shards AS SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY number"
    " ORDER BY gap = 'shard' DESC, j ->> 'schedules' DESC) AS place FROM tries) WHERE place = 1;"
    "CREATE TABLE findings AS SELECT value AS f, min(number) FROM tries, json_each(j, '$.findings')"
    " WHERE type = 'object' GROUP BY value ->> 'file', value ->> 'line', value ->> 'kind',"
    " value ->> 'pe', value ->> 'allowed';"
    "CREATE TABLE outcomes AS SELECT DISTINCT value AS o FROM tries, json_each(j, '$.outcomes')"
    " WHERE type = 'object' ORDER BY 1;"
    "CREATE TABLE failure AS SELECT j FROM tries WHERE j ->> 'replay' IS NOT NULL"
    " ORDER BY length(j ->> 'replay'), number LIMIT 1";

struct merger {
    sqlite3 *database;
    sqlite3_stmt *row; /* of the query that is being read, or NULL */
    struct explore_result result;
    uint64_t count;
    ARRAY(uint64_t) missing;
};

/* Moves to a query's next row. It must be read to its end before another is started. */
static bool next_row(struct merger *merger, const char *sql)
{
    if (!merger->row)
        sqlite3_prepare_v2(merger->database, sql, -1, &merger->row, NULL);
    if (sqlite3_step(merger->row) == SQLITE_ROW)
        return true;
    sqlite3_finalize(merger->row);
    merger->row = NULL;
    return false;
}

static const char *text_at(const struct merger *merger, int column)
{
    const char *text = (const char *)sqlite3_column_text(merger->row, column);
    return text ? text : "";
}

static uint64_t number_at(const struct merger *merger, int column)
{
    return (uint64_t)sqlite3_column_int64(merger->row, column);
}

static uint64_t ask_number(struct merger *merger, const char *sql)
{
    uint64_t number = 0;
    while (next_row(merger, sql))
        number = number_at(merger, 0);
    return number;
}

static void add_answer(struct text *text, struct merger *merger, const char *sql)
{
    while (next_row(merger, sql))
        text_add(text, text_at(merger, 0));
}

/* ---- Are they the shards of one search? ---- */

static bool check_shards(struct merger *merger, struct problem *problem)
{
    while (next_row(merger,
                    "SELECT path FROM saved WHERE NOT coalesce(json_type(j, '$.shard.index') ="
                    " 'integer' AND json_type(j, '$.shard.count') = 'integer' AND"
                    " j ->> '$.shard.index' BETWEEN 0 AND j ->> '$.shard.count' - 1, 0) LIMIT 1"))
        problem_set(problem, STATUS_BAD_INPUT,
                    "a result in '%s' does not say which shard it is: it was made without --shard, "
                    "or by an older pgasim",
                    text_at(merger, 0));
    while (next_row(merger,
                    "WITH parts(name, words) AS (VALUES ('version', 'versions of pgasim'),"
                    " ('program', 'programs'), ('settings', 'settings'), ('options', 'options'),"
                    " ('count', 'numbers of shards'))"
                    " SELECT a.path, b.path, words FROM parts, saved AS a, saved AS b"
                    " WHERE a.rowid = 1 AND a.j -> 'shard' ->> name IS NOT b.j -> 'shard' ->> name"
                    " LIMIT 1"))
        problem_set(problem, STATUS_BAD_INPUT,
                    "'%s' and '%s' are not of the same search: they have different %s",
                    text_at(merger, 0), text_at(merger, 1), text_at(merger, 2));
    merger->count = ask_number(merger, "SELECT j ->> '$.shard.count' FROM saved LIMIT 1");
    if (merger->count == 0)
        problem_set(problem, STATUS_BAD_INPUT,
                    "found no result; save what `pgasim explore --shard I/N --json` prints, as "
                    "UTF-8 text");
    else if (merger->count > MAX_SHARDS || sqlite3_exec(merger->database, views, NULL, NULL, NULL))
        problem_set(problem, STATUS_BAD_INPUT, "these results are damaged");
    return problem->status == STATUS_OK;
}

/* ---- Adding them up ---- */

/* A reason that this version does not know is a gap all the same. */
static enum explore_gap gap_named(const char *name)
{
    for (enum explore_gap gap = GAP_FINDING; gap <= GAP_SHARD; gap++)
        if (strcmp(name, verdict_gap_name(gap)) == 0)
            return gap;
    return GAP_INTERRUPTED;
}

static void add_up_gaps(struct merger *merger)
{
    struct explore_result *result = &merger->result;
    uint64_t next = 0;
    while (next_row(merger, "SELECT number, gap, j ->> 'schedules', j ->> 'states',"
                            " j ->> '$.bounded.long_wait' FROM shards"
                            " ORDER BY number")) {
        for (; next < number_at(merger, 0); next++)
            *ARRAY_PUSH(merger->missing) = next;
        next++;
        enum explore_gap gap = gap_named(text_at(merger, 1));
        if (gap != GAP_SHARD)
            explore_result_add_gap(result, gap);
        result->schedules += number_at(merger, 2);
        result->states += number_at(merger, 3);
        result->longest_wait = larger(result->longest_wait, number_at(merger, 4));
    }
    for (; next < merger->count; next++)
        *ARRAY_PUSH(merger->missing) = next;
    if (merger->missing.count > 0)
        explore_result_add_gap(result, GAP_MISSING_SHARD);
    /* Shards that came to give loops different numbers of turns may have split different trees. */
    result->extra_turns = ask_number(merger, "SELECT min(j ->> '$.shard.turns') FROM shards");
    if (result->extra_turns != ask_number(merger, "SELECT max(j ->> '$.shard.turns') FROM shards"))
        explore_result_add_gap(result, GAP_UNEVEN_SHARDS);
}

static void add_up_rest(struct merger *merger)
{
    struct explore_result *result = &merger->result;
    while (next_row(merger, "SELECT value FROM tries, json_each(j, '$.assumes')"))
        for (int i = 0; i < ASSUMPTION_COUNT; i++)
            if (strcmp(text_at(merger, 0), verdict_assumption_name(i)) == 0)
                result->assumptions |= ASSUMPTION_BIT(i);
    /* Each shard makes all of these runs itself. */
    while (next_row(
        merger,
        "SELECT j ->> '$.departures.bound' + 1 AS bounds, j ->> '$.departures.schedules',"
        " j ->> '$.departures.first_steps' FROM tries ORDER BY bounds DESC, 2 DESC LIMIT 1"))
        result->coverage =
            (struct departure_coverage){number_at(merger, 0), number_at(merger, 1),
                                        *text_at(merger, 2) != '\0', number_at(merger, 2)};
    while (next_row(merger, "SELECT (SELECT group_concat(line.value || char(10), '') FROM"
                            " json_each(output.value, '$.lines') AS line), output.value ->> 'cut'"
                            " FROM tries, json_each(j, '$.outputs') AS output"))
        printouts_add(
            &result->printouts,
            (struct printout){(char *)text_at(merger, 0), strtoull(text_at(merger, 1), NULL, 16)});
    result->printouts.has_more |= ask_number(merger, "SELECT max(j ->> 'more_outputs') FROM tries");
    while (next_row(merger, "SELECT j ->> 'replay' FROM failure"))
        result->replay = alloc_string(text_at(merger, 0));
}

/* ---- Telling ---- */

static void print_json(struct merger *merger)
{
    const struct explore_result *result = &merger->result;
    struct text json = {0};
    verdict_open_json(&json, result);
    text_add(&json, ", \"outcomes\": ");
    add_answer(&json, merger, "SELECT json_group_array(json(o)) FROM outcomes");
    text_add(&json, ", \"findings\": ");
    add_answer(&json, merger, "SELECT json_group_array(json(f)) FROM findings");
    verdict_add_json(&json, result, NULL);
    text_add(&json, ", \"missing_shards\": [");
    for (size_t i = 0; i < merger->missing.count; i++)
        text_format(&json, "%s%d", i > 0 ? ", " : "", (int)merger->missing.items[i]);
    text_add(&json, "]}\n");
    terminal_write_data(json.bytes);
    text_free(&json);
}

static void print_outcomes(struct merger *merger)
{
    uint64_t count = ask_number(merger, "SELECT count(*) FROM outcomes");
    if (count > 0)
        verdict_print_heading(&merger->result, format_count(count, "outcome").text);
    while (next_row(merger, "SELECT coalesce((SELECT group_concat(key || ' = ' || value, ', ')"
                            " FROM json_each(o)), 'nothing observed') FROM outcomes"))
        terminal_print(stdout, STYLE_PLAIN, "  %s\n", text_at(merger, 0));
    verdict_print_outputs(&merger->result);
}

static void print_shards(struct merger *merger)
{
    size_t count = merger->missing.count;
    terminal_print(stderr, STYLE_PLAIN, "  merged %d of %s\n", (int)(merger->count - count),
                   format_count(merger->count, "shard").text);
    for (size_t i = 0; i < smaller(count, MOST_NAMED_SHARDS); i++)
        terminal_print(stderr, STYLE_BAD, "  shard %d/%d%s is missing\n",
                       (int)merger->missing.items[i], (int)merger->count,
                       merger->missing.items[i] ? "" : " (the last, if you count from 1)");
    if (count > MOST_NAMED_SHARDS)
        terminal_print(stderr, STYLE_BAD, "  and %zu more\n", count - MOST_NAMED_SHARDS);
    for (int shown = 0;
         next_row(merger, "SELECT number, path, gap FROM shards WHERE gap IS NOT 'shard'"); shown++)
        if (shown < MOST_NAMED_SHARDS)
            terminal_print(stderr, STYLE_PLAIN, "  shard %s/%d in %s is not complete: %s\n",
                           text_at(merger, 0), (int)merger->count, text_at(merger, 1),
                           text_at(merger, 2));
}

static void print_verdict(struct merger *merger)
{
    bool has_findings = ask_number(merger, "SELECT count(*) FROM findings") > 0;
    while (next_row(merger, "SELECT f ->> 'file' || coalesce(':' || (f ->> 'line'), ''),"
                            " f ->> 'kind', f ->> 'allowed', f ->> 'message' FROM findings"))
        terminal_print(stderr, STYLE_PLAIN, "%s: %s%s: %s\n", text_at(merger, 0),
                       text_at(merger, 1), number_at(merger, 2) ? " (allowed)" : "",
                       text_at(merger, 3));
    while (
        next_row(merger, "SELECT j ->> '$.shard.name', j ->> '$.shard.faults' FROM saved LIMIT 1"))
        verdict_print(text_at(merger, 0), number_at(merger, 1), has_findings, &merger->result);
    print_shards(merger);
    while (next_row(merger, "SELECT j ->> '$.shard.arguments' FROM failure"))
        terminal_print(stderr, STYLE_PLAIN, "  replay:   pgasim run --replay %s %s\n",
                       merger->result.replay, text_at(merger, 0));
}

static enum status run_merge(const struct arguments *arguments, struct problem *problem)
{
    struct merger merger = {.database = saved_results_open()};
    bool is_read = true;
    for (size_t i = 0; is_read && i < arguments->operands.count; i++)
        is_read = saved_results_read(merger.database, arguments->operands.items[i], problem);
    if (is_read && check_shards(&merger, problem)) {
        add_up_gaps(&merger);
        add_up_rest(&merger);
        (option_given(arguments, "json") ? print_json : print_outcomes)(&merger);
        print_verdict(&merger);
    }
    enum status status = merger.result.replay       ? STATUS_FAILED
                         : merger.missing.count > 0 ? STATUS_BAD_INPUT
                                                    : STATUS_OK;
    explore_result_free(&merger.result);
    free(merger.missing.items);
    sqlite3_close(merger.database);
    return status;
}

static const struct command_option options[] = {
    {.name = "json", OPTION_FLAG, NULL, "print the result as JSON"},
    {0},
};

const struct command merge_command = {
    .name = "merge",
    .operands = "FILE...",
    .summary = "give one verdict on the shards of a search",
    .description =
        "Reads what `explore --shard ... --json` printed. A file may hold many results, and other "
        "text around them. The search is complete only if every shard is there and has finished, "
        "with the same program, settings, options and version.\n"
        "It exits with 1 if a shard found something that is not allowed, and otherwise with 2 if "
        "one is missing.",
    .examples = "pgasim merge shard-*.json\npgasim merge slurm-*.out --json\n",
    .options = {options},
    .min_operands = 1,
    .max_operands = MANY_OPERANDS,
    .run = run_merge,
};
