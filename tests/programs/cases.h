/*
 * Many small programs in one file, so that it is compiled once. With no argument the program lists
 * its cases; with the name of one it runs that, on 2 PEs unless the case's options say otherwise.
 *
 * CASE(name, KIND, WORDS, OPTIONS): the run must end with a finding of that kind, or "ok", and what
 * it prints must hold those words. A finding's line is marked in the source with the word "here".
 */
#ifndef TESTS_PROGRAMS_CASES_H
#define TESTS_PROGRAMS_CASES_H

#include <assert.h>
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    const char *name, *listing;
    void (*run)(void);
    int starts_library;
} cases[128];
static int case_count, me;
static char **arguments;

#define ADD_CASE(function, starts, kind, words, options)                      \
    static void function(void);                                               \
    __attribute__((constructor)) static void add_##function(void)             \
    {                                                                         \
        cases[case_count].name = #function;                                   \
        cases[case_count].listing = #function "|" kind "|" words "|" options; \
        cases[case_count].run = function;                                     \
        cases[case_count++].starts_library = starts;                          \
    }                                                                         \
    static void function(void)
#define CASE(function, ...) ADD_CASE(function, 1, __VA_ARGS__)
/* One that starts and ends the library by itself, if at all. */
#define BARE_CASE(function, ...) ADD_CASE(function, 0, __VA_ARGS__)

int main(int count, char **words)
{
    arguments = words;
    for (int i = 0; i < case_count; i++) {
        if (count == 1) {
            puts(cases[i].listing);
        } else if (strcmp(words[1], cases[i].name) == 0) {
            if (cases[i].starts_library) {
                shmem_init();
                me = shmem_my_pe();
            }
            cases[i].run();
            if (cases[i].starts_library)
                shmem_finalize();
        }
    }
    return 0;
}

#endif
