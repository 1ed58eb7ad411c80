/* What an operating system and the C library's start-up code do for a process. */
#include "sim/program/libc/libc.h"

#include "sim/program/guest/binding.h"

#include <stdlib.h>

void guest_begin(struct guest *guest, struct native *native, int pe)
{
    *guest = (struct guest){
        .native = native,
        .copy = &native->copies[pe],
        .pe = pe,
        .malloc_heap = malloc_heap_of(native, pe),
        .options = {.index = 1, .prints_errors = 1, .letter = '?'},
    };
    streams_open(guest);
}

void guest_end(struct guest *guest)
{
    streams_close(guest);
    options_free(&guest->options);
    malloc_heap_clear(guest);
    directory_forget(guest);
    ARRAY_FREE_WITH(guest->strands, strand_destroy);
    free(guest->others.items);
    free(guest->library.teams.items);
    free(guest->library.contexts.items);
    free(guest->exit_handlers.items);
    free(guest->environment.items);
    free(guest->keys.items);
    *guest = (struct guest){0};
}

struct object_part guest_part_at(const struct guest *guest, uint64_t address)
{
    if (address >= PRIVATE_MALLOC)
        return malloc_heap_part_at(
            guest, (void *)((uintptr_t)guest->malloc_heap.base + (address - PRIVATE_MALLOC)));
    const struct image *image = &guest->native->image;
    uint64_t offset = address >= PRIVATE_IMAGE
                          ? address - PRIVATE_IMAGE
                          : address - guest->statics.address + image->statics.offset;
    const struct variable *variable = image_variable_at(image, offset);
    if (!variable)
        return block_part_at(guest, address);
    return (struct object_part){variable->name, variable->type, offset - variable->span.offset};
}

static void run_main(struct strand *strand)
{
    struct guest *guest = strand->guest;
    const struct native *native = guest->native;
    int count = (int)native->arguments.count;
    char **arguments =
        malloc_heap_allocate(&guest->malloc_heap, ((size_t)count + 1) * sizeof *arguments, 0);
    for (int i = 0; i < count; i++)
        arguments[i] = malloc_heap_copy_string(&guest->malloc_heap, native->arguments.items[i]);
    arguments[count] = NULL;
    guest_exit(NULL, guest_call_main(guest, count, arguments), true);
}

void guest_main(struct guest *guest, struct thread *thread)
{
    strand_run(strand_create(guest), thread, run_main);
}

/* A handler may register another, or call exit again. */
static void run_exit_handlers(struct guest *guest, int status)
{
    share_state(NULL, LIBRARY_EXIT_HANDLERS, TOUCH_WRITE);
    while (guest->exit_handlers.count > 0) {
        struct exit_handler handler = guest->exit_handlers.items[--guest->exit_handlers.count];
        if (handler.with_status)
            handler.with_status(status, handler.argument);
        else
            handler.plain(handler.argument);
        share_state(NULL, LIBRARY_EXIT_HANDLERS, TOUCH_WRITE);
    }
    if (guest->exiting)
        return;
    guest->exiting = true;
    guest_call_destructors(guest);
}

void guest_check_may_exit(struct strand *strand, site_t site)
{
    if (!job_site_is_submitted(strand->guest->native->job, site))
        return;
    strand->thread->site = site;
    host_fail(strand->thread->host, FINDING_EXIT,
              "PE %d ended the program in the submitted code, which must return to the driver",
              strand->guest->pe);
}

void guest_exit(const void *pc, int status, bool cleanly)
{
    struct guest *guest = running_strand->guest;
    site_t site = guest_site_of(guest, pc ? pc : running_strand->access.block_pc);
    site_t returned = pc ? 0 : calls_last_return(running_strand);
    if (cleanly) {
        run_exit_handlers(guest, status);
        streams_flush(pc);
    }

    struct strand *strand = strand_enter(NULL);
    struct thread *thread = strand->thread;
    thread->site = site;
    work_pay(strand);
    streams_finish(strand);
    if ((status & 0xFF) != 0) {
        thread->site = pc ? site : returned;
        host_fail(thread->host, FINDING_EXIT, "PE %d exited with status %d%s", guest->pe,
                  status & 0xFF, pc ? "" : ", which main returned");
    }
    if (pc)
        guest_check_may_exit(strand, site);
    thread_stop_others(thread);
    if (guest->library.phase == LIBRARY_RUNNING)
        guest->library.finalize(strand, "at exit");
    locks_free(strand);
    thread_exit(thread);
}

static _Noreturn void pe_exit(int status)
{
    guest_exit(CALLER_PC, status, true);
}

static _Noreturn void pe_exit_at_once(int status)
{
    guest_exit(CALLER_PC, status, false);
}

/* atexit is linked into the program itself, and calls this. */
static int pe_atexit(void (*function)(void *), void *argument)
{
    share_state(NULL, LIBRARY_EXIT_HANDLERS, TOUCH_WRITE);
    *ARRAY_PUSH(running_strand->guest->exit_handlers) =
        (struct exit_handler){.plain = function, .argument = argument};
    return 0;
}

static int pe_on_exit(void (*function)(int, void *), void *argument)
{
    share_state(CALLER_PC, LIBRARY_EXIT_HANDLERS, TOUCH_WRITE);
    *ARRAY_PUSH(running_strand->guest->exit_handlers) =
        (struct exit_handler){.with_status = function, .argument = argument};
    return 0;
}

const struct binding exit_bindings[] = {
    BIND(exit),
    BIND_AS("_exit", pe_exit_at_once),
    BIND_AS("_Exit", pe_exit_at_once),
    BIND_AS("quick_exit", pe_exit_at_once),
    BIND_AS("__cxa_atexit", pe_atexit),
    BIND(on_exit),
    BIND_AS("__cxa_finalize", pe_succeed),
    {0},
};
