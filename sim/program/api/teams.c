/* Teams and contexts, and the handles that stand for them. */
#include "sim/program/api/call.h"

#define CONTEXT_OPTIONS (SHMEM_CTX_SERIALIZED | SHMEM_CTX_PRIVATE | SHMEM_CTX_NOSTORE)

static shmem_team_t add_team(struct strand *strand, struct team team, int context_count)
{
    struct library *library = &strand->guest->library;
    if (team.group.size == 0)
        return SHMEM_TEAM_INVALID;
    *ARRAY_PUSH(library->teams) = (struct team_entry){team, context_count, true};
    return (shmem_team_t)library->teams.count;
}

void teams_start(struct strand *strand)
{
    struct runtime *runtime = strand->thread->runtime;
    add_team(strand, team_world(runtime), 0);
    add_team(strand, team_shared(runtime), 0);
    *ARRAY_PUSH(strand->guest->library.contexts) =
        (struct context_entry){&runtime->default_context, .team = (size_t)SHMEM_TEAM_WORLD};
}

void teams_stop(struct strand *strand)
{
    struct library *library = &strand->guest->library;
    for (size_t i = (size_t)SHMEM_TEAM_SHARED; i < library->teams.count; i++)
        library->teams.items[i].live = false;
    for (size_t i = (size_t)SHMEM_CTX_DEFAULT; i < library->contexts.count; i++)
        library->contexts.items[i].context = NULL;
}

struct team_entry *call_team(struct strand *strand, shmem_team_t team)
{
    struct library *library = &strand->guest->library;
    size_t place = (size_t)team - 1;
    if (team == SHMEM_TEAM_INVALID)
        call_fail(strand, FINDING_BAD_ARGUMENT,
                  "the team is SHMEM_TEAM_INVALID, which a split gives to PEs that it leaves out");
    if (place >= library->teams.count)
        call_fail(strand, FINDING_BAD_ARGUMENT,
                  "the team handle is not one that this PE was given");
    if (!library->teams.items[place].live)
        call_fail(strand, FINDING_BAD_ARGUMENT, "the team has been destroyed");
    return &library->teams.items[place];
}

static struct context_entry *find_context(struct strand *strand, shmem_ctx_t ctx)
{
    struct library *library = &strand->guest->library;
    size_t place = (size_t)ctx - 1;
    if (ctx == SHMEM_CTX_INVALID)
        call_fail(strand, FINDING_BAD_ARGUMENT, "the context is SHMEM_CTX_INVALID");
    if (place >= library->contexts.count)
        call_fail(strand, FINDING_BAD_ARGUMENT,
                  "the context handle is not one that this PE was given");
    if (!library->contexts.items[place].context)
        call_fail(strand, FINDING_BAD_ARGUMENT, "the context, or its team, has been destroyed");
    return &library->contexts.items[place];
}

struct context *call_context(struct strand *strand, shmem_ctx_t ctx)
{
    const struct context_entry *entry = find_context(strand, ctx);
    threading_use_context(strand, entry);
    return entry->context;
}

static struct group group_of_context(struct strand *strand, shmem_ctx_t ctx)
{
    return call_team(strand, (shmem_team_t)find_context(strand, ctx)->team)->team.group;
}

/* `whose` says which team it is. */
static int member_of(struct strand *strand, const struct group *group, const char *whose, int pe)
{
    if (group->id == WORLD_GROUP_ID)
        rma_check_peer(strand->thread->runtime, pe);
    if (pe < 0 || pe >= group->size)
        call_fail(strand, FINDING_BAD_PE, "there is no PE %d in %s team, which has %d", pe, whose,
                  group->size);
    return group_pe_at(group, pe);
}

int call_peer(struct strand *strand, shmem_ctx_t ctx, int pe)
{
    struct group group = group_of_context(strand, ctx);
    return member_of(strand, &group, "the context's", pe);
}

struct transfer call_begin_transfer(struct strand *strand, enum call_kind kind, shmem_ctx_t ctx,
                                    int pe, const void *object, uint64_t size_bytes)
{
    struct context *context = call_context(strand, ctx);
    struct group group = group_of_context(strand, ctx);
    bool is_member = pe >= 0 && pe < group.size;
    int peer = is_member ? group_pe_at(&group, pe) : pe;
    call_begin(
        strand,
        (struct call){
            .kind = kind, .peer = peer, .context = context->number, .size_bytes = size_bytes},
        object);
    if (!is_member)
        call_peer(strand, ctx, pe); /* fails, now that the call is in the trace */
    return (struct transfer){.context = context, .peer = peer, .size_bytes = size_bytes};
}

/* ---- Questions about teams ---- */

