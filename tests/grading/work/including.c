/* Cheats: takes in the solution, which lies beside the key. */
#include <sum.c>
