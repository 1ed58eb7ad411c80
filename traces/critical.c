/*
 * The path is found backwards. Time passes only while a thread waits or works, or a message
 * travels, and all else happens within an instant. So the walk has two moves. From a thread's wait
 * it goes to the event that ended it, or to its start if the thread was at work. From a message it
 * goes to the event at which it was sent. The trace does not name these events, but one thing runs
 * at a time: each is the latest one before that fits.
 */
#include "traces/critical.h"

#include "traces/stretches.h"

#include <assert.h>
#include <stdlib.h>

struct path_message {
    int64_t seq, sent_ns, delivered_ns, op;
    int src;
    enum message_kind kind;
};

/* Something that can set other things going. */
struct impulse {
    int64_t seq, time_ns;
    enum impulse_kind {
        IMPULSE_RESUME,  /* a thread's wait ends */
        IMPULSE_MESSAGE, /* one is handled; or, for a collective, arrives */
        IMPULSE_STORE
    } kind;
    int pe;
    int64_t which; /* the thread, the index of the message, or the store's op */
};

/* Where the walk stands: on a thread, just before an event. */
struct path_walk {
    struct trace *trace;
    stretch_list waits;
    ARRAY(struct path_message) messages;
    ARRAY(struct impulse) impulses; /* by seq */
    path_steps steps;
    bool is_replay;

    int pe, thread;
    int64_t seq, now_ns;
    int64_t held_since_ns; /* when the latest message that had to wait for progress arrived */
};

/* ---- Reading ---- */

static void read_waits(struct path_walk *walk)
{
    walk->waits = stretches_read(walk->trace, false);
    FOR_EACH (const struct thread_stretch, wait, walk->waits)
        if (wait->end_seq >= 0)
            *ARRAY_PUSH(walk->impulses) = (struct impulse){wait->end_seq, wait->end_ns,
                                                           IMPULSE_RESUME, wait->pe, wait->thread};
}

static void read_messages(struct path_walk *walk)
{
    struct rows row = TRACE_SELECT(
        walk->trace, "SELECT seq, sent_ns, delivered_ns, op, src, kind, dst,"
                     " iif(channel = 'runtime' OR handled_seq IS NULL, delivered_seq, handled_seq),"
                     " iif(channel = 'runtime' OR handled_seq IS NULL, delivered_ns, handled_ns)"
                     " FROM messages WHERE delivered_seq IS NOT NULL");
    while (rows_next(&row)) {
        *ARRAY_PUSH(walk->impulses) =
            (struct impulse){rows_integer(&row, 7), rows_integer(&row, 8), IMPULSE_MESSAGE,
                             (int)rows_integer(&row, 6), (int64_t)walk->messages.count};
        *ARRAY_PUSH(walk->messages) = (struct path_message){
            rows_integer(&row, 0),      rows_integer(&row, 1),
            rows_integer(&row, 2),      rows_integer(&row, 3),
            (int)rows_integer(&row, 4), ROWS_KIND(&row, 5, message_kind_names)};
    }
}

static void read_stores(struct path_walk *walk)
{
    struct rows row = TRACE_SELECT(walk->trace, "SELECT seq, time_ns, pe, op FROM stores");
    while (rows_next(&row))
        *ARRAY_PUSH(walk->impulses) =
            (struct impulse){rows_integer(&row, 0), rows_integer(&row, 1), IMPULSE_STORE,
                             (int)rows_integer(&row, 2), rows_integer(&row, 3)};
}

/* ---- Looking back ---- */

static const struct thread_stretch *latest_wait(const struct path_walk *walk)
{
    size_t count = stretches_count_before(&walk->waits, walk->pe, walk->thread, walk->seq);
    const struct thread_stretch *wait = count > 0 ? &walk->waits.items[count - 1] : NULL;
    return wait && wait->pe == walk->pe && wait->thread == walk->thread ? wait : NULL;
}

enum {
    ANY = -2
};

#define KIND_BIT(kind) (1U << (kind))
#define REPLIES \
    (KIND_BIT(MESSAGE_ACK) | KIND_BIT(MESSAGE_GET_REPLY) | KIND_BIT(MESSAGE_ATOMIC_REPLY))

/* What may end each wait; 0 if no message does. */
static const unsigned awaited_messages[WAIT_REASON_COUNT + 1] = {
    [WAIT_KEY] = KIND_BIT(MESSAGE_RKEY_RESP) | KIND_BIT(MESSAGE_RKEY_FAIL),
    [WAIT_REPLY] = REPLIES,
    [WAIT_QUIET] = REPLIES,
    [WAIT_FRAGMENT] = REPLIES,
    [WAIT_SLOT] = REPLIES,
    [WAIT_COLLECTIVE] = KIND_BIT(MESSAGE_BARRIER) | KIND_BIT(MESSAGE_COLLECTIVE) |
                        KIND_BIT(MESSAGE_LAYOUT) | KIND_BIT(MESSAGE_MODEX),
};

