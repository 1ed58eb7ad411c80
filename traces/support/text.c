#include "traces/support/text.h"

#include "traces/support/alloc.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *reserve(struct text *text, size_t more)
{
    if (text->length + more >= text->capacity) {
        text->capacity = (text->length + more) * 2 + 32;
        text->bytes = alloc_resize(text->bytes, text->capacity, 1);
    }
    return text->bytes + text->length;
}

void text_add_bytes(struct text *text, const void *bytes, size_t length)
{
    char *end = reserve(text, length);
    if (length > 0)
        memcpy(end, bytes, length);
    end[length] = '\0';
    text->length += length;
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_vformat(struct text *text, const char *format, va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    char usual[256]; /* enough to format most things only once */
    int length = vsnprintf(usual, sizeof usual, format, copy);
    va_end(copy);
    if (length < 0)
        return;
    if ((size_t)length < sizeof usual) {
        text_add_bytes(text, usual, (size_t)length);
        return;
    }
    vsnprintf(reserve(text, (size_t)length), (size_t)length + 1, format, arguments);
    text->length += (size_t)length;
}

void text_format(struct text *text, const char *format, ...)
{
    WITH_ARGUMENTS(format, text_vformat(text, format, arguments));
}

char *string_format(const char *format, ...)
{
    struct text text = {0};
    WITH_ARGUMENTS(format, text_vformat(&text, format, arguments));
    return alloc_checked(text.bytes);
}

char *string_printable(const char *string)
{
    struct text text = {0};
    text_add_printable(&text, string);
    return text.bytes ? text.bytes : alloc_string("");
}

bool string_matches_any(const char *string, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, string, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

size_t string_count(const char *string, const char *part)
{
    size_t count = 0;
    for (; (string = strstr(string, part)); string++)
        count++;
    return count;
}

bool string_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

const char *string_after(const char *string, const char *prefix)
{
    return string && string_starts_with(string, prefix) ? string + strlen(prefix) : NULL;
}

const char *string_find_line(const char *string, int number)
{
    for (; string && number > 1; number--)
        if ((string = strchr(string, '\n')))
            string++;
    return string ? string : "";
}

size_t utf8_cut(const char *string, size_t length)
{
    while (length > 0 && (string[length] & 0xC0) == 0x80)
        length--;
    return length;
}

size_t utf8_decode(const char *string, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)string;
    *code_point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return 0;
    size_t length = 2 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    uint32_t value = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3FU);
    }
    if (value < smallest[length] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 0;
    *code_point = value;
    return length;
}

/* XML forbids U+FFFE and U+FFFF as it does control characters. */
static bool is_printable(uint32_t code_point)
{
    if (code_point < 0x20)
        return code_point == '\n' || code_point == '\t';
    return (code_point < 0x7F || code_point > 0x9F) && code_point != 0xFFFE && code_point != 0xFFFF;
}

void text_add_printable(struct text *text, const char *string)
{
    while (*string) {
        uint32_t code_point;
        size_t length = utf8_decode(string, &code_point);
        if (length > 0 && is_printable(code_point)) {
            text_add_bytes(text, string, length);
            string += length;
        } else {
            text_format(text, "\\x%02x", (unsigned char)*string++);
        }
    }
}

void text_add_indented(struct text *text, const char *prefix, const char *lines)
{
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        text_format(text, "%s%.*s\n", prefix, length, lines);
        lines += length + (lines[length] != '\0');
    }
}

const char *text_string(const struct text *text)
{
    return text->length > 0 ? text->bytes : "";
}

void text_clear(struct text *text)
{
    text->length = 0;
}

void text_free(struct text *text)
{
    free(text->bytes);
    *text = (struct text){0};
}

struct phrase format_phrase(const char *format, ...)
{
    struct phrase phrase;
    WITH_ARGUMENTS(format, vsnprintf(phrase.text, sizeof phrase.text, format, arguments));
    return phrase;
}

struct phrase format_time(uint64_t time_ns)
{
    static const char *const units[] = {"us", "ms", "s"};
    uint64_t thousandths = time_ns;
    size_t unit = 0;
    for (; unit < 2 && thousandths >= 1000000; unit++)
        thousandths /= 1000;
    return format_phrase("%" PRIu64 ".%03" PRIu64 " %s", thousandths / 1000, thousandths % 1000,
                         units[unit]);
}

struct phrase format_size(uint64_t size_bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double size = (double)size_bytes;
    size_t unit = 0;
    for (; unit < 4 && size >= 1024; unit++)
        size /= 1024;
    return format_phrase("%.4g %s", size, units[unit]);
}

struct phrase format_count(uint64_t count, const char *noun)
{
    const char *plural = noun[strlen(noun) - 1] == 's' ? "es" : "s";
    return format_phrase("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : plural);
}
