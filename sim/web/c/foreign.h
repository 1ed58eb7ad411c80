/* Calls from the program to pgasim: the OpenSHMEM routines, the C library and the hooks. */
#ifndef SIM_WEB_C_FOREIGN_H
#define SIM_WEB_C_FOREIGN_H

#include "sim/program/guest/binding.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    MOST_FOREIGN_ARGUMENTS = 16
};

typedef void any_function(void);
/* Calls a function of one signature with the words that the program passed. */
typedef uint64_t adapter(any_function *function, const uint64_t *words);

struct prototype {
    const char *name;
    adapter *adapt;
    any_function *function; /* NULL if it is to be found among the bindings */
};

/* adapters.js makes this from the headers. It ends with {0}. */
extern const struct prototype prototypes[];

struct foreign {
    adapter *adapt;
    any_function *function;
    bool is_counted; /* see processor_counted_calls */
};

/* Its `function` is NULL if pgasim has none of that name. */
struct foreign foreign_find(const char *name);
/* From one table; it must be there. */
any_function *binding_in(const struct binding *table, const char *name);
#define BOUND(table, name, type) ((__typeof__(type) *)binding_in(table, #name))

/* These take the place of functions whose arguments are laid out differently in the program. */
extern const struct binding wide_bindings[], format_bindings[];

/* ---- From words to arguments, and from results to words ---- */

/* One that points nowhere becomes one that can be read, but that crash_unless_usable refuses. */
void *pointer_from(uint64_t word);
uint64_t word_from_pointer(const void *pointer);
/* It crashes unless the word is one of the PE's three streams. */
void *stream_from(uint64_t word);

/* Sizes saturate, and so stay too large. */
static inline size_t size_from(uint64_t word)
{
    return word < SIZE_MAX ? (size_t)word : SIZE_MAX;
}

static inline ptrdiff_t difference_from(uint64_t word)
{
    int64_t number = (int64_t)word;
    return number > PTRDIFF_MAX   ? PTRDIFF_MAX
           : number < PTRDIFF_MIN ? PTRDIFF_MIN
                                  : (ptrdiff_t)number;
}

static inline uint64_t word_from_size(size_t size)
{
    return size == SIZE_MAX ? UINT64_MAX : size;
}

#define DEFINE_FLOAT_WORDS(T)                      \
    static inline T T##_from(uint64_t word)        \
    {                                              \
        T number;                                  \
        memcpy(&number, &word, sizeof number);     \
        return number;                             \
    }                                              \
    static inline uint64_t word_from_##T(T number) \
    {                                              \
        uint64_t word = 0;                         \
        memcpy(&word, &number, sizeof number);     \
        return word;                               \
    }
DEFINE_FLOAT_WORDS(float)
DEFINE_FLOAT_WORDS(double)

#endif
