#include "sim/scenario/ending.h"

#include "model/arithmetic.h"
#include "sim/check/check.h"
#include "sim/scenario/interpreter.h"
#include "traces/types.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r"

enum {
    SHOWN_LINES = 5,
    SHOWN_LINE_BYTES = 200
};

struct ending_mark {
    bool is_armed;
    bool is_printed, is_printed_elsewhere; /* in this run; the second, but not by the driver */
};

struct ending {
    struct checks checks; /* first, so that a run finds the rest */
    const struct scenario *scenario;
    struct ending_mark *marks; /* one for each of its expectations */
    bool was_cut_short;
    uint64_t line_count; /* in this run; if there is a driver, only its lines */
    struct text first_lines;
};

static struct ending *ending_of(const struct world *world)
{
    return (struct ending *)world_job(world)->checks;
}

static struct ending_mark *mark_of(const struct scenario *scenario,
                                   const struct expectation *expectation)
{
    return &scenario->ending->marks[expectation - scenario->expectations.items];
}

/* ---- Output ---- */

static size_t trim(const char **line)
{
    *line += strspn(*line, BLANKS);
    size_t length = strlen(*line);
    while (length > 0 && strchr(BLANKS, (*line)[length - 1]))
        length--;
    return length;
}

static bool lines_match(const char *one, const char *other)
{
    size_t length = trim(&one);
    return trim(&other) == length && memcmp(one, other, length) == 0;
}

static void hear_line(void *world, const struct event *event)
{
    struct ending *ending = ending_of(world);
    const struct scenario *scenario = ending->scenario;
    bool counts = !job_site_is_submitted(&scenario->job, event->origin.site);
    if (counts && ending->line_count++ < SHOWN_LINES) {
        size_t length = strlen(event->text);
        length = length > SHOWN_LINE_BYTES ? utf8_cut(event->text, SHOWN_LINE_BYTES) : length;
        text_format(&ending->first_lines, "\n  PE %d: %.*s", event->pe, (int)length, event->text);
    }
    for (size_t i = 0; i < scenario->expectations.count; i++) {
        const struct expectation *expectation = &scenario->expectations.items[i];
        struct ending_mark *mark = &ending->marks[i];
        if (expectation->kind != EXPECT_OUTPUT || mark->is_printed ||
            !lines_match(expectation->text, event->text))
            continue;
        mark->is_printed = counts || expectation->anywhere;
        mark->is_printed_elsewhere = !mark->is_printed;
        if (mark->is_printed && mark->is_armed)
            world_add_fact(world, i);
    }
}

static void check_output(const struct scenario *scenario, const struct ending_mark *mark,
                         struct text *why_not)
{
    const struct ending *ending = scenario->ending;
    if (mark->is_printed)
        return;
    if (mark->is_printed_elsewhere)
        text_add(why_not, "the submitted code printed that, but only the driver's lines count; ");
    text_format(
        why_not, "the %s printed %s%s%s%s", job_has_driver(&scenario->job) ? "driver" : "program",
        ending->line_count ? format_count(ending->line_count, "other line").text : "nothing",
        ending->line_count ? ":" : "", text_string(&ending->first_lines),
        ending->line_count > SHOWN_LINES ? "\n  ..." : "");
}

/* ---- Variables ---- */

static bool read_number(const struct data_type *type, const void *bytes, long double *number)
{
#define READ_AS(type_kind, c_type)                                         \
    if (type->kind == (type_kind) && type->size_bytes == sizeof(c_type)) { \
        *number = *(const c_type *)bytes;                                  \
        return true;                                                       \
    }
    READ_AS(TYPE_SIGNED, int8_t)
    READ_AS(TYPE_SIGNED, int16_t)
    READ_AS(TYPE_SIGNED, int32_t)
    READ_AS(TYPE_SIGNED, int64_t)
    READ_AS(TYPE_UNSIGNED, uint8_t)
    READ_AS(TYPE_UNSIGNED, uint16_t)
    READ_AS(TYPE_UNSIGNED, uint32_t)
    READ_AS(TYPE_UNSIGNED, uint64_t)
    READ_AS(TYPE_FLOAT, float)
    READ_AS(TYPE_FLOAT, double)
    READ_AS(TYPE_FLOAT, long double)
#undef READ_AS
    return false;
}

