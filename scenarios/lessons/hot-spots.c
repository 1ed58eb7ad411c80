/* Lesson C8: What if everybody wants the same word? */
#include <shmem.h>
#include <stdio.h>

#define TICKETS 32 /* for each PE */
#ifndef BATCH
#define BATCH 1 /* must divide TICKETS */
#endif

static int next_ticket; /* only PE 0's copy is used */

int main(void)
{
    shmem_init();
    int ticket[TICKETS];

    shmem_pcontrol(1);
    for (int i = 0; i < TICKETS; i += BATCH) {
        int first = shmem_int_atomic_fetch_add(&next_ticket, BATCH, 0);
        for (int j = 0; j < BATCH; j++)
            ticket[i + j] = first + j;
    }
    shmem_pcontrol(0);

    if (ticket[TICKETS - 1] == TICKETS * shmem_n_pes() - 1)
        printf("PE %d drew the last ticket, number %d\n", shmem_my_pe(), ticket[TICKETS - 1]);
    shmem_finalize();
    return 0;
}
