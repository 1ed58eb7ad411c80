#ifndef PGASIM_STDLIB_H
#define PGASIM_STDLIB_H

#include <stddef.h>

/* The emulator passes a pointer to a function as a word. */
typedef int (*__pgasim_word_order)(const void *, const void *);
typedef void (*__pgasim_word_handler)(void);

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define alloca(size) __builtin_alloca(size)

void *malloc(size_t);
void *calloc(size_t, size_t);
void *realloc(void *, size_t);
void *aligned_alloc(size_t, size_t);
int posix_memalign(void **, size_t, size_t);
void free(void *);

__attribute__((__noreturn__)) void exit(int);
__attribute__((__noreturn__)) void _Exit(int);
__attribute__((__noreturn__)) void abort(void);
int atexit(__pgasim_word_handler);
char *getenv(const char *);

int atoi(const char *);
long atol(const char *);
long long atoll(const char *);
double atof(const char *);
long strtol(const char *, char **, int);
long long strtoll(const char *, char **, int);
unsigned long strtoul(const char *, char **, int);
unsigned long long strtoull(const char *, char **, int);
float strtof(const char *, char **);
double strtod(const char *, char **);

int abs(int);
long labs(long);
long long llabs(long long);
void qsort(void *, size_t, size_t, __pgasim_word_order);
void *bsearch(const void *, const void *, size_t, size_t, __pgasim_word_order);

int rand(void);
void srand(unsigned);
int rand_r(unsigned *);
long random(void);
void srandom(unsigned);
double drand48(void);
long lrand48(void);
long mrand48(void);
void srand48(long);

#endif
