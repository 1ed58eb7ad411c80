#include "sim/explore/replay.h"

#include "sim/core/view.h"
#include "sim/explore/schedule.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_DIGITS = 12
};

struct departure {
    uint64_t natural_before;
    enum move move;
    char name[TOKEN_NAME_LENGTH];
};

struct replay {
    struct chooser chooser;
    ARRAY(struct departure) departures;
    size_t next;
};

#define DOES_NOT_FIT                                                                           \
    "the replay token does not fit: its part %zu names a step that this run does not have. A " \
    "token "                                                                                   \
    "needs the same file and settings that it was made with."

static struct choice replay_choose(struct chooser *chooser, struct world *world,
                                   struct action **options, size_t count)
{
    struct replay *replay = (struct replay *)chooser;
    struct departure *departure =
        replay->next < replay->departures.count ? &replay->departures.items[replay->next] : NULL;
    if (!departure || departure->natural_before-- > 0)
        return (struct choice){options[choice_natural(options, count)], MOVE_TAKE};

    replay->next++;
    for (size_t i = 0; i < count; i++) {
        char name[TOKEN_NAME_LENGTH];
        token_name(options[i]->name, name);
        if (memcmp(name, departure->name, sizeof name) == 0 &&
            action_allows(options[i], departure->move))
            return (struct choice){options[i], departure->move};
    }
    world_abort(world, STATUS_BAD_INPUT, DOES_NOT_FIT, replay->next);
}

static void replay_finish(struct chooser *chooser, struct problem *problem)
{
    const struct replay *replay = (struct replay *)chooser;
    if (replay->next < replay->departures.count)
        problem_set(problem, STATUS_BAD_INPUT, DOES_NOT_FIT, replay->next + 1);
}

/* Returns what follows the departure, or NULL if there is none here. */
static const char *read_departure(const char *text, struct departure *departure)
{
    if (*text++ != '-')
        return NULL;
    size_t digits = strspn(text, "0123456789");
    static const char moves[] = TOKEN_MOVES;
    const char *move = text[digits] ? strchr(moves, text[digits]) : NULL;
    if (digits == 0 || digits > MOST_DIGITS || !move)
        return NULL;
    const char *name = text + digits + 1;
    if (strspn(name, "0123456789abcdefghijklmnopqrstuvwxyz") != TOKEN_NAME_LENGTH)
        return NULL;
    departure->natural_before = strtoull(text, NULL, 10);
    departure->move = (enum move)(move - moves);
    memcpy(departure->name, name, TOKEN_NAME_LENGTH);
    return name + TOKEN_NAME_LENGTH;
}

struct chooser *replay_open(const char *token, struct problem *problem)
{
    struct replay *replay = alloc_zeroed(1, sizeof *replay);
    replay->chooser = (struct chooser){.choose = replay_choose, .finish = replay_finish};
    const char *rest = string_after(token, TOKEN_PREFIX TOKEN_PAST_RACES);
    replay->chooser.past_races = rest != NULL;
    if (!rest)
        rest = string_after(token, TOKEN_PREFIX TOKEN_NEW_RULES);
    replay->chooser.old_rules = !rest;
    if (!rest)
        rest = string_after(token, TOKEN_PREFIX);
    while (rest && *rest)
        rest = read_departure(rest, ARRAY_PUSH(replay->departures));
    if (rest)
        return &replay->chooser;
    replay_close(&replay->chooser);
    problem_set(problem, STATUS_BAD_INPUT,
                "'%.80s' is not a replay token; `pgasim explore` and `pgasim step` print them, "
                "such as " TOKEN_PREFIX "-3t0k9z",
                token);
    return NULL;
}

void replay_close(struct chooser *chooser)
{
    free(((struct replay *)chooser)->departures.items);
    free(chooser);
}
