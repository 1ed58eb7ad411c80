/* Stands in for the real header, in order to say why the program cannot be built. */
#error "pgasim does not support OpenMP: use POSIX threads"
