#include "sim/check/check.h"

static void start(struct world *world)
{
    invariants_start(world);
    collectives_check_start(world);
    if (world_job(world)->program->native) {
        arrays_check_start(world);
        partners_check_start(world);
    }
    if (world_settings(world)->races != RACES_OFF)
        races_start(world);
}

const struct checks standard_checks = {start, check_deadlock, check_livelock, check_cycle, NULL};
