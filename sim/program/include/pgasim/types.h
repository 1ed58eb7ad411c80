/*
 * The types of OpenSHMEM 1.6. Each row of a table is X(_TYPENAME, TYPE, ...), where the underscore
 * keeps the name clear of the program's macros. A DISTINCT table names no C type twice, as
 * _Generic demands; the full table adds the typedefs.
 */
#ifndef PGASIM_TYPES_H
#define PGASIM_TYPES_H

#include <stddef.h>
#include <stdint.h>

/* These mark what has 8 bytes in a program. A pgasim in which it has fewer redefines them. */
#ifndef PGASIM_SIGNED
#define PGASIM_SIGNED(T) T
#define PGASIM_UNSIGNED(T) T
#endif

typedef PGASIM_UNSIGNED(struct pgasim_team_handle *) shmem_team_t;
typedef PGASIM_UNSIGNED(struct pgasim_context_handle *) shmem_ctx_t;
typedef struct {
    int num_contexts;
} shmem_team_config_t;
typedef struct {
    PGASIM_UNSIGNED(size_t) total_ops;
} shmem_ctx_session_config_t;

/* clang-format off */
#define PGASIM_DISTINCT_AMO_TYPES(X, ...)                   \
    X(_int, int, __VA_ARGS__)                               \
    X(_long, PGASIM_SIGNED(long), __VA_ARGS__)              \
    X(_longlong, long long, __VA_ARGS__)                    \
    X(_uint, unsigned int, __VA_ARGS__)                     \
    X(_ulong, PGASIM_UNSIGNED(unsigned long), __VA_ARGS__)  \
    X(_ulonglong, unsigned long long, __VA_ARGS__)
#define PGASIM_AMO_TYPEDEFS(X, ...)                         \
    X(_int32, int32_t, __VA_ARGS__)                         \
    X(_int64, PGASIM_SIGNED(int64_t), __VA_ARGS__)          \
    X(_uint32, uint32_t, __VA_ARGS__)                       \
    X(_uint64, PGASIM_UNSIGNED(uint64_t), __VA_ARGS__)      \
    X(_size, PGASIM_UNSIGNED(size_t), __VA_ARGS__)          \
    X(_ptrdiff, PGASIM_SIGNED(ptrdiff_t), __VA_ARGS__)
#define PGASIM_AMO_TYPES(X, ...)                            \
    PGASIM_DISTINCT_AMO_TYPES(X, __VA_ARGS__)               \
    PGASIM_AMO_TYPEDEFS(X, __VA_ARGS__)

/* Atomic fetch, set and swap take these as well. */
#define PGASIM_FLOAT_TYPES(X, ...)                          \
    X(_float, float, __VA_ARGS__)                           \
    X(_double, double, __VA_ARGS__)
#define PGASIM_DISTINCT_EXTENDED_AMO_TYPES(X, ...)          \
    PGASIM_DISTINCT_AMO_TYPES(X, __VA_ARGS__)               \
    PGASIM_FLOAT_TYPES(X, __VA_ARGS__)
#define PGASIM_EXTENDED_AMO_TYPES(X, ...)                   \
    PGASIM_AMO_TYPES(X, __VA_ARGS__)                        \
    PGASIM_FLOAT_TYPES(X, __VA_ARGS__)

/* Those that have the deprecated names, such as shmem_int_fadd. */
#define PGASIM_OLD_AMO_TYPES(X, ...)                        \
    X(_int, int, __VA_ARGS__)                               \
    X(_long, PGASIM_SIGNED(long), __VA_ARGS__)              \
    X(_longlong, long long, __VA_ARGS__)
#define PGASIM_OLD_EXTENDED_AMO_TYPES(X, ...)               \
    PGASIM_OLD_AMO_TYPES(X, __VA_ARGS__)                    \
    PGASIM_FLOAT_TYPES(X, __VA_ARGS__)

#define PGASIM_DISTINCT_WAIT_TYPES(X, ...)                  \
    X(_short, short, __VA_ARGS__)                           \
    X(_ushort, unsigned short, __VA_ARGS__)                 \
    PGASIM_DISTINCT_AMO_TYPES(X, __VA_ARGS__)
#define PGASIM_WAIT_TYPES(X, ...)                           \
    PGASIM_DISTINCT_WAIT_TYPES(X, __VA_ARGS__)              \
    PGASIM_AMO_TYPEDEFS(X, __VA_ARGS__)

#define PGASIM_DISTINCT_INTEGER_TYPES(X, ...)               \
    X(_char, char, __VA_ARGS__)                             \
    X(_schar, signed char, __VA_ARGS__)                     \
    X(_uchar, unsigned char, __VA_ARGS__)                   \
    PGASIM_DISTINCT_WAIT_TYPES(X, __VA_ARGS__)
#define PGASIM_INTEGER_TYPES(X, ...)                        \
    PGASIM_DISTINCT_INTEGER_TYPES(X, __VA_ARGS__)           \
    X(_int8, int8_t, __VA_ARGS__)                           \
    X(_int16, int16_t, __VA_ARGS__)                         \
    X(_uint8, uint8_t, __VA_ARGS__)                         \
    X(_uint16, uint16_t, __VA_ARGS__)                       \
    PGASIM_AMO_TYPEDEFS(X, __VA_ARGS__)

#define PGASIM_REAL_TYPES(X, ...)                           \
    PGASIM_FLOAT_TYPES(X, __VA_ARGS__)                      \
    X(_longdouble, long double, __VA_ARGS__)
#define PGASIM_DISTINCT_RMA_TYPES(X, ...)                   \
    PGASIM_DISTINCT_INTEGER_TYPES(X, __VA_ARGS__)           \
    PGASIM_REAL_TYPES(X, __VA_ARGS__)
#define PGASIM_RMA_TYPES(X, ...)                            \
    PGASIM_INTEGER_TYPES(X, __VA_ARGS__)                    \
    PGASIM_REAL_TYPES(X, __VA_ARGS__)

/* Sums and products take these as well. */
#define PGASIM_COMPLEX_TYPES(X, ...)                        \
    X(_complexf, float _Complex, __VA_ARGS__)               \
    X(_complexd, double _Complex, __VA_ARGS__)
#define PGASIM_DISTINCT_ARITHMETIC_TYPES(X, ...)            \
    PGASIM_DISTINCT_RMA_TYPES(X, __VA_ARGS__)               \
    PGASIM_COMPLEX_TYPES(X, __VA_ARGS__)
#define PGASIM_ARITHMETIC_TYPES(X, ...)                     \
    PGASIM_RMA_TYPES(X, __VA_ARGS__)                        \
    PGASIM_COMPLEX_TYPES(X, __VA_ARGS__)

/* The bits of an element in shmem_put8 and its kind. */
#define PGASIM_SIZES(X, ...)                                \
    X(8, __VA_ARGS__)                                       \
    X(16, __VA_ARGS__)                                      \
    X(32, __VA_ARGS__)                                      \
    X(64, __VA_ARGS__)                                      \
    X(128, __VA_ARGS__)
/* clang-format on */

#endif