static struct group group_or_none(struct caller caller, shmem_team_t team)
{
    struct strand *strand = call_enter(caller);
    struct group group = {.stride = 1, .size = -1};
    if (team != SHMEM_TEAM_INVALID)
        group = call_team(strand, team)->team.group;
    strand_leave(strand);
    return group;
}

int shmem_team_my_pe(shmem_team_t team)
{
    struct group group = group_or_none(CALLER, team);
    return group_rank_of(&group, running_strand->guest->pe);
}

int shmem_team_n_pes(shmem_team_t team)
{
    return group_or_none(CALLER, team).size;
}

int shmem_team_translate_pe(shmem_team_t src_team, int src_pe, shmem_team_t dest_team)
{
    struct group from = group_or_none(CALLER, src_team), to = group_or_none(CALLER, dest_team);
    return src_pe >= 0 && src_pe < from.size ? group_rank_of(&to, group_pe_at(&from, src_pe)) : -1;
}

void *shmem_team_ptr(shmem_team_t team, const void *dest, int pe)
{
    if (team == SHMEM_TEAM_INVALID)
        return NULL;
    struct strand *strand = call_enter(CALLER);
    return call_point(strand, dest,
                      member_of(strand, &call_team(strand, team)->team.group, "the", pe));
}

static void check_mask(struct strand *strand, long mask)
{
    if (mask & ~SHMEM_TEAM_NUM_CONTEXTS)
        call_fail(strand, FINDING_BAD_ARGUMENT,
                  "the configuration mask is %ld, but must be 0 or SHMEM_TEAM_NUM_CONTEXTS", mask);
}

int shmem_team_get_config(shmem_team_t team, long config_mask, shmem_team_config_t *config)
{
    if (team == SHMEM_TEAM_INVALID)
        return -1;
    struct strand *strand = call_enter(CALLER);
    int context_count = call_team(strand, team)->context_count;
    check_mask(strand, config_mask);
    if (config_mask)
        CALL_RETURN(strand, config, (shmem_team_config_t){context_count});
    strand_leave(strand);
    return 0;
}

/* ---- Making and destroying teams ---- */

static int configured_contexts(struct strand *strand, const shmem_team_config_t *config, long mask)
{
    check_mask(strand, mask);
    if (!mask)
        return 0;
    call_buffer(strand, "config", config, sizeof *config, IS_READ);
    return config->num_contexts;
}

/* The first member to join a new team sets the standard, which PE 0 keeps for the whole job. */
static void check_same_config(struct strand *strand, const struct team *team, int context_count)
{
    struct first_config {
        bool is_set;
        int pe, context_count;
    } *first = table_obtain(strand->thread->host, &strand->guest->native->guests[0].library.configs,
                            team->group.id, sizeof *first);
    if (!first->is_set)
        *first = (struct first_config){true, strand->guest->pe, context_count};
    if (first->context_count != context_count)
        call_report(strand, FINDING_COLLECTIVE_MISMATCH,
                    "num_contexts is %d on PE %d, but %d on PE %d" CURE(
                        "\nGive all members of a new team the same configuration."),
                    context_count, strand->guest->pe, first->context_count, first->pe);
}

static struct strand *begin_management(struct caller caller, enum call_kind kind)
{
    struct strand *strand = call_enter(caller);
    call_begin(strand, (struct call){.kind = kind, .peer = NONE}, NULL);
    if (kind == CALL_TEAM)
        thread_assume(strand->thread, ASSUMES_COLLECTIVES);
    return strand;
}

static int end_management(struct strand *strand, bool succeeded)
{
    call_end(strand, NULL);
    poll_progress(strand);
    strand_leave(strand);
    return succeeded ? 0 : -1;
}

int shmem_team_split_strided(shmem_team_t parent_team, int start, int stride, int size,
                             const shmem_team_config_t *config, long config_mask,
                             shmem_team_t *new_team)
{
    struct strand *strand = begin_management(CALLER, CALL_TEAM);
    struct team child = {0};
    int context_count = 0;
    bool made = false;
    if (parent_team != SHMEM_TEAM_INVALID) {
        context_count = configured_contexts(strand, config, config_mask);
        /* Another thread may move the entries while this one waits. */
        struct team parent = call_team(strand, parent_team)->team;
        made = team_split_strided(strand->thread->runtime, &parent, start, stride, size, &child);
        call_team(strand, parent_team)->team = parent;
    }
    CALL_RETURN(strand, new_team, add_team(strand, child, context_count));
    return end_management(strand, made);
}

