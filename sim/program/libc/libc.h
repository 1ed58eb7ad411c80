/* The parts of the C library that each PE has for itself. */
#ifndef SIM_PROGRAM_LIBC_LIBC_H
#define SIM_PROGRAM_LIBC_LIBC_H

#include "sim/program/watch/watch.h"

/* Like access_memory, but only for what others can reach, and not for the first release's tokens.
 */
void report_access(const void *pc, const void *pointer, size_t size_bytes, enum access_kind kind);

/* ---- What threads and PEs share (sharing.c) ---- */

enum library_state {
    LIBRARY_MALLOC,
    LIBRARY_RANDOM,
    LIBRARY_ENVIRONMENT,
    LIBRARY_STRTOK,
    LIBRARY_GETOPT,
    LIBRARY_EXIT_HANDLERS,
    LIBRARY_THREAD_KEYS,
    LIBRARY_DIRECTORY,
    LIBRARY_NAMELESS_FILES,
    LIBRARY_SHMEM_STARTS,
    LIBRARY_STREAM_LOCKS
};

enum stream_use {
    STREAM_BUFFER, /* a write, or a question */
    STREAM_READ,
    STREAM_FLUSH
};

/*
 * The program's call at `pc` is about to use this, and others may run first. The `_too` forms are
 * for a second thing that the same call uses, and let nobody run.
 */
void share_state(const void *pc, enum library_state state, enum touch touch);
void share_state_too(enum library_state state, enum touch touch);
void share_path(const void *pc, const char *path, enum touch touch);
void share_path_too(const char *path, enum touch touch);
void share_descriptor(const void *pc, int descriptor, enum touch touch);
void share_stream(const void *pc, FILE *file, enum stream_use use);

/* Which file a descriptor stands for. The first two return the new descriptor, which may be -1. */
int share_name_descriptor(int descriptor, const char *path);
int share_copy_descriptor(int from, int to);
void share_forget_descriptor(struct streams *streams, int descriptor);

/* flockfile. False if another thread has the lock, and this one would not wait. */
bool share_lock_stream(const void *pc, FILE *file, bool waits);
void share_unlock_stream(const void *pc, FILE *file);

/* What a search assumes because of the functions that the loaded program imports (linux/unseen.c).
 */
unsigned unseen_assumptions(const struct native *native);

/* ---- malloc (linux/reserve.c and allocator.c) ---- */

/* Reserves a heap for each of the program's PEs, as native->malloc_heaps. */
bool malloc_heaps_reserve(struct native *native, struct problem *problem);
void malloc_heaps_release(struct native *native);
struct malloc_heap malloc_heap_of(const struct native *native, int pe);
/* More zeroes at the heap's end, or NULL. */
void *malloc_heap_extend(struct malloc_heap *heap, size_t size_bytes);
void malloc_heap_clear(struct guest *guest);

/* NULL if it does not fit. `site` names the block in reports, and may be 0. */
void *malloc_heap_allocate(struct malloc_heap *heap, size_t size_bytes, site_t site);
void *malloc_heap_allocate_aligned(struct malloc_heap *heap, size_t size_bytes, size_t alignment,
                                   site_t site);
void malloc_heap_release(struct malloc_heap *heap, void *block);
char *malloc_heap_copy_string(struct malloc_heap *heap, const char *string);
/* Where the block around a pointer was allocated, or 0. */
struct object_part malloc_heap_part_at(const struct guest *guest, const void *pointer);
/* The program's realloc, for the C library's functions that call it on the program's behalf. */
void *allocator_resize(const void *pc, void *block, size_t size_bytes);

/* ---- stdio (streams.c, stdio.c) ---- */

static inline struct streams *own_streams(void)
{
    return &running_strand->guest->streams;
}

void streams_open(struct guest *guest);
/* The program's call at `pc`, which may be NULL, flushes all of its files. */
int streams_flush(const void *pc);
/* The process is ending: prints any unfinished line, and flushes its files. */
void streams_finish(struct strand *strand);
void streams_close(struct guest *guest);
/* As the running PE's fileno gives it. */
int streams_descriptor_of(FILE *file);

/* ---- printf and scanf (formats.c) ---- */

/* These report the C library's loads and stores as the program's own, at `pc`. */
void format_read_string(const void *pc, const char *string, size_t most);
/* Leaves `arguments` unread. */
void format_before_printing(const void *pc, const char *format, va_list arguments);
/* `assigned` is what scanf returned. */
void format_after_scanning(const void *pc, const char *format, va_list arguments, int assigned);

/* ---- getopt (options.c) ---- */

void options_free(struct options *options);

/* ---- The rest ---- */

/* The program reads the virtual time. */
uint64_t clock_read_ns(const void *pc);
struct timespec;
/* The virtual time at which a clock will show that, or 0 if it is past. */
uint64_t clock_deadline_ns(int clock, const struct timespec *time);

/* Makes the PE's working directory the real one, if any PE has changed its own. */
void directory_resume(const struct guest *guest);
void directory_forget(struct guest *guest);

/* A mutex at any address. It returns how often the caller now holds it, or 0 if it would not wait.
 */
int locks_take(const void *pc, const void *object, bool nests, bool waits);
void locks_give_back(const void *pc, const void *object);
void locks_reset(const void *pc, const void *object);
void locks_free(struct strand *strand);

/* From inside the simulator. */
struct strand *threads_start(struct strand *parent, void *(*start)(void *), void *argument);

/* ---- The life of a process (process.c) ---- */

void guest_begin(struct guest *guest, struct native *native, int pe);
_Noreturn void guest_main(struct guest *guest, struct thread *thread);
void guest_end(struct guest *guest);
/* These two run the program's own code (linux/entry.c). The first begins with its constructors. */
int guest_call_main(const struct guest *guest, int count, char **arguments);
void guest_call_destructors(const struct guest *guest);
/* The lasting name of the static variable or malloc block at such an address, or NULL. */
struct object_part guest_part_at(const struct guest *guest, uint64_t address);
/* Ends the job in a finding, if the site is in submitted code that a driver has called. */
void guest_check_may_exit(struct strand *strand, site_t site);
/* As exit does, or with `cleanly` false as _exit does. Call it from outside the simulator. */
_Noreturn void guest_exit(const void *pc, int status, bool cleanly);

#endif
