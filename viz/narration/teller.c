#include "viz/narration/teller.h"

#include <ctype.h>
#include <inttypes.h>

void say(struct teller *teller, const char *format, ...)
{
    WITH_ARGUMENTS(format, text_vformat(&teller->text, format, arguments));
}

void say_who(struct teller *teller, int64_t pe, int64_t thread)
{
    say(teller, "PE %" PRId64, pe);
    if (thread > 0)
        say(teller, "'s thread %" PRId64, thread);
}

void say_call(struct teller *teller, const struct call_row *call)
{
    name_call(&teller->text, teller->chronicle->trace, call->id);
}

void say_segment(struct teller *teller, int64_t owner, int64_t segment)
{
    say(teller, "PE %" PRId64 "'s ", owner);
    size_t start = teller->text.length;
    name_segment(&teller->text, teller->chronicle->trace, owner, segment);
    if (word_among(teller->text.bytes + start, "static device"))
        say(teller, " segment");
}

void say_message(struct teller *teller, const struct message_row *message)
{
    if (message->has_payload) {
        for (const char *letter = message->kind_word; *letter; letter++)
            say(teller, "%c", toupper((unsigned char)*letter));
    } else if (message->kind == MESSAGE_ACK) {
        say(teller, "acknowledgement");
    } else if (KIND_AMONG(message->kind, MESSAGE_GET_REPLY, MESSAGE_ATOMIC_REPLY)) {
        say(teller, "reply");
    } else {
        say(teller, message_kind_is_request(message->kind) ? "%s" : "%s message",
            message->kind_word);
    }
}

bool is_folded(const struct teller *teller, const struct call_row *call)
{
    return (teller->selection->folds_start && call->kind == CALL_INIT) ||
           (teller->selection->folds_end && call->kind == CALL_FINALIZE);
}

struct pe_activity *activity_of(struct teller *teller, int64_t pe)
{
    int count = teller->selection->pe_count;
    return &teller->activities[pe >= 0 && pe < count ? pe : count];
}
