#include "sim/cli/filter.h"

#include "model/arithmetic.h"
#include "sim/core/quantity.h"

const struct command_option filter_options[] = {
    {.name = "pes", OPTION_TEXT, "LIST", "only these PEs, such as 0,4..7"},
    {.name = "from", OPTION_TEXT, "TIME", "leave out what ended before this time, such as 2.5us"},
    {.name = "to", OPTION_TEXT, "TIME", "leave out what begins after this time"},
    {.name = "unfold", OPTION_FLAG, NULL, "show start-up and shut-down too"},
    {0},
};

bool filter_read(struct view_options *options, const struct arguments *arguments,
                 struct problem *problem)
{
    options->pes = option_text(arguments, "pes");
    options->unfold = option_given(arguments, "unfold");
    options->has_to = option_given(arguments, "to");
    uint64_t from_ns = 0, to_ns = 0;
    bool ok = option_quantity(arguments, "from", DIMENSION_TIME, &from_ns, problem) &&
              option_quantity(arguments, "to", DIMENSION_TIME, &to_ns, problem);
    options->from_ns = (int64_t)smaller(from_ns, INT64_MAX);
    options->to_ns = (int64_t)smaller(to_ns, INT64_MAX);
    return ok;
}
