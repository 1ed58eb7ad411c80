/* With no second thread, each slot is consumed as it is handed over. */
#include "traces/platform/conveyor.h"

#include "traces/support/alloc.h"

#include <stdlib.h>

struct conveyor {
    void (*consume)(void *context, size_t slot);
    void *context;
};

struct conveyor *conveyor_start(size_t slots, void (*consume)(void *context, size_t slot),
                                void *context, struct problem *problem)
{
    (void)slots, (void)problem;
    struct conveyor *conveyor = alloc_zeroed(1, sizeof *conveyor);
    *conveyor = (struct conveyor){consume, context};
    return conveyor;
}

size_t conveyor_pass(struct conveyor *conveyor)
{
    conveyor->consume(conveyor->context, 0);
    return 0;
}

void conveyor_stop(struct conveyor *conveyor)
{
    free(conveyor);
}
