/* Words for what transports do by themselves, for injected faults and for findings. */
#include "viz/narration/teller.h"

#include <inttypes.h>
#include <string.h>

/* Below, %p is the PE, %q its peer, %n the amount, %s that as a size, and %m the message. */
struct template
{
    const char *kind, *words;
};

static const struct template mark_templates[] = {
    {"local_copy", "%p copies the %s itself, straight through %q's memory. No message is needed."},
    {"fastbox_setup", "%p has sent %q enough messages to earn a fast box: a ring of %s that only "
                      "these two use."},
    {"fastbox_wrap", "%p's fast box to %q wraps round, skipping %s at its end."},
    {"pending", "%p's fast box to %q is full, so the send joins the pending list (%n waiting)."},
    {"list_grown", "%p has no free fragment of %s, so it carves more from its pool."},
    {"outstanding", "%p now has %n of its outstanding-operation slots in use."},
    {"nested", "Sending runs progress, so %p's handler is entered again: it is now %n deep."},
    {"truncated", "The message is too long for %p's posted receive: %n bytes are cut off."},
    {"unreadable", "%p cannot make sense of the %n bytes from %q."},
    {0},
};

static const struct template fault_templates[] = {
    {"drop", "The network drops %m. It will never arrive, and nobody is told."},
    {"duplicate", "The network duplicates %m, so it will arrive twice."},
    {"corrupt", "The network corrupts a byte of %m."},
    {"delay", "The network delays %m."},
    {"refuse", "%p is made to refuse this request."},
    {"crash", "%p crashes. From now on it answers nothing, and nobody is told."},
    {"attach", "%p's attempt to attach a peer's memory is made to fail."},
    {"register", "%p's attempt to register a segment is made to fail."},
    {"timeout", "%p's time-out fires early, as if the answer were very slow."},
    {0},
};

struct blanks {
    int64_t pe, peer, amount;
    const struct message_row *message;
};

static void say_blank(struct teller *teller, char letter, const struct blanks *blanks)
{
    if (letter == 'p' || letter == 'q') {
        say(teller, "PE %" PRId64, letter == 'p' ? blanks->pe : blanks->peer);
    } else if (letter == 'n') {
        say(teller, "%" PRId64, blanks->amount);
    } else if (letter == 's') {
        say(teller, "%s", format_size((uint64_t)blanks->amount).text);
    } else if (blanks->message) {
        say(teller, "the ");
        say_message(teller, blanks->message);
        say(teller, " from PE %" PRId64 " to PE %" PRId64, blanks->message->src,
            blanks->message->dst);
    } else {
        say(teller, "a message of start-up or shut-down");
    }
}

static void say_template(struct teller *teller, const struct template *templates, const char *kind,
                         const struct blanks *blanks)
{
    while (templates->kind && strcmp(templates->kind, kind) != 0)
        templates++;
    if (!templates->kind) {
        say(teller, "PE %" PRId64 ": %s.", blanks->pe, kind);
        return;
    }
    for (const char *letter = templates->words; *letter; letter++) {
        if (*letter == '%')
            say_blank(teller, *++letter, blanks);
        else
            text_add_bytes(&teller->text, letter, 1);
    }
}

void tell_mark(struct teller *teller, const struct mark_row *mark)
{
    const struct call_row *call = chronicle_call(teller->chronicle, mark->op);
    if (strcmp(mark->kind, "local_copy") == 0) {
        if (mark->peer == mark->pe)
            return;
        if (call && call->remote_address >= 0) {
            say_translation(teller, call);
            say(teller, " ");
        }
    }
    say_template(teller, mark_templates, mark->kind,
                 &(struct blanks){mark->pe, mark->peer, mark->amount, NULL});
}

void tell_fault(struct teller *teller, const struct fault_row *fault)
{
    const struct message_row *message = chronicle_message(teller->chronicle, fault->message);
    if (fault->line > 0)
        say(teller, "Fault (line %" PRId64 "): ", fault->line);
    else
        say(teller, "Fault: ");
    say_template(teller, fault_templates, fault->kind,
                 &(struct blanks){.pe = fault->pe, .message = message});
    if (message && message->delivered_ns >= 0 && strcmp(fault->kind, "delay") == 0)
        say(teller, " It will take %s.",
            format_time(
                chronicle_elapsed_ns(teller->chronicle, message->sent_ns, message->delivered_ns))
                .text);
}

void tell_finding(struct teller *teller, const struct finding_row *finding)
{
    say(teller, "Finding: %s", finding->kind);
    if (finding->pe >= 0)
        say(teller, " on PE %" PRId64, finding->pe);
    if (finding->line > 0)
        say(teller, ", line %" PRId64, finding->line);
    say(teller, ".\n%s", finding->message);
}
