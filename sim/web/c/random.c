/* Random numbers for each PE, in the very sequences that glibc gives the native build. */
#include "sim/web/c/emulator.h"

#include <math.h>

/* random: each number is the sum of those 3 and 31 places before it. */
enum {
    SHORT_LAG = 3,
    LONG_LAG = 31,
    DISCARDED = 10 * LONG_LAG
};

static uint32_t draw(struct randomness *state)
{
    int32_t *oldest = &state->table[(state->next + SHORT_LAG) % LONG_LAG];
    *oldest = (int32_t)((uint32_t)*oldest + (uint32_t)state->table[state->next]);
    state->next = (state->next + 1) % LONG_LAG;
    return (uint32_t)*oldest >> 1;
}

/* Park and Miller's generator fills the table. */
static void pe_srandom(unsigned seed)
{
    struct randomness *state = &running_strand->guest->randomness;
    state->table[0] = seed ? (int32_t)seed : 1;
    for (int i = 1; i < LONG_LAG; i++) {
        int64_t word = (int64_t)16807 * state->table[i - 1] % INT32_MAX;
        state->table[i] = (int32_t)(word < 0 ? word + INT32_MAX : word);
    }
    state->next = 0;
    state->seeded = true;
    for (int i = 0; i < DISCARDED; i++)
        draw(state);
}

static int pe_rand(void)
{
    struct randomness *state = &running_strand->guest->randomness;
    if (!state->seeded)
        pe_srandom(1);
    return (int)draw(state);
}

static int64_t pe_random(void)
{
    return pe_rand();
}

/* Three turns of the generator that the C standard gives as an example yield 11, 10 and 10 bits. */
static int pe_rand_r(unsigned *seed)
{
    access_memory(CALLER_PC, seed, sizeof *seed, ACCESS_STORE);
    unsigned result = 0;
    for (int turn = 0; turn < 3; turn++) {
        *seed = *seed * 1103515245 + 12345;
        result = result << 10 ^ (*seed >> 16) % (turn == 0 ? 2048 : 1024);
    }
    return (int)result;
}

/* ---- POSIX's generator of 48 bits ---- */

static uint64_t draw48(void)
{
    uint64_t *state = &running_strand->guest->randomness.drand48;
    return *state = (*state * 0x5DEECE66D + 0xB) % ((uint64_t)1 << 48);
}

static void pe_srand48(int64_t seed)
{
    running_strand->guest->randomness.drand48 = (uint64_t)(uint32_t)seed << 16 | 0x330E;
}

static double pe_drand48(void)
{
    return ldexp((double)draw48(), -48);
}

static int64_t pe_lrand48(void)
{
    return (int64_t)(draw48() >> 17);
}

static int64_t pe_mrand48(void)
{
    return (int32_t)(draw48() >> 16);
}

const struct binding random_bindings[] = {
    BIND(rand),    BIND(random),  BIND_AS("srand", pe_srandom),
    BIND(srandom), BIND(rand_r),  BIND(drand48),
    BIND(lrand48), BIND(mrand48), BIND(srand48),
    {0},
};
