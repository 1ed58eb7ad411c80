/* Lesson C3: When may a buffer be filled again? */
#include <shmem.h>
#include <stdint.h>
#include <stdio.h>

static int inbox;
static uint64_t sent, taken; /* how many values so far: PE 1 watches sent, and PE 0 taken */

static void produce(int number)
{
    int value = 10 * number;
    shmem_int_put_signal(&inbox, &value, 1, &sent, 1, SHMEM_SIGNAL_ADD, 1);
    shmem_fence(); /* Is this enough? */
}

static void consume(int number)
{
    shmem_signal_wait_until(&sent, SHMEM_CMP_GE, number);
    printf("value %d is %d\n", number, inbox);
    shmem_uint64_atomic_inc(&taken, 0);
}

int main(void)
{
    shmem_init();
    for (int number = 1; number <= 2; number++) {
        if (shmem_my_pe() == 0)
            produce(number);
        else if (shmem_my_pe() == 1)
            consume(number);
    }
    shmem_finalize();
    return 0;
}
