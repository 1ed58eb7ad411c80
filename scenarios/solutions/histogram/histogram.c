/* Solution 1: each PE combines its equal keys, and sends each owner one list. */
#include "histogram.h"

#include <shmem.h>
#include <stdlib.h>

struct entry {
    int32_t bin, times;
};

void histogram(const int32_t *keys, int count, int64_t *bins, int width)
{
    int me = shmem_my_pe(), pes = shmem_n_pes();

    /* There is a list for each peer. Its entry 0 has the number of the others, as `times`. */
    size_t room = 1 + (count < width ? count : width);
    struct entry *outbox = calloc(pes * room, sizeof *outbox);
    struct entry *inbox = shmem_malloc(pes * room * sizeof *inbox);

    /* For each key, where it is in its owner's list; 0 if it is not there yet. */
    int32_t *place = calloc((size_t)pes * width, sizeof *place);
    for (int i = 0; i < count; i++) {
        int32_t key = keys[i];
        struct entry *list = &outbox[key / width * room];
        if (place[key] == 0) {
            place[key] = ++list[0].times;
            list[place[key]].bin = key % width;
        }
        list[place[key]].times++;
    }

    /* Each PE starts with another target, so that they do not all queue at one card. */
    for (int step = 1; step <= pes; step++) {
        int owner = (me + step) % pes;
        const struct entry *list = &outbox[owner * room];
        shmem_putmem_nbi(&inbox[me * room], list, (1 + list[0].times) * sizeof *list, owner);
    }
    shmem_barrier_all();

    for (int sender = 0; sender < pes; sender++) {
        const struct entry *list = &inbox[sender * room];
        for (int i = list[0].times; i > 0; i--)
            bins[list[i].bin] += list[i].times;
    }
    free(place);
    free(outbox);
    shmem_free(inbox);
}
