/* Stands in for the real header, in order to say why the program cannot be built. */
#error "pgasim does not support MPI: it runs programs that use OpenSHMEM alone"
