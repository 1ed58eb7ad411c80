/* The specification wants this header to exist. pgasim has no extensions to declare in it. */
#include "shmem.h"
