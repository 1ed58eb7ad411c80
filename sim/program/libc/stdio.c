/* The calls that move bytes between the program's memory and a stream, and report both uses. */
#include "sim/program/guest/binding.h"
#include "sim/program/libc/libc.h"

/* ---- Printing and scanning ---- */

static int print(const void *pc, FILE *file, const char *format, va_list arguments)
{
    format_before_printing(pc, format, arguments);
    share_stream(pc, file, STREAM_BUFFER);
    return vfprintf(file, format, arguments);
}

static int pe_vprintf(const char *format, va_list arguments)
{
    return print(CALLER_PC, own_streams()->output.file, format, arguments);
}

static int pe_vfprintf(FILE *file, const char *format, va_list arguments)
{
    return print(CALLER_PC, file, format, arguments);
}

static int pe_printf(const char *format, ...)
{
    RETURN_WITH_ARGUMENTS(format, print(CALLER_PC, own_streams()->output.file, format, arguments));
}

static int pe_fprintf(FILE *file, const char *format, ...)
{
    RETURN_WITH_ARGUMENTS(format, print(CALLER_PC, file, format, arguments));
}

/* Objects that another compiler built with _FORTIFY_SOURCE call this instead. */
static int pe_printf_checked(int level, const char *format, ...)
{
    (void)level;
    RETURN_WITH_ARGUMENTS(format, print(CALLER_PC, own_streams()->output.file, format, arguments));
}

static int pe_puts(const char *string)
{
    format_read_string(CALLER_PC, string, SIZE_MAX);
    share_stream(CALLER_PC, own_streams()->output.file, STREAM_BUFFER);
    return fprintf(own_streams()->output.file, "%s\n", string);
}

static int pe_fputs(const char *string, FILE *file)
{
    format_read_string(CALLER_PC, string, SIZE_MAX);
    share_stream(CALLER_PC, file, STREAM_BUFFER);
    return fputs(string, file);
}

static int pe_putchar(int character)
{
    share_stream(CALLER_PC, own_streams()->output.file, STREAM_BUFFER);
    return putc(character, own_streams()->output.file);
}

static int pe_getchar(void)
{
    share_stream(CALLER_PC, own_streams()->input, STREAM_READ);
    return getc(own_streams()->input);
}

static int scan(const void *pc, FILE *file, const char *format, va_list arguments)
{
    va_list targets;
    va_copy(targets, arguments);
    share_stream(pc, file, STREAM_READ);
    int count = vfscanf(file, format, arguments);
    format_after_scanning(pc, format, targets, count);
    va_end(targets);
    return count;
}

static int pe_vscanf(const char *format, va_list arguments)
{
    return scan(CALLER_PC, own_streams()->input, format, arguments);
}

static int pe_scanf(const char *format, ...)
{
    RETURN_WITH_ARGUMENTS(format, scan(CALLER_PC, own_streams()->input, format, arguments));
}

static int pe_fscanf(FILE *file, const char *format, ...)
{
    RETURN_WITH_ARGUMENTS(format, scan(CALLER_PC, file, format, arguments));
}

static int pe_sscanf(const char *string, const char *format, ...)
{
    va_list arguments, targets;
    va_start(arguments, format);
    va_copy(targets, arguments);
    format_read_string(CALLER_PC, string, SIZE_MAX);
    int count = vsscanf(string, format, arguments);
    format_after_scanning(CALLER_PC, format, targets, count);
    va_end(targets);
    va_end(arguments);
    return count;
}

/* ---- Blocks and lines ---- */

static size_t pe_fwrite(const void *bytes, size_t element_bytes, size_t count, FILE *file)
{
    access_memory(CALLER_PC, bytes, element_bytes * count, ACCESS_LOAD);
    share_stream(CALLER_PC, file, STREAM_BUFFER);
    return fwrite(bytes, element_bytes, count, file);
}

static size_t pe_fread(void *bytes, size_t element_bytes, size_t count, FILE *file)
{
    share_stream(CALLER_PC, file, STREAM_READ);
    count = fread(bytes, element_bytes, count, file);
    access_memory(CALLER_PC, bytes, element_bytes * count, ACCESS_STORE);
    return count;
}

static char *pe_fgets(char *line, int capacity, FILE *file)
{
    share_stream(CALLER_PC, file, STREAM_READ);
    line = fgets(line, capacity, file);
    access_memory(CALLER_PC, line, line ? strlen(line) + 1 : 0, ACCESS_STORE);
    return line;
}

/* The real one would hand the program's block to the real realloc. */
static ssize_t pe_getdelim(char **line, size_t *capacity, int delimiter, FILE *file)
{
    char *own = NULL;
    share_stream(CALLER_PC, file, STREAM_READ);
    ssize_t length = getdelim(&own, &(size_t){0}, delimiter, file);
    if (length >= 0 && (!*line || *capacity <= (size_t)length)) {
        char *grown = allocator_resize(CALLER_PC, *line, (size_t)length + 1);
        *line = grown ? grown : *line;
        *capacity = grown ? (size_t)length + 1 : *capacity;
        length = grown ? length : -1;
    }
    if (length >= 0)
        memcpy(*line, own, (size_t)length + 1);
    free(own);
    return length;
}

static ssize_t pe_getline(char **line, size_t *capacity, FILE *file)
{
    return pe_getdelim(line, capacity, '\n', file);
}

/* The C library's headers rename these after the standard in use. */
#define BIND_SCANNER(name) \
    BIND(name), BIND_AS("__isoc99_" #name, pe_##name), BIND_AS("__isoc23_" #name, pe_##name)

const struct binding stdio_bindings[] = {
    BIND(printf),
    BIND(vprintf),
    BIND_AS("__printf_chk", pe_printf_checked),
    BIND(fprintf),
    BIND(vfprintf),
    BIND(puts),
    BIND(fputs),
    BIND(putchar),
    BIND_AS("putchar_unlocked", pe_putchar),
    BIND(getchar),
    BIND_AS("getchar_unlocked", pe_getchar),
    BIND_SCANNER(scanf),
    BIND_SCANNER(vscanf),
    BIND_SCANNER(fscanf),
    BIND_SCANNER(sscanf),
    BIND(fgets),
    BIND(fwrite),
    BIND(fread),
    BIND(getdelim),
    BIND(getline),
    {0},
};
