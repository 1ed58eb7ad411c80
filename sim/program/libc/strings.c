/* The C library is not instrumented, so these report what its memory and string functions touch. */
#include "model/arithmetic.h"
#include "sim/program/guest/binding.h"
#include "sim/program/libc/libc.h"

#include <stdarg.h>

static void *copy(const void *pc, void *to, const void *from, size_t size_bytes)
{
    access_memory(pc, from, size_bytes, ACCESS_LOAD);
    access_memory(pc, to, size_bytes, ACCESS_STORE);
    return size_bytes > 0 ? memmove(to, from, size_bytes) : to;
}

static void *fill(const void *pc, void *to, int byte, size_t size_bytes)
{
    access_memory(pc, to, size_bytes, ACCESS_STORE);
    return size_bytes > 0 ? memset(to, byte, size_bytes) : to;
}

/* Strings are read only up to their first difference. */
static int compare(const void *pc, const void *one, const void *other, size_t most,
                   bool are_strings)
{
    const unsigned char *a = one, *b = other;
    size_t same = 0;
    while (are_strings && same < most && a[same] == b[same] && a[same])
        same++;
    size_t size_bytes = are_strings ? smaller(same + 1, most) : most;
    access_memory(pc, a, size_bytes, ACCESS_LOAD);
    access_memory(pc, b, size_bytes, ACCESS_LOAD);
    return are_strings ? strncmp(one, other, most) : most ? memcmp(one, other, most) : 0;
}

static size_t measure(const void *pc, const char *string, size_t most)
{
    access_memory(pc, string, smaller(strnlen(string, most) + 1, most), ACCESS_LOAD);
    return strnlen(string, most);
}

static void *pe_memmove(void *to, const void *from, size_t size_bytes)
{
    return copy(CALLER_PC, to, from, size_bytes);
}

static void *pe_mempcpy(void *to, const void *from, size_t size_bytes)
{
    return (char *)copy(CALLER_PC, to, from, size_bytes) + size_bytes;
}

static void pe_bcopy(const void *from, void *to, size_t size_bytes)
{
    copy(CALLER_PC, to, from, size_bytes);
}

static void *pe_memset(void *to, int byte, size_t size_bytes)
{
    return fill(CALLER_PC, to, byte, size_bytes);
}

static void pe_bzero(void *to, size_t size_bytes)
{
    fill(CALLER_PC, to, 0, size_bytes);
}

static int pe_memcmp(const void *one, const void *other, size_t size_bytes)
{
    return compare(CALLER_PC, one, other, size_bytes, false);
}

static int pe_strcmp(const char *one, const char *other)
{
    return compare(CALLER_PC, one, other, PTRDIFF_MAX, true);
}

static int pe_strncmp(const char *one, const char *other, size_t most)
{
    return compare(CALLER_PC, one, other, most, true);
}

static size_t pe_strlen(const char *string)
{
    return measure(CALLER_PC, string, PTRDIFF_MAX);
}

static size_t pe_strnlen(const char *string, size_t most)
{
    return measure(CALLER_PC, string, most);
}

static char *pe_strcpy(char *to, const char *from)
{
    return copy(CALLER_PC, to, from, strlen(from) + 1);
}

static char *pe_strncpy(char *to, const char *from, size_t size_bytes)
{
    size_t length = strnlen(from, size_bytes);
    copy(CALLER_PC, to, from, length);
    fill(CALLER_PC, to + length, 0, size_bytes - length);
    return to;
}

static char *pe_strcat(char *to, const char *from)
{
    copy(CALLER_PC, to + measure(CALLER_PC, to, PTRDIFF_MAX), from, strlen(from) + 1);
    return to;
}

static char *pe_strncat(char *to, const char *from, size_t most)
{
    char *end = to + measure(CALLER_PC, to, PTRDIFF_MAX);
    size_t length = strnlen(from, most);
    copy(CALLER_PC, end, from, length);
    fill(CALLER_PC, end + length, 0, 1);
    return to;
}

static void pe_qsort(void *array, size_t count, size_t element_bytes,
                     int (*order)(const void *, const void *))
{
    if (count < 2)
        return;
    qsort(array, count, element_bytes, order);
    access_memory(CALLER_PC, array, count * element_bytes, ACCESS_STORE);
}

/* It may read some of the program's strings unseen, so a loop around it proves nothing. */
static int format_into(const void *pc, char *to, size_t capacity, const char *format,
                       va_list arguments)
{
    format_before_printing(pc, format, arguments);
    int length = capacity == SIZE_MAX ? vsprintf(to, format, arguments)
                                      : vsnprintf(to, capacity, format, arguments);
    access_memory(pc, to, length < 0 ? 0 : smaller((size_t)length + 1, capacity), ACCESS_STORE);
    loop_note_progress(running_strand->thread);
    return length;
}

static int pe_sprintf(char *to, const char *format, ...)
{
    RETURN_WITH_ARGUMENTS(format, format_into(CALLER_PC, to, SIZE_MAX, format, arguments));
}

static int pe_snprintf(char *to, size_t capacity, const char *format, ...)
{
    RETURN_WITH_ARGUMENTS(format, format_into(CALLER_PC, to, capacity, format, arguments));
}

const struct binding string_bindings[] = {
    BIND_AS("memcpy", pe_memmove),
    BIND(memmove),
    BIND(mempcpy),
    BIND(bcopy),
    BIND(memset),
    BIND(bzero),
    BIND(memcmp),
    BIND_AS("bcmp", pe_memcmp),
    BIND(strcmp),
    BIND(strncmp),
    BIND(strlen),
    BIND(strnlen),
    BIND(strcpy),
    BIND(strncpy),
    BIND(strcat),
    BIND(strncat),
    BIND(qsort),
    BIND(sprintf),
    BIND(snprintf),
    BIND_AS("__tsan_memcpy", pe_memmove),
    BIND_AS("__tsan_memmove", pe_memmove),
    BIND_AS("__tsan_memset", pe_memset),
    {0},
};
