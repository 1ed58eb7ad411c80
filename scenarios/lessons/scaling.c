/* Lesson C9: Do twice the PEs take half the time? */
#include <shmem.h>
#include <stdio.h>

#ifndef POINTS
#define POINTS 65536 /* in all */
#endif
#define STEPS 4

static double part, whole[STEPS];

int main(void)
{
    shmem_init();
    int me = shmem_my_pe(), pes = shmem_n_pes();

    /* Newton's method seeks the x at which the area under 1 / (1 + t * t) from 0 to x is 1. */
    double x = 1;
    shmem_pcontrol(1);
    for (int step = 0; step < STEPS; step++) {
        double width = x / POINTS, area = 0;
        for (int i = me; i < POINTS; i += pes) {
            double t = (i + 0.5) * width;
            area += width / (1 + t * t);
        }
        part = area;
        shmem_double_sum_reduce(SHMEM_TEAM_WORLD, &whole[step], &part, 1);
        x -= (whole[step] - 1) * (1 + x * x);
    }
    shmem_pcontrol(0);

    if (me == 0)
        printf("tan(1) is %.6f\n", x);
    shmem_finalize();
    return 0;
}
