#include "viz/looks.h"

#include "model/arithmetic.h"

#include <string.h>

const struct appearance appearances[LOOK_COUNT] = {
    [LOOK_KEY_MESSAGE] = {"key exchange", ORANGE, .pen = {ORANGE, 2.2, "dashed", "normal"},
                          .brief = "key"},
    [LOOK_PUT] = {"put", BLUE, .pen = {BLUE, 2.2, NULL, "normal"}, .brief = "put"},
    [LOOK_ACK] = {"acknowledgement", BLUE, .pen = {BLUE, 1, NULL, "vee"}, .brief = "ack"},
    [LOOK_GET] = {"get", GREEN, .pen = {GREEN, 2.2, NULL, "empty"}, .brief = "get"},
    [LOOK_ATOMIC] = {"atomic", PURPLE, .pen = {PURPLE, 2.2, NULL, "diamond"}, .brief = "atomic"},
    [LOOK_COLLECTIVE] = {"barrier or collective", GREY, .pen = {GREY, 1.3, "dotted", "vee"},
                         .brief = "collective"},
    [LOOK_LOCAL_COPY] = {"copy in shared memory", INK, .pen = {INK, 3, NULL, "normal"},
                         .brief = "direct copy"},
    [LOOK_UNHANDLED] = {"arrived, not yet handled", RED, .pen = {RED, 2.5, "dashed", NULL}},

    [LOOK_CALL] = {"library call", INK, .paint = {.fill = WHITE, .border = GREY}},
    [LOOK_KEY_WAIT] = {"waits for a key", ORANGE, .paint = {.fill = PALE_ORANGE, .border = ORANGE}},
    [LOOK_REPLY_WAIT] = {"waits for a transfer", GREEN,
                         .paint = {.fill = PALE_GREEN, .border = GREEN}},
    [LOOK_PEER_WAIT] = {"waits for another PE", GREY, .paint = {.fill = MIST, .border = GREY}},
    [LOOK_THREAD_WAIT] = {"waits for a thread", BLUE, .paint = {.fill = PALE_BLUE, .border = BLUE}},
    [LOOK_STALL] = {"stalled", PURPLE, .paint = {.fill = PALE_PURPLE, .border = PURPLE}},
    [LOOK_COST] = {"works on a key", ORANGE, .paint = {.fill = ORANGE, .border = ORANGE}},
    [LOOK_COMPUTE] = {"computes", INK, .paint = {.fill = GREY, .border = INK}},

    [LOOK_KEY] = {"key event", ORANGE, .paint = {ORANGE, WHITE, .shape = "diamond"}},
    [LOOK_STORE] = {"memory changes", BLUE, .paint = {BLUE, WHITE, .shape = "circle"}},
    [LOOK_FAULT] = {"injected fault", RED, .paint = {RED, WHITE, .shape = "triangle"}},
    [LOOK_FINDING] = {"finding", RED, .paint = {RED, WHITE, .shape = "octagon"}},
    [LOOK_OUTPUT] = {.ink = INK},
    [LOOK_ASIDE] = {.ink = GREY},
};

enum look look_of_message(const char *kind)
{
    static const struct {
        const char *prefix;
        enum look look;
    } families[] = {{"rkey", LOOK_KEY_MESSAGE}, {"modex", LOOK_KEY_MESSAGE},
                    {"put", LOOK_PUT},          {"ack", LOOK_ACK},
                    {"get", LOOK_GET},          {"atomic", LOOK_ATOMIC},
                    {"local", LOOK_LOCAL_COPY}};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (string_starts_with(kind, families[i].prefix))
            return families[i].look;
    return LOOK_COLLECTIVE;
}

static const struct wait_wording {
    const char *reason;
    enum look look;
    const char *alone;
    const char *before_peer, *after_peer; /* NULL if the peer adds nothing */
} wait_wordings[] = {
    {"key", LOOK_KEY_WAIT, "waits for a key", "waits for ", "'s key"},
    {"reply", LOOK_REPLY_WAIT, "waits for the reply", "waits for ", "'s reply"},
    {"quiet", LOOK_REPLY_WAIT, "waits for completion", NULL, NULL},
    {"collective", LOOK_PEER_WAIT, "waits for the others", "waits for ", ""},
    {"value", LOOK_PEER_WAIT, "waits for the value", NULL, NULL},
    {"lock", LOOK_PEER_WAIT, "waits for the lock", "queues behind ", ""},
    {"poll", LOOK_PEER_WAIT, "polls", NULL, NULL},
    {"fragment", LOOK_STALL, "stalls: no free fragment", NULL, NULL},
    {"slot", LOOK_STALL, "stalls: no free slot", NULL, NULL},
    {"mutex", LOOK_THREAD_WAIT, "waits for a mutex", NULL, NULL},
    {"join", LOOK_THREAD_WAIT, "waits for its threads", NULL, NULL},
    {"cost", LOOK_COST, "works on a key", NULL, NULL},
    {"compute", LOOK_COMPUTE, "computes", NULL, NULL},
    {NULL, LOOK_PEER_WAIT, "waits", "waits for ", ""},
};

static const struct wait_wording *wording_of(const char *reason)
{
    const struct wait_wording *wording = wait_wordings;
    while (wording->reason && strcmp(wording->reason, reason) != 0)
        wording++;
    return wording;
}

enum look look_of_wait(const char *reason)
{
    return wording_of(reason)->look;
}

void describe_wait(struct text *text, const char *reason, int peer)
{
    const struct wait_wording *wording = wording_of(reason);
    if (peer >= 0 && wording->before_peer)
        text_format(text, "%sPE %d%s", wording->before_peer, peer, wording->after_peer);
    else
        text_add(text, wording->alone);
}
