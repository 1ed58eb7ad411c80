#include "sim/explore/schedule.h"

#include <stdlib.h>

void schedule_add(struct schedule *schedule, struct choice choice, struct action *const *options,
                  size_t count)
{
    const struct action *natural = options[choice_natural(options, count)];
    bool taken = choice.move == MOVE_TAKE;
    bool early = choice.action->kind == ACTION_TIMER && !choice.action->cancelled &&
                 natural->kind < ACTION_TIMER;
    *ARRAY_PUSH(schedule->picks) =
        (struct pick){choice.action->name, choice.move, taken && choice.action == natural,
                      move_is_fault(choice.move) || early};
}

bool schedule_is_cycle(const struct schedule *schedule)
{
    size_t count = schedule->picks.count;
    return count > 0 && schedule->picks.items[count - 1].move == MOVE_MARK;
}

void schedule_copy(struct schedule *to, const struct schedule *from)
{
    to->picks.count = 0;
    to->new_rules = from->new_rules;
    to->past_races = from->past_races;
    for (size_t i = 0; i < from->picks.count; i++)
        *ARRAY_PUSH(to->picks) = from->picks.items[i];
}

void schedule_free(struct schedule *schedule)
{
    free(schedule->picks.items);
    *schedule = (struct schedule){0};
}

void token_name(uint64_t name, char letters[TOKEN_NAME_LENGTH])
{
    for (int i = 0; i < TOKEN_NAME_LENGTH; i++, name /= 36)
        letters[i] = "0123456789abcdefghijklmnopqrstuvwxyz"[name % 36];
}

char *schedule_token(const struct schedule *schedule)
{
    struct text token = {0};
    text_add(&token, TOKEN_PREFIX);
    if (schedule->new_rules)
        text_add(&token, schedule->past_races ? TOKEN_PAST_RACES : TOKEN_NEW_RULES);
    size_t natural_count = 0;
    FOR_EACH (const struct pick, pick, schedule->picks) {
        if (pick->natural) {
            natural_count++;
            continue;
        }
        char letters[TOKEN_NAME_LENGTH];
        token_name(pick->name, letters);
        text_format(&token, "-%zu%c%.*s", natural_count, TOKEN_MOVES[pick->move], TOKEN_NAME_LENGTH,
                    letters);
        natural_count = 0;
    }
    return token.bytes;
}
