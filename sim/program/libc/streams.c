/*
 * Each PE has its own stdin, stdout and stderr. Output becomes events, a whole line at a time.
 * As under oshrun, only PE 0 has any input; a search gives it the same input in every run.
 */
#include "model/arithmetic.h"
#include "sim/program/guest/binding.h"
#include "sim/program/libc/libc.h"

#include <inttypes.h>
#include <stdio_ext.h>
#include <unistd.h>

enum {
    MAX_LINE_BYTES = 1 << 20,
    POINTER_DIGITS = 12
};

/* ---- Output ---- */

/* What %p printed becomes the simulated address, so that output is the same in every run. */
static void disguise_pointers(const struct guest *guest, struct text *line)
{
    for (size_t from = 0; from < line->length;) {
        char *start = strstr(line->bytes + from, "0x");
        if (!start)
            return;
        size_t digits = strspn(start + 2, "0123456789abcdef");
        char spelled[POINTER_DIGITS + 1] = "";
        memcpy(spelled, start + 2, digits <= POINTER_DIGITS ? digits : 0);
        uint64_t word = strtoull(spelled, NULL, 16), disguised = guest_disguise(guest, word);
        from = (size_t)(start - line->bytes) + 2;
        if (disguised != word) {
            char *rest = alloc_string(start + 2 + digits);
            line->length = from;
            text_format(line, "%" PRIx64 "%s", disguised, rest);
            free(rest);
        }
    }
}

static void print_line(struct strand *strand, struct output *output, struct text *line)
{
    disguise_pointers(strand->guest, line);
    bool is_error = output == &strand->guest->streams.errors;
    site_t site = strand->thread->site;
    if (line == &output->submitted_line)
        strand->thread->site = output->submitted_site;
    (is_error ? thread_print_error : thread_print)(strand->thread, text_string(line));
    strand->thread->site = site;
    text_clear(line);
}

static const void *printing_pc(void)
{
    struct stack_frame frame = {0};
    stack_find_frames(running_strand->guest, &frame, 1);
    return frame.pc;
}

static void end_line(struct output *output, struct text *line)
{
    struct strand *strand = strand_enter(printing_pc());
    print_line(strand, output, line);
    thread_count_step(strand->thread);
    stall_note_call(strand, true);
    strand_leave(strand);
}

/* The line that the running code adds to. What a driver prints ends a submission's. */
static struct text *choose_line(struct output *output)
{
    const struct guest *guest = running_strand ? running_strand->guest : NULL;
    if (!guest || !job_has_driver(guest->native->job))
        return &output->line;
    site_t site = guest_site_of(guest, printing_pc());
    if (job_site_is_submitted(guest->native->job, site)) {
        output->submitted_site = site;
        return &output->submitted_line;
    }
    if (output->submitted_line.length > 0)
        end_line(output, &output->submitted_line);
    return &output->line;
}

static ssize_t write_output(void *cookie, const char *bytes, size_t size_bytes)
{
    struct output *output = cookie;
    if (running_strand && output != &running_strand->guest->streams.errors)
        loop_note_output(running_strand->thread, bytes, size_bytes);
    struct text *line = choose_line(output);
    for (const char *end = bytes + size_bytes; bytes < end; bytes++) {
        char byte = *bytes;
        if (byte != '\n' && byte != '\0')
            text_add_bytes(line, &byte, 1);
        if (running_strand && (byte == '\n' || line->length >= MAX_LINE_BYTES))
            end_line(output, line);
    }
    return (ssize_t)size_bytes;
}

static void finish_output(struct strand *strand, struct output *output)
{
    if (output->line.length > 0)
        print_line(strand, output, &output->line);
    if (output->submitted_line.length > 0)
        print_line(strand, output, &output->submitted_line);
}

/* ---- Input ---- */

