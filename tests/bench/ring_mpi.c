/* The loop of ring.scn as MPI one-sided calls, for SimGrid's SMPI. */
#include <mpi.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int me;
    int pes;
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &pes);
    int right = (me + 1) % pes;

    long x = 0;
    MPI_Win window;
    MPI_Win_create(&x, sizeof x, sizeof x, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_lock(MPI_LOCK_SHARED, right, 0, window);
    for (long i = 1; i <= 1000; i++) {
        long fetched = 0;
        MPI_Put(&i, 1, MPI_LONG, right, 0, 1, MPI_LONG, window);
        MPI_Win_flush(right, window);
        MPI_Get(&fetched, 1, MPI_LONG, right, 0, 1, MPI_LONG, window);
        MPI_Win_flush(right, window);
        if (fetched != i)
            MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Win_unlock(right, window);
    MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
