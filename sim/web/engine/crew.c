/* A crew of one, whatever `--jobs` asks for. */
#include "traces/platform/crew.h"

#include "traces/support/alloc.h"

#include <stdlib.h>

bool crew_open(struct crew *crew, int size, struct problem *problem)
{
    (void)size, (void)problem;
    *crew = (struct crew){alloc_zeroed(1, sizeof *crew->board), .size = 1, .is_leader = true};
    crew->board->working = 1;
    return true;
}

void crew_close(struct crew *crew)
{
    free(crew->board);
}

bool crew_has_idle(struct crew *crew)
{
    (void)crew;
    return false;
}

bool crew_fork(struct crew *crew)
{
    (void)crew;
    return false;
}

void *crew_alloc(struct crew *crew, size_t size_bytes)
{
    (void)crew, (void)size_bytes;
    return NULL;
}

uint64_t crew_next_number(struct crew *crew)
{
    return crew->board->next_number++;
}

void crew_retire(struct crew *crew, const struct text *text)
{
    (void)crew, (void)text;
    abort();
}

bool crew_wait(struct crew *crew, void (*tick)(void *context), void *context)
{
    (void)crew, (void)tick, (void)context;
    return true;
}
