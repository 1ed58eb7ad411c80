#include "viz/narration/split.h"

#include <stdlib.h>

const char *const time_part_names[PART_COUNT] = {
    [PART_KEY] = "waiting for the key",
    [PART_TARGET] = "waiting for the target",
    [PART_WIRE] = "on the wire",
    [PART_PEERS] = "waiting for other PEs",
    [PART_LOCAL] = "waiting for local resources",
};

/* How far back to look for the earlier transfers that a quiet waits for. */
enum {
    LOOK_BACK_MESSAGES = 4096
};

struct period {
    int64_t from_ns, to_ns;
};
typedef ARRAY(struct period) periods;

static enum time_part part_of(const struct wait_row *wait)
{
    if (KIND_AMONG(wait->reason, WAIT_KEY, WAIT_COST))
        return PART_KEY;
    if (KIND_AMONG(wait->reason, WAIT_REPLY, WAIT_QUIET))
        return PART_WIRE;
    return KIND_AMONG(wait->reason, WAIT_FRAGMENT, WAIT_SLOT, WAIT_MUTEX) ? PART_LOCAL : PART_PEERS;
}

static void add_if_held(periods *held, const struct message_row *message, int64_t end_ns)
{
    if (message->delivered_ns >= 0 && message->handled_ns != message->delivered_ns)
        *ARRAY_PUSH(*held) = (struct period){
            message->delivered_ns, message->handled_ns < 0 ? end_ns : message->handled_ns};
}

/* When the messages that this wait depends on lay unhandled at their targets. */
static periods find_held_periods(const struct chronicle *chronicle, const struct call_row *call,
                                 const struct wait_row *wait)
{
    periods held = {0};
    bool for_key = wait->reason == WAIT_KEY;
    if (wait->reason == WAIT_REPLY || (for_key && call->messages)) {
        for (const struct message_row *message = call->messages; message; message = message->next)
            if ((bool)message->has_payload == for_key)
                add_if_held(&held, message, chronicle->end_ns);
    }
    if (!KIND_AMONG(wait->reason, WAIT_KEY, WAIT_QUIET, WAIT_FRAGMENT, WAIT_SLOT))
        return held;

    /* These can also wait for what other calls of this PE sent. */
    size_t end = chronicle_messages_before(chronicle, wait->seq);
    for (size_t i = end > LOOK_BACK_MESSAGES ? end - LOOK_BACK_MESSAGES : 0; i < end; i++) {
        const struct message_row *message = &chronicle->messages.items[i];
        if (message->src == call->pe && (bool)message->has_payload == for_key &&
            (!for_key || message->dst == wait->peer) &&
            message->handled_ns != message->delivered_ns && message->channel != CHANNEL_RUNTIME)
            add_if_held(&held, message, chronicle->end_ns);
    }
    return held;
}

/* How much of `whole` at least one of the periods covers. */
static uint64_t covered_ns(periods *held, struct period whole)
{
    ARRAY_SORT(*held, compare_first_numbers);
    uint64_t sum_ns = 0;
    for (size_t i = 0; i < held->count; i++) {
        struct period period = held->items[i];
        int64_t from_ns = period.from_ns > whole.from_ns ? period.from_ns : whole.from_ns;
        int64_t to_ns = period.to_ns < whole.to_ns ? period.to_ns : whole.to_ns;
        if (to_ns > from_ns) {
            sum_ns += (uint64_t)(to_ns - from_ns);
            whole.from_ns = to_ns;
        }
    }
    return sum_ns;
}

struct time_split split_call(const struct chronicle *chronicle, const struct call_row *call)
{
    struct time_split split = {0};
    split.total_ns = chronicle_elapsed_ns(chronicle, call->start_ns, call->end_ns);
    uint64_t left_ns = split.total_ns;
    for (const struct wait_row *wait = call->waits; wait; wait = wait->next) {
        uint64_t wait_ns = chronicle_elapsed_ns(chronicle, wait->start_ns, wait->end_ns);
        if (wait->pe != call->pe || wait->thread != call->thread || !wait_ns || wait_ns > left_ns)
            continue;
        periods held = find_held_periods(chronicle, call, wait);
        uint64_t held_ns =
            covered_ns(&held, (struct period){wait->start_ns, wait->start_ns + (int64_t)wait_ns});
        free(held.items);

        split.part_ns[PART_TARGET] += held_ns;
        split.part_ns[part_of(wait)] += wait_ns - held_ns;
        if (part_of(wait) == PART_KEY)
            split.target_for_key_ns += held_ns;
        left_ns -= wait_ns;
    }
    /* Outside its waits a thread spends time only on what its handlers do. */
    split.part_ns[PART_LOCAL] += left_ns;
    return split;
}

void split_describe(const struct time_split *split, struct text *text)
{
    int count = 0, told = 0;
    for (int part = 0; part < PART_COUNT; part++)
        count += split->part_ns[part] != 0;
    for (int part = 0; part < PART_COUNT; part++) {
        if (!split->part_ns[part])
            continue;
        if (told++)
            text_add(text, told == count ? " and " : ", ");
        text_format(text, "%s %s",
                    count == 1 ? "all of it" : format_time(split->part_ns[part]).text,
                    time_part_names[part]);
    }
}
