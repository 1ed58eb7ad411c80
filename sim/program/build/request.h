/* What a C program is built from, and what it is given. */
#ifndef SIM_PROGRAM_BUILD_REQUEST_H
#define SIM_PROGRAM_BUILD_REQUEST_H

#include "traces/support/text.h"

/* A course's web site may have renamed it. */
struct handed_in_file {
    char *path;
    char *name; /* that the student gave it */
};

/* Nothing in it need outlive program_load. */
struct program_request {
    /* C sources, objects and archives to build; or one file that `pgasim cc` linked. */
    const char *const *files;
    size_t file_count;
    /* Words for the compiler, in order, such as "-Iinclude", "-D", "N=4" and "-lm". */
    const char *const *options;
    size_t option_count;
    /* What main gets after argv[0]. */
    const char *const *arguments;
    size_t argument_count;
    /* PE 0's stdin; NULL for pgasim's own. */
    const struct text *input;
    /* When grading: the first so many files are a student's, and so are these headers. */
    size_t handed_in_count;
    const struct handed_in_file *headers;
    size_t header_count;
    /* Optional: the compiler's messages are added here, and not printed. */
    struct text *messages;
    /* Optional: keeps what is built, so that the same files and options are compiled only once. */
    struct text *built;
    /* The user set heap-size, which then wins over SHMEM_SYMMETRIC_SIZE. */
    bool heap_size_given;
};

#endif
