/* Waiting for, and testing, words of the PE's own memory: one, all, any or some of an array. */
#include "model/arithmetic.h"
#include "model/shmem/wait.h"
#include "sim/program/api/call.h"

_Static_assert(SHMEM_CMP_EQ == COMPARE_EQ && SHMEM_CMP_NE == COMPARE_NE &&
                   SHMEM_CMP_GT == COMPARE_GT && SHMEM_CMP_GE == COMPARE_GE &&
                   SHMEM_CMP_LT == COMPARE_LT && SHMEM_CMP_LE == COMPARE_LE,
               "a program's comparisons are the model's");

enum quantifier {
    ALL,
    ANY,
    SOME
};

struct query {
    enum quantifier quantifier;
    bool blocks, is_signed;
    size_t word_bytes;
    const char *type;
    const void *words;
    size_t count;
    const int *excluded; /* or NULL */
    int comparison;
    const void *values;
    bool is_vector;        /* there is a value for each word */
    PGASIM_INDEX *indices; /* for SOME */
    uint64_t *seen;        /* optional: the last word that was looked at */

    uint64_t address;
};

static bool is_included(const struct query *query, size_t index)
{
    return !query->excluded || !query->excluded[index];
}

static struct wait_test test_of(const struct query *query, size_t index)
{
    size_t word_bytes = query->word_bytes;
    uint64_t value = word_load(
        (const uint8_t *)query->values + (query->is_vector ? index * word_bytes : 0), word_bytes);
    uint64_t sign = query->is_signed ? (uint64_t)1 << (8 * word_bytes - 1) : 0;
    return (struct wait_test){query->address + index * word_bytes,
                              word_bytes,
                              query->is_signed,
                              (enum comparison)query->comparison,
                              (value ^ sign) - sign,
                              query->type,
                              query->blocks && query->quantifier == ALL && !query->seen};
}

static bool passes(struct strand *strand, const struct query *query, size_t index)
{
    struct wait_test test = test_of(query, index);
    return wait_test(strand->thread->runtime, &test, query->seen);
}

static void check_apart(struct strand *strand, const struct query *query)
{
    const struct {
        const char *name;
        uintptr_t start;
        size_t element_bytes;
    } arrays[] = {{"ivars", (uintptr_t)query->words, query->word_bytes},
                  {"status", (uintptr_t)query->excluded, sizeof *query->excluded},
                  {"indices", (uintptr_t)query->indices, sizeof *query->indices}};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        for (size_t j = 0; arrays[i].start && j < i; j++)
            if (arrays[j].start &&
                arrays[i].start < arrays[j].start + query->count * arrays[j].element_bytes &&
                arrays[j].start < arrays[i].start + query->count * arrays[i].element_bytes)
                call_report(strand, FINDING_BAD_ARGUMENT,
                            "'%s' and '%s' overlap" CURE("; give each an array of its own"),
                            arrays[j].name, arrays[i].name);
}

static void check(struct strand *strand, struct query *query)
{
    size_t count = query->count;
    query->address = call_words(strand, count == 1 ? "ivar" : "ivars", query->words, count,
                                query->word_bytes, IS_READ);
    if (query->comparison < SHMEM_CMP_EQ || query->comparison > SHMEM_CMP_LE)
        call_fail(strand, FINDING_BAD_ARGUMENT,
                  "'cmp' is %d, which is none of the SHMEM_CMP_ constants", query->comparison);
    if (query->excluded)
        call_use(strand, "status", query->excluded, count * sizeof(int), IS_READ);
    if (query->is_vector)
        call_use(strand, "cmp_values", query->values, count * query->word_bytes, IS_READ);
    if (query->quantifier == SOME)
        call_buffer(strand, "indices", query->indices, count * sizeof(PGASIM_INDEX), IS_WRITTEN);
    check_apart(strand, query);
}

/* Each of these looks once at the words, and returns what the test routine would. */

static size_t find_all(struct strand *strand, const struct query *query)
{
    for (size_t i = 0; i < query->count; i++)
        if (is_included(query, i) && !passes(strand, query, i))
            return 0;
    return 1;
}

/* Calls that ask different things of one array have a cursor each, or one could starve another. */
static uint64_t cursor_key(const struct strand *strand, const struct query *query)
{
    uint64_t status = query->excluded ? guest_address_of(strand->guest, query->excluded) : 0;
    return mix_bits(mix_bits(mix_bits(query->address) + query->count) + status) +
           (uint64_t)query->comparison;
}

static uint64_t question_key(const struct query *query, uint64_t key)
{
    for (size_t i = 0; i < query->count; i++)
        if (is_included(query, i))
            key = mix_bits(mix_bits(key + i) + test_of(query, i).value);
    return key;
}