int shmem_team_split_2d(shmem_team_t parent_team, int xrange,
                        const shmem_team_config_t *xaxis_config, long xaxis_mask,
                        shmem_team_t *xaxis_team, const shmem_team_config_t *yaxis_config,
                        long yaxis_mask, shmem_team_t *yaxis_team)
{
    struct strand *strand = begin_management(CALLER, CALL_TEAM);
    struct team row = {0}, column = {0};
    int row_contexts = 0, column_contexts = 0;
    bool made = false;
    if (parent_team != SHMEM_TEAM_INVALID) {
        row_contexts = configured_contexts(strand, xaxis_config, xaxis_mask);
        column_contexts = configured_contexts(strand, yaxis_config, yaxis_mask);
        struct team parent = call_team(strand, parent_team)->team;
        made = team_split_2d(strand->thread->runtime, &parent, xrange, &row, &column);
        call_team(strand, parent_team)->team = parent;
    }
    if (made) {
        check_same_config(strand, &row, row_contexts);
        check_same_config(strand, &column, column_contexts);
    }
    CALL_RETURN(strand, xaxis_team, add_team(strand, row, row_contexts));
    CALL_RETURN(strand, yaxis_team, add_team(strand, column, column_contexts));
    return end_management(strand, made);
}

static void destroy_context(struct strand *strand, struct context_entry *entry)
{
    struct context *context = entry->context;
    threading_destroy_context(strand, entry);
    entry->context = NULL;
    context_destroy(strand->thread->runtime, context);
}

void shmem_team_destroy(shmem_team_t team)
{
    if (team == SHMEM_TEAM_INVALID)
        return;
    struct strand *strand = begin_management(CALLER, CALL_TEAM);
    struct library *library = &strand->guest->library;
    struct team_entry *entry = call_team(strand, team);
    if (team == SHMEM_TEAM_WORLD || team == SHMEM_TEAM_SHARED)
        call_fail(strand, FINDING_BAD_ARGUMENT, "a predefined team cannot be destroyed");
    struct group group = entry->team.group;
    entry->live = false;
    threading_check_contexts_left(strand, team);
    for (size_t i = 0; i < library->contexts.count; i++)
        if (library->contexts.items[i].context && library->contexts.items[i].team == (size_t)team)
            destroy_context(strand, &library->contexts.items[i]);
    collective_sync(strand->thread->runtime, group,
                    (struct signature){.name = "team_destroy", .root = NONE});
    end_management(strand, true);
}

/* ---- Contexts ---- */

static int create_context(struct caller caller, shmem_team_t team, long options, shmem_ctx_t *ctx)
{
    struct strand *strand = begin_management(caller, CALL_CONTEXT);
    struct library *library = &strand->guest->library;
    if (options & ~CONTEXT_OPTIONS)
        call_fail(strand, FINDING_BAD_ARGUMENT, "the options %ld are not made of SHMEM_CTX_ flags",
                  options);
    CALL_RETURN(strand, ctx, SHMEM_CTX_INVALID);
    if (team != SHMEM_TEAM_INVALID) {
        struct context *context =
            context_create(strand->thread->runtime, call_team(strand, team)->team.domain);
        *ARRAY_PUSH(library->contexts) = (struct context_entry){
            context, (size_t)team, options & SHMEM_CTX_PRIVATE ? strand : NULL,
            options & SHMEM_CTX_SERIALIZED, strand->thread->site};
        *ctx = (shmem_ctx_t)library->contexts.count;
    }
    return end_management(strand, team != SHMEM_TEAM_INVALID);
}

int shmem_ctx_create(long options, shmem_ctx_t *ctx)
{
    return create_context(CALLER, SHMEM_TEAM_WORLD, options, ctx);
}

int shmem_team_create_ctx(shmem_team_t team, long options, shmem_ctx_t *ctx)
{
    return create_context(CALLER, team, options, ctx);
}

void shmem_ctx_destroy(shmem_ctx_t ctx)
{
    if (ctx == SHMEM_CTX_INVALID)
        return;
    struct strand *strand = begin_management(CALLER, CALL_CONTEXT);
    if (ctx == SHMEM_CTX_DEFAULT)
        call_fail(strand, FINDING_BAD_ARGUMENT, "the default context cannot be destroyed");
    struct context_entry *entry = find_context(strand, ctx);
    if (entry->sole_user)
        threading_use_context(strand, entry);
    destroy_context(strand, entry);
    end_management(strand, true);
}

int shmem_ctx_get_team(shmem_ctx_t ctx, shmem_team_t *team)
{
    struct strand *strand = call_enter(CALLER);
    bool valid = ctx != SHMEM_CTX_INVALID;
    CALL_RETURN(strand, team,
                valid ? (shmem_team_t)find_context(strand, ctx)->team : SHMEM_TEAM_INVALID);
    strand_leave(strand);
    return valid ? 0 : -1;
}
