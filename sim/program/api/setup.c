/* Start-up, shut-down and the routines that only answer a question. */
#include "sim/core/notes.h"
#include "sim/program/api/call.h"
#include "sim/program/libc/libc.h"

#include <stdlib.h>
#include <string.h>

static void announce_variables(struct strand *strand)
{
    const struct image *image = &strand->guest->native->image;
    int segment = memheap_first_static(&strand->thread->runtime->memheap);
    FOR_EACH (const struct variable, variable, image->variables)
        host_emit(strand->thread->host,
                  &(struct event){EVENT_OBJECT,
                                  .object = {variable->name, segment,
                                             variable->span.offset - image->statics.offset,
                                             variable->span.size_bytes, variable->type, NULL}});
}

static void answer_environment(struct strand *strand)
{
    if (getenv("SHMEM_VERSION") || getenv("SMA_VERSION"))
        thread_print_error(strand->thread, "pgasim " PGASIM_VERSION ", OpenSHMEM 1.6");
    if (getenv("SHMEM_INFO") || getenv("SMA_INFO")) {
        thread_print_error(strand->thread,
                           "SHMEM_SYMMETRIC_SIZE  the size of the symmetric heap, such as 512M");
        thread_print_error(strand->thread,
                           "SHMEM_VERSION         print the library's version at start-up");
        thread_print_error(strand->thread, "SHMEM_INFO            print this text");
        thread_print_error(strand->thread,
                           "SHMEM_DEBUG           is ignored: the trace has everything");
    }
}

static void start_runtime(struct strand *strand)
{
    struct guest *guest = strand->guest;
    struct runtime *runtime = strand->thread->runtime;
    call_begin(strand, (struct call){.kind = CALL_INIT, .peer = NONE}, NULL);
    if (guest->pe == 0)
        answer_environment(strand);
    runtime->counts_by_peer = guest->native->quiets_by_peer;
    runtime_start(runtime, settings_plan_of(guest->native->settings, guest->pe));
    guest_map_segments(guest, runtime);
    announce_variables(strand);
    runtime_exchange_keys(runtime);
    teams_start(strand);
    call_end(strand, NULL);
}

static void restart_runtime(struct strand *strand)
{
    call_begin(strand, (struct call){.kind = CALL_INIT, .peer = NONE}, NULL);
    guest_map_segments(strand->guest, strand->thread->runtime);
    runtime_restart(strand->thread->runtime);
    call_end(strand, NULL);
}

static void library_finalize(struct strand *strand, const char *detail)
{
    strand->call.name = "shmem_finalize";
    call_begin(strand, (struct call){.kind = CALL_FINALIZE, .detail = detail, .peer = NONE}, NULL);
    runtime_finalize(strand->thread->runtime);
    call_end(strand, NULL);
    share_state_too(LIBRARY_SHMEM_STARTS, TOUCH_WRITE);
    strand->guest->library.phase = LIBRARY_FINISHED;
    strand->guest->library.start_count = 0;
    teams_stop(strand);
    guest_unmap_segments(strand->guest);
    poll_progress(strand);
}

/* Starting a library that is already running only adds to the count, and keeps its level. */
static struct strand *start(struct caller caller, int level)
{
    struct strand *strand = call_enter_any_time(caller);
    struct library *library = &strand->guest->library;
    if (level < SHMEM_THREAD_SINGLE || level > SHMEM_THREAD_MULTIPLE)
        call_fail(strand, FINDING_BAD_ARGUMENT, "%d is not one of the SHMEM_THREAD_ levels", level);
    if (library->phase != LIBRARY_RUNNING) {
        library->thread_level = level;
        library->starter = strand;
        (library->phase == LIBRARY_UNSTARTED ? start_runtime : restart_runtime)(strand);
        library->phase = LIBRARY_RUNNING;
        library->finalize = library_finalize;
        library->on_new_thread = threading_check_new_thread;
        poll_progress(strand);
    }
    share_state_too(LIBRARY_SHMEM_STARTS, TOUCH_WRITE);
    loop_note_progress(strand->thread);
    library->start_count++;
    return strand;
}

void shmem_init(void)
{
    strand_leave(start(CALLER, SHMEM_THREAD_MULTIPLE));
}

/* Unlike the others, it does nothing the second time. */
void start_pes(int npes)
{
    (void)npes;
    if (running_strand->guest->library.phase != LIBRARY_RUNNING)
        strand_leave(start(CALLER, SHMEM_THREAD_MULTIPLE));
}

int shmem_init_thread(int requested, int *provided)
{
    struct strand *strand = start(CALLER, requested);
    if (provided)
        CALL_RETURN(strand, provided, strand->guest->library.thread_level);
    strand_leave(strand);
    return 0;
}

void shmem_query_thread(int *provided)
{
    struct strand *strand = call_enter(CALLER);
    CALL_RETURN(strand, provided, strand->guest->library.thread_level);
    strand_leave(strand);
}

void shmem_query_initialized(int *initialized)
{
    share_state(CALLER_PC, LIBRARY_SHMEM_STARTS, TOUCH_READ);
    struct strand *strand = call_enter_any_time(CALLER);
    CALL_RETURN(strand, initialized, strand->guest->library.phase == LIBRARY_RUNNING);
    loop_note_progress(strand->thread);
    strand_leave(strand);
}

