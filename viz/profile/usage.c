#include "viz/profile/usage.h"

#include "traces/critical.h"
#include "traces/stretches.h"
#include "viz/canvas/palette.h"

#include <math.h>
#include <stdlib.h>

const struct pursuit_look pursuit_looks[PURSUIT_COUNT] = {
    [PURSUIT_COMPUTE] = {"computes", FILL_GREEN, '#'},
    [PURSUIT_LIBRARY] = {"communicates: sends, or works on a key", FILL_DEEP_BLUE, '='},
    [PURSUIT_TRANSFER] = {"communicates: waits for a transfer", FILL_BLUE, '-'},
    [PURSUIT_KEY] = {"waits for a key", FILL_ORANGE, 'k'},
    [PURSUIT_COLLECTIVE] = {"waits in a barrier or collective", FILL_YELLOW, 'b'},
    [PURSUIT_VALUE] = {"waits for a value", FILL_PINK, 'v'},
    [PURSUIT_LOCK] = {"waits for a lock", FILL_RED, 'l'},
    [PURSUIT_STALL] = {"waits for a fragment or slot", PURPLE, 's'},
    [PURSUIT_THREAD] = {"waits for a thread", SILVER, 't'},
    [PURSUIT_EDGES] = {"start-up and shut-down", MIST, '.'},
};

static enum pursuit pursuit_of_wait(enum wait_reason reason)
{
    switch (reason) {
    case WAIT_COMPUTE:
        return PURSUIT_COMPUTE;
    case WAIT_REPLY:
    case WAIT_QUIET:
        return PURSUIT_TRANSFER;
    case WAIT_KEY:
        return PURSUIT_KEY;
    case WAIT_COLLECTIVE:
        return PURSUIT_COLLECTIVE;
    case WAIT_VALUE:
    case WAIT_POLL:
        return PURSUIT_VALUE;
    case WAIT_LOCK:
        return PURSUIT_LOCK;
    case WAIT_FRAGMENT:
    case WAIT_SLOT:
        return PURSUIT_STALL;
    case WAIT_MUTEX:
    case WAIT_JOIN:
        return PURSUIT_THREAD;
    default:
        return PURSUIT_LIBRARY;
    }
}

static enum pursuit pursuit_of_step(const struct path_step *step)
{
    if (step->call == CALL_INIT || step->call == CALL_FINALIZE)
        return PURSUIT_EDGES;
    if (step->cause != PATH_MESSAGE)
        return pursuit_of_wait(step->kind);
    if (KIND_AMONG(step->kind, MESSAGE_RKEY_REQ, MESSAGE_RKEY_RESP, MESSAGE_RKEY_FAIL))
        return PURSUIT_KEY;
    return KIND_AMONG(step->kind, MESSAGE_BARRIER, MESSAGE_COLLECTIVE, MESSAGE_LAYOUT,
                      MESSAGE_MODEX)
               ? PURSUIT_COLLECTIVE
               : PURSUIT_TRANSFER;
}

static void spend(const struct usage *usage, struct usage_row *row, enum pursuit pursuit,
                  int64_t start_ns, int64_t end_ns)
{
    double from = fmax((double)start_ns - (double)usage->from_ns, 0);
    double to = fmin((double)end_ns - (double)usage->from_ns, (double)usage->span_ns);
    if (to <= from)
        return;
    row->total.ns[pursuit] += to - from;
    double width = (double)usage->span_ns / (double)usage->slice_count;
    for (size_t i = (size_t)(from / width); i < usage->slice_count && (double)i * width < to; i++)
        row->slices[i].ns[pursuit] +=
            fmax(0, fmin(to, (double)(i + 1) * width) - fmax(from, (double)i * width));
}

size_t usage_row_of(const struct usage *usage, int64_t pe)
{
    size_t place = usage->pes->count > 0 ? pe_list_find(usage->pes, (int)pe) : (size_t)pe;
    return place < usage->pe_count ? place / usage->pes_per_row : usage->row_count;
}

