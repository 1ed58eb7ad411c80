/*
 * The race check's view of puts, gets and atomics. One is checked when it starts; what its maker
 * knew reaches the word when it lands; and a fence or a quiet says when it is over.
 */
#include "model/arithmetic.h"
#include "sim/check/race_state.h"

static struct race_context *find_context(struct race_checker *races, int pe, int number)
{
    struct race_context *context = table_obtain(races->host, &races->contexts,
                                                pair_key(pe, (uint64_t)number), sizeof *context);
    if (!context->component)
        context->component = clocks_new_component(&races->clocks);
    context->number = (uint32_t)number;
    return context;
}

static inline struct race_context *context_of(struct race_checker *races,
                                              struct race_thread *thread, int pe, int number)
{
    if (RARELY(!thread->context || thread->context->number != (uint32_t)number))
        thread->context = find_context(races, pe, number);
    return thread->context;
}

static struct stream *stream_to(struct race_checker *races, struct race_context *context, int peer)
{
    struct stream *stream =
        table_obtain(races->host, &context->streams, (uint64_t)peer, sizeof *stream);
    if (!stream->component) {
        stream->component = clocks_new_component(&races->clocks);
        clocks_new_component(&races->clocks); /* for stream_if_fenced */
    }
    return stream;
}

/* What lets a quiet of one PE end a get, or the use of a buffer. 0 if there can be no such quiet.
 */
static uint32_t completions_of(struct race_checker *races, struct race_context *context,
                               const struct transfer *transfer)
{
    if (!transfer->peer_ledger || !transfer->nonblocking)
        return 0;
    struct stream *stream = stream_to(races, context, transfer->peer);
    if (!stream->completions)
        stream->completions = clocks_new_component(&races->clocks);
    return stream->completions;
}

/* What a context's non-blocking atomics fetched from one PE. It is kept like a lock's clock. */
static struct clock *fetched_from(struct race_checker *races, int pe, int context, int peer)
{
    return races_lock_clock(races, pe,
                            STATE_NAME(STATE_CONTEXT, (uint64_t)context << 32 | (uint32_t)peer));
}

/* ---- Starting ---- */

static inline void check_buffer(struct race_checker *races, struct race_thread *thread,
                                const struct event *event, struct race_context *context)
{
    const struct transfer *transfer = event->transfer;
    struct place place;
    if (!transfer->local.address ||
        !host_locate_shared(world_host(races->world, event->pe), transfer->local.address,
                            transfer->size_bytes, &place))
        return;
    struct record record =
        record_for(event, thread, transfer->kind == TRANSFER_PUT ? USE_SOURCE : USE_RESULT);
    record.nonblocking = transfer->nonblocking;
    record.context = transfer->nonblocking ? context->component : 0;
    record.stream = completions_of(races, context, transfer);
    record.serial = (uint32_t)transfer->serial;
    record.on_own_context = transfer->context->number != 0;
    races_check(races, thread, &place, transfer->size_bytes, &record, (struct stamp){0});
}

/* Two ints fit in one word, but may land apart. */
static bool is_one_word(const struct transfer *transfer)
{
    uint64_t element_bytes = transfer->element_bytes;
    return transfer->size_bytes <=
           (element_bytes == 2 || element_bytes == 4 ? element_bytes : sizeof(uint64_t));
}

static bool outlasts_call(const struct transfer *transfer)
{
    return transfer->nonblocking || transfer->kind == TRANSFER_PUT || !transfer->local.bytes;
}

static enum use use_of(const struct transfer *transfer)
{
    if (transfer->kind != TRANSFER_ATOMIC)
        return transfer->kind == TRANSFER_PUT ? USE_PUT : USE_GET;
    return transfer->atomic.operation == ATOMIC_FETCH ? USE_ATOMIC_READ : USE_ATOMIC_WRITE;
}

static inline struct release *send_release(struct race_checker *races, struct race_thread *thread,
                                           const struct event *event, struct race_context *context,
                                           struct stamp fenced)
{
    const struct transfer *transfer = event->transfer;
    bool fetching = transfer->kind != TRANSFER_PUT && transfer->local.bytes;
    struct release *release = host_alloc(races->host, sizeof *release);
    release->name = host_digest(world_host(races->world, event->pe));
    release->pe = event->pe;
    release->serial = (uint32_t)transfer->serial;
    races_pass_on(races, thread, &release->clock);
    clock_learn(&races->clocks, &release->clock, fenced);
    release->replaces =
        transfer->kind == TRANSFER_PUT || (transfer->atomic.operation == ATOMIC_SET && !fetching);
    release->type = transfer->atomic.type;
    if (fetching) {
        release->fetcher = transfer->nonblocking ? &context->fetched : &thread->clock;
        release->fetching_context = transfer->nonblocking ? context : NULL;
        release->fetcher_now = thread->now;
    }
    if (fetching && transfer->nonblocking && transfer->peer_ledger)
        release->peer_fetcher =
            fetched_from(races, event->pe, transfer->context->number, transfer->peer);
    if (transfer->signal)
        release->announced = thread->last_put;
    table_insert(races->host, &races->releases, pair_key(event->pe, transfer->serial), release);
    return release;
}

