/* Lesson C6: How fast can one PE tell all the others? */
#include <assert.h>
#include <shmem.h>
#include <stdint.h>

#ifndef BYTES
#define BYTES 120000
#endif
#ifndef SPREAD
#define SPREAD flat
#endif

static char news[BYTES], copy[BYTES];
static uint64_t arrived;

static void send(const char *from, int pe)
{
    shmem_putmem_signal(copy, from, BYTES, &arrived, 1, SHMEM_SIGNAL_SET, pe);
}

/* PE 0 tells everybody. */
void flat(int me, int pes)
{
    if (me != 0)
        shmem_signal_wait_until(&arrived, SHMEM_CMP_EQ, 1);
    else
        for (int pe = 1; pe < pes; pe++)
            send(news, pe);
}

/* In each round, everybody who knows tells one who does not. */
void tree(int me, int pes)
{
    if (me != 0)
        shmem_signal_wait_until(&arrived, SHMEM_CMP_EQ, 1);
    for (int knowing = 1; me + knowing < pes; knowing *= 2)
        if (me < knowing)
            send(me == 0 ? news : copy, me + knowing);
}

void library(int me, int pes)
{
    (void)me, (void)pes;
    shmem_broadcastmem(SHMEM_TEAM_WORLD, copy, news, BYTES, 0);
}

int main(void)
{
    shmem_init();
    int me = shmem_my_pe();
    if (me == 0)
        news[BYTES - 1] = '!';

    shmem_pcontrol(1);
    SPREAD(me, shmem_n_pes());
    shmem_pcontrol(0);

    assert(me == 0 || copy[BYTES - 1] == '!');
    shmem_finalize();
    return 0;
}