static void compare(const struct expectation *expectation, long double number, struct text *why_not)
{
    int order = ORDER_OF(number, (long double)expectation->value);
    if (isnan(number) || !comparison_holds(expectation->comparison, order, 0))
        text_format(why_not, "the value is %.20Lg", number);
}

static void check_global(const struct scenario *scenario, const struct expectation *expectation,
                         struct text *why_not)
{
    struct program *program = scenario->job.program;
    const char *name = expectation->text;
    struct global global =
        program->find_global ? program->find_global(program, name) : (struct global){0};
    if (!global.type) {
        text_format(why_not, "the program has no global or static variable '%s'", name);
        return;
    }
    const struct data_type *element = global.type;
    while (element->kind == TYPE_ARRAY)
        element = element->element;
    uint64_t count = global.type->size_bytes / larger(element->size_bytes, 1);
    long double number;
    if (expectation->pe == NONE)
        text_add(why_not, "this run has no such PE");
    else if (expectation->index >= count && element->kind != TYPE_POINTER)
        text_format(why_not, "'%s' has only %s", name, format_count(count, "element").text);
    else if (element->kind != TYPE_POINTER &&
             read_number(element,
                         (const char *)program->static_memory(program, expectation->pe) +
                             global.offset + expectation->index * element->size_bytes,
                         &number))
        compare(expectation, number, why_not);
    else
        text_format(why_not, "'%s' is neither a number nor an array of numbers", name);
}

void ending_check(const struct scenario *scenario, const struct expectation *expectation,
                  struct text *why_not)
{
    if (expectation->kind == EXPECT_OUTPUT)
        check_output(scenario, mark_of(scenario, expectation), why_not);
    else
        check_global(scenario, expectation, why_not);
}

/* ---- In a run ---- */

static void start(struct world *world)
{
    struct ending *ending = ending_of(world);
    for (size_t i = 0; i < ending->scenario->expectations.count; i++)
        ending->marks[i] = (struct ending_mark){.is_armed = ending->marks[i].is_armed};
    ending->line_count = 0;
    text_clear(&ending->first_lines);
    world_listen(world, (struct listener){hear_line, world, EVENT_BIT(EVENT_OUTPUT)});
    standard_checks.start(world);
}

static void finish(struct world *world)
{
    struct ending *ending = ending_of(world);
    const struct scenario *scenario = ending->scenario;
    ending->was_cut_short |= scenario->job.program->native && world_live_threads(world) > 0;
    for (size_t i = 0; i < scenario->expectations.count; i++) {
        const struct expectation *expectation = &scenario->expectations.items[i];
        struct text why_not = {0}, message = {0};
        if (ending->marks[i].is_armed)
            ending_check(scenario, expectation, &why_not);
        if (why_not.length == 0)
            continue;
        text_format(&message, "`%s` does not hold: %s", expectation->written, why_not.bytes);
        text_free(&why_not);
        int pe = expectation->pe == NONE ? 0 : expectation->pe;
        world_add_finding(world, FINDING_EXPECTATION, (struct origin){.pe = pe}, &message);
        world_stop(world, RUN_FAILED);
    }
}

void ending_arm(struct scenario *scenario, const struct expectation *expectation, bool is_armed)
{
    mark_of(scenario, expectation)->is_armed = is_armed;
    scenario->ending->was_cut_short &= !is_armed;
}

bool ending_was_cut_short(const struct scenario *scenario)
{
    return scenario->ending->was_cut_short;
}

void ending_attach(struct scenario *scenario)
{
    bool is_needed = false;
    for (size_t i = 0; i < scenario->expectations.count; i++)
        is_needed |= expectation_is_about_ending(&scenario->expectations.items[i]);
    if (!is_needed)
        return;
    struct ending *ending = scenario->ending = alloc_zeroed(1, sizeof *ending);
    ending->checks = standard_checks;
    ending->checks.start = start;
    ending->checks.on_finish = finish;
    ending->scenario = scenario;
    ending->marks = alloc_zeroed(scenario->expectations.count, sizeof *ending->marks);
    scenario->job.checks = &ending->checks;
    scenario->job.allowed &= ~(1U << FINDING_EXPECTATION);
}

void ending_free(struct ending *ending)
{
    if (!ending)
        return;
    free(ending->marks);
    text_free(&ending->first_lines);
    free(ending);
}
