#include "sim/suite/sweep.h"

#include "model/arithmetic.h"
#include "sim/scenario/assignments.h"
#include "viz/plot.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct plot_panel panels[] = {
    {.title = "time", .unit = PLOT_NANOSECONDS},
    {.title = "messages", .unit = PLOT_COUNT},
    {.title = "key bytes sent", .unit = PLOT_BYTES},
    {.title = "memory in key caches", .unit = PLOT_BYTES},
};

enum {
    PANEL_COUNT = COUNT_OF(panels),
    SCALING_PANEL_COUNT = 3
};

const char *const axis_options[] = {
    [AXIS_SETTING] = "vary", [AXIS_MACRO] = "vary-macro", [AXIS_ARGUMENT] = "vary-arg", NULL};

/* `assignment` has a setting only for AXIS_SETTING. */
static bool add_value(struct axis *axis, struct assignment *assignment, const char *value,
                      struct text *why)
{
    if (assignment->setting && !assignment_read_value(assignment, value, "", why))
        return false;
    double number = (double)assignment->number;
    if (!assignment->setting) {
        char *end;
        number = strtod(value, &end);
        axis->is_numeric &= end > value && !*end && isfinite(number);
    }
    *ARRAY_PUSH(axis->labels) = alloc_string(value);
    *ARRAY_PUSH(axis->numbers) = number;
    return true;
}

static bool add_values(struct axis *axis, struct assignment *assignment, char *item,
                       struct text *why)
{
    char *dots = strstr(item, "..");
    if (!dots || !axis->is_numeric || (!assignment->setting && !isdigit((unsigned char)*item)))
        return add_value(axis, assignment, item, why);
    *dots = '\0';
    uint64_t first, last;
    if (!quantity_parse(DIMENSION_COUNT, item, &first, why) ||
        !quantity_parse(DIMENSION_COUNT, dots + 2, &last, why))
        return false;
    if (last < first) {
        text_add(why, "a range must not end before it starts");
        return false;
    }
    bool ok = true;
    for (uint64_t i = 0; ok && i <= last - first && axis->labels.count <= MAX_SWEEP_RUNS; i++)
        ok = add_value(axis, assignment, quantity_format(DIMENSION_COUNT, first + i).text, why);
    return ok;
}

/* The number of axes if there is none of that name. */
static size_t find_axis(const struct sweep *sweep, const char *key)
{
    for (size_t i = 0; i < sweep->axes.count; i++) {
        const struct axis *axis = &sweep->axes.items[i];
        if (axis->kind == AXIS_SETTING ? spelling_matches(key, strlen(key), axis->key)
                                       : strcmp(key, axis->key) == 0)
            return i;
    }
    return sweep->axes.count;
}

static bool is_name(const char *word)
{
    size_t length = 0;
    while (isalnum((unsigned char)word[length]) || word[length] == '_')
        length++;
    return length > 0 && !word[length] && !isdigit((unsigned char)*word);
}

static bool read_axis(struct sweep *sweep, enum axis_kind kind, char *rest, struct text *why)
{
    size_t index = sweep->axes.count;
    struct axis *axis = ARRAY_PUSH(sweep->axes);
    *axis = (struct axis){kind, alloc_string(strsep(&rest, "=")), .leader = index};
    struct assignment assignment = {0};
    if (!rest || (kind != AXIS_SETTING && !is_name(axis->key))) {
        text_add(why, kind == AXIS_SETTING ? "write KEY=A,B,..., such as pes=2,4,8"
                                           : "write NAME=A,B,..., such as N=256,512");
        return false;
    }
    if (kind == AXIS_SETTING && !assignment_parse_key(&assignment, axis->key, why))
        return false;
    axis->is_numeric = !assignment.setting || assignment.setting->type == SETTING_NUMBER;
    if (find_axis(sweep, axis->key) < index)
        text_format(why, "%s is varied twice", axis->key);
    while (rest && why->length == 0 && axis->labels.count <= MAX_SWEEP_RUNS)
        add_values(axis, &assignment, strsep(&rest, ","), why);
    return why->length == 0;
}

bool sweep_add_axis(struct sweep *sweep, enum axis_kind kind, const char *written,
                    struct problem *problem)
{
    char *copy = alloc_string(written);
    struct text why = {0};
    bool ok = read_axis(sweep, kind, copy, &why) ||
              problem_set(problem, STATUS_BAD_INPUT, "--%s %.200s: %s", axis_options[kind], written,
                          text_string(&why));
    text_free(&why);
    free(copy);
    return ok;
}

static bool join_two(struct sweep *sweep, size_t one, size_t other, struct problem *problem)
{
    struct axis *axes = sweep->axes.items;
    if (axes[one].labels.count != axes[other].labels.count)
        return problem_set(problem, STATUS_BAD_INPUT, "--together: %s has %s, but %s has %zu",
                           axes[one].key, format_count(axes[one].labels.count, "value").text,
                           axes[other].key, axes[other].labels.count);
    size_t leader = smaller(axes[one].leader, axes[other].leader);
    size_t follower = larger(axes[one].leader, axes[other].leader);
    for (size_t i = 0; i < sweep->axes.count; i++)
        if (axes[i].leader == follower)
            axes[i].leader = leader;
    return true;
}