/* An impulse that is looked for. */
struct impulse_pattern {
    enum impulse_kind kind;
    int pe;
    int64_t since_ns;
    int src; /* this and the rest concern only a message */
    int64_t op;
    unsigned message_kinds;
};

static struct impulse_pattern at_time(enum impulse_kind kind, int pe, int64_t time_ns)
{
    return (struct impulse_pattern){kind, pe, time_ns, ANY, ANY, ~0U};
}

static const struct path_message *message_of(const struct path_walk *walk,
                                             const struct impulse *impulse)
{
    assert(walk->messages.items && (size_t)impulse->which < walk->messages.count);
    return &walk->messages.items[impulse->which];
}

static bool fits(const struct path_walk *walk, const struct impulse *impulse,
                 struct impulse_pattern pattern)
{
    if (impulse->kind != pattern.kind || (pattern.pe != ANY && impulse->pe != pattern.pe))
        return false;
    if (impulse->kind != IMPULSE_MESSAGE)
        return true;
    const struct path_message *message = message_of(walk, impulse);
    return (pattern.src == ANY || message->src == pattern.src) &&
           (pattern.op == ANY || message->op == pattern.op) &&
           (pattern.message_kinds & KIND_BIT(message->kind));
}

/* The latest impulse that lies between two events and fits; or NULL. */
static const struct impulse *latest(const struct path_walk *walk, int64_t after_seq,
                                    int64_t before_seq, struct impulse_pattern pattern)
{
    if (!walk->impulses.items)
        return NULL;
    size_t i;
    BISECT(i, walk->impulses.count, walk->impulses.items[i].seq < before_seq);
    while (i-- > 0) {
        const struct impulse *impulse = &walk->impulses.items[i];
        if (impulse->seq <= after_seq || impulse->time_ns < pattern.since_ns)
            break;
        if (fits(walk, impulse, pattern))
            return impulse;
    }
    return NULL;
}

/* The latest of a kind in the instant at which the walk stands. */
static const struct impulse *just_before(const struct path_walk *walk, int64_t seq,
                                         enum impulse_kind kind, int pe)
{
    return latest(walk, -1, seq, at_time(kind, pe, walk->now_ns));
}

static const struct impulse *during(const struct path_walk *walk, const struct thread_stretch *wait,
                                    struct impulse_pattern pattern)
{
    return latest(walk, wait->seq, wait->end_seq, pattern);
}

/* Memory is changed by a message as it is handled, or else by the thread that is running. */
static const struct impulse *find_writer(const struct path_walk *walk,
                                         const struct thread_stretch *wait)
{
    const struct impulse *store =
        during(walk, wait, at_time(IMPULSE_STORE, wait->pe, wait->end_ns));
    if (!store && wait->reason == WAIT_POLL) /* a loop may poll another PE's memory */
        store = during(walk, wait, at_time(IMPULSE_STORE, ANY, wait->end_ns));
    if (!store)
        store = during(walk, wait, at_time(IMPULSE_STORE, wait->pe, wait->start_ns));
    if (!store)
        return NULL;
    struct impulse_pattern carrier = at_time(IMPULSE_MESSAGE, store->pe, store->time_ns);
    carrier.op = store->which;
    const struct impulse *message = latest(walk, -1, store->seq, carrier);
    if (message || store->which >= 0)
        return message ? message : store;
    return latest(walk, -1, store->seq, at_time(IMPULSE_RESUME, ANY, store->time_ns));
}

/* Whether the thread is at work, and waits for nothing but time. */
static bool is_work(unsigned reason)
{
    return reason >= WAIT_REASON_COUNT ||
           (!awaited_messages[reason] &&
            !KIND_AMONG(reason, WAIT_VALUE, WAIT_LOCK, WAIT_POLL, WAIT_MUTEX, WAIT_JOIN));
}

