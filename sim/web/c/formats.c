/*
 * printf and scanf. The program's further arguments take 8 bytes each, and so do its longs and
 * sizes, so each conversion is rewritten before the C library sees it.
 */
#include "model/arithmetic.h"
#include "sim/program/build/bindings.h"
#include "sim/web/c/emulator.h"

#include <inttypes.h>

#define LENGTH_LETTERS "hlLqjzt"

static uint64_t take(const uint8_t **arguments)
{
    const void *slot = memory_at(word_from_pointer(*arguments), sizeof(uint64_t), false);
    *arguments += sizeof(uint64_t);
    return word_load(slot, sizeof(uint64_t));
}

/* Passes the letters such as "ll" or "z", and returns those that mean the same to pgasim. */
static const char *read_length(const char **format)
{
    const char *letters = *format;
    *format += strspn(letters, LENGTH_LETTERS);
    if (*format == letters)
        return "";
    if (*letters == 'h')
        return letters[1] == 'h' ? "hh" : "h";
    return strchr("diouxXn", **format) ? "ll" : *letters == 'l' ? "l" : "";
}

/* ---- Printing ---- */

struct specification {
    char flags[8];
    int width, precision; /* the second is negative if there is none */
};

static int read_number(const char **format, const uint8_t **arguments)
{
    if (**format == '*')
        return ++*format, (int)take(arguments);
    int number = 0;
    for (; **format >= '0' && **format <= '9'; ++*format)
        number = (int)smaller((uint64_t)number * 10 + (uint64_t)(**format - '0'), INT32_MAX);
    return number;
}

static struct specification read_specification(const char **format, const uint8_t **arguments)
{
    struct specification it = {.precision = -1};
    size_t length = strspn(*format, "-+ #0'");
    snprintf(it.flags, sizeof it.flags, "%.*s", (int)length, *format);
    *format += length;
    it.width = read_number(format, arguments);
    if (**format == '.') {
        ++*format;
        it.precision = read_number(format, arguments);
    }
    return it;
}

static void add_string(struct text *text, struct specification it, const char *string)
{
    text_format(text, strchr(it.flags, '-') ? "%-*.*s" : "%*.*s", it.width, it.precision, string);
}

static void add_conversion(struct text *text, const char **format, const uint8_t **arguments)
{
    struct specification it = read_specification(format, arguments);
    const char *length = read_length(format);
    char letter = **format, own[32];
    *format += letter != '\0';
    snprintf(own, sizeof own, "%%%s*.*%s%c", it.flags, length, letter);
    if (letter == '%') {
        text_add(text, "%");
    } else if (letter == 's' && !*length) {
        const char *string = pointer_from(take(arguments));
        format_read_string(CALLER_PC, string, it.precision < 0 ? SIZE_MAX : (size_t)it.precision);
        add_string(text, it, string ? string : "(null)");
    } else if (letter == 'p') {
        uint64_t word = take(arguments);
        snprintf(own, sizeof own, "%#" PRIx64, word);
        add_string(text, it, word ? own : "(nil)");
    } else if (letter && strchr("aAeEfFgG", letter)) {
        text_format(text, own, it.width, it.precision, double_from(take(arguments)));
    } else if (letter && strchr("diouxXc", letter) && strcmp(length, "ll") == 0) {
        text_format(text, own, it.width, it.precision, take(arguments));
    } else if (letter && strchr("diouxXc", letter)) {
        text_format(text, own, it.width, it.precision, (int)take(arguments));
    } else {
        crash_now("its format has a conversion that the playground's printf lacks; the native "
                  "build has them all");
    }
}

static const struct text *formatted(const char *format, const uint8_t *arguments)
{
    struct text *text = &running_emulator()->scratch;
    text_clear(text);
    crash_unless_usable(format, false);
    format_read_string(CALLER_PC, format, SIZE_MAX);
    while (*format) {
        size_t plain_bytes = strcspn(format, "%");
        text_add_bytes(text, format, plain_bytes);
        format += plain_bytes;
        if (*format && *++format)
            add_conversion(text, &format, &arguments);
    }
    return text;
}

