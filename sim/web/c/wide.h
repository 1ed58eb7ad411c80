/*
 * A program has 8-byte longs and pointers, as on Linux, but WebAssembly gives pgasim 4-byte ones.
 * This comes first in each file of the C front end, so that the OpenSHMEM routines have the
 * program's types. They stay distinct from long long, as they are for the program.
 */
#ifndef SIM_WEB_C_WIDE_H
#define SIM_WEB_C_WIDE_H

#define PGASIM_EMULATED 1

typedef _BitInt(64) wide_signed;
typedef unsigned _BitInt(64) wide_unsigned;
#define PGASIM_SIGNED(T) wide_signed
#define PGASIM_UNSIGNED(T) wide_unsigned

#endif
