#include "sum.h"

#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>

static long wrong;

int main(int count, char **words)
{
    char line[32];
    long unit = SCALE * strtol(words[count - 1], NULL, 10);
    long extra = fgets(line, sizeof line, stdin) ? strtol(line, NULL, 10) : 0;
    shmem_init();
    long me = shmem_my_pe(), pes = shmem_n_pes();
    long total = sum_all(unit * (me + 1) + extra);
    if (me == 0) {
        wrong = labs(total - (unit * pes * (pes + 1) / 2 + extra));
        printf("total %ld\n", total);
    }
    shmem_finalize();
}