static void move_cursor(struct strand *strand, uint64_t key, size_t index)
{
    struct any_cursors *cursors = &strand->call.any;
    size_t *next = table_obtain(strand->thread->host, &cursors->next, key, sizeof *next);
    cursors->digest += (mix_bits(key) | 1) * (index - *next);
    *next = index;
}

/*
 * Every word that passes must get its turn in a series of calls. A call goes on from where the last
 * with the same values stopped; or, if they are new, from where the last with any values did.
 */
static size_t find_any(struct strand *strand, const struct query *query)
{
    const struct table *cursors = &strand->call.any.next;
    uint64_t key = cursor_key(strand, query), question = question_key(query, key);
    const size_t *next = table_find(cursors, question);
    next = next ? next : table_find(cursors, key);
    for (size_t step = 0; step < query->count; step++) {
        size_t index = ((next ? *next : 0) + step) % query->count;
        if (is_included(query, index) && passes(strand, query, index)) {
            move_cursor(strand, key, index + 1);
            move_cursor(strand, question, index + 1);
            return index;
        }
    }
    return SIZE_MAX;
}

static size_t find_some(struct strand *strand, const struct query *query)
{
    size_t found = 0;
    for (size_t i = 0; i < query->count; i++)
        if (is_included(query, i) && passes(strand, query, i))
            query->indices[found++] = i;
    call_use(strand, "indices", query->indices, found * sizeof(PGASIM_INDEX), IS_WRITTEN);
    return found;
}

static const struct {
    size_t (*find)(struct strand *strand, const struct query *query);
    size_t failure;
} quantifiers[] = {[ALL] = {find_all, 0}, [ANY] = {find_any, SIZE_MAX}, [SOME] = {find_some, 0}};

struct vigil {
    struct write_listener listener; /* first, so that it leads back here */
    const struct query *query;
    bool has_hope;
};

static void look_at_written(struct write_listener *listener, uint64_t start, uint64_t end)
{
    struct vigil *vigil = (struct vigil *)listener;
    const struct query *query = vigil->query;
    for (size_t i = start / query->word_bytes; i * query->word_bytes < end; i++) {
        struct wait_test test = test_of(query, i);
        vigil->has_hope |=
            is_included(query, i) &&
            wait_would_pass(&test, (const uint8_t *)query->words + i * query->word_bytes);
    }
}

/* All the words have failed, so it is worth looking at all again only once a written one passes. */
static void await_hopeful_write(struct thread *thread, const struct query *query)
{
    struct vigil vigil = {{look_at_written}, query, false};
    uint64_t size_bytes = query->count * query->word_bytes;
    thread->write_listener = &vigil.listener;
    while (!vigil.has_hope) {
        wait_for_write(thread->runtime, query->address, size_bytes);
        memheap_check_range(thread->runtime, query->address, size_bytes);
    }
    thread->write_listener = NULL;
}

static size_t await(struct strand *strand, const struct query *query)
{
    struct runtime *runtime = strand->thread->runtime;
    bool is_empty = true;
    for (size_t i = 0; i < query->count; i++) {
        is_empty &= !is_included(query, i);
        /* A word that has passed once need not go on passing. */
        while (query->quantifier == ALL && is_included(query, i) && !passes(strand, query, i))
            wait_for_write(runtime, query->address + i * query->word_bytes, query->word_bytes);
    }
    size_t failure = quantifiers[query->quantifier].failure, result = failure;
    if (query->quantifier != ALL && !is_empty)
        while ((result = quantifiers[query->quantifier].find(strand, query)) == failure)
            await_hopeful_write(strand->thread, query);
    return result;
}

/* A program that repeats a test, or a wait that is already over, may be polling. */
static void tell_loops(struct strand *strand, const struct query *query, bool has_result)
{
    for (size_t i = 0; i < query->count; i++) {
        const uint8_t *bytes = (const uint8_t *)query->words + i * query->word_bytes;
        struct polled location = {strand->guest->pe, query->address + i * query->word_bytes,
                                  query->word_bytes, word_load(bytes, query->word_bytes), NULL};
        enum look look = !query->blocks ? LOOK_TEST : has_result ? LOOK_WAIT : LOOK_PLAIN;
        if (is_included(query, i) && poll_read(strand, strand->call.pc, &location, look))
            return;
    }
}

