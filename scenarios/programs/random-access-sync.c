/* random-access.c with a bug: a sync waits for the PEs, but not for their updates. */
#include <assert.h>
#include <shmem.h>
#include <stdio.h>

enum {
    WORDS = 64, /* on each PE */
    UPDATES = 200
};

static void scatter(unsigned long *table)
{
    unsigned long random = (unsigned long)shmem_my_pe() + 1;
    for (int i = 0; i < UPDATES; i++) {
        random = random * 6364136223846793005UL + 1442695040888963407UL;
        unsigned long place = (random >> 33) % (WORDS * (unsigned long)shmem_n_pes());
        shmem_ulong_atomic_xor(&table[place % WORDS], random, (int)(place / WORDS));
    }
    shmem_sync_all();
}

static unsigned long checksum(const unsigned long *table)
{
    unsigned long sum = 0;
    for (int i = 0; i < WORDS; i++)
        sum += table[i];
    shmem_sync_all(); /* nobody updates a table that is still being read */
    return sum;
}

int main(void)
{
    shmem_init();
    static unsigned long table[WORDS];
    scatter(table);
    printf("PE %d has checksum %016lx\n", shmem_my_pe(), checksum(table));
    scatter(table);
    assert(checksum(table) == 0);
    shmem_finalize();
    return 0;
}
