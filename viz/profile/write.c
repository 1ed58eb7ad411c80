/* The profile as text. A letter stands for what took most of its slice of time. */
#include "model/arithmetic.h"
#include "viz/names.h"
#include "viz/profile/ranking.h"
#include "viz/profile/usage.h"

#include "traces/imported.h"

#include <math.h>

enum {
    NAME_COLUMNS = 13,
    SLICES = 64,
    MAX_ROWS = 32
};

static void write_row(struct text *text, const struct usage *usage, const struct usage_row *row,
                      const char *name)
{
    text_format(text, "%*s |", NAME_COLUMNS, name);
    for (size_t i = 0; i < SLICES; i++) {
        const double *ns = row->slices[i].ns;
        int most = 0;
        for (int pursuit = 1; pursuit < PURSUIT_COUNT; pursuit++)
            most = ns[pursuit] > ns[most] ? pursuit : most;
        text_format(text, "%c", ns[most] > 0 ? pursuit_looks[most].letter : ' ');
    }
    double room_ns =
        fmax((double)usage->span_ns * (double)row->pe_count, time_spent_sum(&row->total));
    text_format(text, "| %7.1f%%\n", 100 * row->total.ns[PURSUIT_COMPUTE] / room_ns);
}

static void write_ranking(struct text *text, const struct ranking *ranking)
{
    if (ranking->count > 0)
        text_format(text, "\n%s\n", ranking->title);
    for (size_t i = 0; i < ranking->count; i++)
        text_format(text, "  %-48s %s\n", ranking->entries[i].name, ranking->entries[i].amount);
}

static void write_body(struct text *text, const struct usage *usage,
                       const struct selection *selection)
{
    text_format(text, "%*s  %-*s%*s  computes\n", NAME_COLUMNS, "PE", SLICES / 2,
                format_time((uint64_t)usage->from_ns).text, SLICES / 2,
                format_time((uint64_t)(usage->from_ns + usage->span_ns)).text);
    for (size_t i = 0; i < usage->row_count; i++)
        write_row(text, usage, &usage->rows[i], usage_row_name(&usage->rows[i]).text);
    write_row(text, usage, &usage->path, "critical path");

    text_add(text, "\nThe PEs' time, added up\n");
    const struct time_spent *total = &usage->all.total;
    for (int pursuit = 0; pursuit < PURSUIT_COUNT; pursuit++)
        if (total->ns[pursuit] > 0 || usage->path.total.ns[pursuit] > 0)
            text_format(text, "  %c %-46s %s, %.1f%%\n", pursuit_looks[pursuit].letter,
                        pursuit_looks[pursuit].meaning,
                        format_time((uint64_t)fmin(total->ns[pursuit], 0x1p63)).text,
                        100 * total->ns[pursuit] / fmax(1, time_spent_sum(total)));

    struct ranking rankings[3] = {ranking_of_path(selection->trace)};
    rankings_of_network(selection, usage->span_ns, &rankings[1], &rankings[2]);
    for (size_t i = 0; i < COUNT_OF(rankings); i++)
        write_ranking(text, &rankings[i]);
}

void profile_write(struct trace *trace, const struct view_options *options, struct text *text)
{
    struct selection selection;
    if (!trace_check_has_times(trace, "a profile") || !selection_make(&selection, trace, options))
        return;
    struct usage usage = usage_read(&selection, MAX_ROWS, SLICES);
    usage_add_path(&usage, trace);
    text_format(text, "%s\n%s\n\n", name_run(trace), name_settings(trace));
    if (usage.span_ns > 0)
        write_body(text, &usage, &selection);
    else
        text_add(text, "No time passes here.\n");
    usage_free(&usage);
}
