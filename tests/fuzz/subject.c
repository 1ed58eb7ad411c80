#include "tests/fuzz/subject.h"

#include "model/arithmetic.h"
#include "sim/cli/interrupt.h"
#include "viz/narration/explain.h"
#include "viz/timeline/timeline.h"

#include <signal.h>
#include <string.h>

struct scenario *subject_load(const char *text, size_t size_bytes, size_t variant,
                              struct problem *problem)
{
    static const char *const limits[] = {"max-steps=1500", "max-memory=4MiB", "heap-size=2MiB"};
    struct load_options options = {.overrides = {limits, COUNT_OF(limits)}, .variant = variant};
    return scenario_load_text("fuzz.scn", text, size_bytes, &options, problem);
}

static const char *const samples[SAMPLE_COUNT] = {
    "title \"A first key\"; exchange on-demand; heap x[4]; static flag\n"
    "pe 0 { note \"asks\"; get v = x[1]@1; put flag@1 = 1; print \"read\", v; observe v }\n"
    "pe 1 { x[1] = 7; compute 3us; wait flag == 1 }",

    "pes 3; exchange on-demand; heap x; fault drop rkey_resp to 0\n"
    "all { get v = x@((me + 1) % npes); barrier }",

    "pes 3; exchange on-demand; protocol hardened; key-length 100; receive-size 128\n"
    "progress async; heap x; fault duplicate rkey_req nth 1; fault corrupt rkey_resp nth 2\n"
    "pe 0 { parallel { thread { get a = x@1 }; thread { get b = x@2 } } }",

    "transport vader; fastbox-threshold 2; fragments-max 2; heap x[8]; private buf[8]\n"
    "all { malloc y[4]; for i in 0..3 { put_nbi x[0..7]@(1 - me) = buf[0..7] }; quiet; free y }",

    "pes 3; transport portals4; max-outstanding 1; heap l; heap n; heap x\n"
    "all { lock l; get v = n@0; put n@0 = v + 1; unlock l; put x@0 = me; atomic add n@1, 1 }",

    "pes 4; nodes 2; transport ikrit; layout random; heap x; fault crash pe 3 at 9us\n"
    "pe 0 { put x@1 = 1; accessible a = x@2; while x == 0 { get v = x@2 } }",
};

struct scenario *subject_sample(size_t number)
{
    struct problem problem = {0};
    struct scenario *scenario = subject_load(samples[number], strlen(samples[number]), 0, &problem);
    REQUIRE(scenario, problem.message);
    return scenario;
}

static void show_timeline(struct trace *trace, const struct view_options *options, struct text *out)
{
    struct timeline *timeline = timeline_load(trace, options);
    if (timeline) {
        timeline_draw(timeline, out, NULL);
        timeline_write(timeline, out);
    }
    timeline_free(timeline);
}

static void tell(struct trace *trace, const struct view_options *options, struct text *out)
{
    explain_trace(trace, options, false, out);
}

static void tell_all(struct trace *trace, const struct view_options *options, struct text *out)
{
    explain_trace(trace, options, true, out);
}

void subject_show(struct trace *trace, unsigned showing, const struct view_options *options)
{
    static view_function *const views[SHOWING_COUNT] = {
        tell,        show_timeline, tell_all,     show_timeline, tell,
        states_draw, states_write,  memory_draw,  memory_write,  show_timeline,
        waits_draw,  waits_write,   traffic_draw, traffic_write};
    struct text out = {0};
    views[showing](trace, options, &out);
    text_free(&out);
}

void subject_release_signals(void)
{
    interrupt_flag();
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
}
