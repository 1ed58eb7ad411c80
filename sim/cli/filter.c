#include "sim/cli/filter.h"

#include "sim/core/quantity.h"

const struct command_option filter_options[] = {
    {.name = "pes", OPTION_TEXT, "LIST", "only these PEs, such as 0,4..7"},
    {.name = "from", OPTION_TEXT, "TIME", "leave out what ended before this time, such as 2.5us"},
    {.name = "to", OPTION_TEXT, "TIME", "leave out what begins after this time"},
    {.name = "unfold", OPTION_FLAG, NULL, "show start-up and shut-down too"},
    {0},
};

static bool read_time(int64_t *time_ns, const struct arguments *arguments, const char *name,
                      struct problem *problem)
{
    const char *given = option_text(arguments, name);
    uint64_t value = 0;
    struct text why = {0};
    bool ok = !given || quantity_parse(DIMENSION_TIME, given, &value, &why) ||
              problem_set(problem, STATUS_BAD_INPUT, "--%s: %s", name, text_string(&why));
    text_free(&why);
    *time_ns = value < INT64_MAX ? (int64_t)value : INT64_MAX;
    return ok;
}

bool filter_read(struct view_options *options, const struct arguments *arguments,
                 struct problem *problem)
{
    options->pes = option_text(arguments, "pes");
    options->unfold = option_given(arguments, "unfold");
    options->has_to = option_given(arguments, "to");
    return read_time(&options->from_ns, arguments, "from", problem) &&
           read_time(&options->to_ns, arguments, "to", problem);
}
