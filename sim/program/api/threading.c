/*
 * Which threads may use the library, a context or a lock, and when. What they must use in turn is
 * judged by the race check, which knows what orders them.
 */
#include "sim/program/api/call.h"

#define LIBRARY_NAME STATE_NAME(STATE_THREADS, 0)

static const struct turn_rule shared = {.order = TURN_ANY_TIME};
static const struct turn_rule serialized_library = {
    TURN_AFTER_LATEST, FINDING_RACE,
    "At the thread level SHMEM_THREAD_SERIALIZED, threads must call in turn." CURE(
        " Hold one mutex around the calls, or ask for SHMEM_THREAD_MULTIPLE and use no "
        "SHMEM_CTX_SERIALIZED context.")};
static const struct turn_rule serialized_context = {
    TURN_AFTER_LATEST, FINDING_RACE,
    "Threads must use a SHMEM_CTX_SERIALIZED context in turn." CURE(
        " Hold one mutex around the calls, or create the context without that option.")};
static const struct turn_rule destroyed_context = {
    TURN_AFTER_ALL, FINDING_RACE,
    "A context must not be used once it is destroyed." CURE(
        " Join the threads that use it first.")};
static const struct turn_rule finalized_library = {
    TURN_AFTER_ALL, FINDING_RACE,
    "shmem_finalize must be its PE's last call." CURE(
        " Join the threads that use the library first.")};
static const struct turn_rule claimed_lock = {
    TURN_AFTER_LATEST, FINDING_LOCK_MISUSE,
    "A lock is held by a PE, which must not ask for it again meanwhile, even on another "
    "thread." CURE(" Hold a mutex from before the lock is set until after it is cleared.")};

/* With no rule, the turn ends. */
static void tell_turn(struct strand *strand, uint64_t name, const struct turn_rule *rule)
{
    host_emit(
        strand->thread->host,
        &(struct event){EVENT_TURN, .turn = &(struct thread_turn){name, strand->call.name, rule}});
}

static uint64_t name_of_context(const struct context_entry *entry)
{
    return STATE_NAME(STATE_CONTEXT, entry->context->number);
}

/* ---- The library ---- */

void threading_begin_call(struct strand *strand)
{
    const struct library *library = &strand->guest->library;
    if (strand->guest->strands.count == 1 || strand->guest->exiting)
        return;
    if (library->thread_level <= SHMEM_THREAD_FUNNELED && strand != library->starter)
        call_report(strand, FINDING_BAD_ARGUMENT,
                    "at the thread level SHMEM_THREAD_%s, only the thread that started the library "
                    "may call it" CURE("; ask shmem_init_thread for SHMEM_THREAD_MULTIPLE"),
                    library->thread_level == SHMEM_THREAD_SINGLE ? "SINGLE" : "FUNNELED");
    else
        tell_turn(strand, LIBRARY_NAME,
                  library->thread_level == SHMEM_THREAD_SERIALIZED ? &serialized_library : &shared);
}

void threading_end_call(struct strand *strand)
{
    if (strand->guest->library.thread_level == SHMEM_THREAD_SERIALIZED)
        tell_turn(strand, LIBRARY_NAME, NULL);
    if (strand->call.serialized)
        tell_turn(strand, strand->call.serialized, NULL);
    strand->call.serialized = 0;
}

void threading_check_new_thread(struct strand *parent)
{
    const struct library *library = &parent->guest->library;
    parent->call.name = "a thread is created";
    if (library->phase == LIBRARY_RUNNING && library->thread_level == SHMEM_THREAD_SINGLE)
        call_report(parent, FINDING_BAD_ARGUMENT,
                    "at the thread level SHMEM_THREAD_SINGLE a program has only one" CURE(
                        "; ask shmem_init_thread for SHMEM_THREAD_FUNNELED, or for "
                        "SHMEM_THREAD_MULTIPLE if the new one calls the library"));
}

void threading_check_finalize(struct strand *strand)
{
    const struct library *library = &strand->guest->library;
    threading_check_contexts_left(strand, SHMEM_TEAM_INVALID);
    if (strand->guest->strands.count == 1 || library->thread_level <= SHMEM_THREAD_FUNNELED)
        return;
    if (strand != library->starter)
        call_report(strand, FINDING_BAD_ARGUMENT,
                    "another thread started the library" CURE("; call it from that one"));
    tell_turn(strand, LIBRARY_NAME, &finalized_library);
}

/* ---- Contexts ---- */

void threading_use_context(struct strand *strand, const struct context_entry *entry)
{
    if (strand->guest->strands.count == 1 || entry->context->number == 0)
        return;
    if (entry->sole_user) {
        if (entry->sole_user != strand)
            call_report(strand, FINDING_BAD_ARGUMENT,
                        "the context is SHMEM_CTX_PRIVATE, and another thread created it" CURE(
                            "\nLet each thread create, use and destroy a context of its own."));
        return;
    }
    /* Below SHMEM_THREAD_MULTIPLE, the rule for the whole library says it all. */
    bool in_turn =
        entry->serialized && strand->guest->library.thread_level == SHMEM_THREAD_MULTIPLE;
    tell_turn(strand, name_of_context(entry), in_turn ? &serialized_context : &shared);
    strand->call.serialized = in_turn ? name_of_context(entry) : 0;
}

void threading_destroy_context(struct strand *strand, const struct context_entry *entry)
{
    if (strand->guest->strands.count > 1)
        tell_turn(strand, name_of_context(entry), &destroyed_context);
}

void threading_check_contexts_left(struct strand *strand, shmem_team_t team)
{
    const struct library *library = &strand->guest->library;
    for (size_t i = 0; i < library->contexts.count; i++) {
        const struct context_entry *entry = &library->contexts.items[i];
        if (!entry->context || !entry->sole_user ||
            (team != SHMEM_TEAM_INVALID && entry->team != (size_t)team))
            continue;
        call_report(strand, FINDING_BAD_ARGUMENT,
                    "the SHMEM_CTX_PRIVATE context from %s still exists" CURE(
                        "\nThe thread that created it must call `shmem_ctx_destroy` first."),
                    native_site_words(strand->guest->native, entry->site).text);
    }
}

/* ---- Locks ---- */

void threading_claim_lock(struct strand *strand, uint64_t address)
{
    tell_turn(strand, address, &claimed_lock);
}

void threading_give_up_lock(struct strand *strand, uint64_t address)
{
    tell_turn(strand, address, NULL);
}
