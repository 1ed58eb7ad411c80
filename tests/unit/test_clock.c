/*
 * The race check's clocks, against plain vectors; who knows that a write is over; and their size
 * when knowledge passes along a chain, or through many words. What its shadow memory forgets.
 */
#include "sim/check/shadow.h"
#include "sim/core/world.h"
#include "tests/support/harness.h"

enum {
    CLOCKS = 6,
    COMPONENTS = 300
};

static uint32_t below(uint64_t *seed, uint32_t bound)
{
    return (uint32_t)(mix_bits(++*seed) % bound);
}

static void random_clocks_know_what_vectors_would(void **state)
{
    (void)state;
    struct world world = {.arena.limit_bytes = SIZE_MAX};
    struct host host = {.world = &world};
    struct clocks shared = {.host = &host};
    struct clock clocks[CLOCKS] = {0};
    uint32_t vectors[CLOCKS][COMPONENTS + 1] = {0};
    uint32_t counters[COMPONENTS + 1] = {0};
    for (int i = 0; i < COMPONENTS; i++)
        clocks_new_component(&shared);

    uint64_t seed = 0;
    for (uint32_t step = 1; step <= 6000; step++) {
        uint32_t a = below(&seed, CLOCKS);
        uint32_t b = (a + 1 + below(&seed, CLOCKS - 1)) % CLOCKS;
        uint32_t component = 1 + below(&seed, COMPONENTS);
        if (step % 500 == 0) { /* a barrier */
            for (int i = 0; i < CLOCKS; i++)
                clocks_add_to_epoch(&shared, step, &clocks[i]);
            for (int i = 0; i < CLOCKS; i++) {
                clock_restart(&shared, &clocks[i], step);
                memcpy(vectors[i], counters, sizeof counters);
            }
        } else if (below(&seed, 4) > 0) {
            vectors[a][component] = ++counters[component];
            clock_learn(&shared, &clocks[a], (struct stamp){component, counters[component]});
        } else {
            clock_join(&shared, &clocks[a], &clocks[b]);
            for (int i = 1; i <= COMPONENTS; i++)
                vectors[a][i] = vectors[a][i] > vectors[b][i] ? vectors[a][i] : vectors[b][i];
        }
        for (uint32_t i = 1; i <= COMPONENTS; i++) {
            assert_true(clock_knows(&shared, &clocks[b], (struct stamp){i, vectors[b][i]}));
            assert_false(clock_knows(&shared, &clocks[b], (struct stamp){i, vectors[b][i] + 1}));
        }
    }
    arena_destroy(&world.arena);
}

/* A vector each would need 2,048^2 / 2 entries of 8 bytes for 3 components: 48 MiB, twice. */
static void a_chain_of_pes_takes_far_less_than_their_square(void **state)
{
    (void)state;
    assert_status(PGASIM("run", source_path("tests/bench/token.scn"), "--pes", "2048", "--no-trace",
                         "--set", "max-memory=24MiB"),
                  0);
}

/*
 * PE 5 adds to a word, and never completes that. The PEs in the mask then fetch the word, with no
 * word to each other. PE `teller` tells PE 4, which gets it: safe only if the teller has fetched.
 */
static const char observers[] =
    "#include <shmem.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
    "long word, told;\n"
    "int main(int count, char **words) {\n"
    "    shmem_init();\n"
    "    int me = shmem_my_pe(), mask = atoi(words[1]), teller = atoi(words[2]);\n"
    "    long seen;\n"
    "    if (me == 5) shmem_long_atomic_add(&word, 1, 0);\n"
    "    usleep(100 + 100 * me);\n"
    "    if (mask >> me & 1 && me % 2) seen = shmem_long_atomic_fetch(&word, 0);\n"
    "    else if (mask >> me & 1) shmem_long_atomic_fetch_nbi(&seen, &word, 0), shmem_quiet();\n"
    "    if (me == teller) shmem_long_atomic_set(&told, 1, 4);\n"
    "    if (me == 4) shmem_long_wait_until(&told, SHMEM_CMP_EQ, 1), shmem_long_g(&word, 0);\n"
    "    usleep(1000);\n"
    "    shmem_finalize();\n"
    "}\n";

static void a_write_is_over_for_those_who_hear_from_any_that_saw_it(void **state)
{
    (void)state;
    write_file("a.c", observers);
    assert_status(PGASIM("cc", "a.c", "-o", "a"), 0);
    for (int mask = 0; mask < 16; mask++)
        for (int teller = 0; teller < 4; teller++)
            assert_status(PGASIM("run", "a", "--pes", "6", "--no-trace", "--",
                                 formatted("%d", mask), formatted("%d", teller)),
                          !(mask >> teller & 1));
}

/* Were each word in the clocks, each would keep a copy of the paths to many others. */
static void atomics_on_many_words_take_little_memory_each(void **state)
{
    (void)state;
    assert_status(PGASIM("run", source_path("tests/bench/updates.c"), "-DUPDATES=40000", "--pes",
                         "4", "--engine", "fibers", "--no-trace", "--set", "max-memory=32MiB"),
                  0);
}

static void count_race(void *count, const struct record *earlier, const struct record *later,
                       const struct clock *clock, const struct place *place)
{
    (void)earlier, (void)later, (void)clock, (void)place;
    ++*(int *)count;
}

/* The lines of a swept array share their records, and memory that is freed must leave the rest. */
static void what_is_forgotten_of_one_line_stays_in_the_others(void **state)
{
    (void)state;
    const uint64_t line_bytes = 256, half_bytes = line_bytes / 2;
    struct world world = {.arena.limit_bytes = SIZE_MAX};
    struct host host = {.world = &world};
    struct clocks clocks = {.host = &host};
    struct table lines = {0};
    int races = 0;
    struct shadow shadow = {&clocks, .on_race = count_race, .listener = &races, .lines = &lines};
    struct record first = {.use = USE_STORE, .issued = {clocks_new_component(&clocks), 1}};
    struct record second = {.use = USE_STORE, .issued = {clocks_new_component(&clocks), 1}};
    struct clock nothing = {0};
    struct place place = {0};
    shadow_access(&shadow, &place, 8 * line_bytes, &first, &nothing, (struct stamp){0}, false);
    place.offset = 2 * line_bytes;
    shadow_forget(&shadow, &place, half_bytes);
    for (int half = 0; half < 16; half++) {
        races = 0;
        place.offset = half * half_bytes;
        shadow_access(&shadow, &place, 8, &second, &nothing, (struct stamp){0}, false);
        assert_int_equal(races, half != 4);
    }
    arena_destroy(&world.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_clocks_know_what_vectors_would),
        cmocka_unit_test(what_is_forgotten_of_one_line_stays_in_the_others),
        FOLDER_TEST(a_chain_of_pes_takes_far_less_than_their_square),
        FOLDER_TEST(a_write_is_over_for_those_who_hear_from_any_that_saw_it),
        FOLDER_TEST(atomics_on_many_words_take_little_memory_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