/* Any put or atomic may turn out to be a flag. */
static inline void send_write(struct race_checker *races, struct race_thread *thread,
                              const struct event *event, struct race_context *context,
                              struct stream *stream)
{
    const struct transfer *transfer = event->transfer;
    struct release *release = send_release(
        races, thread, event, context, (struct stamp){stream->component, context->fenced_serial});
    if (stream->last_serial > larger(context->fenced_serial, transfer->context->completed_serial))
        clock_learn(&races->clocks, &release->clock,
                    (struct stamp){stream_if_fenced(stream->component), stream->last_unfinished});
    stream->last_serial = (uint32_t)transfer->serial;
    if (outlasts_call(transfer))
        stream->last_unfinished = stream->last_serial;
    if (transfer->kind == TRANSFER_PUT && (!is_one_word(transfer) || races->shadow.strict)) {
        release->hint_key = key_after(&thread->last_put.place, transfer->size_bytes);
        release->announced = thread->last_put;
    }
}

inline void transfers_hear_start(struct race_checker *races, struct race_thread *thread,
                                 const struct event *event)
{
    const struct transfer *transfer = event->transfer;
    if (transfer->internal)
        return;
    struct race_context *context = context_of(races, thread, event->pe, transfer->context->number);
    check_buffer(races, thread, event, context);

    struct record record = record_for(event, thread, use_of(transfer));
    record.nonblocking = transfer->nonblocking;
    record.serial = (uint32_t)transfer->serial;
    record.type = transfer->atomic.type;
    record.signal_operator =
        (uint8_t)((transfer->signal || transfer->lone_signal) << transfer->atomic.operation);
    record.domain = transfer->context->domain;
    if (outlasts_call(transfer))
        record.context = context->component;
    struct stream *stream =
        transfer->kind == TRANSFER_GET ? NULL : stream_to(races, context, transfer->peer);
    record.has_parts = transfer->kind != TRANSFER_ATOMIC && !is_one_word(transfer);
    record.stream = stream ? stream->component : completions_of(races, context, transfer);
    record.on_own_context = transfer->context->number != 0;

    struct stamp fenced = {stream ? stream->component : 0, context->fenced_serial};
    struct place place = {transfer->peer, transfer->segment, transfer->offset, NULL};
    bool is_put = transfer->kind == TRANSFER_PUT;
    if (is_put)
        record.value = hints_digest_value(transfer->local.bytes, &place, transfer->size_bytes);
    races_check(races, thread, &place, transfer->size_bytes, &record, fenced);

    races->has_own_transfers |= stream && transfer->peer == event->pe;
    if (is_put)
        thread->last_put = (struct put){place, transfer->size_bytes, record.serial};
    if (stream)
        send_write(races, thread, event, context, stream);
    else if (is_one_word(transfer) && !transfer->nonblocking &&
             race_get_polls(&races->reader, record.site, &place))
        send_release(races, thread, event, context, fenced);
}

/* ---- Landing ---- */

static inline void write_flag(struct race_checker *races, struct flag *flag,
                              const struct release *release, const struct request *request,
                              const struct place *place)
{
    if (!flag->writes.component)
        flag->writes.component = clocks_new_component(&races->clocks);
    flag->writes.value++;
    flag->type = release->type;
    if (release->replaces)
        clock_restart(&races->clocks, &flag->clock, 0);
    clock_join(&races->clocks, &flag->clock, &release->clock);
    flag->announces |= release->announced.size_bytes > 0;
    if (flag->announces)
        clock_learn(&races->clocks, &flag->clock, flag->writes);

    if (!release->hint_key) /* such a put announces itself, with all its pieces */
        shadow_witness(&races->shadow, place, request->size_bytes, request->initiator,
                       (uint32_t)request->serial, flag->writes);
    const struct put *put = &release->announced;
    if (put->size_bytes > 0)
        shadow_witness(&races->shadow, &put->place, put->size_bytes, request->initiator,
                       put->serial, flag->writes);
}

