/*
 * Loading what the user wants to run: a scenario file, a C program or the output of `pgasim cc`.
 * Each becomes a job, with whatever the file expects of it as plain data.
 */
#ifndef SIM_SCENARIO_SCENARIO_H
#define SIM_SCENARIO_SCENARIO_H

#include "model/shmem/shmem.h"
#include "sim/explore/explore.h"
#include "sim/program/program.h"
#include "traces/support/text.h"

struct string_list {
    const char *const *items;
    size_t count;
};

struct handed_in {
    struct string_list sources;
    const struct handed_in_file *headers;
    size_t header_count;
};

/* Starts as {0}. Nothing in it need outlive the call that loads. */
struct load_options {
    /* "KEY=VALUE" each; `--pes 4` is "pes=4" and `--seed 7` is "seed=7". The last of a key wins. */
    struct string_list overrides;
    /* 0: the file as written. n: its n-th variant, with only that variant's expectations. */
    size_t variant;
    /* Optional: the file that gives settings, faults, allows, expectations and variants instead. */
    const char *key_path;
    /* Optional, with a key: a student's C files, which stand for the file that is loaded. */
    const struct handed_in *handed_in;

    /* For C programs only. */
    struct string_list arguments;      /* argv[1] on */
    struct string_list compiler_words; /* options such as -DN=4, one word each; further sources */
    struct text *built;                /* optional; see struct program_request */
    struct text *messages;    /* optional: gets what the compiler says, in place of stderr */
    const struct text *input; /* optional: PE 0's stdin, unless the file has an `input` line */
};

enum expectation_kind {
    EXPECT_MEMORY,        /* the word that scenario_read_word gives, compared with `value` */
    EXPECT_GLOBAL,        /* the same for the C variable named `text`; see ending.h */
    EXPECT_OUTPUT,        /* some PE prints the line `text` */
    EXPECT_COUNT,         /* how many messages of kind `message`, compared with `value` */
    EXPECT_TIME,          /* the run's length in nanoseconds, compared with `value` */
    EXPECT_SQL,           /* the one number that the query `text` gives, compared with `value` */
    EXPECT_FINDING,       /* one of kind `finding`, whose message holds `text` unless it is NULL */
    EXPECT_EXPLORE_CLEAN, /* a search with `faults` completes, and finds only what is allowed */
    EXPECT_EXPLORE_FINDS, /* a search with `faults` finds one of kind `finding` */
    EXPECT_OUTCOMES       /* a search completes, with just these outcomes; at most one a file */
};

struct expectation {
    enum expectation_kind kind;
    const char *path;    /* of the file that it is written in */
    int line;            /* in that file */
    const char *written; /* the statement, from "expect" on */

    enum comparison comparison;
    int64_t value;
    const char *text;
    enum message_kind message;
    enum finding_kind finding;
    uint64_t weight; /* in a score */
    bool anywhere;   /* EXPECT_OUTPUT: even if the line is not the driver's */

    /* Searches. Those after `faults` are 0 unless it asks for less than every order. */
    uint64_t faults, random, departures, turns;

    /* EXPECT_MEMORY, and but for `object` EXPECT_GLOBAL */
    int pe;
    size_t object;
    uint64_t index;
};

struct variant {
    int line;
    const char *label; /* its settings, such as "protocol=hardened pes=3" */
    /* From `expect error "..."`, else NULL: loading it must fail, with this in the message. */
    const char *expected_error;
};

struct scenario {
    struct job job;
    size_t variant; /* the one that was loaded; 0 for the file as written */
    ARRAY(struct expectation) expectations;
    ARRAY(struct variant) variants; /* all that the file has, whichever was loaded */
    ARRAY(struct outcome) outcomes; /* of the `expect outcome` lines */
    struct text notice;    /* lines for stderr: warnings, and that part of the file will not run */
    struct ending *ending; /* NULL unless it expects output or C variables */
    struct script *script, *key_script; /* the parsed files, which own the strings above */
};

/* NULL, with a problem, if the input is bad or the machine did not allow it. */
struct scenario *scenario_load(const char *path, const struct load_options *options,
                               struct problem *problem);
/* The same for scenario text that is already in memory. `path` is what messages call it. */
struct scenario *scenario_load_text(const char *path, const char *text, size_t size_bytes,
                                    const struct load_options *options, struct problem *problem);
void scenario_free(struct scenario *scenario);
/* Only reads and parses a scenario file, such as a key that has no program of its own. */
bool scenario_check_syntax(const char *path, struct problem *problem);
/* Whether that is a scenario whose `input` or `args`, in any variant, name the second file. */
bool scenario_names_input(const char *path, const char *input_path);

/*
 * The word of an EXPECT_MEMORY, as the simulator's last run left it. False, adding the reason to
 * `why`, if the run never had such a word.
 */
bool scenario_read_word(const struct scenario *scenario, const struct simulator *simulator,
                        const struct expectation *expectation, int64_t *word, struct text *why);

/* Adds to `why` how a search's outcomes differ from those expected. True if it saw any other. */
bool scenario_compare_outcomes(const struct scenario *scenario, const struct explore_result *result,
                               struct text *why);

/* Whether it takes a search, not a run, to check it. */
bool expectation_needs_search(const struct expectation *expectation);
/* Whether `actual` stands to the expectation's value as its comparison asks. */
bool expectation_accepts(const struct expectation *expectation, int64_t actual);

#endif
