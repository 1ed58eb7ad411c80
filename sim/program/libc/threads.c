/* POSIX and C11 threads become simulated threads. A pthread_t is its strand's place, plus one. */
#include "model/arithmetic.h"
#include "sim/program/guest/binding.h"
#include "sim/program/libc/libc.h"

#include <errno.h>
#include <pthread.h>
#include <threads.h>

enum {
    MAX_STRANDS = 1 << 14 /* that one PE can create in a run */
};

static struct strand *find_strand(pthread_t handle)
{
    const struct guest *guest = running_strand->guest;
    return handle - 1 < guest->strands.count ? guest->strands.items[handle - 1] : NULL;
}

static pthread_t pe_pthread_self(void)
{
    return running_strand->number + 1;
}

static void destroy_specifics(struct strand *strand)
{
    for (size_t key = 0; key < strand->specifics.count; key++) {
        void *value = strand->specifics.items[key];
        strand->specifics.items[key] = NULL;
        if (value && strand->guest->keys.items[key].destructor)
            strand->guest->keys.items[key].destructor(value);
    }
}

/* A process whose main thread calls pthread_exit lives until its other threads have ended. */
static _Noreturn void end_main_thread(struct strand *strand, const void *pc)
{
    struct guest *guest = strand->guest;
    for (size_t i = 1; i < guest->strands.count; i++)
        if (!guest->strands.items[i]->is_daemon)
            thread_join(strand->thread, guest->strands.items[i]->thread);
    strand_leave(strand);
    guest_exit(pc, 0, true);
}

static _Noreturn void end_thread(const void *pc, void *result)
{
    destroy_specifics(running_strand);
    struct strand *strand = strand_enter(pc);
    work_pay(strand);
    strand->result = result;
    if (strand == strand->guest->strands.items[0])
        end_main_thread(strand, pc);
    thread_exit(strand->thread);
}

static _Noreturn void pe_pthread_exit(void *result)
{
    end_thread(CALLER_PC, result);
}

static void run_start(struct strand *strand)
{
    end_thread(NULL, strand->start(strand->argument));
}

static void run_thread(struct thread *thread)
{
    strand_run(thread->local, thread, run_start);
}

struct strand *threads_start(struct strand *parent, void *(*start)(void *), void *argument)
{
    struct strand *child = strand_create(parent->guest);
    child->start = start;
    child->argument = argument;
    child->thread = thread_spawn(parent->thread, run_thread, child);
    return child;
}

static int create(const void *pc, pthread_t *handle, bool detached, void *(*start)(void *),
                  void *argument)
{
    struct guest *guest = running_strand->guest;
    if (guest->strands.count == MAX_STRANDS)
        return EAGAIN;
    *handle = guest->strands.count + 1;
    struct strand *parent = strand_enter(pc);
    work_pay(parent);
    if (guest->library.on_new_thread)
        guest->library.on_new_thread(parent);
    threads_start(parent, start, argument)->released = detached;
    poll_progress(parent);
    strand_leave(parent);
    return 0;
}

static int pe_pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                             void *(*start)(void *), void *argument)
{
    block_names_settle(running_strand);
    int state = PTHREAD_CREATE_JOINABLE;
    if (attributes)
        pthread_attr_getdetachstate(attributes, &state);
    return create(CALLER_PC, handle, state == PTHREAD_CREATE_DETACHED, start, argument);
}

static int pe_pthread_detach(pthread_t handle)
{
    struct strand *strand = find_strand(handle);
    if (!strand)
        return ESRCH;
    bool was_released = strand->released;
    strand->released = true;
    return was_released ? EINVAL : 0;
}

static int join(const void *pc, pthread_t handle, void **result)
{
    struct strand *other = find_strand(handle);
    int error = other == running_strand ? EDEADLK : pe_pthread_detach(handle);
    if (error)
        return error;
    struct strand *strand = strand_enter(pc);
    work_pay(strand);
    thread_join(strand->thread, other->thread);
    poll_progress(strand);
    strand_leave(strand);
    if (result)
        *result = other->result;
    return 0;
}

static int pe_pthread_join(pthread_t handle, void **result)
{
    return join(CALLER_PC, handle, result);
}

static int pe_thrd_create(thrd_t *handle, void *(*start)(void *), void *argument)
{
    return create(CALLER_PC, handle, false, start, argument) ? thrd_error : thrd_success;
}

static int pe_thrd_join(thrd_t handle, int *result)
{
    void *value;
    if (join(CALLER_PC, handle, &value) != 0)
        return thrd_error;
    if (result)
        *result = (int)(intptr_t)value;
    return thrd_success;
}

