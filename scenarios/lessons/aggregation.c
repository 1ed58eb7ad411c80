/* Lesson C7: What do many small messages cost? */
#include <shmem.h>
#include <stdio.h>

#define COUNT 15000 /* doubles, so 120,000 bytes */
#ifndef PIECE
#define PIECE 150 /* must divide COUNT */
#endif

static double mine[COUNT], theirs[COUNT];

static double sum(const double *values)
{
    double total = 0;
    for (int i = 0; i < COUNT; i++)
        total += values[i];
    return total;
}

int main(void)
{
    shmem_init();
    mine[COUNT - 1] = 1 + shmem_my_pe();
    shmem_barrier_all();

    if (shmem_my_pe() == 0) {
        shmem_pcontrol(1);
        for (int i = 0; i < COUNT; i += PIECE)
            shmem_double_get(&theirs[i], &mine[i], PIECE, 1);
        double total = sum(mine);
        /* Only now is PE 1's half needed. */
        total += sum(theirs);
        shmem_pcontrol(0);
        printf("the sum is %g\n", total);
    }
    shmem_finalize();
    return 0;
}
