/* Random numbers for each PE, in the very sequences that the C library would give a process. */
#include "sim/program/guest/binding.h"
#include "sim/program/libc/libc.h"

static struct random_data *own_random(const void *pc)
{
    share_state(pc, LIBRARY_RANDOM, TOUCH_WRITE);
    struct randomness *state = &running_strand->guest->randomness;
    if (!state->seeded)
        initstate_r(1, (char *)state->table, sizeof state->table, &state->random);
    state->seeded = true;
    return &state->random;
}

/* It serves for rand too, whose int is the lower half of the result. */
static long pe_random(void)
{
    int32_t result;
    random_r(own_random(CALLER_PC), &result);
    return result;
}

static void pe_srandom(unsigned seed)
{
    srandom_r(seed, own_random(CALLER_PC));
}

static int pe_rand_r(unsigned *seed)
{
    report_access(CALLER_PC, seed, sizeof *seed, ACCESS_LOAD);
    report_access(CALLER_PC, seed, sizeof *seed, ACCESS_STORE);
    return rand_r(seed);
}

static struct drand48_data *own_drand48(const void *pc)
{
    share_state(pc, LIBRARY_RANDOM, TOUCH_WRITE);
    return &running_strand->guest->randomness.drand48;
}

#define DEFINE_DRAW(type, name)                    \
    static type pe_##name(void)                    \
    {                                              \
        type result;                               \
        name##_r(own_drand48(CALLER_PC), &result); \
        return result;                             \
    }
DEFINE_DRAW(double, drand48)
DEFINE_DRAW(long, lrand48)
DEFINE_DRAW(long, mrand48)

static void pe_srand48(long seed)
{
    srand48_r(seed, own_drand48(CALLER_PC));
}

static unsigned short *pe_seed48(unsigned short seed[3])
{
    struct drand48_data *state = own_drand48(CALLER_PC);
    seed48_r(seed, state);
    return state->__old_x;
}

const struct binding random_bindings[] = {
    BIND_AS("rand", pe_random),
    BIND(random),
    BIND_AS("srand", pe_srandom),
    BIND(srandom),
    BIND(rand_r),
    BIND(drand48),
    BIND(lrand48),
    BIND(mrand48),
    BIND(srand48),
    BIND(seed48),
    {0},
};