static ssize_t read_input(void *cookie, char *bytes, size_t size_bytes)
{
    struct guest *guest = cookie;
    struct text *input = &guest->native->input;
    if (guest->pe != 0)
        return 0;
    if (guest->streams.input_position == input->length && !guest->native->is_input_whole) {
        char block[4096];
        ssize_t length = read(STDIN_FILENO, block, sizeof block);
        if (length <= 0)
            return length;
        text_add_bytes(input, block, (size_t)length);
    }
    size_bytes = smaller(size_bytes, input->length - guest->streams.input_position);
    memcpy(bytes, input->bytes + guest->streams.input_position, size_bytes);
    guest->streams.input_position += size_bytes;
    return (ssize_t)size_bytes;
}

/* ---- Opening and closing ---- */

/* One thread runs at a time, and one that crashes or is abandoned must not keep a lock. */
static FILE *without_locking(FILE *file)
{
    if (file)
        __fsetlocking(file, FSETLOCKING_BYCALLER);
    return file;
}

static void open_output(struct output *output)
{
    output->own =
        without_locking(fopencookie(output, "w", (cookie_io_functions_t){.write = write_output}));
    output->file = output->own;
    setvbuf(output->own, NULL, _IONBF, 0);
}

void streams_open(struct guest *guest)
{
    struct streams *streams = &guest->streams;
    streams->finish = streams_finish;
    streams->own_input =
        without_locking(fopencookie(guest, "r", (cookie_io_functions_t){.read = read_input}));
    streams->input = streams->own_input;
    streams->unlocked.name = STATE_NAME(STATE_PROGRAM, LIBRARY_STREAM_LOCKS);
    open_output(&streams->output);
    open_output(&streams->errors);
}

/* While this thread waits for its turn, another may close a file. */
int streams_flush(const void *pc)
{
    const struct streams *streams = own_streams();
    int result = 0;
    for (size_t i = 0; i < streams->files.count; i++) {
        if (__fpending(streams->files.items[i]) > 0)
            share_descriptor(pc, fileno(streams->files.items[i]), TOUCH_WRITE);
        if (i < streams->files.count)
            result |= fflush(streams->files.items[i]);
    }
    return result;
}

void streams_finish(struct strand *strand)
{
    struct streams *streams = &strand->guest->streams;
    finish_output(strand, &streams->output);
    finish_output(strand, &streams->errors);
    for (size_t i = 0; i < streams->files.count; i++)
        fflush(streams->files.items[i]);
}

static void close_output(struct output *output)
{
    __fpurge(output->own);
    fclose(output->own);
    text_free(&output->line);
    text_free(&output->submitted_line);
}

void streams_close(struct guest *guest)
{
    struct streams *streams = &guest->streams;
    while (streams->files.count > 0) {
        FILE *file = streams->files.items[--streams->files.count];
        share_forget_descriptor(streams, fileno(file));
        fclose(file);
    }
    /* A search would soon run out of those that the program leaves open. */
    FOR_EACH (const struct named_descriptor, named, streams->named)
        close(named->descriptor);
    free(streams->files.items);
    free(streams->named.items);
    free(streams->locks.items);
    close_output(&streams->errors);
    close_output(&streams->output);
    fclose(streams->own_input);
}

/* The descriptor that one of the PE's standard streams stands for, or -1. */
static int standard_number(const FILE *file)
{
    const struct streams *streams = own_streams();
    if (file == streams->own_input)
        return STDIN_FILENO;
    if (file == streams->output.own)
        return STDOUT_FILENO;
    return file == streams->errors.own ? STDERR_FILENO : -1;
}

static FILE *remember(FILE *file)
{
    if (file)
        *ARRAY_PUSH(own_streams()->files) = without_locking(file);
    return file;
}

static FILE *with_name(FILE *file, const char *path)
{
    if (file && path)
        share_name_descriptor(fileno(file), path);
    return file;
}

static FILE *open_stream(const void *pc, const char *path, const char *mode)
{
    share_path(pc, path, mode[0] == 'r' ? TOUCH_READ : TOUCH_WRITE);
    return with_name(remember(fopen(path, mode)), path);
}

static FILE *pe_fopen(const char *path, const char *mode)
{
    return open_stream(CALLER_PC, path, mode);
}

static FILE *pe_tmpfile(void)
{
    return remember(tmpfile());
}

