/*
 * The rules for a collective's arrays that need no order of events: each is large enough, a pSync
 * is initialized, none overlaps another, and all members pass the same ones. pgasim's own
 * collectives work even so, and the job goes on.
 */
#include "model/arithmetic.h"
#include "model/operand.h"
#include "sim/check/check.h"
#include "sim/check/words.h"

#include <inttypes.h>
#include <string.h>

enum array_rule {
    RULE_SIZE,
    RULE_CONTENTS,
    RULE_APART,
    RULE_SAME
};

/* The first member to pass an array sets the standard. */
struct standards {
    struct {
        bool is_set;
        struct place place;
        site_t site;
    } roles[OPERAND_COUNT];
    int member_count;
};

struct arrays {
    struct world *world;
    struct host *host; /* for memory */
    struct table calls, reported;
};

/* Begins a message, unless the line has had one for this rule and array. */
static bool begin(struct arrays *arrays, struct text *message, const struct event *event,
                  enum array_rule rule, int role)
{
    uint64_t key = mix_bits(event->origin.site) + (uint64_t)(rule * OPERAND_COUNT + role);
    if (table_find(&arrays->reported, key))
        return false;
    table_insert(arrays->host, &arrays->reported, key, arrays);
    const struct thread *thread = world_running_thread(arrays->world);
    text_format(message, "%s: ", thread_activity(thread)->call_detail);
    return true;
}

static void check_size(struct arrays *arrays, const struct event *event, int role)
{
    const struct operand *operand = &event->collective.signature->operands[role];
    struct text message = {0};
    if (operand->missing_bytes == 0 || !begin(arrays, &message, event, RULE_SIZE, role))
        return;
    text_format(
        &message, "'%s' has room for %" PRIu64 " bytes, but needs %" PRIu64 "\n%s",
        operand_names[role], operand->piece_bytes, operand->piece_bytes + operand->missing_bytes,
        role == OPERAND_SYNC
            ? CURE("Give it SHMEM_SYNC_SIZE elements.")
            : CURE(
                  "Give it nreduce / 2 + 1 elements, and at least SHMEM_REDUCE_MIN_WRKDATA_SIZE."));
    world_add_finding(arrays->world, FINDING_BAD_ARGUMENT, event->origin, &message);
}

static void check_contents(struct arrays *arrays, const struct event *event)
{
    const struct operand *sync = &event->collective.signature->operands[OPERAND_SYNC];
    for (uint64_t i = 0; i < sync->piece_bytes / sizeof(int64_t); i++) {
        int64_t value =
            (int64_t)word_load(sync->place.bytes + i * sizeof(int64_t), sizeof(int64_t));
        struct text message = {0};
        if (value == SYNC_VALUE || !begin(arrays, &message, event, RULE_CONTENTS, OPERAND_SYNC))
            continue;
        text_format(
            &message,
            "element %" PRIu64 " of 'pSync' is not SHMEM_SYNC_VALUE on PE %d" CURE(
                "\nSet every element to that on every member, and synchronize before the call."),
            i, event->pe);
        world_add_finding(arrays->world, FINDING_BAD_ARGUMENT, event->origin, &message);
    }
}

static bool overlap(const struct operand *a, const struct operand *b)
{
    if (a->opener == OPENER_NOBODY || b->opener == OPENER_NOBODY ||
        a->place.region != b->place.region)
        return false;
    /* Strided arrays may interleave, so walk up through the pieces of both. */
    for (uint64_t i = 0, j = 0; i < a->piece_count && j < b->piece_count;) {
        uint64_t in_a = a->place.offset + i * a->stride_bytes;
        uint64_t in_b = b->place.offset + j * b->stride_bytes;
        if (in_a + a->piece_bytes <= in_b)
            i++;
        else if (in_b + b->piece_bytes <= in_a)
            j++;
        else
            return true;
    }
    return false;
}

static void check_apart(struct arrays *arrays, const struct event *event, int role, int other)
{
    const struct operand *operands = event->collective.signature->operands;
    struct text message = {0};
    if (!overlap(&operands[role], &operands[other]) ||
        !begin(arrays, &message, event, RULE_APART, role))
        return;
    text_format(&message, "'%s' and '%s' overlap" CURE("\nGive each an array of its own.%s"),
                operand_names[role], operand_names[other],
                role == OPERAND_DEST ? " Only a reduction or a broadcast works in place, and only "
                                       "if both are the very same address."
                                     : "");
    world_add_finding(arrays->world, FINDING_BAD_ARGUMENT, event->origin, &message);
}

void describe_other_array(struct text *text, struct world *world, int role,
                          const struct place *place, const struct place *other, site_t other_site)
{
    struct text name = {0}, other_name = {0};
    words_place(&name, world, place);
    words_place(&other_name, world, other);
    bool same_name = strcmp(text_string(&name), text_string(&other_name)) == 0;
    text_format(text, "as '%s', PE %d passes %s, but PE %d passes %s%s at ", operand_names[role],
                place->owner, text_string(&name), other->owner, same_name ? "another part of " : "",
                text_string(&other_name));
    words_site(text, world_job(world), other_site);
    text_format(
        text,
        CURE("\nPass the same '%s' on every member: a library finds the others' from its own."),
        operand_names[role]);
    text_free(&name);
    text_free(&other_name);
}

static void check_same(struct arrays *arrays, const struct event *event,
                       struct standards *standards, int role)
{
    const struct operand *operand = &event->collective.signature->operands[role];
    if (operand->piece_count == 0)
        return;
    if (!standards->roles[role].is_set) {
        standards->roles[role].is_set = true;
        standards->roles[role].place = operand->place;
        standards->roles[role].site = event->origin.site;
    }
    const struct place *standard = &standards->roles[role].place;
    struct text message = {0};
    if ((standard->region == operand->place.region && standard->offset == operand->place.offset) ||
        !begin(arrays, &message, event, RULE_SAME, role))
        return;
    describe_other_array(&message, arrays->world, role, &operand->place, standard,
                         standards->roles[role].site);
    world_add_finding(arrays->world, FINDING_COLLECTIVE_MISMATCH, event->origin, &message);
}

static void on_enter(struct arrays *arrays, const struct event *event)
{
    check_contents(arrays, event);
    for (int role = 0; role < OPERAND_COUNT; role++)
        check_size(arrays, event, role);
}

/* Only now does a collect know its destination. */
static void on_leave(struct arrays *arrays, const struct event *event)
{
    struct standards *standards =
        table_obtain(arrays->host, &arrays->calls, collective_key(event), sizeof *standards);
    for (int role = 0; role < OPERAND_COUNT; role++) {
        check_same(arrays, event, standards, role);
        for (int other = role + 1; other < OPERAND_COUNT; other++)
            check_apart(arrays, event, role, other);
    }
    if (++standards->member_count == event->collective.group->size)
        host_free(arrays->host, table_remove(&arrays->calls, collective_key(event)),
                  sizeof *standards);
}

static void hear(void *context, const struct event *event)
{
    if (event->collective.signature->operands)
        (event->kind == EVENT_COLLECTIVE_ENTER ? on_enter : on_leave)(context, event);
}

void arrays_check_start(struct world *world)
{
    struct arrays *arrays = host_alloc(world_host(world, 0), sizeof *arrays);
    *arrays = (struct arrays){.world = world, .host = world_host(world, 0)};
    uint64_t kinds = EVENT_BIT(EVENT_COLLECTIVE_ENTER) | EVENT_BIT(EVENT_COLLECTIVE_LEAVE);
    world_listen(world, (struct listener){hear, arrays, kinds});
}
