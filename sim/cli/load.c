#include "sim/cli/load.h"

#include "sim/cli/outputs.h"
#include "sim/cli/terminal.h"
#include "traces/support/quote.h"

#include <stdlib.h>
#include <string.h>

const struct command_option setting_options[] = {
    {.name = "pes", OPTION_TEXT, "N", "the number of PEs"},
    {.name = "seed", OPTION_TEXT, "N", "the seed of jitter and of random searches"},
    {.name = "set",
     OPTION_TEXT,
     "KEY=VALUE",
     "override a setting; may be repeated (see `pgasim help settings`)"},
    {0},
};

const struct command_option variant_options[] = {
    {.name = "variant",
     OPTION_NUMBER,
     "N",
     "use the scenario's Nth variant, as `test` would",
     .min = 1},
    {0},
};

static const char *const usual_flags[] = {"-std=*", "-O*",      "-W?*",      "-f?*",
                                          "-[gw]",  "-pthread", "-pedantic", NULL};

const struct command_option c_options[] = {
    {.name = "include-dir", OPTION_PATH, "DIR", "C: look for headers here too", 'I'},
    {.name = "define", OPTION_TEXT, "NAME[=VALUE]", "C: define a macro", 'D'},
    {.name = "library", OPTION_TEXT, "NAME", "C: link with a library", 'l'},
    {.name = "library-dir", OPTION_PATH, "DIR", "C: look for libraries here too", 'L'},
    {.name = "cflag",
     OPTION_TEXT,
     "FLAG",
     "C: any other compiler option; -std=, -O, -W, -f, -g and -pthread may stand alone",
     .bare_values = usual_flags},
    {.name = "optimize", OPTION_FLAG, NULL, "C: build with optimization, for timed runs only"},
    {0},
};

const struct command_option engine_options[] = {
    {.name = "engine",
     OPTION_CHOICE,
     "threads|fibers",
     "what PEs run on; both give the same result, and fibers are faster"},
    {0},
};

const struct command_option allow_options[] = {
    {.name = "allow",
     OPTION_TEXT,
     "FILE:LINE[:KIND]",
     "do not fail for a finding at this line; may be repeated"},
    {.name = "allow-file", OPTION_PATH, "LIST", "the same, for each line of this file"},
    {0},
};

static bool is_in(const struct command_option *table, const struct command_option *option)
{
    while (table->name && table != option)
        table++;
    return table == option;
}

void overrides_add(struct overrides *overrides, const char *key, const char *value)
{
    *ARRAY_PUSH(overrides->settings) = string_format("%s=%s", key, value);
}

void overrides_read(struct overrides *overrides, const struct arguments *arguments)
{
    FOR_EACH (const struct given_option, given, arguments->options)
        if (strcmp(given->option->name, "set") == 0)
            *ARRAY_PUSH(overrides->settings) = alloc_string(given->text);
        else if (is_in(setting_options, given->option))
            overrides_add(overrides, given->option->name, given->text);
}

struct string_list overrides_list(const struct overrides *overrides)
{
    return (struct string_list){(const char *const *)overrides->settings.items,
                                overrides->settings.count};
}

void overrides_free(struct overrides *overrides)
{
    ARRAY_FREE_WITH(overrides->settings, free);
}

struct scenario *load_scenario_with(const struct arguments *arguments,
                                    const struct overrides *overrides, struct problem *problem)
{
    ARRAY(char *) words = {0};
    for (size_t i = 1; i < arguments->operands.count; i++) {
        const char *source = arguments->operands.items[i];
        *ARRAY_PUSH(words) = string_format("%s%s", source[0] == '-' ? "./" : "", source);
    }
    FOR_EACH (const struct given_option, given, arguments->options) {
        if (!is_in(c_options, given->option))
            continue;
        struct text word = {0};
        if (given->option->letter)
            text_format(&word, "-%c", given->option->letter);
        text_add(&word, given->option->type == OPTION_FLAG ? "--optimize" : given->text);
        *ARRAY_PUSH(words) = word.bytes;
    }
    struct load_options options = {
        .overrides = overrides_list(overrides),
        .variant = option_number(arguments, "variant", 0),
        .arguments = {arguments->passed.items, arguments->passed.count},
        .compiler_words = {(const char *const *)words.items, words.count},
    };
    struct scenario *scenario = scenario_load(arguments->operands.items[0], &options, problem);
    ARRAY_FREE_WITH(words, free);
    if (scenario && scenario->notice.length > 0)
        terminal_print(stderr, STYLE_WARNING, "%s", text_string(&scenario->notice));
    if (!scenario || outputs_check_given(arguments, &scenario->job, problem))
        return scenario;
    scenario_free(scenario);
    return NULL;
}

struct scenario *load_scenario(const struct arguments *arguments, struct problem *problem)
{
    struct overrides overrides = {0};
    overrides_read(&overrides, arguments);
    struct scenario *scenario = load_scenario_with(arguments, &overrides, problem);
    overrides_free(&overrides);
    return scenario;
}

bool load_allowances(const struct arguments *arguments, struct allowances *allowances,
                     struct problem *problem)
{
    const char *value;
    for (size_t cursor = 0; (value = option_next(arguments, "allow", &cursor));)
        allowances_add(allowances, value, problem);
    for (size_t cursor = 0; (value = option_next(arguments, "allow-file", &cursor));)
        allowances_read(allowances, value, problem);
    return problem->status == STATUS_OK;
}

enum engine_kind load_engine(const struct arguments *arguments, enum engine_kind fallback)
{
    _Static_assert(ENGINE_THREADS == 0 && ENGINE_FIBERS == 1, "the order of the choices");
    return (enum engine_kind)option_number(arguments, "engine", fallback);
}

void load_add_words(struct text *command, const struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->operands.count; i++) {
        text_add(command, " ");
        quote_shell_path(command, arguments->operands.items[i]);
    }
    FOR_EACH (const struct given_option, given, arguments->options) {
        if (is_in(c_options, given->option) && given->option->letter)
            text_format(command, " -%c", given->option->letter);
        else if (is_in(c_options, given->option) || is_in(setting_options, given->option) ||
                 is_in(variant_options, given->option) || is_in(allow_options, given->option))
            text_format(command, " --%s ", given->option->name);
        else
            continue;
        quote_shell(command, given->text);
    }
    for (size_t i = 0; i < arguments->passed.count; i++) {
        text_add(command, i == 0 ? " -- " : " ");
        quote_shell(command, arguments->passed.items[i]);
    }
}