static FILE *pe_fdopen(int descriptor, const char *mode)
{
    const struct streams *streams = own_streams();
    FILE *standard[] = {streams->own_input, streams->output.own, streams->errors.own};
    return descriptor >= 0 && descriptor <= STDERR_FILENO ? standard[descriptor]
                                                          : remember(fdopen(descriptor, mode));
}

static int pe_fclose(FILE *file)
{
    struct streams *streams = own_streams();
    if (standard_number(file) >= 0)
        return 0;
    share_stream(CALLER_PC, file, STREAM_FLUSH);
    share_forget_descriptor(own_streams(), fileno(file));
    for (size_t i = 0; i < streams->files.count; i++)
        if (streams->files.items[i] == file)
            streams->files.items[i] = streams->files.items[--streams->files.count];
    return fclose(file);
}

static FILE *pe_freopen(const char *path, const char *mode, FILE *file)
{
    struct streams *streams = own_streams();
    FILE **variables[] = {&streams->input, &streams->output.file, &streams->errors.file};
    int number = standard_number(file);
    if (number < 0) {
        share_stream(CALLER_PC, file, STREAM_FLUSH);
        share_path_too(path, TOUCH_WRITE);
        return with_name(freopen(path, mode, file), path);
    }
    FILE *opened = path ? open_stream(CALLER_PC, path, mode) : file;
    if (opened)
        *variables[number] = opened;
    return opened;
}

/* Given NULL, the real one would flush the files of every PE. */
static int pe_fflush(FILE *file)
{
    if (!file)
        return streams_flush(CALLER_PC);
    share_stream(CALLER_PC, file, STREAM_FLUSH);
    return fflush(file);
}

int streams_descriptor_of(FILE *file)
{
    return standard_number(file) >= 0 ? standard_number(file) : fileno(file);
}

static int pe_close(int descriptor)
{
    if (descriptor >= 0 && descriptor <= STDERR_FILENO)
        return 0;
    share_descriptor(CALLER_PC, descriptor, TOUCH_READ);
    share_forget_descriptor(own_streams(), descriptor);
    return close(descriptor);
}

/* The real descriptors 0 to 2 are pgasim's own. */
static int pe_dup2(int from, int to)
{
    return to >= 0 && to <= STDERR_FILENO ? to : share_copy_descriptor(from, dup2(from, to));
}

/* ---- Descriptors, of which the first three are the PE's own ---- */

static ssize_t pe_write(int descriptor, const void *bytes, size_t size_bytes)
{
    struct streams *streams = own_streams();
    access_memory(CALLER_PC, bytes, size_bytes, ACCESS_LOAD);
    share_descriptor(CALLER_PC, descriptor, TOUCH_WRITE);
    if (descriptor != STDOUT_FILENO && descriptor != STDERR_FILENO)
        return write(descriptor, bytes, size_bytes);
    return write_output(descriptor == STDOUT_FILENO ? &streams->output : &streams->errors, bytes,
                        size_bytes);
}

static ssize_t pe_read(int descriptor, void *bytes, size_t size_bytes)
{
    share_descriptor(CALLER_PC, descriptor, TOUCH_READ);
    ssize_t length = descriptor == STDIN_FILENO
                         ? read_input(running_strand->guest, bytes, size_bytes)
                         : read(descriptor, bytes, size_bytes);
    access_memory(CALLER_PC, bytes, length > 0 ? (size_t)length : 0, ACCESS_STORE);
    return length;
}

const struct binding stream_bindings[] = {
    BIND(fopen),
    BIND_AS("fopen64", pe_fopen),
    BIND(tmpfile),
    BIND(fdopen),
    BIND(fclose),
    BIND(freopen),
    BIND_AS("freopen64", pe_freopen),
    BIND(fflush),
    BIND_AS("fileno", streams_descriptor_of),
    BIND(close),
    BIND(dup2),
    /* Output is always line-buffered, and a program's buffer may be gone before its file is. */
    BIND_AS("setvbuf", pe_succeed),
    BIND_AS("setbuf", pe_succeed),
    BIND_AS("setbuffer", pe_succeed),
    BIND_AS("setlinebuf", pe_succeed),
    BIND(write),
    BIND(read),
    {0},
};
