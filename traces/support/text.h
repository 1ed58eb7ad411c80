/* A growing string, and the ways in which times, sizes and users' text are written into it. */
#ifndef TRACES_SUPPORT_TEXT_H
#define TRACES_SUPPORT_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as {0}. */
struct text {
    char *bytes;
    size_t length, capacity;
};

void text_add(struct text *text, const char *string);
void text_add_bytes(struct text *text, const void *bytes, size_t length);
__attribute__((format(printf, 2, 3))) void text_format(struct text *text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_vformat(struct text *text, const char *format,
                                                        va_list arguments);
/* In a function of `(last, ...)`: runs a statement that knows the rest as `arguments`. */
#define WITH_ARGUMENTS(last, statement) \
    do {                                \
        va_list arguments;              \
        va_start(arguments, last);      \
        statement;                      \
        va_end(arguments);              \
    } while (0)
/* The same for a call whose int is that function's result. */
#define RETURN_WITH_ARGUMENTS(last, call)          \
    int result_of_call;                            \
    WITH_ARGUMENTS(last, result_of_call = (call)); \
    return result_of_call

/*
 * Adds a user's text as valid UTF-8 that cannot steer a terminal or break a picture: control
 * characters other than newline and tab, and bytes that are not UTF-8, are spelled \xNN.
 */
void text_add_printable(struct text *text, const char *string);

/* Adds each line after a prefix, and ends it with a newline. */
void text_add_indented(struct text *text, const char *prefix, const char *lines);

/* Never NULL. Valid until the text changes. */
const char *text_string(const struct text *text);
void text_clear(struct text *text);
void text_free(struct text *text);

/* These two give a new string, for the caller to free. */
__attribute__((format(printf, 1, 2))) char *string_format(const char *format, ...);
char *string_printable(const char *string);

/* Whether it matches one of some shell patterns, which end with NULL. */
bool string_matches_any(const char *string, const char *const *patterns);
/* How often a part occurs in it. */
size_t string_count(const char *string, const char *part);
bool string_starts_with(const char *string, const char *prefix);
/* What follows a prefix. NULL if the string does not start with it, or is NULL. */
const char *string_after(const char *string, const char *prefix);
/* Where a line starts, counting from 1. It is "" past the last line, or if `string` is NULL. */
const char *string_find_line(const char *string, int number);

/* The length of the well-formed UTF-8 character that starts `string`, or 0 if there is none. */
size_t utf8_decode(const char *string, uint32_t *code_point);
/* The greatest length, up to this one, at which a longer string can be cut between characters. */
size_t utf8_cut(const char *string, size_t length);

/* A few words returned by value, for use as format_time(t).text inside one expression. */
struct phrase {
    char text[40];
};

/* What does not fit is cut off. */
__attribute__((format(printf, 1, 2))) struct phrase format_phrase(const char *format, ...);
/* "3.000 us", "12.500 ms" */
struct phrase format_time(uint64_t time_ns);
/* "113 B", "4 KiB", "1.5 MiB" */
struct phrase format_size(uint64_t size_bytes);
/* "1 message", "2 key misses" */
struct phrase format_count(uint64_t count, const char *noun);

#endif
