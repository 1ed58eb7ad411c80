/* Which of the program's memory a printf or scanf format makes the C library touch. */
#include "sim/program/libc/libc.h"

#include <ctype.h>
#include <string.h>

#define FLOATING_LETTERS "aAeEfFgG"

struct conversion {
    int stars;
    size_t precision; /* SIZE_MAX if it has none, or has it as an argument */
    bool precision_is_argument;
    const char *length; /* its letters, such as "ll", up to `letter` */
    const char *letter;
};

/* Finds the next one but "%%". Numbered arguments, as in "%2$s", end the search. */
static bool next_conversion(const char **format, struct conversion *found)
{
    const char *at = strchr(*format, '%');
    while (at && at[1] == '%')
        at = strchr(at + 2, '%');
    if (!at)
        return false;
    *found = (struct conversion){.precision = SIZE_MAX};
    for (at++; *at && strchr("-+ #'.*0123456789", *at); at++) {
        found->stars += *at == '*';
        if (*at == '.' && at[1] == '*')
            found->precision_is_argument = true;
        else if (*at == '.')
            found->precision = isdigit((unsigned char)at[1]) ? strtoul(at + 1, NULL, 10) : 0;
    }
    found->length = at;
    found->letter = at + strspn(at, "hlLqjzt");
    *format = found->letter + 1;
    return *found->letter != '\0' && *found->letter != '$';
}

static size_t number_bytes(const struct conversion *conversion)
{
    const char *length = conversion->length;
    bool plain = length == conversion->letter;
    if (strchr(FLOATING_LETTERS, *conversion->letter))
        return plain ? sizeof(float) : *length == 'L' ? sizeof(long double) : sizeof(double);
    if (*length == 'h')
        return length[1] == 'h' ? sizeof(char) : sizeof(short);
    return plain && *conversion->letter != 'p' ? sizeof(int) : sizeof(int64_t);
}

void format_read_string(const void *pc, const char *string, size_t most)
{
    const struct guest *guest = running_strand->guest;
    uint64_t offset = (uintptr_t)string - (uintptr_t)guest->copy->base;
    if (!string || offset < guest->native->image.writable.offset) /* a literal cannot change */
        return;
    size_t length = strnlen(string, most);
    access_memory(pc, string, length + (length < most), ACCESS_LOAD);
}

/* NOLINTBEGIN(bugprone-branch-clone): the check takes every va_arg for the same. */
void format_before_printing(const void *pc, const char *format, va_list arguments)
{
    va_list rest;
    va_copy(rest, arguments);
    format_read_string(pc, format, SIZE_MAX);
    for (struct conversion it; next_conversion(&format, &it);) {
        int last_star = -1;
        for (int i = 0; i < it.stars; i++)
            last_star = va_arg(rest, int);
        if (it.precision_is_argument && last_star >= 0)
            it.precision = (size_t)last_star;
        if (*it.length == 's')
            format_read_string(pc, va_arg(rest, const char *), it.precision);
        else if (strchr(FLOATING_LETTERS, *it.letter) && *it.length == 'L')
            (void)va_arg(rest, long double);
        else if (strchr(FLOATING_LETTERS, *it.letter))
            (void)va_arg(rest, double);
        else if (*it.letter != 'm')
            (void)va_arg(rest, long); /* an int or a pointer takes the same room */
    }
    va_end(rest);
}
/* NOLINTEND(bugprone-branch-clone) */

void format_after_scanning(const void *pc, const char *format, va_list arguments, int assigned)
{
    for (struct conversion it; assigned > 0 && next_conversion(&format, &it);) {
        if (*it.letter == '[') {
            format += *format == '^';
            format += 1 + strcspn(format + 1, "]");
        }
        if (it.stars > 0)
            continue;
        char *to = va_arg(arguments, char *);
        size_t size_bytes = *it.letter == 'c' ? 1 : number_bytes(&it);
        if (*it.letter == 's' || *it.letter == '[')
            size_bytes = strlen(to) + 1;
        access_memory(pc, to, size_bytes, ACCESS_STORE);
        assigned -= *it.letter != 'n';
    }
}