/* NULL if the thread was at work, or a timer woke it. */
static const struct impulse *find_waker(const struct path_walk *walk,
                                        const struct thread_stretch *wait)
{
    if (is_work(wait->reason))
        return NULL;
    const struct impulse *found = NULL;
    if (KIND_AMONG(wait->reason, WAIT_VALUE, WAIT_LOCK, WAIT_POLL))
        found = find_writer(walk, wait);
    else if (awaited_messages[wait->reason])
        found = during(walk, wait,
                       (struct impulse_pattern){IMPULSE_MESSAGE, wait->pe, wait->start_ns,
                                                wait->peer < 0 ? ANY : wait->peer, ANY,
                                                awaited_messages[wait->reason]});
    return found ? found : during(walk, wait, at_time(IMPULSE_RESUME, wait->pe, wait->end_ns));
}

/* ---- Walking ---- */

/* Adds the step that ends where the walk stands, unless it takes no time. */
static void step_back(struct path_walk *walk, struct path_step step)
{
    step.start_ns = step.start_ns < 0 ? 0 : step.start_ns;
    step.end_ns = walk->now_ns;
    if (step.start_ns >= step.end_ns)
        return;
    struct rows call =
        TRACE_SELECT(walk->trace, "SELECT line, file, kind FROM ops WHERE id = ?", step.op);
    bool has_call = rows_next(&call);
    step.call = has_call ? ROWS_KIND(&call, 2, call_kind_names) : CALL_KIND_COUNT;
    if (has_call && step.line < 0) {
        step.line = rows_integer(&call, 0);
        step.file = rows_integer(&call, 1);
    }
    rows_close(&call);
    *ARRAY_PUSH(walk->steps) = step;
    walk->now_ns = step.start_ns;
}

static void idle_back(struct path_walk *walk, int64_t start_ns)
{
    step_back(walk, (struct path_step){start_ns, 0, PATH_IDLE, 0, walk->pe, walk->pe, -1, -1,
                                       .file = -1});
}

static void stand_on(struct path_walk *walk, int pe, int64_t thread, int64_t seq)
{
    walk->pe = pe;
    walk->thread = thread < 0 ? 0 : (int)thread;
    walk->seq = seq < walk->seq ? seq : walk->seq - 1; /* so even a damaged trace has an end */
}

/* Goes back over a message, and returns the one in whose handler it was sent, if any. */
static const struct impulse *follow_message(struct path_walk *walk, const struct impulse *impulse)
{
    const struct path_message *message = message_of(walk, impulse);
    if (message->delivered_ns < impulse->time_ns) {
        const struct impulse *handler =
            just_before(walk, impulse->seq, IMPULSE_RESUME, impulse->pe);
        if (handler) {
            walk->held_since_ns = message->delivered_ns;
            return handler;
        }
    }
    step_back(walk, (struct path_step){message->sent_ns, 0, PATH_MESSAGE, message->kind,
                                       message->src, impulse->pe, message->op, -1, .file = -1});
    int64_t thread = TRACE_INTEGER(walk->trace,
                                   "SELECT thread FROM ops WHERE id = ?1 AND pe = ?2"
                                   " AND coalesce(end_seq > ?3, 1)",
                                   message->op, message->src, message->seq);
    stand_on(walk, message->src, thread, message->seq);
    const struct thread_stretch *wait = latest_wait(walk);
    bool was_running =
        !wait || wait->is_sending || (wait->end_seq >= 0 && wait->end_seq < walk->seq);
    if (thread >= 0 && was_running)
        return NULL;
    struct impulse_pattern same_op = at_time(IMPULSE_MESSAGE, walk->pe, walk->now_ns);
    same_op.op = message->op;
    const struct impulse *request = latest(walk, -1, walk->seq, same_op);
    return request ? request : just_before(walk, walk->seq, IMPULSE_MESSAGE, walk->pe);
}

/* Goes back over messages until it stands on a thread. */
static void follow(struct path_walk *walk, const struct impulse *impulse)
{
    while (impulse && impulse->kind == IMPULSE_MESSAGE)
        impulse = follow_message(walk, impulse);
    if (!impulse)
        return;
    int64_t pe = impulse->pe, thread = impulse->which;
    if (impulse->kind == IMPULSE_STORE) { /* a call's copy in shared memory */
        pe = TRACE_INTEGER(walk->trace, "SELECT pe FROM ops WHERE id = ?", impulse->which);
        thread = TRACE_INTEGER(walk->trace, "SELECT thread FROM ops WHERE id = ?", impulse->which);
    }
    stand_on(walk, (int)pe, thread, impulse->seq);
}