bool sweep_join_axes(struct sweep *sweep, const char *written, struct problem *problem)
{
    char *copy = alloc_string(written);
    size_t first = SIZE_MAX;
    bool ok = strchr(copy, ',') || problem_set(problem, STATUS_BAD_INPUT,
                                               "--together takes two or more names, such as pes,N");
    for (char *rest = copy; ok && rest;) {
        const char *key = strsep(&rest, ",");
        size_t axis = find_axis(sweep, key);
        first = first == SIZE_MAX ? axis : first;
        ok = axis < sweep->axes.count
                 ? join_two(sweep, first, axis, problem)
                 : problem_set(problem, STATUS_BAD_INPUT,
                               "--together names '%.200s', which is not varied", key);
    }
    free(copy);
    return ok;
}

/* By how much an axis multiplies the runs. */
static size_t factor_of(const struct sweep *sweep, size_t axis)
{
    return sweep->axes.items[axis].leader == axis ? sweep->axes.items[axis].labels.count : 1;
}

bool sweep_plan(struct sweep *sweep, struct problem *problem)
{
    if (sweep->axes.count == 0)
        return problem_set(problem, STATUS_BAD_INPUT, "say what to vary, as in --vary pes=2,4,8");
    size_t pes = find_axis(sweep, "pes");
    if (sweep->scaling != SCALING_NONE &&
        (pes == sweep->axes.count || sweep->axes.items[pes].kind != AXIS_SETTING))
        return problem_set(problem, STATUS_BAD_INPUT,
                           "--scaling compares numbers of PEs; add, say, --vary pes=1,2,4,8");
    size_t runs = 1;
    for (size_t axis = 0; axis < sweep->axes.count; axis++)
        if ((runs *= factor_of(sweep, axis)) > MAX_SWEEP_RUNS)
            return problem_set(problem, STATUS_BAD_INPUT, "a sweep has a limit of %d runs",
                               MAX_SWEEP_RUNS);
    sweep->runs = runs;
    return true;
}

/* How many runs pass before an axis takes its next value. */
static size_t stride_of(const struct sweep *sweep, size_t axis)
{
    size_t stride = 1;
    for (axis = sweep->axes.items[axis].leader + 1; axis < sweep->axes.count; axis++)
        stride *= factor_of(sweep, axis);
    return stride;
}

const char *sweep_label(const struct sweep *sweep, size_t run, size_t axis)
{
    const struct axis *values = &sweep->axes.items[axis];
    return values->labels.items[run / stride_of(sweep, axis) % values->labels.count];
}

static size_t x_axis_of(const struct sweep *sweep)
{
    if (sweep->scaling != SCALING_NONE)
        return find_axis(sweep, "pes");
    for (size_t i = 0; i < sweep->axes.count; i++)
        if (sweep->axes.items[i].is_numeric && sweep->axes.items[i].labels.count > 1)
            return i;
    return 0;
}

/* Where a run comes in a panel's values: by its series, and then by x. */
static size_t slot_of(const struct sweep *sweep, size_t run)
{
    size_t x_axis = x_axis_of(sweep);
    size_t stride = stride_of(sweep, x_axis), x_count = sweep->axes.items[x_axis].labels.count;
    size_t series = run / stride / x_count * stride + run % stride;
    return series * x_count + run / stride % x_count;
}

static double *make_gaps(size_t runs)
{
    double *measures = alloc_resize(NULL, runs * PANEL_COUNT, sizeof *measures);
    for (size_t i = 0; i < runs * PANEL_COUNT; i++)
        measures[i] = NAN;
    return measures;
}

void sweep_record(struct sweep *sweep, size_t run, const struct run_result *result,
                  uint64_t time_ns)
{
    if (!sweep->measures)
        sweep->measures = make_gaps(sweep->runs);
    const uint64_t figures[PANEL_COUNT] = {time_ns, result->messages, result->key_wire_bytes,
                                           result->key_cache_bytes};
    for (size_t panel = 0; result->end == RUN_FINISHED && panel < PANEL_COUNT; panel++)
        sweep->measures[panel * sweep->runs + slot_of(sweep, run)] = (double)figures[panel];
}

struct gain sweep_gain(const struct sweep *sweep, size_t run)
{
    const struct axis *pes = &sweep->axes.items[x_axis_of(sweep)];
    size_t slot = slot_of(sweep, run), x = slot % pes->labels.count;
    double base_ns = sweep->measures[slot - x], time_ns = sweep->measures[slot];
    double ratio = base_ns > 0 && time_ns > 0 ? base_ns / time_ns : NAN;
    double growth = pes->numbers.items[x] / pes->numbers.items[0];
    return sweep->scaling == SCALING_WEAK ? (struct gain){ratio * growth, ratio}
                                          : (struct gain){ratio, ratio / growth};
}