/* Another start is still open, so this finalize is only a barrier. */
static void finalize_inner(struct strand *strand)
{
    struct runtime *runtime = strand->thread->runtime;
    share_state_too(LIBRARY_SHMEM_STARTS, TOUCH_WRITE);
    strand->guest->library.start_count--;
    call_begin(strand, (struct call){.kind = CALL_BARRIER, .peer = NONE}, NULL);
    collective_barrier(runtime, group_world(runtime),
                       (struct signature){.name = "an inner finalize", .root = NONE});
    call_end(strand, NULL);
    poll_progress(strand);
}

/* One call too many, as from an atexit handler, does nothing. */
void shmem_finalize(void)
{
    if (running_strand->guest->library.phase == LIBRARY_FINISHED)
        return;
    struct strand *strand = call_enter(CALLER);
    if (strand->guest->library.start_count > 1) {
        finalize_inner(strand);
    } else {
        threading_check_finalize(strand);
        library_finalize(strand, NULL);
    }
    strand_leave(strand);
}

void shmem_global_exit(int status)
{
    struct strand *strand = call_enter_any_time(CALLER);
    if (strand->guest->library.phase == LIBRARY_RUNNING) {
        call_begin(strand, (struct call){.kind = CALL_GLOBAL_EXIT, .peer = NONE}, NULL);
        call_end(strand, &(int64_t){status});
    }
    streams_finish(strand);
    if (status != 0)
        host_fail(strand->thread->host, FINDING_EXIT,
                  "PE %d called shmem_global_exit with status %d", strand->guest->pe, status);
    guest_check_may_exit(strand, strand->thread->site);
    world_exit(strand->thread->world);
}

/* ---- Questions ---- */

/* Many programs still ask who they are after shmem_finalize, and real libraries answer. */
static const struct guest *identify(struct caller caller)
{
    if (running_strand->guest->library.phase == LIBRARY_UNSTARTED)
        call_enter(caller);
    return running_strand->guest;
}

int shmem_my_pe(void)
{
    return identify(CALLER)->pe;
}

int shmem_n_pes(void)
{
    return identify(CALLER)->native->pes;
}

int _my_pe(void) /* NOLINT(bugprone-reserved-identifier) */
{
    return identify(CALLER)->pe;
}

int _num_pes(void) /* NOLINT(bugprone-reserved-identifier) */
{
    return identify(CALLER)->native->pes;
}

int shmem_pe_accessible(int pe)
{
    return pe >= 0 && pe < identify(CALLER)->native->pes;
}

int shmem_addr_accessible(const void *addr, int pe)
{
    struct strand *strand = call_enter(CALLER);
    bool exists = pe >= 0 && pe < strand->guest->native->pes;
    call_begin(strand, (struct call){.kind = CALL_ACCESSIBLE, .peer = exists ? pe : NONE}, addr);
    bool accessible =
        rma_accessible(strand->thread->runtime, pe, guest_address_of(strand->guest, addr));
    call_end(strand, &(int64_t){accessible});
    strand_leave(strand);
    return accessible;
}

void *call_point(struct strand *strand, const void *dest, int peer)
{
    struct runtime *runtime = strand->thread->runtime;
    call_begin(strand, (struct call){.kind = CALL_PTR, .peer = peer}, dest);
    if (peer != runtime->me)
        thread_assume(strand->thread, ASSUMES_POINTERS);
    uint64_t address = rma_pointer(runtime, peer, guest_address_of(strand->guest, dest));
    void *pointer = guest_pointer_to(strand->guest, runtime, address);
    call_end(strand, &(int64_t){(int64_t)address});
    strand_leave(strand);
    return pointer;
}

void *shmem_ptr(const void *dest, int pe)
{
    return call_point(call_enter(CALLER), dest, pe);
}

void shmem_info_get_version(int *major, int *minor)
{
    struct strand *strand = call_enter_any_time(CALLER);
    CALL_RETURN(strand, major, SHMEM_MAJOR_VERSION);
    CALL_RETURN(strand, minor, SHMEM_MINOR_VERSION);
    strand_leave(strand);
}

void shmem_info_get_name(char *name)
{
    struct strand *strand = call_enter_any_time(CALLER);
    call_use(strand, "name", name, sizeof SHMEM_VENDOR_STRING, IS_WRITTEN);
    memcpy(name, SHMEM_VENDOR_STRING, sizeof SHMEM_VENDOR_STRING);
    strand_leave(strand);
}

/* Levels 1 and 0 turn profiling on and off, and so mark what `sweep --region` times. */
void shmem_pcontrol(int level, ...)
{
    if (level != 0 && level != 1)
        return;
    struct strand *strand = call_enter_any_time(CALLER);
    work_pay(strand);
    thread_note(strand->thread, level == 1 ? NOTE_REGION_BEGINS : NOTE_REGION_ENDS);
    strand_leave(strand);
}

/* ---- Routines that the specification lets do nothing ---- */

#define DEFINE_CACHE_ROUTINES(whole, line) \
    void whole(void)                       \
    {                                      \
    }                                      \
    void line(void *dest)                  \
    {                                      \
        (void)dest;                        \
    }
DEFINE_CACHE_ROUTINES(shmem_clear_cache_inv, shmem_clear_cache_line_inv)
DEFINE_CACHE_ROUTINES(shmem_set_cache_inv, shmem_set_cache_line_inv)
DEFINE_CACHE_ROUTINES(shmem_udcflush, shmem_udcflush_line)
