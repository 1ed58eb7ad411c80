/* Words for writes to memory: those that land, and those whose lateness makes a value stale. */
#include "viz/narration/teller.h"

#include <inttypes.h>
#include <string.h>

/* How far back to look for a write that is still on its way. */
enum {
    LOOK_BACK_MESSAGES = 2048
};

static struct memory_range range_of(const struct store_row *store)
{
    return (struct memory_range){store->segment, store->offset, store->bytes, store->time_ns};
}

static void say_range(struct teller *teller, const struct store_row *store)
{
    struct trace *trace = teller->chronicle->trace;
    if (name_memory(&teller->text, trace, range_of(store)))
        return;
    bool private =
        TRACE_INTEGER(trace, "SELECT ? >= user_bytes FROM segments WHERE pe = ? AND segment = ?",
                      store->offset, store->pe, store->segment) == 1;
    say(teller, "%s at offset 0x%" PRIx64 " of segment %" PRId64,
        private ? "the runtime's own word" : "memory", (uint64_t)store->offset, store->segment);
}

static void say_contents(struct teller *teller, const struct store_row *store)
{
    if (store->bytes <= 8)
        name_stored_value(&teller->text, teller->chronicle->trace, store->op, store->value,
                          range_of(store));
    else
        say(teller, "%s", format_size((uint64_t)store->bytes).text);
}

void tell_store(struct teller *teller, const struct store_row *store)
{
    if (store->op <= 0) {
        say(teller, "PE %" PRId64 " stores ", store->pe);
        say_contents(teller, store);
        say(teller, " in its own ");
        say_range(teller, store);
    } else {
        say(teller, "On PE %" PRId64 ", ", store->pe);
        say_range(teller, store);
        say(teller, store->bytes <= 8 ? " is now " : " receives ");
        say_contents(teller, store);
    }
    say(teller, ".");
}

/* The call behind a message, if that changes memory and had not landed at an event. */
static const struct call_row *pending_write(const struct chronicle *chronicle,
                                            const struct message_row *message, int64_t seq)
{
    if ((message->handled_seq >= 0 && message->handled_seq <= seq) ||
        !KIND_AMONG(message->kind, MESSAGE_PUT, MESSAGE_ATOMIC))
        return NULL;
    const struct call_row *call = chronicle_call(chronicle, message->op);
    /* A call that is still waiting for its answer has promised nothing yet. */
    bool returned = call && call->end_seq >= 0 && call->end_seq < seq;
    return returned && *call->symbol && !KIND_AMONG(call->kind, CALL_LOCK, CALL_UNLOCK) ? call
                                                                                        : NULL;
}

static bool overlap(const struct call_row *one, const struct call_row *other)
{
    if (one->remote_address < 0 || other->remote_address < 0 || call_is_strided(one->detail) ||
        call_is_strided(other->detail))
        return false;
    return one->remote_address <= other->remote_address
               ? other->remote_address - one->remote_address < one->bytes
               : one->remote_address - other->remote_address < other->bytes;
}

static void say_write(struct teller *teller, const struct call_row *write)
{
    say(teller, "PE %" PRId64 "'s ", write->pe);
    say_call(teller, write);
    if (write->line > 0)
        say(teller, " (line %" PRId64 ")", write->line);
}

static size_t look_back_from(size_t end)
{
    return end > LOOK_BACK_MESSAGES ? end - LOOK_BACK_MESSAGES : 0;
}

void say_overtaken_write(struct teller *teller, const struct message_row *message)
{
    const struct chronicle *chronicle = teller->chronicle;
    const struct call_row *call = chronicle_call(chronicle, message->op);
    bool reads = message->kind == MESSAGE_GET;
    size_t end = chronicle_messages_before(chronicle, reads ? message->handled_seq : message->seq);
    for (size_t i = look_back_from(end); call && i < end; i++) {
        const struct message_row *earlier = &chronicle->messages.items[i];
        if (earlier->dst != message->dst || earlier->op == message->op ||
            (!reads && earlier->src != message->src))
            continue;
        const struct call_row *write = pending_write(chronicle, earlier, message->handled_seq);
        if (!write || (reads && !overlap(call, write)))
            continue;
        say(teller, reads ? " It reads a stale value: " : " It has overtaken ");
        say_write(teller, write);
        say(teller, reads ? " has returned, but has not landed yet."
                          : ", which was sent first and is still on its way.");
        return;
    }
}

void say_write_under_way(struct teller *teller, const struct call_row *call)
{
    const struct chronicle *chronicle = teller->chronicle;
    size_t end = chronicle_messages_before(chronicle, call->end_seq);
    for (size_t i = look_back_from(end); i < end; i++) {
        const struct message_row *message = &chronicle->messages.items[i];
        const struct call_row *write =
            message->dst == call->pe ? pending_write(chronicle, message, call->end_seq) : NULL;
        if (!write || strcmp(write->symbol, call->symbol) == 0)
            continue;
        say(teller, " But ");
        say_write(teller, write);
        say(teller, " has not landed: a load of that memory now gives a stale value.");
        return;
    }
}
