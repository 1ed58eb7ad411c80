/* Allocation that never returns NULL: without memory the program says so and exits with 3. */
#ifndef TRACES_SUPPORT_ALLOC_H
#define TRACES_SUPPORT_ALLOC_H

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* It follows "out of memory". A port may have its own. */
#ifndef OUT_OF_MEMORY_ADVICE
#define OUT_OF_MEMORY_ADVICE "(is there a limit? see `ulimit -v`)"
#endif

__attribute__((returns_nonnull)) void *alloc_zeroed(size_t count, size_t size_bytes);
__attribute__((returns_nonnull)) void *alloc_resize(void *block, size_t count, size_t size_bytes);
__attribute__((returns_nonnull)) char *alloc_string(const char *string);
/* For what a library allocated: returns the block, unless it is NULL. */
__attribute__((returns_nonnull)) void *alloc_checked(void *block);

/* A growing array. It starts as {0}; free(array.items) ends it. */
#define ARRAY(type)             \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Appends an uninitialized item and gives its address. */
#define ARRAY_PUSH(array)                                                           \
    ((array).count == (array).capacity                                              \
         ? (void)((array).capacity = (array).capacity * 2 + 8,                      \
                  (array).items = alloc_resize((array).items, (array).capacity,     \
                                               sizeof(__typeof__(*(array).items)))) \
         : (void)0,                                                                 \
     &(array).items[(array).count++])

#define ARRAY_INSERT(array, index, item)                             \
    ((void)ARRAY_PUSH(array),                                        \
     memmove((array).items + (index) + 1, (array).items + (index),   \
             ((array).count - 1 - (index)) * sizeof *(array).items), \
     (array).items[index] = (item))

/* A loop in which `item` points to each in turn. The array must not grow meanwhile. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a name. */
#define FOR_EACH(type, item, array) \
    for (type *item = (array).items; (array).count && item < (array).items + (array).count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Ends an array of pointers, each of which goes to a function such as free. */
#define ARRAY_FREE_WITH(array, release)                     \
    do {                                                    \
        for (size_t each = 0; each < (array).count; each++) \
            release((void *)(array).items[each]);           \
        free((void *)(array).items);                        \
    } while (0)

/* qsort and bsearch must not be given the NULL of an empty array. */
#define ARRAY_SORT(array, compare) \
    ((array).count ? qsort((array).items, (array).count, sizeof *(array).items, compare) : (void)0)
#define ARRAY_FIND(array, key, compare)                                                         \
    ((array).count ? bsearch(key, (array).items, (array).count, sizeof *(array).items, compare) \
                   : NULL)

/* A binary search: sets `index` to the first for which a condition on it fails, or to `count`. */
#define BISECT(index, count, is_before)                                                         \
    for (__typeof__(index) low = 0, high = (count); ((index) = low + (high - low) / 2) < high;) \
    (is_before) ? (low = (index) + 1) : (high = (index))

/* For a comparison by two keys: the second order decides only a tie in the first. */
#define ORDER_THEN(first, second) ((first) != 0 ? (first) : (second))

/* Orders items that start with an int64_t by that. */
int compare_first_numbers(const void *one, const void *other);

#endif
