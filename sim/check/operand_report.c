#include "sim/check/operand_report.h"

#include "model/arithmetic.h"
#include "model/operand.h"
#include "sim/check/race_report.h"
#include "sim/check/words.h"
#include "sim/core/allowance.h"

enum complaint {
    COMPLAINT_UNREADY,
    COMPLAINT_IN_USE,
    COMPLAINT_THREADS,
    COMPLAINT_PENDING
};

/* One change at `site` cures all its races of a kind. But an allowed race stands for no other. */
static bool is_new(struct operand_reporter *reporter, enum complaint complaint, site_t site,
                   site_t other_site)
{
    struct finding finding = {FINDING_RACE, .site = site, .other_site = other_site};
    uint64_t key = mix_bits(site) + complaint;
    if (allowances_cover(world_job(reporter->world), &finding))
        key = mix_bits(key) + other_site;
    struct host *host = world_host(reporter->world, 0);
    if (table_find(&reporter->reported, key))
        return false;
    table_insert(host, &reporter->reported, key, host);
    return true;
}

static void describe(struct text *text, const struct world *world, const struct record *record)
{
    if (!record_is_operand(record)) {
        race_describe(text, world_job(world), record);
        return;
    }
    words_thread(text, record->pe, record->thread);
    text_add(text, "'s collective at ");
    words_site(text, world_job(world), record->site);
}

static void describe_race(struct text *text, struct world *world, const struct record *subject,
                          const struct record *other, const struct place *place)
{
    describe(text, world, subject);
    text_add(text, " races with ");
    describe(text, world, other);
    text_add(text, ", on ");
    words_place(text, world, place);
    text_format(text, " of PE %d\n", place->owner);
}

static void add_finding(struct world *world, const struct record *subject,
                        const struct record *other, struct text *message)
{
    struct origin origin = host_origin(world_host(world, subject->pe));
    if (origin.site != subject->site)
        origin = (struct origin){.site = subject->site, .pe = subject->pe};
    world_add_paired_finding(world, FINDING_RACE, origin, other->site, message);
}

static void advise_quiet(struct text *text, const struct world *world, const struct record *access)
{
    const char *call = access->on_own_context ? "shmem_ctx_quiet" : "shmem_quiet";
    text_format(text, CURE_START " Add `%s` after ",
                world_job(world)->program->native ? call : "quiet");
    words_site(text, world_job(world), access->site);
    text_add(text, access->on_own_context ? ", on its context." CURE_END : "." CURE_END);
}

static const char thread_advice[] =
    CURE(" Nothing orders the two threads: join one first, or put both under a lock.");

static const char *barrier_for(const struct unready *why)
{
    if (!why->by_member)
        return "`shmem_barrier_all`";
    return why->over_set ? "`shmem_barrier_all`, or a `shmem_barrier` with a pSync of its own,"
                         : "`shmem_team_sync`";
}

void operand_report_unready(struct operand_reporter *reporter, const struct record *use,
                            const struct record *access, const struct place *place,
                            const struct unready *why)
{
    struct world *world = reporter->world;
    if (!is_new(reporter, COMPLAINT_UNREADY, use->site, access->site))
        return;
    struct text message = {0};
    describe_race(&message, world, use, access, place);
    if (why->opener == use->pe)
        text_format(&message, "'%s' must be ready when the PE enters the call.", use->type);
    else
        text_format(&message,
                    "'%s' must be ready on every member before any enters the call, since PE %d "
                    "may write to it at once.",
                    use->type, why->opener);
    if (access->context)
        advise_quiet(&message, world, access);
    if (!why->announced && why->opener == access->pe) {
        text_add(&message, thread_advice);
    } else if (!why->announced) {
        text_format(&message, CURE_START " Add a %s before ", barrier_for(why));
        words_site(&message, world_job(world), use->site);
        text_add(&message, "." CURE_END);
    }
    add_finding(world, use, access, &message);
}

void operand_report_in_use(struct operand_reporter *reporter, const struct record *use,
                           const struct record *access, const struct place *place)
{
    struct world *world = reporter->world;
    if (!is_new(reporter, COMPLAINT_IN_USE, access->site, use->site))
        return;
    struct text message = {0};
    describe_race(&message, world, access, use, place);
    text_format(&message, "The collective may use '%s' until PE %d has returned from it.",
                use->type, use->pe);
    text_add(&message,
             access->pe == use->pe
                 ? thread_advice
                 : CURE(" Members return at different times, so put a `shmem_barrier_all`, or a "
                        "barrier of both PEs, between the two."));
    add_finding(world, access, use, &message);
}

void operand_report_threads(struct operand_reporter *reporter, const struct event *event,
                            int other_thread, site_t other_site)
{
    struct world *world = reporter->world;
    /* The finalize of a PE that exits has no line. */
    struct origin origin = event->origin;
    if (!origin.site)
        origin.site = other_site;
    if (!is_new(reporter, COMPLAINT_THREADS, larger(origin.site, other_site),
                smaller(origin.site, other_site)))
        return;
    bool over_set = signature_is_of_set(event->collective.signature);
    struct text message = {0};
    words_thread(&message, event->pe, event->thread);
    text_format(&message, "'s %s at ", event->collective.signature->name);
    words_site(&message, world_job(world), event->origin.site);
    text_add(&message, " races with ");
    words_thread(&message, event->pe, other_thread);
    text_add(&message, "'s collective at ");
    words_site(&message, world_job(world), other_site);
    text_format(&message,
                ", on the same %s\nOnly one thread of a PE at a time may be in such calls." CURE(
                    " Join one thread first, or give each its own %s."),
                over_set ? "active set and pSync" : "team", over_set ? "pSync" : "team");
    world_add_paired_finding(world, FINDING_RACE, origin, other_site, &message);
}

void operand_report_pending(struct operand_reporter *reporter, const struct event *event,
                            const struct record *transfer, const struct place *place)
{
    struct world *world = reporter->world;
    if (!is_new(reporter, COMPLAINT_PENDING, transfer->site, event->origin.site))
        return;
    struct text message = {0};
    words_thread(&message, event->pe, event->thread);
    text_add(&message, "'s free or realloc at ");
    words_site(&message, world_job(world), event->origin.site);
    text_add(&message, " races with ");
    describe(&message, world, transfer);
    text_add(&message, ", on ");
    words_place(&message, world, place);
    text_format(&message, " of PE %d\nIts barrier completes only the default context.",
                place->owner);
    advise_quiet(&message, world, transfer);
    world_add_paired_finding(world, FINDING_RACE, event->origin, transfer->site, &message);
}
