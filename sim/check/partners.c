/*
 * Teams and active sets with the same members are still different groups, whose calls never meet.
 * So a PE with one thread must make its calls in those groups in the same order as the others.
 */
#include "model/operand.h"
#include "sim/check/check.h"
#include "sim/check/words.h"

/* The n-th call over some PEs, as the first of them with one thread made it. */
struct partner {
    const char *name; /* NULL until then */
    uint64_t group_id;
    struct origin origin;
    bool over_set;
    struct place sync;
};

struct round {
    struct partner first;
    int member_count;
};

struct partners {
    struct world *world;
    struct host *host;   /* for memory */
    struct table counts; /* by members and PE */
    struct table rounds; /* by members and count */
};

static bool has_one_thread(const struct world *world, int pe)
{
    int count = 0;
    for (const struct thread *thread = pe_view(world, pe).threads; thread && count < 2;
         thread = thread_next(thread))
        count += thread_activity(thread)->state != TASK_DONE;
    return count == 1;
}

static struct partner partner_of(const struct event *event)
{
    const struct signature *signature = event->collective.signature;
    struct partner partner = {signature->name, event->collective.group->id, event->origin,
                              .over_set = signature_is_of_set(signature)};
    if (partner.over_set)
        partner.sync = signature->operands[OPERAND_SYNC].place;
    return partner;
}

static void describe(struct text *text, const struct world *world, const struct partner *partner,
                     const char *team)
{
    if (partner->over_set)
        team = "an active set";
    else if (partner->group_id == WORLD_GROUP_ID)
        team = "the world team";
    text_format(text, "PE %d calls %s on %s", partner->origin.pe, partner->name, team);
    if (partner->origin.site) {
        text_add(text, " at ");
        words_site(text, world_job(world), partner->origin.site);
    }
}

static _Noreturn void fail(struct world *world, const struct partner *first,
                           const struct partner *later)
{
    struct text message = {0};
    if (first->over_set && later->over_set) {
        describe_other_array(&message, world, OPERAND_SYNC, &later->sync, &first->sync,
                             first->origin.site);
    } else {
        describe(&message, world, later, "a team");
        text_add(&message, ", but ");
        describe(&message, world, first, later->over_set ? "a team" : "another team");
        text_add(&message,
                 "\nThe members are the same, but such calls never meet, and wait for ever." CURE(
                     " Make the same call on every member."));
    }
    world_add_finding(world, FINDING_COLLECTIVE_MISMATCH,
                      later->origin.site ? later->origin : first->origin, &message);
    world_stop(world, RUN_FAILED);
}

static void hear(void *context, const struct event *event)
{
    struct partners *partners = context;
    const struct group *group = event->collective.group;
    uint64_t members = members_key(group);
    uint64_t *count = table_obtain(partners->host, &partners->counts, members + (uint64_t)event->pe,
                                   sizeof *count);
    uint64_t key = members + ++*count;
    struct round *round = table_obtain(partners->host, &partners->rounds, key, sizeof *round);
    if (has_one_thread(partners->world, event->pe)) {
        struct partner partner = partner_of(event);
        if (!round->first.name)
            round->first = partner;
        if (round->first.group_id != partner.group_id)
            fail(partners->world, &round->first, &partner);
    }
    if (++round->member_count == group->size)
        host_free(partners->host, table_remove(&partners->rounds, key), sizeof *round);
}

void partners_check_start(struct world *world)
{
    struct partners *partners = host_alloc(world_host(world, 0), sizeof *partners);
    *partners = (struct partners){.world = world, .host = world_host(world, 0)};
    world_listen(world, (struct listener){hear, partners, EVENT_BIT(EVENT_COLLECTIVE_ENTER)});
}
