/* Lesson C5: Is one barrier in each step enough? */
#include <shmem.h>
#include <stdio.h>

#define CELLS 4 /* on each PE */
#define STEPS 4

static double from_left[2], from_right[2]; /* the halo; beyond the rod's ends it stays 0 */

static void smooth(double *cell, double left, double right)
{
    for (int i = 0; i < CELLS; i++) {
        double old = cell[i];
        cell[i] = (left + 2 * old + (i + 1 < CELLS ? cell[i + 1] : right)) / 4;
        left = old;
    }
}

int main(void)
{
    shmem_init();
    int me = shmem_my_pe(), last = shmem_n_pes() - 1;
    double cell[CELLS] = {0};
    if (me == 0)
        cell[CELLS - 1] = 256;

    shmem_pcontrol(1);
    for (int step = 0; step < STEPS; step++) {
        int slot = 0;
        if (me > 0)
            shmem_double_p(&from_right[slot], cell[0], me - 1);
        if (me < last)
            shmem_double_p(&from_left[slot], cell[CELLS - 1], me + 1);
        shmem_barrier_all();
        smooth(cell, from_left[slot], from_right[slot]);
        /* The step ends here. */
    }
    shmem_pcontrol(0);

    if (me == 1)
        printf("PE 1 has %g %g %g %g\n", cell[0], cell[1], cell[2], cell[3]);
    shmem_finalize();
    return 0;
}
