/* Words for the run as a whole: its start-up and its end. */
#include "viz/narration/teller.h"

#include "traces/imported.h"

#include <inttypes.h>

void tell_start_up(struct teller *teller)
{
    struct trace *trace = teller->chronicle->trace;
    int64_t end_ns = 0;
    FOR_EACH (const struct call_row, call, teller->chronicle->calls)
        if (call->kind == CALL_INIT && call->end_ns > end_ns)
            end_ns = call->end_ns;
    trace_set_window(trace, (struct window){0, end_ns});
    int64_t unpacked =
        TRACE_INTEGER(trace, "SELECT count(*) FROM window_keys WHERE event = 'unpack' AND op IN"
                             " (SELECT id FROM window_ops WHERE kind = 'init')");
    int64_t messages = TRACE_INTEGER(trace, "SELECT count(*) FROM window_messages"
                                            " WHERE kind = 'modex'");

    say(teller,
        "Start-up: each PE registers its segments, which gives it the keys to its own memory.");
    if (unpacked > 0)
        say(teller,
            " An allgather of %" PRId64 " messages hands them round, and %" PRId64
            " keys are unpacked: every PE can reach every other.",
            messages, unpacked);
    else if (teller->selection->pe_count > 1)
        say(teller, " None is handed out, so no PE has a key to another yet.");
    say(teller, " The last PE is ready at %s.", format_time((uint64_t)end_ns).text);
}

void tell_end(struct teller *teller)
{
    bool finalized = false, open = false;
    FOR_EACH (const struct call_row, call, teller->chronicle->calls) {
        finalized = finalized || call->kind == CALL_FINALIZE;
        open = open || call->end_ns < 0;
    }
    if (trace_is_imported(teller->chronicle->trace))
        say(teller, "The log ends here.");
    else if (run_was_interrupted(teller->chronicle->trace))
        say(teller, "The run was interrupted here, so the story has no end.");
    else if (finalized && !open)
        say(teller, "Shut-down: the PEs have met at a barrier, withdrawn their keys and emptied "
                    "their caches. The run is over.");
    else
        say(teller, "The run ends here, without a complete shut-down.");
}