__attribute__((noinline)) static size_t ask(struct caller caller, struct query *query)
{
    struct strand *strand = call_enter(caller);
    call_begin(strand,
               (struct call){.kind = query->blocks ? CALL_WAIT : CALL_TEST,
                             .peer = NONE,
                             .size_bytes = bytes_of(query->count, query->word_bytes)},
               query->words);
    check(strand, query);
    if (query->count > 1 && (query->quantifier != ALL || !query->blocks))
        thread_assume(strand->thread, ASSUMES_ARRAYS);
    size_t result =
        query->blocks ? await(strand, query) : quantifiers[query->quantifier].find(strand, query);
    bool has_result = !query->blocks || query->quantifier != ALL;
    int64_t value = query->seen ? (int64_t)*query->seen : (int64_t)result;
    if (query->seen)
        host_learn(strand->thread->host, query->seen, sizeof *query->seen);
    call_end(strand, has_result || query->seen ? &value : NULL);
    tell_loops(strand, query, has_result || query->seen);
    strand_leave(strand);
    return result;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names. */
#define ASK(T, BLOCKS, QUANTIFIER, ...)                                                        \
    ask(CALLER, &(struct query){QUANTIFIER, BLOCKS, (T)-1 < 1, sizeof(T), ATOMIC_TYPE_NAME(T), \
                                __VA_ARGS__})
#define ASK_ONE(T, BLOCKS, cmp, ...) \
    ASK(T, BLOCKS, ALL, ivar, 1, NULL, cmp, .values = &cmp_value, __VA_ARGS__)

/* RETURN is empty for the waits, which have no result. */
#define DEFINE_ARRAY_FORMS(NAME, END, T, BLOCKS, RESULT, RETURN, VALUE, ...)                      \
    RESULT NAME##_all##END(T *ivars, size_t nelems, const int *status, int cmp, VALUE)            \
    {                                                                                             \
        RETURN ASK(T, BLOCKS, ALL, ivars, nelems, status, cmp, __VA_ARGS__);                      \
    }                                                                                             \
    size_t NAME##_any##END(T *ivars, size_t nelems, const int *status, int cmp, VALUE)            \
    {                                                                                             \
        return ASK(T, BLOCKS, ANY, ivars, nelems, status, cmp, __VA_ARGS__);                      \
    }                                                                                             \
    size_t NAME##_some##END(T *ivars, size_t nelems, PGASIM_INDEX *indices, const int *status,    \
                            int cmp, VALUE)                                                       \
    {                                                                                             \
        return ASK(T, BLOCKS, SOME, ivars, nelems, status, cmp, __VA_ARGS__, .indices = indices); \
    }

#define DEFINE_FAMILY(NAME, T, BLOCKS, RESULT, RETURN)                                       \
    RESULT NAME(T *ivar, int cmp, T cmp_value)                                               \
    {                                                                                        \
        RETURN ASK_ONE(T, BLOCKS, cmp, .seen = NULL);                                        \
    }                                                                                        \
    DEFINE_ARRAY_FORMS(NAME, , T, BLOCKS, RESULT, RETURN, T cmp_value, .values = &cmp_value) \
    DEFINE_ARRAY_FORMS(NAME, _vector, T, BLOCKS, RESULT, RETURN, const T *cmp_values,        \
                       .values = cmp_values, .is_vector = true)

#define DEFINE_OLD_WAIT(NAME, T)                      \
    void NAME(T *ivar, T cmp_value)                   \
    {                                                 \
        ASK_ONE(T, true, SHMEM_CMP_NE, .seen = NULL); \
    }

#define DEFINE_TYPED(N, T, P)                               \
    DEFINE_FAMILY(P##N##_wait_until, T, true, void, )       \
    DEFINE_FAMILY(P##N##_test, T, false, int, return (int)) \
    DEFINE_OLD_WAIT(P##N##_wait, T)
/* NOLINTEND(bugprone-macro-parentheses) */

PGASIM_WAIT_TYPES(DEFINE_TYPED, shmem)
DEFINE_OLD_WAIT(shmem_wait, PGASIM_LONG)

void(shmem_wait_until)(PGASIM_LONG *ivar, int cmp, PGASIM_LONG cmp_value)
{
    ASK_ONE(PGASIM_LONG, true, cmp, .seen = NULL);
}

uint64_t shmem_signal_wait_until(uint64_t *sig_addr, int cmp, uint64_t cmp_value)
{
    uint64_t seen = 0;
    ASK(uint64_t, true, ALL, sig_addr, 1, NULL, cmp, .values = &cmp_value, .seen = &seen);
    return seen;
}

/* A test that always passes, so that the caller has synchronized with whoever set the signal. */
uint64_t shmem_signal_fetch(const uint64_t *sig_addr)
{
    uint64_t seen = 0;
    ASK(uint64_t, false, ALL, sig_addr, 1, NULL, SHMEM_CMP_GE, .values = &(uint64_t){0},
        .seen = &seen);
    return seen;
}
