/*
 * What a search does not vary, although a real run could. A verdict names each of these that the
 * job came to depend on; docs/explore.md explains them.
 */
#ifndef SIM_CORE_ASSUMPTION_H
#define SIM_CORE_ASSUMPTION_H

/* The name in JSON, and words that can follow "it assumes that". */
/* clang-format off */
#define ASSUMPTIONS(X)                                                                             \
    X(ASSUMES_TRANSPORT, "transport",                                                              \
      "this transport is used: it orders more than OpenSHMEM promises, and ucx does not")          \
    X(ASSUMES_IDIOMS, "idioms",                                                                    \
      "the words of a put land in order, as do puts to one place: `races lenient` says so")        \
    X(ASSUMES_CLOCK, "clock",                                                                      \
      "the time does not matter: the program read the clock, and other times were not tried")      \
    X(ASSUMES_FILES, "files",                                                                      \
      "files are the same in every schedule: the program used some, and they are not restored")    \
    X(ASSUMES_RANDOMNESS, "randomness",                                                            \
      "the machine's random numbers do not matter: the program can draw some")                     \
    X(ASSUMES_MEMORY_ORDER, "memory-order",                                                        \
      "the atomics of its threads act as memory_order_seq_cst: weaker orders were not tried")      \
    X(ASSUMES_OPENMP, "openmp",                                                                    \
      "OpenMP's runtime chooses as pgasim's does: the sizes of teams, how loops are split, and more") \
    X(ASSUMES_LIBRARY, "library",                                                                  \
      "code that pgasim cannot see into shares nothing: the program can call some")                \
    X(ASSUMES_STRUCTS, "structs",                                                                  \
      "no shared struct is passed or returned by value: gcc hides that, and PGASIM_CC=clang does not") \
    X(ASSUMES_ARRAYS, "arrays",                                                                    \
      "a test or wait sees all its words at one instant, and _any takes those that pass in turn")  \
    X(ASSUMES_COLLECTIVES, "collectives",                                                          \
      "collectives wait for the PEs that pgasim's do: real ones may wait for more, or for fewer")  \
    X(ASSUMES_REALLOC, "realloc",                                                                  \
      "shmem_realloc moves a block only when pgasim's does, and is always a barrier")              \
    X(ASSUMES_POINTERS, "pointers",                                                                \
      "shmem_ptr reaches just these PEs: that depends on the nodes and the transport")             \
    X(ASSUMES_ROUNDING, "rounding",                                                                \
      "floating-point numbers are reduced in the order of the PEs: others round differently")      \
    X(ASSUMES_WAKE_UPS, "wake-ups",                                                                \
      "only a signal ends a wait on a condition, and it wakes the thread that came first")         \
    X(ASSUMES_WEAK_EXCHANGE, "weak-exchange",                                                      \
      "a weak compare-and-exchange fails only if the values differ")
/* clang-format on */

#define AS_ASSUMPTION(constant, name, words) constant,
enum assumption {
    ASSUMPTIONS(AS_ASSUMPTION) ASSUMPTION_COUNT
};

/* A set of them is an unsigned. */
#define ASSUMPTION_BIT(assumption) (1u << (assumption))

#endif
