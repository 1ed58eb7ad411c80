/*
 * The race check's clocks, against plain vectors; and their size when knowledge passes along a
 * chain.
 */
#include "sim/check/clock.h"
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_clocks_know_what_vectors_would),
        FOLDER_TEST(a_chain_of_pes_takes_far_less_than_their_square),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
