/* Atomic updates of random words, spread over all PEs. */
#include <shmem.h>

#ifndef UPDATES
#define UPDATES 1000000
#endif

enum {
    WORDS = 1 << 16
};

static unsigned long table[WORDS];

int main(void)
{
    shmem_init();
    int me = shmem_my_pe(), pes = shmem_n_pes();
    unsigned long random = me;
    for (int i = 0; i < UPDATES / pes; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        int other = (me + 1 + (int)((random >> 20) % (pes - 1))) % pes;
        shmem_ulong_atomic_fetch_xor(&table[(random >> 40) % WORDS], random, other);
    }
    shmem_finalize();
}
