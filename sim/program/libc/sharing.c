/*
 * What a PE's threads share inside the C library, and PEs through files, made visible to a search.
 * A call that uses such state begins a step, and touches the state's name. A timed run needs
 * little of this.
 */
#include "sim/program/libc/libc.h"
#include "traces/platform/isolate.h"
#include "traces/support/file.h"

#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Marks the name of a file itself, as against that of a position in it. */
#define COMMON_FILE ((uint64_t)1 << 55)

static bool has_threads(void)
{
    return running_strand->guest->strands.count > 1;
}

static bool is_searched(void)
{
    const struct thread *thread = running_strand->thread;
    return !thread_is_timed(thread) && thread_uses_new_rules(thread);
}

static void begin_step(const void *pc)
{
    struct strand *strand = strand_enter(pc);
    host_yield(strand->thread->host);
    strand_leave(strand);
}

static void touch_own(uint64_t number, enum touch touch)
{
    host_touch(running_strand->thread->host, STATE_NAME(STATE_PROGRAM, number), touch);
}

void share_state(const void *pc, enum library_state state, enum touch touch)
{
    if (!has_threads() || !is_searched())
        return;
    begin_step(pc);
    touch_own(state, touch);
}

void share_state_too(enum library_state state, enum touch touch)
{
    if (has_threads() && is_searched())
        touch_own(state, touch);
}

/* ---- Files ---- */

/* Files are told apart by their last names, which are the same in every run; inodes are not. */
static uint64_t number_of_path(const char *path)
{
    uint64_t hash = 0;
    for (const char *letter = path_name(path); *letter; letter++)
        hash = mix_bits(hash + (uint8_t)*letter);
    return hash >> 9;
}

/* Pipes, temporary files and the like belong to their PE, and all count as one. */
static uint64_t number_of_descriptor(int descriptor)
{
    const struct streams *streams = own_streams();
    for (size_t i = streams->named.count; i-- > 0;)
        if (streams->named.items[i].descriptor == descriptor)
            return streams->named.items[i].number;
    return LIBRARY_NAMELESS_FILES;
}

void share_forget_descriptor(struct streams *streams, int descriptor)
{
    for (size_t i = streams->named.count; i-- > 0;)
        if (streams->named.items[i].descriptor == descriptor)
            streams->named.items[i] = streams->named.items[--streams->named.count];
}

int share_name_descriptor(int descriptor, const char *path)
{
    share_forget_descriptor(own_streams(), descriptor);
    if (descriptor >= 0)
        *ARRAY_PUSH(own_streams()->named) =
            (struct named_descriptor){descriptor, number_of_path(path)};
    return descriptor;
}

int share_copy_descriptor(int from, int to)
{
    uint64_t number = number_of_descriptor(from);
    share_forget_descriptor(own_streams(), to);
    if (to >= 0)
        *ARRAY_PUSH(own_streams()->named) = (struct named_descriptor){to, number};
    return to;
}

/* Even a read moves a position, which the PE's threads share. */
static void touch_file(uint64_t number, enum touch touch)
{
    touch_own(number, TOUCH_WRITE);
    if (number != LIBRARY_NAMELESS_FILES)
        thread_touch_common(running_strand->thread, STATE_NAME(STATE_PROGRAM, number | COMMON_FILE),
                            touch);
}

/* A submission must keep away from keys, sources, feedback and the files that show a process. */
static void check_not_guarded(const void *pc, const char *path)
{
    static const char *const guarded[] = {"*.[sS][cC][nN]", "*.[cChH]",     "*.golden",
                                          "*.html",         "/proc/[0-9]*", NULL};
    if (!path || !running_strand->guest->native->is_handed_in)
        return;
    char *real = realpath(path, NULL);
    bool is_guarded = string_matches_any(real ? real : path, guarded);
    free(real);
    if (is_guarded)
        host_fail(strand_enter(pc)->thread->host, FINDING_BAD_ARGUMENT,
                  "a submission may not use the file '%s'", path);
}

void share_path_too(const char *path, enum touch touch)
{
    if (!path)
        return;
    check_not_guarded(NULL, path);
    if (touch == TOUCH_WRITE)
        isolate_claim_files();
    bool is_random = strcmp(path, "/dev/urandom") == 0 || strcmp(path, "/dev/random") == 0;
    thread_assume(running_strand->thread, is_random ? ASSUMES_RANDOMNESS : ASSUMES_FILES);
    if (!is_searched())
        return;
    touch_own(LIBRARY_DIRECTORY, TOUCH_READ);
    touch_file(number_of_path(path), touch);
}