/* Each word has a component, and a clock that learnt them all would grow with the words. */
void flag_observe(struct race_checker *races, const struct flag *flag, const struct place *place,
                  struct clock *clock, struct stamp now)
{
    clock_join(&races->clocks, clock, &flag->clock);
    if (flag->writes.component && !flag->announces &&
        !(now.component && shadow_observe(&races->shadow, place, flag->writes, clock, now)))
        clock_learn(&races->clocks, clock, flag->writes);
}

/* A stamp that the fetcher has yet to pass on. A quiet may pass on a context's at any time. */
static struct stamp moment_of_fetch(struct race_checker *races, const struct release *release)
{
    struct race_context *context = release->fetching_context;
    if (!context)
        return release->fetcher_now;
    if (!context->fetches.component)
        context->fetches.component = clocks_new_component(&races->clocks);
    context->fetches.value++;
    clock_learn(&races->clocks, &context->fetched, context->fetches);
    return context->fetches;
}

static void land(struct race_checker *races, struct release *release, const struct event *event)
{
    const struct request *request = event->performed.request;
    struct place place = {event->performed.owner, event->performed.segment, event->performed.offset,
                          NULL};
    uint64_t key = key_after(&place, 0);
    uint64_t end_key = key + request->size_bytes;
    if (release->hint_key && release->hint_key != end_key)
        return;
    table_remove(&races->releases, pair_key(request->initiator, request->serial));
    struct flag *flag = release->hint_key
                            ? table_obtain(races->host, &races->hints, end_key, sizeof *flag)
                            : table_obtain(races->host, &races->flags, key, sizeof *flag);
    const struct flag *hint =
        request->kind == TRANSFER_GET ? table_find(&races->hints, end_key) : NULL;
    if (hint)
        clock_join(&races->clocks, release->fetcher, &hint->clock);
    if (event->performed.changed)
        write_flag(races, flag, release, request, &place);
    if (release->fetcher) {
        clock_join(&races->clocks, release->fetcher, &release->clock);
        flag_observe(races, flag, &place, release->fetcher, moment_of_fetch(races, release));
    }
    if (release->peer_fetcher) {
        clock_join(&races->clocks, release->peer_fetcher, &release->clock);
        flag_observe(races, flag, &place, release->peer_fetcher, (struct stamp){0});
    }
    clock_restart(&races->clocks, &release->clock, 0);
    host_free(races->host, release, sizeof *release);
}

inline void transfers_hear_landing(struct race_checker *races, const struct event *event)
{
    const struct request *request = event->performed.request;
    struct release *release =
        table_find(&races->releases, pair_key(request->initiator, request->serial));
    if (release)
        land(races, release, event);
}

/* ---- Ordering ---- */

void transfers_hear_fence(struct race_checker *races, struct race_thread *thread,
                          const struct event *event)
{
    context_of(races, thread, event->pe, event->order.context)->fenced_serial =
        (uint32_t)event->order.serial;
}

struct stamp transfers_own_fence(const struct race_checker *races, int pe)
{
    const struct race_context *context = table_find(&races->contexts, pair_key(pe, 0));
    const struct stream *stream = context ? table_find(&context->streams, (uint64_t)pe) : NULL;
    return stream ? (struct stamp){stream->component, context->fenced_serial} : (struct stamp){0};
}

inline void transfers_hear_quiet(struct race_checker *races, struct race_thread *thread,
                                 const struct event *event)
{
    if (event->order.serial == 0)
        return;
    struct race_context *context = context_of(races, thread, event->pe, event->order.context);
    clock_learn(&races->clocks, &thread->clock,
                (struct stamp){context->component, (uint32_t)event->order.serial});
    clock_join(&races->clocks, &thread->clock, &context->fetched);
}

void transfers_hear_peer_quiet(struct race_checker *races, struct race_thread *thread,
                               const struct event *event)
{
    int context = event->order.context, peer = event->order.peer;
    uint32_t serial = (uint32_t)event->order.serial;
    const struct stream *stream =
        table_find(&context_of(races, thread, event->pe, context)->streams, (uint64_t)peer);
    if (!stream)
        return;
    clock_learn(&races->clocks, &thread->clock, (struct stamp){stream->component, serial});
    if (stream->completions)
        clock_learn(&races->clocks, &thread->clock, (struct stamp){stream->completions, serial});
    clock_join(&races->clocks, &thread->clock, fetched_from(races, event->pe, context, peer));
}