static int pe_refuse(void)
{
    return ENOSYS;
}

const struct binding thread_bindings[] = {
    BIND(pthread_create),
    BIND(pthread_join),
    BIND(pthread_detach),
    BIND(pthread_exit),
    BIND(thrd_create),
    BIND(thrd_join),
    BIND_AS("thrd_detach", pe_pthread_detach),
    BIND_AS("thrd_exit", pe_pthread_exit),
    /* Names, priorities and processors mean nothing to a simulated thread. */
    BIND_AS("pthread_setaffinity_np", pe_succeed),
    BIND_AS("sched_setaffinity", pe_succeed),
    BIND_AS("pthread_setname_np", pe_succeed),
    BIND_AS("pthread_setschedparam", pe_succeed),
    BIND_AS("__pthread_register_cancel", pe_succeed),
    BIND_AS("__pthread_unregister_cancel", pe_succeed),
    BIND_AS("pthread_cancel", pe_refuse),
    BIND_AS("pthread_getaffinity_np", pe_refuse),
    BIND_AS("pthread_getname_np", pe_refuse),
    BIND_AS("pthread_getschedparam", pe_refuse),
    BIND_AS("pthread_getattr_np", pe_refuse),
    BIND_AS("pthread_tryjoin_np", pe_refuse),
    BIND_AS("pthread_timedjoin_np", pe_refuse),
    {0},
};

/* ---- Data of one thread ---- */

static void note_use_of_thread(void)
{
    if (running_strand->on_thread_local)
        running_strand->on_thread_local();
}

/* Position-independent code finds a _Thread_local by passing this a module and an offset. */
static void *pe_thread_local_address(const uint64_t module_and_offset[2])
{
    struct strand *strand = running_strand;
    const Elf64_Phdr *segment = strand->guest->native->image.thread_locals;
    if (!segment)
        crash_now("it uses a thread-local variable of a shared library");
    note_use_of_thread();
    if (!strand->thread_locals) {
        share_state_too(LIBRARY_MALLOC, TOUCH_WRITE);
        uint64_t alignment = larger(segment->p_align, 1);
        void *block =
            malloc_heap_allocate(&strand->guest->malloc_heap, segment->p_memsz + alignment, 0);
        strand->thread_locals = (uint8_t *)round_up((uintptr_t)block, alignment);
        memset(strand->thread_locals, 0, segment->p_memsz);
        memcpy(strand->thread_locals, strand->guest->copy->base + segment->p_vaddr,
               segment->p_filesz);
    }
    return strand->thread_locals + module_and_offset[1];
}

static int pe_pthread_key_create(pthread_key_t *key, void (*destructor)(void *))
{
    struct guest *guest = running_strand->guest;
    share_state(CALLER_PC, LIBRARY_THREAD_KEYS, TOUCH_WRITE);
    *key = (pthread_key_t)guest->keys.count;
    *ARRAY_PUSH(guest->keys) = (struct thread_key){destructor};
    return 0;
}

static int pe_pthread_key_delete(pthread_key_t key)
{
    if (key >= running_strand->guest->keys.count)
        return EINVAL;
    running_strand->guest->keys.items[key].destructor = NULL;
    return 0;
}

static void *pe_pthread_getspecific(pthread_key_t key)
{
    note_use_of_thread();
    return key < running_strand->specifics.count ? running_strand->specifics.items[key] : NULL;
}

static int pe_pthread_setspecific(pthread_key_t key, void *value)
{
    struct strand *strand = running_strand;
    if (key >= strand->guest->keys.count)
        return EINVAL;
    while (strand->specifics.count <= key)
        *ARRAY_PUSH(strand->specifics) = NULL;
    strand->specifics.items[key] = value;
    loop_note_progress(strand->thread);
    return 0;
}

const struct binding thread_local_bindings[] = {
    BIND_AS("__tls_get_addr", pe_thread_local_address),
    BIND(pthread_self),
    BIND_AS("thrd_current", pe_pthread_self),
    BIND(pthread_key_create),
    BIND(pthread_key_delete),
    BIND(pthread_getspecific),
    BIND(pthread_setspecific),
    BIND_AS("tss_create", pe_pthread_key_create),
    BIND_AS("tss_delete", pe_pthread_key_delete),
    BIND_AS("tss_get", pe_pthread_getspecific),
    BIND_AS("tss_set", pe_pthread_setspecific),
    {0},
};
