/*
 * Functions that find out only as they go how much of a string they read, and so report it after;
 * and those that store a second result.
 */
#include "sim/program/guest/binding.h"
#include "sim/program/libc/libc.h"

#include <math.h>
#include <string.h>

void report_access(const void *pc, const void *pointer, size_t size_bytes, enum access_kind kind)
{
    const struct strand *strand = running_strand;
    bool is_shared = strand->access.private_shared || guest_mapping_of(strand->guest, pointer);
    if (is_shared && thread_uses_new_rules(strand->thread))
        access_memory(pc, pointer, size_bytes, kind);
}

static void report_number(const void *pc, const char *string, char *end, char **rest)
{
    report_access(pc, string, (size_t)(end - string) + 1, ACCESS_LOAD);
    if (!rest)
        return;
    report_access(pc, rest, PROCESSOR_POINTER_BYTES, ACCESS_STORE);
    processor_store_pointer(rest, end);
}

/* `call` leaves the number's end in `end`. */
#define DEFINE_READER(type, name, parameters, call, rest) \
    static type pe_##name parameters                      \
    {                                                     \
        char *end = (char *)string;                       \
        type number = (type)(call);                       \
        report_number(CALLER_PC, string, end, rest);      \
        return number;                                    \
    }
/* clang-format off */
DEFINE_READER(int, atoi, (const char *string), strtoll(string, &end, 10), NULL)
DEFINE_READER(long long, atol, (const char *string), strtoll(string, &end, 10), NULL)
DEFINE_READER(double, atof, (const char *string), strtod(string, &end), NULL)
DEFINE_READER(double, strtod, (const char *string, char **rest), strtod(string, &end), rest)
DEFINE_READER(float, strtof, (const char *string, char **rest), strtof(string, &end), rest)
DEFINE_READER(long long, strtol, (const char *string, char **rest, int base), strtoll(string, &end, base), rest)
DEFINE_READER(unsigned long long, strtoul, (const char *string, char **rest, int base), strtoull(string, &end, base), rest)
/* clang-format on */

static void *pe_memchr(const char *bytes, int byte, size_t size_bytes)
{
    char *found = memchr(bytes, byte, size_bytes);
    report_access(CALLER_PC, bytes, found ? (size_t)(found - bytes) + 1 : size_bytes, ACCESS_LOAD);
    return found;
}

static char *pe_strchr(const char *string, int letter)
{
    report_access(CALLER_PC, string, (size_t)(strchrnul(string, letter) - string) + 1, ACCESS_LOAD);
    return strchr(string, letter);
}

static char *pe_strrchr(const char *string, int letter)
{
    report_access(CALLER_PC, string, strlen(string) + 1, ACCESS_LOAD);
    return strrchr(string, letter);
}

static double pe_frexp(double number, int *exponent)
{
    processor_check_access(exponent, sizeof *exponent, true);
    report_access(CALLER_PC, exponent, sizeof *exponent, ACCESS_STORE);
    return frexp(number, exponent);
}

static double pe_modf(double number, double *whole)
{
    processor_check_access(whole, sizeof *whole, true);
    report_access(CALLER_PC, whole, sizeof *whole, ACCESS_STORE);
    return modf(number, whole);
}

/* A program's long is a long long. */
const struct binding reader_bindings[] = {
    BIND(atoi),
    BIND(atol),
    BIND_AS("atoll", pe_atol),
    BIND(atof),
    BIND(strtod),
    BIND(strtof),
    BIND(strtol),
    BIND_AS("strtoll", pe_strtol),
    BIND(strtoul),
    BIND_AS("strtoull", pe_strtoul),
    BIND(memchr),
    BIND(strchr),
    BIND(strrchr),
    BIND(frexp),
    BIND(modf),
    {0},
};
