/* perror, <err.h> and <error.h>. The real ones would use pgasim's stderr, and pgasim's exit. */
#include "sim/program/guest/binding.h"
#include "sim/program/libc/libc.h"
#include "traces/support/file.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

static void pe_perror(const char *prefix)
{
    bool has_prefix = prefix && *prefix;
    fprintf(running_strand->guest->streams.errors.file, "%s%s%s\n", has_prefix ? prefix : "",
            has_prefix ? ": " : "", strerror(errno));
}

/* "PROGRAM: MESSAGE: REASON", where the last two are optional. */
static void complain(int error_number, const char *format, va_list arguments)
{
    const struct guest *guest = running_strand->guest;
    FILE *stream = guest->streams.errors.file;
    fprintf(stream, "%s: ", path_name(guest->native->arguments.items[0]));
    if (format)
        vfprintf(stream, format, arguments);
    fprintf(stream, "%s%s\n", format && error_number ? ": " : "",
            error_number ? strerror(error_number) : "");
}

#define COMPLAIN(error_number) WITH_ARGUMENTS(format, complain(error_number, format, arguments))

static void pe_warn(const char *format, ...)
{
    COMPLAIN(errno);
}

static void pe_warnx(const char *format, ...)
{
    COMPLAIN(0);
}

static void pe_err(int status, const char *format, ...)
{
    COMPLAIN(errno);
    guest_exit(CALLER_PC, status, true);
}

static void pe_errx(int status, const char *format, ...)
{
    COMPLAIN(0);
    guest_exit(CALLER_PC, status, true);
}

static void pe_error(int status, int error_number, const char *format, ...)
{
    COMPLAIN(error_number);
    if (status != 0)
        guest_exit(CALLER_PC, status, true);
}

const struct binding complaint_bindings[] = {
    BIND(perror), BIND(warn), BIND(warnx), BIND(err), BIND(errx), BIND(error), {0},
};