static int pe_fprintf(FILE *file, const char *format, const uint8_t *arguments)
{
    const struct text *text = formatted(format, arguments);
    return (int)fwrite(text_string(text), 1, text->length, file);
}

static int pe_printf(const char *format, const uint8_t *arguments)
{
    return pe_fprintf(running_strand->guest->streams.output.file, format, arguments);
}

static int pe_snprintf(char *to, size_t capacity, const char *format, const uint8_t *arguments)
{
    const struct text *text = formatted(format, arguments);
    size_t size_bytes = smaller(text->length + 1, capacity);
    access_memory(CALLER_PC, to, size_bytes, ACCESS_STORE);
    if (size_bytes > 0)
        *(char *)mempcpy(to, text_string(text), size_bytes - 1) = '\0';
    return (int)text->length;
}

static int pe_sprintf(char *to, const char *format, const uint8_t *arguments)
{
    return pe_snprintf(to, SIZE_MAX, format, arguments);
}

/* ---- Scanning ---- */

enum {
    MOST_TARGETS = 12
};

struct scanning {
    const char *format;
    void *targets[MOST_TARGETS];
};

#define SCANNING(it)                                                                         \
    (it).format, (it).targets[0], (it).targets[1], (it).targets[2], (it).targets[3],         \
        (it).targets[4], (it).targets[5], (it).targets[6], (it).targets[7], (it).targets[8], \
        (it).targets[9], (it).targets[10], (it).targets[11]

static struct scanning scanning_of(const char *format, const uint8_t *arguments)
{
    struct scanning scanning = {0};
    struct text *text = &running_emulator()->scratch;
    text_clear(text);
    crash_unless_usable(format, false);
    for (size_t count = 0; *format;) {
        size_t head_bytes = *format == '%' ? 1 + strspn(format + 1, "*0123456789") : 1;
        bool converts = *format == '%', assigns = converts && format[1] != '*' && format[1] != '%';
        text_add_bytes(text, format, head_bytes);
        format += head_bytes;
        if (!converts)
            continue;
        text_add(text, read_length(&format));
        if (!*format || !strchr("%diouxXnaAeEfFgGsc[", *format) ||
            (assigns && count == MOST_TARGETS))
            crash_now(
                "its format is more than the playground's scanf can read; the native build can");
        size_t tail_bytes = *format == '[' ? 2 + (format[1] == '^') : 1;
        tail_bytes = strnlen(format, tail_bytes);
        tail_bytes += *format == '[' ? strcspn(format + tail_bytes, "]") : 0;
        text_add_bytes(text, format, tail_bytes);
        format += tail_bytes;
        if (assigns)
            scanning.targets[count++] = memory_at(take(&arguments), 1, true);
    }
    scanning.format = text_string(text);
    return scanning;
}

static int pe_fscanf(FILE *file, const char *format, const uint8_t *arguments)
{
    struct scanning scanning = scanning_of(format, arguments);
    return BOUND(stdio_bindings, fscanf, fscanf)(file, SCANNING(scanning));
}

static int pe_scanf(const char *format, const uint8_t *arguments)
{
    return pe_fscanf(running_strand->guest->streams.input, format, arguments);
}

static int pe_sscanf(const char *string, const char *format, const uint8_t *arguments)
{
    struct scanning scanning = scanning_of(format, arguments);
    return BOUND(stdio_bindings, sscanf, sscanf)(string, SCANNING(scanning));
}

/* A va_list of the program's points to the next argument, just as what it passes for `...` does. */
const struct binding format_bindings[] = {
    BIND(printf),   BIND_AS("vprintf", pe_printf),
    BIND(fprintf),  BIND_AS("vfprintf", pe_fprintf),
    BIND(sprintf),  BIND_AS("vsprintf", pe_sprintf),
    BIND(snprintf), BIND_AS("vsnprintf", pe_snprintf),
    BIND(scanf),    BIND(fscanf),
    BIND(sscanf),   {0},
};
