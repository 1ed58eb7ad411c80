/* Allocation that never returns NULL: without memory the program says so and exits with 3. */
#ifndef TRACES_SUPPORT_ALLOC_H
#define TRACES_SUPPORT_ALLOC_H

#include <stddef.h>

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

#endif