static struct usage_row make_row(const struct usage *usage, size_t first, size_t count)
{
    const int *pes = usage->pes->items;
    size_t last = first + count - 1;
    return (struct usage_row){pes ? pes[first] : (int)first, pes ? pes[last] : (int)last, count,
                              .slices =
                                  alloc_zeroed(usage->slice_count, sizeof(struct time_spent))};
}

/* A PE that has crashed does nothing more. */
static int64_t end_of_pe(struct trace *trace, int pe)
{
    int64_t crash_ns =
        TRACE_INTEGER(trace, "SELECT min(time_ns) FROM faults WHERE kind = 'crash' AND pe = ?", pe);
    return crash_ns < 0 ? INT64_MAX : crash_ns;
}

static void read_threads(struct usage *usage, struct trace *trace)
{
    stretch_list stretches = stretches_read(trace, true);
    FOR_EACH (const struct thread_stretch, stretch, stretches) {
        size_t row = usage_row_of(usage, stretch->pe);
        if (row == usage->row_count)
            continue;
        enum pursuit pursuit = stretch->is_edge ? PURSUIT_EDGES : pursuit_of_wait(stretch->reason);
        int64_t end_ns = stretch->end_ns < 0 ? end_of_pe(trace, stretch->pe) : stretch->end_ns;
        spend(usage, &usage->rows[row], pursuit, stretch->start_ns, end_ns);
        spend(usage, &usage->all, pursuit, stretch->start_ns, end_ns);
    }
    free(stretches.items);
}

struct usage usage_read(const struct selection *selection, size_t max_rows, size_t slice_count)
{
    struct trace *trace = selection->trace;
    struct window window = selection->window;
    int64_t end_ns = TRACE_INTEGER(trace, "SELECT value FROM run WHERE key = 'time_ns'");
    end_ns = window.to_ns < end_ns ? window.to_ns : end_ns;
    struct usage usage = {.from_ns = window.from_ns,
                          .span_ns = end_ns > window.from_ns ? end_ns - window.from_ns : 0,
                          .pes = &selection->pes,
                          .pe_count = selection->pes.count > 0 ? selection->pes.count
                                                               : (size_t)selection->pe_count,
                          .slice_count = slice_count};
    usage.pes_per_row = (usage.pe_count + max_rows - 1) / max_rows;
    usage.row_count = (usage.pe_count + usage.pes_per_row - 1) / usage.pes_per_row;
    usage.rows = alloc_zeroed(usage.row_count, sizeof *usage.rows);
    for (size_t i = 0, first = 0; i < usage.row_count; i++, first += usage.pes_per_row)
        usage.rows[i] = make_row(&usage, first, smaller(usage.pes_per_row, usage.pe_count - first));
    usage.all = make_row(&usage, 0, usage.pe_count);
    usage.path = make_row(&usage, 0, 1);

    trace_set_window(trace, window);
    read_threads(&usage, trace);
    return usage;
}

void usage_add_path(struct usage *usage, struct trace *trace)
{
    const path_steps *path = critical_path_of(trace);
    FOR_EACH (const struct path_step, step, *path)
        if (step->cause != PATH_IDLE)
            spend(usage, &usage->path, pursuit_of_step(step), step->start_ns, step->end_ns);
}

void usage_free(struct usage *usage)
{
    for (size_t i = 0; i < usage->row_count; i++)
        free(usage->rows[i].slices);
    free(usage->rows);
    free(usage->all.slices);
    free(usage->path.slices);
}

struct phrase usage_row_name(const struct usage_row *row)
{
    return row->pe_count == 1 ? format_phrase("%d", row->first_pe)
                              : format_phrase("%d..%d", row->first_pe, row->last_pe);
}

double time_spent_sum(const struct time_spent *spent)
{
    double sum = 0;
    for (int pursuit = 0; pursuit < PURSUIT_COUNT; pursuit++)
        sum += spent->ns[pursuit];
    return sum;
}