void share_path(const void *pc, const char *path, enum touch touch)
{
    check_not_guarded(pc, path);
    if (is_searched()) {
        begin_step(pc);
    } else if (path && touch == TOUCH_READ) {
        /* A thread that keeps asking for one file may be waiting for another to make it. */
        struct strand *strand = running_strand;
        strand_step_in(strand);
        pace_exchanged(strand, pc, number_of_path(path));
        strand_leave(strand);
    }
    share_path_too(path, touch);
}

static bool is_shared(int descriptor)
{
    return descriptor != STDOUT_FILENO && descriptor != STDERR_FILENO &&
           (has_threads() || number_of_descriptor(descriptor) != LIBRARY_NAMELESS_FILES) &&
           is_searched();
}

void share_descriptor(const void *pc, int descriptor, enum touch touch)
{
    if (!is_shared(descriptor))
        return;
    begin_step(pc);
    touch_file(number_of_descriptor(descriptor), touch);
}

/* ---- Streams ---- */

/* Other PEs cannot tell when a call was made that stays within the stream's buffer. */
static bool reaches_file(FILE *file, enum stream_use use)
{
#ifdef __GLIBC__
    bool is_drained = file->_IO_read_ptr == file->_IO_read_end;
#else
    bool is_drained = __freadahead(file) == 0;
#endif
    return use == STREAM_FLUSH || (use == STREAM_READ && is_drained);
}

static struct stream_lock *lock_of(const FILE *file)
{
    struct streams *streams = own_streams();
    for (size_t i = 0; i < streams->locks.count; i++)
        if (streams->locks.items[i].file == file)
            return &streams->locks.items[i];
    return NULL;
}

static bool is_locked_by_another(const FILE *file)
{
    const struct stream_lock *lock = lock_of(file);
    return lock && lock->owner != running_strand;
}

static void await_stream(const void *pc, const FILE *file)
{
    if (!is_locked_by_another(file))
        return;
    struct strand *strand = strand_enter(pc);
    do {
        host_wait(strand->thread->host, &strand->guest->streams.unlocked, NULL,
                  (struct wait){WAIT_MUTEX, NONE, .segment = NONE});
        running_strand = strand;
    } while (is_locked_by_another(file));
    strand_leave(strand);
}

void share_stream(const void *pc, FILE *file, enum stream_use use)
{
    int descriptor = streams_descriptor_of(file);
    bool shared = is_shared(descriptor);
    if (shared && (has_threads() || reaches_file(file, use)))
        begin_step(pc);
    await_stream(pc, file);
    if (!shared)
        return;
    touch_own(LIBRARY_STREAM_LOCKS, TOUCH_READ);
    touch_file(number_of_descriptor(descriptor), __fwritable(file) ? TOUCH_WRITE : TOUCH_READ);
}

bool share_lock_stream(const void *pc, FILE *file, bool waits)
{
    if (!thread_uses_new_rules(running_strand->thread))
        return true;
    share_state(pc, LIBRARY_STREAM_LOCKS, TOUCH_WRITE);
    if (!waits && is_locked_by_another(file))
        return false;
    await_stream(pc, file);
    share_state_too(LIBRARY_STREAM_LOCKS, TOUCH_WRITE);
    struct strand *strand = strand_enter(pc);
    if (!lock_of(file))
        *ARRAY_PUSH(strand->guest->streams.locks) = (struct stream_lock){file, strand, 0};
    lock_of(file)->depth++;
    thread_acquire(strand->thread, STATE_NAME(STATE_PROGRAM, LIBRARY_STREAM_LOCKS));
    strand_leave(strand);
    return true;
}

void share_unlock_stream(const void *pc, FILE *file)
{
    if (!lock_of(file) || is_locked_by_another(file))
        return;
    share_state(pc, LIBRARY_STREAM_LOCKS, TOUCH_WRITE);
    struct strand *strand = strand_enter(pc);
    struct streams *streams = &strand->guest->streams;
    struct stream_lock *lock = lock_of(file);
    if (--lock->depth == 0)
        *lock = streams->locks.items[--streams->locks.count];
    thread_release(strand->thread, STATE_NAME(STATE_PROGRAM, LIBRARY_STREAM_LOCKS));
    host_broadcast(strand->thread->host, &streams->unlocked);
    strand_leave(strand);
}
