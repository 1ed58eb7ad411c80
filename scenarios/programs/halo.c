/* Heat spreads along a ring of cells. Each PE owns a stretch, with a halo cell at either end. */
#include <shmem.h>
#include <stdio.h>
#include <string.h>

enum {
    CELLS = 8,
    STEPS = 20
};

int main(void)
{
    shmem_init();
    int me = shmem_my_pe(), pes = shmem_n_pes();
    int left = (me + pes - 1) % pes, right = (me + 1) % pes;
    double *heat = shmem_calloc(CELLS + 2, sizeof *heat);
    if (me == 0)
        heat[1] = 1000;
    shmem_barrier_all(); /* every PE is ready */

    for (int step = 0; step < STEPS; step++) {
        shmem_double_put(&heat[CELLS + 1], &heat[1], 1, left);
        shmem_double_put(&heat[0], &heat[CELLS], 1, right);
        shmem_barrier_all(); /* the halos have arrived */

        double next[CELLS];
        for (int i = 0; i < CELLS; i++)
            next[i] = (heat[i] + 2 * heat[i + 1] + heat[i + 2]) / 4;
        memcpy(&heat[1], next, sizeof next);
        shmem_barrier_all(); /* everyone has read them, so they may be overwritten */
    }

    double total = 0;
    for (int i = 1; i <= CELLS; i++)
        total += heat[i];
    printf("PE %d holds %.3f\n", me, total);
    shmem_free(heat);
    shmem_finalize();
    return 0;
}
