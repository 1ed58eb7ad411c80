/* Words for library calls, and for the waits inside and between them. */
#include "viz/narration/split.h"
#include "viz/narration/teller.h"

#include <inttypes.h>
#include <string.h>

static const char *const purposes[CALL_KIND_COUNT + 1] = {
    [CALL_FENCE] = "Its later puts and atomics will land after its earlier ones, target by target.",
    [CALL_QUIET] = "It returns once everything that it has started is complete.",
    [CALL_BARRIER] = "It completes its puts, and waits for the other PEs.",
    [CALL_SYNC] = "It waits for the other PEs, but completes none of its puts.",
    [CALL_MALLOC] = "Every PE must ask for the same size, so that offsets stay equal.",
    [CALL_SCAN] = "It sums over the members before it, and need not wait for those after it.",
    [CALL_SESSION] = "A session is only a hint: it orders and completes nothing.",
};

/* Routines that do less, or other, than their kind suggests; by a part of their names. */
static const struct {
    const char *part, *purpose;
} exceptions[] = {
    {"_pe_quiet", "It waits only for its transfers to and from the PEs that it names."},
    {"shmem_finalize", "An earlier shmem_init is still open, so this is only a barrier."},
};

/* Each kind is explained once. */
static void say_purpose(struct teller *teller, const struct call_row *call)
{
    for (size_t i = 0; i < sizeof exceptions / sizeof *exceptions; i++) {
        if (strstr(call->detail, exceptions[i].part)) {
            say(teller, " %s", exceptions[i].purpose);
            return;
        }
    }
    if (purposes[call->kind] && !teller->purpose_told[call->kind])
        say(teller, " %s", purposes[call->kind]);
    teller->purpose_told[call->kind] = true;
}

void tell_call_begin(struct teller *teller, const struct call_row *call)
{
    if (call->kind == CALL_INIT) {
        if (!is_folded(teller, call))
            say(teller, "PE %" PRId64 " starts up.", call->pe);
        return;
    }
    say_who(teller, call->pe, call->thread);
    if (call->kind == CALL_FINALIZE) {
        say(teller, " has finished its program, and waits in finalize for the others.");
        return;
    }
    say(teller, " calls ");
    say_call(teller, call);
    say(teller, " (");
    if (string_starts_with(call->detail, "shmem"))
        say(teller, "%s, ", call->detail);
    if (call->line > 0)
        say(teller, "line %" PRId64 ", ", call->line);
    say(teller, "op %" PRId64 ").", call->id);
    say_look_up(teller, call);
    say_purpose(teller, call);
}

static bool has_fetched(const struct call_row *call)
{
    if (call->kind != CALL_ATOMIC)
        return call->has_value && call->bytes <= 8 &&
               KIND_AMONG(call->kind, CALL_GET, CALL_ACCESSIBLE, CALL_WAIT);
    for (const struct wait_row *wait = call->waits; wait; wait = wait->next)
        if (wait->reason == WAIT_REPLY)
            return call->has_value;
    /* One on the PE's own or a shared memory waits for no reply. The value of others is their
     * operand. */
    const char *name = call->detail;
    return call->has_value && !strstr(name, "nbi") &&
           (strstr(name, "fetch") || strstr(name, "swap") || strstr(name, "_fadd") ||
            strstr(name, "_finc"));
}

/* Whether some of the call's data had not reached its destination when the call returned. */
static bool leaves_work_undone(const struct call_row *call)
{
    for (const struct message_row *message = call->messages; message; message = message->next)
        if (message_kind_is_request(message->kind) &&
            (message->handled_seq < 0 || message->handled_seq > call->end_seq))
            return true;
    return false;
}

void tell_call_end(struct teller *teller, const struct call_row *call)
{
    if (is_folded(teller, call))
        return;
    struct time_split split = split_call(teller->chronicle, call);
    bool fetched = has_fetched(call), undone = leaves_work_undone(call);
    if (!split.total_ns && !fetched && !undone && !call->waits)
        return;

    say_who(teller, call->pe, call->thread);
    say(teller, "'s ");
    say_call(teller, call);
    say(teller, " returns");
    if (fetched) {
        say(teller, " ");
        name_value(&teller->text, teller->chronicle->trace, call->id, call->value, call->bytes);
    }
    if (split.total_ns) {
        say(teller, " after %s: ", format_time(split.total_ns).text);
        split_describe(&split, &teller->text);
    } else {
        say(teller, " at once");
    }
    say(teller, ".");

    if (undone && call->kind == CALL_GET_NBI)
        say(teller, " The data is not there yet: a quiet will wait for it.");
    else if (undone && KIND_AMONG(call->kind, CALL_LOCK, CALL_UNLOCK))
        say(teller, " Its write to the lock itself is still on its way.");
    else if (undone)
        say(teller, " The data has not landed yet.");
    if (KIND_AMONG(call->kind, CALL_WAIT, CALL_SYNC, CALL_LOCK))
        say_write_under_way(teller, call);
}

/* Other waits are told by the call that they belong to. */
static const char *const stalls[WAIT_REASON_COUNT + 1] = {
    [WAIT_REVOKE] =
        "waits until every holder of its key has given it up. It runs progress meanwhile",
    [WAIT_FRAGMENT] = "stalls: no fragment is free. It runs progress until one comes back",
    [WAIT_SLOT] =
        ("stalls: every slot for an outstanding operation is taken. It runs progress until one "
         "is free"),
    [WAIT_MUTEX] = "waits for a mutex that is held",
    [WAIT_JOIN] = "waits for its threads to end",
    [WAIT_TEAM] = "waits for the threads or tasks of its OpenMP team",
    [WAIT_POLL] = "polls: it reads the same memory again and again, until that changes",
    [WAIT_COST] = "sets up a key",
};

void tell_wait(struct teller *teller, const struct wait_row *wait)
{
    struct phrase length =
        format_time(chronicle_elapsed_ns(teller->chronicle, wait->start_ns, wait->end_ns));
    if (wait->reason == WAIT_COMPUTE) {
        say_who(teller, wait->pe, wait->thread);
        say(teller, wait->end_ns < 0 ? " computes for the rest of the run" : " computes for %s",
            length.text);
        say(teller, teller->async_progress ? ". Its asynchronous progress still answers messages."
                                           : ", outside the library, where it runs no progress.");
    } else if (stalls[wait->reason]) {
        say_who(teller, wait->pe, wait->thread);
        say(teller, " %s", stalls[wait->reason]);
        if (wait->end_ns > wait->start_ns)
            say(teller, ", which takes %s", length.text);
        say(teller, ".");
    }
}