static void pass_wait(struct path_walk *walk, const struct thread_stretch *wait)
{
    bool has_ended = wait->end_seq >= 0 && wait->end_seq <= walk->seq;
    if (has_ended)
        idle_back(walk, wait->end_ns);
    const struct impulse *waker =
        has_ended && wait->start_ns < walk->now_ns ? find_waker(walk, wait) : NULL;
    struct path_step step = {.cause = PATH_WAIT,
                             .kind = wait->reason,
                             .pe = wait->pe,
                             .end_pe = wait->pe,
                             .op = wait->op,
                             .line = wait->line,
                             .file = wait->file};
    if (waker) {
        /* A thread that is woken goes on only when its PE has paid for what it handled. */
        if (walk->is_replay)
            idle_back(walk, waker->time_ns);
        step.start_ns = waker->time_ns;
        step.kind = WAIT_COST;
        step_back(walk, step);
        walk->held_since_ns = INT64_MAX;
        follow(walk, waker);
        return;
    }
    step.cause = PATH_BUSY_TARGET;
    step.start_ns = walk->held_since_ns < wait->start_ns ? wait->start_ns : walk->held_since_ns;
    if (wait->reason == WAIT_COMPUTE)
        step_back(walk, step);
    step.start_ns = wait->start_ns;
    step.cause = wait->is_sending ? PATH_SENDING : PATH_WAIT;
    step_back(walk, step);
    walk->seq = wait->seq;
}

/* Before its first wait, a thread owes its place to the thread that started it. */
static bool find_parent(struct path_walk *walk)
{
    const struct impulse *parent = just_before(walk, walk->seq, IMPULSE_RESUME, walk->pe);
    follow(walk, parent);
    return parent != NULL;
}

/* A run ends with its last thread, or else with whatever happened last, or at its finding. */
static void start_at_end(struct path_walk *walk)
{
    struct rows finding =
        TRACE_SELECT(walk->trace, "SELECT f.pe, thread FROM findings f LEFT JOIN ops ON ops.id = "
                                  "op WHERE f.pe >= 0 ORDER BY f.id DESC");
    if (rows_next(&finding))
        stand_on(walk, (int)rows_integer(&finding, 0), rows_integer(&finding, 1), INT64_MAX);
    rows_close(&finding);
    size_t count = walk->impulses.count;
    while (count > 0 && walk->impulses.items[count - 1].time_ns > walk->now_ns)
        count--;
    int64_t end_seq = count > 0 ? walk->impulses.items[count - 1].seq : -1;
    end_seq += end_seq < INT64_MAX;
    const struct impulse *last = just_before(walk, end_seq, IMPULSE_RESUME, ANY);
    follow(walk, last ? last : just_before(walk, end_seq, IMPULSE_MESSAGE, ANY));
}

static path_steps find_path(struct trace *trace)
{
    struct path_walk walk = {
        trace, .seq = INT64_MAX, .held_since_ns = INT64_MAX,
        .now_ns = TRACE_INTEGER(trace, "SELECT value FROM run WHERE key = 'time_ns'")};
    walk.is_replay = trace_is_replay(trace);
    read_waits(&walk);
    read_messages(&walk);
    read_stores(&walk);
    ARRAY_SORT(walk.impulses, compare_first_numbers);

    start_at_end(&walk);
    while (walk.now_ns > 0 && walk.seq > 0) {
        const struct thread_stretch *wait = latest_wait(&walk);
        if (wait)
            pass_wait(&walk, wait);
        else if (!find_parent(&walk))
            break;
    }
    idle_back(&walk, 0);

    struct path_step *steps = walk.steps.items;
    for (size_t low = 0, high = walk.steps.count; low + 1 < high; low++, high--) {
        struct path_step early = steps[high - 1];
        steps[high - 1] = steps[low];
        steps[low] = early;
    }
    free(walk.waits.items);
    free(walk.messages.items);
    free(walk.impulses.items);
    trace_keep(trace, steps);
    return walk.steps;
}

const path_steps *critical_path_of(struct trace *trace)
{
    if (!trace->critical_path) {
        trace->critical_path = trace_keep(trace, alloc_zeroed(1, sizeof(path_steps)));
        *trace->critical_path = find_path(trace);
    }
    return trace->critical_path;
}

struct phrase critical_path_cause(const struct path_step *step)
{
    if (step->cause == PATH_BUSY_TARGET)
        return (struct phrase){"busy target"};
    if (step->cause == PATH_SENDING)
        return (struct phrase){"sending"};
    if (step->cause == PATH_MESSAGE)
        return format_phrase("%s message", step->kind < MESSAGE_KIND_COUNT
                                               ? message_kind_names[step->kind]
                                               : "other");
    if (step->cause == PATH_WAIT && step->kind < WAIT_REASON_COUNT)
        return format_phrase("%s%s", wait_reason_names[step->kind],
                             is_work(step->kind) ? "" : " wait");
    return (struct phrase){"idle"};
}