static char *name_series(const struct sweep *sweep, size_t run)
{
    struct text name = {0};
    for (size_t axis = 0; axis < sweep->axes.count; axis++)
        if (sweep->axes.items[axis].leader != sweep->axes.items[x_axis_of(sweep)].leader)
            text_format(&name, "%s%s=%s", name.length > 0 ? " " : "", sweep->axes.items[axis].key,
                        sweep_label(sweep, run, axis));
    return name.bytes;
}

/* Time, speed-up and efficiency. Returns their values, for the caller to free. */
static double *fill_scaling_panels(const struct sweep *sweep, struct plot_panel *filled)
{
    const struct axis *pes = &sweep->axes.items[x_axis_of(sweep)];
    double *speedups = alloc_zeroed(2 * (sweep->runs + pes->labels.count), sizeof(double));
    double *efficiencies = speedups + sweep->runs, *ideal_speedups = efficiencies + sweep->runs;
    double *ideal_efficiencies = ideal_speedups + pes->labels.count;
    for (size_t run = 0; run < sweep->runs; run++) {
        struct gain gain = sweep_gain(sweep, run);
        speedups[slot_of(sweep, run)] = gain.speedup;
        efficiencies[slot_of(sweep, run)] = 100 * gain.efficiency;
    }
    for (size_t i = 0; i < pes->labels.count; i++) {
        ideal_speedups[i] = pes->numbers.items[i] / pes->numbers.items[0];
        ideal_efficiencies[i] = 100;
    }
    filled[1] = (struct plot_panel){sweep->scaling == SCALING_WEAK ? "scaled speed-up" : "speed-up",
                                    PLOT_FACTOR, speedups, ideal_speedups};
    filled[2] = (struct plot_panel){"efficiency", PLOT_PERCENT, efficiencies, ideal_efficiencies};
    return speedups;
}

static void describe(const struct sweep *sweep, struct text *subtitle)
{
    size_t x_axis = x_axis_of(sweep);
    const struct axis *x = &sweep->axes.items[x_axis];
    if (sweep->scaling != SCALING_NONE)
        text_format(subtitle, "%s scaling, against %s",
                    sweep->scaling == SCALING_WEAK ? "weak" : "strong",
                    format_count((uint64_t)x->numbers.items[0], "PE").text);
    for (size_t i = 0; i < sweep->axes.count; i++) {
        const struct axis *axis = &sweep->axes.items[i];
        if (i != x_axis && axis->leader == x->leader)
            text_format(subtitle, "%s%s goes with %s, from %s to %s",
                        subtitle->length > 0 ? "; " : "", axis->key, x->key, axis->labels.items[0],
                        axis->labels.items[axis->labels.count - 1]);
    }
}

void sweep_draw(const struct sweep *sweep, const char *title, struct text *dot)
{
    const struct axis *x = &sweep->axes.items[x_axis_of(sweep)];
    size_t x_count = x->labels.count, series_count = sweep->runs / x_count;
    char **names = alloc_zeroed(series_count, sizeof *names);
    for (size_t run = 0; run < sweep->runs; run++)
        if (slot_of(sweep, run) % x_count == 0)
            names[slot_of(sweep, run) / x_count] = name_series(sweep, run);
    struct plot_panel filled[PANEL_COUNT];
    for (size_t panel = 0; panel < PANEL_COUNT; panel++) {
        filled[panel] = panels[panel];
        filled[panel].values = sweep->measures + panel * sweep->runs;
    }
    if (sweep->times_region)
        filled[0].title = "time in the region";
    double *gains = sweep->scaling == SCALING_NONE ? NULL : fill_scaling_panels(sweep, filled);
    struct text subtitle = {0};
    describe(sweep, &subtitle);
    plot_draw(&(struct plot){.title = title,
                             .subtitle = subtitle.bytes,
                             .x_title = x->key,
                             .x_count = x_count,
                             .x_labels = (const char *const *)x->labels.items,
                             .x_values = x->is_numeric ? x->numbers.items : NULL,
                             .series_count = series_count,
                             .series_names = names[0] ? (const char *const *)names : NULL,
                             .panel_count = gains ? SCALING_PANEL_COUNT : PANEL_COUNT,
                             .panels = filled},
              dot);
    for (size_t i = 0; i < series_count; i++)
        free(names[i]);
    free(names);
    free(gains);
    text_free(&subtitle);
}

void sweep_free(struct sweep *sweep)
{
    FOR_EACH (struct axis, axis, sweep->axes) {
        ARRAY_FREE_WITH(axis->labels, free);
        free(axis->numbers.items);
        free(axis->key);
    }
    free(sweep->axes.items);
    free(sweep->measures);
}
